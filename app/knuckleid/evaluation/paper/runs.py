"""Repeated runs of the two selectors at equal budgets, and the test that compares them."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
from scipy import stats
from sklearn.model_selection import PredefinedSplit

from knuckleid.evaluation.paper.bench import Bench
from knuckleid.evaluation.paper.measures import Means, Measures, average
from knuckleid.evaluation.paper.published import PairedTest
from knuckleid.recognition.selection import GWO, MMBOA
from knuckleid.recognition.selection.magnetotaxis import GENERATIONS

SIGNIFICANCE = 0.05

Seeds = Callable[[str], Iterator[int]]  # the same for every race; shows progress under this name


@dataclass(frozen=True)
class MeasuredRun(Measures):
    seed: int | None
    evaluations: int
    mean_best_fitness: float  # the best so far, averaged over the generations
    mask: list[bool]


@dataclass
class Series:
    """One selector's runs. The time is kept apart, as the one thing that a seed does not fix."""

    runs: list[MeasuredRun] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)

    def add(self, bench: Bench, selector: MMBOA | GWO) -> MeasuredRun:
        started = time.process_time()
        selector.fit(*bench.train)
        self.seconds.append(time.process_time() - started)
        run = MeasuredRun(
            **asdict(bench.measure(selector.support_)),
            seed=selector.random_state,
            evaluations=selector.n_evaluations_,
            mean_best_fitness=1 - float(np.mean(selector.convergence_)),
            mask=selector.support_.tolist(),
        )
        self.runs.append(run)
        return run


def race(
    bench: Bench, seeds: Iterator[int], generations: int = GENERATIONS, feature_cost: float = 0
) -> dict[str, Series]:
    """Fitness is accuracy on the training images that EiFi has not seen, or else leave-one-out."""
    cv = PredefinedSplit(np.where(bench.is_unseen, 0, -1)) if bench.is_unseen.any() else None
    options: dict[str, Any] = {"cv": cv, "feature_cost": feature_cost}
    bacteria, wolves = Series(), Series()
    for seed in seeds:
        run = bacteria.add(bench, MMBOA(generations, random_state=seed, **options))
        wolves.add(bench, GWO(run.evaluations, random_state=seed, **options))
    return {"mmboa": bacteria, "gwo": wolves}


def means(selectors: dict[str, Series]) -> Means:
    return {name: average(series.runs) for name, series in selectors.items()}


def paired_test(mmboa: Sequence[float], gwo: Sequence[float]) -> PairedTest:
    df = len(mmboa) - 1
    test = stats.ttest_rel(mmboa, gwo) if _varies(np.subtract(mmboa, gwo).tolist()) else None
    return PairedTest(
        mmboa_mean=float(np.mean(mmboa)),
        gwo_mean=float(np.mean(gwo)),
        mmboa_variance=float(np.var(mmboa, ddof=1)),
        gwo_variance=float(np.var(gwo, ddof=1)),
        observations=len(mmboa),
        pearson=np.corrcoef(mmboa, gwo)[0, 1] if _varies(mmboa) and _varies(gwo) else None,
        df=df,
        t=test.statistic if test else None,
        p_one_tail=test.pvalue / 2 if test else None,
        t_critical_one_tail=stats.t.isf(SIGNIFICANCE, df),
        p_two_tail=test.pvalue if test else None,
        t_critical_two_tail=stats.t.isf(SIGNIFICANCE / 2, df),
    )


def _varies(values: Sequence[float]) -> bool:
    return not np.allclose(values, values[0])
