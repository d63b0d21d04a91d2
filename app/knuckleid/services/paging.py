"""Rows to a page of the API."""

from collections.abc import Callable

from knuckleid.schemas import Item, Page
from knuckleid.storage.rows import Rows, RowT


def page_of(found: Rows[RowT], describe: Callable[[RowT], Item]) -> Page[Item]:
    return Page(items=[describe(row) for row in found.records], next_cursor=found.next_cursor)
