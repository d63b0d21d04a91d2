"""The paper's matcher: normalised pixels, EiFi, a mask, and the Euclidean nearest neighbour."""

from collections.abc import Sequence

import cv2
import numpy as np
from scipy.spatial.distance import cdist
from sklearn.preprocessing import normalize

from knuckleid.evaluation.acquisition import read_file
from knuckleid.evaluation.dataset import Dataset, Indices
from knuckleid.evaluation.paper.fingers import TRAIN, FingerImages
from knuckleid.evaluation.paper.measures import Matching, Measures, measure
from knuckleid.evaluation.rates import Values
from knuckleid.recognition.arrays import Mask
from knuckleid.recognition.capture.images import read_picture, to_grey
from knuckleid.recognition.eifi import EiFi

SIZE = 220, 110  # of PolyU's crops; other sizes are resampled to it
# The paper inverts the within-class scatter, which is singular for pixels, and names no remedy.
SHRINKAGE = 0.1
FEATURES_PER_FINGER = 2  # table 4

Pixels = dict[int, Values]  # image -> one row of zero mean and unit length


def read_pixels(dataset: Dataset, fingers: Sequence[FingerImages]) -> Pixels:
    pixels = {}
    for image in np.concatenate([part for finger in fingers for part in finger]):
        grey = to_grey(read_picture(read_file(dataset.paths[image])).pixels)
        lying = np.rot90(grey) if grey.shape[0] > grey.shape[1] else grey
        row = cv2.resize(lying, SIZE, interpolation=cv2.INTER_AREA).reshape(1, -1).astype(float)
        pixels[image] = normalize(row - row.mean())[0]
    return pixels


class Bench:
    """The fingers' features, with `eigen_share` of them Eigen and the rest Fisher.

    On the images that LDA was fitted on, nearly every mask is perfect. So `for_selection` keeps
    each finger's last training image from the fit. All three are references either way.
    """

    def __init__(
        self,
        pixels: Pixels,
        fingers: Sequence[FingerImages],
        eigen_share: float = 0.5,
        for_selection: bool = False,
        shrinkage: float = SHRINKAGE,
    ) -> None:
        def rows(images: Sequence[Indices]) -> tuple[Values, Indices]:
            owners = np.repeat(np.arange(len(images)), [len(own) for own in images])
            stacked = np.array([pixels[image] for image in np.concatenate(images)])
            return stacked.reshape(len(owners), np.prod(SIZE)), owners

        fitted_on = TRAIN - 1 if for_selection else TRAIN
        total = FEATURES_PER_FINGER * len(fingers)
        n_eigen = round(eigen_share * total)
        eifi = EiFi(n_eigen, total - n_eigen, n_components=total, whitening=0, shrinkage=shrinkage)
        eifi.fit(*rows([finger.train[:fitted_on] for finger in fingers]))
        self.train, self._test, self._second_visit = (
            ((part - eifi.mean_) @ eifi.components_.T, owners)
            for part, owners in map(rows, zip(*fingers, strict=True))
        )
        self.n_eigen, self.n_features = eifi.n_eigen_, len(eifi.components_)
        self.is_unseen = np.tile(np.arange(TRAIN) >= fitted_on, len(fingers))  # of `train`

    def measure(self, mask: Mask | None = None) -> Measures:
        kept = np.ones(self.n_features, bool) if mask is None else mask
        test, second_visit = (self._match(*it, kept) for it in (self._test, self._second_visit))
        return measure(int(kept.sum()), test, second_visit)

    def _match(self, probes: Values, owners: Indices, mask: Mask) -> Matching:
        references, _ = self.train
        distances = cdist(probes[:, mask], references[:, mask])
        scores = -distances.reshape(len(probes), len(references) // TRAIN, TRAIN).min(axis=2)
        return Matching(scores, owners, scores.argmax(axis=1) == owners)
