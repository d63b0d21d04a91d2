import io
from collections import Counter

import numpy as np
import pytest

from knuckleid.errors import StaleFormatError, TooFewSamplesError
from knuckleid.recognition.features.creases import surface_of
from knuckleid.recognition.features.model import FeatureModel
from knuckleid.recognition.training.examples import grid_of, knuckles_of
from knuckleid.recognition.training.fitting import PLAN, choose_samples, train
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


def test_upside_down_each_feature_is_itself_or_its_negative_in_turn(training):
    model = training.model.with_mask(np.ones(training.model.features_total, bool))
    grid = grid_of(surface_of(crop(100, 0)))
    as_is, turned = model.features([grid, grid[::-1, ::-1]])
    np.testing.assert_allclose(turned, np.resize([1, -1], len(as_is)) * as_is, atol=0.02)
    assert as_is.std() > 0.03


def test_the_search_never_loses_ground(training):
    assert training.convergence == sorted(training.convergence, reverse=True)


def test_a_model_is_judged_against_the_active_one(training):
    assert not training.is_worse
    assert training.validation["rank1"] > training.validation["previous_model_rank1"]
    assert train(*enrolments([200, 201], shots=1), active=training.model).is_worse


def test_a_model_survives_storage(training):
    restored = FeatureModel.from_bytes(training.model.to_bytes())
    np.testing.assert_array_equal(restored.mask, training.model.mask)
    crops = [crop(0, 0), crop(1, 0)]
    np.testing.assert_array_equal(restored.vectors(crops), training.model.vectors(crops))
    assert np.ptp(restored.picture(0)) > 127


def test_a_model_of_another_version_is_not_read():
    np.savez(file := io.BytesIO(), version=99)
    with pytest.raises(StaleFormatError, match="version 99"):
        FeatureModel.from_bytes(file.getvalue())


def test_one_subject_is_too_few():
    with pytest.raises(TooFewSamplesError):
        train(*enrolments([0]))


def test_a_subjects_fingers_become_classes_of_their_own_with_aligned_samples():
    moved = shifted(crop(0, 0), right=16, down=8)
    first, second = knuckles_of([crop(0, 0), crop(1, 0), moved, crop(1, 1)], [5] * 4)
    assert len(first.surfaces) == len(second.surfaces) == 2
    middles = [surface[12:-12, 12:-12].ravel() for surface in first.surfaces]
    assert np.corrcoef(middles)[0, 1] > 0.9


def test_a_large_gallery_is_trained_on_a_bounded_set_of_whole_subjects():
    subject_of = {sample: sample // 3 for sample in range(30_000)}
    chosen = choose_samples(subject_of)
    assert len(set(chosen)) == PLAN.most_samples
    assert set(Counter(subject_of[sample] for sample in chosen).values()) == {3}
