"""Identify and verify, from the pictures of a request to its answer."""

from collections.abc import Sequence
from dataclasses import dataclass

from knuckleid.clock import Stopwatch
from knuckleid.errors import ForbiddenError
from knuckleid.schemas import Answer, Role
from knuckleid.services.access import Access
from knuckleid.services.decisions import evidence, liveness
from knuckleid.services.decisions.claims import Claim
from knuckleid.services.decisions.conclusion import begin, conclude
from knuckleid.services.decisions.matching import Finding, match
from knuckleid.services.decisions.retries import Retry
from knuckleid.services.models.indexes import Indexes


@dataclass(frozen=True)
class Stills:
    """A request to identify or verify by still pictures."""

    images: Sequence[bytes]
    claim: Claim | None  # None to identify
    idempotency_key: str | None = None
    explain: bool = False


def decide(access: Access, indexes: Indexes, sent: Stills, stopwatch: Stopwatch) -> Answer:
    if sent.explain and access.caller.role is not Role.ADMIN:
        raise ForbiddenError("Only an admin key may ask for an explanation.")
    if liveness.refuses_stills(access):  # which the conclusion sees to; they need no matching
        return conclude(access, begin(access, sent.claim), Finding(model_id=None))
    retry = None
    if sent.idempotency_key is not None:
        retry = Retry(access, sent.idempotency_key, sent.images, sent.claim)
        if first_answer := retry.standing_answer():
            return first_answer
    attempt = begin(access, sent.claim)
    stopwatch.lap("admission")
    finding = match(access, indexes, sent.images, attempt, stopwatch)
    stopwatch.lap("search")
    answer = conclude(access, attempt, finding, retry)
    stopwatch.lap("record")
    if sent.explain:  # it holds the probe, so it is not kept for a retry
        answer.explanation = evidence.explanation(access, finding)
    return answer
