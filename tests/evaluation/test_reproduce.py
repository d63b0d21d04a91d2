import numpy as np
import pytest
from scipy.stats import zscore
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from knuckleid.cli.reproduce import reproduce
from knuckleid.evaluation.acquisition import Survey
from knuckleid.evaluation.dataset import read_dataset
from knuckleid.evaluation.errors import UnusableDataError
from knuckleid.evaluation.paper.bench import Bench, read_pixels
from knuckleid.evaluation.paper.fingers import choose_fingers
from knuckleid.evaluation.paper.published import TABLE_7
from knuckleid.evaluation.paper.runs import paired_test, race
from knuckleid.recognition.eifi import EiFi
from knuckleid.recognition.synthetic import synthetic_image
from tests.evaluation.folders import REAL_IMAGES, fill, read_results


def fingers_in(folder):
    dataset = read_dataset(folder)
    return dataset, choose_fingers(dataset, Survey(), 7, lambda stage, done: None)


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = fill(tmp_path_factory.mktemp("data"), [f"{n}_index" for n in range(12)], shots=7)
    (folder / "0_index/4.png").write_bytes(synthetic_image(0, 1))
    (folder / "1_index/1.png").write_bytes(b"not an image")
    (folder / "1_index/2.png").write_bytes(b"nor this")
    return folder


def test_report_has_each_table_and_control(data, tmp_path):
    reproduce(data, tmp_path, runs=3)
    results, html = read_results(tmp_path), (tmp_path / "report.html").read_text(encoding="utf-8")
    assert results["train"][:3] + results["test"][:2] == [
        f"0_index/{n}.png" for n in (1, 2, 3, 5, 6)
    ]
    assert (results["repeats"], len(results["unreadable"])) == (["0_index/4.png"], 2)
    assert len(results["second_visit"]) == 11  # 1_index has too few images left
    assert list(results["by_users"]) == list(results["seconds"]) == ["10", "11"]
    assert list(results["by_generations"]) == ["10", "15", "20", "25", "30"]

    bacteria, wolves = results["runs"]["mmboa"], results["runs"]["gwo"]
    assert [run["evaluations"] for run in bacteria] == [run["evaluations"] for run in wolves]
    assert len({tuple(run["mask"]) for run in bacteria}) == 3
    kept = np.mean([sum(run["mask"]) for run in bacteria])
    controls = results["controls"]
    assert [it["features"] for it in controls["size_of_mmboa"].values()] == pytest.approx(
        [kept] * 3
    )
    assert controls["service"]["service"]["second_visit_rank1"] == 1
    for text in (
        "Table 2",
        "Table 3",
        "Table 4",
        "Table 7",
        "Figure 4",
        "Figure 5",
        "Figure 6",
        "[99.7]",
    ):
        assert text in html


def test_rank1_is_that_of_a_scikit_learn_pipeline(data):
    dataset, fingers = fingers_in(data)
    pixels = read_pixels(dataset, fingers)
    train, test, _ = map(np.concatenate, zip(*fingers, strict=True))
    eifi = EiFi(11, 11, n_components=22, whitening=0)
    pipeline = make_pipeline(eifi, KNeighborsClassifier(1))
    pipeline.fit([pixels[it] for it in train], dataset.subject_of[train])
    expected = pipeline.score([pixels[it] for it in test], dataset.subject_of[test])
    assert Bench(pixels, fingers).measure().rank1 == expected


def test_selection_follows_the_seed_and_never_sees_a_test_image(data):
    dataset, fingers = fingers_in(data)
    pixels = read_pixels(dataset, fingers)
    others = {it: pixels[it][::-1] for one in fingers for it in (*one.test, *one.second_visit)}
    first, changed = (
        race(Bench(it, fingers, for_selection=True), iter([1, 2]), generations=5)
        for it in (pixels, pixels | others)
    )
    for selector in first:
        assert [it.mask for it in first[selector].runs] == [
            it.mask for it in changed[selector].runs
        ]
        assert first[selector].runs != changed[selector].runs


def test_t_test_gives_table_7_from_runs_with_its_moments():
    first = zscore(np.arange(30), ddof=1)
    unrelated = zscore(first**2, ddof=1)
    second = TABLE_7.pearson * first + np.sqrt(1 - TABLE_7.pearson**2) * unrelated
    mmboa = TABLE_7.mmboa_mean + np.sqrt(TABLE_7.mmboa_variance) * first
    gwo = TABLE_7.gwo_mean + np.sqrt(TABLE_7.gwo_variance) * second
    assert paired_test(mmboa, gwo) == pytest.approx(TABLE_7, rel=2e-3)


def test_runs_that_all_agree_have_no_t():
    test = paired_test([1.0, 1.0], [1.0, 1.0])
    assert (test.t, test.p_two_tail, test.pearson) == (None, None, None)


def test_too_few_images_are_explained(tmp_path):
    with pytest.raises(UnusableDataError, match="5 different, readable images"):
        fingers_in(fill(tmp_path, "ab", shots=4))


@pytest.mark.real_images
def test_polyu_gives_what_the_docs_report(tmp_path):
    reproduce(REAL_IMAGES / "polyu", tmp_path, runs=2)
    results = read_results(tmp_path)
    assert len({key.split("_")[0] for key in results["train"]}) == 40
    rank1 = [results["methods"][name]["rank1"] for name in ("ei", "fi", "eifi")]
    assert rank1 == pytest.approx([0.8625, 0.8875, 0.925], abs=0.013)
    assert results["methods"]["eifi"]["second_visit_rank1"] < 0.7
    assert results["controls"]["service"]["service"]["second_visit_rank1"] > 0.97
