"""Webhook targets."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from sqlalchemy import Connection

from knuckleid.clock import now
from knuckleid.storage.encryption import Cipher
from knuckleid.storage.rows import Entity
from knuckleid.storage.tables import webhooks


@dataclass(frozen=True)
class WebhookRow:
    """A webhook's target. `types_of` and `secret_of` decode its last two fields."""

    id: int
    gallery_id: int
    url: str
    enabled: bool
    created_at: datetime
    event_types: str | None
    secret: bytes


_WEBHOOKS = Entity(WebhookRow, webhooks)

find = _WEBHOOKS.find
get = _WEBHOOKS.get_in_gallery
page = _WEBHOOKS.page_in_gallery
update = _WEBHOOKS.update
delete = _WEBHOOKS.delete


def add(
    db: Connection,
    cipher: Cipher,
    gallery_id: int,
    url: str,
    types: Sequence[str] | None,
    secret: bytes,
) -> WebhookRow:
    listed = f",{','.join(types)}," if types else None
    webhook = _WEBHOOKS.insert(
        db, gallery_id=gallery_id, url=url, event_types=listed, created_at=now()
    )
    sealed = cipher.seal(webhooks.c.secret, (webhook.id,), secret)
    update(db, webhook.id, secret=sealed)
    return replace(webhook, secret=sealed)


def types_of(webhook: WebhookRow) -> list[str] | None:
    return webhook.event_types.strip(",").split(",") if webhook.event_types else None


def secret_of(cipher: Cipher, webhook: WebhookRow) -> bytes:
    return cipher.open(webhooks.c.secret, (webhook.id,), webhook.secret)
