"""A CSV or .xlsx file as rows of text."""

import csv
import io
import math
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator
from datetime import datetime, time, timedelta
from functools import partial
from typing import Any

import charset_normalizer

from knuckleid.errors import InvalidRequestError, RequestTooLargeError
from knuckleid.schemas.members import ListFormat
from knuckleid.spreadsheets import as_typed
from knuckleid.text import canonical

Cells = list[str]
Reading = Callable[[], Iterator[Cells]]

_SEPARATORS = ",;\t|"
_USUAL_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # what Excel saves in the West
_MAX_UNPACKED_BYTES = 128 << 20
_MAX_CELLS = 5_000_000
_EXACT_DIGITS = 15  # a spreadsheet rounds a longer number
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
MISTAKEN_FOR_A_TIME = "#TIME!"


def is_workbook(content: bytes) -> bool:
    return content.startswith(b"PK\x03\x04")


def readings(content: bytes, wanted: ListFormat) -> dict[str, Reading]:
    """The ways to read the file: one for each sheet, or for each separator that it may use."""
    if content.startswith(_OLD_EXCEL):
        raise InvalidRequestError(
            "This is an .xls file, or has a password. Save it as .xlsx or CSV."
        )
    if is_workbook(content):
        return {
            sheet.title: partial(_sheet_rows, sheet) for sheet in _sheets(content, wanted.sheet)
        }
    text = _decode(content, wanted.encoding)
    return {separator: partial(_csv_rows, text, separator) for separator in _SEPARATORS}


def _decode(content: bytes, encoding: str | None) -> str:
    # Unless the encoding is named, text that looks garbled in the usual ones is refused.
    allowed, garble = ([encoding], math.inf) if encoding else (_USUAL_ENCODINGS, 0.2)
    text = charset_normalizer.from_bytes(content, cp_isolation=allowed, threshold=garble).best()
    if text is None:
        raise InvalidRequestError(
            f"The file's encoding is not {encoding or 'clear'}. "
            "Save it as CSV UTF-8, or name its encoding, such as cp1252 or cp1251."
        )
    return str(text)


def _csv_rows(text: str, separator: str) -> Iterator[Cells]:
    # Strict, since a quote that is never closed would else swallow the rows after it.
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    start = 1
    try:
        for row in reader:
            yield [as_typed(cell).strip() for cell in row]
            start = reader.line_num + 1
    except csv.Error as error:
        raise InvalidRequestError(
            f"Check the quotation marks from line {start}: {error}."
        ) from None


def _sheets(content: bytes, name: str | None) -> list[Any]:
    from openpyxl import load_workbook  # slow to load, and seldom needed

    try:
        unpacked = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist())
        if unpacked > _MAX_UNPACKED_BYTES:
            raise RequestTooLargeError("The workbook is too large. Save its list as CSV.")
        with warnings.catch_warnings(action="ignore"):  # about styles that it does not keep
            sheets = load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets
    except RequestTooLargeError:
        raise
    except Exception as error:  # openpyxl has no error of its own for a damaged file
        raise InvalidRequestError(
            "The file is no readable .xlsx. Save it as that, or CSV."
        ) from error
    if name is None:
        return [sheet for sheet in sheets if sheet.sheet_state == "visible"]
    if named := [
        it for it in sheets if canonical(it.title).casefold() == canonical(name).casefold()
    ]:
        return named
    raise InvalidRequestError(f"The sheets are {', '.join(repr(it.title) for it in sheets)}.")


def _sheet_rows(sheet: Any) -> Iterator[Cells]:
    sheet.reset_dimensions()  # some programs state them wrongly, which would cut the list short
    cells = 0
    try:
        for row in sheet.iter_rows():
            if (cells := cells + len(row) + 1) > _MAX_CELLS:
                break
            yield [_as_shown(cell) for cell in row]
        else:
            return
    except Exception as error:
        raise InvalidRequestError(f"The sheet {sheet.title!r} is damaged.") from error
    raise RequestTooLargeError(f"The sheet has over {_MAX_CELLS:,} cells. Delete unused ones.")


def _as_shown(cell: Any) -> str:
    match value := cell.value:
        case None:
            return ""
        case bool() | str() | datetime():
            return str(value).strip()
        case time() | timedelta():
            return MISTAKEN_FOR_A_TIME
        case int() | float() if abs(value) >= 10**_EXACT_DIGITS:
            return f"{value:E}"  # its last digits are lost, and in this form it is refused
        case int() | float() if value == int(value):
            zeros = re.fullmatch("0*", cell.number_format)  # 000000 shows 17 as 000017
            return str(int(value)).zfill(len(zeros[0]) if zeros else 0)
    return str(value)
