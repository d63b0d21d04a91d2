"""`knuckleid keys`. It works on the database itself, so it needs no key and no running server."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TYPE_CHECKING, Annotated

import typer
from pydantic import ValidationError

from knuckleid.cli.printing import say
from knuckleid.clock import now
from knuckleid.errors import InvalidRequestError
from knuckleid.schemas import NewKey, Role

if TYPE_CHECKING:
    from knuckleid.services.installation import Installation

app = typer.Typer(help="Create, list and revoke API keys.", no_args_is_help=True)


@app.command()
def create(
    role: Annotated[Role, typer.Option()],
    name: Annotated[str, typer.Option(help="For a door key, its door, which is created if new.")],
    gallery: Annotated[
        list[str] | None,
        typer.Option(help="Repeatable. Without it: all for admin and auditor, else `default`."),
    ] = None,
    days: Annotated[
        float | None, typer.Option(min=0, max=36_500, help="Let it expire after this many days.")
    ] = None,
) -> None:
    """Print a new key. Only its hash is stored."""
    from knuckleid.services import keys

    expires_at = None if days is None else now() + timedelta(days=days)
    try:
        new = NewKey(name=name, role=role, galleries=gallery or None, expires_at=expires_at)
    except ValidationError as error:
        raise InvalidRequestError.listing(error.errors()) from None
    with _installation() as installation:
        typer.echo(keys.create(installation, None, new).key)


@app.command("list")
def list_keys() -> None:
    """Print each key's id, role, state, galleries and name."""
    from knuckleid.services import keys

    with _installation() as installation:
        for key in keys.every(installation, None):
            galleries = "*" if key.galleries is None else ",".join(key.galleries)
            typer.echo(f"{key.id}\t{key.role}\t{key.status}\t{galleries}\t{key.name}")


@app.command()
def revoke(key_id: Annotated[int, typer.Argument(min=1, max=2**53)]) -> None:
    """Revoke the key with this id. It stops working at once."""
    from knuckleid.services import keys

    with _installation() as installation:
        keys.revoke(installation, None, key_id)


@contextmanager
def _installation() -> Iterator["Installation"]:
    from knuckleid.services.installation import open_installation
    from knuckleid.settings import new_database_notice, read_settings

    settings = read_settings()
    notice = new_database_notice(settings)
    with open_installation(settings) as installation:
        if notice:
            say(notice, err=True)
        yield installation
