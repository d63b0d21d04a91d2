import errno
import os
import shutil
import zlib
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest
from sqlalchemy import create_engine, inspect

from knuckleid.clock import now
from knuckleid.errors import KnuckleidError, SetupError
from knuckleid.services.installation import open_installation
from knuckleid.services.maintenance import backups, housekeeping
from knuckleid.settings import Settings
from knuckleid.storage import archive, migration, tables
from knuckleid.storage.database import Database
from knuckleid.storage.encryption import parse_keys
from tests.api.training import prepare_trainer
from tests.service import G, problem, start_service
from tests.storage.killing import is_killed
from tests.storage.maintenance import (
    KEY,
    METADATA,
    OTHER_KEY,
    changed,
    contents,
    decisions,
    populate,
    refusal,
    succeed,
)

# Made by the first release, under KEY, with shot 0 of two synthetic fingers. Never make it anew.
FIRST_FORMAT = Path(__file__).with_name("format-1.backup")
CHUNK = 16 * 1024 + 16


@pytest.fixture
def settings(settings):
    return changed(settings, encryption_key=KEY, webhook_allow="127.0.0.1/32")


@pytest.fixture
def elsewhere(settings, tmp_path):
    """Always SQLite, so that with --postgres the tests move between the two databases."""
    return changed(settings, data_dir=tmp_path / "elsewhere", database_url=None)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "knuckleid.backup"


def table_names(settings):
    with closing(Database(settings.database)) as database, database.read() as db:
        return inspect(db).get_table_names()


@pytest.mark.parametrize("direction", [1, -1], ids=["out", "in"])
def test_a_restore_has_the_same_rows_and_decisions(
    settings, elsewhere, file, direction, monkeypatch
):
    source, target = (settings, elsewhere)[::direction]
    with start_service(source) as service:
        populate(service)
        prepare_trainer(service, monkeypatch).run()
        assert service.rows(tables.model_data)
        service.admin.enrol(4)
        service.admin.delete(f"{G}/subjects/employee-4").raise_for_status()
        rows = contents(source)
        assert "key is not in the backup" in succeed(source, "backup", file)
        key, expected = service.admin.key, decisions(service.admin)
        public_key = service.admin.read("/.well-known/jwks.json")
    assert [decision for decision, *_ in expected] == ["match"] * 3 + ["no_match"]

    assert "erased or suspended since then are back" in succeed(target, "restore", file)
    (match,) = (event["id"] for event in rows["events"] if event["type"] == "decision.match")
    (queued,) = (delivery for delivery in rows["deliveries"] if delivery["event_id"] == match)
    assert queued["status"] == "pending"
    queued.update(status="cancelled", next_attempt_at=None)
    assert contents(target) == rows

    with start_service(target) as service:
        admin = service.using(key)
        assert decisions(admin) == expected
        assert admin.read("/.well-known/jwks.json") == public_key
        assert admin.read(f"{G}/subjects/employee-1")["metadata"] == METADATA
        assert len(admin.items("/v1/events", type="backup.restored")) == 1
        assert service.caller("door").identify(1, 6).json()["decision"] == "no_match"  # a replay
        admin.enrol(5).raise_for_status()
        assert max(row.id for row in service.rows(tables.samples)) == 10  # 7 and 8 were erased
        assert max(row.id for row in service.rows(tables.subjects)) == 5


def test_a_backup_is_of_one_moment_and_holds_nobody_up(settings, service, admin, elsewhere, file):
    admin.enrol_all([1, 2])
    before = contents(settings)

    def meanwhile(*_):
        if admin.who(1):
            admin.delete(f"{G}/subjects/employee-1").raise_for_status()
            admin.enrol(3).raise_for_status()

    backups.back_up(settings, file, meanwhile)
    succeed(elsewhere, "restore", file)
    assert contents(elsewhere) == before != contents(settings)


def test_the_file_is_private_and_replaces_none(settings, service, file):
    populate(service)
    succeed(settings, "backup", file)
    written = file.read_bytes()
    assert file.stat().st_mode & 0o777 == 0o600
    for text in (b"employee-1", b"Night shift", b"badge", b"decision.match", b"subjects"):
        assert text not in written
    assert "exists" in refusal(settings, "backup", file)
    assert file.read_bytes() == written

    late = file.with_name("late")
    with pytest.raises(SetupError, match="exists"):
        backups.back_up(settings, late, lambda *_: late.write_text("another's"))
    assert late.read_text() == "another's"


def test_a_backup_that_fails_leaves_no_file(settings, file, monkeypatch):
    assert " no " in refusal(settings, "backup", file)  # there is no installation yet
    contents(settings)
    assert "is not the one" in refusal(changed(settings, encryption_key=OTHER_KEY), "backup", file)
    assert "No such file" in refusal(settings, "backup", file / "inside")

    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    assert "No space left" in refusal(settings, "backup", file)
    assert not [path for path in file.parent.iterdir() if path.is_file()]
    assert is_killed(1, backups.back_up, settings, file)
    assert not file.exists()


def flipped(data, at):
    return data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]


def swapped(data):
    first = data.index(b"\n") + 1 + 56 + CHUNK  # after the salt, the commitment and one chunk
    second, end = first + CHUNK, first + 2 * CHUNK
    return data[:first] + data[second:end] + data[first:second] + data[end:]


def newer(data):
    text = b"knuckleid-backup 2 00000000"
    return b"%s %08x\n%s" % (text, zlib.crc32(text), data)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: b"", "cut short"),
        (lambda data: data[:20], "cut short"),
        (lambda data: data[:-1], "cut short"),
        (lambda data: data[: data.index(b"\n") + 1 + 56 + 2 * CHUNK], "cut short"),
        (lambda data: data + b"\n", "damaged at its very end"),
        (lambda data: flipped(data, 21), "damaged in its first line"),
        (lambda data: flipped(data, 40_000), "changed or moved"),
        (swapped, "changed or moved"),
        (newer, "newer version"),
        (lambda data: b"SQLite format 3\0" + data, "not a knuckleid backup"),
    ],
)
def test_a_bad_file_is_refused_before_the_target_is_touched(elsewhere, file, spoil, cause):
    file.write_bytes(spoil(FIRST_FORMAT.read_bytes()))
    assert cause in refusal(elsewhere, "restore", file)
    assert cause in refusal(elsewhere, "restore", "--check", file)
    assert not elsewhere.data_dir.exists()


def test_no_changed_byte_near_either_end_goes_unnoticed(file):
    data = FIRST_FORMAT.read_bytes()
    for at in (*range(120), *range(len(data) - 20, len(data))):
        file.write_bytes(flipped(data, at))
        with pytest.raises(KnuckleidError, match="damaged"):
            list(archive.read(file, parse_keys(KEY)))


def test_a_restore_needs_the_backups_key(elsewhere):
    for key, cause in ((OTHER_KEY, "Wrong encryption key"), (None, "key is missing")):
        assert cause in refusal(changed(elsewhere, encryption_key=key), "restore", FIRST_FORMAT)
    assert "sound: 2 subjects" in succeed(elsewhere, "restore", "--check", FIRST_FORMAT)
    assert not elsewhere.data_dir.exists()


def test_a_restore_takes_only_a_database_that_is_idle_and_unused(settings):
    with open_installation(settings):
        assert "in use" in refusal(settings, "restore", FIRST_FORMAT)
    succeed(settings, "restore", FIRST_FORMAT)
    restored = contents(settings)
    assert "already holds data" in refusal(settings, "restore", FIRST_FORMAT)
    assert contents(settings) == restored


def test_nothing_starts_during_a_restore_and_a_kill_leaves_nothing_of_it(settings):
    def start_meanwhile(stage, share):
        if (stage, share) == ("Loading", 1):
            assert "under way" in refusal(settings, "keys", "list")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        backups.restore(settings, FIRST_FORMAT, start_meanwhile)
    batches = len(list(archive.read(FIRST_FORMAT, parse_keys(KEY)))) - 1
    assert is_killed(2 * batches, backups.restore, settings, FIRST_FORMAT)  # late in the load
    assert table_names(settings) == []
    assert "Restored 2 subjects" in succeed(settings, "restore", FIRST_FORMAT)


def test_a_server_whose_database_is_replaced_stops_answering(request, settings, service, admin):
    admin.enrol(3)
    assert admin.who(3) == "employee-3"
    url = service.installation.database.url
    if request.config.getoption("--postgres"):
        server = create_engine(url.set(database="postgres"), isolation_level="AUTOCOMMIT")
        with server.connect() as db:
            db.exec_driver_sql(f"DROP DATABASE {url.database} WITH (FORCE)")
            db.exec_driver_sql(f"CREATE DATABASE {url.database}")
        server.dispose()
    else:
        settings.data_dir.rename(settings.data_dir.with_name("old"))
    succeed(settings, "restore", FIRST_FORMAT)
    for _ in range(5):
        assert problem(admin.identify(3)) == (503, "unavailable")
    assert "Restart" in admin.identify(3).json()["detail"]


def test_the_time_since_the_backup_erases_nobody_as_idle(settings, service, admin, elsewhere, file):
    admin.enrol_all([1, 2])
    admin.patch(G, json={"erase_after_idle_days": 30}).raise_for_status()
    made_at = now() - timedelta(days=40)
    for key, idle_days in ((1, 29), (2, 31)):
        subject = tables.subjects.update().where(tables.subjects.c.id == key)
        service.change(subject.values(last_active_at=made_at - timedelta(days=idle_days)))
    service.stop()
    with open_installation(settings) as installation, installation.database.write() as db:
        db.execute(tables.uptime.delete().where(tables.uptime.c.id > 1))
        db.execute(tables.uptime.update().values(ended_at=made_at))
    succeed(settings, "backup", file)
    succeed(elsewhere, "restore", file)
    with open_installation(elsewhere) as installation:
        housekeeping.tidy(installation)
    assert [row["external_id"] for row in contents(elsewhere)["subjects"]] == ["employee-1"]


def test_a_backup_of_the_first_release_still_opens_the_door(settings, start):
    succeed(settings, "restore", FIRST_FORMAT)
    admin = start().admin
    assert [admin.who(finger) for finger in (1, 2, 9)] == ["employee-1", "employee-2", None]


LATER_MIGRATION = """
from alembic import op
revision, down_revision = "later", "{head}"
def upgrade():
    op.execute("ALTER TABLE subjects RENAME COLUMN name TO label")
    op.execute("UPDATE subjects SET label = upper(external_id)")
"""


def test_a_later_schema_migrates_a_backup_and_an_earlier_refuses_it(
    settings, elsewhere, file, tmp_path, monkeypatch
):
    succeed(elsewhere, "restore", FIRST_FORMAT)
    head = backups.back_up(elsewhere, tmp_path / "head", lambda *_: None).revision
    scripts = shutil.copytree(Path(__file__).parents[2] / "migrations", tmp_path / "migrations")
    (scripts / "versions" / "later.py").write_text(LATER_MIGRATION.format(head=head))
    with monkeypatch.context() as patch:
        patch.setattr(migration, "_SCRIPTS", scripts)
        assert backups.back_up(elsewhere, tmp_path / "old", lambda *_: None).revision == head
        succeed(settings, "restore", tmp_path / "old")
        succeed(settings, "backup", file)
    with closing(Database(settings.database)) as database, database.read() as db:
        labels = db.exec_driver_sql("SELECT label FROM subjects ORDER BY id").scalars().all()
    assert labels == ["EMPLOYEE-1", "EMPLOYEE-2"]
    earlier = Settings(data_dir=tmp_path / "earlier", encryption_key=KEY)
    assert "newer version" in refusal(earlier, "restore", file)


def test_another_programs_tables_are_left_alone(settings, elsewhere, file):
    with open_installation(settings) as installation, installation.database.write() as db:
        db.exec_driver_sql("CREATE TABLE invoices (total INTEGER)")
    succeed(settings, "restore", FIRST_FORMAT)
    succeed(settings, "backup", file)
    succeed(elsewhere, "restore", file)
    assert set(table_names(settings)) - set(table_names(elsewhere)) == {"invoices"}
