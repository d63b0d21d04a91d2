import base64
import logging
import random
import re
import subprocess
from datetime import UTC, datetime, timedelta

from knuckleid.services.audit import Actor
from knuckleid.services.maintenance.housekeeping import tidy
from knuckleid.services.models.schedule import queue_due_trainings
from knuckleid.services.people.erasure import erase_subject
from knuckleid.storage import subjects, tables
from tests.api.training import prepare_trainer
from tests.service import G, eventually, from_now, problem

SUBJECT = f"{G}/subjects/employee-1"
CONSENT = {"statement": "Consent form v2"}


def stored_bytes(service):
    """Every table's values and, with SQLite, its file and its journal."""
    rows = [row for table in tables.metadata.sorted_tables for row in service.rows(table)]
    values = [v if isinstance(v, bytes) else str(v).encode() for row in rows for v in row]
    files = service.installation.settings.data_dir.glob("knuckleid.db*")
    # Through another process: closing the file in this one would drop SQLite's locks.
    return b"".join(values) + subprocess.check_output(["cat", *files], stdin=subprocess.DEVNULL)


def test_a_gallery_can_require_consent(admin):
    admin.enrol(2)
    admin.patch(G, json={"require_consent": True})
    assert problem(admin.enrol(1)) == (422, "consent_required")
    assert admin.identify(2).json()["reason"] == "no_consent"
    assert admin.put(f"{SUBJECT}/consent", json=CONSENT).json()["consent"]["given_at"]
    assert admin.enrol(1).status_code == 201
    assert admin.who(1) == "employee-1"


def test_a_withdrawal_holds_even_where_consent_is_not_required(admin):
    admin.put(f"{SUBJECT}/consent", json=CONSENT)
    admin.enrol(1)
    assert admin.delete(f"{SUBJECT}/consent").json()["consent"]["withdrawn_at"]
    assert admin.identify(1).json()["reason"] == "no_consent"
    assert problem(admin.enrol(1, shots=[2])) == (422, "consent_required")


def test_an_export_holds_all_of_one_subject_and_nothing_of_another(admin):
    admin.enrol_all([1, 2])
    admin.put(f"{SUBJECT}/consent", json=CONSENT)
    admin.who(1), admin.who(2)
    reply = admin.get(f"{SUBJECT}/export")
    export = reply.json()
    assert export["subject"] == admin.read(SUBJECT)
    for sample in export["samples"]:
        crop = admin.get(f"{SUBJECT}/samples/{sample['id']}/crop").content
        assert base64.b64decode(sample["crop"]) == crop and sample["template"]
    assert [event["type"] for event in export["events"]] == [
        "subject.created", "samples.added", "consent.recorded", "decision.match",
        "subject.exported",
    ]  # fmt: skip
    assert len(export["samples"]) == 2 and "employee-2" not in reply.text


def test_erasure_leaves_nothing_in_any_table_or_in_the_files(start, caplog):
    caplog.set_level(logging.DEBUG, "knuckleid")
    service = start(webhook_allow="127.0.0.1")
    admin, door = service.admin, service.caller("door")
    webhook = admin.post(f"{G}/webhooks", json={"url": service.address}).json()
    details = {"name": "Name-To-Forget", "metadata": {"badge": "Badge-To-Forget"}}
    admin.post(f"{G}/subjects", json={"id": "employee-1"} | details)
    admin.put(f"{SUBJECT}/consent", json={"statement": "Consent-To-Forget"})
    admin.enrol(1)
    door.identify(1, headers={"Idempotency-Key": "attempt-1"})
    door.verify("employee-1", finger=3)
    admin.identify(3, headers={"Idempotency-Key": "names them as a candidate"})
    theirs = (
        tables.subjects, tables.samples, tables.sample_data, tables.vectors,
        tables.accepted_images, tables.answers,
    )  # fmt: skip
    blobs = [v for table in theirs for row in service.rows(table) for v in row if type(v) is bytes]
    traces = [b"employee-1", b"To-Forget", b"to-forget"]
    traces += [blob[at : at + 16] for blob in blobs for at in range(8, len(blob) - 16, 997)]
    admin.enrol(2)
    assert all(trace in stored_bytes(service) for trace in traces[:5])
    history = admin.items(f"{G}/events", subject_id="employee-1")

    erasure = admin.delete(SUBJECT).headers["Location"]
    assert admin.read(erasure)["status"] == "pending"
    tidy(service.installation)
    assert admin.read(erasure)["status"] == "complete"

    left = stored_bytes(service)
    assert not [trace for trace in traces if trace in left]
    assert service.rows(tables.answers) == []
    assert [row.failures for row in service.rows(tables.attempts)] == [
        0,
        0,
    ]  # the door's own limits
    unlinked = [event | {"subject_id": None, "subject_name": None} for event in history]
    assert all(event in admin.items(f"{G}/events") for event in unlinked)
    waiting = admin.items(f"{G}/webhooks/{webhook['id']}/deliveries", status="pending")
    assert not {each["event_id"] for each in waiting} & {event["id"] for event in history}
    assert admin.who(2) == "employee-2"
    assert not any(secret in caplog.text for secret in ("employee-1", admin.key, door.key))


def test_erasure_also_clears_the_copies_that_page_splits_leave(service, admin):
    seeded = random.Random(0)
    ids = [f"employee-{seeded.getrandbits(48):012x}" for _ in range(1500)]
    with service.installation.database.write() as db:
        created = [subjects.create(db, 1, each) for each in ids]
        for subject in created[::2]:
            erase_subject(db, Actor(service.installation, 1), subject, "request")
    tidy(service.installation)
    assert set(re.findall(rb"employee-\w{12}", stored_bytes(service))) == {
        each.encode() for each in ids[1::2]
    }


def test_models_that_saw_the_subject_are_replaced_and_deleted(service, admin, monkeypatch):
    admin.enrol_all([1, 2, 3])
    for _ in range(2):
        prepare_trainer(service, monkeypatch).run()
    old = {model["id"] for model in admin.items(f"{G}/models") if model["trained"]}
    admin.enrol(4)
    newcomer = admin.delete(f"{G}/subjects/employee-4").headers["Location"]
    erasure = admin.delete(SUBJECT).headers["Location"]
    tidy(service.installation)
    assert (admin.read(newcomer)["status"], admin.read(erasure)["status"]) == (
        "complete",
        "pending",
    )
    assert admin.post(f"{G}/models/{min(old)}/activate").status_code == 404
    queue_due_trainings(service.installation)
    seeds = []
    prepare_trainer(service, monkeypatch, meanwhile=seeds.append).run()
    tidy(service.installation)
    assert (admin.items(f"{G}/trainings")[0]["cause"], seeds) == ("erasure", [None])
    assert admin.read(erasure)["status"] == "complete"
    assert not old & {model.id for model in service.rows(tables.models)}
    assert admin.read(f"{G}/models/active")["trained"]
    assert (admin.who(1), admin.who(2)) == (None, "employee-2")


def test_an_erasure_says_that_a_cancelled_training_holds_it_up(service, admin, monkeypatch):
    admin.enrol_all([1, 2, 3])
    prepare_trainer(service, monkeypatch).run()
    erasure = admin.delete(SUBJECT).headers["Location"]
    queue_due_trainings(service.installation)
    waiting = {"status": "pending", "waiting_for": "training"}
    assert admin.read(erasure).items() >= (waiting | {"next_training_at": None}).items()
    job = admin.post(f"{G}/trainings/{admin.items(f'{G}/trainings')[0]['id']}/cancel").json()
    assert "erasure needs a new model" in job["message"]
    assert admin.read(erasure).items() >= waiting.items()
    assert admin.read(erasure)["next_training_at"] > job["finished_at"]
    prepare_trainer(service, monkeypatch).run()
    tidy(service.installation)
    assert admin.read(erasure).items() >= {"status": "complete", "waiting_for": None}.items()


def test_the_model_goes_even_if_it_was_in_training_and_too_few_remain(service, admin, monkeypatch):
    admin.enrol_all([1, 2])

    def erase(_):
        admin.delete(SUBJECT)
        tidy(service.installation)
        assert admin.items(f"{G}/erasures")[0]["status"] == "pending"

    prepare_trainer(service, monkeypatch, meanwhile=erase).run()
    service.start_worker()
    eventually(lambda: admin.items(f"{G}/erasures")[0]["status"] == "complete", seconds=120)
    assert service.rows(tables.model_data) == []
    assert (admin.who(1), admin.who(2)) == (None, "employee-2")


def test_subjects_are_erased_after_their_end_date_or_idle_time(service, admin):
    admin.enrol_all([1, 2, 3])
    admin.patch(SUBJECT, json={"erase_at": from_now(seconds=-1)})
    admin.patch(f"{G}/subjects/employee-3", json={"erase_at": from_now(days=1)})
    assert admin.who(1) is None
    long_ago = datetime.now(UTC) - timedelta(days=40)
    service.change(tables.subjects.update().values(last_active_at=long_ago))
    tidy(service.installation)
    assert [each["id"] for each in admin.items(f"{G}/subjects")] == ["employee-2", "employee-3"]
    assert admin.who(3) == "employee-3"
    admin.patch(G, json={"erase_after_idle_days": 30})
    tidy(service.installation)
    assert [each["id"] for each in admin.items(f"{G}/subjects")] == ["employee-3"]
    assert [each["cause"] for each in admin.items(f"{G}/erasures")] == ["idle", "end_date"]
