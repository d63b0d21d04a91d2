"""`knuckleid subjects`."""

from datetime import datetime
from typing import Annotated

import typer

from knuckleid.cli.printing import AsJson, say, say_json
from knuckleid.cli.remote import SubjectId, connect
from knuckleid.schemas import Standing, Subject

app = typer.Typer()

When = Annotated[
    str | None,
    typer.Option(metavar="TIME", help="Like 2030-01-31 or 2030-01-31T09:00Z. Empty clears it."),
]


@app.callback(invoke_without_command=True)
def subjects(context: typer.Context, as_json: AsJson = False) -> None:
    """List, change, export and erase subjects. With no command, list them."""
    context.default_map = {context.invoked_subcommand or "": {"as_json": as_json}}
    if context.invoked_subcommand is None:
        list_subjects(as_json=as_json)


@app.command("list")
def list_subjects(
    search: Annotated[str | None, typer.Option(help="Words in the id or the name.")] = None,
    suspended: Annotated[bool | None, typer.Option("--suspended/--not-suspended")] = None,
    standing: Annotated[Standing | None, typer.Option(help="Only those who stand so.")] = None,
    as_json: AsJson = False,
) -> None:
    """Print each subject's id, number of samples, state and name."""
    with connect() as client:
        found = client.list_subjects(search, suspended, standing)
        if as_json:
            say_json(list(found))
            return
        for each in found:
            say(each.id, each.samples, "suspended" if each.suspended else "-", each.name or "")


@app.command()
def show(subject_id: SubjectId, as_json: AsJson = False) -> None:
    """Print a subject's details."""
    with connect() as client:
        _show(client.read_subject(subject_id), as_json)


@app.command()
def update(
    subject_id: SubjectId,
    new_id: Annotated[str | None, typer.Option("--id", help="A new id.")] = None,
    name: Annotated[str | None, typer.Option(help="Empty clears it.")] = None,
    suspended: Annotated[bool | None, typer.Option("--suspend/--reinstate")] = None,
    valid_from: When = None,
    valid_until: When = None,
    erase_at: When = None,
    as_json: AsJson = False,
) -> None:
    """Rename, suspend or date a subject."""
    times = {"valid_from": valid_from, "valid_until": valid_until, "erase_at": erase_at}
    change: dict[str, object] = {k: _moment(text) for k, text in times.items() if text is not None}
    if new_id is not None:
        change["id"] = new_id
    if name is not None:
        change["name"] = name or None
    if suspended is not None:
        change["suspended"] = suspended
    if not change:
        raise typer.BadParameter("Give an option that says what to change.")
    with connect() as client:
        _show(client.update_subject(subject_id, **change), as_json)


@app.command()
def consent(
    subject_id: SubjectId,
    statement: Annotated[str, typer.Argument(help="What was agreed to.")],
    as_json: AsJson = False,
) -> None:
    """Record a subject's consent. Creates the subject if new."""
    with connect() as client:
        _show(client.record_consent(subject_id, statement), as_json)


@app.command()
def export(subject_id: SubjectId, as_json: AsJson = True) -> None:
    """Print all that is held on a subject. It is always JSON."""
    with connect() as client:
        say_json(client.export_subject(subject_id))


@app.command()
def erase(
    subject_id: SubjectId,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    as_json: AsJson = False,
) -> None:
    """Erase a subject and their samples, for good."""
    with connect() as client:
        if not yes:
            samples = client.read_subject(subject_id).samples
            typer.confirm(f"Erase {subject_id!r} and {samples} samples?", abort=True, err=True)
        erasure = client.read_erasure(client.erase_subject(subject_id))
    if as_json:
        say_json(erasure)
    else:
        say(f"{subject_id} no longer matches. Erasure {erasure.id} is {erasure.status}.")


def _moment(text: str) -> datetime | None:
    """Read a time, which is local unless it names a zone."""
    try:
        return datetime.fromisoformat(text).astimezone() if text else None
    except (ValueError, OverflowError):
        raise typer.BadParameter(f"{text!r} is not a time like 2030-01-31T09:00Z.") from None


def _show(subject: Subject, as_json: bool) -> None:
    if as_json:
        say_json(subject)
        return
    for field, value in subject.model_dump(mode="json", exclude_none=True).items():
        say(f"{field}: {value}")
