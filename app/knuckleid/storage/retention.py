"""Deleting the rows that are kept for a limited time."""

from datetime import datetime

from sqlalchemy import Column, ColumnElement, Connection, select

from knuckleid.storage import tables

# The time from which a row's age is counted, for each kind of row.
EVENTS: Column[datetime] = tables.events.c.at
ACCEPTED_IMAGES: Column[datetime] = tables.accepted_images.c.at
ANSWERS: Column[datetime] = tables.answers.c.at
ATTEMPTS: Column[datetime] = tables.attempts.c.until


def any_before(db: Connection, column: Column[datetime], moment: datetime) -> bool:
    return db.scalar(select(column).where(_is_due(column, moment)).limit(1)) is not None


def delete_before(db: Connection, column: Column[datetime], moment: datetime, limit: int) -> None:
    (key,) = column.table.primary_key
    some = select(key).where(_is_due(column, moment)).limit(limit)
    db.execute(column.table.delete().where(key.in_(some), _is_due(column, moment)))


def _is_due(column: Column[datetime], moment: datetime) -> ColumnElement[bool]:
    if column is ATTEMPTS:  # time does not end a subject's run of failures
        return (column < moment) & tables.attempts.c.subject_key.is_(None)
    return column < moment
