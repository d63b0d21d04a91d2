import errno
import itertools
import os
from pathlib import Path

import pytest

from knuckleid.services.installation import open_installation
from knuckleid.services.maintenance.rotation import rotate
from knuckleid.storage import key_file, resealing, tables, vectors
from knuckleid.storage.encryption import Cipher, parse_keys
from tests.api.training import prepare_trainer
from tests.service import start_service
from tests.storage.killing import is_killed
from tests.storage.maintenance import (
    KEY,
    OTHER_KEY,
    changed,
    contents,
    decisions,
    populate,
    refusal,
    run,
    succeed,
)


@pytest.fixture
def settings(settings):
    settings.data_dir.mkdir()
    settings.key_file.write_text(KEY)
    return changed(settings, webhook_allow="127.0.0.1/32")


@pytest.fixture
def used(settings, monkeypatch):
    """An installation with something in every encrypted column, and its decisions."""
    with start_service(settings) as service:
        populate(service)
        prepare_trainer(service, monkeypatch).run()
        assert all(service.rows(column.table) for column in resealing.columns())
        return decisions(service.admin)


def test_rotating_the_key_file_changes_nothing_but_the_key(settings, used, start):
    before = contents(settings)
    assert "Older backups need the old key" in succeed(settings, "rotate-key")
    (new,) = key_file.read(settings.key_file)
    (retired,) = settings.data_dir.glob("*.retired")
    assert key_file.read(retired) == parse_keys(KEY) != [new]
    assert {path.stat().st_mode & 0o777 for path in (settings.key_file, retired)} == {0o600}
    assert contents(settings) == before
    assert "is not the one" in refusal(changed(settings, encryption_key=KEY), "keys", "list")
    admin = start().admin
    assert decisions(admin) == used
    assert len(admin.items("/v1/events", type="encryption.rotated")) == 1


def test_with_the_setting_the_operator_gives_both_keys(settings, used):
    before = contents(settings)
    old, both, new = (
        changed(settings, encryption_key=keys) for keys in (KEY, f"{OTHER_KEY},{KEY}", OTHER_KEY)
    )
    assert "only one key" in refusal(old, "rotate-key")
    assert "is not the one" in refusal(new, "rotate-key")
    assert "remove the other keys from KNUCKLEID_ENCRYPTION_KEY" in succeed(both, "rotate-key")
    assert contents(new) == before
    assert settings.key_file.read_text() == KEY


def test_a_key_file_that_cannot_be_replaced_is_changed_by_hand(settings, monkeypatch):
    def read_only(*_):
        raise OSError(errno.EROFS, os.strerror(errno.EROFS))

    before = contents(settings)
    monkeypatch.setattr(Path, "replace", read_only)  # permissions would not stop root
    assert "put it before the old one" in refusal(settings, "rotate-key")
    settings.key_file.write_text(f"{OTHER_KEY},{KEY}")
    assert "remove the other keys" in succeed(settings, "rotate-key")
    settings.key_file.write_text(OTHER_KEY)
    assert contents(settings) == before


def test_a_kill_at_any_step_loses_nothing(settings):
    with start_service(settings) as service:
        service.admin.enrol(1)
    before = contents(settings)
    for step in itertools.count():
        (old,) = settings.key_file.read_text().split()
        if not is_killed(step, rotate, settings):
            break
        assert contents(settings) == before
        for key in settings.key_file.read_text().split():
            alone = changed(settings, encryption_key=key)
            if run(alone, "keys", "list").exit_code == 0:  # a key that starts must open all
                assert contents(alone) == before
        rotate(settings, lambda *_: None)
        assert old not in settings.key_file.read_text()
        assert old in [path.read_text().strip() for path in settings.data_dir.glob("*.retired")]
    assert step > 10
    assert contents(settings) == before


def test_rotation_and_running_processes_keep_each_other_out(settings):
    with start_service(settings):
        assert "Stop every knuckleid server" in refusal(settings, "rotate-key")
    assert settings.key_file.read_text() == KEY
    refusals = []
    rotate(settings, lambda *_: refusals.append(refusal(settings, "keys", "list")))
    assert refusals
    assert all("under way" in each for each in refusals)


def test_no_old_ciphertext_is_left_in_sqlites_files(settings):
    settings = changed(settings, database_url=None)
    with start_service(settings) as service:
        service.admin.enrol(1)
        database, cipher = service.installation.database, service.installation.cipher
        (sample, _), (model,) = service.rows(tables.samples), service.rows(tables.models)
        with database.write() as db:  # enough small rows to split pages
            for number in range(100, 1100):
                db.execute(tables.samples.insert().values((number, *sample[1:])))
                vectors.add(db, cipher, model.id, [(number, 1, bytes(160))])
            db.execute(tables.samples.delete().where(tables.samples.c.id % 3 == 0))
    succeed(settings, "rotate-key")
    stored = b"".join(path.read_bytes() for path in settings.data_dir.glob("knuckleid.db*"))
    assert cipher.header not in stored
    assert stored.count(Cipher(key_file.read(settings.key_file)).header) > 600


def test_a_damaged_value_is_reported_and_stops_nothing(settings, start):
    with start_service(settings) as service:
        service.admin.enrol(1, shots=[0])
        service.change(tables.sample_data.update().values(template=b"damaged"))
    assert "sample_data.template/1 does not decrypt" in succeed(settings, "rotate-key")
    assert start().admin.who(1) == "employee-1"


def test_the_signing_key_changes_only_when_asked(settings):
    def secrets():
        with open_installation(settings) as installation:
            return installation.signer.public_keys, installation.digest_key

    public_keys, digest_key = secrets()
    assert "jwks.json" in succeed(settings, "rotate-key", "--new-signing-key")
    assert secrets()[0] != public_keys
    assert secrets()[1] == digest_key


def test_a_backup_needs_the_keys_of_its_own_time(settings, tmp_path):
    contents(settings)
    both = changed(settings, encryption_key=f"{OTHER_KEY},{KEY}")
    succeed(settings, "backup", tmp_path / "before")
    succeed(both, "backup", tmp_path / "between")
    succeed(both, "rotate-key")
    succeed(both, "backup", tmp_path / "after")

    def opened_by(keys):
        reader = changed(settings, encryption_key=keys)
        names = "before", "between", "after"
        return [n for n in names if not run(reader, "restore", "--check", tmp_path / n).exit_code]

    assert opened_by(KEY) == ["before"]
    assert opened_by(OTHER_KEY) == ["after"]
    assert opened_by(both.encryption_key) == ["before", "between", "after"]
