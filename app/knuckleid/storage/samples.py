"""Samples: one knuckle each, with its crop and its template."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Column, Connection, bindparam, func, select

from knuckleid.anatomy import FingerName, Position, Side
from knuckleid.clock import now
from knuckleid.storage import galleries
from knuckleid.storage.encryption import Cipher
from knuckleid.storage.rows import Entity, Rows, Window
from knuckleid.storage.subjects import SubjectRow
from knuckleid.storage.tables import removals, sample_data, samples, subjects


@dataclass(frozen=True)
class SampleRow:
    """A sample's facts, without its crop and template."""

    id: int
    subject_key: int
    quality: dict[str, float]
    position: int
    created_at: datetime

    @property
    def hand(self) -> Side | None:
        return Position(self.position).side

    @property
    def finger(self) -> FingerName | None:
        return Position(self.position).finger


@dataclass(frozen=True)
class OwnerRow:
    """A sample's id, and whose it is."""

    id: int
    subject_key: int
    external_id: str


CROP: Column[bytes] = sample_data.c.crop
TEMPLATE: Column[bytes] = sample_data.c.template

_IDS = bindparam("ids", expanding=True, type_=samples.c.id.type)
_SEALED = {
    column: select(sample_data.c.sample_id, column).where(sample_data.c.sample_id.in_(_IDS))
    for column in (CROP, TEMPLATE)
}
_SAMPLES = Entity(SampleRow, samples)
_OWNERS = Entity(OwnerRow, samples, external_id=subjects.c.external_id)
_OWNERS_OF = _OWNERS.select.join(subjects).where(samples.c.id.in_(_IDS))
_FROM_IMAGE = _SAMPLES.select.where(samples.c.image_digest == bindparam("image_digest")).order_by(
    samples.c.id
)


def add(
    db: Connection,
    cipher: Cipher,
    subject: SubjectRow,
    crop: bytes,
    template: bytes,
    **values: object,
) -> SampleRow:
    owner = {"gallery_id": subject.gallery_id, "subject_key": subject.id}
    sample = _SAMPLES.insert(db, created_at=now(), **owner, **values)
    sealed = {
        "crop": cipher.seal(CROP, (sample.id,), crop),
        "template": cipher.seal(TEMPLATE, (sample.id,), template),
    }
    db.execute(sample_data.insert(), {"sample_id": sample.id, **sealed})
    return sample


def remove(db: Connection, gallery_id: int, sample_ids: Sequence[int]) -> int:
    """Delete the samples, log that for every process's index, and return the new revision."""
    revision = galleries.advance(db, gallery_id, len(sample_ids))
    if sample_ids:
        entry = {"gallery_id": gallery_id, "revision": revision}
        db.execute(removals.insert(), [entry | {"sample_id": each} for each in sample_ids])
        db.execute(samples.delete().where(samples.c.id.in_(sample_ids)))
    return revision


def removed_since(db: Connection, gallery_id: int, revision: int) -> Sequence[int]:
    is_later = (removals.c.gallery_id == gallery_id) & (removals.c.revision > revision)
    return db.scalars(select(removals.c.sample_id).where(is_later)).all()


def get(db: Connection, subject_key: int, sample_id: int) -> SampleRow:
    query = _SAMPLES.select.where(samples.c.subject_key == subject_key, samples.c.id == sample_id)
    return _SAMPLES.one(db, query, f"The subject has no sample {sample_id}.")


def of_subject(db: Connection, subject_key: int) -> Sequence[SampleRow]:
    query = _SAMPLES.select.where(samples.c.subject_key == subject_key)
    return _SAMPLES.all(db, query.order_by(samples.c.id))


def page(db: Connection, subject_key: int, window: Window) -> Rows[SampleRow]:
    query = _SAMPLES.select.where(samples.c.subject_key == subject_key)
    return _SAMPLES.page(db, query, samples.c.id, window, newest_first=False)


def from_image(db: Connection, image_digest: bytes) -> Sequence[SampleRow]:
    return _SAMPLES.all(db, _FROM_IMAGE, image_digest=image_digest)


def owners(db: Connection, sample_ids: Collection[int]) -> dict[int, OwnerRow]:
    """The subjects of those of the samples that still exist."""
    return {row.id: row for row in _OWNERS.all(db, _OWNERS_OF, ids=list(sample_ids))}


def subject_keys(db: Connection, gallery_id: int) -> dict[int, int]:
    """The subject of each sample."""
    query = select(samples.c.id, samples.c.subject_key).order_by(samples.c.id)
    return dict(db.execute(query.where(samples.c.gallery_id == gallery_id)).all())


def positions(db: Connection, sample_ids: Collection[int]) -> dict[int, int]:
    query = select(samples.c.id, samples.c.position).where(samples.c.id.in_(sample_ids))
    return dict(db.execute(query).all())


def count(db: Connection, gallery_id: int) -> int:
    return db.scalars(select(func.count()).where(samples.c.gallery_id == gallery_id)).one()


def count_subjects(db: Connection, gallery_id: int, up_to: int) -> int:
    enrolled = select(samples.c.subject_key).where(samples.c.gallery_id == gallery_id).distinct()
    return len(db.scalars(enrolled.limit(up_to)).all())


def sealed(db: Connection, column: Column[bytes], sample_ids: Sequence[int]) -> dict[int, bytes]:
    """The encrypted CROP or TEMPLATE of each of the samples that still exist."""
    return dict(db.execute(_SEALED[column], {"ids": list(sample_ids)}).all())
