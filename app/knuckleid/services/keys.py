"""Creating, listing and revoking API keys.

An admin key manages the keys whose galleries are all among its own. A `caller` of None is the
operator at the command line, who manages all.
"""

import secrets
from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import Connection

from knuckleid.clock import now
from knuckleid.errors import ForbiddenError, InvalidRequestError, NotFoundError
from knuckleid.labels import folded
from knuckleid.schemas import Caller, CreatedKey, EventType, Key, NewKey, Page, Role
from knuckleid.services import audit
from knuckleid.services.access import Access, is_valid, key_digest
from knuckleid.services.audit import Actor
from knuckleid.services.installation import Installation
from knuckleid.storage import doors, galleries, keys
from knuckleid.storage.doors import DoorRow
from knuckleid.storage.keys import KeyRow
from knuckleid.storage.rows import Window
from knuckleid.text import canonical

DEFAULT_GALLERY = "default"
_SPANNING = (Role.ADMIN, Role.AUDITOR)  # the roles whose keys have all galleries by default
_PREFIX = "kid_"  # lets secret scanners spot a key


def create(installation: Installation, caller: Caller | None, new: NewKey) -> CreatedKey:
    names = new.galleries or (None if new.role in _SPANNING else [DEFAULT_GALLERY])
    if not _manages(caller, names):
        raise ForbiddenError("A new key may have only galleries that this key has.")
    if new.expires_at and new.expires_at <= now():
        raise InvalidRequestError("expires_at is in the past.")
    with installation.database.write() as db:
        resolved = new.model_copy(update={"galleries": names})
        return issue(db, installation, caller.id if caller else None, resolved)


def issue(db: Connection, installation: Installation, by: int | None, new: NewKey) -> CreatedKey:
    """Store a key for exactly `new.galleries`, in the name of the key `by`."""
    names, secret = new.galleries or (), _PREFIX + secrets.token_urlsafe(32)
    own = [gallery for gallery in galleries.every(db) if gallery.name in names]
    if unknown := set(names) - {galleries.lock(db, each.id).name for each in own}:
        raise NotFoundError(f"There is no gallery {min(unknown)!r}.")
    key = keys.add(db, digest=key_digest(secret), **new.model_dump())
    for gallery in own if new.role is Role.DOOR else ():
        _join_door(db, Actor(installation, gallery.id, by), key)
    _record(db, installation, by, EventType.KEY_CREATED, key)
    return CreatedKey(key=secret, **_describe(key, _full_admins(keys.every(db))).model_dump())


def add_door(db: Connection, actor: Actor, name: str, **settings: Any) -> DoorRow:
    """Create a door, as a new key does for itself. The gallery must be locked."""
    if name != canonical(name).strip("/") or not name.strip("."):
        raise InvalidRequestError(
            "A door's name must have no spare space or slash, no loose accent, and not only dots."
        )
    for door in doors.every(db):
        # Else rules would go to a door with no keys, or a key to one that admits everyone.
        if door.gallery_id == actor.gallery_id and folded(door.name) == folded(name):
            raise InvalidRequestError(f"There is a door {door.name!r}. Write its name exactly so.")
    actor.record(db, EventType.DOOR_CREATED, name=name, **settings)
    return doors.add(db, actor.gallery_id, name, **settings)


def every(installation: Installation, caller: Caller | None) -> list[Key]:
    with installation.database.read() as db:
        found = keys.every(db)
    admins = _full_admins(found)
    return [_describe(key, admins) for key in found if _manages(caller, key.galleries)]


def page(installation: Installation, caller: Caller, window: Window) -> Page[Key]:
    later = [key for key in every(installation, caller) if key.id > int(window.cursor or 0)]
    items = later[: window.limit]
    return Page(items=items, next_cursor=str(items[-1].id) if later[window.limit :] else None)


def revoke(installation: Installation, caller: Caller | None, key_id: int) -> None:
    with installation.database.write() as db:
        key = keys.find(db, key_id)
        if key is None or not _manages(caller, key.galleries):
            raise NotFoundError(f"There is no key {key_id}.")
        _revoke(db, installation, caller.id if caller else None, key)


def withdraw_gallery(db: Connection, access: Access, from_keys: Iterable[KeyRow]) -> None:
    """Take the gallery from these keys, so that a later one of its name inherits none of them."""
    for key in from_keys:
        if key.galleries and access.gallery.name in key.galleries:
            rest = [name for name in key.galleries if name != access.gallery.name]
            keys.update(db, key.id, galleries=rest)
            if not rest:
                _revoke(db, access.installation, access.key_id, key)


def _join_door(db: Connection, actor: Actor, key: KeyRow) -> None:
    door = doors.find(db, actor.gallery_id, key.name) or add_door(db, actor, key.name)
    if door.first_key_id is None:
        doors.update(db, door.id, first_key_id=key.id)


def _revoke(db: Connection, installation: Installation, by: int | None, key: KeyRow) -> None:
    if not key.revoked_at:
        keys.update(db, key.id, revoked_at=now())
        _record(db, installation, by, EventType.KEY_REVOKED, key)


def _full_admins(found: Sequence[KeyRow]) -> list[KeyRow]:
    return [k for k in found if k.role == Role.ADMIN and k.galleries is None and is_valid(k)]


def _describe(key: KeyRow, full_admins: list[KeyRow]) -> Key:
    status = "valid" if is_valid(key) else "revoked" if key.revoked_at else "expired"
    return Key.model_validate(vars(key) | {"status": status, "last_admin": full_admins == [key]})


def _manages(caller: Caller | None, names: list[str] | None) -> bool:
    if caller is None or caller.galleries is None:
        return True
    return bool(names) and set(names or ()) <= set(caller.galleries)


def _record(
    db: Connection, installation: Installation, by: int | None, kind: EventType, key: KeyRow
) -> None:
    detail = {"key_id": key.id, "name": key.name, "role": key.role, "galleries": key.galleries}
    audit.record(db, installation, kind, None, key_id=by, detail=detail)
