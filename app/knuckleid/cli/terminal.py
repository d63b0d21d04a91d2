"""Printing. Names, ids and paths come from others, so none of them may steer the terminal."""

import json
from typing import TYPE_CHECKING, Annotated

import typer
from pydantic_core import to_jsonable_python

if TYPE_CHECKING:
    from rich.progress import Progress, ProgressColumn

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def say(*columns: object, err: bool = False) -> None:
    """One line, with tabs between the columns."""
    typer.echo("\t".join(_printable(str(column)) for column in columns), err=err)


def say_json(value: object) -> None:
    """One line of ASCII."""
    typer.echo(json.dumps(to_jsonable_python(value)))


def progress_bar(*more: "ProgressColumn") -> "Progress":
    """On standard error if that is a terminal, and gone at the end."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    console = Console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), *more
    return Progress(*columns, console=console, transient=True, disable=not console.is_terminal)


def _printable(text: str) -> str:
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)
