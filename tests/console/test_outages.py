"""What the console shows while the service is slow, fails, or is changed by somebody else."""

import pytest

from tests.console.browser import expect
from tests.service import G, from_now

pytestmark = pytest.mark.browser

SUBJECT = f"{G}/subjects/ana"


@pytest.fixture
def console(console, admin):
    admin.post(f"{G}/subjects", json={"id": "ana"})
    console.open_subject("ana")
    return console


def test_a_slow_save_cannot_be_dismissed_and_then_shows(console):
    console.press("Edit")
    console.fill("Name", "Ana")
    with console.slow("/ana", "PATCH") as sent:
        console.field("Name").press("Enter")
        sent()
        for _ in range(3):
            console.page.keyboard.press("Escape")
        expect(console.button("Cancel")).to_be_disabled()
    console.is_at("Ana")
    expect(console.button("Edit")).to_be_focused()


def test_a_save_that_is_never_answered_ends_with_a_doubt(console):
    console.page.clock.install()
    console.press("Edit")
    console.fill("Name", "Ana")
    with console.slow("/ana", "PATCH") as sent:
        console.press("Save")
        sent()
        console.page.clock.fast_forward(31_000)
        console.shows("takes too long to answer. What you asked for may have been done even so.")
        expect(console.field("Name")).to_have_value("Ana")
        console.press("Cancel")


def test_an_open_page_follows_changes_and_shows_nothing_that_it_cannot_confirm(console, admin):
    admin.patch(SUBJECT, json={"valid_until": from_now(seconds=-1)})
    console.shows("expired")  # with no prod
    console.page.route("**/v1/**", lambda route: route.fulfill(status=502))
    console.return_to_tab()
    expect(console.main).to_have_text("A proxy in front of the service answered 502.Try again")
    console.page.unroute("**/v1/**")
    admin.delete(SUBJECT)
    console.return_to_tab()
    console.shows("There is no subject")
    console.was_refused(502, 404)
