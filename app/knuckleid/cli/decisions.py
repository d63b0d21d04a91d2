"""`knuckleid identify` and `knuckleid verify`. A script may open a door on exit code 0."""

from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperCommand

from knuckleid.cli.printing import AsJson, say, say_json
from knuckleid.cli.remote import Images, Status, SubjectId, connect, sources
from knuckleid.schemas import Answer, Decision


class DoorCommand(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Refuse `--help` among other words: it exits with 0, and a card could spell it."""
        if "--help" in args and len(args) > 1:
            ctx.fail("Give --help alone.")
        return super().parse_args(ctx, args)


def identify(images: Images, as_json: AsJson = False) -> None:
    """Tell whose knuckle this is. Exits 0 for a match, 3 for none, 4 for a retake."""
    with connect(images) as client:
        answer = client.identify(sources(images))
    _finish(answer, as_json)


def verify(
    subject_id: SubjectId,
    images: Images,
    card: Annotated[bool, typer.Option("--card", help="SUBJECT is their card's number.")] = False,
    as_json: AsJson = False,
) -> None:
    """Tell whether it is this subject's knuckle. Exits as identify does."""
    with connect(images) as client:
        answer = (client.verify_card if card else client.verify)(subject_id, sources(images))
    _finish(answer, as_json)


def _finish(answer: Answer, as_json: bool) -> NoReturn:
    if as_json:
        say_json(answer)
    else:
        say(*filter(None, [answer.decision, answer.subject_id, answer.reason, answer.advice]))
    statuses = {Decision.MATCH: Status.DONE, Decision.RETAKE: Status.RETAKE}
    raise typer.Exit(statuses.get(answer.decision, Status.REFUSED))
