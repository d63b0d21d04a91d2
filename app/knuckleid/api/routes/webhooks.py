from knuckleid.api.calls import Call
from knuckleid.api.guard import ADMINS, GALLERY, guarded_router, operation
from knuckleid.api.paging import ByNumber
from knuckleid.errors import TargetNotAllowedError
from knuckleid.schemas import (
    CreatedWebhook,
    Delivery,
    DeliveryStatus,
    Id,
    NewWebhook,
    Page,
    Webhook,
)
from knuckleid.services.events import webhooks

router = guarded_router("webhooks")

_WEBHOOKS = GALLERY + "/webhooks"
_WEBHOOK = _WEBHOOKS + "/{webhook_id}"


@router.post(
    _WEBHOOKS, status_code=201, **operation("Add a webhook", ADMINS, TargetNotAllowedError)
)
async def create_webhook(call: Call, new: NewWebhook) -> CreatedWebhook:
    return await call.in_gallery(webhooks.create, new)


@router.get(_WEBHOOKS, **operation("List the webhooks", ADMINS))
async def list_webhooks(call: Call, window: ByNumber) -> Page[Webhook]:
    return await call.in_gallery(webhooks.page, window)


@router.get(_WEBHOOK, **operation("Read a webhook", ADMINS))
async def read_webhook(call: Call, webhook_id: Id) -> Webhook:
    return await call.in_gallery(webhooks.read, webhook_id)


@router.post(_WEBHOOK + "/resume", **operation("Enable a webhook that 410 has ended", ADMINS))
async def resume_webhook(call: Call, webhook_id: Id) -> Webhook:
    """It keeps its secret, and gets the events from now on."""
    return await call.in_gallery(webhooks.resume, webhook_id)


@router.delete(_WEBHOOK, status_code=204, **operation("Delete a webhook", ADMINS))
async def delete_webhook(call: Call, webhook_id: Id) -> None:
    await call.in_gallery(webhooks.delete, webhook_id)


@router.get(_WEBHOOK + "/deliveries", **operation("Read its delivery log, newest first", ADMINS))
async def list_deliveries(
    call: Call, webhook_id: Id, window: ByNumber, status: DeliveryStatus | None = None
) -> Page[Delivery]:
    return await call.in_gallery(webhooks.delivery_log, webhook_id, status, window)
