"""Enrolment: all of a request's images and details are stored, or none."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from knuckleid.clock import now
from knuckleid.errors import (
    ConflictError,
    ConsentRequiredError,
    DuplicateKnuckleError,
    InvalidRequestError,
    UnusableImageError,
)
from knuckleid.recognition.capture.images import encode_crop
from knuckleid.recognition.features.model import FeatureModel
from knuckleid.recognition.features.template import Template
from knuckleid.recognition.matching.decision import DUPLICATE_RATE
from knuckleid.recognition.matching.matcher import Matcher
from knuckleid.recognition.pipeline import Shot, read_shots
from knuckleid.schemas import Enrolment, EnrolmentDetails, EventType, NewConsent, Sample
from knuckleid.services.access import Access
from knuckleid.services.consent_rule import lacks_consent
from knuckleid.services.decisions.matching import reaches_threshold
from knuckleid.services.models.indexes import Index, Indexes
from knuckleid.services.people import consent, erasure
from knuckleid.services.people import subjects as subject_service
from knuckleid.services.pictures import image_digest, quality_of
from knuckleid.services.transactions import locked_gallery
from knuckleid.storage import galleries, samples, subjects, vectors
from knuckleid.storage.galleries import GalleryRow
from knuckleid.storage.samples import SampleRow
from knuckleid.storage.subjects import FullSubjectRow, SubjectRow

MAX_SAMPLES = 256  # of one subject; bounds the time of a verify and the size of an export


@dataclass(frozen=True)
class _Draft:
    """A sample, ready to store."""

    crop: bytes
    template: bytes
    vector: bytes
    quality: dict[str, float]


def enrol(
    access: Access,
    indexes: Indexes,
    subject_id: str,
    images: Sequence[bytes],
    details: EnrolmentDetails,
) -> Enrolment:
    """Enrol the images. The slow work comes before the lock, so enrolments run side by side."""
    pictures = read_shots(images)
    _require_usable(pictures)
    gallery = access.gallery
    while True:
        index = indexes.current_or_repair(gallery)
        searched_up_to = index.newest_sample
        _refuse_knuckles_of_others(access, index, subject_id, pictures)
        drafts = [_drafts(index.model, picture) for picture in pictures]
        with locked_gallery(access) as (db, gallery):
            if gallery.model_id != index.model_id:
                continue  # a new model took over meanwhile, and needs other vectors
            subject = _consenting_subject(db, access, gallery, subject_id, details)
            newcomers = indexes.newcomers(db, index, searched_up_to)
            _refuse_knuckles_of_newcomers(db, newcomers, subject, pictures)
            return _store(db, access, gallery, subject, pictures, drafts)


def _require_usable(pictures: Sequence[Shot]) -> None:
    for picture in pictures:
        if retake := picture.capture.retake:
            raise UnusableImageError(retake.advice, image=picture.position, reason=retake)


def _drafts(model: FeatureModel, picture: Shot) -> list[_Draft]:
    knuckles = picture.capture.knuckles
    found = model.vectors([knuckle.crop for knuckle in knuckles])
    return [
        _Draft(encode_crop(k.crop), Template.of(k.crop).to_bytes(), vector.tobytes(), quality_of(k))
        for k, vector in zip(knuckles, found, strict=True)
    ]


def _consenting_subject(
    db: Connection, access: Access, gallery: GalleryRow, subject_id: str, details: EnrolmentDetails
) -> FullSubjectRow:
    """The subject, created if new, with the request's details and consent."""
    if details.unless_erased and erasure.was_erased(db, access, subject_id):
        raise ConflictError(f"{subject_id!r} has been erased.")
    values = details.model_dump(exclude_unset=True, exclude={"consent", "unless_erased"})
    subject = subject_service.put(db, access, subject_id, values)
    if details.consent:
        subject = consent.give(db, access, subject, NewConsent(statement=details.consent))
    if lacks_consent(gallery, subject):
        raise ConsentRequiredError("Record the subject's consent before enrolling them.")
    return subject


def _refuse_knuckles_of_others(
    access: Access, index: Index, subject_id: str, pictures: Sequence[Shot]
) -> None:
    with access.installation.database.read() as db:
        own_key = subjects.key_of(db, access.gallery_id, subject_id)
        for picture in pictures:
            decision = index.search.identify([picture.probes], DUPLICATE_RATE, exclude=own_key)
            if reaches_threshold(decision):
                _refuse_if_another_owns(db, decision.candidates[0].sample_id, own_key, picture)


def _refuse_knuckles_of_newcomers(
    db: Connection, newcomers: Matcher, subject: SubjectRow, pictures: Sequence[Shot]
) -> None:
    """Check the samples that were enrolled since the search. Other writers wait meanwhile."""
    for picture in pictures:
        decision = newcomers.glance(picture.probes, DUPLICATE_RATE, exclude=subject.id)
        if reaches_threshold(decision):
            sample_id = decision.candidates[0].sample_id
            _refuse_if_another_owns(db, sample_id, subject.id, picture)


def _refuse_if_another_owns(
    db: Connection, sample_id: int, own_key: int | None, picture: Shot
) -> None:
    owner = samples.owners(db, [sample_id]).get(sample_id)
    if owner and owner.subject_key != own_key:
        raise DuplicateKnuckleError(
            f"This knuckle is enrolled as {owner.external_id!r}.",
            image=picture.position,
            subject_id=owner.external_id,
        )


def _store(
    db: Connection,
    access: Access,
    gallery: GalleryRow,
    subject: FullSubjectRow,
    pictures: Sequence[Shot],
    drafts: Sequence[Sequence[_Draft]],
) -> Enrolment:
    known: list[SampleRow] = []
    added: list[SampleRow] = []
    for picture, its_drafts in zip(pictures, drafts, strict=True):
        if earlier := samples.from_image(db, image_digest(access, picture)):
            _refuse_if_another_owns(db, earlier[0].id, subject.id, picture)
            known += earlier
        else:
            added += [_add(db, access, gallery, subject, picture, draft) for draft in its_drafts]
    if subject.samples + len(added) > MAX_SAMPLES:
        raise InvalidRequestError(f"A subject can have {MAX_SAMPLES} samples. Delete some first.")
    if added:
        galleries.advance(db, gallery.id, len(added))
        subjects.update(db, subject, last_active_at=now())
        access.record(db, EventType.SAMPLES_ADDED, subject_key=subject.id, count=len(added))
    described = [Sample.model_validate(sample) for sample in known + added]
    return Enrolment(subject_id=subject.external_id, added=len(added), samples=described)


def _add(
    db: Connection,
    access: Access,
    gallery: GalleryRow,
    subject: SubjectRow,
    picture: Shot,
    draft: _Draft,
) -> SampleRow:
    cipher = access.installation.cipher
    facts = {"image_digest": image_digest(access, picture), "quality": draft.quality}
    sample = samples.add(db, cipher, subject, draft.crop, draft.template, **facts)
    assert gallery.model_id
    vectors.add(db, cipher, gallery.model_id, [(sample.id, subject.id, draft.vector)])
    return sample
