import itertools
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import pytest
from sqlalchemy import func, inspect, select

from knuckleid.clock import now
from knuckleid.services.installation import open_installation
from knuckleid.services.models import supervisor
from knuckleid.storage import tables
from knuckleid.storage.database import Database
from tests.processes import API_ONLY
from tests.service import COMMAND, G, environment, eventually

pytestmark = pytest.mark.slow

# Starts and trains, and is killed just after the first statement that holds all the words in argv.
# The fit is given, which saves its time.
DYING = """
import os, sys
from sqlalchemy import Engine, event
from knuckleid.services.installation import open_installation
from knuckleid.settings import read_settings

@event.listens_for(Engine, "after_cursor_execute")
def die(db, cursor, statement, *_):
    if all(words in statement for words in sys.argv[1:]):
        os.kill(os.getpid(), 9)

with open_installation(read_settings()) as installation:
    from knuckleid.recognition.features.model import FeatureModel
    from knuckleid.recognition.training.fitting import TrainedModel
    from knuckleid.services.audit import Actor
    from knuckleid.services.models import supervisor
    from knuckleid.services.models import trainer
    trainer.train = lambda *_: TrainedModel(FeatureModel.builtin(), {}, [], False)
    job = supervisor.claim(installation)
    trainer.Trainer(Actor(installation, job.gallery_id), job).run()
"""


def start_and_train_until(settings, *words):
    ended = subprocess.run([sys.executable, "-c", DYING, *words], env=environment(settings))
    assert ended.returncode == -signal.SIGKILL


def let_the_lease_lapse(settings):
    with open_installation(settings) as installation, installation.database.write() as db:
        assert db.scalar(select(tables.trainings.c.leased_until)) <= now() + supervisor.LEASE
        db.execute(tables.trainings.update().values(leased_until=now()))


def test_a_kill_among_enrolments_loses_none_that_was_acknowledged_and_halves_none(serve, settings):
    first = serve("--workers", "2", "--no-worker")
    fingers, acknowledged = itertools.count(), []

    def enrol(caller):
        with suppress(httpx.TransportError):
            while caller.enrol(finger := next(fingers), shots=(0, 1, 2)).status_code == 201:
                acknowledged.append(finger)

    with ThreadPoolExecutor(4) as pool:
        callers = [pool.submit(enrol, first.using(first.admin.key)) for _ in range(4)]
        eventually(lambda: len(acknowledged) >= 12, seconds=60)
        assert not any(each.done() for each in callers)
        for process in [first.process, *first.children()]:
            process.kill()
    admin = serve(*API_ONLY).admin
    assert [admin.who(finger) for finger in acknowledged] == [f"employee-{n}" for n in acknowledged]
    subjects = admin.items(f"{G}/subjects")
    assert {subject["samples"] for subject in subjects} == {3}
    with open_installation(settings) as installation, installation.database.read() as db:
        for table in (tables.samples, tables.sample_data, tables.vectors):
            assert db.scalar(select(func.count()).select_from(table)) == 3 * len(subjects)


def test_a_training_outlasts_a_kill_of_the_server_and_one_while_its_model_takes_over(
    serve, settings
):
    first = serve("--workers", "1")
    first.admin.enrol_all(range(3))
    builtin = first.admin.read(f"{G}/models/active")
    job = first.admin.post(f"{G}/trainings").json()
    eventually(lambda: first.admin.read(f"{G}/trainings/{job['id']}")["progress"], seconds=120)
    assert first.children("trainer")
    first.kill()

    let_the_lease_lapse(settings)
    second = serve(*API_ONLY)
    start_and_train_until(settings, "UPDATE galleries", "model_id=")
    admin = second.admin
    assert admin.items(f"{G}/models") == [builtin]
    assert admin.who(2) == "employee-2"

    let_the_lease_lapse(settings)
    with subprocess.Popen([COMMAND, "worker"], env=environment(settings)) as worker:
        try:
            finished = admin.wait_for_training(job)
        finally:
            worker.terminate()
    assert (finished["status"], worker.returncode) == ("succeeded", 0)
    active = finished["model_id"] if finished["activated"] else builtin["id"]
    assert admin.read(f"{G}/models/active")["id"] == active
    assert [admin.who(finger) for finger in (0, 2, 9)] == ["employee-0", "employee-2", None]


def test_replicas_that_start_together_after_an_interrupted_migration_need_no_repair(
    serve, settings
):
    start_and_train_until(settings, "CREATE TABLE samples")
    database = Database(settings.database)
    with database.read() as db:
        assert inspect(db).get_table_names() == []
    database.close()
    first, second = serve(*API_ONLY), serve(*API_ONLY)
    first.admin.enrol_all([1])
    assert second.admin.who(1) == "employee-1"
    assert len(second.admin.items("/v1/galleries")) == 1
    assert {entry["level"] for entry in first.log() + second.log()} == {"INFO"}
