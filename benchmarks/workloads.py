"""A model, and varied rows to send it."""

import io
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

import staffcast
from staffcast.intake.options import IntakeOptions
from staffcast.schema.fields import Category
from staffcast.tables.reader import read_table
from staffcast_training import synthetic

_SEED = 20_270  # not the demo models' own


@dataclass
class Workload:
    task: str
    models: Path
    file: Path | None = None  # where the rows come from; synthetic without one

    @cached_property
    def predictor(self):
        return staffcast.load(self.task, self.models, device="cpu")

    @cached_property
    def source(self):
        """Without the outcome, which would mark some rows as leavers and leave them unscored."""
        make_table, target = synthetic.LABELLED[self.task]
        table = read_table(self.file).frame if self.file else make_table(20_000, _SEED)
        return table.drop(self.predictor.manifest.reading.target or target, strict=False)

    def table(self, rows):
        """The source's columns, each drawn on its own so that rows seldom repeat."""
        random = np.random.default_rng(_SEED)
        drawn = [column.gather(random.integers(len(column), size=rows)) for column in self.source]
        kept = [column for column in drawn if "employee" not in column.name.lower()]
        ids = pl.select(employee_id=pl.format("E-{}", pl.int_range(rows))).to_series()
        return pl.DataFrame([ids, *kept])

    def matrix(self, rows):
        return self.predictor.intake.frame(self.table(rows), IntakeOptions().for_everyone()).matrix

    def records(self, rows):
        """Records with plain values, which the peers can read too."""
        fields = self.predictor.manifest.inputs
        return [
            {"employee_id": f"E-{number}"}
            | {field.name: _plain(field, value) for field, value in zip(fields, row, strict=True)}
            for number, row in enumerate(self.matrix(rows))
        ]


def _plain(field, value):
    if np.isnan(value):
        return None
    if isinstance(field, Category):
        return (*field.categories, "Other")[int(value)]
    return int(value) if value.is_integer() else float(str(value))


def as_workbook(table):
    file = io.BytesIO()
    table.write_excel(file)
    return file.getvalue()
