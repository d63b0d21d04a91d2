import cv2
import numpy as np
import pytest

from knuckleid.errors import StaleFormatError
from knuckleid.recognition.features.probe import Probe
from knuckleid.recognition.features.template import Template
from knuckleid.recognition.matching.confirmation import pair_score
from knuckleid.recognition.matching.explanation import explain
from tests.capture.pictures import turned
from tests.matching.changes import OF_PROBES, OF_SENSORS, shifted
from tests.matching.galleries import crop


def scores(probes, references):
    templates = [Template.of(each) for each in references]
    return np.array([[pair_score(p, t) for t in templates] for p in map(Probe, probes)])


def assert_told_apart(matrix):
    assert matrix.diagonal().min() > 8
    assert matrix[~np.eye(len(matrix), dtype=bool)].max() < 4


@pytest.mark.parametrize("change", OF_PROBES)
def test_a_changed_probe_matches_its_own_finger_only(change):
    probes = [OF_PROBES[change](crop(finger, 1)) for finger in range(8)]
    assert_told_apart(scores(probes, [crop(finger, 0) for finger in range(8)]))


@pytest.mark.parametrize("sensor", OF_SENSORS)
def test_what_every_picture_shares_does_not_make_strangers_alike(sensor):
    probes, references = ([OF_SENSORS[sensor](crop(f, s)) for f in range(8)] for s in (1, 0))
    assert_told_apart(scores(probes, references))


@pytest.mark.parametrize("size", [(512, 256), (110, 55), (200, 110), (220, 100)])
def test_the_size_and_shape_of_a_probe_may_differ(size):
    probes = [cv2.resize(crop(finger, 1), size) for finger in range(4)]
    assert_told_apart(scores(probes, [crop(finger, 0) for finger in range(4)]))


@pytest.mark.parametrize("shape", [(110, 220), (8, 512), (512, 8), (3, 3)])
def test_a_blank_crop_of_any_shape_matches_nothing(shape):
    blank = np.zeros(shape, np.uint8)
    matrix = scores([blank, crop(0, 0)], [blank, crop(1, 0)])
    assert (matrix < 3).all()


def test_a_template_survives_storage():
    probe, template = Probe(crop(0, 1)), Template.of(crop(0, 0)[:, :150])
    restored = Template.from_bytes(template.to_bytes())
    assert pair_score(probe, restored) == pair_score(probe, template)


def test_a_template_of_another_version_is_not_read():
    with pytest.raises(StaleFormatError, match="version 99"):
        Template.from_bytes(b"\x63" + Template.of(crop(0, 0)).to_bytes()[1:])


@pytest.mark.parametrize("turn", [0, 9, 171])
def test_the_explanation_follows_the_skin(turn):
    reference = crop(0, 0)
    blocks = explain(
        Probe(shifted(turned(reference, turn), right=12, down=-6)), Template.of(reference)
    )
    motion = cv2.getRotationMatrix2D((110, 55), turn, 1)
    errors = [
        motion @ (220 * block.reference_x, 110 * block.reference_y, 1)
        + (12, -6)
        - (220 * block.probe_x, 110 * block.probe_y)
        for block in blocks
        if block.strength > 0.6
    ]
    assert len(errors) > 40
    assert np.abs(errors).max() < 5
