"""The paper's FAR, FRR, EER and "accuracy", beside the rank-1 rate that it does not give."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from knuckleid.evaluation.dataset import Indices
from knuckleid.evaluation.rates import Scores, Values


class Matching(NamedTuple):
    """How some probes fared."""

    scores: Values  # (probes, fingers): against the nearest of each finger's training images
    owners: Indices  # each probe's finger
    is_first: NDArray[np.bool_]  # whether that finger was ranked first

    def crossing(self) -> tuple[float, float]:
        is_own = self.owners[:, None] == np.arange(self.scores.shape[1])
        return Scores(self.scores[is_own], self.scores[~is_own]).curve().crossing


@dataclass(frozen=True)
class Measures:
    """Rates from 0 to 1. Those of the second visit are None if the data has none."""

    features: float
    far: float
    frr: float
    eer: float
    accuracy: float  # the paper's: 1 - (FAR + FRR) / 2
    rank1: float
    second_visit_eer: float | None
    second_visit_rank1: float | None


Means = dict[str, Measures]  # by method; for a selector, the mean of its runs


def measure(features: int, test: Matching, second_visit: Matching) -> Measures:
    far, frr = test.crossing()
    has_second = len(second_visit.owners) > 0
    return Measures(
        features=features,
        far=far,
        frr=frr,
        eer=(far + frr) / 2,
        accuracy=1 - (far + frr) / 2,
        rank1=test.is_first.mean(),
        second_visit_eer=sum(second_visit.crossing()) / 2 if has_second else None,
        second_visit_rank1=second_visit.is_first.mean() if has_second else None,
    )


def average(runs: Sequence[Measures]) -> Measures:
    columns = {it.name: [getattr(run, it.name) for run in runs] for it in fields(Measures)}
    means: dict[str, Any] = {
        key: None if None in it else np.mean(it) for key, it in columns.items()
    }
    return Measures(**means)
