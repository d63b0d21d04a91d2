"""All that is held on one subject."""

import base64
from collections.abc import Sequence

from sqlalchemy import Column, Connection

from knuckleid.clock import now
from knuckleid.schemas import Event, EventType, ExportedSample, Page, Sample, SubjectExport
from knuckleid.services.access import Access
from knuckleid.services.paging import page_of
from knuckleid.services.people.subjects import describe
from knuckleid.services.sample_data import read_intact
from knuckleid.services.transactions import locked_gallery
from knuckleid.storage import events, samples, subjects
from knuckleid.storage.encryption import Cipher
from knuckleid.storage.rows import Window


def export(access: Access, subject_id: str) -> tuple[int, SubjectExport]:
    """The subject's key, and the export without its events, of which there may be very many."""
    with locked_gallery(access) as (db, gallery):
        subject = subjects.get(db, gallery.id, subject_id)
        access.record(db, EventType.SUBJECT_EXPORTED, subject_key=subject.id)
    cipher = access.installation.cipher
    with access.installation.database.snapshot() as db:
        theirs = samples.of_subject(db, subject.id)
        crops = _in_base64(db, cipher, samples.CROP, [sample.id for sample in theirs])
        templates = _in_base64(db, cipher, samples.TEMPLATE, [sample.id for sample in theirs])
    return subject.id, SubjectExport(
        gallery=gallery.name,
        exported_at=now(),
        subject=describe(gallery, subject),
        samples=[
            ExportedSample(
                crop=crops.get(each.id),
                template=templates.get(each.id),
                **vars(Sample.model_validate(each)),
            )
            for each in theirs
        ],
        events=[],
    )


def history(access: Access, subject_key: int, window: Window) -> Page[Event]:
    """A page of the subject's events, oldest first."""
    with access.installation.database.read() as db:
        return page_of(events.of_subject(db, subject_key, window), Event.model_validate)


def _in_base64(
    db: Connection, cipher: Cipher, column: Column[bytes], sample_ids: Sequence[int]
) -> dict[int, str]:
    contents = read_intact(db, cipher, column, sample_ids)
    return {each: base64.b64encode(content).decode() for each, content in contents.items()}
