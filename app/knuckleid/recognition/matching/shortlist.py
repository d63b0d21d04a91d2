"""From all samples to the few that are worth confirming: nearest by EiFi, then a coarse screen."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knuckleid.recognition.features.model import FeatureModel
from knuckleid.recognition.features.probe import TURNS, Probe
from knuckleid.recognition.features.tiles import Words
from knuckleid.recognition.matching.index import Samples, similarities


@dataclass(frozen=True)
class Screening:
    """Which samples get past the cheap steps."""

    promising_gain: float = 3.0  # nearly all true matches reach this, and hardly any stranger
    most_finalists: int = 8  # bounds the time of a search among look-alikes
    prefilter_words: int = 16  # the prefilter compares the first 64 features alone
    prefilter_share: int = 16  # and passes one sample in so many
    fewest_prefiltered: int = 128  # if that leaves enough to be worth a second pass


SCREENING = Screening()


class Round(NamedTuple):
    turns: int  # the first so many are searched, both ways up
    shortlist: int  # the nearest so many samples are screened
    samples: int  # the best so many are confirmed, promising or not
    subjects: int  # and more, until so many subjects are among them
    prefilters: bool = False  # which is over twice as quick, and may lose a faint match


# The quick round settles nearly every true match. Strangers and hard cases get the wide one too.
QUICK = Round(turns=1, shortlist=8, samples=1, subjects=1, prefilters=True)
WIDE = Round(turns=len(TURNS), shortlist=96, samples=2, subjects=2)
ROUNDS = (QUICK, WIDE)
# Enough for the few samples that arrived while a search of all the others ran.
BRIEF = Round(turns=len(TURNS), shortlist=12, samples=1, subjects=1)


class Entry(NamedTuple):
    subject: int
    sample_id: int
    pose: int


def shortlist(model: FeatureModel, probe: Probe, samples: Samples, round_: Round) -> list[Entry]:
    """The nearest neighbours over all shifts, each in its nearest pose.

    A gallery that does not fill the list leaves room for each sample's next poses.
    """
    if not (count := min(round_.shortlist, len(samples.ids))):
        return []
    queries = [probe.queries(model, turn) for turn in TURNS[: round_.turns]]
    if (
        round_.prefilters
        and (passing := len(samples.ids) // SCREENING.prefilter_share)
        >= SCREENING.fewest_prefiltered
    ):
        rows, _ = _nearest(
            [each[: SCREENING.prefilter_words] for each in queries], samples, passing
        )
        samples = samples.take(rows)
    rows, nearness = _nearest(queries, samples, count)
    ranked_poses = np.argsort(-nearness, axis=0)[: round_.shortlist // count]
    subjects, ids = samples.subjects[rows].tolist(), samples.ids[rows].tolist()
    return [entry for poses in ranked_poses.tolist() for entry in map(Entry, subjects, ids, poses)]


def _nearest(queries: list[Words], samples: Samples, count: int) -> tuple[NDArray[np.intp], Words]:
    """The rows of so many samples, and how near each is to each pose."""
    nearness = np.vstack([similarities(each, samples.vectors) for each in queries])
    rows = np.argpartition(nearness.max(axis=0), -count)[-count:]
    return rows, nearness[:, rows]


def finalists(screened: Iterable[tuple[float, Entry]], round_: Round) -> list[Entry]:
    """The best few samples, and each other promising subject's best, so that a rival is seen."""
    chosen: dict[int, Entry] = {}
    for gain, entry in sorted(screened, reverse=True):
        subjects = {each.subject for each in chosen.values()}
        is_wanted = gain >= SCREENING.promising_gain or len(subjects) < round_.subjects
        is_rival = is_wanted and entry.subject not in subjects
        if len(chosen) < (SCREENING.most_finalists if is_rival else round_.samples):
            chosen.setdefault(entry.sample_id, entry)
    return list(chosen.values())
