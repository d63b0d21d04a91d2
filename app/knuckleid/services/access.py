"""Who is calling, and whether they may use the gallery."""

import hashlib
from dataclasses import dataclass

from knuckleid.clock import now
from knuckleid.errors import ForbiddenError, NotFoundError, UnauthenticatedError
from knuckleid.schemas import Caller, Role
from knuckleid.services.audit import Actor
from knuckleid.services.installation import Installation
from knuckleid.storage import keys
from knuckleid.storage.doors import DoorRow
from knuckleid.storage.galleries import GalleryRow
from knuckleid.storage.keys import KeyRow


@dataclass(frozen=True, kw_only=True)
class Access(Actor):
    """A valid key, and a gallery of its own as it was when the request was let in."""

    caller: Caller
    gallery: GalleryRow
    door: DoorRow | None = None  # for a door key, and for no other


def key_digest(key: str) -> bytes:
    # A key is 256 random bits, so a slow password hash would add nothing.
    return hashlib.sha256(key.encode()).digest()


def authenticate(installation: Installation, digest: bytes) -> Caller:
    return _look_up(installation, digest, None)[0]


def admit(installation: Installation, digest: bytes, gallery_name: str) -> Access:
    caller, gallery, door = _look_up(installation, digest, gallery_name)
    require_gallery(caller, gallery_name)
    if gallery is None:
        raise NotFoundError(f"There is no gallery {gallery_name!r}.")
    if caller.role is Role.DOOR and door is None:
        raise ForbiddenError("This key's door has been deleted.")
    return Access(installation, gallery.id, caller.id, caller=caller, gallery=gallery, door=door)


def is_valid(key: KeyRow) -> bool:
    return not key.revoked_at and (key.expires_at is None or key.expires_at > now())


def require_gallery(caller: Caller, gallery_name: str) -> None:
    if caller.galleries is not None and gallery_name not in caller.galleries:
        raise ForbiddenError("This key does not belong to that gallery.")


def require_all_galleries(caller: Caller) -> None:
    if caller.galleries is not None:
        raise ForbiddenError("This needs a key for all galleries.")


def _look_up(
    installation: Installation, digest: bytes, gallery_name: str | None
) -> tuple[Caller, GalleryRow | None, DoorRow | None]:
    with installation.database.read() as db:
        key, gallery, door = keys.find_with_gallery(db, digest, gallery_name)
    if key is None or not is_valid(key):
        raise UnauthenticatedError("The key is unknown, expired or revoked.")
    return Caller.model_validate(key), gallery, door
