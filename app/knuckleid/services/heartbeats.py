"""Which doors are online, by what their terminals and kiosks report."""

from datetime import timedelta

from knuckleid.clock import now
from knuckleid.schemas import DoorFault, DoorStatus, Heartbeat
from knuckleid.schemas.doors import HEARTBEAT_SECONDS
from knuckleid.services.access import Access
from knuckleid.storage import doors
from knuckleid.storage.doors import DoorRow

_SILENCE = timedelta(seconds=2.5 * HEARTBEAT_SECONDS)  # one may be lost


def record(access: Access, heartbeat: Heartbeat) -> None:
    assert access.door
    with access.installation.database.write(durable=False) as db:
        doors.update(db, access.door.id, last_seen_at=now(), fault=heartbeat.fault)


def status_of(door: DoorRow) -> DoorStatus:
    if door.last_seen_at is None:
        return DoorStatus.NEVER_SEEN
    if door.fault == DoorFault.STOPPED or abs(now() - door.last_seen_at) > _SILENCE:
        return DoorStatus.OFFLINE
    return DoorStatus.FAULTY if door.fault else DoorStatus.ONLINE
