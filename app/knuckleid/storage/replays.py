"""The fingerprints of images that have been enrolled or accepted."""

from sqlalchemy import Connection, bindparam, exists, select

from knuckleid.clock import now
from knuckleid.storage import rows
from knuckleid.storage.tables import accepted_images, samples

_IS_KNOWN = select(
    exists().where(samples.c.fingerprint == bindparam("fingerprint"))
    | exists().where(accepted_images.c.fingerprint == bindparam("fingerprint"))
)
_REMEMBER = rows.insert_if_absent(accepted_images, "fingerprint", "subject_key", "at")


def is_known(db: Connection, fingerprint: bytes) -> bool:
    return bool(db.scalar(_IS_KNOWN, {"fingerprint": fingerprint}))


def remember(db: Connection, fingerprint: bytes, subject_key: int) -> None:
    db.execute(_REMEMBER, {"fingerprint": fingerprint, "subject_key": subject_key, "at": now()})
