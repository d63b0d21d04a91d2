"""Users' text in a CSV file, kept from running as a formula."""

# Some spreadsheets read the full-width forms too.
_FORMULA_STARTS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")


def inert(text: str, guard: str = "'") -> str:
    """Where the list separator is a semicolon, a new cell begins after each."""
    parts = text.split(";")
    return ";".join(guard + part if _is_formula(part) else part for part in parts)


def _is_formula(cell: str) -> bool:
    return cell.lstrip(' "\t\r\n').startswith(_FORMULA_STARTS)
