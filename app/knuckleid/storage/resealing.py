"""Moving the encrypted columns to the cipher's first key."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Column, Connection, bindparam, func, select

from knuckleid.errors import DamagedDataError
from knuckleid.storage import scan, tables
from knuckleid.storage.encryption import Cipher
from knuckleid.storage.scan import RawRow


@dataclass
class Tally:
    resealed: int = 0
    damaged: list[str] = field(default_factory=list)


def columns() -> list[Column[bytes]]:
    """Every encrypted column. The secrets come last."""
    ordered = sorted(tables.metadata.sorted_tables, key=lambda table: table is tables.secrets)
    return [c for table in ordered for c in table.c if isinstance(c.type, tables.Sealed)]


def outdated(db: Connection, cipher: Cipher, column: Column[bytes]) -> Iterator[Sequence[RawRow]]:
    """Batches of rows that another key sealed: their primary key, then their ciphertext."""
    is_outdated = func.substr(column, 1, len(cipher.header), type_=column.type) != cipher.header
    query = select(*column.table.primary_key, column).where(is_outdated)
    return scan.batches(db, column.table, query)


def reseal(
    db: Connection, cipher: Cipher, column: Column[bytes], batch: Sequence[RawRow], tally: Tally
) -> None:
    """Encrypt a batch with the first key. What does not decrypt is left as it is."""
    key = {f"key_{part.name}": part for part in column.table.primary_key}
    changes: list[dict[str, Any]] = []
    for *row, sealed in batch:
        try:
            fresh = cipher.seal(column, tuple(row), cipher.open(column, tuple(row), sealed))
            changes.append({column.name: fresh, **dict(zip(key, row, strict=True))})
        except DamagedDataError as error:
            tally.damaged.append(str(error))
    if changes:
        is_wanted = (part == bindparam(name) for name, part in key.items())
        db.execute(column.table.update().where(*is_wanted), changes)
    tally.resealed += len(changes)
