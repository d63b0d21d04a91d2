"""Giving a kiosk a key of its door, for a short code that works once."""

import secrets
from datetime import timedelta

from sqlalchemy import Connection

from knuckleid.clock import now
from knuckleid.errors import NotFoundError
from knuckleid.schemas import EventType, NewKey, PairedKey, Pairing, Role
from knuckleid.services import keys as key_service
from knuckleid.services.access import Access, is_valid
from knuckleid.services.audit import Actor
from knuckleid.services.installation import Installation
from knuckleid.services.transactions import locked_gallery
from knuckleid.storage import doors, keys
from knuckleid.storage.doors import DoorRow

# No two look alike. Eight of them make 850 billion codes, so a thousand guesses a second find
# less than one in a million. A limit on guesses would only let anyone keep a kiosk from pairing.
_CHARACTERS = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"
_LIFE = timedelta(minutes=10)


def create(access: Access, door_name: str) -> Pairing:
    code = "-".join("".join(secrets.choice(_CHARACTERS) for _ in range(4)) for _ in range(2))
    pairing = Pairing(code=code, expires_at=now() + _LIFE)
    with locked_gallery(access) as (db, gallery):
        doors.update(
            db,
            doors.get(db, gallery.id, door_name).id,
            pairing_digest=_digest(access.installation, code),
            pairing_expires_at=pairing.expires_at,
            pairing_key_id=access.key_id,
        )
        access.record(db, EventType.PAIRING_CREATED, name=door_name)
    return pairing


def redeem(installation: Installation, code: str) -> PairedKey:
    digest = _digest(installation, code)
    with installation.database.read() as db:  # so that a wrong guess takes no lock
        gallery_id = _door_of(db, digest).gallery_id
    with locked_gallery(Actor(installation, gallery_id)) as (db, gallery):
        door = _door_of(db, digest)
        doors.update(db, door.id, pairing_digest=None)
        new = NewKey(name=door.name, role=Role.DOOR, galleries=[gallery.name])
        key = key_service.issue(db, installation, door.pairing_key_id, new)
    return PairedKey(key=key.key, key_id=key.id, gallery=gallery.name, door=door.name)


def _door_of(db: Connection, digest: bytes) -> DoorRow:
    """The door of a code that is unused, in time, and made by a key that is still valid."""
    door = doors.awaiting_pairing(db, digest)
    maker = keys.find(db, door.pairing_key_id) if door and door.pairing_key_id else None
    if door is None or maker is None or not is_valid(maker):
        raise NotFoundError("The code is wrong, used or expired. Ask for a new one.")
    return door


def _digest(installation: Installation, code: str) -> bytes:
    return installation.digest("pairing", "".join(filter(str.isalnum, code)).upper())
