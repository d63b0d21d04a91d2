"""`knuckleid serve` and `knuckleid worker`."""

import os
import signal
import sys
import threading
from contextlib import nullcontext
from typing import Annotated

import typer


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8000,
    worker: Annotated[
        bool, typer.Option(help="Also train and deliver. Without it, run `knuckleid worker`.")
    ] = True,
    first_key: Annotated[
        bool, typer.Option("--first-key", help="If there is no key yet, print a new admin key.")
    ] = False,
) -> None:
    """Migrate the database, then serve the API."""
    from knuckleid.logs import configure_logging
    from knuckleid.services.background.children import ONE_THREAD, worker_process

    os.environ.update(ONE_THREAD)  # before NumPy loads, and starts its threads
    configure_logging()

    from knuckleid.api.server import Server
    from knuckleid.schemas import NewKey, Role
    from knuckleid.services import keys
    from knuckleid.services.installation import open_installation
    from knuckleid.settings import read_settings

    settings = read_settings()
    with open_installation(settings) as installation:
        has_keys = bool(keys.every(installation, None))

    def greet(address: str) -> None:
        typer.echo(f"knuckleid is serving at {address}")
        key = "$KEY"
        if first_key and not has_keys:
            with open_installation(settings) as installation:
                key = keys.create(installation, None, NewKey(name="first", role=Role.ADMIN)).key
            typer.echo(f"Your admin key, shown only this once: {key}")
        elif not has_keys:
            typer.echo("Make a key with: knuckleid keys create --role admin --name NAME")
        typer.echo(f'Try: curl -H "Authorization: Bearer {key}" {address}/v1/galleries/default')

    # uvicorn stops on a signal and then raises it again, which would skip stopping the worker.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    typer.echo("Starting. The first start compiles the matcher, which takes a while.", err=True)
    with worker_process(settings) if worker else nullcontext():
        Server(settings, host, port, greet).run()


def worker() -> None:
    """Train, deliver events and erase, for servers that run with --no-worker."""
    from knuckleid.logs import configure_logging
    from knuckleid.services.background.worker import work
    from knuckleid.settings import read_settings

    configure_logging()
    work(read_settings(), threading.Event())
