"""The `knuckleid` command."""

from importlib.metadata import version
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from knuckleid.cli import cards, doors, galleries, keys, subjects
from knuckleid.cli.backup import backup, restore, rotate_key
from knuckleid.cli.decisions import DoorCommand, identify, verify
from knuckleid.cli.demo import demo
from knuckleid.cli.enrol import enrol
from knuckleid.cli.evaluate import evaluate
from knuckleid.cli.events import events
from knuckleid.cli.importing import import_
from knuckleid.cli.members import export
from knuckleid.cli.printing import say
from knuckleid.cli.remote import VARIABLES
from knuckleid.cli.reproduce import reproduce
from knuckleid.cli.serve import serve, worker
from knuckleid.cli.terminal import door
from knuckleid.cli.train import train
from knuckleid.errors import KnuckleidError


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except KnuckleidError as error:
            say(f"Error: {error}", err=True)
        except OSError as error:
            if error.filename is None:
                raise
            say(f"Error: {error.filename}: {error.strerror}.", err=True)
        raise typer.Exit(1)


app = typer.Typer(
    cls=_Commands,
    help="Tell who is at the door from a picture of a finger knuckle.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they can print variables, and so keys
)


def _print_version(wanted: bool) -> None:
    if wanted:
        say(f"knuckleid {version('knuckleid')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


app.add_typer(keys.app, name="keys")
for command in (serve, worker, backup, restore, rotate_key, demo, evaluate, reproduce):
    app.command()(command)

_REMOTE: dict[str, Any] = {"rich_help_panel": "Calling a running service", "epilog": VARIABLES}
app.command(**_REMOTE)(enrol)
app.command("enroll", hidden=True, **_REMOTE)(enrol)
app.command("import", **_REMOTE)(import_)
app.command(**_REMOTE)(export)
app.command(cls=DoorCommand, **_REMOTE)(identify)
app.command(cls=DoorCommand, **_REMOTE)(verify)
app.command(**_REMOTE)(door)
app.command(**_REMOTE)(train)
app.command(**_REMOTE)(events)
for group in (subjects, cards, doors, galleries):
    app.add_typer(group.app, name=group.__name__.rpartition(".")[2], **_REMOTE)
