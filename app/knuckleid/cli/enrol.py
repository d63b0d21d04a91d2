"""`knuckleid enrol`."""

from typing import Annotated

import typer

from knuckleid.cli.printing import AsJson, say, say_json
from knuckleid.cli.remote import Images, SubjectId, connect, sources


def enrol(
    subject_id: SubjectId,
    images: Images,
    name: Annotated[str | None, typer.Option(help="Also set the subject's name.")] = None,
    consent: Annotated[
        str | None, typer.Option(metavar="STATEMENT", help="Also record the subject's consent.")
    ] = None,
    skip_unusable: Annotated[
        bool, typer.Option("--skip-unusable", help="Enrol the usable images, and name the others.")
    ] = False,
    replace: Annotated[
        bool, typer.Option("--replace", help="Replace the stored hand, as after an injury.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Enrol up to 32 images of one subject: all of them, or none."""
    details = {
        k: text for k, text in {"name": name, "consent": consent}.items() if text is not None
    }
    with connect(images) as client:
        enrolment = client.enrol(
            subject_id, sources(images), skip_unusable=skip_unusable, replace=replace, **details
        )
    if as_json:
        say_json(enrolment)
    else:
        for skipped in enrolment.skipped:
            say(f"Skipped {images[skipped.image]}: {skipped.advice}")
        known = len(enrolment.samples) - enrolment.added
        say(f"Enrolled {subject_id}. New samples: {enrolment.added}, known already: {known}.")
