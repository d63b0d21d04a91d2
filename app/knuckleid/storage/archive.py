"""The backup's file: one plain line, then MessagePack values in one encrypted stream.

The line reads `knuckleid-backup FORMAT KEY_ID[,KEY_ID] CRC32`. It names the keys that the data
needs, of which the first encrypts the stream. Its checksum tells damage from a wrong key. The
stream is Cobblestone-256 (c2sp.org/chunked-encryption), which authenticates that line, every
chunk, their order and the end.
"""

import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import IO, Any

import msgpack
from cryptography.cobblestone import Cobblestone256Decryptor, Cobblestone256Encryptor
from cryptography.exceptions import InvalidTag

from knuckleid.errors import DamagedDataError, SetupError
from knuckleid.storage import files
from knuckleid.storage.encryption import key_id

FORMAT = 1
_MAGIC = b"knuckleid-backup "
_LINE = re.compile(rb"(?P<text>knuckleid-backup (?P<format>\d+) (?P<keys>.+)) (?P<sum>\w{8})\n")
_BLOCK_BYTES = 1 << 20


def write(path: Path, keys: Sequence[bytes], values: Iterable[object]) -> None:
    text = _MAGIC + f"{FORMAT} {','.join(map(key_id, keys))}".encode()
    line = b"%s %s\n" % (text, _checksum(text))
    encryptor = Cobblestone256Encryptor(keys[0], line)
    packer = msgpack.Packer(default=datetime.isoformat)
    with files.draft_of(path) as draft:
        draft.write(line)
        for value in values:
            draft.write(encryptor.update(packer.pack(value)))
        draft.write(encryptor.finalize())
        files.publish(draft, path, replace=False)


def read(path: Path, keys: Sequence[bytes]) -> Iterator[Any]:
    """Yield the backup's values. Each is authentic, but a missing one shows only at the end."""
    unpacker = msgpack.Unpacker(max_buffer_size=0)  # no limit: one model can be large
    with path.open("rb") as file:
        for block in _decrypt(file, keys):
            unpacker.feed(block)
            yield from unpacker


def _decrypt(file: IO[bytes], keys: Sequence[bytes]) -> Iterator[bytes]:
    line = file.readline(_BLOCK_BYTES)
    decryptor = Cobblestone256Decryptor(_choose_key(_needed_keys(line), keys), line)
    try:
        while block := file.read(_BLOCK_BYTES):
            yield decryptor.update(block)
    except InvalidTag:
        raise DamagedDataError(
            f"The backup is damaged: bytes in its first {file.tell():,} were changed or moved."
        ) from None
    try:
        yield decryptor.finalize()
    except InvalidTag:
        raise DamagedDataError("The backup is cut short, or damaged at its very end.") from None


def _needed_keys(line: bytes) -> list[str]:
    if not line.endswith(b"\n") and _MAGIC.startswith(line[: len(_MAGIC)]):
        raise DamagedDataError("The backup is cut short.")
    if not line.startswith(_MAGIC):
        raise DamagedDataError("The file is not a knuckleid backup, or its start is damaged.")
    parts = _LINE.fullmatch(line)
    if parts is None or parts["sum"] != _checksum(parts["text"]):
        raise DamagedDataError("The backup is damaged in its first line.")
    if int(parts["format"]) != FORMAT:
        raise SetupError("A newer version of knuckleid made this backup. Upgrade to restore it.")
    return parts["keys"].decode().split(",")


def _choose_key(needed: Sequence[str], keys: Sequence[bytes]) -> bytes:
    given = {key_id(key): key for key in keys}
    if not given.keys() >= set(needed):
        raise SetupError(
            f"Wrong encryption key: the backup needs {' and '.join(needed)}, and this "
            f"installation has {' and '.join(given)}. Put the key that was in use when the backup "
            "was made into the key file, or into KNUCKLEID_ENCRYPTION_KEY."
        )
    return given[needed[0]]


def _checksum(text: bytes) -> bytes:
    return b"%08x" % zlib.crc32(text)
