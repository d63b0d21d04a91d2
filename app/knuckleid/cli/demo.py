"""`knuckleid demo`: the whole round trip over HTTP, for someone who has no images."""

import tempfile
from pathlib import Path
from typing import Annotated

import typer

import knuckleid

_SUBJECTS = 5
_SHOTS = 3
_VISITOR = 3
_STRANGER = 99
_GUEST = "ana"


def demo(
    save: Annotated[
        Path | None, typer.Option(file_okay=False, help="Also write the images to this folder.")
    ] = None,
) -> None:
    """Enrol synthetic knuckles in a temporary service; show who gets in, and who does not."""
    from knuckleid.api.server.serving import serving_on_loopback
    from knuckleid.recognition.synthetic import synthetic_hand
    from knuckleid.schemas import NewKey, Role
    from knuckleid.services import keys
    from knuckleid.services.installation import open_installation
    from knuckleid.settings import Settings

    typer.echo("Starting a temporary service. The first start compiles the matcher.")
    with tempfile.TemporaryDirectory() as folder:
        # Built from the defaults alone: the environment may name a real database or broker.
        settings = Settings.model_construct(data_dir=Path(folder))
        with open_installation(settings) as installation:
            key, door_key = (
                keys.create(installation, None, NewKey(name="demo", role=role)).key
                for role in (Role.ADMIN, Role.DOOR)
            )
        with (
            serving_on_loopback(settings) as address,
            knuckleid.Client(address, key) as client,
            knuckleid.Client(address, door_key) as door,
        ):
            _enrol(client, save)
            visitor = _identify(client, f"employee-{_VISITOR}", _VISITOR, save)
            stranger = _identify(client, "stranger", _STRANGER, save)
            client.enrol(_GUEST, synthetic_hand(1))
            typer.echo(f"Enrolled {_GUEST} from a synthetic photo of a hand.")
            hand, picture = _present(door, is_print=False), _present(door, is_print=True)
    if (visitor, stranger, hand, picture) != (f"employee-{_VISITOR}", None, _GUEST, None):
        raise typer.Exit(1)


def _enrol(client: "knuckleid.Client", save: Path | None) -> None:
    for finger in range(1, _SUBJECTS + 1):
        name = f"employee-{finger}"
        client.enrol(name, [_image(name, finger, shot, save) for shot in range(_SHOTS)])
        typer.echo(f"Enrolled {name} from {_SHOTS} synthetic images.")


def _identify(client: "knuckleid.Client", name: str, finger: int, save: Path | None) -> str | None:
    answer = client.identify(_image(name, finger, _SHOTS, save))
    outcome = f"match, {answer.subject_id}" if answer.subject_id else answer.decision
    figures = f"score {answer.score:.1f}, threshold {answer.threshold:.1f}"
    typer.echo(f"A new image of {name}: {outcome} ({figures})")
    return answer.subject_id


def _present(door: "knuckleid.Client", *, is_print: bool) -> str | None:
    from knuckleid.recognition.synthetic.people import SyntheticPerson

    person, prompts = SyntheticPerson(1, is_print), ["show"]
    with door.live() as live:
        while (reply := live.send(person.frame(prompts[-1]))).answer is None:
            prompts += [reply.prompt] if reply.prompt != prompts[-1] else []
    what = "A picture of that hand" if is_print else f"The live hand of {_GUEST}"
    asked = ", ".join(prompts[1:])
    typer.echo(f"{what} at a door (fingers {asked}): {reply.answer.decision}")
    return reply.answer.subject_id


def _image(name: str, finger: int, shot: int, save: Path | None) -> bytes:
    from knuckleid.recognition.synthetic import synthetic_image

    content = synthetic_image(finger, shot)
    if save:
        (save / name).mkdir(parents=True, exist_ok=True)
        (save / name / f"{shot + 1}.png").write_bytes(content)
    return content
