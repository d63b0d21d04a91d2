"""What the queries of every table have in common."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Any, TypeAlias

from sqlalchemy import (
    Column,
    ColumnElement,
    Connection,
    Row,
    Select,
    Table,
    TextClause,
    Update,
    bindparam,
    select,
    text,
)

from knuckleid.errors import NotFoundError

Record: TypeAlias = Row[*tuple[Any, ...]]
Query: TypeAlias = Select[*tuple[Any, ...]]


@dataclass(frozen=True)
class Window:
    """The part of a list that follows the row whose sort key is `cursor`."""

    cursor: int | str | None
    limit: int


@dataclass(frozen=True)
class Rows:
    records: Sequence[Record]
    next_cursor: str | None


def insert(db: Connection, table: Table, /, **values: object) -> Record:
    return db.execute(table.insert().returning(table), values).one()


def one(db: Connection, query: Query, missing: str) -> Record:
    """`missing` is the message of the error if there is no such row."""
    row = db.execute(query).first()
    if row is None:
        raise NotFoundError(missing)
    return row


def get_in_gallery(table: Table, db: Connection, gallery_id: int, row_id: int) -> Record:
    query = _in_gallery(table, gallery_id).where(table.c.id == row_id)
    return one(db, query, f"There is no {table.name.removesuffix('s')} {row_id}.")


def page_in_gallery(
    table: Table, db: Connection, gallery_id: int, window: Window, *, newest_first: bool = True
) -> Rows:
    return page(db, _in_gallery(table, gallery_id), table.c.id, window, newest_first=newest_first)


def update(db: Connection, table: Table, row_id: int, /, **values: object) -> None:
    if values:
        db.execute(_update_of(table), {"row_id": row_id, **values})


def delete(db: Connection, table: Table, row_id: int) -> None:
    db.execute(table.delete().where(table.c.id == row_id))


def page(
    db: Connection, query: Query, key: ColumnElement[Any], window: Window, *, newest_first: bool
) -> Rows:
    if window.cursor is not None:
        query = query.where(key < window.cursor if newest_first else key > window.cursor)
    ordered = query.add_columns(key.label("cursor")).order_by(key.desc() if newest_first else key)
    found = db.execute(ordered.limit(window.limit + 1)).all()
    records = found[: window.limit]
    return Rows(records, str(records[-1].cursor) if len(found) > window.limit else None)


def insert_if_absent(table: Table, *names: str) -> TextClause:
    """Both databases know this statement, but SQLAlchemy has no portable way to build it."""
    values = ", ".join(f":{name}" for name in names)
    sql = f"INSERT INTO {table.name} ({', '.join(names)}) VALUES ({values}) ON CONFLICT DO NOTHING"
    return text(sql).bindparams(*(bindparam(name, type_=table.c[name].type) for name in names))


def any_before(db: Connection, column: Column[datetime], moment: datetime) -> bool:
    return db.scalar(select(column).where(column < moment).limit(1)) is not None


def delete_before(db: Connection, column: Column[datetime], moment: datetime, limit: int) -> None:
    (key,) = column.table.primary_key
    some = select(key).where(column < moment).limit(limit)
    db.execute(column.table.delete().where(key.in_(some), column < moment))


@cache
def _update_of(table: Table) -> Update:
    """Building a statement takes longer than running it, and a door waits for this one."""
    return table.update().where(table.c.id == bindparam("row_id"))


def _in_gallery(table: Table, gallery_id: int) -> Query:
    return select(table).where(table.c.gallery_id == gallery_id)
