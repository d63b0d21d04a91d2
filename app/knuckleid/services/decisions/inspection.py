"""Looking at images without the gallery's samples, and keeping nothing of them."""

from collections.abc import Sequence

from knuckleid.errors import InvalidRequestError
from knuckleid.recognition.features.probe import Probe
from knuckleid.recognition.features.template import Template
from knuckleid.recognition.matching import matcher
from knuckleid.recognition.pipeline import read_shot
from knuckleid.schemas import Decision, EventType, FoundKnuckle, Inspection, Role, Verdict
from knuckleid.services.access import Access
from knuckleid.services.decisions.policy import verify_rate
from knuckleid.services.pictures import quality_of


def inspect(_: Access, images: Sequence[bytes]) -> Inspection:
    if len(images) != 1:
        raise InvalidRequestError(f"Send one image to inspect, not {len(images)}.")
    found = read_shot(0, images[0]).capture
    return Inspection(
        usable=found.retake is None,
        reason=found.retake,
        advice=found.retake.advice if found.retake else None,
        width=found.size[0],
        height=found.size[1],
        knuckles=[
            FoundKnuckle(outline=list(k.outline), quality=quality_of(k)) for k in found.knuckles
        ],
    )


def compare(access: Access, images: Sequence[bytes]) -> Verdict:
    if len(images) != 2:
        raise InvalidRequestError(f"Send two images to compare, not {len(images)}.")
    verdict = _compare(access, *images)
    with access.installation.database.write(durable=False) as db:
        access.record(db, EventType.IMAGES_COMPARED, decision=verdict.decision)
    return verdict


def _compare(access: Access, *images: bytes) -> Verdict:
    first, second = (read_shot(position, image).capture for position, image in enumerate(images))
    if retake := first.retake or second.retake:
        advice = f"{'First' if first.retake else 'Second'} image: {retake.advice}"
        return Verdict(decision=Decision.RETAKE, reason=retake, advice=advice)
    probes = [Probe(knuckle.crop) for knuckle in first.knuckles]
    templates = [Template.of(knuckle.crop) for knuckle in second.knuckles]
    found = matcher.compare([probes], templates, verify_rate(access.gallery))
    verdict = Verdict(decision=Decision.NO_MATCH if found.subject is None else Decision.MATCH)
    if access.caller.role is Role.ADMIN and found.candidates:
        verdict.score, verdict.threshold = float(found.candidates[0].score), found.threshold
    return verdict
