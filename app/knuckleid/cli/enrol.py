"""`knuckleid enrol`."""

from typing import Annotated

import typer

from knuckleid.cli.remote import Images, SubjectId, connect, sources
from knuckleid.cli.terminal import AsJson, say, say_json
from knuckleid.schemas import SubjectChange


def enrol(
    subject_id: SubjectId,
    images: Images,
    name: Annotated[str | None, typer.Option(help="Also set the subject's name.")] = None,
    as_json: AsJson = False,
) -> None:
    """Enrol up to 32 images of one subject: all of them, or none."""
    from knuckleid.client.arguments import fields_of

    fields_of(SubjectChange, name=name)  # a bad name must not fail after the images are stored
    with connect(images) as client:
        enrolment = client.enrol(subject_id, sources(images))
        if name is not None:
            client.update_subject(subject_id, name=name)
    if as_json:
        say_json(enrolment)
    else:
        known = len(enrolment.samples) - enrolment.added
        say(f"Enrolled {subject_id}. New samples: {enrolment.added}, known already: {known}.")
