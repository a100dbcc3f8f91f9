"""What `staffcast train` prints of a new version: the advice, and then its evidence."""

from typing import TYPE_CHECKING

import typer

from staffcast.cli.output import show_table
from staffcast.values.wording import printable

if TYPE_CHECKING:
    from rich.table import Table

    from staffcast.bundle.back_test import PastForecast
    from staffcast.bundle.manifest import Evaluation, Manifest

_HEADLINES = ("roc_auc", "brier", "precision_top_tenth")
_STYLES = {"individuals": "bold", "teams": "bold yellow", "nothing": "bold red"}


def show_results(manifest: "Manifest") -> None:
    from rich.console import Console

    console = Console(markup=False, highlight=False, emoji=False)
    console.soft_wrap = not console.is_terminal
    if advice := manifest.advice:
        console.print(f"\n{advice.headline}. {advice.reason}", style=_STYLES[advice.fit_for])
        for caution in advice.cautions:
            console.print(f"Warning: {printable(caution)}", style="yellow")
    console.print(f"\n{manifest.evaluation.verdict}\n")
    console.print(_metrics(manifest.evaluation), soft_wrap=False)
    if manifest.back_test:
        typer.echo()
        headers = ["Back-test", "People", "Predicted", "90% interval", "Left", "Interval"]
        show_table(headers, [_past_forecast(past) for past in manifest.back_test])
    cutoffs = manifest.cutoffs
    typer.echo(
        f"\nYes starts at {cutoffs.yes:g}, the medium band at {cutoffs.medium:g} and the high "
        f"band at {cutoffs.high:g}."
    )


def _metrics(evaluation: "Evaluation") -> "Table":
    from rich.table import Table

    from staffcast_training.evaluation.baselines import BASELINES
    from staffcast_training.evaluation.metrics import METRICS

    table = Table(f"On {evaluation.test_rows:,} held-out rows", box=None, pad_edge=False)
    for title in ("This model", "95% interval", *BASELINES.values()):
        table.add_column("\n".join(title.rsplit(" ", 1)), justify="right", no_wrap=True)
    for name in _HEADLINES:
        text = METRICS[name].format
        table.add_row(
            METRICS[name].title,
            text(evaluation.metrics[name]),
            " to ".join(map(text, evaluation.intervals[name])),
            *(text(evaluation.baselines[baseline][name]) for baseline in BASELINES),
        )
    return table


def _past_forecast(past: "PastForecast") -> list[object]:
    return [
        past.day,
        f"{past.people:,}",
        f"{past.predicted:,.0f}",
        "{:,} to {:,}".format(*past.interval),
        f"{past.actual:,}",
        "held" if past.held else "missed",
    ]
