"""Who holds which card. A card is a digest here; its number as written is in the subject's row."""

from collections.abc import Collection

from sqlalchemy import Connection, bindparam, select

from knuckleid.storage.tables import cards

_HOLDER = select(cards.c.subject_key).where(cards.c.digest == bindparam("digest"))
_WITHDRAW = cards.delete().where(cards.c.subject_key == bindparam("holder"))


def holder(db: Connection, digest: bytes) -> int | None:
    return db.scalars(_HOLDER, {"digest": digest}).first()


def replace(db: Connection, subject_key: int, digests: Collection[bytes]) -> None:
    db.execute(_WITHDRAW, {"holder": subject_key})
    if digests:
        db.execute(cards.insert(), [{"digest": it, "subject_key": subject_key} for it in digests])
