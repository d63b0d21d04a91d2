"""Samples: one knuckle each, with its crop and its template."""

from collections.abc import Collection, Sequence

from sqlalchemy import Column, Connection, bindparam, func, select

from knuckleid.clock import now
from knuckleid.storage import galleries, rows
from knuckleid.storage.encryption import Cipher
from knuckleid.storage.rows import Record, Rows, Window
from knuckleid.storage.tables import removals, sample_data, samples, subjects

CROP: Column[bytes] = sample_data.c.crop
TEMPLATE: Column[bytes] = sample_data.c.template

_IDS = bindparam("ids", expanding=True, type_=samples.c.id.type)
_SEALED = {
    column: select(sample_data.c.sample_id, column).where(sample_data.c.sample_id.in_(_IDS))
    for column in (CROP, TEMPLATE)
}
_OWNERS = (
    select(samples.c.id, samples.c.subject_key, subjects.c.external_id)
    .join(subjects)
    .where(samples.c.id.in_(_IDS))
)
_FROM_IMAGE = (
    select(samples).where(samples.c.fingerprint == bindparam("fingerprint")).order_by(samples.c.id)
)


def add(
    db: Connection, cipher: Cipher, subject: Record, crop: bytes, template: bytes, **values: object
) -> Record:
    owner = {"gallery_id": subject.gallery_id, "subject_key": subject.id}
    sample = rows.insert(db, samples, created_at=now(), **owner, **values)
    sealed = {
        "crop": cipher.seal(CROP, (sample.id,), crop),
        "template": cipher.seal(TEMPLATE, (sample.id,), template),
    }
    db.execute(sample_data.insert(), {"sample_id": sample.id, **sealed})
    return sample


def remove(db: Connection, gallery_id: int, sample_ids: Sequence[int]) -> int:
    """Delete them, log that for every process's index, and return the new revision."""
    revision = galleries.advance(db, gallery_id, len(sample_ids))
    if sample_ids:
        entry = {"gallery_id": gallery_id, "revision": revision}
        db.execute(removals.insert(), [entry | {"sample_id": each} for each in sample_ids])
        db.execute(samples.delete().where(samples.c.id.in_(sample_ids)))
    return revision


def removed_since(db: Connection, gallery_id: int, revision: int) -> Sequence[int]:
    is_later = (removals.c.gallery_id == gallery_id) & (removals.c.revision > revision)
    return db.scalars(select(removals.c.sample_id).where(is_later)).all()


def get(db: Connection, subject_key: int, sample_id: int) -> Record:
    query = select(samples).where(samples.c.subject_key == subject_key, samples.c.id == sample_id)
    return rows.one(db, query, f"The subject has no sample {sample_id}.")


def of_subject(db: Connection, subject_key: int) -> Sequence[Record]:
    query = select(samples).where(samples.c.subject_key == subject_key)
    return db.execute(query.order_by(samples.c.id)).all()


def page(db: Connection, subject_key: int, window: Window) -> Rows:
    query = select(samples).where(samples.c.subject_key == subject_key)
    return rows.page(db, query, samples.c.id, window, newest_first=False)


def from_image(db: Connection, fingerprint: bytes) -> Sequence[Record]:
    return db.execute(_FROM_IMAGE, {"fingerprint": fingerprint}).all()


def owners(db: Connection, sample_ids: Collection[int]) -> dict[int, Record]:
    """The subjects of those of the samples that still exist."""
    return {row.id: row for row in db.execute(_OWNERS, {"ids": list(sample_ids)})}


def subject_keys(db: Connection, gallery_id: int) -> dict[int, int]:
    """The subject of each sample."""
    query = select(samples.c.id, samples.c.subject_key).order_by(samples.c.id)
    return dict(db.execute(query.where(samples.c.gallery_id == gallery_id)).all())


def count(db: Connection, gallery_id: int) -> int:
    return db.scalars(select(func.count()).where(samples.c.gallery_id == gallery_id)).one()


def count_subjects(db: Connection, gallery_id: int, up_to: int) -> int:
    enrolled = select(samples.c.subject_key).where(samples.c.gallery_id == gallery_id).distinct()
    return len(db.scalars(enrolled.limit(up_to)).all())


def sealed(db: Connection, column: Column[bytes], sample_ids: Sequence[int]) -> Sequence[Record]:
    """Pairs of a sample's id and its CROP or TEMPLATE, for the samples that still exist."""
    return db.execute(_SEALED[column], {"ids": list(sample_ids)}).all()
