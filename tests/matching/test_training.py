import io
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest

from knuckleid.anatomy import Position
from knuckleid.errors import StaleFormatError, TooFewSamplesError
from knuckleid.recognition.features.creases import surface_of
from knuckleid.recognition.features.model import SHORT_MASK, FeatureModel
from knuckleid.recognition.features.tiles import to_values
from knuckleid.recognition.training import symmetry
from knuckleid.recognition.training.examples import FingerClass, grid_of, knuckles_of, with_mirrors
from knuckleid.recognition.training.fitting import SAMPLING, choose_samples, fit, train
from knuckleid.recognition.training.short_mask import completed, leading
from knuckleid.recognition.training.symmetry import with_mirrored_grids
from tests.matching.changes import shifted
from tests.matching.galleries import crop, enrolments, gallery_of, identify


@pytest.fixture(scope="module")
def training():
    return train(*enrolments(range(30)), active=FeatureModel.builtin())


def test_the_model_keeps_a_third_of_its_features_and_serves_new_people(training):
    model = training.model
    assert 0 < model.features_selected <= model.features_total / 3
    gallery = gallery_of(*enrolments(range(100, 160)), model)
    assert [identify(gallery, crop(f, 5)).subject for f in range(100, 160)] == [*range(100, 160)]


def test_a_model_of_two_subjects_serves_new_people_about_as_well_as_the_built_in_one():
    *_, judge = fit(*enrolments(range(100, 172), shots=2))
    small, built_in = train(*enrolments([0, 1])).model, FeatureModel.builtin()
    assert judge.figures(small)["rank1"] > judge.figures(built_in)["rank1"] - 0.03


def test_upside_down_each_feature_is_itself_or_its_negative_in_turn(training):
    model = training.model.with_mask(np.ones(training.model.features_total, bool))
    grid = grid_of(surface_of(crop(100, 0)))
    as_is, turned = model.features([grid, grid[::-1, ::-1]])
    np.testing.assert_allclose(turned, np.resize([1, -1], len(as_is)) * as_is, atol=0.02)
    assert as_is.std() > 0.03


def test_a_vector_starts_with_the_vector_of_the_short_mask_alone(training):
    full, crops = training.model, [crop(100, 0), crop(101, 0)]
    short_mask = np.isin(np.arange(full.features_total), np.r_[10:20, 400:430, 560:584])
    model = FeatureModel.from_bytes(completed(full, short_mask).to_bytes())
    assert model.features_selected == model.dimensions == 200
    alone = full.with_mask(short_mask, short_mask).vectors(crops)
    np.testing.assert_array_equal(model.vectors(crops)[:, :SHORT_MASK], alone)


def test_a_model_stored_without_a_short_mask_gives_the_vectors_that_were_stored_with_it(training):
    saved = dict(np.load(io.BytesIO(training.model.to_bytes())))
    del saved["short_mask"]
    np.savez(file := io.BytesIO(), **saved)
    model = FeatureModel.from_bytes(file.getvalue())
    features = model.features([grid_of(surface_of(crop(100, 0)))])[0]
    levels = (20 * features / np.sqrt(np.mean(features**2))).clip(-79, 79)
    in_words = levels.reshape(-1, 4, 2).swapaxes(1, 2).ravel()  # four even ones, then four odd
    np.testing.assert_allclose(model.vectors([crop(100, 0)])[0], in_words, atol=0.51)


def test_only_a_clearly_better_short_mask_would_replace_the_leading_one():
    full, _, judge = fit(*enrolments(range(72), shots=1))
    good, poor = (full.with_mask(leading(full, count)) for count in (SHORT_MASK, 8))
    assert judge.is_clearly_better(good, poor)
    assert not judge.is_clearly_better(poor, good)
    assert not judge.is_clearly_better(good, good)


def test_a_mirrored_grid_is_the_grid_of_the_mirror_image():
    surface = surface_of(crop(0, 0))
    drawn = [grid_of(each.surfaces[0]) for each in with_mirrors([FingerClass(0, [surface])])]
    mirrored = with_mirrored_grids(grid_of(surface)[None])[[0, 1, 3, 2]]
    np.testing.assert_allclose(to_values(mirrored), to_values(np.array(drawn)), atol=1)


def test_a_training_does_not_load_scikit_learn():
    check = "import sys, knuckleid.recognition.training.fitting; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


def test_the_search_never_loses_ground(training):
    assert training.convergence == sorted(training.convergence, reverse=True)


def test_a_model_is_judged_against_the_active_one(training, monkeypatch):
    assert not training.is_worse
    assert training.validation["rank1"] > training.validation["previous_model_rank1"]
    monkeypatch.setattr(symmetry, "FEATURES", 4)  # too few to tell knuckles apart
    assert train(*enrolments([200, 201], shots=1), active=training.model).is_worse


def test_a_model_survives_storage(training):
    restored = FeatureModel.from_bytes(training.model.to_bytes())
    np.testing.assert_array_equal(restored.mask, training.model.mask)
    crops = [crop(0, 0), crop(1, 0)]
    np.testing.assert_array_equal(restored.vectors(crops), training.model.vectors(crops))
    assert np.ptp(restored.picture(0)) > 127


def test_no_model_looks_at_the_edges_that_a_shifted_crop_lacks(training):
    grid = grid_of(surface_of(crop(100, 0)))
    cut = np.pad(grid[1:-1, 8:-8], ((1, 1), (8, 8)))
    for model in training.model, FeatureModel.builtin():
        np.testing.assert_array_equal(*model.vectors_of_grids([grid, cut]))


def test_a_model_of_another_version_is_not_read():
    np.savez(file := io.BytesIO(), version=99)
    with pytest.raises(StaleFormatError, match="version 99"):
        FeatureModel.from_bytes(file.getvalue())


def test_one_subject_is_too_few():
    with pytest.raises(TooFewSamplesError):
        train(*enrolments([0]))


def test_a_subjects_fingers_become_classes_of_their_own_with_aligned_samples():
    moved = shifted(crop(0, 0), right=16, down=8)
    first, second = knuckles_of([crop(0, 0), crop(1, 0), moved, crop(1, 1)], [5] * 4, [0] * 4)
    assert len(first.surfaces) == len(second.surfaces) == 2
    middles = [surface[12:-12, 12:-12].ravel() for surface in first.surfaces]
    assert np.corrcoef(middles)[0, 1] > 0.9


def test_a_hands_samples_are_grouped_by_their_position_and_aligned():
    crops = [crop(0, 0), crop(0, 1), shifted(crop(0, 0), right=16, down=8), crop(1, 1)]
    index, ring = knuckles_of(crops, [5] * 4, [Position.LEFT_INDEX, Position.LEFT_RING] * 2)
    assert len(index.surfaces) == len(ring.surfaces) == 2
    middles = [surface[12:-12, 12:-12].ravel() for surface in index.surfaces]
    assert np.corrcoef(middles)[0, 1] > 0.9


def test_a_large_gallery_is_trained_on_a_bounded_set_of_whole_subjects():
    subject_of = {sample: sample // 3 for sample in range(30_000)}
    chosen = choose_samples(subject_of)
    assert len(set(chosen)) == SAMPLING.most_samples
    assert set(Counter(subject_of[sample] for sample in chosen).values()) == {3}
