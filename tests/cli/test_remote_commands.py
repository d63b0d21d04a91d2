import json
import os
import subprocess
from pathlib import Path

from knuckleid import Client
from tests.service import BLANK, COMMAND, G, free_port, image


def write(name, content):
    Path(name).write_bytes(content)
    return name


def test_exit_codes_tell_match_no_match_and_retake_apart(command):
    first, probe = write("first.png", image(1, 0)), write("probe.png", image(1, 5))
    assert "New samples: 1" in command("enrol", "employee-1", first).stdout
    again = command("enroll", "employee-1", first, "-", "--json", stdin=image(1, 1))
    assert json.loads(again.stdout)["added"] == 1

    def outcome(*words):
        result = command(*words)
        return result.exit_code, *result.stdout.split()[:2]

    assert outcome("identify", probe) == (0, "match", "employee-1")
    assert outcome("verify", "employee-1", probe) == (0, "match", "employee-1")
    assert outcome("verify", "employee-2", probe) == (3, "no_match", "unknown_subject")
    assert outcome("identify", write("other.png", image(2, 0)))[:2] == (3, "no_match")
    assert outcome("identify", write("blank.png", BLANK)) == (4, "retake", "blank")
    assert outcome("verify", "--help", probe) == outcome("identify") == (2,)
    as_json = command("identify", "--json", "other.png")
    assert (as_json.exit_code, json.loads(as_json.stdout)["decision"]) == (3, "no_match")


def test_each_error_is_one_line_and_exits_1(command, service):
    probe = write("probe.png", image(1, 5))
    results = {
        "Set KNUCKLEID_API_KEY": command("identify", probe, KNUCKLEID_API_KEY=""),
        "key": command("identify", probe, KNUCKLEID_API_KEY="kid_unknown"),
        "No answer from": command("subjects", KNUCKLEID_URL=f"http://127.0.0.1:{free_port()}"),
        "must be like": command("train", KNUCKLEID_URL="127.0.0.1:8000"),
        "no gallery 'annex'": command("identify", probe, KNUCKLEID_GALLERY="annex"),
        "missing.png: No such file": command("identify", "missing.png"),
        "nowhere: No such file": command("import", "nowhere"),
        "Is a directory": command("enrol", "employee-1", "."),
        "notes.txt: ": command("enrol", "employee-1", probe, write("notes.txt", b"text")),
        "is not a subject id": command("verify", "a/b", probe, "--json"),
        "name: ": command("enrol", "employee-1", probe, "--name", "two\nlines"),
    }
    for message, result in results.items():
        (line,) = result.stderr.splitlines()
        assert (result.exit_code, result.stdout) == (1, "") and message in line
    assert service.admin.items(f"{G}/subjects") == []


def test_subjects_are_listed_changed_exported_and_erased(command, admin):
    command("enrol", "employee-1", write("first.png", image(1, 0)), "--name", "Employee 1")
    command("subjects", "consent", "employee-2", "Form v2")
    command("subjects", "update", "employee-2", "--suspend", "--valid-until", "2040-01-31T09:00Z")
    assert (
        command("subjects").stdout == "employee-1\t1\t-\tEmployee 1\nemployee-2\t0\tsuspended\t\n"
    )
    for words in (["--json", "list", "--suspended"], ["list", "--search", "2", "--json"]):
        assert [it["id"] for it in json.loads(command("subjects", *words).stdout)] == ["employee-2"]
    assert "valid_until: 2040-01-31T09:00:00Z" in command("subjects", "show", "employee-2").stdout
    cleared = command("subjects", "update", "employee-2", "--valid-until", "").stdout
    assert "valid_until" not in cleared and "suspended: True" in cleared
    assert command("subjects", "update", "employee-2", "--erase-at", "soon").exit_code == 2
    assert len(json.loads(command("subjects", "export", "employee-1").stdout)["samples"]) == 1
    assert command("subjects", "erase", "employee-1", stdin="n\n").exit_code == 1
    assert admin.who(1) == "employee-1"
    assert command("subjects", "erase", "employee-1", "--yes").exit_code == 0
    assert admin.who(1) is None


def test_names_cannot_steer_the_terminal(command, admin):
    name = "[red]é\x9b2J\u202e:door:"
    admin.post(f"{G}/subjects", json={"id": name, "name": name}).raise_for_status()
    assert command("subjects").stdout.split()[::3] == [
        r"[red]é\x9b2J:door:",
        r"[red]é\x9b2J\u202e:door:",
    ]
    as_json = command("subjects", "--json").stdout
    assert as_json.isascii() and json.loads(as_json)[0]["name"] == name
    assert r"\x1b]0;x\n.png" in command("identify", "\x1b]0;x\n.png").stderr


def test_train_waits_and_says_how_it_ended(command, service, monkeypatch):
    assert json.loads(command("train", "--no-wait", "--json").stdout)["status"] == "queued"
    with monkeypatch.context() as patch:  # someone cancels it before the first look
        patch.setattr(Client, "read_training", Client.cancel_training)
        cancelled = command("train")
    assert cancelled.exit_code == 1 and "cancelled" in cancelled.stderr
    service.admin.enrol_all(range(3))
    service.start_worker()
    trained = command("train")
    assert trained.exit_code == 0 and "succeeded" in trained.stdout


def test_help_loads_no_numeric_stack():
    for words in (["--help"], ["identify", "--help"]):
        variables = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
        done = subprocess.run([COMMAND, *words], env=variables, capture_output=True, text=True)
        loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
        assert done.returncode == 0 and "identify" in done.stdout and "typer" in loaded
        assert not {"numpy", "cv2", "numba", "sklearn", "sqlalchemy", "httpx"} & loaded
