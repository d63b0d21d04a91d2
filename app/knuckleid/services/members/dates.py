"""The dates of a member list. Day and month are told apart by proof, never by a guess."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import cache
from typing import get_args
from zoneinfo import ZoneInfo

from dateutil import parser

from knuckleid.schemas.members import DateOrder

_NUMERIC = re.compile(r"(\d{1,4})(?:[-/ ]|\. ?)(\d\d?)(?:[-/ ]|\. ?)(\d{1,4})\.?(?!\d)(.*)")
_PLAIN_DAY = re.compile(r"(19|20)\d\d-\d\d-\d\d")
_COMPACT = re.compile(r"(19|20|99)\d{6}(T.*)?")
_MONTH_NAME = re.compile("jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", re.IGNORECASE)
_ZONE_BEFORE_OFFSET = re.compile(r"(GMT|UTC)(?=[+-])")  # dateutil would turn the sign round
_DAY = timedelta(days=1)
_FOR_EVER = 9999  # the year that databases write for "no end"
_PIVOT = 70  # a year of two digits below this is in our century; one above could be in either


class Dates:
    """Reads a list's dates in one time zone, and in the order given or proved by all of them."""

    def __init__(self, texts: Iterable[str], order: DateOrder | None, zone: ZoneInfo) -> None:
        self.order, self.zone = order or _proved_order(texts), zone
        self._parse = cache(self._parse_anew)  # most lists have few different dates

    def start(self, text: str) -> datetime:
        return self._in_utc(self._parse(text))

    def end(self, text: str) -> datetime | None:
        """A day without a time is the last on which the subject is valid, so it counts whole."""
        moment = self._parse(text)
        if moment.year == _FOR_EVER:
            return None
        is_day = moment.tzinfo is None and moment.time() == time()
        return self._in_utc(moment + _DAY if is_day else moment)

    def _in_utc(self, moment: datetime) -> datetime:
        return moment.replace(tzinfo=moment.tzinfo or self.zone).astimezone(UTC)

    def _parse_anew(self, text: str) -> datetime:
        return _parse_unambiguous(text, self._with_order_settled(text))

    def _with_order_settled(self, text: str) -> str:
        if not (parts := _NUMERIC.fullmatch(text)):
            if _MONTH_NAME.search(text) or _COMPACT.fullmatch(text):
                return text
            raise ValueError(_no_date(text))
        days = _readings(parts)
        if self.order and len(parts[1]) < 4:
            days = {order: day for order, day in days.items() if order == self.order}
        if not days:
            raise ValueError(_no_date(text))
        first, *others = sorted(set(days.values()))
        if others:
            raise ValueError(f"{text} could be {first} or {others[0]}; give the date order")
        return f"{first}{parts[4]}"


def written(moment: datetime | None, zone: ZoneInfo, *, is_end: bool) -> str:
    """The text that `Dates` reads as that moment: a day where it can be, else a full time."""
    if moment is None:
        return ""
    local = moment.astimezone(zone)
    if local.time() != time():
        return local.isoformat()
    return str(local.date() - _DAY if is_end else local.date())


def _readings(parts: re.Match[str]) -> dict[DateOrder, date]:
    """The days that three numbers can mean."""
    days = {}
    for order in get_args(DateOrder):
        year, month, day = (parts[order.index(letter) + 1] for letter in "ymd")
        century = 2000 if len(year) == 2 and int(year) < _PIVOT else 0
        if (century or len(year) == 4) and len(day) <= 2 and len(month) <= 2:
            with suppress(ValueError):
                days[order] = date(century + int(year), int(month), int(day))
    return days


def _proved_order(texts: Iterable[str]) -> DateOrder | None:
    """The only order in which all the dates exist. One with the year first says nothing."""
    orders: set[DateOrder] = set(get_args(DateOrder))
    for parts in filter(None, map(_NUMERIC.fullmatch, set(texts))):
        if len(parts[1]) < 4 and (days := _readings(parts)):
            orders &= days.keys()
    return orders.pop() if len(orders) == 1 else None


def _parse_unambiguous(typed: str, text: str) -> datetime:
    """dateutil fills in what is left out, so two different fillings must give one result."""
    if _PLAIN_DAY.fullmatch(text):  # as nearly all are, and this is a hundred times as fast
        return datetime.fromisoformat(text)
    text = _ZONE_BEFORE_OFFSET.sub("", text)
    try:
        both: list[datetime] = [
            parser.parse(text, default=filling, tzinfos=_zone_of)
            for filling in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        ]
    except (ValueError, OverflowError):
        raise ValueError(_no_date(typed)) from None
    one, other = both
    if one != other or one.year < 1900:
        raise ValueError(_no_date(typed))
    return one


def _zone_of(name: str | None, offset: int | None) -> int | tzinfo | None:
    if name and offset is None:
        raise ValueError(name)  # CST is in America and in China
    return offset


def _no_date(text: str) -> str:
    return f"{text!r} is no whole date; write it like 2030-01-31"
