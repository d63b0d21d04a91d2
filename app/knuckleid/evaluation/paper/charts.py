"""The paper's figures 4 to 6, each with the published values drawn in."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from scipy import stats

from knuckleid.evaluation.charts import new_chart
from knuckleid.evaluation.paper.experiment import Reproduction
from knuckleid.evaluation.paper.published import TABLE_4, TABLE_7
from knuckleid.evaluation.paper.runs import SIGNIFICANCE
from knuckleid.evaluation.paper.tables import FIGURES, NAMES
from knuckleid.evaluation.report import Section

COLOURS = {"mmboa": "C0", "gwo": "C1"}


def figures_section(results: Reproduction) -> Section:
    kept = {
        users: {method: it.features for method, it in means.items()}
        for users, means in results.by_users.items()
    }
    features = _by_users("Figure 4: features kept", "Features", kept, column=0)
    seconds = _by_users("Figure 5: time", "Seconds", results.seconds, column=1)
    seconds.axes[0].set_yscale("log")
    note = "In figure 6, a dot is a run, and a bar the 95% interval of the mean."
    runs = [_runs(results, figure) for figure in results.t_tests]
    return Section("Figures 4 to 6", [note], charts=[features, seconds, *runs])


def _by_users(title: str, unit: str, values: dict[int, dict[str, float]], column: int) -> Figure:
    chart, axes = new_chart(title, "Users", unit)
    for method, colour in COLOURS.items():
        measured = [row[method] for row in values.values()]
        published = [row[method][column] for row in TABLE_4.values()]
        axes.plot(list(values), measured, "o-", color=colour, label=NAMES[method])
        axes.plot(list(TABLE_4), published, "x:", color=colour, label=f"{NAMES[method]}, published")
    axes.legend()
    return chart


def _runs(results: Reproduction, figure: str) -> Figure:
    chart, axes = new_chart(f"Figure 6: {FIGURES[figure]} of each run", "", FIGURES[figure])
    for place, (method, runs) in enumerate(results.runs.items()):
        values = [getattr(run, figure) for run in runs]
        spread = place + np.linspace(-0.3, -0.05, len(runs))
        axes.plot(spread, values, ".", color=COLOURS[method], alpha=0.5)
        axes.errorbar(
            place + 0.1, np.mean(values), _margin(values), fmt="o", color=COLOURS[method], capsize=6
        )
    axes.plot([0.3, 1.3], [TABLE_7.mmboa_mean, TABLE_7.gwo_mean], "kx", label="Published mean")
    axes.set_xticks(range(len(results.runs)), [NAMES[method] for method in results.runs])
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="lower center")
    return chart


def _margin(values: Sequence[float]) -> float:
    return float(stats.t.isf(SIGNIFICANCE / 2, len(values) - 1) * stats.sem(values))
