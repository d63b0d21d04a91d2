"""Typed rows, and the queries that every table has in common."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, Generic, TypeAlias, TypeVar

from sqlalchemy import (
    ColumnElement,
    Connection,
    Executable,
    Select,
    Table,
    TextClause,
    bindparam,
    select,
    text,
)

from knuckleid.errors import NotFoundError

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Query: TypeAlias = Select[*tuple[Any, ...]]
RowT = TypeVar("RowT", bound="DataclassInstance")


@dataclass(frozen=True)
class Window:
    """The part of a list that follows the row whose sort key is `cursor`."""

    cursor: int | str | None
    limit: int


@dataclass(frozen=True)
class Rows(Generic[RowT]):
    """One page of a list."""

    records: Sequence[RowT]
    next_cursor: str | None


class Entity(Generic[RowT]):
    """A table, read as instances of a frozen dataclass.

    Each field is the table's column of that name, or one of the `computed` expressions. The
    methods that take a query expect one that is built on `select`.
    """

    def __init__(self, row: type[RowT], table: Table, **computed: ColumnElement[Any]) -> None:
        self.row = row
        self.table = table
        self.columns = [
            computed[field.name].label(field.name)
            if field.name in computed
            else table.c[field.name]
            for field in fields(row)
        ]
        self.select: Query = select(*self.columns).select_from(table)
        # Building a statement takes longer than running it, and a door waits for these.
        self._insert = table.insert().returning(*self.columns)
        if "id" in table.c:
            is_wanted = table.c.id == bindparam("row_id")
            self._by_id = self.select.where(is_wanted)
            self._update = table.update().where(is_wanted)

    def first(self, db: Connection, query: Executable, /, **parameters: object) -> RowT | None:
        found = db.execute(query, parameters).first()
        return None if found is None else self.row(*found)

    def one(self, db: Connection, query: Executable, missing: str, /, **parameters: object) -> RowT:
        """The query's first row. Raises NotFoundError with the message `missing` if it has none."""
        found = self.first(db, query, **parameters)
        if found is None:
            raise NotFoundError(missing)
        return found

    def all(self, db: Connection, query: Executable, /, **parameters: object) -> list[RowT]:
        return [self.row(*found) for found in db.execute(query, parameters)]

    def find(self, db: Connection, row_id: int) -> RowT | None:
        return self.first(db, self._by_id, row_id=row_id)

    def page(
        self,
        db: Connection,
        query: Query,
        key: ColumnElement[Any],
        window: Window,
        *,
        newest_first: bool,
    ) -> Rows[RowT]:
        if window.cursor is not None:
            query = query.where(key < window.cursor if newest_first else key > window.cursor)
        ordered = query.order_by(key.desc() if newest_first else key).limit(window.limit + 1)
        found = db.execute(ordered.add_columns(key.label("cursor"))).all()
        shown = found[: window.limit]
        cursor = str(shown[-1].cursor) if len(found) > window.limit else None
        return Rows([self.row(*each[:-1]) for each in shown], cursor)

    def get_in_gallery(self, db: Connection, gallery_id: int, row_id: int) -> RowT:
        query = self._by_id.where(self.table.c.gallery_id == gallery_id)
        missing = f"There is no {self.table.name.removesuffix('s')} {row_id}."
        return self.one(db, query, missing, row_id=row_id)

    def page_in_gallery(
        self, db: Connection, gallery_id: int, window: Window, *, newest_first: bool = True
    ) -> Rows[RowT]:
        query = self.select.where(self.table.c.gallery_id == gallery_id)
        return self.page(db, query, self.table.c.id, window, newest_first=newest_first)

    def insert(self, db: Connection, /, **values: object) -> RowT:
        """Add a row and return it. Only for an entity with no computed field."""
        return self.row(*db.execute(self._insert, values).one())

    def update(self, db: Connection, row_id: int, /, **values: object) -> None:
        if values:
            db.execute(self._update, {"row_id": row_id, **values})

    def delete(self, db: Connection, row_id: int) -> None:
        db.execute(self.table.delete().where(self.table.c.id == row_id))


def insert_for_id(db: Connection, table: Table, values: Mapping[str, object]) -> int:
    return int(db.scalars(table.insert().returning(table.c.id), values).one())


def insert_if_absent(table: Table, *keys: str) -> TextClause:
    """An INSERT that skips a conflict. Both databases know it, but SQLAlchemy only by dialect."""
    names = ", ".join(table.c[key].name for key in keys)
    values = ", ".join(f":{key}" for key in keys)
    sql = f"INSERT INTO {table.name} ({names}) VALUES ({values}) ON CONFLICT DO NOTHING"
    return text(sql).bindparams(*(bindparam(key, type_=table.c[key].type) for key in keys))
