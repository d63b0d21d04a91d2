import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from typer.testing import CliRunner

from knuckleid.cli.main import app
from tests.service import COMMAND, Caller, G, environment, eventually


def run(settings, *words, **variables):
    return CliRunner().invoke(app, words, env=environment(settings) | variables)


def loaded_by(module):
    program = f"import sys, {module}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", program], text=True).split())


def test_each_process_loads_only_what_it_needs():
    assert not {"numpy", "cv2", "sqlalchemy", "fastapi"} & loaded_by("knuckleid.cli.main")
    assert not {"numpy", "cv2"} & loaded_by("knuckleid.services.background.worker")
    assert "sklearn" not in loaded_by("knuckleid.api.server")


def test_keys_work_before_the_first_start_and_beside_a_server(settings, start):
    created = run(settings, "keys", "create", "--role", "door", "--name", "front-door")
    (key,) = created.stdout.splitlines()
    door = start().using(key)
    assert door.read("/v1/me")["name"] == "front-door"
    assert run(settings, "keys", "revoke", "1").exit_code == 0
    assert door.get("/v1/me").status_code == 401
    assert run(settings, "keys", "list").stdout.startswith("1\tdoor\trevoked\tdefault\tfront-door")


@pytest.mark.parametrize(
    ("variable", "value", "message"),
    [
        ("KNUCKLEID_THREADS", "many", "KNUCKLEID_THREADS: Input should be a valid integer"),
        ("KNUCKLEID_DATABASE_URL", "mysql://host/name", "PostgreSQL or an SQLite file"),
        ("KNUCKLEID_ENCRYPTION_KEY", "secret", "32 bytes"),
    ],
)
def test_a_bad_setting_is_one_clear_line(settings, variable, value, message):
    result = run(settings, "keys", "list", **{variable: value})
    assert result.exit_code == 1
    assert message in result.stderr and len(result.stderr.splitlines()) == 1


def test_the_demo_shows_a_match_and_a_stranger_and_keeps_off_the_real_database(settings):
    result = run(settings, "demo")
    assert (
        "employee-3: match, employee-3" in result.stdout and "stranger: no_match" in result.stdout
    )
    assert result.exit_code == 0 and not settings.data_dir.exists()


@contextmanager
def serve(settings):
    """Yields the process, and what it has printed up to its curl line."""
    words = [COMMAND, "serve", "--port", "0", "--first-key"]
    options = {"env": environment(settings), "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(words, **options) as process:
        try:
            printed = ""
            while "curl" not in printed:
                printed += process.stdout.readline() or pytest.fail("the server ended")
            yield process, printed
        finally:
            process.terminate()


def descendants(pid):
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    children = [int(child) for each in lists for child in each.read_text().split()]
    return children + [each for child in children for each in descendants(child)]


def is_alive(pid):
    try:
        return "Z (zombie)" not in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return False


@pytest.mark.slow
def test_a_kill_loses_no_enrolment_leaves_no_process_and_the_training_finishes_later(settings):
    with serve(settings) as (process, printed):
        address, key = re.search(r"http://[\d.:]+", printed)[0], re.search(r"kid_\S+", printed)[0]
        with Caller(address, key) as admin:
            admin.enrol_all(range(3))
            job = admin.post(f"{G}/trainings").json()
        eventually(lambda: len(descendants(process.pid)) == 2, seconds=60)
        family = descendants(process.pid)
        process.kill()
        eventually(lambda: not any(map(is_alive, family)))
    with serve(settings) as (process, printed):
        assert "kid_" not in printed
        with Caller(re.search(r"http://[\d.:]+", printed)[0], key) as admin:
            assert admin.wait_for_training(job)["status"] == "succeeded"
            assert admin.who(2) == "employee-2"
        family = descendants(process.pid)
        process.send_signal(signal.SIGTERM)
        assert process.wait(30) == 0 and not any(map(is_alive, family))
