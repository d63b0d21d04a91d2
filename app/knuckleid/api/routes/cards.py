from knuckleid.api.calls import Call
from knuckleid.api.guard import CARD, STAFF, guarded_router, operation
from knuckleid.schemas import Card, Subject
from knuckleid.services.people import subjects

router = guarded_router("cards")


@router.get(CARD, **operation("Read a card's holder", STAFF))
async def read_card_holder(call: Call, card: Card) -> Subject:
    return await call.in_gallery(subjects.read_card_holder, card)


@router.delete(CARD, status_code=204, **operation("Withdraw a card", STAFF))
async def withdraw_card(call: Call, card: Card) -> None:
    """It opens no door after this. The holder keeps their hands and their other cards."""
    await call.in_gallery(subjects.withdraw_card, card)
