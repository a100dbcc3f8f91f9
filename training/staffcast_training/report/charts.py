"""The report's drawings, as SVG images. They hold no text from the table and no one's point."""

import io
from base64 import b64encode
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from typing import Any, Concatenate, ParamSpec

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter
from numpy.typing import NDArray

from staffcast_training.report.clusters import Cell, Join
from staffcast_training.report.views import Slice

P = ParamSpec("P")

BLUE, ORANGE, GREY, INK, RULE = "#1f5fa8", "#c2570c", "#7a8494", "#414b5a", "#e4e8ee"
_LEAVERS = LinearSegmentedColormap.from_list("leavers", ["#a9c6e8", "#f0b27a", "#9a3412"])
_STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "staffcast",
    "font.size": 10,
    "text.color": INK,
    "axes.labelcolor": INK,
    "xtick.color": INK,
    "ytick.color": INK,
    "axes.edgecolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": RULE,
    "legend.frameon": False,
    "lines.linewidth": 2,
}


def chart(draw: Callable[Concatenate[Axes, P], None]) -> Callable[P, str]:
    """Turn a function that draws on axes into one that returns an image's data URL."""

    @wraps(draw)
    def render(*args: P.args, **kwargs: P.kwargs) -> str:
        with matplotlib.rc_context(_STYLE):
            figure, image = Figure((4.8, 3.5), layout="constrained"), io.BytesIO()
            draw(figure.subplots(), *args, **kwargs)
            unsigned = dict.fromkeys(("Creator", "Date", "Format", "Type"))
            figure.savefig(image, format="svg", metadata=unsigned)
        return (
            "data:image/svg+xml;base64," + b64encode(b" ".join(image.getvalue().split())).decode()
        )

    return render


@chart
def calibration(axes: Axes, bins: Sequence[Slice]) -> None:
    rows, actual, predicted = np.array([each[1:] for each in bins]).reshape(-1, 3).T
    # Wilson's 95% interval, which stays sensible at 0% and 100%.
    centre = (rows * actual + 2) / (rows + 4)
    reach = 2 * np.sqrt(rows * actual * (1 - actual) + 1) / (rows + 4)
    axes.plot([0, 1], [0, 1], "--", color=GREY, linewidth=1, label="Perfect")
    axes.vlines(predicted, centre - reach, centre + reach, color=BLUE, alpha=0.35, linewidth=3)
    axes.plot(predicted, actual, "o-", color=BLUE, clip_on=False, label="This model")
    _percentages(axes, "Chance given", "How often it happened")
    axes.legend(loc="upper left")


@chart
def gains(
    axes: Axes, shares: NDArray[Any], found: NDArray[Any], base_rate: float, who: str
) -> None:
    axes.plot([0, base_rate, 1], [0, 1, 1], ":", color=GREY, linewidth=1.2, label="Perfect")
    axes.plot(shares, found, color=BLUE, clip_on=False, label="This model")
    axes.plot([0, 1], [0, 1], "--", color=GREY, linewidth=1, label="At random")
    _percentages(axes, "People followed up, highest scores first", f"Share found of {who}")
    axes.legend(loc="lower right")


@chart
def learning_curve(
    axes: Axes, epochs: Sequence[int], training: Sequence[float], validation: Sequence[float]
) -> None:
    axes.plot(epochs, training, color=BLUE, label="Rows learned from")
    axes.plot(epochs, validation, "--", color=ORANGE, label="Rows held back")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="Pass over the training data", ylabel="Error (cross-entropy)")
    axes.legend()


@chart
def search(axes: Axes, costs: Sequence[float], columns: Sequence[int]) -> None:
    counts = axes.twinx()
    rounds = range(len(costs))
    axes.step(rounds, costs, where="post", color=BLUE)
    counts.step(rounds, columns, "--", where="post", color=ORANGE, linewidth=1.5)
    axes.set_xlabel("Round")
    axes.set_ylabel("Best cost so far (solid)", color=BLUE)
    axes.ticklabel_format(axis="y", useOffset=False)
    counts.set_ylabel("Its columns (dashed)", color=ORANGE)
    counts.set_ylim(0, max(columns) + 1)
    counts.grid(False)
    counts.spines.right.set_visible(True)
    for axis in (axes.xaxis, counts.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True))


@chart
def dendrogram(axes: Axes, joins: Sequence[Join], leaves: Sequence[Slice]) -> None:
    for join in joins:
        (left, left_height), (right, right_height) = join.children
        heights = [left_height, join.height, join.height, right_height]
        axes.plot([left, left, right, right], heights, color=BLUE, linewidth=1.5)
    labels = [f"{leaf.label}\n{leaf.rows:,}\n{leaf.actual:.0%}" for leaf in leaves]
    axes.set_xticks(range(len(leaves)), labels)
    axes.set(xlabel="Cluster, its rows, and the share who left", ylabel="Distance", ylim=(0, None))
    axes.grid(False, axis="x")


@chart
def components(
    axes: Axes,
    cells: Sequence[Cell],
    centres: Mapping[str, tuple[float, float]],
    variance: Sequence[float],
) -> None:
    x, y, rows, rate = np.array(cells).reshape(-1, 4).T
    areas = 20 + 240 * rows / rows.max(initial=1)
    dots = axes.scatter(
        x, y, areas, rate, cmap=_LEAVERS, vmin=0, vmax=max(rate.max(initial=0), 0.1)
    )
    bar = axes.figure.colorbar(dots, ax=axes, format=PercentFormatter(1, 0), label="Share who left")
    if bar.solids:
        bar.solids.set_rasterized(True)
    tag = {"boxstyle": "circle,pad=0.2", "facecolor": "white", "edgecolor": INK}
    for label, centre in centres.items():
        axes.text(*centre, label, ha="center", va="center", fontsize=9, weight="bold", bbox=tag)
    axes.update_datalim(list(centres.values()))
    axes.margins(0.08)
    axes.set_xlabel(f"First component ({variance[0]:.0%} of variation)")
    axes.set_ylabel(f"Second component ({variance[1]:.0%})")


def _percentages(axes: Axes, across: str, up: str) -> None:
    axes.set(xlim=(0, 1), ylim=(0, 1.01), xlabel=across, ylabel=up)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
