"""Galleries, their lock and their revision."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, Float, bindparam, exists, func, select

from knuckleid.clock import now
from knuckleid.storage.rows import Entity, Rows, Window
from knuckleid.storage.tables import galleries, models, samples, subjects


@dataclass(frozen=True)
class GalleryRow:
    """A gallery's settings, and the state of its samples and model."""

    id: int
    name: str
    identify_rate: float | None
    verify_rate: float | None
    require_consent: bool
    erase_after_idle_days: float | None
    model_id: int | None
    revision: int
    changed_at: datetime | None
    changes: int
    trained_samples: int
    created_at: datetime

    @property
    def most_samples(self) -> int:
        """A bound on its size, which needs no counting."""
        return self.trained_samples + self.changes


@dataclass(frozen=True)
class SizedGalleryRow(GalleryRow):
    """A gallery, with how much it holds."""

    subjects: int
    samples: int


_DELETED = "The gallery has been deleted."

GALLERIES = Entity(GalleryRow, galleries)
_BY_ID = GALLERIES.select.where(galleries.c.id == bindparam("id"))
# FOR NO KEY UPDATE: decisions, whose audit rows point to the gallery, need not wait for it.
_LOCK = _BY_ID.with_for_update(key_share=True)
_SIZED = Entity(
    SizedGalleryRow,
    galleries,
    subjects=select(func.count()).where(subjects.c.gallery_id == galleries.c.id).scalar_subquery(),
    samples=select(func.count()).where(samples.c.gallery_id == galleries.c.id).scalar_subquery(),
)

# These are asked twice a second, so they leave out the galleries that need nothing.
_MOST_SAMPLES = galleries.c.trained_samples + galleries.c.changes
_LARGEST = select(galleries.c.id).order_by(_MOST_SAMPLES.desc(), galleries.c.id)
_LEADING = GALLERIES.select.where(
    (bindparam("size") <= _MOST_SAMPLES) | galleries.c.id.in_(_LARGEST.limit(bindparam("count")))
).order_by(galleries.c.id)
_AMONG_OR_NEW = GALLERIES.select.where(
    galleries.c.id.in_(bindparam("ids", expanding=True)) | galleries.c.model_id.is_(None)
)
_ENROLLED = select(samples.c.subject_key).where(samples.c.gallery_id == galleries.c.id).distinct()
_FIRST_ENROLLED = _ENROLLED.limit(bindparam("enough")).correlate(galleries).subquery()
_TRAINABLE = GALLERIES.select.where(
    exists().where(models.c.id == galleries.c.model_id, models.c.retired)
    | (galleries.c.changes > galleries.c.trained_samples * bindparam("fraction", type_=Float))
    & (select(func.count()).select_from(_FIRST_ENROLLED).scalar_subquery() >= bindparam("enough"))
)
_ERASING = GALLERIES.select.where(
    galleries.c.erase_after_idle_days.is_not(None)
    | galleries.c.id.in_(
        select(subjects.c.gallery_id).where(subjects.c.erase_at <= bindparam("by"))
    )
)

update = GALLERIES.update
delete = GALLERIES.delete


def add(db: Connection, **values: object) -> GalleryRow:
    return GALLERIES.insert(db, created_at=now(), **values)


def get(db: Connection, gallery_id: int) -> GalleryRow:
    return GALLERIES.one(db, _BY_ID, _DELETED, id=gallery_id)


def lock(db: Connection, gallery_id: int) -> GalleryRow:
    """Lock the gallery. Every change begins so, and its rows' ids rise in the order of commits."""
    return GALLERIES.one(db, _LOCK, _DELETED, id=gallery_id)


def every(db: Connection) -> Sequence[GalleryRow]:
    return GALLERIES.all(db, GALLERIES.select.order_by(galleries.c.id))


def leading(db: Connection, count: int, size: int) -> Sequence[GalleryRow]:
    """The `count` with the highest `most_samples`, and all in which that reaches `size`."""
    return GALLERIES.all(db, _LEADING, count=count, size=size)


def among_or_new(db: Connection, ids: Collection[int]) -> Sequence[GalleryRow]:
    """Those with these ids, and those that have no model yet."""
    return GALLERIES.all(db, _AMONG_OR_NEW, ids=list(ids))


def trainable(db: Connection, fraction: float, min_subjects: int) -> Sequence[GalleryRow]:
    """Those whose model is retired, or that have so many subjects and have changed by so much."""
    return GALLERIES.all(db, _TRAINABLE, fraction=fraction, enough=min_subjects)


def erasing(db: Connection, by: datetime) -> Sequence[GalleryRow]:
    """Those that erase idle subjects, or have one whose end date has come by then."""
    return GALLERIES.all(db, _ERASING, by=by)


def with_sizes(db: Connection, name: str) -> SizedGalleryRow:
    return _SIZED.one(db, _SIZED.select.where(galleries.c.name == name), _DELETED)


def page(db: Connection, names: Sequence[str] | None, window: Window) -> Rows[SizedGalleryRow]:
    query = _SIZED.select if names is None else _SIZED.select.where(galleries.c.name.in_(names))
    return _SIZED.page(db, query, galleries.c.name, window, newest_first=False)


def advance(db: Connection, gallery_id: int, changes: int, **values: object) -> int:
    """Tell every process to catch up, count `changes` samples, and return the new revision."""
    statement = (
        galleries.update()
        .where(galleries.c.id == gallery_id)
        .values(revision=galleries.c.revision + 1, changes=galleries.c.changes + changes)
        .values(changed_at=now(), **values)
        .returning(galleries.c.revision)
    )
    return int(db.scalars(statement).one())
