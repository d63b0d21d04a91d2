"""What the images show, before any rule of the door is applied."""

from collections.abc import Sequence
from dataclasses import dataclass

from knuckleid.clock import Stopwatch
from knuckleid.recognition.capture import Retake
from knuckleid.recognition.decision import Candidate, Decision
from knuckleid.schemas import Refusal
from knuckleid.services.access import Access
from knuckleid.services.galleries import identify_rate, verify_rate
from knuckleid.services.indexes import Indexes
from knuckleid.services.pictures import Picture, read_pictures
from knuckleid.storage import subjects


@dataclass(frozen=True)
class Finding:
    model_id: int
    subject_key: int | None = None  # who was recognised, or whom a verify claims
    retake: Retake | None = None
    refusal: Refusal | None = None
    pictures: Sequence[Picture] = ()  # the usable ones
    candidates: Sequence[Candidate] = ()
    threshold: float | None = None

    @property
    def score(self) -> float | None:
        return float(self.candidates[0].score) if self.candidates else None


def match(
    access: Access,
    indexes: Indexes,
    images: Sequence[bytes],
    claimed_id: str | None,
    stopwatch: Stopwatch,
) -> Finding:
    index = indexes.current(access.gallery)
    claimed_key = None if claimed_id is None else _key_of(access, claimed_id)
    stopwatch.lap("index")
    pictures = read_pictures(access, images)
    stopwatch.lap("capture")
    usable = [picture for picture in pictures if picture.probes]
    probes = [picture.probes for picture in usable]
    if not usable:
        return Finding(index.model_id, claimed_key, retake=pictures[0].capture.retake)
    if claimed_id is None:
        decision = index.search.identify(probes, identify_rate(access.gallery))
        return _finding(index.model_id, decision.subject, usable, decision)
    # Also for an unknown id, whose answer must take as long as a known one's. No key is 0.
    decision = index.search.verify(probes, claimed_key or 0, verify_rate(access.gallery))
    if claimed_key is None:
        return Finding(index.model_id, refusal=Refusal.UNKNOWN_SUBJECT, pictures=usable)
    return _finding(index.model_id, claimed_key, usable, decision)


def _key_of(access: Access, subject_id: str) -> int | None:
    with access.installation.database.read() as db:
        return subjects.key_of(db, access.gallery_id, subject_id)


def _finding(
    model_id: int, subject_key: int | None, pictures: Sequence[Picture], decision: Decision
) -> Finding:
    refusal = None
    if decision.subject is None:
        refusal = Refusal.AMBIGUOUS if reaches_threshold(decision) else Refusal.BELOW_THRESHOLD
    return Finding(
        model_id, subject_key, None, refusal, pictures, decision.candidates, decision.threshold
    )


def reaches_threshold(decision: Decision) -> bool:
    """Also where two subjects do, which as a decision is nobody."""
    return any(candidate.score >= decision.threshold for candidate in decision.candidates)
