"""Users' text in a CSV file, kept from running as a formula."""

import re

# Some spreadsheets read the full-width forms too.
_FORMULA_STARTS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")


def inert(text: str, guard: str = "'") -> str:
    """Where the list separator is a semicolon, a new cell begins after each."""
    parts = text.split(";")
    return ";".join(guard + part if _is_formula(part) else part for part in parts)


def as_typed(cell: str) -> str:
    """A CSV cell without the guards of `inert`, or the ="007" by which exports keep zeros."""
    if kept := re.fullmatch(r'="([^"]*)"', cell):
        return kept[1]
    if "'" not in cell:
        return cell
    parts = cell.split(";")
    return ";".join(it[1:] if it.startswith("'") and _is_formula(it[1:]) else it for it in parts)


def _is_formula(cell: str) -> bool:
    return cell.lstrip(' "\t\r\n').startswith(_FORMULA_STARTS)
