"""Creating, listing and revoking API keys.

An admin key manages the keys whose galleries are all among its own. A `caller` of None is the
operator at the command line, who manages all.
"""

import secrets

from sqlalchemy import Connection

from knuckleid.clock import now
from knuckleid.errors import ForbiddenError, InvalidRequestError, NotFoundError
from knuckleid.schemas import Caller, CreatedKey, EventType, Key, NewKey, Page, Role
from knuckleid.services import audit
from knuckleid.services.access import key_digest
from knuckleid.services.installation import Installation
from knuckleid.storage import galleries, keys
from knuckleid.storage.keys import KeyRow
from knuckleid.storage.rows import Window

DEFAULT_GALLERY = "default"
_PREFIX = "kid_"  # lets secret scanners spot a key


def create(installation: Installation, caller: Caller | None, new: NewKey) -> CreatedKey:
    names = new.galleries or (None if new.role is Role.ADMIN else [DEFAULT_GALLERY])
    if not _manages(caller, names):
        raise ForbiddenError("A new key may have only galleries that this key has.")
    if new.expires_at and new.expires_at <= now():
        raise InvalidRequestError("expires_at is in the past.")
    secret = _PREFIX + secrets.token_urlsafe(32)
    values = new.model_dump() | {"galleries": names, "digest": key_digest(secret)}
    with installation.database.write() as db:
        if unknown := set(names or ()) - {gallery.name for gallery in galleries.every(db)}:
            raise NotFoundError(f"There is no gallery {min(unknown)!r}.")
        key = keys.add(db, **values)
        _record(db, installation, caller, EventType.KEY_CREATED, key)
    return CreatedKey(key=secret, **vars(key))


def every(installation: Installation, caller: Caller | None) -> list[Key]:
    with installation.database.read() as db:
        return [Key.model_validate(k) for k in keys.every(db) if _manages(caller, k.galleries)]


def page(installation: Installation, caller: Caller, window: Window) -> Page[Key]:
    later = [key for key in every(installation, caller) if key.id > int(window.cursor or 0)]
    items = later[: window.limit]
    return Page(items=items, next_cursor=str(items[-1].id) if later[window.limit :] else None)


def revoke(installation: Installation, caller: Caller | None, key_id: int) -> None:
    with installation.database.write() as db:
        key = keys.find(db, key_id)
        if key is None or not _manages(caller, key.galleries):
            raise NotFoundError(f"There is no key {key_id}.")
        if not key.revoked_at:
            keys.update(db, key_id, revoked_at=now())
            _record(db, installation, caller, EventType.KEY_REVOKED, key)


def _manages(caller: Caller | None, names: list[str] | None) -> bool:
    if caller is None or caller.galleries is None:
        return True
    return bool(names) and set(names or ()) <= set(caller.galleries)


def _record(
    db: Connection, installation: Installation, caller: Caller | None, kind: EventType, key: KeyRow
) -> None:
    detail = {"key_id": key.id, "name": key.name, "role": key.role, "galleries": key.galleries}
    audit.record(db, installation, kind, None, key_id=caller.id if caller else None, detail=detail)
