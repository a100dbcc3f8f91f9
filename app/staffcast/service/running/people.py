"""The people in a request, as JSON records or a table file."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from staffcast.inference.model import LoadedModel
from staffcast.intake.history_files import Upload
from staffcast.intake.options import IntakeOptions
from staffcast.intake.roster import Roster
from staffcast.service.parsing import check_rows
from staffcast.service.running.loads import LARGE_LOAD, Load
from staffcast.tables.limits import Limits


class People(NamedTuple):
    body: bytes
    is_file: bool
    history: Sequence[Upload] = ()

    @property
    def load(self) -> Load:
        if self.history:
            return LARGE_LOAD
        return Load.of_table(self.body) if self.is_file else Load.of_json(self.body)

    @property
    def content(self) -> list[bytes]:
        """What makes two requests the same. Not a form's boundary, which is new on each try."""
        named = [each for name, content in self.history for each in (name.encode(), content)]
        return [self.body, *named]

    def file_roster(self, model: LoadedModel, options: IntakeOptions, limits: Limits) -> Roster:
        from staffcast.tables.reader import read_table  # Polars loads with the first upload

        reading = model.intake.reading(options)
        table = read_table(self.body, keep_faults=True, limits=limits, **reading)
        return model.intake.table(table, replace(options, history=self.history))


def records_roster(
    model: LoadedModel, records: Sequence[object], options: IntakeOptions, limits: Limits
) -> Roster:
    check_rows(len(records), limits.rows)
    return model.intake.records(records, options)
