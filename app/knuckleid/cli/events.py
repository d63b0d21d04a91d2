"""`knuckleid events`."""

from contextlib import suppress
from datetime import date, timedelta
from itertools import islice
from typing import Annotated, Any
from zoneinfo import ZoneInfo

import typer

from knuckleid.cli.printing import AsJson, say_rows
from knuckleid.cli.remote import connect
from knuckleid.cli.times import read_time
from knuckleid.schemas import Event, EventFilter, EventType

When = Annotated[
    str | None, typer.Option(metavar="TIME", help="Like 2030-01-31, which is included, or a time.")
]
Limit = Annotated[int, typer.Option(min=0, help="How many to print. 0 for all.")]


def events(
    kind: Annotated[EventType | None, typer.Option("--type", metavar="TYPE")] = None,
    subject: Annotated[str | None, typer.Option(help="A subject's id.")] = None,
    door: Annotated[str | None, typer.Option(help="A door's name.")] = None,
    reason: Annotated[str | None, typer.Option(help="Like outside_hours.")] = None,
    since: When = None,
    until: When = None,
    time_zone: Annotated[
        str | None, typer.Option(help="Like Europe/Berlin, for the times given and printed.")
    ] = None,
    everywhere: Annotated[
        bool, typer.Option("--all-galleries", help="Also has the events of keys.")
    ] = False,
    limit: Limit = 50,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print all that fit, as CSV.")] = False,
    as_json: AsJson = False,
) -> None:
    """Print the audit log, newest first: time, type, door or key, subject, name and reason."""
    from knuckleid.client.arguments import fields_of

    fields_of(EventFilter, time_zone=time_zone)  # before the times are read in it
    given = {
        "type": kind,
        "subject_id": subject,
        "door": door,
        "reason": reason,
        "since": since and read_time(since, time_zone),
        "until": until and read_time(_after_the_day(until), time_zone),
        "time_zone": time_zone,
    }
    filters: dict[str, Any] = {field: value for field, value in given.items() if value is not None}
    with connect() as client:
        if as_csv:
            export = client.export_all_events if everywhere else client.export_events
            export(typer.get_binary_stream("stdout"), **filters)
            return
        found = (client.list_all_events if everywhere else client.list_events)(**filters)
        say_rows(islice(found, limit or None), lambda it: event_columns(it, time_zone), as_json)


def event_columns(event: Event, time_zone: str | None = None) -> tuple[object, ...]:
    at = event.at.astimezone(ZoneInfo(time_zone) if time_zone else None).isoformat(" ", "seconds")
    return at, event.type, event.key_name, event.subject_id, event.subject_name, event.reason


def _after_the_day(text: str) -> str:
    """The midnight that ends a day, since `until` is not included. A time stays as it is."""
    with suppress(ValueError, OverflowError):
        return (date.fromisoformat(text) + timedelta(days=1)).isoformat()
    return text
