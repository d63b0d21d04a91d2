import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

from knuckleid import Client
from knuckleid.cli.owners import By, assign
from knuckleid.errors import InvalidRequestError
from tests.service import BLANK, COMMAND, G, eventually, image


def write(files):
    for name, content in files.items():
        Path("people", name).parent.mkdir(parents=True, exist_ok=True)
        Path("people", name).write_bytes(content)


def write_subjects(count):
    write({f"employee-{n}/{k}.png": image(n, k) for n in range(count) for k in range(2)})


def samples(admin):
    return {subject["id"]: subject["samples"] for subject in admin.items(f"{G}/subjects")}


def run_import(command, *words, **variables):
    result = command("import", "people", "--json", *words, **variables)
    return result.exit_code, json.loads(result.stdout)


@pytest.fixture
def sent(monkeypatch):
    """The subject and the number of images of each enrolment that is sent."""
    requests, enrol = [], Client.enrol

    def noting(client, subject_id, images):
        requests.append((subject_id, len(images)))
        return enrol(client, subject_id, images)

    monkeypatch.setattr(Client, "enrol", noting)
    return requests


def test_refused_files_are_listed_and_the_good_ones_beside_them_enrolled(command, admin):
    admin.enrol(9)
    write_subjects(2)
    write(
        {"employee-0/0a.png": BLANK, "employee-0/2.png": b"text", "employee-0/3.png": image(9, 4)}
    )
    write(
        {"employee-1/.DS_Store": b"", "employee-1/._0.png": b"", "notes.txt": b"", "a.png": BLANK}
    )
    write({"tab\there/0.png": image(5, 0)})
    Path("people/employee-1/gone.png").symlink_to("nowhere")
    status, report = run_import(command)
    assert (status, report["enrolled"], len(report["passed_over"])) == (3, 4, 4)
    assert {each["file"]: each["code"] for each in report["refused"]} == {
        "employee-0/0a.png": "unusable_image",
        "employee-0/2.png": "unreadable_image",
        "employee-0/3.png": "duplicate_knuckle",
        "employee-1/gone.png": "unreadable_image",
        "tab\there/0.png": "invalid_request",
    }
    assert samples(admin) == {"employee-0": 2, "employee-1": 2, "employee-9": 2}
    printed = command("import", "people").stdout
    assert "refused\temployee-0/0a.png\tblank\t" in printed and "passed over\ta.png" in printed


def test_flat_files_and_more_than_one_request_holds(command, admin, sent):
    write({f"employee-1_{k}.png": image(1, k) for k in range(34)})
    write({"cafe\u0301 2_1.PNG": image(2, 0)})
    assert run_import(command)[0] == 0
    assert samples(admin) == {"employee-1": 34, "café 2": 1}
    assert sorted(size for _, size in sent) == [1, 2, 32]


def test_one_knuckle_under_two_names_is_enrolled_once_even_side_by_side(command, admin):
    write({f"name-{n}/{k}.png": image(1, 3 * n + k) for n in range(3) for k in range(3)})
    status, report = run_import(command, "--jobs", "3")
    assert (status, len(report["refused"]), list(samples(admin).values())) == (3, 6, [3])


def test_a_second_run_sends_just_what_the_service_lacks(command, admin, sent):
    write_subjects(4)
    run_import(command)
    admin.delete(f"{G}/subjects/employee-0")
    write({"employee-1/1.png": image(1, 7)})
    (journal,) = Path("config").rglob("imports/*")
    assert b"employee" not in journal.read_bytes()
    journal.write_bytes(journal.read_bytes() + b'\n{"version":1,"subj')
    sent.clear()
    assert run_import(command)[1]["enrolled_before"] == 5
    assert sorted(sent) == [("employee-0", 2), ("employee-1", 1)]
    assert run_import(command)[1]["enrolled_before"] == 8
    admin.post("/v1/galleries", json={"name": "annex"})
    assert run_import(command, KNUCKLEID_GALLERY="annex")[1]["enrolled"] == 8


def test_it_resumes_after_an_outage(command, service, start, sent, monkeypatch):
    write_subjects(4)
    enrol = Client.enrol

    def until_the_outage(client, *arguments):
        if len(sent) == 2:
            service.stop()
        return enrol(client, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(Client, "enrol", until_the_outage)
        status, report = run_import(command, "--jobs", "1")
    assert (status, report["enrolled"], report["remaining"], report["refused"]) == (1, 4, 4, [])
    restarted = start()
    sent.clear()
    assert run_import(command, KNUCKLEID_URL=restarted.address)[0] == 0
    assert sorted(sent) == [("employee-2", 2), ("employee-3", 2)]
    assert list(samples(restarted.admin).values()) == [2] * 4


def test_it_resumes_after_ctrl_c(command, variables, admin):
    write_subjects(60)
    options = {"env": os.environ | variables, "stdout": subprocess.PIPE, "text": True}
    # A shell's background job ignores Ctrl-C, and so would its children.
    words = ["env", "--default-signal=INT", COMMAND, "import", "people", "--jobs", "1"]
    with subprocess.Popen(words, **options) as process:
        eventually(lambda: samples(admin))
        process.send_signal(signal.SIGINT)
        assert "The same command resumes" in process.stdout.read() and process.wait() == 130
    stored = sum(samples(admin).values())
    status, report = run_import(command)
    assert (status, report["enrolled_before"], report["enrolled"]) == (0, stored, 120 - stored)


def test_a_folder_that_would_put_many_people_under_one_id_is_refused(command, admin):
    layouts = {
        "Found no subject": ["notes.txt"],
        "--subfolders": ["site/employee-1/1.png", "site/employee-2/1.png"],
        "one subject, 'IMG'": ["IMG_0001.png", "IMG_0002.png"],
        "one subject, 'all'": ["all/employee-1_1.png", "all/employee-2_1.png"],
        "one subject, 'Photos'": [f"Photos/00100{n}.jpg" for n in (1, 2, 3)],
    }
    for number, (message, names) in enumerate(layouts.items()):
        write({f"{number}/{name}": image(1, 0) for name in names})
        result = command("import", f"people/{number}")
        assert result.exit_code == 1 and message in result.stderr
    assert samples(admin) == {}
    assert command("import", "people/1", "--subfolders").exit_code == 0


def test_files_named_by_their_ids_are_those_subjects(command, admin):
    names = {"001001.png": (1, 0), "001001_left.png": (1, 1), "001002.png": (2, 0)}
    write({f"Photos/{name}": image(*which) for name, which in names.items()})
    assert "Subjects found: 2. Images enrolled: 3," in command("import", "people/Photos").stdout
    assert samples(admin) == {"001001": 2, "001002": 1}
    status, report = run_import(command, "--by", "name")
    assert (status, report["subjects"], samples(admin)) == (0, 2, {"001001": 2, "001002": 1})


def subjects_of(names, by=None):
    return " ".join(assign([Path(f"{name}.jpg") for name in names.split()], by, subfolders=False))


@pytest.mark.parametrize(
    "names",
    [
        "A_001001 A_001002 B_001001 B_001002",
        "A_1 A_2 B_3",
        "20270101_101500 20270101_101612 20270102_090000",
        "Photos/1 Photos/2",
        "Members/001001 Members/001002 Staff/002001",
        "Members/ana Members/ben_left Staff/cy",
        "Members/ana_1 Members/ben_1 Staff/cy_1",
    ],
)
def test_names_that_may_be_different_peoples_are_not_merged(names):
    with pytest.raises(InvalidRequestError, match="may be of different people"):
        subjects_of(names)


@pytest.mark.parametrize(
    ("names", "by", "subjects"),
    [
        ("ana_1 ana_2 ben_1 ben_left_2 ben_3_right cy-Right", None, "ana ben cy"),
        ("001001 001001_left", None, "001001"),
        ("ana_l ana_r j_wright", None, "ana_l ana_r j_wright"),
        ("ana/IMG_4711 ana/IMG_4712 ben/20270101_101500 ben/20270102_101500", None, "ana ben"),
        ("ana/near ana/far ben/near", None, "ana ben"),
        ("ana/left ana/right ana/ana_2", None, "ana"),
        ("ana/1 ana/2", By.FOLDER, "ana"),
        ("ana_20270101 ana_20270102", By.PREFIX, "ana"),
        ("A_001001 A_001001_left x/A_001002", By.NAME, "A_001001 A_001002"),
    ],
)
def test_usual_layouts_are_read(names, by, subjects):
    assert subjects_of(names, by) == subjects
