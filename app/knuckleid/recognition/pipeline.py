"""The whole way from a request's files to a decision. Start reading here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from knuckleid.errors import ImageTooLargeError, UnreadableImageError
from knuckleid.recognition.capture.reading import Capture, capture
from knuckleid.recognition.capture.retake import Retake
from knuckleid.recognition.features.probe import Probe
from knuckleid.recognition.matching.decision import MatchResult
from knuckleid.recognition.matching.matcher import Matcher


@dataclass(frozen=True)
class Shot:
    """One of a request's files, captured."""

    position: int  # among the files
    capture: Capture
    probes: Sequence[Probe]  # one for each of its knuckles


@dataclass(frozen=True)
class Recognition:
    shots: Sequence[Shot]  # the usable ones
    result: MatchResult | Retake


def recognise(
    files: Sequence[bytes],
    matcher: Matcher,
    rate: float,
    claimed: int | None = None,
    on_captured: Callable[[], None] = lambda: None,
) -> Recognition:
    """Identify among all of the matcher's subjects, or verify the claimed one.

    `rate` is the promised false-accept rate.
    """
    # Decode, find the knuckles, cut their crops and judge their quality.
    shots = read_shots(files)
    on_captured()
    usable = [shot for shot in shots if shot.probes]
    if not usable and (retake := shots[0].capture.retake):
        return Recognition((), retake)
    probes = [shot.probes for shot in usable]
    # Shortlist by EiFi, confirm elastically, fuse the fingers, and hold the best to the threshold.
    if claimed is None:
        return Recognition(usable, matcher.identify(probes, rate))
    return Recognition(usable, matcher.verify(probes, claimed, rate))


def read_shots(files: Sequence[bytes]) -> list[Shot]:
    """Repeats are left out: the same image twice is no more evidence than once."""
    shots: dict[bytes, Shot] = {}
    for position, content in enumerate(files):
        shot = read_shot(position, content)
        shots.setdefault(shot.capture.digest or b"%d" % position, shot)
    return list(shots.values())


def read_shot(position: int, content: bytes) -> Shot:
    try:
        found = capture(content)
    except (UnreadableImageError, ImageTooLargeError) as error:
        error.image = position
        raise
    return Shot(position, found, [Probe(knuckle.crop) for knuckle in found.knuckles])
