"""`knuckleid import`."""

import os
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from knuckleid.cli import members, owners
from knuckleid.cli.printing import AsJson, progress_bar, say, say_json
from knuckleid.cli.remote import Status, connect
from knuckleid.folders import Layout, as_text, is_image, read_layout

if TYPE_CHECKING:
    from knuckleid.client.importing import FileReport


def import_(
    source: Annotated[
        Path,
        typer.Argument(
            readable=False,
            help="A member list, as CSV or .xlsx. Or a folder of images: a folder per subject, "
            "or files named SUBJECT, SUBJECT_left or SUBJECT_N.",
        ),
    ],
    jobs: Annotated[int, typer.Option(min=1, max=64, help="Requests at a time.")] = 2,
    by: Annotated[
        owners.By | None,
        typer.Option(help="What gives an image's subject, where that is not clear."),
    ] = None,
    subfolders: Annotated[
        bool, typer.Option("--subfolders", help="Folders within a subject's folder are theirs too.")
    ] = False,
    journal: Annotated[
        Path | None,
        typer.Option(dir_okay=False, help="Keep the record of what is done in this file."),
    ] = None,
    preview: members.Preview = False,
    suspend_missing: members.SuspendMissing = False,
    yes: members.Yes = False,
    column: members.Columns = None,
    date_order: members.Order = None,
    time_zone: members.Zone = None,
    encoding: members.Encoding = None,
    sheet: members.Sheet = None,
    photos: members.Photos = None,
    as_json: AsJson = False,
) -> None:
    """Import a member list, or a folder of images. Exits 3 if a row or a file is refused."""
    options = {
        "preview": preview, "suspend_missing": suspend_missing, "column": column,
        "date_order": date_order, "time_zone": time_zone, "encoding": encoding, "sheet": sheet,
    }  # fmt: skip
    if not source.is_dir():
        members.import_list(source, photos, jobs, yes, as_json, **options)
    elif photos or any(options.values()):
        raise typer.BadParameter("An option for a member list was given with a folder.")
    else:
        _import_folder(source, jobs, by, subfolders, journal, as_json)


def _import_folder(
    folder: Path,
    jobs: int,
    by: owners.By | None,
    subfolders: bool,
    journal: Path | None,
    as_json: bool,
) -> None:
    from rich.progress import MofNCompleteColumn, TimeRemainingColumn

    from knuckleid.client.importing import Importer
    from knuckleid.client.journal import Journal, digest

    os.scandir(folder).close()  # its error names the cause
    layout, strays = read_layout(folder, lambda images: owners.assign(images, by, subfolders))
    total = sum(map(len, layout.values()))
    outcomes: list[FileReport] = []
    bar = progress_bar(MofNCompleteColumn(), TimeRemainingColumn())
    task = bar.add_task("Enrolling", total=total)

    def report(outcome: "FileReport") -> None:
        outcomes.append(outcome)
        bar.advance(task)

    usual = Path(typer.get_app_dir("knuckleid"), "imports", digest(os.fsencode(folder.resolve())))
    with connect() as client:
        client.read_gallery()  # a wrong key or gallery is one error, with no report
        importer = Importer(client, folder, Journal(journal or usual), report)
        try:
            with bar:
                importer.run(layout, jobs)
        finally:
            _summarise(folder, outcomes, layout, strays, as_json)
    if any(outcome.status == "refused" for outcome in outcomes):
        raise typer.Exit(Status.REFUSED)


def _summarise(
    folder: Path, outcomes: list["FileReport"], layout: Layout, strays: list[Path], as_json: bool
) -> None:
    counts = Counter(outcome.status for outcome in outcomes)
    refused = sorted(outcome for outcome in outcomes if outcome.status == "refused")
    remaining = sum(map(len, layout.values())) - len(outcomes)
    if as_json:
        say_json(
            {
                "subjects": len(layout),
                "enrolled": counts["enrolled"],
                "enrolled_before": counts["enrolled_before"],
                "remaining": remaining,
                "refused": [outcome._asdict() for outcome in refused],
                "passed_over": [as_text(stray) for stray in strays],
            }
        )
        return
    for stray in strays:
        if is_image(stray):
            say("passed over", as_text(stray), "It belongs to no subject.")
        elif os.path.isdir(folder / stray):  # noqa: PTH112, as Path's raises if it may not look
            say("passed over", as_text(stray), "The folder cannot be read.")
    for outcome in refused:
        say("refused", outcome.file, outcome.reason or outcome.code, outcome.detail)
    say(
        f"Subjects found: {len(layout)}. Images enrolled: {counts['enrolled']}, "
        f"enrolled before: {counts['enrolled_before']}, "
        f"refused: {len(refused)}. Other files passed over: {len(strays)}."
    )
    if remaining:
        say(f"Stopped with {remaining} images to go. The same command resumes.")
