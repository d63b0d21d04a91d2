"""Error rates from scores, as ISO/IEC 19795-1 defines them. Higher scores are more alike."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]


@dataclass(frozen=True)
class Curve:
    """Both error rates at each threshold, from accepting everybody to accepting nobody."""

    false_accepts: Values
    false_rejects: Values

    @property
    def crossing(self) -> tuple[float, float]:
        """Both rates where they meet: of the thresholds either side, the one with fewer errors.

        This is the rule of FVC2000 (Maio et al. 2002), which pyeer follows too.
        """
        after = int(np.argmax(self.false_accepts <= self.false_rejects))
        is_exact = self.false_accepts[after] == self.false_rejects[after]
        sides = [after] if is_exact else [after - 1, after]
        return min(((self.false_accepts[at], self.false_rejects[at]) for at in sides), key=sum)

    @property
    def eer(self) -> float:
        return float(np.mean(self.crossing))

    def false_rejects_at(self, false_accepts: float) -> float:
        """At the lowest threshold that lets in no more than this share."""
        return float(self.false_rejects[np.argmax(self.false_accepts <= false_accepts)])


class Scores:
    """Genuine and impostor scores, sorted once so that each resampled curve comes cheaply."""

    def __init__(self, genuine: Values, impostor: Values) -> None:
        thresholds, steps = np.unique(np.append(genuine, impostor), return_inverse=True)
        self._n_thresholds = len(thresholds)
        self._genuine, self._impostor = np.split(steps, [len(genuine)])

    def curve(
        self, genuine_weights: Values | None = None, impostor_weights: Values | None = None
    ) -> Curve:
        genuine_below = self._count_below(self._genuine, genuine_weights)
        impostor_below = self._count_below(self._impostor, impostor_weights)
        impostors = impostor_below[-1]
        return Curve((impostors - impostor_below) / impostors, genuine_below / genuine_below[-1])

    def _count_below(self, steps: NDArray[np.intp], weights: Values | None) -> Values:
        return np.append(0.0, np.bincount(steps, weights, self._n_thresholds).cumsum())
