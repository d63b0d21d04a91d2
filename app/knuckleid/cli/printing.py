"""Printing. Names, ids and paths come from others, so none of them may steer the terminal."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Annotated

import typer
from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from knuckleid import progress
from knuckleid.schemas import Item

if TYPE_CHECKING:
    from rich.progress import Progress, ProgressColumn

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def say(*columns: object, err: bool = False) -> None:
    """Print one line, with tabs between the columns."""
    typer.echo("\t".join(_printable(str(column)) for column in columns), err=err)


def say_json(value: object) -> None:
    """Print the value as one line of JSON, in ASCII."""
    typer.echo(json.dumps(to_jsonable_python(value)))


def say_rows(
    items: Iterable[Item], columns: Callable[[Item], Iterable[object]], as_json: bool
) -> None:
    """Print a line for each item, with `-` for what it lacks, or all as one JSON list."""
    if as_json:
        say_json(list(items))
        return
    for item in items:
        say(*("-" if column is None else column for column in columns(item)))


def say_fields(item: BaseModel, as_json: bool) -> None:
    """Print a line for each field that has a value, or one line of JSON."""
    if as_json:
        say_json(item)
        return
    for field, value in item.model_dump(mode="json", exclude_none=True).items():
        say(f"{field}: {value}")


def progress_bar(*more: "ProgressColumn") -> "Progress":
    """A progress bar on standard error, if that is a terminal. It is erased at the end."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    console = Console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), *more
    return Progress(*columns, console=console, transient=True, disable=not console.is_terminal)


@contextmanager
def stage_bars() -> Iterator[progress.Progress]:
    """A progress callback that shows a bar for each stage."""
    from rich.progress import TaskProgressColumn, TimeElapsedColumn

    with progress_bar(TaskProgressColumn(), TimeElapsedColumn()) as bars:
        task_of = cache(lambda stage: bars.add_task(stage, total=1))
        yield lambda stage, share: bars.update(task_of(stage), completed=share)


def _printable(text: str) -> str:
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)
