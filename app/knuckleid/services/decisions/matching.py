"""What the images show, before any rule of the door is applied."""

from collections.abc import Sequence
from dataclasses import dataclass

from knuckleid.clock import Stopwatch
from knuckleid.recognition.capture.reading import Retake
from knuckleid.recognition.matching.decision import Comparison, MatchResult
from knuckleid.recognition.pipeline import Recognition, Shot, recognise
from knuckleid.schemas import Refusal
from knuckleid.services.access import Access
from knuckleid.services.decisions.claims import Attempt
from knuckleid.services.decisions.liveness import Liveness
from knuckleid.services.decisions.policy import identify_rate, verify_rate
from knuckleid.services.models.indexes import Indexes


@dataclass(frozen=True)
class Finding:
    model_id: int | None
    subject_key: int | None = None  # who was recognised, or whom a verify claims
    retake: Retake | None = None
    refusal: Refusal | None = None
    pictures: Sequence[Shot] = ()  # the usable ones
    candidates: Sequence[Comparison] = ()
    threshold: float | None = None
    liveness: Liveness = Liveness.STILL
    failure: str | None = None  # why the live check failed

    @property
    def score(self) -> float | None:
        return float(self.candidates[0].score) if self.candidates else None


def match(
    access: Access,
    indexes: Indexes,
    images: Sequence[bytes],
    attempt: Attempt,
    stopwatch: Stopwatch,
) -> Finding:
    index = indexes.for_deciding(access.gallery)
    stopwatch.lap("index")
    rate, claimed = question(access, attempt)
    found = recognise(images, index.search, rate, claimed, lambda: stopwatch.lap("capture"))
    return finding_of(index.model_id, attempt, found)


def question(access: Access, attempt: Attempt) -> tuple[float, int | None]:
    """The false-accept rate to match at, and the subject to verify."""
    if attempt.claim is None:
        return identify_rate(access.gallery), None
    # Also for an unknown id, whose answer must take as long as a known one's. No key is 0.
    return verify_rate(access.gallery), attempt.claimed_key or 0


def finding_of(model_id: int | None, attempt: Attempt, found: Recognition) -> Finding:
    claimed_key = attempt.claimed_key
    if isinstance(found.result, Retake):
        return Finding(model_id, claimed_key, retake=found.result)
    if attempt.claim is None:
        return _finding(model_id, found.result.subject, found.shots, found.result)
    if claimed_key is None:
        return Finding(model_id, refusal=Refusal.UNKNOWN_SUBJECT, pictures=found.shots)
    return _finding(model_id, claimed_key, found.shots, found.result)


def _finding(
    model_id: int | None, subject_key: int | None, pictures: Sequence[Shot], decision: MatchResult
) -> Finding:
    refusal = None
    if decision.subject is None:
        refusal = Refusal.AMBIGUOUS if reaches_threshold(decision) else Refusal.BELOW_THRESHOLD
    return Finding(
        model_id, subject_key, None, refusal, pictures, decision.candidates, decision.threshold
    )


def reaches_threshold(decision: MatchResult) -> bool:
    """Whether any candidate reaches the threshold, even if two do and so nobody is named."""
    return any(candidate.score >= decision.threshold for candidate in decision.candidates)
