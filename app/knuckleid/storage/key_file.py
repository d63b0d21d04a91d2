"""The file of encryption keys: one, or during a rotation several, the newest first."""

import base64
import os
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from knuckleid.storage import files
from knuckleid.storage.encryption import KEY_BYTES, key_id, parse_keys


def read(path: Path) -> list[bytes]:
    return parse_keys(path.read_text(encoding="utf-8-sig", errors="replace"))


def create(path: Path) -> None:
    """Make a first key. Of processes that start together one wins, and none sees it empty."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, buffering=0) as draft:
        draft.write(_encode([os.urandom(KEY_BYTES)]))
        os.fsync(draft.fileno())
        with suppress(FileExistsError):
            os.link(draft.name, path)
    files.sync_folder(path.parent)


def replace(path: Path, keys: Sequence[bytes]) -> None:
    _write(path.resolve(), keys, path.stat())


def set_aside(path: Path, key: bytes) -> Path:
    """Copy a key to a file of its own, for the backups that need it."""
    retired = path.with_name(f"{path.name}.{key_id(key)}.retired")
    _write(retired, [key], path.stat())
    return retired


def _write(path: Path, keys: Sequence[bytes], like: os.stat_result) -> None:
    with files.draft_of(path) as draft:
        if os.geteuid() == 0:  # under sudo, the service must still be able to read its key
            os.fchown(draft.fileno(), like.st_uid, like.st_gid)
        draft.write(_encode(keys))
        files.publish(draft, path, replace=True)


def _encode(keys: Sequence[bytes]) -> bytes:
    return b"".join(base64.b64encode(key) + b"\n" for key in keys)
