"""What a report is made of, and its two forms: one HTML file, and the terminal."""

import base64
import io
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import matplotlib
import rich.box
import rich.table
from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure
from rich.console import Console


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class ImagePair:
    caption: str
    images: Sequence[tuple[str, bytes]]  # a name and a JPEG file


@dataclass(frozen=True)
class Section:
    title: str
    paragraphs: Sequence[str] = ()
    table: Table | None = None
    charts: Sequence[Figure] = ()
    pairs: Sequence[ImagePair] = ()


def write_report(folder: Path, title: str, sections: Sequence[Section], results: Any) -> None:
    """report.html, which needs no other file, and the dataclass `results` as results.json."""
    templates = Environment(
        loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined
    )
    templates.filters |= {"svg": _svg, "base64": lambda content: base64.b64encode(content).decode()}
    html = templates.get_template("report.html").render(title=title, sections=sections)
    (folder / "report.html").write_text(html, encoding="utf-8")
    (folder / "results.json").write_text(json.dumps(asdict(results), indent=1) + "\n")


def print_sections(sections: Sequence[Section]) -> None:
    console = Console(markup=False, emoji=False, highlight=False)  # file names are only text
    for section in sections:
        console.print(section.title, style="bold")
        if section.table:
            table = rich.table.Table(
                box=rich.box.SIMPLE_HEAD, show_edge=False, padding=(0, 1, 0, 0)
            )
            for heading in section.table.header:
                table.add_column(heading, overflow="fold")
            for row in section.table.rows:
                table.add_row(*row)
            console.print(table)
        for paragraph in section.paragraphs:
            console.print(paragraph, soft_wrap=True)
        console.print()


def percent(rate: float) -> str:
    """Two decimals, or two digits where that would round a small rate away."""
    return f"{rate:.2%}" if rate >= 0.001 else f"{100 * rate:.2g}%"


def _svg(chart: Figure) -> bytes:
    file = io.BytesIO()
    with matplotlib.rc_context({"svg.hashsalt": "knuckleid"}):  # the same file every time
        chart.savefig(file, format="svg", metadata={"Date": None})
    return file.getvalue()
