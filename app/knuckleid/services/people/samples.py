"""Listing, reading and deleting a subject's samples."""

from sqlalchemy import Connection

from knuckleid.schemas import EventType, Page, Sample
from knuckleid.services.access import Access
from knuckleid.services.paging import page_of
from knuckleid.services.transactions import locked_gallery
from knuckleid.storage import answers, samples, subjects
from knuckleid.storage.rows import Window
from knuckleid.storage.subjects import SubjectRow


def page(access: Access, subject_id: str, window: Window) -> Page[Sample]:
    with access.installation.database.read() as db:
        subject = subjects.get(db, access.gallery_id, subject_id)
        return page_of(samples.page(db, subject.id, window), Sample.model_validate)


def read(access: Access, subject_id: str, sample_id: int) -> Sample:
    with access.installation.database.read() as db:
        subject = subjects.get(db, access.gallery_id, subject_id)
        return Sample.model_validate(samples.get(db, subject.id, sample_id))


def read_crop(access: Access, subject_id: str, sample_id: int) -> bytes:
    with access.installation.database.snapshot() as db:
        samples.get(db, subjects.get(db, access.gallery_id, subject_id).id, sample_id)
        sealed = samples.sealed(db, samples.CROP, [sample_id])[sample_id]
    return access.installation.cipher.open(samples.CROP, (sample_id,), sealed)


def delete(access: Access, subject_id: str, sample_id: int) -> None:
    with locked_gallery(access) as (db, gallery):
        subject = subjects.get(db, gallery.id, subject_id)
        remove(db, access, subject, samples.get(db, subject.id, sample_id).id)


def remove(db: Connection, access: Access, subject: SubjectRow, sample_id: int) -> None:
    samples.remove(db, subject.gallery_id, [sample_id])
    answers.forget_subject(db, subject.id)  # else a retry could still fetch a match
    access.record(db, EventType.SAMPLE_DELETED, subject_key=subject.id, sample_id=sample_id)
