"""Small tables, and the data check run on them."""

import numpy as np
import polars as pl

from staffcast.tables.table import Table
from staffcast_training.columns.column import Column
from staffcast_training.columns.options import DataOptions
from staffcast_training.prepare import prepare

ROWS = 400


def staff(**columns):
    """A sound attrition table, with further columns. Every fourth person left."""
    rng = np.random.default_rng(0)
    sound = {
        "employee_id": [f"E{number:04}" for number in range(ROWS)],
        "satisfaction": rng.random(ROWS).round(2),
        "team": rng.choice(["Sales", "Support", "Legal"], ROWS),
        "left": cycle(1, 0, 0, 0),
    }
    return pl.DataFrame(sound | columns, strict=False)


def cycle(*values):
    return [values[row % len(values)] for row in range(ROWS)]


def by_outcome(leavers, stayers):
    return cycle(leavers, stayers, stayers, stayers)


def checked(frame, task="attrition", recipe="default", **options):
    if not options.keys() & {"exited", "snapshot_date"}:
        options.setdefault("target", "left" if task == "attrition" else "met_goals")
    table = Table(frame.cast(pl.String), pl.Series(range(2, frame.height + 2)))
    return prepare(task, table, DataOptions(**options), recipe)


def uses(dataset):
    return {column.name: column.use for column in dataset.check.columns}


def field_of(dataset, header):
    return next(field for field in dataset.examples.fields if field.header == header)


def values_of(dataset, header):
    return dataset.examples.matrix[:, dataset.examples.fields.index(field_of(dataset, header))]


def column(header, cells):
    return Column.of(pl.Series(header, cells).cast(pl.String), np.arange(len(cells)))
