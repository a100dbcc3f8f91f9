"""Synthetic records for the formula models, drawn as their training rows were."""

import csv
import io

import numpy as np

from staffcast.intake.options import IntakeOptions
from tests.support.bundles import FIELDS


def staff(count, seed=1, *, rated=False, **fixed):
    random = np.random.default_rng(seed)
    ratings = [field.name for field in FIELDS["performance"]] * rated
    return [
        {
            "satisfaction": round(random.uniform(0, 1), 4),
            "salary": int(random.uniform(20_000, 120_000)),
            "over_time": bool(random.integers(2)),
            "department": ("IT", "Sales", "Support")[random.integers(3)],
            "hire_date": round(random.uniform(0, 20), 2),
            **{name: int(random.integers(1, 6)) for name in ratings},
            **fixed,
        }
        for _ in range(count)
    ]


def as_csv(records):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(records[0]))
    writer.writeheader()
    writer.writerows(records)
    return text.getvalue().encode()


def encoded(predictor, frame, **options):
    """Every row's inputs, those of leavers too."""
    return predictor.intake.frame(frame, IntakeOptions(**options).for_everyone()).matrix
