"""A subject has one left and one right hand, and a further picture of either must match it."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from knuckleid.anatomy import Position
from knuckleid.errors import InvalidRequestError
from knuckleid.recognition.enrolling import as_one_person
from knuckleid.recognition.matching.pairs import Reference
from knuckleid.recognition.pipeline import Shot
from knuckleid.services.access import Access
from knuckleid.services.sample_data import read_templates
from knuckleid.storage import samples, subjects
from knuckleid.storage.samples import SampleRow


@dataclass(frozen=True)
class CheckedHands:
    """An enrolment's pictures, found to fit the subject's hands as they were stored then."""

    access: Access
    subject_id: str
    shots: Sequence[Shot]
    stored: Sequence[SampleRow] | None = None  # None if the pictures show no hand
    replaced: Sequence[int] = ()

    def still_hold(self, db: Connection) -> bool:
        return self.stored is None or self.stored == _hand_samples(db, self.access, self.subject_id)


def check_hands(
    access: Access, subject_id: str, shots: Sequence[Shot], *, replace: bool
) -> CheckedHands:
    sides = {shot.side for shot in shots} - {None}
    if not sides:
        if replace:
            raise InvalidRequestError("Only a picture of a whole hand can replace that hand.")
        return CheckedHands(access, subject_id, shots)
    with access.installation.database.snapshot() as db:
        stored = _hand_samples(db, access, subject_id)
        replaced = [each.id for each in stored if replace and each.hand in sides]
        kept = {each.id: Position(each.position) for each in stored if each.id not in replaced}
        templates = read_templates(db, access.installation.cipher, list(kept))
    enrolled = [Reference(templates[each], kept[each]) for each in kept if each in templates]
    return CheckedHands(access, subject_id, as_one_person(shots, enrolled), stored, replaced)


def _hand_samples(db: Connection, access: Access, subject_id: str) -> list[SampleRow]:
    key = subjects.key_of(db, access.gallery_id, subject_id)
    return [each for each in samples.of_subject(db, key) if each.hand] if key else []
