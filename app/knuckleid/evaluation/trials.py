"""Attempts at a door: planned first, then all made in one pass over the images."""

from collections.abc import Callable, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from knuckleid.evaluation.acquisition import in_parallel, shot_of
from knuckleid.evaluation.dataset import Dataset, Indices
from knuckleid.evaluation.site import Enrolled
from knuckleid.progress import Progress
from knuckleid.recognition.matching.decision import IDENTIFY_RATE, VERIFY_RATE, MatchResult
from knuckleid.recognition.matching.matcher import Matcher
from knuckleid.recognition.matching.pairs import compare
from knuckleid.recognition.pipeline import Shot, match_shots

NO_SCORE = -100.0  # far below any real score, so that a refused image fails at any threshold
NOBODY = -1
RANKS = 10  # later ranks are not told apart


class TrialResult(NamedTuple):
    """The defaults stand where the probe or the reference was refused."""

    score: float = NO_SCORE  # of the best candidate
    admitted: int = NOBODY  # as this subject
    rank: float = np.inf  # of the probe's own subject among the candidates, from 1


Judge = Callable[[Shot, int, int], TrialResult]  # a probe, its subject, the target


class Trial:
    """Each of `images` meets its entry in `targets`: an image, a subject or a gallery."""

    def __init__(self, images: Indices, targets: Indices, judge: Judge) -> None:
        order = np.argsort(images, kind="stable")
        self.images, self.targets = images[order], targets[order]
        self.scores, self.admitted, self.ranks = (np.full(len(images), it) for it in TrialResult())
        self._judge = judge

    def attempt(self, image: int, subject: int, shot: Shot) -> None:
        for row in range(*np.searchsorted(self.images, [image, image + 1])):
            outcome = self._judge(shot, subject, int(self.targets[row]))
            self.scores[row], self.admitted[row], self.ranks[row] = outcome


def run_trials(dataset: Dataset, trials: Sequence[Trial], progress: Progress) -> None:
    """An image becomes probes once, meets all its targets and is dropped: probes are large."""

    def attempt_all(image: int) -> None:
        if (shot := shot_of(dataset.paths[image])).probes:
            for trial in trials:
                trial.attempt(image, int(dataset.subject_of[image]), shot)

    images = np.unique(np.concatenate([trial.images for trial in trials]))
    in_parallel(attempt_all, images.tolist(), "Matching", progress)


def comparing(site: Enrolled) -> Judge:
    """One picture against one reference image."""

    def judge(shot: Shot, subject: int, reference: int) -> TrialResult:
        references = site.references_of[reference]
        if not references:
            return TrialResult()
        return TrialResult(_outcome(compare(shot.probes, references, VERIFY_RATE), subject).score)

    return judge


def verifying(gallery: Matcher) -> Judge:
    """One picture against all samples of the subject that it claims to be."""

    def judge(shot: Shot, subject: int, claimed: int) -> TrialResult:
        return _outcome(match_shots([shot], gallery, VERIFY_RATE, claimed), subject)

    return judge


def identifying(galleries: Sequence[Matcher]) -> Judge:
    """One picture against a whole gallery."""

    def judge(shot: Shot, subject: int, gallery: int) -> TrialResult:
        return _outcome(match_shots([shot], galleries[gallery], IDENTIFY_RATE), subject)

    return judge


def ranking(gallery: Matcher, subjects: Indices) -> Judge:
    """Identify names only a few candidates. The rest follow in the order of their verify scores."""
    verify = verifying(gallery)

    def judge(shot: Shot, subject: int, _: int) -> TrialResult:
        decision = match_shots([shot], gallery, IDENTIFY_RATE)
        outcome = _outcome(decision, subject)
        if outcome.rank < np.inf or subject not in subjects:
            return outcome
        listed = [candidate.subject for candidate in decision.candidates]
        own = verify(shot, subject, subject).score
        rivals = np.setdiff1d(subjects, [*listed, subject]).tolist()
        ahead = (rival for rival in rivals if verify(shot, subject, rival).score >= own)
        return outcome._replace(rank=len(listed) + len(list(islice(ahead, RANKS))) + 1)

    return judge


def _outcome(decision: MatchResult, own_subject: int) -> TrialResult:
    if not decision.candidates:
        return TrialResult()
    ranking = [candidate.subject for candidate in decision.candidates]
    return TrialResult(
        score=decision.candidates[0].score,
        admitted=NOBODY if decision.subject is None else decision.subject,
        rank=ranking.index(own_subject) + 1 if own_subject in ranking else np.inf,
    )
