import subprocess
import sys

import pytest
from typer.testing import CliRunner

from knuckleid.cli.main import app
from tests.service import environment


def run(settings, *words, **variables):
    return CliRunner().invoke(app, words, env=environment(settings) | variables)


def loaded_by(module):
    program = f"import sys, {module}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", program], text=True).split())


def test_each_process_loads_only_what_it_needs():
    assert not {"numpy", "cv2", "sqlalchemy", "fastapi"} & loaded_by("knuckleid.cli.main")
    assert not {"numpy", "cv2"} & loaded_by("knuckleid.services.background.worker")
    assert not {"cv2", "numba"} & loaded_by("knuckleid.api.resources.decoder_process")
    assert "sklearn" not in loaded_by("knuckleid.api.server.supervisor")


def test_a_command_in_a_folder_with_no_database_says_that_it_starts_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    words = ["keys", "create", "--role", "door", "--name", "front"]
    first, second = CliRunner().invoke(app, words), CliRunner().invoke(app, words)
    assert f"new database in {tmp_path}/knuckleid-data" in first.stderr and not second.stderr
    assert first.stdout.startswith("kid_") and len(first.stdout.splitlines()) == 1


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


@pytest.mark.slow
def test_the_demo_shows_who_gets_in_and_keeps_off_the_real_database(settings):
    result = run(settings, "demo")
    assert (
        "employee-3: match, employee-3" in result.stdout and "stranger: no_match" in result.stdout
    )
    *_, hand, picture = result.stdout.splitlines()
    assert hand.startswith("The live hand") and hand.endswith(": match")
    assert picture.startswith("A picture") and picture.endswith(": no_match")
    assert result.exit_code == 0 and not settings.data_dir.exists()
