"""The subjects as a member list, in the form that an import reads."""

import csv
import io
from collections.abc import Iterator

from knuckleid.schemas.members import ListField
from knuckleid.services.access import Access
from knuckleid.services.members.dates import written
from knuckleid.services.members.time_zone import zone_of_site
from knuckleid.spreadsheets import inert
from knuckleid.storage import subjects


def as_csv(access: Access, time_zone: str | None) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(inert, row) for row in _rows(access, time_zone))
    return text.getvalue().encode("utf-8-sig")  # the byte order mark tells Excel that it is UTF-8


def as_xlsx(access: Access, time_zone: str | None) -> bytes:
    """Every cell is text, so that Excel keeps leading zeros and long cards, and runs nothing."""
    from xlsxwriter import Workbook

    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as book:  # else the names would go to a /tmp file
        sheet = book.add_worksheet("Members")
        sheet.set_column(0, len(ListField), 20, book.add_format({"num_format": "@"}))
        for number, row in enumerate(_rows(access, time_zone)):
            for column, text in enumerate(row):
                if text:
                    sheet.write_string(number, column, text)
    return content.getvalue()


def _rows(access: Access, time_zone: str | None) -> Iterator[list[str]]:
    yield [field.value for field in ListField if field is not ListField.PHOTO]
    with access.installation.database.snapshot() as db:
        zone = zone_of_site(db, access, time_zone, is_needed=True)
        for each in subjects.every(db, access.gallery_id):
            yield [
                each.external_id,
                each.name or "",
                "; ".join(each.cards),
                "; ".join(each.groups),
                written(each.valid_from, zone, is_end=False),
                written(each.valid_until, zone, is_end=True),
                "yes" if each.suspended else "",
            ]
