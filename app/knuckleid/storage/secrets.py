"""The installation's own secrets. Opening one also proves that the encryption key is right."""

import os

from sqlalchemy import Connection, select

from knuckleid.storage import rows
from knuckleid.storage.encryption import KEY_BYTES, Cipher
from knuckleid.storage.tables import secrets


def exist(db: Connection) -> bool:
    return db.scalar(select(secrets.c.name).limit(1)) is not None


def get_or_create(db: Connection, cipher: Cipher, name: str) -> bytes:
    fresh = cipher.seal(secrets.c.content, (name,), os.urandom(KEY_BYTES))
    db.execute(rows.insert_if_absent(secrets, "name", "content"), {"name": name, "content": fresh})
    sealed = db.scalars(select(secrets.c.content).where(secrets.c.name == name)).one()
    return cipher.open(secrets.c.content, (name,), sealed)
