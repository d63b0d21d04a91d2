"""`knuckleid import` for a member list, and `knuckleid export`."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from knuckleid.cli.printing import say, say_json, stage_bars
from knuckleid.cli.remote import Status, connect
from knuckleid.errors import ConflictError
from knuckleid.schemas.members import Effect, ListReport, ListRow

if TYPE_CHECKING:
    from knuckleid import Client


def _option(text: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=text, rich_help_panel="For a member list", **more)


Preview = Annotated[
    bool, _option("Show what would change, and change nothing.", "--preview", "--dry-run")
]
SuspendMissing = Annotated[bool, _option("Suspend those whom no row names.", "--suspend-missing")]
Yes = Annotated[bool, _option("Do not ask before suspending over a tenth.", "--yes")]
Columns = Annotated[
    list[str] | None, _option("Read a column as a field.", "--column", metavar="FIELD=HEADER")
]
Order = Annotated[str | None, _option("Of dates like 01/02/2030.", metavar="dmy|mdy|ymd")]
Zone = Annotated[str | None, _option("Of the dates. By default that of the doors, else UTC.")]
Encoding = Annotated[str | None, _option("Of a CSV file not in Unicode or Windows-1252.")]
Sheet = Annotated[str | None, _option("Of a workbook in which several have ids.")]
Photos = Annotated[Path | None, _option("The folder of the photos, if not that of the list.")]

_NAMES = {Effect.AWAITS_PHOTOS: "to enrol", Effect.ERASED: "erased before"}
_NOT_APPLIED = (Effect.REFUSED, Effect.ERASED)


def import_list(
    file: Path, photos: Path | None, jobs: int, yes: bool, as_json: bool, **options: Any
) -> None:
    """`options` are those of `ListOptions`."""
    from knuckleid.client.members import enrol_photos

    options["with_photos"] = True
    with connect() as client:
        if options["suspend_missing"] and not options["preview"]:
            options["confirm_suspending"] = _confirmed(client, file, yes, options)
        with stage_bars() as show:

            def bar(stage: str) -> Callable[[int, int], object]:
                return lambda done, total: show(stage, done / max(total, 1))

            show("Importing", 0)
            report = client.import_members(file, progress=bar("Importing"), **options)
            enrol_photos(
                client, report, photos or file.parent, jobs=jobs, progress=bar("Enrolling")
            )
    if as_json:
        say_json(report)
    else:
        _summarise(report, options["suspend_missing"])
    if report.counts[Effect.REFUSED]:
        raise typer.Exit(Status.REFUSED)


def export(
    file: Annotated[
        Path, typer.Argument(help="A .csv or .xlsx to write, or - for standard output.")
    ],
    time_zone: Zone = None,
) -> None:
    """Write the member list, in the form that `import` reads."""
    with connect() as client:
        is_workbook = file.suffix.lower() == ".xlsx"
        content = (client.export_members_workbook if is_workbook else client.export_members)(
            time_zone
        )
    if str(file) == "-":
        typer.echo(content, nl=False)
        return
    with file.open("xb") as target:  # the list that is there may hold what the service does not
        target.write(content)


def _confirmed(client: "Client", file: Path, yes: bool, options: dict[str, Any]) -> int:
    """How many the list may suspend, after asking if they are many."""
    options = options | {"preview": True}
    report = client.import_members(file, **options)
    if report.needs_confirmation and not yes:
        some = [row.id for row in report.rows if row.effect is Effect.SUSPENDED][:5]
        warning = (
            f"The list lacks {report.missing} subjects, over a tenth, such as {str(some)[1:-1]}."
        )
        say(warning, err=True)
        if not typer.confirm("Suspend them?", err=True):
            raise ConflictError("Nothing was changed.")
    return report.missing


def _summarise(report: ListReport, suspends: bool) -> None:
    for row in report.rows:
        if row.effect in _NOT_APPLIED or not report.applied:
            say(_NAMES.get(row.effect, row.effect), f"row {row.row or '-'}", row.id, _about(row))
    if report.ignored:
        say(f"Columns not read: {', '.join(report.ignored)}. --column FIELD=HEADER reads one.")
    if report.columns.keys() & {"valid_from", "valid_until"}:
        order = f", in the order {report.date_order}" if report.date_order else ""
        say(f"Dates are read in the time zone {report.time_zone}{order}.")
    if report.missing and not suspends:
        say(f"Subjects not in the list: {report.missing}. --suspend-missing suspends them.")
    counts = [f"{_NAMES.get(effect, effect)}: {n}" for effect, n in report.counts.items() if n]
    start = "Done." if report.applied else "Nothing was changed yet."
    say(f"{start} {', '.join(counts).capitalize() or 'The list has no rows'}.")


def _about(row: ListRow) -> str:
    changes = []
    for name, both in row.changes.items():
        old, new = (json.dumps(both[side], ensure_ascii=False) for side in ("old", "new"))
        changes.append(f"{name}: {new}" if both["old"] is None else f"{name}: {old} -> {new}")
    return row.detail or ", ".join(changes)
