"""What the commands that call a running service share."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from enum import IntEnum
from pathlib import Path
from typing import Annotated, Any, BinaryIO

import typer

import knuckleid
from knuckleid.cli.printing import AsJson
from knuckleid.errors import KnuckleidError, SetupError

DEFAULT_URL = "http://127.0.0.1:8000"  # where `knuckleid serve` listens
VARIABLES = (
    f"Reads KNUCKLEID_API_KEY, KNUCKLEID_URL ({DEFAULT_URL}) and KNUCKLEID_GALLERY (default)."
)

SubjectId = Annotated[str, typer.Argument(metavar="SUBJECT", help="The subject's id.")]
Yes = Annotated[bool, typer.Option("--yes", help="Do not ask first.")]
Images = Annotated[
    list[Path],
    typer.Argument(metavar="IMAGE...", readable=False, help="Files, or - for standard input."),
]


class Status(IntEnum):
    """Exit codes. 1 and 2 are errors, as they are for Python and for the parser of options."""

    DONE = 0
    REFUSED = 3
    RETAKE = 4


@contextmanager
def connect(
    images: Sequence[Path] = (), gallery: str | None = None, **options: Any
) -> Iterator["knuckleid.Client"]:
    """A client, set up from the environment. An error about one of `images` names its file."""
    if not (key := os.environ.get("KNUCKLEID_API_KEY")):
        raise SetupError("Set KNUCKLEID_API_KEY. `knuckleid keys create` makes a key.")
    url = os.environ.get("KNUCKLEID_URL") or DEFAULT_URL
    gallery = gallery or os.environ.get("KNUCKLEID_GALLERY") or "default"
    try:
        with knuckleid.Client(url, key, gallery=gallery, **options) as client:
            yield client
    except KnuckleidError as error:
        if images and error.image is not None:
            error.args = (f"{images[error.image]}: {error}",)
        raise


def list_by_default(app: typer.Typer) -> Callable[[Callable[..., None]], None]:
    """Make a function the group's `list` command, which also runs where no command is given."""

    def register(listing: Callable[..., None]) -> None:
        app.command("list")(listing)

        @app.callback(invoke_without_command=True)
        def run(context: typer.Context, as_json: AsJson = False) -> None:
            context.default_map = {context.invoked_subcommand or "": {"as_json": as_json}}
            if context.invoked_subcommand is None:
                listing(as_json=as_json)

    return register


def sources(images: Sequence[Path]) -> list[Path | BinaryIO]:
    return [typer.get_binary_stream("stdin") if str(it) == "-" else it for it in images]
