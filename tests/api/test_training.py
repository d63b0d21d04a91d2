import threading
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from knuckleid.errors import ConflictError
from knuckleid.recognition.features.model import FeatureModel
from knuckleid.services.audit import Actor
from knuckleid.services.models import activation, schedule, supervisor
from knuckleid.storage import tables
from tests.api.training import prepare_trainer
from tests.service import G, eventually, problem

ACTIVE = f"{G}/models/active"


def test_a_model_takes_over_misses_nobody_and_can_be_rolled_back(start, service, admin):
    replica = start().admin
    admin.enrol_all(range(6), shots=(0, 1, 2))
    admin.enrol_all([6], shots=[0])
    builtin = admin.read(ACTIVE)
    job = admin.post(f"{G}/trainings")
    assert (job.status_code, job.json()["status"]) == (202, "queued")
    assert admin.post(f"{G}/trainings").json()["id"] == job.json()["id"]
    service.start_worker()
    eventually(lambda: admin.items(f"{G}/trainings")[0]["stage"] not in (None, "starting"), 120)
    admin.enrol(7)
    done = admin.wait_for_training(job.json())
    model = replica.read(ACTIVE)
    assert (done["status"], done["activated"], done["model_id"]) == ("succeeded", True, model["id"])
    assert sum(model["mask"]) == model["features_selected"] < model["features_total"]
    assert model["validation"] and model["convergence"] and not builtin["trained"]
    assert [replica.who(finger) for finger in (0, 6, 7, 8)] == [
        "employee-0", "employee-6", "employee-7", None,
    ]  # fmt: skip
    assert admin.items(f"{G}/events")[0]["model_id"] == model["id"]
    picture = admin.get(f"{G}/models/{model['id']}/features/0/picture")
    assert picture.content.startswith(b"\x89PNG")

    other_id, _ = activation.builtin_model(Actor(service.installation, gallery_id=1))
    assert admin.post(f"{G}/models/{other_id}/activate").json()["active"]
    admin.enrol(8)
    assert admin.post(f"{G}/models/{model['id']}/activate").json()["active"]
    assert [each["active"] for each in admin.items(f"{G}/models")] == [True, False]
    assert (replica.who(0), replica.who(8)) == ("employee-0", "employee-8")


def test_a_worse_model_is_kept_but_not_activated(service, admin, monkeypatch):
    admin.enrol_all([1, 2])
    before = admin.read(ACTIVE)
    prepare_trainer(service, monkeypatch, is_worse=True).run()
    (job,) = admin.items(f"{G}/trainings")
    assert (job["status"], job["activated"]) == ("succeeded", False)
    assert "worse" in job["message"]
    assert admin.read(ACTIVE) == before
    assert not admin.read(f"{G}/models/{job['model_id']}")["active"]


def test_samples_that_change_between_batches_are_neither_missed_nor_revived(
    service, admin, monkeypatch
):
    admin.enrol_all([1, 2, 3])
    prepare_trainer(service, monkeypatch, is_worse=True).run()
    model_id = admin.items(f"{G}/trainings")[0]["model_id"]
    monkeypatch.setattr(activation, "_BATCH", 4)
    changes = [lambda: admin.enrol(4, shots=[0]), lambda: admin.delete(f"{G}/subjects/employee-1")]
    actor = Actor(service.installation, gallery_id=1)
    with activation.prepared(
        actor, model_id, FeatureModel.builtin(), lambda _: changes.pop()()
    ) as held:
        activation.switch(held[0], actor, held[1], model_id)
    assert not changes
    assert [admin.who(finger) for finger in (1, 3, 4)] == [None, "employee-3", "employee-4"]


def test_only_a_few_old_models_are_kept(service, admin, monkeypatch):
    admin.enrol_all([1, 2])
    for _ in range(activation.SPARE_MODELS + 3):
        prepare_trainer(service, monkeypatch).run()
    service.start_worker()
    eventually(lambda: len(service.rows(tables.models)) == activation.SPARE_MODELS + 2)
    assert admin.who(1) == "employee-1"


def test_too_few_subjects_fail_the_job_and_nothing_else(service, admin):
    admin.enrol(1)
    service.start_worker()
    job = admin.train()
    assert job["status"] == "failed" and "subjects" in job["message"]
    assert problem(admin.post(f"{G}/trainings/{job['id']}/cancel")) == (409, "conflict")
    assert admin.who(1) == "employee-1"


def test_cancelling_ends_the_process_and_leaves_the_model(service, admin):
    admin.enrol_all(range(3))
    before = admin.read(ACTIVE)
    path = f"{G}/trainings/{admin.post(f'{G}/trainings').json()['id']}"
    arguments = service.installation, threading.Event()
    running = threading.Thread(target=supervisor.run_next_training, args=arguments)
    running.start()
    eventually(lambda: admin.read(path)["status"] == "running")
    assert admin.post(f"{path}/cancel").json()["status"] == "cancelled"
    running.join()
    assert (admin.read(path)["status"], admin.read(ACTIVE)) == ("cancelled", before)


def test_a_lapsed_lease_is_taken_over_and_the_old_attempt_cannot_write(service, admin, monkeypatch):
    admin.enrol_all([1, 2])
    before = admin.read(ACTIVE)

    def lose_the_lease(_):
        assert supervisor.claim(service.installation) is None
        service.change(tables.trainings.update().values(leased_until=datetime.now(UTC)))
        assert supervisor.claim(service.installation).attempt == 2

    with pytest.raises(ConflictError):
        prepare_trainer(service, monkeypatch, meanwhile=lose_the_lease).run()
    assert admin.items(f"{G}/models") == [before]


def test_a_training_is_queued_once_the_gallery_has_changed_enough_and_is_quiet(
    service, admin, monkeypatch
):
    def count_after_scheduling(**changes):
        settings = service.installation.settings.model_copy(update={"auto_train": True} | changes)
        schedule.queue_due_trainings(replace(service.installation, settings=settings))
        return len(admin.items(f"{G}/trainings"))

    admin.enrol_all(range(4))
    assert count_after_scheduling() == 0
    admin.enrol(4)
    assert count_after_scheduling(training_delay_seconds=60) == 0
    assert count_after_scheduling() == count_after_scheduling() == 1
    prepare_trainer(service, monkeypatch).run()
    admin.enrol(5)
    assert count_after_scheduling() == 1
    admin.enrol(6)
    assert count_after_scheduling() == 2
