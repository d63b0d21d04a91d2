"""What a member list would change, worked out before anything is."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from knuckleid.labels import card_number, folded
from knuckleid.schemas.members import Effect
from knuckleid.services.members.entries import MemberEntry
from knuckleid.storage.subjects import FullSubjectRow
from knuckleid.text import canonical, searchable

Item = TypeVar("Item")

_APPLIED = (Effect.CREATED, Effect.UPDATED, Effect.SUSPENDED)
_SAME_IF: dict[str, Callable[[Any], object]] = {
    "name": lambda name: canonical(name or ""),
    "cards": lambda cards: set(map(card_number, cards)),
    "groups": lambda groups: set(map(folded, groups)),
}


@dataclass(eq=False)
class Step:
    """What is to happen to one subject."""

    row: int | None
    id: str
    subject: FullSubjectRow | None
    effect: Effect
    values: dict[str, Any] = field(default_factory=dict)  # those that differ
    photos: Sequence[str] = ()
    detail: str | None = None
    partners: list["Step"] = field(default_factory=list)  # those that it trades cards with

    @property
    def is_applied(self) -> bool:
        return self.effect in _APPLIED

    def refuse(self, cause: str) -> None:
        self.effect, self.detail = Effect.REFUSED, cause


@dataclass(frozen=True)
class Plan:
    steps: list[Step]
    missing: list[FullSubjectRow]  # not suspended, and named by no row
    active: int  # how many subjects are not suspended


def plan(
    entries: Sequence[MemberEntry],
    subjects: Sequence[FullSubjectRow],
    was_erased: Callable[[str], bool],
) -> Plan:
    directory = _Directory(subjects, entries)
    steps = [_step(entry, directory, was_erased) for entry in _without_repeats(entries)]
    _settle_cards(steps, subjects)
    # A faulty row may have its id in any cell, and must not get its member suspended.
    named = {_loose(cell) for entry in entries if entry.fault for cell in entry.line.cells}
    listed = {step.subject.id for step in steps if step.subject}
    active = [subject for subject in subjects if not subject.suspended]
    missing = [it for it in active if it.id not in listed and _loose(it.external_id) not in named]
    return Plan(steps, missing, len(active))


class _Directory:
    """Finds a row's subject, also where a spreadsheet has changed the id's zeros or case."""

    def __init__(self, subjects: Sequence[FullSubjectRow], entries: Sequence[MemberEntry]) -> None:
        self._by_id = {canonical(each.external_id): each for each in subjects}
        self._by_id |= {each.external_id: each for each in subjects}
        listed = {entry.id for entry in entries}
        self._unlisted = _grouped(
            (each for each in subjects if canonical(each.external_id) not in listed),
            lambda each: _loose(each.external_id),
        )

    def find(self, entry: MemberEntry) -> FullSubjectRow | None:
        """Gives the entry a fault if it may or may not be a subject whom no other row names."""
        if subject := self._by_id.get(entry.id):
            return subject
        alike = self._unlisted.get(_loose(entry.id))
        if not alike or entry.fault:
            return None
        name = searchable(entry.values.get("name") or "")
        if name and len(alike) == 1 and name == searchable(alike[0].name or ""):
            return self._unlisted.pop(_loose(entry.id))[0]
        entry.fault = (
            f"id: this may be {alike[0].external_id!r}, with its zeros or its case changed. "
            "Write it as it is stored, or list both."
        )
        return None


def _loose(subject_id: str) -> str:
    """The id without what a spreadsheet may change: case, leading zeros, marks of thousands."""
    text = folded(subject_id)
    if re.fullmatch(r"[0-9]{1,3}([,. '][0-9]{3})+", text):
        text = re.sub(r"\D", "", text)
    return number[1] if (number := re.fullmatch(r"0*([0-9]+)(\.0+)?", text)) else text


def _without_repeats(entries: Sequence[MemberEntry]) -> list[MemberEntry]:
    """Rows with one id count once if they agree. If not, none of them is used."""
    repeats: set[int] = set()
    for first, *others in _grouped((it for it in entries if it.id), lambda it: it.id).values():
        if all(each.line.texts == first.line.texts and not each.fault for each in others):
            repeats.update(each.line.number for each in others)
            continue
        for entry in (first, *others):
            other = others[0] if entry is first else first
            entry.fault = entry.fault or f"id: row {other.line.number} has it too, and differs."
    return [entry for entry in entries if entry.line.number not in repeats]


def _step(entry: MemberEntry, directory: _Directory, was_erased: Callable[[str], bool]) -> Step:
    subject = directory.find(entry)
    step = Step(
        entry.line.number, subject.external_id if subject else entry.id, subject, Effect.CREATED
    )
    step.values = _differences(subject, entry.values)
    needs_photos = bool(entry.photos) and not (subject and subject.samples)
    is_erased = (needs_photos or not subject) and not entry.fault and was_erased(step.id)
    if fault := entry.fault or _fault_of_dates(subject, entry.values):
        step.refuse(fault)
    elif is_erased and not subject:
        step.effect, step.values = Effect.ERASED, {}
        step.detail = "A subject with this id was erased. Take the row out, or create them anew."
    elif needs_photos and not is_erased:
        step.effect, step.photos = Effect.AWAITS_PHOTOS, entry.photos
    elif subject:
        step.effect = Effect.UPDATED if step.values else Effect.UNCHANGED
    return step


def _differences(subject: FullSubjectRow | None, values: dict[str, Any]) -> dict[str, Any]:
    if subject is None:
        return {name: value for name, value in values.items() if value}
    if subject.missing_from_list:  # a list suspended them, and now one names them again
        values = {"suspended": False} | values

    def differs(name: str, new: object) -> bool:
        old, key = getattr(subject, name), _SAME_IF.get(name)
        return old != new and (key is None or key(old) != key(new))

    return {name: new for name, new in values.items() if differs(name, new)}


def _fault_of_dates(subject: FullSubjectRow | None, values: dict[str, Any]) -> str | None:
    start, end = (
        values.get(it, getattr(subject, it, None)) for it in ("valid_from", "valid_until")
    )
    return "valid_from must be before valid_until." if start and end and start >= end else None


def _settle_cards(steps: Sequence[Step], subjects: Sequence[FullSubjectRow]) -> None:
    """Refuse each row that takes a card which another row takes too, or whose holder keeps it."""
    holders = {card_number(card): subject for subject in subjects for card in subject.cards}
    step_of = {step.subject.id: step for step in steps if step.subject}
    takings = [
        (step, card)
        for step in steps
        if step.effect is not Effect.REFUSED
        for card in step.values.get("cards", ())
        if not step.subject or holders.get(card_number(card)) is not step.subject
    ]
    dependants = defaultdict(list)
    for number, takers in _grouped(takings, lambda taking: card_number(taking[1])).items():
        holder = holders.get(number)
        giver = step_of.get(holder.id) if holder else None
        for step, card in takers:
            if rival := next((other for other, _ in takers if other is not step), None):
                step.refuse(f"card: row {rival.row} has {card} too.")
            elif holder:
                cause = f"card: {card} belongs to {holder.external_id!r}. Withdraw it first."
                if giver and _gives_up(giver, number):
                    dependants[giver].append((step, cause))
                    giver.partners.append(step)
                    step.partners.append(giver)
                else:
                    step.refuse(cause)
    stuck = [giver for giver in dependants if not giver.is_applied]
    while stuck:  # a row that is not applied keeps its cards, so their takers fail in turn
        for step, cause in dependants.pop(stuck.pop(), ()):
            step.refuse(cause)
            stuck.append(step)


def _gives_up(step: Step, number: str) -> bool:
    return "cards" in step.values and number not in map(card_number, step.values["cards"])


def _grouped(items: Iterable[Item], key: Callable[[Item], str]) -> dict[str, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups
