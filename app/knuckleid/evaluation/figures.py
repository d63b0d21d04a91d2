"""From the outcome of every attempt to error rates with confidence intervals."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from knuckleid.evaluation.dataset import Indices
from knuckleid.evaluation.experiment import Contest, Experiment
from knuckleid.evaluation.intervals import Bootstrap, Estimate, People
from knuckleid.evaluation.rates import Scores, Values
from knuckleid.evaluation.results import Data, Promise, Results, TradeOff
from knuckleid.evaluation.trials import NO_SCORE, NOBODY, RANKS, Trial
from knuckleid.recognition.matching.decision import IDENTIFY_RATE, VERIFY_RATE

FORMAT_VERSION = 1
FIXED_RATES = (1e-1, 1e-2, 1e-3, 1e-4)


@dataclass(frozen=True)
class Half:
    """The genuine or the impostor half of a contest."""

    scores: Values
    people: People

    def take(self, rows: NDArray[np.bool_]) -> "Half":
        return Half(self.scores[rows], self.people[rows])


def measure(experiment: Experiment) -> Results:
    return _Figures(experiment).results()


def open_set_scores(contest: Contest) -> tuple[Values, Values]:
    """A member who is not ranked first is turned away or misnamed, whatever the threshold."""
    genuine = contest.genuine
    return np.where(genuine.ranks == 1, genuine.scores, NO_SCORE), contest.impostor.scores


def is_enrolled(experiment: Experiment, trial: Trial) -> NDArray[np.bool_]:
    return np.isin(experiment.dataset.subject_of[trial.images], experiment.site.subjects)


class _Figures:
    def __init__(self, experiment: Experiment) -> None:
        self._experiment = experiment
        self._subject_of = experiment.dataset.subject_of
        self._person_of = experiment.dataset.person_of
        self._bootstrap = Bootstrap(experiment.dataset.n_people, experiment.protocol.seed)

    def results(self) -> Results:
        it = self._experiment
        applicants = np.unique(self._subject_of[it.split.references])
        is_turned_down = ~np.isin(applicants, it.site.subjects)
        is_refused = np.isin(it.split.probes, list(it.survey.refused))
        pairs = [self._side(trial, self._subject_of[trial.targets]) for trial in it.pairs]
        claims = [self._side(trial, trial.targets) for trial in it.claims]
        open_set, open_set_of_enrolled = self._open_set()
        promises = [
            self._promise("identify", size, IDENTIFY_RATE, contest, self._people(contest.impostor))
            for size, contest in it.open_sets.items()
        ]
        return Results(
            format_version=FORMAT_VERSION,
            protocol=it.protocol,
            data=self._data(applicants[is_turned_down]),
            is_trained=it.site.is_trained,
            features_selected=it.site.model.features_selected,
            failure_to_enrol=self._share(is_turned_down, applicants),
            failure_to_acquire=self._share(is_refused, self._subject_of[it.split.probes]),
            rank1=self._share(it.closed_set.ranks == 1, self._subject_of[it.closed_set.images]),
            cmc=[float((it.closed_set.ranks <= rank).mean()) for rank in range(1, RANKS + 1)],
            per_pair=self._trade_off(*pairs),
            per_pair_without_refusals=self._without_refusals(pairs),
            per_best_sample=self._trade_off(*claims),
            per_best_sample_without_refusals=self._without_refusals(claims),
            open_set=open_set,
            open_set_of_enrolled=open_set_of_enrolled,
            promises=[
                *promises,
                self._promise("verify", 1, VERIFY_RATE, it.claims, claims[1].people),
            ],
        )

    def _data(self, not_enrolled: Indices) -> Data:
        it = self._experiment
        keys = it.dataset.keys
        return Data(
            people=it.dataset.n_people,
            subjects=len(it.dataset.subjects),
            references=len(it.split.references),
            probes=len(it.split.probes),
            passed_over=it.dataset.passed_over,
            unreadable={keys[image]: why for image, why in sorted(it.survey.unreadable.items())},
            refused={keys[image]: why.value for image, why in sorted(it.survey.refused.items())},
            repeats=[keys[image] for image in it.split.repeats],
            not_enrolled=[it.dataset.subjects[subject] for subject in not_enrolled],
        )

    def _without_refusals(self, sides: list[Half]) -> TradeOff | None:
        compared = [side.take(side.scores != NO_SCORE) for side in sides]
        is_any_refused = self._experiment.survey.refused or any(NO_SCORE in s.scores for s in sides)
        has_both = all(len(side.scores) for side in compared)
        return self._trade_off(*compared) if is_any_refused and has_both else None

    def _open_set(self) -> tuple[TradeOff | None, TradeOff | None]:
        """Of all members, and of those who could enrol if some could not."""
        open_sets = self._experiment.open_sets
        if not open_sets or not len((contest := open_sets[max(open_sets)]).genuine.images):
            return None, None
        genuine, impostor = map(Half, open_set_scores(contest), map(self._people, contest))
        rows = is_enrolled(self._experiment, contest.genuine)
        differs = rows.any() and not rows.all()
        of_enrolled = self._trade_off(genuine.take(rows), impostor) if differs else None
        return self._trade_off(genuine, impostor), of_enrolled

    def _trade_off(self, genuine: Half, impostor: Half) -> TradeOff:
        scores = Scores(genuine.scores, impostor.scores)
        rates = [rate for rate in FIXED_RATES if rate * len(impostor.scores) >= 1]

        def statistic(draws: Values) -> list[float]:
            curve = scores.curve(genuine.people.weights(draws), impostor.people.weights(draws))
            return [curve.eer, *map(curve.false_rejects_at, rates)]

        eer, *fixed = self._bootstrap.estimates(statistic, len(genuine.scores))
        return TradeOff(eer, dict(zip(rates, fixed, strict=True)), len(impostor.scores))

    def _promise(
        self, operation: str, size: int, rate: float, contest: Contest, impostors: People
    ) -> Promise:
        genuine, impostor = contest
        # Counting refused impostors as turned away would flatter the threshold.
        tried = impostor.scores != NO_SCORE
        is_let_in = impostor.admitted[tried] != NOBODY
        accepts = self._bootstrap.share(is_let_in, impostors[tried]) if tried.any() else None
        subjects = self._subject_of[genuine.images]
        is_missed = genuine.admitted != subjects
        return Promise(
            operation,
            size,
            promised=rate,
            false_accepts=accepts,
            false_rejects=self._share(is_missed, subjects) if len(subjects) else None,
            misidentified=int((is_missed & (genuine.admitted != NOBODY)).sum()),
            is_kept=accepts is None or accepts.low <= rate,
        )

    def _side(self, trial: Trial, met: Indices) -> Half:
        return Half(trial.scores, People(self._people(trial).probe, self._person_of[met]))

    def _people(self, trial: Trial) -> People:
        people = self._person_of[self._subject_of[trial.images]]
        return People(people, people)

    def _share(self, happened: NDArray[np.bool_], subjects: Indices) -> Estimate:
        people = self._person_of[subjects]
        return self._bootstrap.share(happened, People(people, people))
