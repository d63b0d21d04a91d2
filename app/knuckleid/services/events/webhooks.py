"""Setting webhook targets, and reading their delivery logs."""

import base64
import os
from contextlib import suppress
from functools import partial

import httpx
from sqlalchemy import Connection

from knuckleid.errors import InvalidRequestError
from knuckleid.schemas import (
    CreatedWebhook,
    Delivery,
    DeliveryStatus,
    EventType,
    NewWebhook,
    Page,
    Webhook,
)
from knuckleid.services.access import Access
from knuckleid.services.events import targets
from knuckleid.services.paging import page_of
from knuckleid.services.transactions import locked_gallery
from knuckleid.storage import deliveries, webhooks
from knuckleid.storage.rows import Window
from knuckleid.storage.webhooks import WebhookRow

_SECRET_BYTES = 32


def create(access: Access, new: NewWebhook) -> CreatedWebhook:
    url = _checked(access, str(new.url))
    secret = os.urandom(_SECRET_BYTES)
    with locked_gallery(access) as (db, gallery):
        # Logged first, so that the new target's first delivery is not its own creation.
        access.record(db, EventType.WEBHOOK_CREATED, host=url.host)
        cipher = access.installation.cipher
        webhook = webhooks.add(db, cipher, gallery.id, str(url), new.event_types, secret)
        described = _describe(db, webhook)
    shown = "whsec_" + base64.b64encode(secret).decode()
    return CreatedWebhook(secret=shown, **described.model_dump())


def read(access: Access, webhook_id: int) -> Webhook:
    with access.installation.database.read() as db:
        return _describe(db, webhooks.get(db, access.gallery_id, webhook_id))


def page(access: Access, window: Window) -> Page[Webhook]:
    with access.installation.database.read() as db:
        found = webhooks.page(db, access.gallery_id, window, newest_first=False)
        return page_of(found, partial(_describe, db))


def resume(access: Access, webhook_id: int) -> Webhook:
    with locked_gallery(access) as (db, gallery):
        if not webhooks.get(db, gallery.id, webhook_id).enabled:
            access.record(db, EventType.WEBHOOK_RESUMED, webhook_id=webhook_id)
            webhooks.update(db, webhook_id, enabled=True)
        return _describe(db, webhooks.get(db, gallery.id, webhook_id))


def delete(access: Access, webhook_id: int) -> None:
    with locked_gallery(access) as (db, gallery):
        webhooks.delete(db, webhooks.get(db, gallery.id, webhook_id).id)
        access.record(db, EventType.WEBHOOK_DELETED, webhook_id=webhook_id)


def delivery_log(
    access: Access, webhook_id: int, status: DeliveryStatus | None, window: Window
) -> Page[Delivery]:
    with access.installation.database.read() as db:
        webhooks.get(db, access.gallery_id, webhook_id)
        return page_of(deliveries.page(db, webhook_id, status, window), Delivery.model_validate)


def _checked(access: Access, address: str) -> httpx.URL:
    try:
        url = httpx.URL(address)
        is_named = bool(url.host)
    except (httpx.InvalidURL, UnicodeError):
        is_named = False
    if not is_named:
        raise InvalidRequestError("The URL's host is not valid.")
    if url.userinfo:
        raise InvalidRequestError("The URL must hold no password. Check the signature instead.")
    # A name that does not resolve now may do so later, and each delivery checks again.
    with suppress(OSError):
        targets.resolve(url, access.installation.settings.webhook_allow)
    return url


def _describe(db: Connection, webhook: WebhookRow) -> Webhook:
    last = deliveries.last_tried(db, webhook.id)
    health = "ok" if last and last.status == DeliveryStatus.DELIVERED else "failing"
    facts = {
        "event_types": webhooks.types_of(webhook),
        "health": (health if last else "untried") if webhook.enabled else "disabled",
        "last_attempt_at": last and last.last_attempt_at,
        "last_result": last and last.last_result,
        "pending": deliveries.count_pending_for(db, webhook.id),
    }
    return Webhook(**vars(webhook) | facts)
