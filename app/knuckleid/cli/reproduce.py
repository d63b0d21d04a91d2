"""`knuckleid reproduce`: the paper's experiment."""

from pathlib import Path
from typing import Annotated

import typer

from knuckleid.cli.evaluate import Data, Seed, prepare_folder
from knuckleid.cli.printing import stage_bars


def reproduce(
    data: Data,
    out: Annotated[
        Path, typer.Option(file_okay=False, help="Write report.html and results.json here.")
    ],
    runs: Annotated[int, typer.Option(min=2, help="Runs of each selector, for each table.")] = 30,
    second_visit_from: Annotated[
        int, typer.Option(min=6, help="Each subject's images from this one on are a later visit's.")
    ] = 7,
    seed: Seed = 0,
) -> None:
    """Repeat the paper's experiment, with its published figures beside the measured ones."""
    # Imported here, since they take seconds to load and no other command should wait for that.
    from knuckleid.evaluation.dataset import read_dataset
    from knuckleid.evaluation.paper import tables
    from knuckleid.evaluation.paper.charts import figures_section
    from knuckleid.evaluation.paper.experiment import run_reproduction
    from knuckleid.evaluation.report import print_sections, write_report

    dataset = read_dataset(data)
    prepare_folder(out)
    with stage_bars() as progress:
        results = run_reproduction(dataset, runs, second_visit_from, seed, progress)
    summary = [tables.data_section(results), tables.table_2(results)]
    details = [tables.table_3(results), tables.table_4(results), tables.table_7(results)]
    controls = tables.controls_section(results)
    print_sections([*summary, controls])
    sections = [*summary, *details, figures_section(results), controls]
    write_report(out, "The paper's experiment, repeated", sections, results)
    typer.echo(f"Wrote {out / 'report.html'} and {out / 'results.json'}.")
