"""Answers that are kept for a retry with the same Idempotency-Key."""

from sqlalchemy import Connection, bindparam, select

from knuckleid.clock import now
from knuckleid.storage import rows
from knuckleid.storage.encryption import Cipher
from knuckleid.storage.tables import answers

_IS_WANTED = answers.c.id == bindparam("wanted")
_FIND = select(answers.c.request_digest, answers.c.content).where(_IS_WANTED)
_RESERVE = rows.insert_if_absent(answers, "id", "request_digest", "at")
_FORGET_SUBJECT = answers.delete().where(
    (answers.c.subject_key == bindparam("key")) | answers.c.names_others
)
_FILL = answers.update().where(_IS_WANTED)


def find(db: Connection, cipher: Cipher, answer_id: str) -> tuple[bytes, bytes] | None:
    """The digest of the first request, and its answer."""
    row = db.execute(_FIND, {"wanted": answer_id}).first()
    if row is None:
        return None
    return row.request_digest, cipher.open(answers.c.content, (answer_id,), row.content)


def reserve(db: Connection, answer_id: str, request_digest: bytes) -> bool:
    """Take the id for this request. False if another has it, once that one has committed."""
    values = {"id": answer_id, "request_digest": request_digest, "at": now()}
    return bool(db.execute(_RESERVE, values).rowcount)


def fill(db: Connection, cipher: Cipher, answer_id: str, answer: bytes, **whom: object) -> None:
    sealed = cipher.seal(answers.c.content, (answer_id,), answer)
    db.execute(_FILL, {"wanted": answer_id, "content": sealed, **whom})


def forget(db: Connection, answer_id: str) -> None:
    db.execute(answers.delete().where(answers.c.id == answer_id))


def forget_subject(db: Connection, subject_key: int) -> None:
    """Drop every answer that may name the subject."""
    db.execute(_FORGET_SUBJECT, {"key": subject_key})
