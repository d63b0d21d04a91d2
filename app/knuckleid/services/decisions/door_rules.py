"""Whom a door admits, and when."""

from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from knuckleid.labels import folded
from knuckleid.schemas import Day, Refusal
from knuckleid.schemas.doors import END_OF_DAY, MIDNIGHT
from knuckleid.services.decisions import policy
from knuckleid.storage.doors import DoorRow
from knuckleid.storage.galleries import GalleryRow
from knuckleid.storage.subjects import SubjectRow

StoredRule = dict[str, Any]

_DAYS = tuple(Day)


def refusal(
    gallery: GalleryRow, door: DoorRow | None, subject: SubjectRow, at: datetime
) -> Refusal | None:
    """The subject's standing, then the door's rules. An operator's key is at no door."""
    if out_of_standing := policy.refusal(gallery, subject, at):
        return out_of_standing
    if door is None or door.rules is None or admitting_rule(door, subject, at):
        return None
    return Refusal.OUTSIDE_HOURS if _rules_for(door, subject) else Refusal.NOT_IN_GROUP


def admitting_rule(door: DoorRow, subject: SubjectRow, at: datetime) -> StoredRule | None:
    local = local_time(door, at)
    return next((rule for rule in _rules_for(door, subject) if _is_in_force(rule, local)), None)


def local_time(door: DoorRow, at: datetime) -> datetime:
    return at.astimezone(ZoneInfo(door.time_zone or "UTC"))


def _rules_for(door: DoorRow, subject: SubjectRow) -> list[StoredRule]:
    groups = set(map(folded, subject.groups))
    return [rule for rule in door.rules or () if folded(rule["group"]) in groups]


def _is_in_force(rule: StoredRule, local: datetime) -> bool:
    """Compare what the wall clock reads and never durations, so summer time needs no care."""
    start, until = rule["from"] or MIDNIGHT, rule["until"] or END_OF_DAY
    days, today, yesterday = (
        rule["days"] or _DAYS,
        _DAYS[local.weekday()],
        _DAYS[local.weekday() - 1],
    )
    clock = f"{local.hour:02}:{local.minute:02}"
    if start < until:
        return today in days and start <= clock < until
    return (today in days and start <= clock) or (yesterday in days and clock < until)
