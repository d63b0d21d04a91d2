"""Importing a member list: one plan, applied in short transactions of whole rows."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from pydantic_core import to_jsonable_python
from sqlalchemy import Connection

from knuckleid.errors import ConflictError, InvalidRequestError
from knuckleid.schemas.members import (
    Effect,
    ListColumns,
    ListFormat,
    ListOptions,
    ListReport,
    ListRow,
)
from knuckleid.services.access import Access
from knuckleid.services.members import entries, planning, table
from knuckleid.services.members.dates import Dates
from knuckleid.services.members.planning import Plan, Step
from knuckleid.services.members.time_zone import zone_of_site
from knuckleid.services.people import erasure
from knuckleid.services.people import subjects as subject_service
from knuckleid.services.transactions import locked_gallery
from knuckleid.storage import cards, subjects

_BATCH = 25  # rows in a transaction, for which a door may have to wait
_UNASKED_SHARE = 0.1  # of the subjects, that may be suspended without a confirmation
_MISSING = {"suspended": True, "missing_from_list": True}


@dataclass(frozen=True)
class ListImport:
    """A list that has been read, and what is to be done about it."""

    columns: ListColumns
    dates: Dates
    plan: Plan
    is_preview: bool

    @property
    def needs_confirmation(self) -> bool:
        return len(self.plan.missing) > _UNASKED_SHARE * self.plan.active

    def batches(self) -> list[list[Step]]:
        """The steps to apply. Rows that trade cards are in one batch."""
        batches: list[list[Step]] = []
        for group in () if self.is_preview else _groups(self.plan.steps):
            if not batches or len(batches[-1]) >= _BATCH:
                batches.append([])
            batches[-1] += group
        return batches

    def report(self) -> ListReport:
        counts = Counter(step.effect for step in self.plan.steps)
        return ListReport(
            **vars(self.columns),
            applied=not self.is_preview,
            time_zone=self.dates.zone.key,
            date_order=self.dates.order,
            missing=len(self.plan.missing),
            needs_confirmation=self.needs_confirmation,
            counts={effect: counts[effect] for effect in Effect},
            rows=[
                _describe(step) for step in self.plan.steps if step.effect is not Effect.UNCHANGED
            ],
        )


def read_columns(_: Access, content: bytes, wanted: ListFormat) -> ListColumns:
    return table.find(content, wanted).columns()


def prepare(access: Access, content: bytes, options: ListOptions) -> ListImport:
    """Read the list and plan its changes. Nothing is changed yet."""
    if not options.with_photos:
        others = [pair for pair in options.column if not pair.lower().startswith("photo")]
        options = options.model_copy(update={"column": [*others, "photo="]})
    found = table.find(content, options)
    lines = list(found.lines())
    texts = entries.date_texts(lines)
    with access.installation.database.snapshot() as db:
        zone = zone_of_site(db, access, options.time_zone, is_needed=any(texts))
        dates = Dates(texts, options.date_order, zone)
        plan = planning.plan(
            [entries.read(line, dates) for line in lines],
            list(subjects.every(db, access.gallery_id)),
            partial(erasure.was_erased, db, access),
        )
    job = ListImport(found.columns(), dates, plan, options.preview)
    if options.suspend_missing:
        _add_suspensions(job, options)
    return job


def apply(access: Access, batch: Sequence[Step]) -> None:
    """Apply the steps in one transaction. One that no longer fits is refused, and not the rest."""
    try:
        with locked_gallery(access) as (db, _):
            for step in batch:
                if step.partners and step.subject and "cards" in step.values:
                    cards.replace(db, step.subject.id, [])  # so that a swap finds them free
            for step in batch:
                _apply(db, access, step)
    except (ConflictError, InvalidRequestError) as error:  # someone changed a subject meanwhile
        groups = list(_groups(batch))
        if len(groups) > 1:
            for group in groups:
                apply(access, group)
        else:
            for step in batch:
                step.refuse(str(error))


def _apply(db: Connection, access: Access, step: Step) -> None:
    if step.subject is None:
        subject_service.store(db, access, subject_service.add(db, access, step.id), **step.values)
        return
    subject = subjects.by_key(db, step.subject.id)
    if subject is None or any(vars(subject)[it] != vars(step.subject)[it] for it in step.values):
        raise ConflictError("The subject was changed or erased during the import. Run it again.")
    subject_service.amend(db, access, subject, **step.values)


def _add_suspensions(job: ListImport, options: ListOptions) -> None:
    missing = job.plan.missing
    if job.needs_confirmation and len(missing) > options.confirm_suspending and not options.preview:
        raise ConflictError(
            f"The list would suspend {len(missing)} of {job.plan.active} subjects, so nothing was "
            f"changed. If that is meant, pass confirm_suspending={len(missing)}."
        )
    job.plan.steps.extend(
        Step(None, it.external_id, it, Effect.SUSPENDED, _MISSING) for it in missing
    )


def _groups(steps: Sequence[Step]) -> Iterator[list[Step]]:
    """The steps to apply, each together with all that it is linked to by traded cards."""
    seen: set[Step] = set()
    for first in steps:
        group, waiting = [], [first]
        while waiting:
            if (step := waiting.pop()).is_applied and step not in seen:
                seen.add(step)
                group.append(step)
                waiting += step.partners
        if group:
            yield group


def _describe(step: Step) -> ListRow:
    row = ListRow(row=step.row, id=step.id, effect=step.effect, detail=step.detail)
    if step.effect is not Effect.REFUSED:
        values = to_jsonable_python(step.values)
        values.pop("missing_from_list", None)
        old = to_jsonable_python({name: getattr(step.subject, name, None) for name in values})
        row.changes = {name: {"old": old[name], "new": new} for name, new in values.items()}
        if step.photos:
            row.photos, row.details = list(step.photos), values | {"unless_erased": True}
    return row
