"""What a short mask from MMBOA_mr is worth, beside other ways to choose as many EiFi features.

    python benchmarks/mask.py ../shared/data/polyu

The first three images of each finger are enrolled. Those of the first half of the people are
trained on, and the other people's images from the seventh on are probes. Each way of choosing
minimises the same cost. Figures are means over three trainings.
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from harness import images_by_subject

from knuckleid.recognition.arrays import Mask
from knuckleid.recognition.capture.images import Crop
from knuckleid.recognition.capture.reading import capture
from knuckleid.recognition.features.creases import surface_of
from knuckleid.recognition.features.model import SHORT_MASK, FeatureModel
from knuckleid.recognition.features.tiles import Words, to_words
from knuckleid.recognition.matching.index import similarities
from knuckleid.recognition.selection import SelectionProblem, gwo, mmboa
from knuckleid.recognition.training.examples import grid_of
from knuckleid.recognition.training.fitting import SAMPLING, fit, train
from knuckleid.recognition.training.short_mask import Choice

ENROLLED, FIRST_PROBE = 3, 7
SIZES, SEEDS = (16, 32, 64, 200), range(3)
TIMED_SAMPLES = 100_000


def greedy(problem: SelectionProblem, size: int) -> Mask:
    """Forward selection, of an even and an odd feature in turn."""
    mask, singles = np.zeros(problem.n_features, bool), np.eye(problem.n_features, dtype=bool)
    for parity in np.arange(size) % 2:
        trials = mask | singles[parity::2][~mask[parity::2]]
        mask = trials[problem.fitness(trials).argmin()]
    return mask


def models(crops: Sequence[Crop], seed: int) -> Iterator[tuple[str, FeatureModel, int, float]]:
    """Each with its name, how many of its features are searched, and its cost in the training."""
    subjects = [number // ENROLLED for number in range(len(crops))]
    full, validation, _ = fit(crops, subjects, seed=seed)
    for size in SIZES:
        choice = Choice.of(full, validation, size)
        found = mmboa(choice.problem, SAMPLING.generations, seed=seed)
        for name, mask in {
            "leading": choice.problem.seeds[0],
            "MMBOA_mr": found.mask,
            "greedy": greedy(choice.problem, size),
            "GWO": gwo(choice.problem, found.evaluations, seed=seed).mask,
        }.items():
            cost = choice.problem.fitness(mask[None])[0]
            yield name, full.with_mask(choice.widened(mask)), size, cost
    served = train(crops, subjects, seed=seed).model
    for name, model in {"trained model": served, "built-in model": FeatureModel.builtin()}.items():
        for size in SHORT_MASK, model.features_selected:
            yield name, model, size, np.nan
    yield "all", full, full.features_total, np.nan


def search(
    model: FeatureModel, size: int, references: list[Words], probes: list[tuple[int, Words]]
) -> list[float]:
    """How often the right finger is nearest, among 8 and among a sixteenth; then milliseconds."""
    vectors, rows = to_words(model.vectors_of_grids(references)), np.arange(len(references))
    ahead = []
    for subject, grid in probes:
        queries = model.queries(grid)[: size // 4]
        nearness = similarities(queries, vectors, rows).max(axis=0)
        ahead.append((nearness > nearness[rows // ENROLLED == subject].max()).sum())
    many, rows = np.resize(vectors, (TIMED_SAMPLES, vectors.shape[1])), np.arange(TIMED_SAMPLES)
    started = time.process_time()
    similarities(queries, many, rows)
    milliseconds = 1000 * (time.process_time() - started)
    return [*(np.mean(np.less(ahead, rank)) for rank in (1, 8, len(vectors) // 16)), milliseconds]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    images = images_by_subject(parser.parse_args().data)
    people = [name.partition("_")[0] for name in images]
    first_unseen = people.index(sorted(set(people))[(len(set(people)) + 1) // 2])
    fingers = [[capture(image).knuckles[0].crop for image in each] for each in images.values()]
    crops = [crop for finger in fingers for crop in finger[:ENROLLED]]
    references = [grid_of(surface_of(crop)) for crop in crops]
    probes = [
        (subject, grid_of(surface_of(crop)))
        for subject in range(first_unseen, len(fingers))
        for crop in fingers[subject][FIRST_PROBE - 1 :]
    ]
    figures = defaultdict(list)
    for seed in SEEDS:
        for name, model, size, cost in models(crops[: ENROLLED * first_unseen], seed):
            figures[size, name].append([cost, *search(model, size, references, probes)])
    print(f"{len(probes)} probes among {len(crops)} samples; the time is among {TIMED_SAMPLES}.")
    for size, name in sorted(figures, key=lambda key: key[0]):
        cost, first, eight, sixteenth, milliseconds = np.mean(figures[size, name], axis=0)
        print(
            f"{size:3} {name:15} cost {cost:.3f}  nearest {first:6.1%}  among 8 {eight:6.1%}  "
            f"among a sixteenth {sixteenth:6.1%}  {milliseconds:5.1f} ms"
        )


if __name__ == "__main__":
    main()
