"""Which doors and people need a live presentation."""

import shlex
from enum import StrEnum

from knuckleid.schemas import Answer, Decision
from knuckleid.services.access import Access
from knuckleid.services.decisions.claims import Claim
from knuckleid.services.installation import Installation
from knuckleid.storage import doors, galleries
from knuckleid.storage.subjects import SubjectRow

FOLLOW_THE_PROMPTS = "Keep your hand in view, and close and spread your fingers when asked."


class Liveness(StrEnum):
    """What is known of whether a hand was live."""

    STILL = "still"
    PASSED = "passed"
    FAILED = "failed"
    EXEMPT = "exempt"

    @property
    def was_challenged(self) -> bool:
        return self in (Liveness.PASSED, Liveness.FAILED)


def is_exempt(subject: SubjectRow | None, claim: Claim | None) -> bool:
    """A picture of an exempt hand passes, so the card has to be there too."""
    return bool(subject and subject.liveness_exempt and claim and claim.is_card)


def suffices(liveness: Liveness, subject: SubjectRow, claim: Claim | None) -> bool:
    """An exemption is checked again at the end, since it may have been withdrawn meanwhile."""
    if liveness is Liveness.EXEMPT:
        return is_exempt(subject, claim)
    return liveness is not Liveness.FAILED


def refuses_stills(access: Access) -> bool:
    return access.door is not None and not access.door.accept_stills


def answer_to_a_still(access: Access) -> Answer:
    step = _step_to_accept_stills(access.gallery.name, access.caller.name)
    advice = f"This door needs a live hand, not a still picture. {step}"
    return Answer(decision=Decision.RETAKE, reason="liveness_required", advice=advice)


def notices(installation: Installation) -> list[str]:
    """A line for each door that may still be posting stills: a terminal or kiosk would report."""
    with installation.database.read() as db:
        names = {gallery.id: gallery.name for gallery in galleries.every(db)}
        found = doors.every(db)
    return [
        f"The door {door.name!r} refuses still pictures. "
        + _step_to_accept_stills(names[door.gallery_id], door.name)
        for door in found
        if door.first_key_id and not door.accept_stills and not door.last_seen_at
    ]


def _step_to_accept_stills(gallery: str, door: str) -> str:
    where = "" if gallery == "default" else f"KNUCKLEID_GALLERY={gallery} "
    command = f"{where}knuckleid doors set {shlex.quote(door)} --accept-stills"
    return f"If it has a closed scanner or a guard, an admin can allow them with: {command}"
