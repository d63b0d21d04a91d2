from datetime import UTC, datetime

import pytest

from knuckleid.storage.tables import events
from tests.console.browser import expect
from tests.service import G

pytestmark = pytest.mark.browser


def test_an_auditor_reads_names_and_doors_and_is_offered_no_change(signed_out, service, admin):
    console = signed_out
    admin.enrol(1)
    admin.patch(f"{G}/subjects/employee-1", json={"name": "Ana", "groups": ["staff"]})
    admin.put(f"{G}/doors/front", json={"accept_stills": True})
    service.caller("door", "front").identify(1)
    console.sign_in(service.caller("auditor"))
    expect(console.page.get_by_role("navigation").get_by_role("link")).to_have_text(
        ["Events", "Doors"]
    )
    console.shows("groups: empty → staff")
    console.choose("Of", "all")
    console.shows("key.created")
    console.go("Doors")
    console.follow("front")
    expect(console.main.get_by_role("button")).to_have_count(0)
    console.follow("Events")
    expect(console.rows).to_contain_text(["decision.matchAna (employee-1)front"])
    _, row = console.download("Export CSV").splitlines()
    assert '"Ana","front"' in row


def test_a_day_is_that_whole_day_in_the_chosen_zone(console, service, admin):
    # In New York, 8 March 2026 has 23 hours: from 05:00 to 04:00 in UTC.
    times = [(8, 4, 59), (8, 5, 0), (9, 3, 59), (9, 4, 0)]
    for number, time in enumerate(times):
        admin.post(f"{G}/subjects", json={"id": f"at-{number}"})
        newest = admin.items(f"{G}/events")[0]["id"]
        at = datetime(2026, 3, *time, tzinfo=UTC)
        service.change(events.update().where(events.c.id == newest).values(at=at))
    admin.post(f"{G}/subjects", json={"id": "just-now"})
    console.go("Events")
    console.choose("Time zone", "America/New_York")
    console.fill("From: day", "2026-03-08")
    console.fill("To: day", "2026-03-08")
    _, last, first = console.download("Export CSV").splitlines()
    assert "2026-03-08T00:00:00-05:00" in first
    assert "2026-03-08T23:59:00-04:00" in last
    console.page.reload()
    expect(console.rows).to_contain_text(["23:59:00", "00:00:00"])
    expect(console.field("To: day")).to_have_value("2026-03-08")

    console.page.clock.set_fixed_time(datetime(2026, 3, 9, 12, tzinfo=UTC))
    console.press("Today")
    expect(console.rows).to_contain_text(["at-3"])
    console.press("Yesterday")
    expect(console.rows).to_contain_text(["at-2", "at-1"])
    console.field("From: day").press("Backspace")
    console.faults_beside("From: day", "Finish this date")
    expect(console.rows.first).to_be_hidden()
