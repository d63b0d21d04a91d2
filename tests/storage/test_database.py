import fcntl
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from sqlalchemy import Engine, event

from knuckleid.clock import now
from knuckleid.errors import UnavailableError
from knuckleid.services.installation import open_installation
from knuckleid.storage import events, subjects, tables
from knuckleid.storage.database import BrokenConstraintError


@pytest.fixture
def database(settings):
    with open_installation(settings) as installation:
        yield installation.database


@pytest.mark.parametrize("database_url", [None])
def test_sqlite_never_checkpoints_beside_a_writer(database):
    had_the_turn = []

    def look(_connection, _cursor, statement, *_):
        if "wal_checkpoint" in statement or statement == "VACUUM":
            with Path(f"{database.url.database}-turn").open() as turn:
                try:
                    fcntl.flock(turn, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    had_the_turn.append(False)
                except BlockingIOError:
                    had_the_turn.append(True)

    event.listen(Engine, "before_cursor_execute", look)
    try:
        database.checkpoint()
        database.compact([tables.subjects])
    finally:
        event.remove(Engine, "before_cursor_execute", look)
    assert had_the_turn == [True] * 3


def test_a_broken_constraint_is_a_fault_with_a_traceback_that_names_nobody(database):
    subject_id = "-".join(["employee", "17"])
    with pytest.raises(BrokenConstraintError) as raised, database.write() as db:
        for _ in range(2):
            subjects.create(db, 1, subject_id)
    report = "".join(traceback.format_exception(raised.value))
    assert "subjects.py" in report and subject_id not in report


def test_a_row_that_went_meanwhile_is_worth_a_retry(database):
    with pytest.raises(UnavailableError), database.write() as db:
        events.add(db, {"at": now(), "type": "subject.updated", "subject_key": 999})


def test_of_galleries_created_at_once_under_one_name_the_others_get_409(admin):
    with ThreadPoolExecutor(4) as pool:
        for name in "abcde":
            body = {"name": name}
            replies = pool.map(lambda new: admin.post("/v1/galleries", json=new), [body] * 4)
            assert sorted(reply.status_code for reply in replies) == [201, 409, 409, 409]
