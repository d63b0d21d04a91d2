"""Looking at images without the gallery's samples, and keeping nothing of them."""

from collections.abc import Sequence

from knuckleid.errors import InvalidRequestError
from knuckleid.recognition.capture.knuckle import Knuckle
from knuckleid.recognition.enrolling import fault_for_enrolment
from knuckleid.recognition.matching import pairs
from knuckleid.recognition.pipeline import read_shot
from knuckleid.schemas import Decision, EventType, FoundKnuckle, Inspection, Role, Verdict
from knuckleid.services.access import Access
from knuckleid.services.decisions.policy import verify_rate
from knuckleid.services.pictures import quality_of


def inspect(_: Access, images: Sequence[bytes]) -> Inspection:
    if len(images) != 1:
        raise InvalidRequestError(f"Send one image to inspect, not {len(images)}.")
    found = read_shot(0, images[0]).capture
    fault = fault_for_enrolment(found)
    return Inspection(
        usable=fault is None,
        reason=fault,
        advice=fault.advice if fault else None,
        width=found.size[0],
        height=found.size[1],
        knuckles=[] if fault else [_describe(knuckle) for knuckle in found.knuckles],
    )


def _describe(knuckle: Knuckle) -> FoundKnuckle:
    outline, position = list(knuckle.outline), knuckle.position
    return FoundKnuckle(
        outline=outline, quality=quality_of(knuckle), hand=position.side, finger=position.finger
    )


def compare(access: Access, images: Sequence[bytes]) -> Verdict:
    if len(images) != 2:
        raise InvalidRequestError(f"Send two images to compare, not {len(images)}.")
    verdict = _compare(access, *images)
    with access.installation.database.write(durable=False) as db:
        access.record(db, EventType.IMAGES_COMPARED, decision=verdict.decision)
    return verdict


def _compare(access: Access, *images: bytes) -> Verdict:
    first, second = (read_shot(position, image) for position, image in enumerate(images))
    if retake := first.capture.retake or second.capture.retake:
        advice = f"{'First' if first.capture.retake else 'Second'} image: {retake.advice}"
        return Verdict(decision=Decision.RETAKE, reason=retake, advice=advice)
    references = pairs.references_of(second.probes)
    found = pairs.compare(first.probes, references, verify_rate(access.gallery))
    verdict = Verdict(decision=Decision.NO_MATCH if found.subject is None else Decision.MATCH)
    if access.caller.role is Role.ADMIN and found.candidates:
        verdict.score, verdict.threshold = float(found.candidates[0].score), found.threshold
    return verdict
