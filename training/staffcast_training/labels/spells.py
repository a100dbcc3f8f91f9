"""Who was employed when, from hire and exit dates."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl

from staffcast.errors import InputError
from staffcast.values.dates import DAYS_PER_YEAR, DateOrder
from staffcast.values.horizons import Days
from staffcast.values.wording import count_of
from staffcast_training.columns.calendar import DAY, NEVER, NO_DATE, is_date, read_days
from staffcast_training.columns.check import DataCheck
from staffcast_training.columns.column import Codes, Column, Mask
from staffcast_training.columns.options import DataOptions
from staffcast_training.labels.missing_exits import (
    marked_as_left,
    recent_collapse,
    with_likely_exits,
)
from staffcast_training.labels.outcome import read_resignations

DAYS_PER_MONTH = DAYS_PER_YEAR / 12


@dataclass(frozen=True, kw_only=True)
class Spells:
    """Each array has a value for each row. A row describes its person from `start` until `end`."""

    start: Days  # NaT for a row that cannot be used
    end: Days
    hired: Days
    exited: Days  # NEVER for those still employed
    counted: Mask  # whether the exit is of a kind that is predicted
    known_until: Days  # the last day on which an exit would have been recorded
    as_of: np.datetime64
    snapshots: Days | None = None  # the days on which the whole workforce was recorded
    exits_are_dated: bool = True  # or else they are only known to fall between two snapshots
    date_orders: dict[str, DateOrder | None]  # by header

    @property
    def months_between_exits(self) -> int | None:
        """The usual time between snapshots, where exits have no dates of their own."""
        if self.exits_are_dated or self.snapshots is None:
            return None
        return max(1, round(float(np.median(np.diff(self.snapshots) / DAY)) / DAYS_PER_MONTH))

    @property
    def written(self) -> Days:
        """When each row's values were last true."""
        return np.minimum(self.end, self.as_of) if self.snapshots is None else self.start


def from_spells(
    columns: Mapping[str, Column], people: Codes, options: DataOptions, check: DataCheck
) -> Spells:
    """One row a person, or a job. A job that ends as the next begins is not an exit."""
    assert options.hired and options.exited
    _refuse_snapshots(columns, people, options)
    hired, hire_order = read_days(columns[options.hired], options)
    exited, exit_order = read_days(columns[options.exited], options)
    require_dates(options.hired, hired)
    require_dates(options.exited, exited)
    usable = ~np.isnat(hired)
    check.removed("rows without a hire date", int(usable.sum()))
    exited = _without_earlier_jobs(hired, exited, check)
    as_of = _export_day(hired[usable], exited[usable], options, check)
    counted = counted_exits(columns, options, len(people), check)
    on_record = exited
    exited = with_likely_exits(hired, exited, marked_as_left(columns, len(people)), as_of, check)
    rows = pl.DataFrame(
        {
            "person": people,
            "start": hired,
            "exited": exited,
            "counted": counted,
            "filled": sum(column.filled.astype(np.int32) for column in columns.values()),
        }
    )
    # Of a person's rows with one hire date, the fullest is used.
    spells = rows.with_row_index().filter(usable).sort("person", "start", "filled", "index")
    spells = _merge_jobs(spells)
    by_row = pl.DataFrame({"index": pl.int_range(len(people), dtype=pl.UInt32, eager=True)})
    by_row = by_row.join(spells, on="index", how="left", maintain_order="left")
    return Spells(
        start=by_row["start"].to_numpy(),
        end=by_row["end"].to_numpy(),
        hired=by_row["hired"].to_numpy(),
        exited=by_row["exited"].fill_null(NEVER.item()).to_numpy(),
        counted=by_row["counted"].fill_null(False).to_numpy(),
        known_until=np.full(len(people), complete_until(on_record[counted], as_of, options, check)),
        as_of=as_of,
        date_orders={options.hired: hire_order, options.exited: exit_order},
    )


def require_dates(header: str, days: Days) -> None:
    if np.isnat(days).all():
        raise InputError(
            f"{header} holds no date in any of {len(days):,} rows. Export the table again with "
            "that column filled in, and with leavers included."
        )


def complete_until(
    exits: Days, as_of: np.datetime64, options: DataOptions, check: DataCheck
) -> np.datetime64:
    """The last day whose exits are all on record. `--as-of` vouches for them."""
    if (collapse := recent_collapse(exits, as_of)) is None:
        return as_of
    day, finding = collapse
    if options.as_of:
        check.warnings.append(f"{finding} If they are, give --as-of {day}.")
        return as_of
    check.warnings.append(
        f"{finding} Nothing is learnt from that time. If so few really left, give --as-of {as_of}."
    )
    return day


def _without_earlier_jobs(hired: Days, exited: Days, check: DataCheck) -> Days:
    """Some systems leave a rehired person's old exit date beside their new hire date."""
    earlier = exited < hired
    if earlier.sum() > (~np.isnat(exited)).sum() / 2:
        raise InputError("Most exit dates come before the hire date. Swap --hired and --exited.")
    if earlier.any():
        check.notes.append(
            f"In {count_of(int(earlier.sum()), 'row')}, the exit comes before the hire. It is "
            "taken to have ended an earlier job, and the person to be employed."
        )
    return np.where(earlier, NO_DATE, exited)


def counted_exits(
    columns: Mapping[str, Column], options: DataOptions, rows: int, check: DataCheck
) -> Mask:
    """The rows whose exit reason counts as leaving: all of them, unless reasons are named."""
    if options.exit_reason is None:
        return np.ones(rows, np.bool_)
    counted, reasons = read_resignations(columns[options.exit_reason], options.resignation)
    check.notes.append(f"These exit reasons count as resigning: {'; '.join(reasons)}.")
    return counted


def _merge_jobs(jobs: pl.DataFrame) -> pl.DataFrame:
    """Join each person's jobs, sorted by start, into unbroken spells of employment."""
    person, start, exited = pl.col("person"), pl.col("start"), pl.col("exited")
    job = pl.struct(person, start).rle_id()
    jobs = jobs.with_columns(exited.max().over(job).fill_null(NEVER.item()))
    # Offsetting each person's days past the last person's makes one running maximum serve all.
    offset = person * 2 * int(NEVER.astype(np.int64))
    employed_until = (offset + exited.cast(pl.Int64)).cum_max().shift()
    begins = (offset + start.cast(pl.Int64) > employed_until + 1).fill_null(True)
    jobs = jobs.with_columns(spell=begins.cum_sum())
    return jobs.with_columns(
        hired=start.min().over("spell"),
        exited=exited.max().over("spell"),
        counted=(pl.col("counted") & (exited == exited.max().over("spell"))),
        end=pl.when(pl.col("spell").shift(-1) == pl.col("spell"))
        .then(start.shift(-1))
        .otherwise(exited.max().over("spell")),
    ).with_columns(pl.col("counted").any().over("spell"))


def _export_day(hired: Days, exited: Days, options: DataOptions, check: DataCheck) -> np.datetime64:
    """Too early a day only wastes rows, while too late a day counts the unknown as staying."""
    today = np.datetime64(date.today())
    hires, exits = hired[hired <= today], exited[exited <= today]
    if not len(exits):
        raise InputError(f"{options.exited} holds no exit that has happened yet.")
    if options.as_of:
        day = np.datetime64(options.as_of)
        if day > min(today, max(hires.max(), exits.max()) + 366 * DAY):
            raise InputError(
                f"--as-of {day} is in the future, or over a year after the last hire and exit. "
                "Give the day on which the table was exported."
            )
        return day
    # A few exits after the last hire are notice periods. Many mean that hiring had stopped.
    day = exits.max() if np.mean(exits > hires.max()) > 0.1 else min(hires.max(), exits.max())
    check.notes.append(f"The table is taken to be complete up to {day}. --as-of sets another day.")
    return np.datetime64(day)


def _refuse_snapshots(columns: Mapping[str, Column], people: Codes, options: DataOptions) -> None:
    """Snapshots read as one row a person would describe the past by a later row."""
    if len(people) < 1.5 * (count := pl.Series(people).n_unique()):
        return
    for header, column in columns.items():
        pairs = pl.DataFrame([pl.Series("person", people), pl.Series("day", column.codes)])
        if header not in options.roles and is_date(column) and pairs.n_unique() > 1.4 * count:
            raise InputError(
                f"The table has {len(people):,} rows for {count:,} people, so it holds snapshots. "
                f"Name the date of each row, most likely with --snapshot-date {header!r}."
            )
