"""The summary as one HTML page that needs nothing from outside itself."""

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from staffcast.analysis.explain.wording import plain_name
from staffcast.analysis.forecast.results import Figures, Forecast, GroupFigures
from staffcast.analysis.track_record.checks import longest_of_each_run
from staffcast.bundle.manifest import Manifest
from staffcast.decisions.runs.figures import Totals
from staffcast.decisions.runs.summary import Summary
from staffcast.inference.horizons import horizon_warnings
from staffcast.tasks import SMALLEST_GROUP
from staffcast.values.horizons import stated_months
from staffcast.values.wording import count_of

_LEFT, _RIGHT, _TOP, _BOTTOM = 14, 97, 6, 86  # the plot's edges, in percent of the chart


class Point(NamedTuple):
    """Places are in percent of the chart, so that it stretches and its text does not."""

    run: Totals
    x: float
    y: float
    interval: tuple[float, float] | None


class Chart(NamedTuple):
    points: list[Point]
    levels: list[tuple[float, float]]  # each grid line's share, and its place


@cache
def _templates() -> Environment:
    pages = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {"whole": _formatter(",.0f"), "tenths": _formatter(",.1f")}
    pages.filters |= {"percent": _formatter(".1%"), "hundredths": _formatter(".2f")}
    return pages


def summary_page(summary: Summary, manifest: Manifest) -> str:
    horizon = summary.totals.horizon_months
    return (
        _templates()
        .get_template("summary.html")
        .render(
            **dict(summary),
            forecast=summary.forecast,
            forecast_rows=_forecast_rows(summary),
            chart=_chart([each for each in summary.trend if each.horizon_months == horizon]),
            latest_checks=longest_of_each_run(summary.checks),
            horizon_notes=_horizon_notes(summary, manifest),
            manifest=manifest,
            headers={field.name: plain_name(field) for field in manifest.inputs},
            count_of=count_of,
            smallest_group=SMALLEST_GROUP,
        )
    )


def _formatter(form: str) -> Callable[[float | None], str]:
    return lambda number: "\N{EN DASH}" if number is None else format(number, form)


def _forecast_rows(summary: Summary) -> list[tuple[str, Figures, list[Figures]]]:
    """Each row's name, its figures at the run's horizon, and those at every horizon."""
    if summary.forecast is None:
        return []
    tables = [_by_row(forecast) for forecast in summary.forecasts]
    return [
        (" / ".join(filter(None, names)), figures, [table[key] for table in tables])
        for (names, figures), key in zip(
            summary.forecast.rows(), _by_row(summary.forecast), strict=True
        )
    ]


def _horizon_notes(summary: Summary, manifest: Manifest) -> list[str]:
    horizons = (stated_months(forecast.horizon) for forecast in summary.forecasts)
    return [note for months in horizons for note in horizon_warnings(manifest, months)]


def _by_row(forecast: Forecast) -> dict[object, Figures]:
    """Groups come in another order at each horizon, and one of them may be called Everyone."""
    return {
        tuple(figures.values) if isinstance(figures, GroupFigures) else type(figures): figures
        for _, figures in forecast.rows()
    }


def _chart(trend: Sequence[Totals]) -> Chart | None:
    runs = [(run, run.mean_probability) for run in trend if run.mean_probability is not None]
    if len(runs) < 2:
        return None
    highest = max(run.interval[1] / run.people if run.interval else mean for run, mean in runs)
    step = next(each for each in (0.01, 0.02, 0.05, 0.1, 0.25) if highest <= 4 * each)
    steps = max(1, math.ceil(highest / step))
    first, last = runs[0][0].as_of, runs[-1][0].as_of

    def height(share: float) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * share / (steps * step), 2)

    def point(run: Totals, mean: float) -> Point:
        x = round(_LEFT + (_RIGHT - _LEFT) * ((run.as_of - first) / (last - first)), 2)
        if run.interval is None:
            return Point(run, x, height(mean), None)
        fewest, most = run.interval
        return Point(run, x, height(mean), (height(fewest / run.people), height(most / run.people)))

    levels = [(at * step, height(at * step)) for at in range(steps + 1)]
    return Chart([point(*each) for each in runs], levels)
