"""Time in which no door could be served deletes nothing."""

from datetime import timedelta

import pytest

from knuckleid import clock
from knuckleid.services import uptime
from knuckleid.services.installation import open_installation
from knuckleid.services.maintenance.housekeeping import tidy
from knuckleid.storage import events, galleries, subjects, tables


class Site:
    """A gallery that erases after 30 idle days, under a clock that the test sets."""

    def __init__(self, installation, monkeypatch):
        self.installation, self.time = installation, clock.now()
        monkeypatch.setattr(clock, "datetime", self)
        self.restart()
        with installation.database.write() as db:
            galleries.update(db, 1, erase_after_idle_days=30)
            events.add(db, {"at": self.time, "type": "gallery.updated"})
        self.add("idle")
        self.add("leaver", erase_at=self.time + timedelta(days=100))

    def now(self, _):
        return self.time

    def add(self, name, **values):
        with self.installation.database.write() as db:
            subjects.update(db, subjects.create(db, 1, name), **values)

    def restart(self):
        self.heartbeat = uptime.UptimeRecorder(self.installation.database)
        self.heartbeat.beat()

    def jump(self, **by):
        self.time += timedelta(**by)
        tidy(self.installation)  # the worker may come first
        self.heartbeat.beat()
        tidy(self.installation)

    def run(self, **span):
        """As if it had beaten all that time."""
        self.time += timedelta(**span)
        with self.installation.database.write() as db:
            newest = next(uptime.uptime.newest_first(db))
            uptime.uptime.update(db, newest.id, ended_at=self.time)
        self.jump(seconds=0)
        tidy(self.installation)  # for the other cause

    def left(self):
        with self.installation.database.read() as db:
            is_logged = db.execute(tables.events.select().filter_by(id=1)).first() is not None
            return [each.external_id for each in subjects.every(db, 1)], is_logged


@pytest.fixture
def site(settings, monkeypatch):
    with open_installation(settings) as installation:
        yield Site(installation, monkeypatch)


def test_downtime_does_not_count_as_idle_and_running_time_does(site):
    site.run(days=20)
    site.time += timedelta(days=35)
    tidy(site.installation)
    site.restart()
    site.run(days=9)
    assert site.left() == (["idle", "leaver"], True)
    site.run(days=2)
    assert site.left() == ([], True)
    site.run(days=60)
    assert site.left() == ([], False)


def test_a_clock_that_is_a_year_ahead_for_a_while_deletes_nothing_then_or_later(site):
    site.jump(days=365)
    site.run(minutes=10)
    site.jump(days=-365)
    site.add("newcomer")
    site.run(days=29)
    assert site.left() == (["idle", "leaver", "newcomer"], True)
    site.run(days=1, minutes=-5)  # 30 days ago is now within the time when the clock was wrong
    assert "newcomer" in site.left()[0]
    site.run(hours=1)
    assert site.left() == ([], True)


def test_someone_enrolled_while_the_clock_was_behind_gets_all_their_days(site):
    site.jump(days=-365)
    site.add("newcomer")
    site.jump(days=365)
    site.run(days=29)
    assert "newcomer" in site.left()[0]


def test_an_end_date_holds_an_hour_after_a_long_outage(site):
    site.jump(days=200)
    assert site.left()[0] == ["idle", "leaver"]
    site.run(minutes=65)
    assert site.left()[0] == ["idle"]


def test_a_running_server_notes_its_uptime(service, admin):
    admin.read("/readyz")
    assert len(service.rows(tables.uptime)) >= 2  # the first is the migration's
