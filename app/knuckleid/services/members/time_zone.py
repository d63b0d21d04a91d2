"""The time zone in which a member list's days begin and end."""

from zoneinfo import ZoneInfo

from sqlalchemy import Connection

from knuckleid.errors import InvalidRequestError
from knuckleid.services.access import Access
from knuckleid.storage import doors


def zone_of_site(db: Connection, access: Access, given: str | None, *, is_needed: bool) -> ZoneInfo:
    """The zone that is given, else that of the gallery's doors, else UTC."""
    its_doors = (door for door in doors.every(db) if door.gallery_id == access.gallery_id)
    names = [given] if given else sorted({door.time_zone for door in its_doors if door.time_zone})
    if len(names) > 1 and is_needed:
        raise InvalidRequestError(f"The doors are in {' and '.join(names)}. Give the time zone.")
    return ZoneInfo(names[0] if names else "UTC")
