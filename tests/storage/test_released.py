"""What release 0.1.0 stored must open whole, through every later migration.

That release itself wrote the files in released/0.1.0, from synthetic images: a data folder, a
backup of it, and in facts.json its keys and what it answered. They hold no trained model, which
would add 5 MB to each. Never make them anew.
"""

import json
import tarfile
from pathlib import Path

import numpy as np
import pytest

from knuckleid.services.audit import Actor
from knuckleid.services.models import activation
from knuckleid.services.sample_data import read_crops
from knuckleid.storage import vectors
from tests.service import G, problem, start_service
from tests.storage.maintenance import changed, succeed

RELEASED = Path(__file__).with_name("released") / "0.1.0"
FACTS = json.loads((RELEASED / "facts.json").read_text())
KEYS = FACTS["keys"]


@pytest.fixture(params=["folder", "backup"])
def service(request, settings, tmp_path):
    """The folder is SQLite's. The backup goes into whichever database the tests use."""
    with tarfile.open(RELEASED / "data.tar.xz") as archive:
        archive.extractall(tmp_path / "old", filter="data")
    old = changed(settings, data_dir=tmp_path / "old" / "data", database_url=None)
    restored = changed(settings, encryption_key_file=old.key_file)
    if request.param == "backup":
        succeed(restored, "restore", RELEASED / "knuckleid.backup")
    with start_service(old if request.param == "folder" else restored) as service:
        yield service


def includes(new, old):
    """Whether an answer says all that an older one said. It may have gained fields."""
    if isinstance(old, dict):
        return all(name in new and includes(new[name], value) for name, value in old.items())
    if isinstance(old, list):
        return all(any(includes(each, item) for each in new) for item in old)
    return new == old


def test_it_reads_as_it_did_and_its_people_match(service):
    admin = service.using(KEYS["admin"])
    for path, answer in FACTS["answers"].items():
        for item in answer.get("items", []):
            item.pop("last_active_at", None)  # time without a service does not count as idle
        assert includes(admin.read(path), answer), path

    people = [admin.who(finger) for finger in (1, 2, 3, 4, 7, 9)]
    assert people == ["employee-1", "employee-2", None, None, None, None]
    assert [admin.identify(f).json()["reason"] for f in (3, 4)] == ["suspended", "no_consent"]
    assert admin.who(5, gallery="/v1/galleries/annex") == "visitor"
    photo = (RELEASED / "hand.jpg").read_bytes()
    assert admin.send_images(f"{G}/identify", photo).json()["subject_id"] == "Zoë"
    assert service.using(KEYS["enroller"]).enrol(1, shots=[3]).json()["added"] == 1

    door = service.using(KEYS["door"])
    assert door.identify(1, shot=6).json()["reason"] == "liveness_required"
    admin.put(f"{G}/doors/front-door", json={"accept_stills": True}).raise_for_status()
    assert door.who(1, shot=6) == "employee-1"
    accepted = (RELEASED / "accepted.png").read_bytes()
    assert door.send_images(f"{G}/identify", accepted).json()["reason"] == "replay"
    assert problem(service.using(KEYS["revoked"]).identify(1)) == (401, "unauthenticated")


def test_its_built_in_model_still_gives_the_stored_vectors(service):
    """A gallery this small would find its people with wrong vectors too."""
    installation = service.installation
    model_id, model = activation.builtin_model(Actor(installation, gallery_id=1))
    with installation.database.read() as db:
        sample_id, *_, sealed = next(vectors.batches(db, model_id, 0))[0]
        crop = read_crops(db, installation.cipher, [sample_id])[sample_id]
    stored = installation.cipher.open(vectors.CONTENT, (model_id, sample_id), sealed)
    np.testing.assert_allclose(model.vectors([crop])[0], np.frombuffer(stored, np.int8), atol=1)


def test_its_door_keys_are_doors_that_keep_their_topics(service):
    admin = service.using(KEYS["admin"])
    doors = {door["name"]: door for door in admin.items(f"{G}/doors")}
    names = {
        "door": "front-door",
        "twin-1": "gate-5",
        "twin-2": "gate",
        "two-galleries": "Büro 1/2",
    }
    assert doors.keys() == set(names.values())
    for label, name in names.items():
        key_id = service.using(KEYS[label]).read("/v1/me")["id"]
        own = {"key_ids": [key_id], "mqtt_topic": f"knuckleid/doors/{key_id}", "rules": None}
        assert doors[name].items() >= own.items()
    assert admin.read("/v1/galleries/annex/doors/Büro 1%2F2")["rules"] is None
    assert len(admin.items(f"{G}/events", door="front-door")) == 4  # one is of a revoked key
    assert problem(service.using(KEYS["closed"]).get("/v1/me")) == (401, "unauthenticated")
