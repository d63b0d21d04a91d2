"""The searches as scikit-learn selectors, wrapped around Euclidean 1-NN."""

from abc import abstractmethod
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.model_selection import check_cv
from sklearn.utils import Tags, check_random_state, check_scalar
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from knuckleid.recognition.arrays import Mask, Matrix
from knuckleid.recognition.selection.fitness import Labels, NeighbourFitness
from knuckleid.recognition.selection.magnetotaxis import GENERATIONS, PUBLISHED, Magnetism, mmboa
from knuckleid.recognition.selection.search import POPULATION, Fitness, Selection, SelectionProblem
from knuckleid.recognition.selection.wolves import EVALUATIONS, gwo

# Small enough that, below a thousand probes, it only decides between equally accurate masks.
FEATURE_COST = 0.001


class _Selector(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    population: int
    max_features: int | None
    feature_cost: float
    cv: Any
    random_state: int | None

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        check_scalar(self.population, "population", Integral, min_val=2)
        check_scalar(self.feature_cost, "feature_cost", Real, min_val=0)
        if self.max_features is not None:
            check_scalar(self.max_features, "max_features", Integral, min_val=1)
        rows, labels = validate_data(self, X, y, ensure_min_samples=2)
        check_classification_targets(labels)
        classes = np.unique(labels, return_inverse=True)[1]
        problem = SelectionProblem(self._fitness(rows, classes), rows.shape[1], self.max_features)
        found = self._search(problem, check_random_state(self.random_state).randint(2**31 - 1))
        self.support_, self.cost_ = found.mask, found.cost
        self.convergence_, self.n_evaluations_ = found.convergence, found.evaluations
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    @abstractmethod
    def _search(self, problem: SelectionProblem, seed: int) -> Selection: ...

    def _fitness(self, rows: Matrix, labels: Labels) -> Fitness:
        if self.cv is None:
            return NeighbourFitness((rows, labels), feature_cost=self.feature_cost)
        folds = [
            NeighbourFitness((rows[fit], labels[fit]), (rows[out], labels[out]), self.feature_cost)
            for fit, out in check_cv(self.cv, labels, classifier=True).split(rows, labels)
        ]
        return lambda masks: np.mean([fold(masks) for fold in folds], axis=0)

    def _get_support_mask(self) -> Mask:
        check_is_fitted(self)
        return self.support_


class MMBOA(_Selector):
    """Select features with MMBOA_mr. The defaults are the published parameters.

    Parameters
    ----------
    generations, population, c1, c2, mp, field
        As in the paper's table 1, where `field` is B.
    max_features
        Keep at most so many.
    feature_cost
        A mask costs its error rate plus this times the share of features that it keeps.
    cv
        How the error rate is measured: anything that `check_cv` takes, or None for leave-one-out.

    Attributes
    ----------
    support_, cost_
        The best mask, and its cost.
    convergence_, n_evaluations_
        The best cost after each generation, and how many masks were scored.
    """

    def __init__(
        self,
        generations: int = GENERATIONS,
        *,
        population: int = POPULATION,
        c1: float = PUBLISHED.c1,
        c2: float = PUBLISHED.c2,
        mp: float = PUBLISHED.mp,
        field: float = PUBLISHED.field,
        max_features: int | None = None,
        feature_cost: float = FEATURE_COST,
        cv: Any = None,
        random_state: int | None = None,
    ) -> None:
        self.generations = generations
        self.population = population
        self.c1 = c1
        self.c2 = c2
        self.mp = mp
        self.field = field
        self.max_features = max_features
        self.feature_cost = feature_cost
        self.cv = cv
        self.random_state = random_state

    def _search(self, problem: SelectionProblem, seed: int) -> Selection:
        check_scalar(self.generations, "generations", Integral, min_val=1)
        magnetism = Magnetism(self.c1, self.c2, self.mp, self.field)
        return mmboa(
            problem, self.generations, population=self.population, magnetism=magnetism, seed=seed
        )


class GWO(_Selector):
    """Select features with the binary grey wolf optimiser, scoring `evaluations` masks in all.

    The other parameters, and the attributes, are those of `MMBOA`.
    """

    def __init__(
        self,
        evaluations: int = EVALUATIONS,
        *,
        population: int = POPULATION,
        max_features: int | None = None,
        feature_cost: float = FEATURE_COST,
        cv: Any = None,
        random_state: int | None = None,
    ) -> None:
        self.evaluations = evaluations
        self.population = population
        self.max_features = max_features
        self.feature_cost = feature_cost
        self.cv = cv
        self.random_state = random_state

    def _search(self, problem: SelectionProblem, seed: int) -> Selection:
        check_scalar(self.evaluations, "evaluations", Integral, min_val=1)
        return gwo(problem, self.evaluations, population=self.population, seed=seed)
