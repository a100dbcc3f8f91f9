"""Columns of a request that are given back beside its results. They are never logged or stored."""

from collections.abc import Sequence

from orjson import dumps

from staffcast.intake.roster import Roster
from staffcast.schema.headers import named_header
from staffcast.values.words import Value


class Kept:
    def __init__(self, roster: Roster, names: Sequence[str]) -> None:
        source = roster.source
        headers = [source.header(n) or named_header(source.headers, "keep", n) for n in names]
        self._cells = {header: source.cells(header) for header in dict.fromkeys(headers)}

    def columns(self, rows: slice = slice(None)) -> dict[str, list[Value]]:
        return {
            header: [values[code] for code in codes[rows].tolist()]
            for header, (values, codes) in self._cells.items()
        }

    def beside(self, results: Sequence[bytes | None], start: int) -> list[bytes | None]:
        """The JSON results from that position on, each with `kept`. An erased one stays None."""
        columns = self.columns(slice(start, start + len(results)))
        rows = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
        return [
            result and b'%s,"kept":%s}' % (result.removesuffix(b"}"), dumps(row))
            for result, row in zip(results, rows, strict=True)
        ]
