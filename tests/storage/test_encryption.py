import base64
import os

import pytest
from hypothesis import given, settings, strategies

from knuckleid.errors import DamagedDataError, SetupError
from knuckleid.services.installation import open_installation
from knuckleid.storage import tables
from knuckleid.storage.encryption import Cipher
from knuckleid.storage.samples import CROP, TEMPLATE

OLD, NEW = bytes(range(32)), bytes(range(1, 33))


@settings(max_examples=50, derandomize=True, deadline=None)
@given(strategies.binary(max_size=64), strategies.integers(min_value=0))
def test_a_ciphertext_opens_only_whole_and_in_its_own_place(content, position):
    cipher = Cipher([OLD])
    sealed = cipher.seal(CROP, (1,), content)
    assert cipher.open(CROP, (1,), sealed) == content
    at = position % len(sealed)
    flipped = sealed[:at] + bytes([sealed[at] ^ 1]) + sealed[at + 1 :]
    for wrong in (
        (CROP, (2,), sealed),
        (TEMPLATE, (1,), sealed),
        (CROP, (1,), flipped),
        (CROP, (1,), sealed[:at]),
    ):
        with pytest.raises(DamagedDataError):
            cipher.open(*wrong)


def test_the_first_key_seals_and_any_opens():
    both = Cipher([NEW, OLD])
    assert both.open(CROP, (1,), Cipher([OLD]).seal(CROP, (1,), b"old")) == b"old"
    assert Cipher([NEW]).open(CROP, (1,), both.seal(CROP, (1,), b"new")) == b"new"


def test_a_wrong_or_missing_key_stops_the_start(request):
    chosen = request.getfixturevalue("settings")

    def start(**changes):
        with open_installation(chosen.model_copy(update=changes)) as installation:
            return installation.signer.public_keys

    first = start()
    assert chosen.key_file.stat().st_mode & 0o777 == 0o600
    key = chosen.key_file.read_text()
    chosen.key_file.unlink()
    for text, message in (
        (None, "key is missing"),
        (base64.b64encode(os.urandom(32)).decode(), "is not the one"),
        ("a password", "32 bytes in base64"),
    ):
        with pytest.raises(SetupError, match=message):
            start(encryption_key=text)
    assert start(encryption_key=key) == first
    assert not chosen.key_file.exists()


def test_nothing_biometric_and_no_key_is_stored_in_the_clear(service, admin):
    admin.enrol(1)
    (crop, *_) = (row.crop for row in service.rows(tables.sample_data))
    assert b"PNG" not in crop[:64]
    assert admin.key not in repr(service.rows(tables.keys) + service.rows(tables.events))
    header = service.installation.cipher.header
    assert all(row.template.startswith(header) for row in service.rows(tables.sample_data))
    assert all(row.content.startswith(header) for row in service.rows(tables.vectors))
