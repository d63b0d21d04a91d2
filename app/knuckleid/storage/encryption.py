"""Encryption at rest.

A ciphertext is a format version (1 byte), the key's id (4), a nonce (12) and AES-256-GCM's
output. Its column and its row's primary key are authenticated with it, so it opens nowhere else.
"""

import base64
import contextlib
import hashlib
import os
from collections.abc import Sequence

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from sqlalchemy import Column

from knuckleid.errors import DamagedDataError, SetupError

KEY_BYTES = 32
_VERSION = b"\x01"
_HEADER_END = 5
_NONCE_END = 17

RowKey = tuple[int | str, ...]


class Cipher:
    """Encrypts with the first key and decrypts with any, so a new key can take over gradually."""

    def __init__(self, keys: Sequence[bytes]) -> None:
        self._keys = {_header(key): AESGCM(key) for key in keys}
        self.header = _header(keys[0])

    def seal(self, column: Column[bytes], row: RowKey, content: bytes) -> bytes:
        nonce = os.urandom(_NONCE_END - _HEADER_END)
        sealed = self._keys[self.header].encrypt(nonce, content, _place(column, row))
        return self.header + nonce + sealed

    def open(self, column: Column[bytes], row: RowKey, sealed: bytes) -> bytes:
        place = _place(column, row)
        try:
            key = self._keys[sealed[:_HEADER_END]]
            return key.decrypt(sealed[_HEADER_END:_NONCE_END], sealed[_NONCE_END:], place)
        except (KeyError, InvalidTag, TypeError, ValueError):
            raise DamagedDataError(f"The stored {place.decode()} does not decrypt.") from None


def parse_keys(text: str) -> list[bytes]:
    """Keys in base64, apart by commas or white space."""
    with contextlib.suppress(ValueError):
        keys = [base64.urlsafe_b64decode(word) for word in text.replace(",", " ").split()]
        if keys and all(len(key) == KEY_BYTES for key in keys):
            return keys
    raise SetupError(
        f"The encryption key must be {KEY_BYTES} bytes in base64, "
        f"as `openssl rand -base64 {KEY_BYTES}` makes."
    )


def key_id(key: bytes) -> str:
    """A name for the key that gives nothing of it away."""
    return _header(key).removeprefix(_VERSION).hex()


def _header(key: bytes) -> bytes:
    return (_VERSION + hashlib.sha256(b"key id" + key).digest())[:_HEADER_END]


def _place(column: Column[bytes], row: RowKey) -> bytes:
    return f"{column.table.name}.{column.name}/{'/'.join(map(str, row))}".encode()
