import io
import subprocess
import sys
from datetime import UTC, datetime

import pytest

from knuckleid import Client, errors
from knuckleid.image_limits import MAX_IMAGE_BYTES
from tests.service import BLANK, image


def test_images_are_paths_bytes_or_files_and_only_a_match_is_true(client, tmp_path):
    path = tmp_path / "probe.png"
    path.write_bytes(image(1, 5))
    assert client.enrol("employee-1", image(1, 0), [image(1, 1), image(1, 2)]).added == 3
    just_written = io.BytesIO()
    just_written.write(image(1, 5))
    with path.open("rb") as file:
        for probe in (path, str(path), image(1, 5), bytearray(image(1, 5)), file, just_written):
            assert client.identify(probe).subject_id == "employee-1"
    assert client.verify("employee-1", path, explain=True).explanation.blocks
    assert client.identify(path) and client.compare(path, image(1, 0))
    stranger, retake = client.identify(image(2, 0)), client.verify("employee-1", BLANK)
    assert (stranger.decision, retake.decision, retake.reason) == ("no_match", "retake", "blank")
    assert not (stranger or retake or client.compare(path, image(2, 0)))
    assert client.inspect(path).usable
    with path.open() as text, pytest.raises(TypeError, match="binary mode"):
        client.identify(text)


def test_errors_are_typed_and_carry_the_services_facts(client, service):
    client.enrol("employee-1", image(1, 0))
    with pytest.raises(errors.DuplicateKnuckleError) as raised:
        client.enrol("employee-2", image(2, 0), image(1, 1))
    error = raised.value
    assert (error.code, error.image, error.subject_id) == ("duplicate_knuckle", 1, "employee-1")
    with pytest.raises(errors.UnusableImageError) as raised:
        client.enrol("employee-2", BLANK)
    assert raised.value.reason == "blank"
    with pytest.raises(errors.ImageTooLargeError) as raised:
        client.identify(BLANK, io.BytesIO(bytes(MAX_IMAGE_BYTES + 5)))
    assert raised.value.image == 1
    with pytest.raises(errors.RequestTooLargeError):
        client.identify([BLANK] * 33)
    with pytest.raises(errors.InvalidRequestError, match="suspend"):
        client.update_subject("employee-1", suspend=True)
    with (
        Client(service.address, "kid_unknown") as guest,
        pytest.raises(errors.UnauthenticatedError),
    ):
        guest.read_own_key()


def test_an_id_stays_one_segment_of_the_path(client):
    ids = ["a b", "a.b", "..a", "a?x=1#y", "50%", "%2F", "%2e%2e", "a\\b", "é 指", "a+b&c;d"]
    for subject_id in ids:
        client.create_subject(subject_id)
        assert client.read_subject(subject_id).id == subject_id
    for subject_id in ("", ".", "..", "a/b", "../../keys/1", "a\n", "\udce9", "x" * 129, None):
        with pytest.raises(errors.InvalidRequestError, match="is not a subject id"):
            client.erase_subject(subject_id)
    with pytest.raises(errors.InvalidRequestError):
        client.delete_sample("a b", "..")
    assert {subject.id for subject in client.list_subjects()} == set(ids)


def test_lists_go_on_across_pages_with_their_filters(client):
    for number in range(105):
        client.create_subject(f"employee-{number:03}", suspended=number != 103)
    assert len({subject.id for subject in client.list_subjects()}) == 105
    assert sum(1 for _ in client.list_subjects("employee", suspended=True)) == 104
    since = datetime(2020, 1, 1, tzinfo=UTC)
    assert len(list(client.list_events(type="subject.created", since=since))) == 105


def test_a_subject_from_consent_to_erasure(client):
    client.record_consent("employee-1", "Form v2")
    kept, dropped = client.enroll("employee-1", image(1, 0), image(1, 1)).samples
    client.delete_sample("employee-1", dropped.id)
    assert list(client.list_samples("employee-1")) == [client.read_sample("employee-1", kept.id)]
    assert client.read_crop("employee-1", kept.id).startswith(b"\x89PNG")
    client.update_subject("employee-1", name="Employee 1", suspended=True)
    assert client.update_subject("employee-1", name=None).suspended
    assert client.withdraw_consent("employee-1").consent.withdrawn_at
    assert client.export_subject("employee-1").subject.name is None
    assert [client.read_erasure(client.erase_subject("employee-1"))] == list(client.list_erasures())
    with pytest.raises(errors.NotFoundError):
        client.read_subject("employee-1")


def test_galleries_keys_webhooks_trainings_and_models(start):
    service = start(webhook_allow="127.0.0.1")
    with Client(f"{service.address}/", f"{service.admin.key}\n", gallery="annex") as client:
        client.create_gallery("annex")
        assert client.update_gallery(verify_rate=1e-5) == client.read_gallery()
        key = client.create_key("side-door", "door", galleries=["annex"])
        client.revoke_key(key.id)
        assert [each.name for each in client.list_keys() if each.revoked_at] == ["side-door"]
        assert next(client.list_all_events()).type == "key.revoked"
        assert client.read_public_keys().keys

        webhook = client.create_webhook(service.address, ["subject.created"])
        client.create_subject("employee-1")
        assert [client.read_webhook(webhook.id)] == list(client.list_webhooks())
        assert len(list(client.list_deliveries(webhook.id, "pending"))) == 1
        client.delete_webhook(webhook.id)

        job = client.train(lambda job: client.cancel_training(job.id))
        assert job.status == "cancelled" and list(client.list_trainings()) == [job]
        model = client.read_active_model()
        assert client.activate_model(model.id) == client.read_model(model.id) == model
        assert list(client.list_models()) == [model]
        assert client.read_feature_picture(model.id, 0).startswith(b"\x89PNG")

        client.delete_gallery("annex", erase_subjects=True)
        assert [gallery.name for gallery in client.list_galleries()] == ["default"]


def test_the_client_loads_no_numeric_or_server_library():
    program = (
        "import sys, knuckleid; knuckleid.Client('http://localhost', 'k'); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"numpy", "cv2", "PIL", "sqlalchemy", "fastapi"} & set(loaded)
