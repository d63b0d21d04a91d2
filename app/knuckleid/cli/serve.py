"""`knuckleid serve` and `knuckleid worker`."""

import logging
import os
import sys
import threading
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from knuckleid.services.installation import Installation

logger = logging.getLogger(__name__)

# Each holds the galleries in memory. Two stay under 1 GB at 100,000 samples.
_MOST_WORKERS_UNASKED = 2


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8000,
    workers: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=64,
            envvar="KNUCKLEID_WORKERS",
            help=f"Server processes. By default one a core, up to {_MOST_WORKERS_UNASKED}.",
        ),
    ] = None,
    worker: Annotated[
        bool, typer.Option(help="Also train and deliver. Without it, run `knuckleid worker`.")
    ] = True,
    first_key: Annotated[
        bool, typer.Option("--first-key", help="If there is no key yet, print a new admin key.")
    ] = False,
) -> None:
    """Migrate the database, then serve the API."""
    from knuckleid.services.children import ONE_THREAD

    os.environ.update(ONE_THREAD)  # before NumPy is loaded, which would start a thread a core

    from joblib.externals.loky import cpu_count  # heeds a container's quota

    from knuckleid.api.server.supervisor import bound, on_stop, server_processes
    from knuckleid.logs import configure_logging
    from knuckleid.services.decisions import liveness
    from knuckleid.services.installation import open_installation
    from knuckleid.settings import new_database_notice, read_settings

    configure_logging()
    on_stop(sys.exit)
    settings = read_settings()
    notice = new_database_notice(settings)
    with open_installation(settings) as installation:  # closed again before any fork
        warnings = liveness.notices(installation)
    processes = workers or min(cpu_count(), _MOST_WORKERS_UNASKED)
    with bound(host, port) as listener:
        if notice:
            logger.info(notice)
        for line in warnings:
            logger.warning(line)
        logger.info("Starting. The first start compiles the matcher, which takes a while.")
        with server_processes(settings, listener, processes, with_worker=worker) as supervisor:
            host, port = supervisor.wait_until_ready()
            address = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
            with open_installation(settings) as installation:
                _greet(installation, address, first_key)
            supervisor.keep_running()


def _greet(installation: "Installation", address: str, first_key: bool) -> None:
    from knuckleid.schemas import NewKey, Role
    from knuckleid.services import keys

    lines = [f"knuckleid is serving at {address}"]
    key, has_keys = "$KEY", bool(keys.every(installation, None))
    if first_key and not has_keys:
        key = keys.create(installation, None, NewKey(name="first", role=Role.ADMIN)).key
        lines.append(f"Your admin key, shown only this once: {key}")
    elif not has_keys:
        lines.append("Make a key with: knuckleid keys create --role admin --name NAME")
    lines.append(f'Try: curl -H "Authorization: Bearer {key}" {address}/v1/galleries/default')
    lines.append(f"Or open {address}/console")
    typer.echo("\n".join(lines))


def worker() -> None:
    """Train, deliver events and erase, for servers that run with --no-worker."""
    from knuckleid.logs import configure_logging
    from knuckleid.services.background.worker import work
    from knuckleid.settings import read_settings

    configure_logging()
    work(read_settings(), threading.Event())
