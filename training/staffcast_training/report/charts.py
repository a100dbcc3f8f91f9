"""The report's drawings, as SVG images. They hold no text from the table and no one's point."""

import io
from base64 import b64encode
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from typing import Any, Concatenate, ParamSpec

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter
from numpy.typing import NDArray

from staffcast.bundle.back_test import PastForecast
from staffcast_training.report.clusters import Cell, Join
from staffcast_training.report.views import Slice

P = ParamSpec("P")

BLUE, ORANGE, GREY, INK, RULE = "#1f5fa8", "#c2570c", "#7a8494", "#414b5a", "#e4e8ee"
_LEAVERS = LinearSegmentedColormap.from_list("leavers", ["#fbe3c8", "#e8853a", "#7c2d12"])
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
def back_test(axes: Axes, forecasts: Sequence[PastForecast]) -> None:
    counts = [(past.predicted, *past.interval, past.actual) for past in forecasts]
    predicted, low, high, actual = np.transpose(counts) / [past.people for past in forecasts]
    places = np.arange(len(forecasts))
    axes.bar(places, high - low, 0.3, low, color=BLUE, alpha=0.25, label="90% interval")
    axes.plot(places, predicted, "_", color=BLUE, markersize=16, mew=2, label="Predicted")
    axes.plot(places, actual, "D", color=ORANGE, label="Actual")
    axes.set_xticks(places, [f"{past.day:%b}\n{past.day:%Y}" for past in forecasts])
    axes.set(xlim=(-0.7, len(places) - 0.3), ylim=(0, None), ylabel="Share of those employed")
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(False, axis="x")
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)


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
    scale = Normalize(0, max(rate.max(initial=0), 0.1))
    # With one size to a call, the SVG holds each circle once.
    sizes = np.ceil(4 * rows / rows.max(initial=1))
    for size in np.unique(sizes):
        at = sizes == size
        axes.scatter(x[at], y[at], 55 * size, rate[at], cmap=_LEAVERS, norm=scale, linewidths=0)
    key = ScalarMappable(scale, _LEAVERS)
    axes.figure.colorbar(key, ax=axes, format=PercentFormatter(1, 0), label="Share who left")
    # Centres can coincide, so the letters stand in a row above, each with a line to its own.
    in_order = sorted(centres, key=lambda label: centres[label])
    for place, label in enumerate(in_order):
        axes.plot(*centres[label], "o", color=BLUE, markersize=5)
        axes.annotate(
            label,
            centres[label],
            ((place + 0.5) / len(centres), 1.03),
            textcoords="axes fraction",
            ha="center",
            color=BLUE,
            weight="bold",
            arrowprops={"arrowstyle": "-", "color": BLUE, "linewidth": 0.7},
        )
    axes.margins(0.08)
    axes.set_xlabel(f"First component ({variance[0]:.0%} of variation)")
    axes.set_ylabel(f"Second component ({variance[1]:.0%})")


def _percentages(axes: Axes, across: str, up: str) -> None:
    axes.set(xlim=(0, 1), ylim=(0, 1.01), xlabel=across, ylabel=up)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
