"""The ways in, for one model: a record, a list of records, a data frame, or a table file.

The service starts without Polars, so whatever needs it is imported with the first table.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from math import isnan
from pathlib import Path
from typing import TYPE_CHECKING, Any

from staffcast.bundle.manifest import Manifest
from staffcast.errors import RecordError
from staffcast.intake.blank_ratings import too_many_blanks
from staffcast.intake.ids import one_id
from staffcast.intake.options import IntakeOptions
from staffcast.intake.record_source import RecordSource
from staffcast.intake.records import RecordParser
from staffcast.intake.roster import Roster
from staffcast.intake.rules import take_roster
from staffcast.schema.encoder import Encoder
from staffcast.schema.headers import input_headers
from staffcast.schema.records import Record

if TYPE_CHECKING:
    from staffcast.tables.table import Table


class Intake:
    def __init__(self, manifest: Manifest, encoder: Encoder) -> None:
        self._manifest, self._encoder = manifest, encoder
        self._parser = RecordParser(manifest, encoder)

    def record(self, sent: object, day: date, options: IntakeOptions | None = None) -> Record:
        """A lone record is answered even if its person has left, and then carries a warning."""
        parser = self._parser
        record = parser.tidy(sent)
        layout = parser.layout(record)
        if options or layout.raters or layout.employment.suggest_leaving(record):
            return self._as_a_list_of_one(record, options or IntakeOptions(day=day))
        inputs = parser.inputs(record, layout)
        employee_id, row = one_id(layout.ids, record), parser.encode(record, layout, inputs, day)
        if self._manifest.task == "performance" and isnan(sum(row)):
            for problems in too_many_blanks(self._encoder.stack([row])).values():
                raise RecordError(problems)
        return Record(employee_id, inputs, row)

    def records(self, records: Sequence[object], options: IntakeOptions) -> Roster:
        if options.history:
            from staffcast.intake.frames import records_as_table

            return self.table(records_as_table(records, self.reading(options)["blanks"]), options)
        parser = self._parser
        if options.blanks:
            parser = RecordParser(self._manifest, self._encoder, options.blanks)
        return take_roster(self._manifest, RecordSource(parser, records, options.day), options)

    def frame(self, frame: Any, options: IntakeOptions) -> Roster:
        from staffcast.intake.frames import frame_as_table

        return self.table(frame_as_table(frame, self.reading(options)["blanks"]), options)

    def file(self, file: Path | bytes, options: IntakeOptions) -> Roster:
        """Bytes are an upload, and are held to the limits on uploads."""
        return self.table(self.read(file, options), options)

    def table(self, table: "Table", options: IntakeOptions) -> Roster:
        from staffcast.intake.history.joined import roster_with_history
        from staffcast.intake.table_source import TableSource

        if self.needs_history(options):
            roster = roster_with_history(self._manifest, table, options)
        else:
            source = TableSource(self._manifest, table, options.day)
            roster = take_roster(self._manifest, source, options)
        return replace(roster, warnings=table.notes + roster.warnings)

    def needs_history(self, options: IntakeOptions) -> bool:
        return bool(options.history or self._manifest.history.inputs)

    def read(self, file: Path | bytes, options: IntakeOptions) -> "Table":
        from staffcast.tables.reader import read_table

        return read_table(file, keep_faults=True, **self.reading(options))

    def reading(self, options: IntakeOptions) -> dict[str, Any]:
        return options.for_reader(self._manifest.reading)

    def same_people(self, roster: Roster) -> Roster | None:
        """Another model's rows as this one reads them, if they hold its inputs."""
        if not all(input_headers(self._manifest.inputs, roster.source.headers).values()):
            return None
        options = IntakeOptions(day=roster.day).for_everyone()
        sent = roster.source.original
        return (
            self.records(sent, options) if isinstance(sent, Sequence) else self.table(sent, options)
        )

    def name_of(self, key: str) -> str | None:
        """The snake_case name of the input that a key refers to."""
        inputs = self._parser.layout({key: None}).inputs
        return next((name for name, found in inputs.items() if found), None)

    def _as_a_list_of_one(self, record: dict[str, Any], options: IntakeOptions) -> Record:
        roster = self.records([record], options.for_everyone())
        if roster.problems:
            raise RecordError(roster.problems[0])
        return roster.records(roster.people)[0]
