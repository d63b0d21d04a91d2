"""Reading a table of any size in bounded memory."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

from sqlalchemy import Connection, Row, Table, tuple_

from knuckleid.storage.rows import Query

RawRow: TypeAlias = Row[*tuple[Any, ...]]  # of a table that is not known in advance

_BATCH_BYTES = 2 << 20
_MOST_ROWS = 4096


def batches(db: Connection, table: Table, query: Query) -> Iterator[Sequence[RawRow]]:
    """The rows of a query that selects the primary key. No statement stays open in between."""
    key = list(table.primary_key)
    remaining = ordered = query.order_by(*key)
    limit = 1  # a row may be a few bytes or a whole model, so batches grow to fit
    while batch := db.execute(remaining.limit(limit)).all():
        yield batch
        last = tuple(batch[-1]._mapping[column] for column in key)
        remaining = ordered.where(tuple_(*key) > last)
        size = sum(len(value) for row in batch for value in row if isinstance(value, bytes | str))
        limit = min(2 * limit, _MOST_ROWS, 1 + len(batch) * _BATCH_BYTES // (1 + size))
