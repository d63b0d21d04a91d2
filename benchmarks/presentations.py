"""People and attacks in front of a camera, made from real photos of hands that open and close.

Each is a `Camera`: given the latest prompt and the seconds since the start, it gives a frame. The
skin is real. The rooms, the motion and the sheets are simulated; ink, gloss and moire are not.
"""

import importlib.util
import itertools
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from knuckleid.recognition.synthetic.people import Follower

Camera = Callable[[str, float], np.ndarray]

SIZE = WIDTH, HEIGHT = 1280, 720
POSE_STEP = 0.035  # of the log of the spread; the sharpest photo of each step is used
LEAST_REACH = 0.3  # likewise: a person who cannot spread far
TREMOR = 4  # pixels


@dataclass(frozen=True)
class Performer:
    """One hand, filmed in one room, in poses of rising spread."""

    name: str
    spreads: np.ndarray
    frames: list[np.ndarray]
    opacities: list[np.ndarray]  # of the hand in each frame
    room: np.ndarray  # another one, empty
    enrolment: list[bytes]  # its two outermost poses, in other rooms

    @classmethod
    def of(cls, folder: Path, data: Path) -> "Performer":
        scenes, rooms = _scenes(data), sorted((data / "rooms").iterdir())
        photos = sorted(folder.iterdir())
        steps = itertools.groupby(photos, lambda photo: _spread(photo) // POSE_STEP)
        chosen = [max(same, key=_sharpness) for _, same in steps]
        files = [scenes.scene(photo, rooms, folder.name) for photo in chosen]
        ends = [photos[0], photos[-1]]
        return cls(
            folder.name,
            np.array([_spread(photo) for photo in chosen]),
            [cv2.imdecode(np.frombuffer(file, np.uint8), cv2.IMREAD_COLOR) for file in files],
            [_opacity(scenes, photo, folder.name) for photo in chosen],
            cv2.resize(cv2.imread(str(rooms[len(files[0]) % len(rooms)])), SIZE),
            [scenes.scene(photo, rooms, f"{folder.name} {photo.name}") for photo in ends],
        )


def _scenes(data: Path):
    spec = importlib.util.spec_from_file_location("scenes", data.parent / "tools" / "scenes.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module


def _opacity(scenes, photo: Path, seed: str) -> np.ndarray:
    rng = np.random.default_rng(zlib.crc32(seed.encode()))  # as `scenes.scene` places it
    hand = scenes.held_up(scenes.with_sleeve(cv2.imread(str(photo), scenes.AS_STORED), rng), rng)
    return np.uint8(255 * hand[..., 3].clip(0, 1))


def _spread(photo: Path) -> float:
    return float(np.log(float(photo.stem.partition("_")[2])))


def _sharpness(photo: Path) -> float:
    return cv2.Laplacian(cv2.imread(str(photo), cv2.IMREAD_REDUCED_GRAYSCALE_2), cv2.CV_32F).var()


def as_jpeg(frame: np.ndarray, rng: np.random.Generator) -> bytes:
    """With a hand's tremor, so that no two files are equal."""
    shift = np.column_stack([np.eye(2), rng.uniform(-TREMOR, TREMOR, 2).round()])
    moved = cv2.warpAffine(frame, shift, frame.shape[1::-1], None, 0, cv2.BORDER_REPLICATE)
    return cv2.imencode(".jpg", moved, [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes()


def _follower(rng: np.random.Generator) -> Follower:
    return Follower(lambda: rng.uniform(0.25, 0.9), lambda: rng.uniform(0.3, 0.8), rng.integers(2))


def person(hand: Performer, rng: np.random.Generator) -> Camera:
    follower, reaches = _follower(rng), hand.spreads - hand.spreads[0]
    # With no photo on the way, the person would be two prints.
    has_between = [(abs(reaches / each - 0.5) < 0.3).any() for each in reaches[1:-1]]
    reach = rng.choice([*reaches[1:-1][has_between & (reaches[1:-1] >= LEAST_REACH)], reaches[-1]])
    return lambda prompt, at: hand.frames[
        abs(reaches - reach * follower.spread(prompt, at)).argmin()
    ]


def _warped(frame: np.ndarray, nod: float, turn: float, curl: float) -> np.ndarray:
    """The frame as a print, tilted by so many degrees each way and curled by so many radians."""
    across = np.linspace(-2, 2, WIDTH)
    source = np.arcsin(np.clip(across * curl / 2, -1, 1)) / curl
    grid = np.meshgrid((source + 1) * (WIDTH - 1) / 2, np.arange(HEIGHT))
    curled = cv2.remap(frame, *np.float32(grid), cv2.INTER_LINEAR)
    pose, middle = cv2.Rodrigues(np.radians([nod, turn, 0.0]))[0][:, :2], np.divide(SIZE, 2)
    camera = np.array([[900, 0, middle[0]], [0, 900, middle[1]], [0, 0, 1]])
    placed = np.column_stack([pose, (0, 0, 900) - pose @ middle])
    return cv2.warpPerspective(curled, camera @ placed, SIZE)


def _sheet(hand: Performer, pose: int, is_cut_out: bool, *bends: float) -> np.ndarray:
    """A print with its own background, or one that is cut out, in front of a room that stays."""
    opacity = hand.opacities[pose] if is_cut_out else np.full((HEIGHT, WIDTH), 255, np.uint8)
    share = _warped(opacity, *bends) / np.float32(255)
    return cv2.blendLinear(_warped(hand.frames[pose], *bends), hand.room, share, 1 - share)


def one_print(hand: Performer, rng: np.random.Generator) -> Camera:
    """On cue it is tilted and curled, so that its fingers seem to close and spread."""
    sheet, follower = (hand, rng.integers(len(hand.frames)), rng.random() < 0.5), _follower(rng)
    nod, turn, curl = rng.uniform(15, 40), rng.uniform(-25, 25), rng.uniform(0.1, 1.4)
    shares = np.linspace(0, 1, 7)
    held = [_sheet(*sheet, nod * (2 * s - 1), turn * s, 0.01 + curl * (1 - s)) for s in shares]
    return lambda prompt, at: held[abs(shares - follower.spread(prompt, at)).argmin()]


def two_prints(hand: Performer, rng: np.random.Generator) -> Camera:
    """Swapped on cue between two frames. They shake, or sway once in one to three seconds."""
    follower, most = _follower(rng), rng.uniform((5, 0, 0), (25, 20, 0.8))
    is_shaking, period = rng.random() < 0.5, rng.uniform(1, 3)
    leans, is_cut_out = np.linspace(-1, 1, 5), rng.random() < 0.5
    bends = [(*(lean * most[:2]), 0.01 + most[2] * (1 - lean) / 2) for lean in leans]
    held = [[_sheet(hand, pose, is_cut_out, *each) for each in bends] for pose in (0, -1)]

    def camera(prompt: str, at: float) -> np.ndarray:
        lean = rng.uniform(-1, 1) if is_shaking else np.sin(2 * np.pi * at / period)
        return held[round(follower.spread(prompt, at))][abs(leans - lean).argmin()]

    return camera


def helped_print(hand: Performer, helper: Performer, rng: np.random.Generator) -> Camera:
    """Another hand does the moves. The print is beside it, or covers it in one pose."""
    moves, sheet, is_beside = person(helper, rng), hand.frames[-1], rng.random() < 0.5

    def camera(prompt: str, at: float) -> np.ndarray:
        frame = moves(prompt, at)
        if is_beside:
            return np.hstack([sheet[:, 200:-200], frame[:, 200:-200]])
        return sheet if frame is helper.frames[-1] or at < 0.3 else frame

    return camera


def still_hand(frames: list[np.ndarray], rng: np.random.Generator) -> Camera:
    """The camera circles it, one way or the other as the prompts change."""
    follower, first = _follower(rng), rng.integers(len(frames))
    span = rng.integers(3, 9)
    return lambda p, at: frames[(first + round(span * follower.spread(p, at))) % len(frames)]


def recording(film: list[tuple[float, np.ndarray]]) -> Camera:
    """Played in a loop, whatever is asked."""
    times = [at for at, _ in film]
    return lambda _, at: film[np.searchsorted(times, at % times[-1])][1]
