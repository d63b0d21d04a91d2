"""`knuckleid galleries`."""

from typing import Annotated

import typer

from knuckleid.cli.printing import AsJson, say_fields, say_rows
from knuckleid.cli.remote import Yes, connect, list_by_default

app = typer.Typer(help="Create, change and delete galleries. With no command, list them.")

Name = Annotated[str, typer.Argument(metavar="GALLERY")]
Number = Annotated[str | None, typer.Option(metavar="NUMBER", help="Empty restores the default.")]


@list_by_default(app)
def list_galleries(as_json: AsJson = False) -> None:
    """Print each gallery's name, and its numbers of subjects and samples."""
    with connect() as client:
        say_rows(client.list_galleries(), lambda it: (it.name, it.subjects, it.samples), as_json)


@app.command()
def create(name: Name, as_json: AsJson = False) -> None:
    """Create an empty gallery."""
    with connect() as client:
        say_fields(client.create_gallery(name), as_json)


@app.command()
def show(name: Name, as_json: AsJson = False) -> None:
    """Print a gallery's settings."""
    with connect(gallery=name) as client:
        say_fields(client.read_gallery(), as_json)


@app.command()
def update(
    name: Name,
    identify_rate: Number = None,
    verify_rate: Number = None,
    erase_after_idle_days: Number = None,
    require_consent: Annotated[bool | None, typer.Option()] = None,
    as_json: AsJson = False,
) -> None:
    """Change a gallery's rates and rules."""
    numbers = {
        "identify_rate": identify_rate,
        "verify_rate": verify_rate,
        "erase_after_idle_days": erase_after_idle_days,
    }
    try:
        change = {k: float(it) if it else None for k, it in numbers.items() if it is not None}
    except ValueError:
        raise typer.BadParameter("Give a number like 30 or 0.001.") from None
    if require_consent is not None:
        change["require_consent"] = require_consent
    if not change:
        raise typer.BadParameter("Give an option that says what to change.")
    with connect(gallery=name) as client:
        say_fields(client.update_gallery(**change), as_json)


@app.command()
def delete(name: Name, yes: Yes = False) -> None:
    """Delete a gallery and erase its subjects, for good."""
    with connect(gallery=name) as client:
        count = client.read_gallery().subjects
        if not yes:
            typer.confirm(
                f"Delete {name!r} and erase its subjects ({count})?", abort=True, err=True
            )
        client.delete_gallery(name, erase_subjects=True, at_most=count)
