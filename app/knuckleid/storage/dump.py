"""A database's rows as plain values that either kind of database can load.

The schema is read from the database and not from `tables`, since both a database that is backed
up and a backup that is restored may be of an older revision than this code.
"""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any, TypedDict

from sqlalchemy import (
    JSON,
    Connection,
    DateTime,
    MetaData,
    Table,
    Text,
    cast,
    column,
    func,
    select,
    table,
)
from sqlalchemy.types import NullType

from knuckleid.storage import migration, scan

# A first start fills these by itself, with nothing that anyone would miss.
_FILLED_AT_START = {"secrets", "galleries", "models", "uptime"}
_SQLITE_SEQUENCE = table("sqlite_sequence", column("name"), column("seq"))


class Batch(TypedDict):
    table: str
    columns: list[str]
    rows: Sequence[Sequence[Any]]


def reflect(db: Connection, revision: str) -> list[Table]:
    """Our tables, and no other program's. Each follows those that it points to."""
    schema = MetaData()
    schema.reflect(db, only=migration.table_names(revision))
    return schema.sorted_tables


def holds_data(db: Connection, schema: Iterable[Table]) -> bool:
    filled_by_use = (each for each in schema if each.name not in _FILLED_AT_START)
    return any(db.execute(select(each).limit(1)).first() for each in filled_by_use)


def count(db: Connection, schema: Iterable[Table]) -> dict[str, int]:
    return {each.name: db.scalars(select(func.count()).select_from(each)).one() for each in schema}


def read(db: Connection, schema: Iterable[Table]) -> Iterator[Batch]:
    for source in schema:
        # JSON travels as its text, so that every number and escape stays as it is.
        query = select(*(cast(c, Text) if isinstance(c.type, JSON) else c for c in source.c))
        for records in scan.batches(db, source, query):
            yield Batch(table=source.name, columns=source.c.keys(), rows=list(map(tuple, records)))


def load(db: Connection, schema: Sequence[Table], batches: Iterable[Batch]) -> None:
    """Replace the rows that the migrations have seeded with these."""
    for seeded in reversed(schema):
        db.execute(seeded.delete())
    targets = {each.name: each for each in schema}
    for batch in batches:
        _insert(db, targets[batch["table"]], batch)


def last_ids(db: Connection, schema: Iterable[Table]) -> dict[str, int]:
    """The highest id that each table has handed out, even if that row has been deleted."""
    if db.dialect.name == "sqlite":
        found: dict[str, Any] = dict(db.execute(select(_SQLITE_SEQUENCE)).all())
        return {each.name: found[each.name] for each in schema if each.name in found}
    numbered = (each.name for each in schema if "id" in each.c)
    found = {name: db.scalar(select(func.pg_sequence_last_value(_ids(name)))) for name in numbered}
    return {name: last for name, last in found.items() if last}


def set_last_ids(db: Connection, last: dict[str, int]) -> None:
    for name, value in last.items():
        if db.dialect.name == "sqlite":
            db.execute(_SQLITE_SEQUENCE.delete().where(_SQLITE_SEQUENCE.c.name == name))
            db.execute(_SQLITE_SEQUENCE.insert().values(name=name, seq=value))
        elif value:
            db.execute(select(func.setval(_ids(name), value)))


def _ids(table_name: str) -> Any:
    return func.pg_get_serial_sequence(table_name, "id")


def _insert(db: Connection, target: Table, batch: Batch) -> None:
    types = {name: target.c[name].type for name in batch["columns"]}
    records = [dict(zip(types, row, strict=True)) for row in batch["rows"]]
    for name, kind in types.items():
        if isinstance(kind, DateTime):
            for record in records:
                record[name] = record[name] and datetime.fromisoformat(record[name])
    # Without a type, JSON's text is stored as it is, and not encoded a second time.
    columns = (column(n, NullType() if isinstance(t, JSON) else t) for n, t in types.items())
    db.execute(table(target.name, *columns).insert(), records)
