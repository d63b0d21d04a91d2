"""Finding the list in a file: its header, and which column holds what."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from knuckleid.errors import InvalidRequestError, RequestTooLargeError
from knuckleid.schemas.members import MAX_LIST_ROWS, ListColumns, ListField, ListFormat
from knuckleid.services.members import files
from knuckleid.services.members.files import Cells, Reading
from knuckleid.text import searchable

_ROWS_ABOVE = 50  # of titles and notes, within which the header must come
# Headers that are read as a field if no column has the field's own name.
_OTHER_NAMES = {
    ListField.ID: "memberid membernumber memberno subjectid employeeid employeenumber employeeno",
    ListField.NAME: "fullname membername",
    ListField.CARD: "cards cardnumber cardno",
    ListField.GROUPS: "group",
    ListField.VALID_UNTIL: "validto",
    ListField.PHOTO: "photos",
}
_JOINED_BY = {ListField.NAME: " ", ListField.CARD: ";", ListField.GROUPS: ";", ListField.PHOTO: ";"}

ColumnMap = dict[ListField, list[str]]  # the headers that the caller names for each field
Positions = dict[ListField, list[int]]


class ListLine(NamedTuple):
    """One row of the file below the header."""

    number: int
    cells: Cells
    texts: dict[ListField, str]
    fault: str | None  # if its cells may have slipped into other columns


@dataclass(frozen=True)
class ListTable:
    """A file's list, with its header found."""

    reading: Reading
    header_number: int
    header: Cells
    positions: Positions
    is_workbook: bool

    def columns(self) -> ListColumns:
        used = {at for places in self.positions.values() for at in places}
        return ListColumns(
            header=[name for name in self.header if name],
            columns={f: [self.header[at] for at in places] for f, places in self.positions.items()},
            ignored=[name for at, name in enumerate(self.header) if name and at not in used],
        )

    def lines(self) -> Iterator[ListLine]:
        self._require_clear_columns()
        below = islice(enumerate(self.reading(), 1), self.header_number, None)
        filled = ((number, cells) for number, cells in below if any(cells) and cells != self.header)
        for count, (number, cells) in enumerate(filled, 1):
            if count > MAX_LIST_ROWS:
                raise RequestTooLargeError(
                    f"A member list may have {MAX_LIST_ROWS:,} rows at most."
                )
            texts = {
                field: _JOINED_BY.get(field, "").join(cells[at] for at in places if at < len(cells))
                for field, places in self.positions.items()
            }
            yield ListLine(number, cells, texts, None if self.is_workbook else self._misfit(cells))

    def _misfit(self, cells: Cells) -> str | None:
        named = max(at for at, name in enumerate(self.header, 1) if name)
        if len(cells) < named or any(cells[len(self.header) :]):
            return f"The header has {named} cells and this row {len(cells)}. Check its separators."
        return None

    def _require_clear_columns(self) -> None:
        if ListField.ID not in self.positions:
            names = ", ".join(repr(name) for name in self.header[:30] if name)
            raise InvalidRequestError(
                f"No column is called id. The header seems to be row {self.header_number}: "
                f"{names[:600]}. Rename a column, or map one as id=HEADER."
            )
        for field, places in self.positions.items():
            if len(places) > 1 and field not in _JOINED_BY:
                names = " and ".join(repr(self.header[at]) for at in places)
                raise InvalidRequestError(f"Both {names} could be {field}. Keep or map only one.")


def find(content: bytes, wanted: ListFormat) -> ListTable:
    """Of every row near the top, in every reading, take the one that names the most fields."""
    mapped, is_workbook = _column_map(wanted), files.is_workbook(content)
    found = {}
    for name, reading in files.readings(content, wanted).items():
        tables = [
            ListTable(reading, number, cells, _positions(cells, mapped), is_workbook)
            for number, cells in enumerate(_top(reading), 1)
            if any(cells)
        ]
        if tables:
            found[name] = max(tables, key=_likelihood)
    if not found:
        raise InvalidRequestError(
            "The file has no header. It is empty, or its quotes are unpaired."
        )
    with_ids = [repr(name) for name, table in found.items() if ListField.ID in table.positions]
    if is_workbook and len(with_ids) > 1:
        raise InvalidRequestError(f"The sheets {' and '.join(with_ids)} have ids. Name the sheet.")
    table = max(found.values(), key=_likelihood)
    _require_mapped(table.header, mapped)
    return table


def _top(reading: Reading) -> Iterator[Cells]:
    # With the wrong separator, quotes do not pair up. With the right one, `lines` reports that.
    with suppress(InvalidRequestError):
        yield from islice(reading(), _ROWS_ABOVE)


def _likelihood(table: ListTable) -> tuple[bool, int, int]:
    return ListField.ID in table.positions, len(table.positions), sum(map(bool, table.header))


def _column_map(wanted: ListFormat) -> ColumnMap:
    mapped: ColumnMap = defaultdict(list)
    fields = {_plain(field): field for field in ListField}
    for pair in wanted.column:
        name, equals, header = pair.partition("=")
        if not equals or _plain(name) not in fields:
            raise InvalidRequestError(
                f"Map a column as FIELD=HEADER, not {pair!r}. The fields: {', '.join(ListField)}."
            )
        mapped[fields[_plain(name)]] += [header] if header.strip() else []
    return dict(mapped)


def _positions(header: Cells, mapped: ColumnMap) -> Positions:
    places = defaultdict(list)
    for at, name in enumerate(header):
        places[_plain(name)].append(at)

    def of(names: list[str]) -> list[int]:
        return [at for name in names for at in places[_plain(name)]]

    taken = set(of([name for names in mapped.values() for name in names]))
    positions = {}
    for field in ListField:
        by_name = of([field]) or of(_OTHER_NAMES.get(field, "").split())
        free = [at for at in by_name if at not in taken]
        positions[field] = of(mapped[field]) if field in mapped else free
    return {field: found for field, found in positions.items() if found}


def _require_mapped(header: Cells, mapped: ColumnMap) -> None:
    present = set(map(_plain, header))
    for name in (name for names in mapped.values() for name in names):
        if _plain(name) not in present:
            names = ", ".join(repr(each) for each in header if each)
            raise InvalidRequestError(f"No column is called {name!r}. There are {names[:600]}.")


def _plain(name: str) -> str:
    """A header without case, spaces and punctuation, unless it is nothing else, like "#"."""
    return re.sub(r"[\W_]", "", searchable(name)) or name.strip()
