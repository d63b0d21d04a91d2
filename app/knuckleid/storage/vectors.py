"""Each sample's masked features under each model: all that a process has to load to search."""

from collections.abc import Iterator, Sequence

from sqlalchemy import Column, Connection, bindparam, exists, select

from knuckleid.storage.encryption import Cipher
from knuckleid.storage.tables import samples, vectors

CONTENT: Column[bytes] = vectors.c.content
_LOAD_BATCH = 8192

_AFTER = (
    select(vectors.c.sample_id, vectors.c.subject_key, vectors.c.position, CONTENT)
    .where(vectors.c.model_id == bindparam("model_id"), vectors.c.sample_id > bindparam("after"))
    .order_by(vectors.c.sample_id)
    .limit(_LOAD_BATCH)
)
_ADD = vectors.insert().values(
    position=select(samples.c.position)
    .where(samples.c.id == bindparam("of_sample"))
    .scalar_subquery()
)


def add(
    db: Connection, cipher: Cipher, model_id: int, entries: Sequence[tuple[int, int, bytes]]
) -> None:
    """Store vectors. Each entry is a sample's id, its subject's key and its vector."""
    values = [
        {
            "model_id": model_id,
            "sample_id": sample_id,
            "of_sample": sample_id,
            "subject_key": subject_key,
            "content": cipher.seal(CONTENT, (model_id, sample_id), vector),
        }
        for sample_id, subject_key, vector in entries
    ]
    if values:
        db.execute(_ADD, values)


def batches(
    db: Connection, model_id: int, after: int
) -> Iterator[Sequence[tuple[int, int, int, bytes]]]:
    """For each sample above `after`, by rising id: its id, subject, position and sealed vector."""
    while batch := db.execute(_AFTER, {"model_id": model_id, "after": after}).all():
        yield batch
        after = batch[-1][0]


def missing(
    db: Connection, gallery_id: int, model_id: int, after: int, limit: int | None
) -> dict[int, int]:
    """The subject's key for each sample that has no vector under the model, by rising id."""
    is_done = exists().where(vectors.c.model_id == model_id, vectors.c.sample_id == samples.c.id)
    query = select(samples.c.id, samples.c.subject_key).order_by(samples.c.id).limit(limit)
    is_wanted = (samples.c.gallery_id == gallery_id) & (samples.c.id > after) & ~is_done
    return dict(db.execute(query.where(is_wanted)).all())


def delete_some(db: Connection, model_id: int, limit: int) -> int:
    of_model = vectors.c.model_id == model_id
    some = select(vectors.c.sample_id).where(of_model).limit(limit)
    return db.execute(vectors.delete().where(of_model, vectors.c.sample_id.in_(some))).rowcount
