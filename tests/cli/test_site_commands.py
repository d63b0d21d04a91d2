"""A site set up and run from the command line."""

import csv
import json
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from typer.testing import CliRunner

from knuckleid.cli.main import app
from tests.service import G, image


@pytest.fixture
def run(service):
    def run(*words, status=0, key=service.admin.key, typed=None):
        variables = {"KNUCKLEID_URL": service.address, "KNUCKLEID_API_KEY": key}
        result = CliRunner().invoke(app, list(map(str, words)), typed, variables)
        assert result.exit_code == status, (result.output, result.exception)
        return result.stdout if status in (0, 3) else result.stderr

    return run


def test_a_door_is_changed_in_part_and_asked_in_its_own_time(run, admin):
    admin.enrol(1)
    run("subjects", "update", "employee-1", "--group", "night shift", "--group", "staff")
    rules = "--rule", "Night shift, Fri-Mon, 22:00-6:00", "--rule", "guards"
    assert "need a time_zone" in run("doors", "set", "plant", *rules, status=1)
    run("doors", "set", "plant", "--time-zone", "Asia/Tokyo", *rules)
    run("doors", "set", "plant", "--accept-stills")
    written = "Night shift, fri, sat, sun, mon, 22:00-06:00; guards"
    assert run("doors") == f"plant\t0\tstills\t-\tAsia/Tokyo\t{written}\n"
    check = "doors", "check", "plant", "employee-1", "--at"
    assert run(*check, "2030-01-08 05:59").startswith("allowed\t")
    assert run(*check, "2030-01-08 06:00", status=3).startswith("outside_hours\t")
    assert run("doors", "groups") == "guards\t0\tplant\nnight shift\t1\tplant\nstaff\t1\n"
    assert (
        json.loads(run("subjects", "list", "--group", "STAFF", "--json"))[0]["id"] == "employee-1"
    )
    assert run("subjects", "list", "--group", "guards") == ""

    for bad in ("staff mon-fri", "staff, monday", "staff, 08:00-12:00, 13:00-17:00"):
        run("doors", "set", "plant", "--rule", bad, status=2)
    assert json.loads(run("doors", "--json", "set", "plant", "--nobody"))["rules"] == []
    run("doors", "delete", "plant", typed="n\n", status=1)
    run("doors", "delete", "plant", "--yes")
    assert run("doors", "--json") == "[]\n"


def test_cards_lockouts_and_the_log(run, service, admin, tmp_path):
    admin.enrol(1)
    run("subjects", "update", "employee-1", "--name", "Ana", "--card", "77:30211")
    door, probe = service.caller("door", "gate"), tmp_path / "probe.png"
    run("doors", "set", "gate", "--accept-stills")
    probe.write_bytes(image(1, 5))
    for _ in range(5):
        door.verify("employee-1", finger=2)
    assert "Too many" in run("verify", "--card", "5076483", probe, key=door.key, status=1)
    assert "attempt.blocked\tgate\temployee-1\tAna\tlocked" in run(
        "subjects", "refusals", "employee-1"
    )
    run("subjects", "unlock", "employee-1")
    assert run("verify", "--card", "5076483", probe, key=door.key) == "match\temployee-1\n"
    assert "id: employee-1" in run("cards", "show", "05076483")
    run("cards", "withdraw", "5076483")
    run("verify", "--card", "5076483", probe, status=3)

    (match,) = admin.items(f"{G}/events", type="decision.match")
    at = datetime.fromisoformat(match["at"]).astimezone(ZoneInfo("Pacific/Auckland"))
    log = "events", "--door", "gate", "--type", "decision.match", "--time-zone", "Pacific/Auckland"
    auditor, day = service.caller("auditor").key, at.date()
    line = f"{at.isoformat(' ', 'seconds')}\tdecision.match\tgate\temployee-1\tAna\t-\n"
    assert run(*log, "--since", day, "--until", day, key=auditor) == line
    assert run(*log, "--until", day - timedelta(days=1)) == ""
    (row,) = csv.DictReader(run(*log, "--csv", "--all-galleries").splitlines())
    assert (datetime.fromisoformat(row["at"]), row["subject_name"]) == (at, "Ana")
    assert "IANA" in run("events", "--time-zone", "Mars", "--since", day, status=1)
    assert "role" in run("events", "--csv", key=door.key, status=1)


def test_galleries(run, admin):
    run("galleries", "create", "annex")
    run("galleries", "update", "annex", "--verify-rate", "1e-5", "--erase-after-idle-days", "30")
    run("galleries", "update", "annex", "--erase-after-idle-days", "")
    shown = json.loads(run("galleries", "show", "annex", "--json"))
    assert (shown["verify_rate"], shown["erase_after_idle_days"]) == (1e-5, None)
    admin.enrol(1, gallery="/v1/galleries/annex")
    assert run("galleries") == "annex\t1\t2\ndefault\t0\t0\n"
    assert "its subjects (1)" in run("galleries", "delete", "annex", typed="n\n", status=1)
    run("galleries", "delete", "annex", typed="y\n")
    assert run("galleries", "list") == "default\t0\t0\n"
