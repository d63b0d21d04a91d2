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
from knuckleid.recognition.enrolling import fault_for_enrolment
from knuckleid.recognition.features.model import FeatureModel
from knuckleid.recognition.features.template import Template
from knuckleid.recognition.matching.decision import DUPLICATE_RATE
from knuckleid.recognition.matching.matcher import Matcher
from knuckleid.recognition.pipeline import Shot, read_shots
from knuckleid.schemas import (
    Enrolment,
    EnrolmentDetails,
    EventType,
    NewConsent,
    Sample,
    SkippedImage,
)
from knuckleid.services.access import Access
from knuckleid.services.consent_rule import lacks_consent
from knuckleid.services.decisions.matching import reaches_threshold
from knuckleid.services.models.indexes import Index, Indexes
from knuckleid.services.people import consent, erasure
from knuckleid.services.people import samples as sample_service
from knuckleid.services.people import subjects as subject_service
from knuckleid.services.people.hands import CheckedHands, check_hands
from knuckleid.services.pictures import image_digest, quality_of
from knuckleid.services.transactions import locked_gallery
from knuckleid.storage import galleries, samples, subjects, vectors
from knuckleid.storage.galleries import GalleryRow
from knuckleid.storage.samples import SampleRow
from knuckleid.storage.subjects import FullSubjectRow, SubjectRow

MAX_SAMPLES = 256  # of one subject; bounds the time of a verify and the size of an export


@dataclass(frozen=True)
class Enrolling:
    """A request to enrol, apart from its pictures."""

    subject_id: str
    details: EnrolmentDetails
    skip_unusable: bool = False
    replace: bool = False  # the stored samples of each hand that the pictures show


@dataclass(frozen=True)
class _Draft:
    """A sample, ready to store."""

    crop: bytes
    template: bytes
    vector: bytes
    facts: dict[str, object]


def enrol(access: Access, indexes: Indexes, asked: Enrolling, images: Sequence[bytes]) -> Enrolment:
    pictures, skipped = [], []
    for shot in read_shots(images):
        if (fault := fault_for_enrolment(shot.capture)) is None:
            pictures.append(shot)
        else:
            skipped.append(SkippedImage(image=shot.position, reason=fault, advice=fault.advice))
    if skipped and not (asked.skip_unusable and pictures):
        first = skipped[0]
        raise UnusableImageError(first.advice, image=first.image, reason=first.reason)
    enrolment = enrol_shots(access, indexes, asked, pictures)
    enrolment.skipped = skipped
    return enrolment


def enrol_shots(
    access: Access, indexes: Indexes, asked: Enrolling, shots: Sequence[Shot]
) -> Enrolment:
    """The slow work comes before the lock, so that enrolments run side by side."""
    gallery = access.gallery
    while True:
        index = indexes.current_or_repair(gallery)
        searched_up_to = index.newest_sample
        _refuse_knuckles_of_others(access, index, asked.subject_id, shots)
        hands = check_hands(access, asked.subject_id, shots, replace=asked.replace)
        drafts = [_drafts(index.model, picture) for picture in hands.shots]
        with locked_gallery(access) as (db, gallery):
            # A new model needs other vectors, and another enrolment may have brought a hand.
            if gallery.model_id != index.model_id or not hands.still_hold(db):
                continue
            subject = _consenting_subject(db, access, gallery, asked.subject_id, asked.details)
            newcomers = indexes.newcomers(db, index, searched_up_to)
            _refuse_knuckles_of_newcomers(db, newcomers, subject, shots)
            for sample_id in hands.replaced:
                sample_service.remove(db, access, subject, sample_id)
            return _store(db, access, gallery, subject, hands, drafts)


def _drafts(model: FeatureModel, picture: Shot) -> list[_Draft]:
    found = model.vectors([probe.crop for probe in picture.probes])
    return [
        _Draft(
            encode_crop(probe.crop),
            Template.of(probe.crop).to_bytes(),
            vector.tobytes(),
            {"quality": quality_of(knuckle), "position": int(probe.position)},
        )
        for knuckle, probe, vector in zip(
            picture.capture.knuckles, picture.probes, found, strict=True
        )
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
    hands: CheckedHands,
    drafts: Sequence[Sequence[_Draft]],
) -> Enrolment:
    known: list[SampleRow] = []
    added: list[SampleRow] = []
    for picture, its_drafts in zip(hands.shots, drafts, strict=True):
        if earlier := samples.from_image(db, image_digest(access, picture)):
            _refuse_if_another_owns(db, earlier[0].id, subject.id, picture)
            known += earlier
        else:
            added += [_add(db, access, gallery, subject, picture, draft) for draft in its_drafts]
    if subject.samples - len(hands.replaced) + len(added) > MAX_SAMPLES:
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
    facts = {"image_digest": image_digest(access, picture), **draft.facts}
    sample = samples.add(db, cipher, subject, draft.crop, draft.template, **facts)
    assert gallery.model_id
    vectors.add(db, cipher, gallery.model_id, [(sample.id, subject.id, draft.vector)])
    return sample
