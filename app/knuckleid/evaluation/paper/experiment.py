"""`knuckleid reproduce` from a folder to the figures."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from knuckleid.evaluation.acquisition import Survey
from knuckleid.evaluation.dataset import Dataset
from knuckleid.evaluation.paper.bench import Bench, read_pixels
from knuckleid.evaluation.paper.controls import pixel_controls, service_control
from knuckleid.evaluation.paper.fingers import choose_fingers
from knuckleid.evaluation.paper.measures import Means
from knuckleid.evaluation.paper.published import TABLE_3, TABLE_4
from knuckleid.evaluation.paper.runs import MeasuredRun, Series, means, paired_test, race
from knuckleid.evaluation.protocol import distinct
from knuckleid.progress import Progress

FORMAT_VERSION = 1
EIGEN_SHARES = {"ei": 1, "fi": 0, "eifi": 0.5}
TESTED = ("accuracy", "rank1", "mean_best_fitness")  # each may be the paper's "best accuracy"


@dataclass(frozen=True)
class Reproduction:
    """As a dictionary, the content of results.json."""

    format_version: int
    seed: int
    train: list[str]
    test: list[str]
    second_visit: list[str]
    unreadable: dict[str, str]
    repeats: list[str]  # images left out because they equal an earlier one of their finger
    methods: Means  # table 2
    by_generations: dict[int, Means]  # table 3
    by_users: dict[int, Means]  # table 4
    t_tests: dict[str, dict[str, float | None]]  # table 7
    controls: dict[str, Means]
    runs: dict[str, list[MeasuredRun]]
    seconds: dict[int, dict[str, float]]  # processor time of a run, by users


def run_reproduction(
    dataset: Dataset, n_runs: int, second_visit_from: int, seed: int, progress: Progress
) -> Reproduction:
    survey = Survey()
    fingers = choose_fingers(dataset, survey, second_visit_from, progress)
    service = service_control(dataset, survey, fingers, seed, progress)
    pixels = read_pixels(dataset, fingers)

    def seeds(stage: str) -> Iterator[int]:
        for done, run_seed in enumerate(np.random.SeedSequence(seed).generate_state(n_runs), 1):
            yield int(run_seed)
            progress(stage, done / n_runs)

    with threadpool_limits(1):  # more threads gain nothing here, and would count as time
        user_counts = [*(count for count in TABLE_4 if count < len(fingers)), len(fingers)]
        benches = {n: Bench(pixels, fingers[:n], for_selection=True) for n in user_counts}
        by_users = {n: race(bench, seeds(f"{n} users")) for n, bench in benches.items()}
        bench, main = benches[len(fingers)], by_users[len(fingers)]
        by_generations = {n: race(bench, seeds(f"{n} generations"), n) for n in TABLE_3}
        unselected = {
            it: Bench(pixels, fingers, share).measure() for it, share in EIGEN_SHARES.items()
        }
        controls = pixel_controls(pixels, fingers, main, seeds) | {"service": {"service": service}}

    train, test, second_visit = (
        [dataset.keys[image] for image in np.concatenate(part)]
        for part in zip(*fingers, strict=True)
    )
    return Reproduction(
        format_version=FORMAT_VERSION,
        seed=seed,
        train=train,
        test=test,
        second_visit=second_visit,
        unreadable={dataset.keys[image]: why for image, why in sorted(survey.unreadable.items())},
        repeats=_repeats(dataset, survey),
        methods=unselected | means(main),
        by_generations={count: means(it) for count, it in by_generations.items()},
        by_users={count: means(it) for count, it in by_users.items()},
        t_tests={figure: _t_test(main, figure) for figure in TESTED},
        controls=controls,
        runs={name: it.runs for name, it in main.items()},
        seconds={count: _seconds(it) for count, it in by_users.items()},
    )


def _seconds(selectors: dict[str, Series]) -> dict[str, float]:
    return {name: float(np.mean(series.seconds)) for name, series in selectors.items()}


def _t_test(selectors: dict[str, Series], figure: str) -> dict[str, float | None]:
    columns = {name: [getattr(run, figure) for run in it.runs] for name, it in selectors.items()}
    return paired_test(**columns)._asdict()


def _repeats(dataset: Dataset, survey: Survey) -> list[str]:
    readable = np.array(sorted(survey.digests))
    return [dataset.keys[it] for it in np.setdiff1d(readable, distinct(dataset, survey, readable))]
