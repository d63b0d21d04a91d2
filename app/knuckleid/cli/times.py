"""Times as people type them into an option."""

from datetime import datetime
from zoneinfo import ZoneInfo

import typer


def read_time(text: str, time_zone: str | None = None) -> datetime:
    """Read a time. One that names no zone is in `time_zone`, or else in this machine's."""
    try:
        moment = datetime.fromisoformat(text)
        if moment.tzinfo is None and time_zone:
            return moment.replace(tzinfo=ZoneInfo(time_zone))
        return moment.astimezone()
    except (ValueError, OverflowError):
        raise typer.BadParameter(f"{text!r} is not a time like 2030-01-31T09:00Z.") from None
