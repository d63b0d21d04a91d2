"""The installation's own secrets. Opening one also proves that the encryption key is right."""

import os

from sqlalchemy import Connection, select

from knuckleid.storage import rows
from knuckleid.storage.encryption import KEY_BYTES, Cipher
from knuckleid.storage.tables import secrets

SIGNING_KEY = "token_signing_key"
DIGEST_KEY = "digest_key"
GENERATION = "generation"  # changes with each restore and key rotation


def exist(db: Connection) -> bool:
    return db.scalar(select(secrets.c.name).limit(1)) is not None


def get_or_create(db: Connection, cipher: Cipher, name: str) -> bytes:
    fresh = cipher.seal(secrets.c.content, (name,), os.urandom(KEY_BYTES))
    db.execute(rows.insert_if_absent(secrets, "name", "content"), {"name": name, "content": fresh})
    sealed = db.scalars(select(secrets.c.content).where(secrets.c.name == name)).one()
    return cipher.open(secrets.c.content, (name,), sealed)


def put(db: Connection, cipher: Cipher, name: str, content: bytes) -> None:
    sealed = cipher.seal(secrets.c.content, (name,), content)
    db.execute(secrets.delete().where(secrets.c.name == name))
    db.execute(secrets.insert(), {"name": name, "content": sealed})


def renew(db: Connection, cipher: Cipher, name: str) -> None:
    put(db, cipher, name, os.urandom(KEY_BYTES))


def check(db: Connection, cipher: Cipher) -> None:
    """Raise DamagedDataError unless the cipher opens every secret."""
    for name, sealed in db.execute(select(secrets.c.name, secrets.c.content)).all():
        cipher.open(secrets.c.content, (name,), sealed)


def any_sealed_by(db: Connection, cipher: Cipher) -> bool:
    contents = db.scalars(select(secrets.c.content)).all()
    return any(sealed.startswith(cipher.header) for sealed in contents)
