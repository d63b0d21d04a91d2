import json
from pathlib import Path

import pytest

from knuckleid.schemas.members import ListOptions
from knuckleid.services.access import admit, key_digest
from knuckleid.services.members import importing
from tests.service import BLANK, G, image, problem

SUBJECTS = f"{G}/subjects"
LIST = """id,name,card,groups,valid_until
001,Ann,77:30211,staff,2040-06-30
002,Bo,12,"staff, night",
003,=Cy,13,,
"""


def effects(report):
    return {row["id"]: row["effect"] for row in report["rows"]}


def column(admin, field):
    return [subject[field] for subject in admin.items(SUBJECTS)]


def test_a_preview_changes_nothing_and_a_second_run_changes_nothing(admin, upload):
    admin.put(f"{G}/doors/front", json={"time_zone": "Europe/Berlin"})
    preview = upload(LIST, preview=True)
    assert admin.items(SUBJECTS) == []
    assert upload(LIST) == preview | {"applied": True}
    assert column(admin, "valid_until") == ["2040-06-30T22:00:00Z", None, None]
    log = admin.items(f"{G}/events")
    respelt = LIST.replace("77:30211", "5076483").replace("staff, night", "Night;STAFF")
    assert upload(respelt)["counts"]["unchanged"] == 3
    assert admin.items(f"{G}/events") == log

    (row,) = upload("id,card\n001,\n002,12")["rows"]
    assert row["changes"] == {"cards": {"old": ["77:30211"], "new": []}}
    assert column(admin, "name") == ["Ann", "Bo", "=Cy"]


def test_cards_can_move_but_no_card_gets_two_holders_and_no_row_is_half_applied(admin, upload):
    upload(LIST)
    upload("id,card\n004,13\n001,12\n002,77:30211\n003,")
    before = admin.items(SUBJECTS)
    assert column(admin, "cards") == [["12"], ["77:30211"], [], ["13"]]
    report = upload(
        "id,name,card\n005,E,12\n001,A,5076483\n002,B,13\n006,F,99\n007,G,099\n003,C,\n003,D,"
    )
    assert set(effects(report).values()) == {"refused"} and admin.items(SUBJECTS) == before
    assert "belongs to '004'" in report["rows"][2]["detail"]
    assert "row 6 has 99 too" in report["rows"][3]["detail"]


def test_an_id_that_lost_its_zeros_makes_no_second_subject(admin, upload):
    upload(LIST)
    report = upload("id,name,groups\n1,ANN,a\n2,Someone,a\n003,=Cy,a\n3,Di,a", suspend_missing=True)
    assert effects(report) == {"001": "updated", "2": "refused", "003": "updated", "3": "created"}
    assert column(admin, "suspended") == [False] * 4


def test_the_missing_are_suspended_after_asking_and_return_with_the_list(admin, upload):
    ids = [f"{number:02}" for number in range(20)]
    upload("\n".join(["id", *ids]))
    admin.patch(f"{SUBJECTS}/19", json={"suspended": True})
    assert effects(upload("\n".join(["id", *ids[1:]]), suspend_missing=True)) == {"00": "suspended"}

    short = "\n".join(["id", "new", *ids[4:]])
    for confirmed in (0, 2):
        options = {"suspend_missing": True, "confirm_suspending": confirmed}
        assert problem(admin.post(f"{G}/members", content=short, params=options))[0] == 409
    assert len(admin.items(SUBJECTS)) == 20
    assert upload(short, suspend_missing=True, confirm_suspending=3)["counts"]["suspended"] == 3

    admin.patch(f"{SUBJECTS}/01", json={"suspended": True})  # now a person's decision
    upload("\n".join(["id", *ids]))
    assert [each["id"] for each in admin.items(SUBJECTS, suspended=True)] == ["01", "19"]


def test_a_subject_who_changes_during_an_import_is_refused_alone(service, admin, upload):
    upload(LIST)
    access = admit(service.installation, key_digest(admin.key), "default")
    job = importing.prepare(access, b"id,name\n001,A\n002,B\n003,C\n004,D", ListOptions())
    admin.delete(f"{SUBJECTS}/001")
    admin.patch(f"{SUBJECTS}/002", json={"name": "Typed"})
    for batch in job.batches():
        importing.apply(access, batch)
    assert [row.effect for row in job.report().rows] == ["refused", "refused", "updated", "created"]
    assert column(admin, "name") == ["Typed", "C", "D"]


def test_progress_is_streamed_and_limits_hold(admin):
    many = "\n".join(["id", *map(str, range(60))])
    reply = admin.post(f"{G}/members", content=many, params={"progress": True})
    steps = [json.loads(line) for line in reply.iter_lines()]
    assert [step["done"] for step in steps] == [0, 25, 50, 60]
    assert steps[-1]["report"]["counts"]["created"] == 60
    assert admin.post(f"{G}/members", content=bytes(17 << 20)).status_code == 413
    assert admin.post(f"{G}/members", files={"file": many}).status_code == 422
    found = admin.post(f"{G}/members/columns", content="Title\nNr;Name;Phone\n1;Ann;").json()
    assert (found["columns"], found["ignored"]) == ({"name": ["Name"]}, ["Nr", "Phone"])


@pytest.mark.parametrize("name", ["members.csv", "members.xlsx"])
def test_an_export_imports_as_the_same_list(command, admin, upload, name):
    upload(LIST)
    change = {
        "suspended": True,
        "cards": ["12", "36045678912345678"],
        "valid_from": "2030-01-01T09:30:00Z",
    }
    admin.patch(f"{SUBJECTS}/002", json=change).raise_for_status()
    assert command("export", name).exit_code == 0
    assert "exists" in command("export", name).stderr
    assert "Unchanged: 3." in command("import", name).stdout
    assert ",'=Cy," in command("export", "-").stdout

    admin.post("/v1/galleries", json={"name": "annex"})
    assert command("import", name, KNUCKLEID_GALLERY="annex").exit_code == 0
    assert admin.get("/v1/galleries/annex/members.csv").text == admin.get(f"{G}/members.csv").text


def test_photos_go_with_their_rows_and_no_erased_hand_comes_back(command, admin):
    Path("site/photos").mkdir(parents=True)
    for name, content in {"a": image(1, 0), "b": image(1, 1), "c": image(2, 0), "x": BLANK}.items():
        Path(f"site/photos/{name}.png").write_bytes(content)
    rows = [
        "ann,1,photos/a.png; photos\\b.png",
        "bo,2,photos/c.png",
        "cy,3,photos/x.png",
        "di,4,lost.png",
    ]
    Path("site/list.csv").write_text("\n".join(["id,card,photo", *rows, "ed,5,"]))

    preview = command("import", "site/list.csv", "--preview").stdout
    assert "no file site/lost.png" in preview and admin.items(SUBJECTS) == []
    result = command("import", "site/list.csv")
    assert result.exit_code == 3 and "refused\trow 4\tcy\tphotos/x.png: " in result.stdout
    found = [(each["id"], each["cards"], each["samples"]) for each in admin.items(SUBJECTS)]
    assert found == [("ann", ["1"], 2), ("bo", ["2"], 1), ("ed", ["5"], 0)]

    admin.delete(f"{SUBJECTS}/ann")
    admin.delete(f"{SUBJECTS}/bo")
    admin.post(SUBJECTS, json={"id": "bo"})
    again = json.loads(command("import", "site/list.csv", "--json").stdout)
    assert effects(again) == {"ann": "erased", "bo": "updated", "cy": "refused", "di": "refused"}
    assert column(admin, "samples") == [0, 0]
    late = {"details": '{"unless_erased": true}'}  # erased between the plan and the photo
    assert admin.send_images(f"{SUBJECTS}/ann/samples", image(1, 0), data=late).status_code == 409


def test_the_command_asks_before_it_suspends_many(command, admin, upload):
    upload(LIST)
    Path("list.csv").write_text("Nr\n001\n")
    words = "import", "list.csv", "--column", "id=Nr", "--suspend-missing"
    for answer in ("n\n", ""):
        assert command(*words, stdin=answer).exit_code == 1
        assert column(admin, "suspended") == [False] * 3
    assert command(*words, stdin="y\n").exit_code == 0
    assert column(admin, "suspended") == [False, True, True]
