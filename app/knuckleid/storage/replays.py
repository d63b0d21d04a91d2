"""The digests of images that have been enrolled or accepted."""

from sqlalchemy import Connection, bindparam, exists, select

from knuckleid.clock import now
from knuckleid.storage import rows
from knuckleid.storage.tables import accepted_images, samples

_IS_KNOWN = select(
    exists().where(samples.c.image_digest == bindparam("image_digest"))
    | exists().where(accepted_images.c.image_digest == bindparam("image_digest"))
)
_REMEMBER = rows.insert_if_absent(accepted_images, "image_digest", "subject_key", "at")


def is_known(db: Connection, image_digest: bytes) -> bool:
    return bool(db.scalar(_IS_KNOWN, {"image_digest": image_digest}))


def remember(db: Connection, image_digest: bytes, subject_key: int) -> None:
    db.execute(_REMEMBER, {"image_digest": image_digest, "subject_key": subject_key, "at": now()})
