import pytest

from tests.console.browser import expect
from tests.service import G, image

pytestmark = pytest.mark.browser


def upload(console, text):
    console.go("Subjects")
    console.follow("Member list")
    console.choose_files(text.encode(), ending="csv")


def test_a_list_is_mapped_previewed_applied_and_exported(console, admin):
    admin.post(f"{G}/subjects", json={"id": "left"})
    upload(console, "Nr;Vorname;Nachname;Ende\n007;Ana;Silva;01/02/2040\n008;Bo;Lind;soon\n")
    console.shows("Choose the column that holds the ids.")
    columns = {"Nr": "id", "Vorname": "name", "Nachname": "name", "Ende": "valid until"}
    for header, field in columns.items():
        console.choose(header, field)
    console.choose("Dates are written", "dmy")
    console.field("Suspend those").check()
    console.shows("1 suspended")
    expect(console.rows).to_contain_text(["008refused", "007created"])
    assert len(admin.items(f"{G}/subjects")) == 1

    console.press("Apply")
    console.shows("Suspend 1 subject?")
    console.press("Suspend them")
    console.shows("The list is applied, but for 1 row.")
    assert admin.read(f"{G}/subjects/007")["valid_until"] == "2040-02-02T00:00:00Z"
    assert admin.read(f"{G}/subjects/left")["suspended"]
    assert "Ana Silva" in console.download("Export CSV")


def test_a_lists_photos_come_from_a_chosen_folder(console, admin, tmp_path):
    folder = tmp_path / "photos"
    folder.mkdir()
    (folder / "ana.png").write_bytes(image(1, 0))
    upload(console, "id,name,photo\nana,Ana,photos\\ana.png\nbo,Bo,photos/bo.png\n")
    console.shows("2 refused")
    console.page.locator("[webkitdirectory]").set_input_files(folder)
    console.press("Apply")
    console.shows("1 enrolled, 1 refused")
    assert [each["name"] for each in admin.items(f"{G}/subjects")] == ["Ana"]
    assert admin.who(1) == "ana"
