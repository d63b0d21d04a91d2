from typing import Annotated

from fastapi import Header, Query

from knuckleid.api.calls import Call
from knuckleid.api.guard import (
    CARD,
    GALLERY,
    SEVERAL,
    STAFF,
    STAFF_AND_DOORS,
    SUBJECT,
    guarded_router,
    operation,
)
from knuckleid.clock import Stopwatch
from knuckleid.errors import IdempotencyKeyReusedError, TooManyAttemptsError
from knuckleid.schemas import Answer, Card, Inspection, SubjectId, Verdict
from knuckleid.services.decisions import inspection
from knuckleid.services.decisions.attempts import Stills, decide
from knuckleid.services.decisions.claims import Claim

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
    **operation("Tell whose knuckle this is", STAFF_AND_DOORS, *_AT_A_DOOR, images=SEVERAL),
)
async def identify(
    call: Call, idempotency_key: IdempotencyKey = None, explain: Explain = False
) -> Answer:
    """Several images, of more frames or more fingers, give one decision."""
    return await _decide(call, None, idempotency_key, explain)


@router.post(
    SUBJECT + "/verify",
    **operation(
        "Tell whether this is the subject's knuckle", STAFF_AND_DOORS, *_AT_A_DOOR, images=SEVERAL
    ),
)
async def verify(
    call: Call,
    subject_id: SubjectId,
    idempotency_key: IdempotencyKey = None,
    explain: Explain = False,
) -> Answer:
    """A subject who does not exist is a `no_match`."""
    return await _decide(call, Claim(subject_id), idempotency_key, explain)


@router.post(
    CARD + "/verify",
    **operation(
        "Tell whether this is the card's holder", STAFF_AND_DOORS, *_AT_A_DOOR, images=SEVERAL
    ),
)
async def verify_card(
    call: Call, card: Card, idempotency_key: IdempotencyKey = None, explain: Explain = False
) -> Answer:
    """A card that nobody holds is a `no_match`."""
    return await _decide(call, Claim(card, is_card=True), idempotency_key, explain)


async def _decide(call: Call, claim: Claim | None, retry: str | None, explain: bool) -> Answer:
    stopwatch = Stopwatch()
    sent = Stills(await call.read_images(), claim, retry, explain)
    stopwatch.lap("upload")
    answer = await call.in_gallery(decide, call.indexes, sent, stopwatch)
    call.state.outcome = answer.decision, stopwatch.laps  # counted once the door has its answer
    return answer


@router.post(
    GALLERY + "/inspect",
    **operation("Find the knuckles in an image", STAFF_AND_DOORS, images=(1, 1)),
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
