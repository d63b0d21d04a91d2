"""The figures of docs/capture.md. Run with -s to see them."""

from functools import cache
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image
from scipy.optimize import linear_sum_assignment

from knuckleid.recognition.capture.axis import Axis
from knuckleid.recognition.capture.reading import capture
from knuckleid.recognition.capture.site import CUTTING
from knuckleid.recognition.enrolling import fault_for_enrolment
from tests.capture.door import Door
from tests.capture.pictures import (
    CHANGES,
    as_file,
    captured,
    centres,
    cut_along,
    turned_whole,
)

pytestmark = pytest.mark.real_images
DATA = Path(__file__).parents[3] / "shared" / "data"
MINOR, MAJOR = 0, 1  # the classes of the boxes


def pixels_of(path):
    return np.asarray(Image.open(path))


def half_of(path):
    image = Image.open(path)
    image.draft(None, (image.width // 2, image.height // 2))
    return np.asarray(image)


def person_of(name):
    return name.split("_")[0]


def held_out(names):
    """Every second person. The finder's constants were chosen on the others."""
    people = sorted({person_of(name) for name in names})[1::2]
    return np.array([person_of(name) in people for name in names])


def report(title, **groups):
    shares = (f"{name} {np.sum(hits)}/{np.size(hits)}" for name, hits in groups.items())
    print(f"\n{title}:", ", ".join(shares))


def test_polyu_crops_pass():
    passes = [capture(path.read_bytes()).retake is None for path in DATA.glob("polyu/*/*")]
    report("PolyU crops that pass", all=passes)
    assert np.mean(passes) > 0.9995


@pytest.mark.parametrize("change", CHANGES)
def test_changed_crops_pass_whole(change):
    paths = sorted(DATA.glob("polyu/*/*"))[::19] + sorted(DATA.glob("contactless/*/*"))
    for path in paths:
        changed = CHANGES[change](pixels_of(path))
        result = captured(changed)
        assert result.retake is None, path
        length, breadth = max(changed.shape[:2]), min(changed.shape[:2])  # in both sets
        rows, columns = result.knuckles[0].crop.shape
        assert columns / rows == pytest.approx(length / breadth, abs=0.02), path


def test_no_real_crop_is_taken_for_a_regular_pattern():
    paths = sorted(DATA.glob("polyu/*/*"))[::5] + sorted(DATA.glob("contactless/*/*"))
    assert [path for path in paths if fault_for_enrolment(capture(path.read_bytes()))] == []


def test_contactless_crops_pass_at_twice_the_brightness():
    for path in DATA.glob("contactless/*/*"):
        assert captured(cv2.convertScaleAbs(pixels_of(path), alpha=2)).retake is None, path


def boxes_of(path, kind):
    rows = np.loadtxt(path.with_suffix(".txt"))
    return rows[rows[:, 0] == kind, 1:] * 512


def is_inside(box, points):
    x, y, width, height = box
    return any(abs(p.real - x) < width / 2 and abs(p.imag - y) < height / 2 for p in points)


def test_found_centres_lie_in_the_boxes():
    hits, names, tones = [], [], []
    for path in sorted(DATA.glob("boxed-hands/*.jpg")):
        found, boxes = centres(capture(path.read_bytes())), boxes_of(path, MAJOR)
        grey = np.asarray(Image.open(path).convert("L"))
        tone = np.mean(
            [grey[int(y) - 8 : int(y) + 8, int(x) - 8 : int(x) + 8] for x, y, *_ in boxes]
        )
        hits += [is_inside(box, found) for box in boxes]
        names += [path.stem] * len(boxes)
        tones += [tone] * len(boxes)
    hits, is_dark = np.array(hits), np.array(tones) < np.median(tones)
    groups = {"darker": hits[is_dark], "lighter": hits[~is_dark], "held out": hits[held_out(names)]}
    report("Centres in their boxes", all=hits, **groups)
    assert min(group.mean() for group in groups.values()) >= 0.95


def labelled_fingers(path):
    """An axis for each major knuckle, whose step leads to it from its finger's minor knuckle."""
    majors, minors = (boxes_of(path, kind)[:, :2] @ (1, 1j) for kind in (MAJOR, MINOR))
    rows, columns = linear_sum_assignment(np.abs(majors[:, None] - minors) ** 2)
    return [Axis(majors[i], majors[i] - minors[j]) for i, j in zip(rows, columns, strict=True)]


def test_single_fingers_cut_along_their_boxes_are_found():
    hits, names = [], []
    for path in sorted(DATA.glob("boxed-hands/*.jpg")):
        photo = pixels_of(path)
        for axis in labelled_fingers(path):
            found = centres(captured(cut_along(photo, axis, (-2.5, 1), 1.4)))
            hits.append(any(abs(each / axis.width - (2.5 + 0.7j)) < 0.35 for each in found))
            names.append(path.stem)
    report("Single fingers found", all=hits, **{"held out": np.array(hits)[held_out(names)]})
    assert np.mean(hits) >= 0.8


@cache
def whole(path):
    return capture(path.read_bytes())


def as_taken(path, rng):
    return whole(path)


def turned(path, rng):
    photo = turned_whole(half_of(path), rng.uniform(0, 360), int(rng.choice([0, 255])))
    return captured(photo)


def halved(path, rng):
    return capture(as_file(half_of(path), "JPEG"))


def one_finger(path, rng):
    """The middle finger, from beyond its tip to below its knuckle, two widths broad."""
    if whole(path).retake:
        return whole(path)
    corners = [complex(*corner) for corner in whole(path).knuckles[1].outline]
    axis = Axis(np.mean(corners), (corners[1] - corners[0]) / CUTTING.core_length)
    return captured(cut_along(pixels_of(path), axis, (-4.5, 1.5), 2))


@pytest.mark.parametrize(
    ("enrolled_as", "probed_as", "most_missed"),
    [
        (as_taken, as_taken, 0.05),
        (as_taken, turned, 0.05),
        (halved, halved, 0.1),
        (as_taken, one_finger, 0.15),
    ],
)
def test_hands_are_identified(enrolled_as, probed_as, most_missed):
    """The first photo of each hand is enrolled. Every third person is a stranger."""
    rng = np.random.default_rng(0)
    photos = {folder.name: sorted(folder.iterdir()) for folder in sorted(DATA.glob("hands/*"))}
    strangers = sorted({person_of(name) for name in photos})[2::3]
    known = [n for n, paths in photos.items() if person_of(n) not in strangers and len(paths) > 1]
    door = Door({name: enrolled_as(photos[name][0], rng) for name in known})
    probes = [(name, path) for name in known for path in photos[name][1:]]
    probes += [(None, path) for n in photos if person_of(n) in strangers for path in photos[n]]
    answers = [(name, door.identify(probed_as(path, rng))) for name, path in probes]
    is_held_out = dict(zip(photos, held_out(photos), strict=True))
    missed = [answer is None for name, answer in answers if name]
    unseen = [answer is None for name, answer in answers if name and is_held_out[name]]
    report(f"Missed, {probed_as.__name__}", all=missed, **{"held out": unseen})
    assert [(name, answer) for name, answer in answers if answer not in (name, None)] == []
    assert np.mean(missed) <= most_missed
