"""The usual pictures of a biometric test."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator, PercentFormatter
from scipy.special import ndtr, ndtri

from knuckleid.evaluation.rates import Curve, Values

DET_TICKS = (1e-4, 1e-3, 1e-2, 0.05, 0.2, 0.5)
DET_LIMITS = (1e-5, 0.6)
BINS = 60


def new_chart(title: str, x_label: str, y_label: str) -> tuple[Figure, Axes]:
    chart = Figure((5.2, 3.8), layout="constrained")
    chart.suptitle(title)
    axes = chart.add_subplot(xlabel=x_label, ylabel=y_label, axisbelow=True)
    axes.grid(alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)
    return chart, axes


def det_chart(title: str, x_label: str, y_label: str, curves: Mapping[str, Curve]) -> Figure:
    """On normal-deviate axes. These have no zero, so the lowest rates are drawn at the edge."""
    chart, axes = new_chart(title, x_label, y_label)
    edges = 1.3 * DET_LIMITS[0], 0.999
    for name, curve in curves.items():
        axes.plot(curve.false_accepts.clip(*edges), curve.false_rejects.clip(*edges), label=name)
    axes.set_xscale("function", functions=(ndtri, ndtr))
    axes.set_yscale("function", functions=(ndtri, ndtr))
    axes.set(xlim=DET_LIMITS, ylim=DET_LIMITS)
    for axis in axes.xaxis, axes.yaxis:
        axis.set_ticks(DET_TICKS, [f"{100 * tick:g}%" for tick in DET_TICKS])
        axis.set_minor_locator(NullLocator())
    axes.legend(loc="upper right")
    return chart


def cmc_chart(cmc: Sequence[float]) -> Figure:
    chart, axes = new_chart("CMC", "Rank", "Probes whose subject is found by this rank")
    axes.plot(range(1, len(cmc) + 1), cmc, marker="o", clip_on=False)
    axes.set_ylim(max(0, 2 * cmc[0] - 1.01), 1)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return chart


def histogram_chart(title: str, scores: Mapping[str, Values]) -> Figure:
    """With counts on a log scale, because the errors are in the tails."""
    chart, axes = new_chart(title, "Score", "Attempts")
    bins = np.histogram_bin_edges(np.concatenate(list(scores.values())), BINS)
    for name, values in scores.items():
        axes.stairs(*np.histogram(values, bins), fill=True, alpha=0.6, label=name)
    axes.set_yscale("symlog", linthresh=1, linscale=0.3)
    axes.legend(loc="upper right")
    return chart
