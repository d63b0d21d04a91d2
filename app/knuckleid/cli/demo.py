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


def demo(
    save: Annotated[
        Path | None, typer.Option(file_okay=False, help="Also write the images to this folder.")
    ] = None,
) -> None:
    """Enrol synthetic knuckles in a temporary service; show a match and a refused stranger."""
    from knuckleid.api.server.serving import serving_on_loopback
    from knuckleid.schemas import NewKey, Role
    from knuckleid.services import keys
    from knuckleid.services.installation import open_installation
    from knuckleid.settings import Settings

    typer.echo("Starting a temporary service. The first start compiles the matcher.")
    with tempfile.TemporaryDirectory() as folder:
        # Built from the defaults alone: the environment may name a real database or broker.
        settings = Settings.model_construct(data_dir=Path(folder))
        with open_installation(settings) as installation:
            key = keys.create(installation, None, NewKey(name="demo", role=Role.ADMIN)).key
        with (
            serving_on_loopback(settings) as address,
            knuckleid.Client(address, key) as client,
        ):
            _enrol(client, save)
            visitor = _identify(client, f"employee-{_VISITOR}", _VISITOR, save)
            stranger = _identify(client, "stranger", _STRANGER, save)
    if (visitor, stranger) != (f"employee-{_VISITOR}", None):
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


def _image(name: str, finger: int, shot: int, save: Path | None) -> bytes:
    from knuckleid.recognition.synthetic import synthetic_image

    content = synthetic_image(finger, shot)
    if save:
        (save / name).mkdir(parents=True, exist_ok=True)
        (save / name / f"{shot + 1}.png").write_bytes(content)
    return content
