"""Confidence intervals that resample people, since one person's attempts rise and fall together."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.stats import binomtest

from knuckleid.evaluation.dataset import Indices
from knuckleid.evaluation.rates import Values

CONFIDENCE = 0.95
RESAMPLES = 1000


@dataclass(frozen=True)
class Estimate:
    """A rate from 0 to 1, its confidence interval, and how many attempts it rests on."""

    value: float
    low: float
    high: float
    attempts: int


@dataclass(frozen=True)
class People:
    """Whom each attempt involves: who came, and whose sample they met. These may be the same."""

    probe: Indices
    reference: Indices

    def __getitem__(self, rows: NDArray[np.bool_]) -> "People":
        return People(self.probe[rows], self.reference[rows])

    def weights(self, draws: Values) -> Values:
        """How often each attempt occurs in a sample that holds each person `draws` times."""
        others = np.where(self.probe == self.reference, 1, draws[self.reference])
        return np.asarray(draws[self.probe] * others)


class Bootstrap:
    def __init__(self, n_people: int, seed: int) -> None:
        self._n_people = n_people
        self._seed = seed

    def share(self, happened: NDArray[np.bool_], people: People) -> Estimate:
        def statistic(draws: Values) -> list[float]:
            weights = people.weights(draws)
            return [weights[happened].sum() / weights.sum()]

        return self.estimates(statistic, len(happened))[0]

    def estimates(
        self, statistic: Callable[[Values], Sequence[float]], attempts: int
    ) -> list[Estimate]:
        """`statistic` gives some rates from how often each person was drawn."""
        rng = np.random.default_rng(self._seed)
        evenly = np.full(self._n_people, 1 / self._n_people)
        with np.errstate(invalid="ignore"):  # a draw may miss everybody who made an attempt
            resampled = [
                statistic(rng.multinomial(self._n_people, evenly).astype(float))
                for _ in range(RESAMPLES)
            ]
        tail = (1 - CONFIDENCE) / 2
        lows, highs = np.nanquantile(resampled, [tail, 1 - tail], axis=0)
        values = statistic(np.ones(self._n_people))
        return [_widened(*bounds, attempts) for bounds in zip(values, lows, highs, strict=True)]


def _widened(value: float, low: float, high: float, attempts: int) -> Estimate:
    """At least the exact binomial interval: resampling no errors would claim certainty."""
    exact = binomtest(round(value * attempts), attempts).proportion_ci(CONFIDENCE)
    return Estimate(
        float(value), float(min(low, exact.low)), float(max(high, exact.high)), attempts
    )
