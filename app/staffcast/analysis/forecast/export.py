"""A forecast as a table for a spreadsheet: a row for everyone, for each group, and for the pool."""

from pathlib import Path

import polars as pl

from staffcast.analysis.forecast.results import Figures, Forecast
from staffcast.tables.table import column_name
from staffcast.tables.writer import workbook_bytes, write_table

_FORMATS = {
    "expected_leavers": "#,##0.0",
    "expected_share": "0.0%",
    "expected_sum": "#,##0.00",
    "sum_low": "#,##0.00",
    "sum_high": "#,##0.00",
}


def write_forecast(result: Forecast, path: Path) -> None:
    write_table([_as_table(result)], path, formats=_FORMATS)


def forecast_workbook(result: Forecast) -> bytes:
    return workbook_bytes([_as_table(result)], formats=_FORMATS)


def _as_table(result: Forecast) -> pl.DataFrame:
    rows = result.rows()
    figures = pl.DataFrame([_cells(result, each) for _, each in rows], infer_schema_length=None)
    # Only the first row has the warnings, so that they are not read as one group's.
    warnings = [" ".join(result.warnings) or None] + [None] * (len(rows) - 1)
    table = figures.with_columns(
        horizon=pl.lit(result.horizon),
        as_of=pl.lit(result.as_of),
        model_version=pl.lit(result.model["version"]),
        warnings=pl.Series(warnings, dtype=pl.String),
    )
    names = [
        pl.Series(_unused(header, table.columns), [values[at] for values, _ in rows], pl.String)
        for at, header in enumerate(result.group_columns or ["group"])
    ]
    return pl.DataFrame(names).hstack(table)


def _cells(result: Forecast, figures: Figures) -> dict[str, float | None]:
    cells: dict[str, float | None] = {
        "people": figures.people,
        "expected_leavers": figures.expected_leavers,
        "expected_share": figures.expected_share,
        "leavers_low": figures.interval[0],
        "leavers_high": figures.interval[1],
    }
    if result.overall.sum:
        total = figures.sum
        cells["expected_sum"] = total.expected if total else None
        cells["sum_low"], cells["sum_high"] = total.interval if total else (None, None)
    if result.overall.high_performers:
        high = figures.high_performers
        cells["high_performers_at_high_risk"] = high.at_high_risk if high else None
    return cells


def _unused(header: str, taken: list[str]) -> str:
    return f"{header} (group)" if header in taken else column_name(header)
