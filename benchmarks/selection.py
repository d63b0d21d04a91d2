"""Feature selection against the usual wrapper, a KNeighborsClassifier fitted for each mask.

    python benchmarks/selection.py [DATA]

The problem is the paper's: 80 EiFi features of 40 fingers, 80 references and 40 validation
probes. The images are DATA's, or synthetic. Times are processor time on one thread. Needs the
`benchmarks` extra.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from niapy.algorithms.basic import GreyWolfOptimizer
from niapy.problems import SelectionProblem
from niapy.task import Task
from sklearn.model_selection import PredefinedSplit
from sklearn.neighbors import KNeighborsClassifier
from threadpoolctl import threadpool_limits

from knuckleid.evaluation.acquisition import Survey
from knuckleid.evaluation.dataset import read_dataset
from knuckleid.evaluation.paper.bench import Bench, read_pixels
from knuckleid.evaluation.paper.fingers import FINGERS, TEST, TRAIN, choose_fingers
from knuckleid.recognition.selection import GWO, MMBOA, NeighbourFitness
from knuckleid.recognition.selection.estimators import FEATURE_COST
from knuckleid.recognition.selection.search import KEEP, POPULATION
from knuckleid.recognition.selection.wolves import EVALUATIONS
from knuckleid.recognition.synthetic import synthetic_image

POPULATIONS = 20
REPEATS = 3


class Wrapper(SelectionProblem):
    """The usual wrapper, as a niapy problem. One split, since that is all that ours is given."""

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench.n_features, lower=0, upper=1)
        rows, labels = bench.train
        self.references = rows[~bench.is_unseen], labels[~bench.is_unseen]
        self.probes = rows[bench.is_unseen], labels[bench.is_unseen]

    def accuracy(self, mask: np.ndarray) -> float:
        (references, known), (probes, expected) = self.references, self.probes
        classifier = KNeighborsClassifier(1).fit(references[:, mask], known)
        return classifier.score(probes[:, mask], expected)

    def _evaluate(self, position: np.ndarray) -> float:
        mask = position > KEEP
        return 1 - self.accuracy(mask) + FEATURE_COST * mask.mean() if mask.any() else 1.0


def timed(work: Callable[[], Any], repeats: int = REPEATS) -> tuple[float, Any]:
    times = []
    for _ in range(repeats):
        started = time.process_time()
        result = work()
        times.append(time.process_time() - started)
    return min(times), result


def load_bench(data: Path) -> Bench:
    dataset = read_dataset(data)
    fingers = choose_fingers(dataset, Survey(), TRAIN + TEST + 2, lambda stage, done: None)
    return Bench(read_pixels(dataset, fingers), fingers, for_selection=True)


def synthetic_bench() -> Bench:
    with TemporaryDirectory() as folder:
        for finger, shot in np.ndindex(FINGERS, TRAIN + TEST):
            Path(folder, f"{finger}_{shot}.png").write_bytes(synthetic_image(finger, shot))
        return load_bench(Path(folder))


def compare_masks(wrapper: Wrapper) -> None:
    populations = (
        np.random.default_rng(0).random((POPULATIONS, POPULATION, wrapper.dimension)) > KEEP
    )
    masks = np.concatenate(populations)
    fitness = NeighbourFitness(wrapper.references, wrapper.probes)
    ours, found = timed(lambda: np.concatenate([fitness.accuracies(it) for it in populations]))
    theirs, expected = timed(lambda: [wrapper.accuracy(mask) for mask in masks])
    print(f"One mask: {ours / len(masks) * 1e6:.1f} us, wrapper {theirs / len(masks) * 1e6:.0f} us")
    print(f"  {theirs / ours:.0f}x faster")
    print(f"  the same accuracy for {(found == expected).sum()} of {len(masks)} masks")


def compare_runs(bench: Bench, wrapper: Wrapper) -> None:
    rival = GreyWolfOptimizer(POPULATION, seed=0)
    theirs, (_, cost) = timed(lambda: rival.run(Task(wrapper, max_evals=EVALUATIONS)), repeats=1)
    print(f"niapy's GWO: {theirs:.1f} s for {EVALUATIONS} evaluations, cost {cost:.4f}")
    cv = PredefinedSplit(np.where(bench.is_unseen, 0, -1))
    for selector in GWO(cv=cv, random_state=0), MMBOA(cv=cv, random_state=0):
        ours, fitted = timed(lambda selector=selector: selector.fit(*bench.train))
        print(
            f"{type(fitted).__name__}: {ours:.3f} s for {fitted.n_evaluations_} evaluations, "
            f"cost {fitted.cost_:.4f}\n  {theirs / ours:.0f}x faster"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?")
    data = parser.parse_args().data
    bench = load_bench(data) if data else synthetic_bench()
    with threadpool_limits(1):
        compare_masks(Wrapper(bench))
        compare_runs(bench, Wrapper(bench))


if __name__ == "__main__":
    main()
