"""From all samples to the few that are worth confirming: nearest by EiFi, then a coarse screen."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Protocol, TypeVar

import numpy as np

from knuckleid.recognition.features.model import FeatureModel
from knuckleid.recognition.features.probe import TURNS, Probe
from knuckleid.recognition.features.tiles import Words
from knuckleid.recognition.matching.index import Samples


@dataclass(frozen=True)
class Screening:
    """Which samples get past the cheap steps."""

    promising_gain: float = 3.0  # nearly all true matches reach this, and hardly any stranger
    promising_hand_score: float = 8.0  # likewise, as a score of the coarse maps alone
    most_finalists: int = 8  # bounds the time of a search among look-alikes
    prefilter_words: int = 16  # the prefilter compares the first 64 features alone
    prefilter_share: int = 16  # and passes one sample in so many
    fewest_prefiltered: int = 128  # if that leaves enough to be worth a second pass


SCREENING = Screening()


class Round(NamedTuple):
    turns: int  # the first so many are searched, both ways up
    shortlist: int  # the nearest so many samples are screened
    hands: int  # or so many hands
    samples: int  # the best so many are confirmed, promising or not
    subjects: int  # and more, until so many subjects are among them
    prefilters: bool = False  # which is over twice as quick, and may lose a faint match


# The quick round settles nearly every true match. Strangers and hard cases get the wide one too.
QUICK = Round(turns=1, shortlist=8, hands=4, samples=1, subjects=1, prefilters=True)
WIDE = Round(turns=len(TURNS), shortlist=96, hands=32, samples=2, subjects=2)
ROUNDS = (QUICK, WIDE)
# Enough for the few samples that arrived while a search of all the others ran.
BRIEF = Round(turns=len(TURNS), shortlist=12, hands=4, samples=1, subjects=1)


class Entry(NamedTuple):
    subject: int
    sample_id: int
    pose: int


def shortlist(model: FeatureModel, probe: Probe, samples: Samples, round_: Round) -> list[Entry]:
    """The nearest neighbours over all shifts, each in its nearest pose.

    A gallery that does not fill the list leaves room for each sample's next poses.
    """
    near, nearness = _nearest_samples(model, probe, samples, round_)
    ranked_poses = np.argsort(-nearness, axis=0)[: round_.shortlist // max(len(near), 1)]
    subjects, ids = near.subjects.tolist(), near.ids.tolist()
    return [entry for poses in ranked_poses.tolist() for entry in map(Entry, subjects, ids, poses)]


def _nearest_samples(
    model: FeatureModel, probe: Probe, samples: Samples, round_: Round
) -> tuple[Samples, Words]:
    """And how near each is to each pose: (poses, samples)."""
    if not len(samples):
        return samples, np.empty((1, 0), np.int32)
    queries = [probe.queries(model, turn) for turn in TURNS[: round_.turns]]
    passing = len(samples) // SCREENING.prefilter_share
    if round_.prefilters and passing >= SCREENING.fewest_prefiltered:
        short = [each[: SCREENING.prefilter_words] for each in queries]
        samples, _ = _nearest(short, samples, passing, is_upright=bool(probe.position))
    count = min(round_.shortlist, len(samples))
    return _nearest(queries, samples, count, is_upright=bool(probe.position))


def _nearest(
    queries: list[Words], samples: Samples, count: int, is_upright: bool
) -> tuple[Samples, Words]:
    nearness = np.vstack([samples.similarities(each) for each in queries])
    rows = np.argpartition(nearness[:: 1 + is_upright].max(axis=0), -count)[-count:]
    return samples.take(rows), nearness[:, rows]


class Listed(Protocol):
    @property
    def subject(self) -> int: ...


Finalist = TypeVar("Finalist", bound=Listed)


def finalists(
    screened: Iterable[tuple[float, Finalist]], round_: Round, promising: float
) -> list[Finalist]:
    """The best few, and each other promising subject's best, so that a rival is seen."""
    chosen: list[Finalist] = []
    for gain, entry in sorted(screened, key=lambda each: -each[0]):
        subjects = {each.subject for each in chosen}
        is_wanted = gain >= promising or len(subjects) < round_.subjects
        is_rival = is_wanted and entry.subject not in subjects
        if len(chosen) < (SCREENING.most_finalists if is_rival else round_.samples):
            chosen.append(entry)
    return chosen
