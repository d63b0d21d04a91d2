"""`knuckleid train`."""

from typing import Annotated

import typer

import knuckleid
from knuckleid.cli.printing import AsJson, progress_bar, say, say_json
from knuckleid.cli.remote import connect
from knuckleid.errors import KnuckleidError
from knuckleid.schemas import Training, TrainingStatus


def train(
    wait: Annotated[bool, typer.Option(help="Follow it to its end. Ctrl-C leaves it on.")] = True,
    as_json: AsJson = False,
) -> None:
    """Retrain the gallery's model and its feature mask now."""
    with connect() as client:
        job = _follow(client) if wait else client.start_training()
    outcome = f"Training {job.id}: {job.status}. {job.message or ''}".strip()
    if as_json:
        say_json(job)
    if job.status in (TrainingStatus.FAILED, TrainingStatus.CANCELLED):
        raise KnuckleidError(outcome)
    if not as_json:
        say(outcome)


def _follow(client: "knuckleid.Client") -> Training:
    with progress_bar() as bar:
        task = bar.add_task("", total=1)
        return client.train(
            lambda job: bar.update(
                task, description=job.stage or job.status, completed=job.progress
            )
        )
