"""The name of a time zone."""

from functools import cache
from typing import Annotated
from zoneinfo import available_timezones

from pydantic import AfterValidator, Field


@cache
def _names() -> set[str]:
    return available_timezones() - {"localtime"}  # which differs between replicas


def _known(name: str) -> str:
    if name not in _names():
        raise ValueError("it must be an IANA time zone, such as Europe/Berlin")
    return name


TimeZone = Annotated[str, AfterValidator(_known), Field(examples=["Europe/Berlin"])]
