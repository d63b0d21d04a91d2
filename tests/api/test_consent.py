from knuckleid.services.models import trainer
from knuckleid.storage import tables
from tests.api.training import prepare_trainer
from tests.service import BLANK, G, from_now, image, problem

SUBJECT = f"{G}/subjects/employee-1"
CONSENT = f"{SUBJECT}/consent"


def test_earlier_statements_and_withdrawals_are_kept(admin):
    for statement in ("Form 1", "Form 2", "Form 2"):
        admin.put(CONSENT, json={"statement": statement})
    admin.delete(CONSENT)
    stale = {"statement": "Form 2", "given_at": from_now(days=-1)}
    assert problem(admin.put(CONSENT, json=stale)) == (409, "conflict")
    subject = admin.put(CONSENT, json={"statement": "Form 3"}).json()
    records = [*subject["earlier_consents"], subject["consent"]]
    assert [(each["statement"], bool(each["withdrawn_at"])) for each in records] == [
        ("Form 1", False), ("Form 2", True), ("Form 3", False),
    ]  # fmt: skip


def test_consent_that_is_dated_in_the_future_does_not_count(service, admin):
    admin.enrol(1)
    admin.patch(G, json={"require_consent": True})
    future = {"statement": "Form 1", "given_at": from_now(days=1)}
    assert problem(admin.put(CONSENT, json=future)) == (422, "invalid_request")
    service.change(tables.subjects.update().values(consent=future | {"withdrawn_at": None}))
    assert admin.identify(1).json()["reason"] == "no_consent"
    admin.put(CONSENT, json=future | {"given_at": from_now(seconds=30)})  # a clock that is ahead
    assert admin.who(1) == "employee-1"


def test_recording_consent_does_not_bring_an_erased_id_back(admin):
    admin.put(CONSENT, json={"statement": "Form 1"})
    admin.delete(SUBJECT)
    assert problem(admin.put(CONSENT, json={"statement": "Form 1"})) == (404, "not_found")
    assert admin.items(f"{G}/subjects") == []
    admin.post(f"{G}/subjects", json={"id": "employee-1"})
    assert admin.put(CONSENT, json={"statement": "Form 1"}).is_success


def test_nobody_who_withdrew_is_trained_on(service, admin, monkeypatch):
    admin.enrol_all([1, 2, 3])
    admin.put(CONSENT, json={"statement": "Form 1"})
    admin.delete(CONSENT)
    job, seen = prepare_trainer(service, monkeypatch), set()
    fit = trainer.train
    monkeypatch.setattr(trainer, "train", lambda *given: seen.update(given[1]) or fit(*given))
    job.run()
    assert seen == {2, 3}
    admin.put(CONSENT, json={"statement": "Form 2"})
    assert admin.who(1) == "employee-1"


def test_a_retry_gets_no_match_once_the_samples_are_gone(admin):
    (sample,) = admin.enrol(1, shots=[0]).json()["samples"]
    retry = {"headers": {"Idempotency-Key": "once"}}
    assert admin.identify(1, 1, **retry).json()["decision"] == "match"
    admin.delete(f"{SUBJECT}/samples/{sample['id']}")
    assert admin.identify(1, 1, **retry).json()["decision"] == "no_match"


def test_images_name_and_consent_are_stored_together_or_not_at_all(admin):
    def enrol(picture, **texts):
        return admin.send_images(f"{SUBJECT}/samples", picture, data=texts)

    admin.patch(G, json={"require_consent": True})
    assert enrol(BLANK, name="Zoë", consent="Form 1").status_code == 422
    assert admin.items(f"{G}/subjects") == []
    assert enrol(image(1, 0), name="Zoë", consent="Form 1", details='{"cards": ["7"]}').is_success
    withdrawn = admin.delete(CONSENT).json()
    assert (withdrawn["name"], withdrawn["cards"], withdrawn["samples"]) == ("Zoë", ["7"], 1)

    admin.send_images(f"{G}/subjects/other/samples", image(2, 0), data={"consent": "Form 1"})
    for picture, name in ((BLANK, "Zoe"), (image(2, 1), "Zoe"), (image(1, 1), "Z" * 201)):
        assert enrol(picture, name=name, consent="Form 2").is_error
    assert enrol(image(1, 1), name=b"Zo\xeb", consent="Form 2").status_code == 422
    assert admin.read(SUBJECT) == withdrawn


def test_a_retry_gets_no_match_once_consent_is_required(service, admin):
    admin.enrol(1)
    door, retry = service.caller("door"), {"headers": {"Idempotency-Key": "once"}}
    admin.put(f"{G}/doors/door", json={"accept_stills": True})
    assert door.identify(1, **retry).json()["decision"] == "match"
    admin.patch(G, json={"require_consent": True})
    assert door.identify(1, **retry).json()["decision"] == "no_match"
