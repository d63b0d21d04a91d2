"""Webhook targets."""

from collections.abc import Sequence
from functools import partial

from sqlalchemy import Connection, select

from knuckleid.clock import now
from knuckleid.storage import rows
from knuckleid.storage.encryption import Cipher
from knuckleid.storage.rows import Record
from knuckleid.storage.tables import webhooks

get = partial(rows.get_in_gallery, webhooks)
page = partial(rows.page_in_gallery, webhooks, newest_first=False)


def add(
    db: Connection,
    cipher: Cipher,
    gallery_id: int,
    url: str,
    types: Sequence[str] | None,
    secret: bytes,
) -> Record:
    listed = f",{','.join(types)}," if types else None
    webhook = rows.insert(
        db, webhooks, gallery_id=gallery_id, url=url, event_types=listed, created_at=now()
    )
    sealed = cipher.seal(webhooks.c.secret, (webhook.id,), secret)
    rows.update(db, webhooks, webhook.id, secret=sealed)
    return webhook


def find(db: Connection, webhook_id: int) -> Record | None:
    return db.execute(select(webhooks).where(webhooks.c.id == webhook_id)).first()


def types_of(webhook: Record) -> list[str] | None:
    return webhook.event_types.strip(",").split(",") if webhook.event_types else None


def secret_of(cipher: Cipher, webhook: Record) -> bytes:
    return cipher.open(webhooks.c.secret, (webhook.id,), webhook.secret)
