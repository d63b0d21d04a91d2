from typing import Annotated

from fastapi import Header, Query

from knuckleid.api.calls import Call
from knuckleid.api.guard import ANYONE, GALLERY, SEVERAL, STAFF, SUBJECT, guarded_router, operation
from knuckleid.clock import Stopwatch
from knuckleid.errors import IdempotencyKeyReusedError, TooManyAttemptsError
from knuckleid.schemas import Answer, Inspection, SubjectId, Verdict
from knuckleid.services.decisions import inspection
from knuckleid.services.decisions.attempts import Attempt, decide

router = guarded_router("decisions")

IdempotencyKey = Annotated[
    str | None,
    Header(min_length=1, max_length=255, description="A retry with it gets the first answer."),
]
Explain = Annotated[
    bool, Query(description="Add both crops and the blocks that matched. Admin keys only.")
]
_AT_A_DOOR = (IdempotencyKeyReusedError, TooManyAttemptsError)


@router.post(
    GALLERY + "/identify",
    **operation("Tell whose knuckle this is", ANYONE, *_AT_A_DOOR, images=SEVERAL),
)
async def identify(
    call: Call, idempotency_key: IdempotencyKey = None, explain: Explain = False
) -> Answer:
    """Several images, of more frames or more fingers, give one decision."""
    return await _decide(call, None, idempotency_key, explain)


@router.post(
    SUBJECT + "/verify",
    **operation("Tell whether this is the subject's knuckle", ANYONE, *_AT_A_DOOR, images=SEVERAL),
)
async def verify(
    call: Call,
    subject_id: SubjectId,
    idempotency_key: IdempotencyKey = None,
    explain: Explain = False,
) -> Answer:
    """A subject who does not exist is a `no_match`."""
    return await _decide(call, subject_id, idempotency_key, explain)


async def _decide(call: Call, claimed_id: str | None, retry: str | None, explain: bool) -> Answer:
    stopwatch = Stopwatch()
    attempt = Attempt(await call.read_images(), claimed_id, retry, explain)
    stopwatch.lap("upload")
    answer = await call.in_gallery(decide, call.indexes, attempt, stopwatch)
    call.state.outcome = answer.decision, stopwatch.laps  # counted once the door has its answer
    return answer


@router.post(
    GALLERY + "/inspect", **operation("Find the knuckles in an image", ANYONE, images=(1, 1))
)
async def inspect(call: Call) -> Inspection:
    """For live guidance at a camera. Stores nothing."""
    return await call.in_gallery(inspection.inspect, await call.read_images())


@router.post(
    GALLERY + "/compare",
    **operation("Tell whether two images show the same knuckle", STAFF, images=(2, 2)),
)
async def compare(call: Call) -> Verdict:
    """At the gallery's `verify_rate`. Neither image is stored."""
    return await call.in_gallery(inspection.compare, await call.read_images())
