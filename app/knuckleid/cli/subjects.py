"""`knuckleid subjects`."""

from itertools import islice
from typing import Annotated

import typer

from knuckleid.cli.events import Limit, event_columns
from knuckleid.cli.printing import AsJson, say, say_fields, say_json, say_rows
from knuckleid.cli.remote import SubjectId, Yes, connect, list_by_default
from knuckleid.cli.times import read_time
from knuckleid.schemas import Standing, Subject

app = typer.Typer(help="List, change, export and erase subjects. With no command, list them.")

When = Annotated[
    str | None,
    typer.Option(metavar="TIME", help="Like 2030-01-31 or 2030-01-31T09:00Z. Empty clears it."),
]
Several = Annotated[
    list[str] | None, typer.Option(help="Repeat it for all that they are to have. Empty for none.")
]


@list_by_default(app)
def list_subjects(
    search: Annotated[str | None, typer.Option(help="Words in the id or the name.")] = None,
    suspended: Annotated[bool | None, typer.Option("--suspended/--not-suspended")] = None,
    standing: Annotated[Standing | None, typer.Option(help="Only those who stand so.")] = None,
    group: Annotated[str | None, typer.Option(help="Only this group's members.")] = None,
    as_json: AsJson = False,
) -> None:
    """Print each subject's id, number of samples, state and name."""
    with connect() as client:
        say_rows(client.list_subjects(search, suspended, standing, group), _columns, as_json)


@app.command()
def show(subject_id: SubjectId, as_json: AsJson = False) -> None:
    """Print a subject's details."""
    with connect() as client:
        say_fields(client.read_subject(subject_id), as_json)


@app.command()
def update(
    subject_id: SubjectId,
    new_id: Annotated[str | None, typer.Option("--id", help="A new id.")] = None,
    name: Annotated[str | None, typer.Option(help="Empty clears it.")] = None,
    suspended: Annotated[bool | None, typer.Option("--suspend/--reinstate")] = None,
    valid_from: When = None,
    valid_until: When = None,
    erase_at: When = None,
    group: Several = None,
    card: Several = None,
    exempt: Annotated[
        bool | None,
        typer.Option(
            "--exempt/--no-exempt", help="From the live check, when they show their card."
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Rename, suspend or date a subject, or set their groups and cards."""
    times = {"valid_from": valid_from, "valid_until": valid_until, "erase_at": erase_at}
    change: dict[str, object] = {
        k: read_time(text) if text else None for k, text in times.items() if text is not None
    }
    for field, items in (("groups", group), ("cards", card)):
        if items:
            change[field] = [item for item in items if item]
    if new_id is not None:
        change["id"] = new_id
    if name is not None:
        change["name"] = name or None
    if suspended is not None:
        change["suspended"] = suspended
    if exempt is not None:
        change["liveness_exempt"] = exempt
    if not change:
        raise typer.BadParameter("Give an option that says what to change.")
    with connect() as client:
        say_fields(client.update_subject(subject_id, **change), as_json)


@app.command()
def consent(
    subject_id: SubjectId,
    statement: Annotated[str, typer.Argument(help="What was agreed to.")],
    as_json: AsJson = False,
) -> None:
    """Record a subject's consent. Creates the subject if new."""
    with connect() as client:
        say_fields(client.record_consent(subject_id, statement), as_json)


@app.command()
def refusals(subject_id: SubjectId, limit: Limit = 10, as_json: AsJson = False) -> None:
    """Print a subject's latest refusals, with their doors and reasons."""
    with connect() as client:
        say_rows(islice(client.list_refusals(subject_id), limit or None), event_columns, as_json)


@app.command()
def unlock(subject_id: SubjectId) -> None:
    """End a subject's lockout after failed attempts."""
    with connect() as client:
        client.unlock_subject(subject_id)
    say(f"{subject_id} is not locked.")


@app.command()
def export(subject_id: SubjectId, as_json: AsJson = True) -> None:
    """Print all that is held on a subject. It is always JSON."""
    with connect() as client:
        say_json(client.export_subject(subject_id))


@app.command()
def erase(
    subject_id: SubjectId,
    yes: Yes = False,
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


def _columns(subject: Subject) -> tuple[object, ...]:
    return (
        subject.id,
        subject.samples,
        "suspended" if subject.suspended else "-",
        subject.name or "",
    )
