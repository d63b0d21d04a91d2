"""`knuckleid evaluate`: the service's error rates on a folder of the user's own images."""

from pathlib import Path
from tempfile import TemporaryFile
from typing import Annotated

import typer

from knuckleid.cli.printing import stage_bars

Data = Annotated[
    Path,
    typer.Argument(
        exists=True, file_okay=False, help="A folder per subject, or files named SUBJECT_N."
    ),
]
Seed = Annotated[int, typer.Option(min=0, max=2**31, help="The same seed gives the same result.")]


def evaluate(
    data: Data,
    enrol: Annotated[
        int | None,
        typer.Option(
            min=1, metavar="N", help="Enrol each subject's first N images.", show_default="up to 3"
        ),
    ] = None,
    probe_from: Annotated[
        int | None,
        typer.Option(
            min=2, metavar="K", help="Probe with the Kth image and later.", show_default="the rest"
        ),
    ] = None,
    impostor_pairs: Annotated[
        int, typer.Option(min=1, metavar="M", help="Compare M random pairs of different subjects.")
    ] = 100_000,
    scores: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Write every pair's score to this CSV file.")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(file_okay=False, help="Write report.html and results.json to this folder."),
    ] = None,
    seed: Seed = 0,
) -> None:
    """Measure error rates on your own images, before you trust a door to them."""
    # Imported here, since they take seconds to load and no other command should wait for that.
    from knuckleid.evaluation.dataset import read_dataset
    from knuckleid.evaluation.experiment import run_experiment
    from knuckleid.evaluation.figures import measure
    from knuckleid.evaluation.illustrations import illustrate
    from knuckleid.evaluation.protocol import Protocol
    from knuckleid.evaluation.report import print_sections, write_report
    from knuckleid.evaluation.score_file import write_scores
    from knuckleid.evaluation.summary import summarise
    from knuckleid.recognition.capture.landmarks.networks import use_models_in
    from knuckleid.settings import read_settings

    use_models_in(read_settings().hand_models_dir)
    dataset = read_dataset(data)
    protocol = Protocol.for_dataset(dataset, enrol, probe_from, impostor_pairs, seed)
    if out:
        prepare_folder(out)
    if scores:
        prepare_folder(scores.parent)
    with stage_bars() as progress:
        experiment = run_experiment(dataset, protocol, progress)
    if scores:
        write_scores(experiment, scores)
    results = measure(experiment)
    summary = summarise(results)
    print_sections(summary)
    if out:
        sections = [*summary, *illustrate(experiment, results)]
        write_report(out, "Error rates of knuckleid", sections, results)
        typer.echo(f"Wrote {out / 'report.html'} and {out / 'results.json'}.")
    else:
        typer.echo("Add --out FOLDER for results.json, and a report with curves and pictures.")


def prepare_folder(folder: Path) -> None:
    """Check that the output can be written, before minutes of work."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise typer.BadParameter(f"Cannot write to {folder}: {error.strerror}.") from error
