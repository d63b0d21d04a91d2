"""Lists as spreadsheets and CRMs save them. None of this needs a service."""

import io
import zipfile
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from knuckleid.errors import InvalidRequestError, RequestTooLargeError
from knuckleid.schemas.members import ListFormat
from knuckleid.services.members import entries, table
from knuckleid.services.members.dates import Dates, written

BERLIN = ZoneInfo("Europe/Berlin")
CLEAN = """id,name,card,groups,valid_from,valid_until
001001,José Müller,77:30211,staff,2030-01-04,2030-12-31
001002,"Lee, Ann",0005076484,"staff,night shift",,
"""


def read(content, **wanted):
    content = content.encode() if isinstance(content, str) else content
    lines = list(table.find(content, ListFormat(**wanted)).lines())
    dates = Dates(entries.date_texts(lines), None, BERLIN)
    return [it.fault or (it.id, it.values) for it in (entries.read(line, dates) for line in lines)]


def workbook(*rows, change=lambda book: None):
    book, content = Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    change(book)
    book.save(content)
    return content.getvalue()


def test_a_clean_list():
    first, second = read(CLEAN)
    assert first == ("001001", {
        "name": "José Müller", "cards": ["77:30211"], "groups": ["staff"],
        "valid_from": datetime(2030, 1, 3, 23, tzinfo=UTC),
        "valid_until": datetime(2030, 12, 31, 23, tzinfo=UTC),
    })  # fmt: skip
    assert second[1]["groups"] == ["staff", "night shift"] and second[1]["valid_until"] is None


SAVED = {
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "semicolons": "sep=;\n" + CLEAN.replace(",", ";").replace("Lee;", "Lee,"),
    "title": "Members,,\nid,list 7\n\n" + CLEAN,
    "blank rows": CLEAN.replace("\n", "\n \n,,,,,\n"),
    "pages": CLEAN + CLEAN.splitlines()[0],
    "headers": CLEAN.replace("id,name,card", "Member No., NAME ,Cards").replace("valid_", "Valid "),
    "kept zeros": CLEAN.replace("001001", '="001001"'),
    "as numbers": CLEAN.replace("001001", "\uff1001001.0"),
    "decomposed": CLEAN.replace("é ", "e\u0301\u00a0"),
    "day first": CLEAN.replace("2030-01-04", "4.1.2030").replace("2030-12-31", "31.12.2030"),
    "month first": CLEAN.replace("2030-01-04", "1/4/30").replace("2030-12-31", "12/31/30 12:00 AM"),
    "month names": CLEAN.replace("2030-01-04", "04-Jan-30").replace("2030-12-31", "Dec 31st 2030"),
    "offsets": CLEAN.replace("01-04", "01-04 00:00 GMT+1").replace("12-31", "12-31T23:00Z"),
    "placeholders": CLEAN.replace(",,", ",NULL,9999-12-31"),
}


@pytest.mark.parametrize("way", SAVED)
def test_the_way_it_is_saved_changes_nothing(way):
    assert read(SAVED[way]) == read(CLEAN)


def test_a_workbook_reads_as_it_is_shown():
    def dress(book):
        for name, pattern in (("A4", "000000"), ("A6", "000000"), ("C6", "0000000000")):
            book.active[name].number_format = pattern
        book.create_sheet("Notes", 0).append(["Ask Ann"])

    rows = (
        ["Members"], [], CLEAN.splitlines()[0].split(","),
        [1001, "José Müller", "77:30211", "staff", datetime(2030, 1, 4), datetime(2030, 12, 31)],
        [], [1002.0, "Lee, Ann", 5076484, "staff\nnight shift"],
    )  # fmt: skip
    assert read(workbook(*rows, change=dress)) == read(CLEAN)
    lost = read(workbook(["id", "card"], ["a", 36045678912345678], ["b", time(7, 30)]))
    assert "rounded" in lost[0] and "for a time" in lost[1]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (",Ann,,,,", "id: it is empty"),
        ("1.23E+11,Ann,,,,", "rounded"),
        ("a/b,Ann,,,,", "id: it may have"),
        ("Total: 2,,,,,", "totals"),
        ("3,Lee, Ann,,,,2030-01-01", "this row 7"),
        ("3,Ann,7", "this row 3"),
        ("3,#N/A,,,,", "shows #N/A"),
        ('3,Ann,"77,30211",,,', "one card or several"),
        ('3,Ann,"1,23E+11",,,', "rounded"),
        ("3,Ann,,,01/02/2030,", "could be 2030-01-02 or 2030-02-01"),
        ("3,Ann,,,31/12/30,", "could be 2030-12-31 or 2031-12-30"),
        ("3,Ann,,,,31/02/2030", "no whole date"),
        ("3,Ann,,,,2030-13-01", "no whole date"),
        ("3,Ann,,,,March 2030", "no whole date"),
        ("3,Ann,,,,47500", "no whole date"),
        ("3,Ann,,,,31/12/99", "no whole date"),
        ("3,Ann,,,,2030-01-01 09:00 CST", "no whole date"),
    ],
)
def test_a_bad_row_is_named_with_its_cause_and_harms_no_other(row, cause):
    *good, bad = read(CLEAN + row)
    assert good == read(CLEAN) and cause in bad


def test_an_exponent_is_read_only_if_it_keeps_every_digit():
    whole, rounded = read("id,card\n1,1.2345678901E+10\n2,1.23457E+10")
    assert whole[1] == {"cards": ["12345678901"]} and "rounded" in rounded


def test_dates_in_both_orders_prove_neither():
    found = read("id,valid_from\n1,31/01/2030\n2,01/31/2030\n3,01/02/2030\n4,05/05/2030")
    assert [isinstance(each, str) for each in found] == [False, False, True, False]


def test_columns_can_be_mapped_joined_and_left_out():
    text = "Nr;ID;Vorname;Nachname;Karte 1;Karte 2;groups\n7;x;Ann;Lee;11;12;staff"
    column = ["id=nr", "name=Vorname", "name=Nachname", "card=Karte 1", "card=Karte 2", "groups="]
    assert read(text, column=column) == [("7", {"name": "Ann Lee", "cards": ["11", "12"]})]
    assert read("id,name\n1,Анна Ли".encode("cp1251"), encoding="cp1251")[0][1] == {
        "name": "Анна Ли"
    }


def test_a_file_that_cannot_be_read_says_why():
    two_sheets = workbook(["id"], ["1"], change=lambda it: it.create_sheet("Old").append(["id"]))
    assert read(two_sheets, sheet="sheet") == [("1", {})]
    for content, wanted, cause in (
        ("", {}, "empty"),
        ("Nr,Name\n1,Ann", {}, "No column is called id.*'Nr', 'Name'"),
        ("id,valid_from,Valid from\n1,,", {}, "could be valid_from"),
        (CLEAN, {"column": ["card=Badge"]}, "No column is called 'Badge'"),
        (CLEAN, {"column": ["Badge=card"]}, "FIELD=HEADER"),
        (CLEAN, {"encoding": "klingon"}, "encoding"),
        (CLEAN + '3,"Ann,,,,\n4,Bo,,,,\n', {}, "quotation marks from line 4"),
        (b"\xd0\xcf\x11\xe0", {}, "Save it as .xlsx"),
        (two_sheets[:-40], {}, "no readable .xlsx"),
        (two_sheets, {}, "Name the sheet"),
    ):
        with pytest.raises(InvalidRequestError, match=cause):
            read(content, **wanted)


def test_a_workbook_that_unpacks_to_too_much_is_refused():
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("sheet.xml", bytes(129 << 20))
    with pytest.raises(RequestTooLargeError):
        read(content.getvalue())


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.integers(0, 40_000 * 24), st.sampled_from(["Europe/Berlin", "America/Santiago", "UTC"])
)  # Santiago's clocks change at midnight
def test_what_an_export_writes_is_read_as_the_same_moment(hours, zone):
    moment, zone = datetime(1970, 1, 2, tzinfo=UTC) + timedelta(hours=hours), ZoneInfo(zone)
    dates = Dates([], None, zone)
    assert dates.start(written(moment, zone, is_end=False)) == moment
    assert dates.end(written(moment, zone, is_end=True)) == moment
