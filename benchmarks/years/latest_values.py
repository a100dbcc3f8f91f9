"""A table of each person's latest values, against each person's true risk."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from sklearn.metrics import roc_auc_score

from benchmarks.years.runs import Model, judged

ID, DAY = "Employee ID", "2025-12-31"
OPTIONS = [
    *("--hired", "Hire Date", "--exited", "Termination Date"),
    *("--exit-reason", "Termination Reason", "--resignation", "Resigned"),
]


def measure(data: Path) -> bool:
    source = data / "hris/latest-values.csv"
    with TemporaryDirectory() as scratch:
        model = Model(Path(scratch), source, *OPTIONS)
        scores = model.scores(source, "--as-of", DAY)["probability"]
    truth = pl.read_csv(data / f"hris/truth-{DAY}.csv", schema_overrides={ID: pl.String})
    later = pl.read_parquet(data / "hris/2026-12-31/roster.parquet")
    resigned = pl.col("Termination Reason").str.starts_with("Resigned").fill_null(False)
    staff = (
        pl.read_csv(source, infer_schema=False)
        .with_columns(scores)
        .drop_nulls("probability")
        .join(truth, on=ID)
        .join(later.group_by(ID).agg(resigned=resigned.any()), on=ID)
    )
    unrated = staff.filter(pl.col("Rating").is_null())
    theirs, true = unrated["probability"].mean(), unrated["true_p"].mean()
    correlation = np.corrcoef(staff["probability"], staff["true_p"])[0, 1]
    total, true_total = staff["probability"].sum(), staff["true_p"].sum()
    reported = model.manifest["evaluation"]["metrics"]["roc_auc"]
    next_year = roc_auc_score(staff["resigned"], staff["probability"])

    print("| Figure | Model | Truth |\n|---|--:|--:|")
    print(f"| Mean risk of people with no rating | {theirs:.1%} | {true:.1%} |")
    print(f"| Correlation with the true risk | {correlation:.2f} | |")
    print(f"| Expected resignations | {total:.0f} | {true_total:.0f} |")
    print(f"| AUC, as reported and in the next year | {reported:.3f} | {next_year:.3f} |")
    return judged(
        {
            "people with no rating average under twice their true risk": theirs < 2 * true,
            "a correlation of 0.5 or more": correlation >= 0.5,
            "the total within a fifth": abs(total / true_total - 1) <= 0.2,
            "the reported AUC within 0.05 of the next year's": abs(reported - next_year) <= 0.05,
        }
    )
