"""Real hands before real rooms, and rooms and palms alone. Run with -s to see the figures."""

import subprocess
import sys

import cv2
import numpy as np
import pytest

from knuckleid.recognition.capture.reading import capture
from tests.capture.door import Door
from tests.capture.pictures import as_file, captured
from tests.capture.test_real_images import DATA, pixels_of
from tests.matching.test_real_images import trial

pytestmark = pytest.mark.real_images
FRAMES = (640, 480), (320, 240), (1280, 720), (480, 640)


def test_held_out_people_are_known_in_front_of_rooms(tmp_path):
    (people := tmp_path / "people").mkdir()
    for folder in sorted(DATA.glob("dorsal/*"))[1::2][:30]:
        (people / folder.name).symlink_to(folder)
    scenes = [DATA.parent / "tools" / "scenes.py", people, DATA / "rooms", tmp_path / "scenes"]
    subprocess.run([sys.executable, *scenes], check=True)
    figures = trial(tmp_path / "scenes", "--enrol", "2", "--no-training")
    assert figures["fnir_percent"] <= 3
    assert figures["strangers_admitted"] == 0


def film(name, every):
    video, frames = cv2.VideoCapture(str(DATA / "wild" / name)), []
    while (frame := video.read()[1]) is not None:
        frames.append(frame[..., ::-1])
    return frames[::every]


def test_a_hand_enrolled_from_one_film_is_known_in_another():
    door = Door({"desk": captured(film("desk-1.mp4", 20)[1].copy())})
    frames = film("desk-2.mp4", 3)
    open_backs, palms = [102, 125, 145], range(0, 100, 10)
    assert [door.identify(captured(frames[n].copy())) for n in open_backs] == ["desk"] * 3
    assert not any(captured(frames[n].copy()).knuckles for n in palms)


def test_no_room_palm_or_patch_of_a_room_gives_a_knuckle():
    rng = np.random.default_rng(0)
    pictures = {
        path.name: path.read_bytes() for path in [*DATA.glob("rooms/*"), *DATA.glob("palms/*")]
    }
    for path in sorted(DATA.glob("rooms/*")):
        room = pixels_of(path)
        for width, height in (FRAMES[each] for each in rng.permutation(len(FRAMES))[:2]):
            zoom = rng.uniform(60, 400) / max(width, height)
            rows, columns = round(zoom * height), round(zoom * width)
            y, x = rng.integers(len(room) - rows), rng.integers(room.shape[1] - columns)
            patch = cv2.resize(room[y : y + rows, x : x + columns], (width, height))
            pictures[f"{path.name} at {x}, {y}"] = as_file(patch, "JPEG")
    assert [name for name, content in pictures.items() if capture(content).knuckles] == []
