"""The `knuckleid` command."""

from typing import Any

import typer
from typer.core import TyperGroup

from knuckleid.cli import keys
from knuckleid.cli.demo import demo
from knuckleid.cli.evaluate import evaluate
from knuckleid.cli.reproduce import reproduce
from knuckleid.cli.serve import serve, worker
from knuckleid.errors import KnuckleidError


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except KnuckleidError as error:
            typer.echo(f"Error: {error}", err=True)
            raise typer.Exit(1) from None


app = typer.Typer(
    cls=_Commands,
    help="Tell who is at the door from a picture of a finger knuckle.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they can print variables, and so keys
)
app.add_typer(keys.app, name="keys")
for command in (serve, worker, demo, evaluate, reproduce):
    app.command()(command)
