import pytest

from knuckleid.recognition.capture.images import decode_crop, encode_crop
from knuckleid.services.people import enrolment
from tests.service import G, image, problem


@pytest.mark.parametrize("step", [1, -1], ids=["upright", "upside down"])
def test_a_knuckle_that_another_enrols_during_the_search_is_refused(admin, monkeypatch, step):
    search = enrolment._refuse_knuckles_of_others

    def overtaken(*arguments):
        search(*arguments)
        monkeypatch.undo()
        admin.enrol_all(range(5), shots=range(4))

    monkeypatch.setattr(enrolment, "_refuse_knuckles_of_others", overtaken)
    shot = encode_crop(decode_crop(image(3, 5))[::step, ::step].copy())
    late = admin.send_images(f"{G}/subjects/latecomer/samples", shot)
    assert problem(late) == (409, "duplicate_knuckle") and late.json()["subject_id"] == "employee-3"
