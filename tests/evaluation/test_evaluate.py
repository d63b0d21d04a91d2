import io
import re
from contextlib import redirect_stdout
from types import SimpleNamespace

import pytest
import typer
from typer.testing import CliRunner

from knuckleid.cli.evaluate import evaluate
from knuckleid.cli.main import app
from knuckleid.evaluation.trials import NO_SCORE
from knuckleid.recognition.capture.reading import capture
from knuckleid.recognition.features.probe import Probe
from knuckleid.recognition.features.template import Template
from knuckleid.recognition.matching.confirmation import pair_score
from knuckleid.recognition.synthetic import synthetic_hand, synthetic_image
from tests.evaluation.folders import (
    REAL_IMAGES,
    blank,
    fill,
    is_genuine,
    pyeer_eer_of,
    read_results,
    read_scores,
)

SUBJECTS = [f"{person}_{hand}" for person in range(1, 7) for hand in ("left", "right")]


def run(data, out, **options):
    with redirect_stdout(io.StringIO()) as printed:
        evaluate(data, scores=out / "scores.csv", out=out, **options)
    return SimpleNamespace(
        data=data,
        printed=printed.getvalue(),
        results=read_results(out),
        rows=read_scores(out / "scores.csv"),
        html=(out / "report.html").read_text(encoding="utf-8"),
    )


@pytest.fixture(scope="module")
def untidy(tmp_path_factory):
    """Six people, of whom the third and the sixth are strangers, with one fault of each kind."""
    data = fill(tmp_path_factory.mktemp("data"), SUBJECTS, shots=4)
    faults = {
        "1_left/Thumbs.db": b"\xd0\xcf\x11\xe0",
        "1_left/4.png": synthetic_image(0, 4)[:500],
        "1_right/4.png": blank(120),
        "2_left/4.png": synthetic_image(2, 1),  # repeats an enrolled image
        "2_right/4.png": synthetic_image(6, 9),  # is 4_left's knuckle
        "5_left/1.png": blank(121),
        "5_left/2.png": blank(122),
    }
    for key, content in faults.items():
        (data / key).write_bytes(content)
    return run(data, tmp_path_factory.mktemp("out"), enrol=2, impostor_pairs=300)


def test_every_exception_is_named(untidy):
    data = untidy.results["data"]
    assert data["passed_over"] == ["1_left/Thumbs.db"]
    assert list(data["unreadable"]) == ["1_left/4.png"]
    assert data["refused"] == dict.fromkeys(
        ["1_right/4.png", "5_left/1.png", "5_left/2.png"], "blank"
    )
    assert data["repeats"] == ["2_left/4.png"]
    assert data["not_enrolled"] == ["5_left"]
    for key in "1_left/Thumbs.db", "1_left/4.png", "1_right/4.png", "2_left/4.png":
        assert key in untidy.printed
        assert key in untidy.html


def test_score_file_has_every_genuine_pair_and_the_impostors_asked_for(untidy):
    assert (
        ",".join(untidy.rows[0])
        == "probe_subject_id,bio_ref_subject_id,probe_key,bio_ref_key,score"
    )
    assert sum(map(is_genuine, untidy.rows)) == 22 * 2
    assert len({(row["probe_key"], row["bio_ref_key"]) for row in untidy.rows}) == 44 + 300


def test_scores_are_the_services_and_refusals_score_lowest(untidy):
    for row in untidy.rows[:60]:
        probe, reference = (
            capture((untidy.data / row[key]).read_bytes()) for key in ("probe_key", "bio_ref_key")
        )
        expected = NO_SCORE
        if probe.knuckles and reference.knuckles:
            expected = pair_score(
                Probe(probe.knuckles[0].crop), Template.of(reference.knuckles[0].crop)
            )
            assert expected > NO_SCORE
        assert float(row["score"]) == expected


def test_eer_agrees_with_pyeer_on_the_score_file(untidy):
    eer = untidy.results["per_pair"]["eer"]
    assert 0 < eer["low"] < eer["value"] < eer["high"]
    assert eer["value"] == pytest.approx(pyeer_eer_of(untidy.rows))
    compared = [row for row in untidy.rows if float(row["score"]) != NO_SCORE]
    without = untidy.results["per_pair_without_refusals"]["eer"]["value"]
    assert without == pytest.approx(pyeer_eer_of(compared))


def test_only_the_generalised_rates_count_refused_images(untidy):
    def printed(figure):
        return float(re.search(rf"^ *{figure} +([\d.]+)%", untidy.printed, re.MULTILINE)[1]) / 100

    # Of 22 probes, one is blank, two have no reference to meet, and one is misfiled.
    for kind in "per pair", "per best sample":
        assert printed(f"FNMR at FMR 1%, {kind}") == pytest.approx(1 / 19, abs=1e-4)
        assert printed(f"GFRR at GFAR 1%, {kind}") == pytest.approx(4 / 22, abs=1e-4)
    assert printed("FNIR at FPIR 10%") == pytest.approx(2 / 12, abs=1e-4)
    assert printed("Generalised FNIR at FPIR 10%") == pytest.approx(4 / 14, abs=1e-4)
    assert "GFRR at GFAR 1%, per pair" in untidy.html


def test_refusals_and_a_misfiled_image_count_as_failures(untidy):
    results = untidy.results
    assert results["failure_to_enrol"]["value"] == pytest.approx(1 / 12)
    assert results["failure_to_acquire"]["value"] == pytest.approx(1 / 22)
    # Never found: the blank probe, and both of the subject who failed to enrol.
    assert results["rank1"]["value"] == results["cmc"][0] == pytest.approx(18 / 22)
    assert results["cmc"] == sorted(results["cmc"])
    assert results["cmc"][-1] <= 19 / 22
    assert results["open_set"]["false_rejects_at"]["0.1"]["value"] == pytest.approx(4 / 14)


def test_promises_stand_beside_what_strangers_achieved(untidy):
    one, everybody, verify = untidy.results["promises"]
    assert [(it["subjects"], it["promised"]) for it in (one, everybody)] == [(1, 1e-3), (7, 1e-3)]
    assert (verify["operation"], verify["promised"]) == ("verify", 1e-4)
    assert [it["false_accepts"]["attempts"] for it in (one, everybody)] == [16 * 7, 16]
    assert everybody["false_accepts"]["value"] == 0
    assert everybody["misidentified"] == 1


def test_report_needs_no_other_file_and_shows_the_worst_pair_first(untidy):
    assert all(
        link.startswith("data:image/") for link in re.findall('(?:src|href)="(.*?)"', untidy.html)
    )
    assert all(f'alt="{title}' in untidy.html for title in ("DET", "CMC", "Scores"))
    assert re.findall("<figcaption>(.*?)<", untidy.html)[0] == "2_right/4.png"


def test_one_knuckle_under_two_people_breaks_the_promise(tmp_path):
    data = fill(
        tmp_path / "data", "ab", 4, lambda subject, shot: synthetic_image(0, 4 * subject + shot)
    )
    found = run(data, tmp_path / "out")
    # Identify meets one of the two as a stranger. Verify holds each against the other.
    assert [it["is_kept"] for it in found.results["promises"]] == [False, True]
    assert "More strangers got in than promised" in found.printed


def test_photos_are_compared_whole_and_names_stay_text(tmp_path):
    found = run(fill(tmp_path / "data", ["=1+1", "<b>[red]"], 2, synthetic_hand), tmp_path / "out")
    assert found.results["per_pair"]["eer"]["value"] == 0
    assert min(float(row["score"]) for row in found.rows) > NO_SCORE
    assert "EER per pair" in found.printed
    assert "Generalised EER" not in found.printed
    assert {row["probe_subject_id"] for row in found.rows} == {"'=1+1", "<b>[red]"}
    assert {row["probe_key"] for row in found.rows} == {"./=1+1/2.png", "<b>[red]/2.png"}
    assert "&lt;b&gt;[red]/2.png" in found.html
    assert "<b>[red]" not in found.html


@pytest.mark.parametrize(
    ("content", "message"),
    [(blank(120), "a/1.png: The picture is empty"), (b"", "a/1.png: The file is empty")],
)
def test_a_folder_of_unusable_files_gives_the_first_reason(tmp_path, content, message):
    fill(tmp_path, "ab", 2, lambda subject, shot: content)
    ended = CliRunner().invoke(
        app, ["evaluate", str(tmp_path), "--enrol", "1", "--probe-from", "2"]
    )
    assert ended.exit_code == 1
    assert message in ended.stderr


def test_an_output_that_cannot_be_written_stops_the_run_at_once(tmp_path):
    data = fill(tmp_path, "ab", 2)
    with pytest.raises(typer.BadParameter, match="Cannot write"):
        evaluate(data, scores=data / "a" / "1.png" / "scores.csv")


@pytest.mark.real_images
def test_real_images_give_the_same_files_from_the_same_seed(tmp_path):
    first, again = (
        run(REAL_IMAGES / "contactless", tmp_path / it, impostor_pairs=300) for it in "ab"
    )
    assert first.results["rank1"]["value"] > 0.9
    assert first.results["per_pair"]["eer"]["value"] == pytest.approx(pyeer_eer_of(first.rows))
    assert (first.rows, first.results, first.html) == (again.rows, again.results, again.html)
