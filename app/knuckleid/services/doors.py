"""Setting up doors, and asking whom they admit."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime

from knuckleid.clock import now
from knuckleid.labels import folded
from knuckleid.schemas import Admission, Door, DoorSettings, EventType, Group, Page, Refusal
from knuckleid.services import audit
from knuckleid.services import keys as key_service
from knuckleid.services.access import Access, is_valid
from knuckleid.services.decisions import door_rules
from knuckleid.services.decisions.attempt_limits import FailureLimit
from knuckleid.services.events.home_assistant import door_topic
from knuckleid.services.heartbeats import status_of
from knuckleid.services.paging import page_of
from knuckleid.services.transactions import locked_gallery
from knuckleid.storage import doors, groups, keys, subjects
from knuckleid.storage.doors import DoorRow
from knuckleid.storage.keys import KeyRow
from knuckleid.storage.rows import Window

_EXPLANATIONS = {
    Refusal.SUSPENDED: "They are suspended.",
    Refusal.NOT_YET_VALID: "Their validity has not begun.",
    Refusal.EXPIRED: "Their validity has ended.",
    Refusal.NO_CONSENT: "Their consent is missing or withdrawn.",
    Refusal.NOT_IN_GROUP: "The door has no rule for any of their groups.",
    Refusal.OUTSIDE_HOURS: "No rule admits their groups on {at:%a at %H:%M}.",
    Refusal.LOCKED: "They are locked out after failed attempts.",
    Refusal.NOT_ENROLLED: "They have no enrolled hand.",
}


def put(access: Access, name: str, settings: DoorSettings) -> Door:
    values = settings.model_dump(mode="json")
    with locked_gallery(access) as (db, gallery):
        door = doors.find(db, gallery.id, name)
        if door is None:
            key_service.add_door(db, access, name, **values)
        elif changes := audit.changes(door, values):
            doors.update(db, door.id, **values)
            access.record(db, EventType.DOOR_UPDATED, name=name, changes=changes)
        return _describe(access, doors.get(db, gallery.id, name), keys.every(db))


def read(access: Access, name: str) -> Door:
    with access.installation.database.read() as db:
        return _describe(access, doors.get(db, access.gallery_id, name), keys.every(db))


def page(access: Access, window: Window) -> Page[Door]:
    with access.installation.database.read() as db:
        found, all_keys = doors.page(db, access.gallery_id, window), keys.every(db)
    return page_of(found, lambda door: _describe(access, door, all_keys))


def delete(access: Access, name: str) -> None:
    with locked_gallery(access) as (db, gallery):
        doors.delete(db, doors.get(db, gallery.id, name).id)
        theirs = [key for key in keys.every(db) if key.is_of_door(gallery.name, name)]
        key_service.withdraw_gallery(db, access, theirs)
        access.record(db, EventType.DOOR_DELETED, name=name)


def list_groups(access: Access) -> Page[Group]:
    """Every group that has a member or a rule. A misspelt one shows by having only one of them."""
    with access.installation.database.read() as db:
        sizes = groups.sizes(db, access.gallery_id)
        its_doors = [door for door in doors.every(db) if door.gallery_id == access.gallery_id]
    names: dict[str, str] = {}
    members, ruled_by = Counter[str](), defaultdict[str, set[str]](set)
    for name, size in sizes.most_common():
        members[names.setdefault(folded(name), name)] += size
    for door in its_doors:
        for rule in door.rules or ():
            ruled_by[names.setdefault(folded(rule["group"]), rule["group"])].add(door.name)
    items = [
        Group(name=name, subjects=members[name], doors=sorted(ruled_by[name]))
        for _, name in sorted(names.items())
    ]
    return Page(items=items, next_cursor=None)


def check(access: Access, subject_id: str, door_name: str, at: datetime | None) -> Admission:
    """Apply a door's rules as things stand now, for any time."""
    with access.installation.database.read() as db:
        subject = subjects.get(db, access.gallery_id, subject_id)
        door = doors.get(db, access.gallery_id, door_name)
        lockout = FailureLimit(access, subject.id).state(db)
    at = door_rules.local_time(door, at or now())
    reason = door_rules.refusal(access.gallery, door, subject, at)
    if not reason and lockout.locked and (lockout.until is None or at < lockout.until):
        reason = Refusal.LOCKED
    if not reason and not subject.samples:
        reason = Refusal.NOT_ENROLLED
    rule = None if reason else door_rules.admitting_rule(door, subject, at)
    if reason:
        explanation = _EXPLANATIONS[reason].format(at=at)
    else:
        whom = f"the group {rule['group']}" if rule else "everyone in good standing"
        explanation = f"The door admits {whom} on {at:%a at %H:%M}."
    facts = {"reason": reason, "explanation": explanation, "rule": rule, "at": at}
    return Admission.model_validate(facts | {"allowed": not reason})


def _describe(access: Access, door: DoorRow, all_keys: Sequence[KeyRow]) -> Door:
    own = (key for key in all_keys if key.is_of_door(access.gallery.name, door.name))
    number = door.first_key_id
    topic = door_topic(access.installation.settings, number) if number else None
    key_ids = [key.id for key in own if is_valid(key)]
    return Door(key_ids=key_ids, mqtt_topic=topic, status=status_of(door), **vars(door))
