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
    as_json: AsJson = False,
) -> None:
    """Enrol up to 32 images of one subject: all of them, or none."""
    details = {
        k: text for k, text in {"name": name, "consent": consent}.items() if text is not None
    }
    with connect(images) as client:
        enrolment = client.enrol(subject_id, sources(images), **details)
    if as_json:
        say_json(enrolment)
    else:
        known = len(enrolment.samples) - enrolment.added
        say(f"Enrolled {subject_id}. New samples: {enrolment.added}, known already: {known}.")
