from typing import Annotated

from fastapi import Body, Query

from knuckleid.api.calls import Call
from knuckleid.api.guard import (
    ADMINS,
    GALLERY,
    OPERATORS,
    STAFF,
    SUBJECT,
    guarded_router,
    operation,
)
from knuckleid.api.paging import ByNumber
from knuckleid.schemas import (
    Admission,
    Door,
    DoorSettings,
    Event,
    Group,
    Heartbeat,
    Lockout,
    Page,
    Pairing,
    Role,
    SubjectId,
)
from knuckleid.schemas.fields import KeyName, Moment
from knuckleid.services import doors, heartbeats, pairing
from knuckleid.services.decisions import lockouts

router = guarded_router("doors")

_DOOR = GALLERY + "/doors/{name:path}"  # a door is named as its keys are, which may have a slash
# Made from the required fields it would be `{}`, which opens the door to everyone.
_EXAMPLE = {
    "time_zone": "Europe/Berlin",
    "rules": [{"group": "staff", "days": ["mon", "tue"], "from": "22:00", "until": "06:00"}],
}


@router.put(_DOOR, **operation("Create a door, or replace its settings", ADMINS))
async def put_door(
    call: Call, name: KeyName, settings: Annotated[DoorSettings, Body(examples=[_EXAMPLE])]
) -> Door:
    """Its keys are the door keys that have its name."""
    return await call.in_gallery(doors.put, name, settings)


@router.get(GALLERY + "/doors", **operation("List the doors", OPERATORS))
async def list_doors(call: Call, window: ByNumber) -> Page[Door]:
    return await call.in_gallery(doors.page, window)


@router.get(_DOOR, **operation("Read a door", OPERATORS))
async def read_door(call: Call, name: KeyName) -> Door:
    return await call.in_gallery(doors.read, name)


@router.delete(_DOOR, status_code=204, **operation("Delete a door", ADMINS))
async def delete_door(call: Call, name: KeyName) -> None:
    """Its keys are revoked, and its events stay."""
    await call.in_gallery(doors.delete, name)


@router.post(
    _DOOR + "/pairing", status_code=201, **operation("Make a code that pairs a kiosk", ADMINS)
)
async def create_pairing(call: Call, name: KeyName) -> Pairing:
    """It works once, within ten minutes, at `POST /pair`. It replaces the door's last code."""
    return await call.in_gallery(pairing.create, name)


@router.post(
    GALLERY + "/heartbeat", status_code=204, **operation("Report that a door is alive", [Role.DOOR])
)
async def send_heartbeat(call: Call, heartbeat: Heartbeat) -> None:
    """Send one every minute, and whenever the fault changes."""
    await call.in_gallery(heartbeats.record, heartbeat)


@router.get(GALLERY + "/groups", **operation("List the groups, on one page", STAFF))
async def list_groups(call: Call) -> Page[Group]:
    """Those that a subject is in, or that a door has a rule for."""
    return await call.in_gallery(doors.list_groups)


@router.get(SUBJECT + "/admission", **operation("Tell whether a subject may pass a door", STAFF))
async def check_admission(
    call: Call,
    subject_id: SubjectId,
    door: KeyName,
    at: Annotated[Moment | None, Query(description="Now, if left out.")] = None,
) -> Admission:
    """By today's rules, groups and dates. It logs nothing and opens nothing."""
    return await call.in_gallery(doors.check, subject_id, door, at)


@router.get(SUBJECT + "/refusals", **operation("List a subject's refusals, newest first", STAFF))
async def list_refusals(call: Call, subject_id: SubjectId, window: ByNumber) -> Page[Event]:
    return await call.in_gallery(lockouts.refusals, subject_id, window)


@router.get(SUBJECT + "/lockout", **operation("See whether a subject is locked out", STAFF))
async def read_lockout(call: Call, subject_id: SubjectId) -> Lockout:
    return await call.in_gallery(lockouts.read, subject_id)


@router.delete(SUBJECT + "/lockout", status_code=204, **operation("Unlock a subject", STAFF))
async def unlock_subject(call: Call, subject_id: SubjectId) -> None:
    """Their count of failures begins again."""
    await call.in_gallery(lockouts.unlock, subject_id)
