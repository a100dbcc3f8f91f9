"""The options that describe a table, declared once for `check` and `train`."""

import re
from collections.abc import Callable, Mapping
from datetime import date
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from staffcast.cli.option_groups import option_group
from staffcast.cli.options import BlankOption, EncodingOption, HistoryOption
from staffcast.errors import InputError

if TYPE_CHECKING:
    from staffcast_training.columns.options import DataOptions

T = TypeVar("T")


def _option(text: str, metavar: str = "COL") -> Any:
    return typer.Option(help=text, metavar=metavar)


@option_group
def with_data_options(
    target: Annotated[str | None, _option("The column that holds the outcome.")] = None,
    positive: Annotated[
        list[str] | None, _option("The outcome that means left, or met goals. Repeatable.", "VALUE")
    ] = None,
    id: Annotated[str | None, typer.Option("--id", metavar="COL", help="Employee ids.")] = None,
    drop: Annotated[list[str] | None, _option("Leave a column out. Repeatable.")] = None,
    allow: Annotated[list[str] | None, _option("Use a column that the check leaves out.")] = None,
    audit: Annotated[list[str] | None, _option("Keep a column for the bias audit only.")] = None,
    category: Annotated[list[str] | None, _option("Read a column's numbers as labels.")] = None,
    hired: Annotated[str | None, _option("Hire dates, for attrition from dates.")] = None,
    exited: Annotated[str | None, _option("Exit dates, blank for those still employed.")] = None,
    snapshot_date: Annotated[str | None, _option("Each row's date, where people repeat.")] = None,
    horizon: Annotated[
        str | None, _option("How far ahead to predict, such as 6m or 2y. [default: 12m]", "SPAN")
    ] = None,
    as_of: Annotated[str | None, _option("The day of the export.", "YYYY-MM-DD")] = None,
    exit_reason: Annotated[str | None, _option("Why each leaver left.")] = None,
    resignation: Annotated[
        list[str] | None, _option("An exit reason that counts as leaving. Repeatable.", "VALUE")
    ] = None,
    date_order: Annotated[
        list[str] | None, _option("day-first or month-first, for 03/04/2024.", "[COL=]ORDER")
    ] = None,
    decimal: Annotated[
        list[str] | None, _option("The decimal mark, point or comma, for 1,234.", "[COL=]MARK")
    ] = None,
    scale: Annotated[
        list[str] | None, _option("The ends of a rating scale, such as 0-10.", "[COL=]LOW-HIGH")
    ] = None,
    levels: Annotated[
        list[str] | None, _option("A worded scale, lowest first. Repeatable.", "WORD,WORD,...")
    ] = None,
    rater: Annotated[str | None, _option("The kind of rater, where each has a row.")] = None,
    encoding: EncodingOption = None,
    blank: BlankOption = None,
    history: HistoryOption = None,
    history_id: Annotated[
        list[str] | None, _option("A history table's employee ids, if unclear. Repeatable.")
    ] = None,
    history_date: Annotated[
        list[str] | None, _option("The date of a history table's rows, if unclear. Repeatable.")
    ] = None,
) -> "DataOptions":
    from staffcast.values.horizons import read_horizon
    from staffcast_training.columns.options import DataOptions

    orders: Any = {"day-first": "day-first", "month-first": "month-first"}
    marks: Any = {"point": ".", "comma": ",", ".": ".", ",": ","}
    return DataOptions(
        target=target,
        positive=tuple(positive or ()),
        id=id,
        drop=tuple(drop or ()),
        allow=tuple(allow or ()),
        audit=tuple(audit or ()),
        category=tuple(category or ()),
        hired=hired,
        exited=exited,
        snapshot_date=snapshot_date,
        horizon=None if horizon is None else read_horizon(horizon),
        as_of=None if as_of is None else _day(as_of),
        exit_reason=exit_reason,
        resignation=tuple(resignation or ()),
        date_order=_per_column(date_order, orders.get, "--date-order: day-first or month-first"),
        decimal=_per_column(decimal, marks.get, "--decimal: point or comma"),
        scale=_per_column(scale, _scale, "--scale: LOW-HIGH, such as 0-10"),
        levels=tuple(map(_worded_scale, levels or ())),
        rater=rater,
        encoding=encoding,
        blanks=tuple(blank or ()),
        history=tuple(history or ()),
        history_id=tuple(history_id or ()),
        history_date=tuple(history_date or ()),
    )


def _worded_scale(text: str) -> tuple[tuple[str], ...]:
    words = [word.strip() for word in text.split("|" if "|" in text else ",")]
    if len(words) < 2 or not all(words) or len({word.casefold() for word in words}) < len(words):
        raise InputError(
            f"Cannot read --levels {text}. Give two or more different words, lowest first, with "
            "commas between them, or | where a word holds a comma."
        )
    return tuple((word,) for word in words)


def _per_column(
    settings: list[str] | None, read: Callable[[str], T | None], expected: str
) -> Mapping[str, T]:
    """`VALUE` for every column, or `COL=VALUE` for one."""
    found = {}
    for setting in settings or ():
        column, _, text = setting.rpartition("=")
        if (value := read(text.strip().lower())) is None:
            raise InputError(f"Cannot read {setting}. Give {expected}, after COL= for one column.")
        found[column] = value
    return found


def _scale(text: str) -> tuple[float, float] | None:
    ends = re.fullmatch(r"(-?\d{1,6}(?:\.\d+)?) ?- ?(-?\d{1,6}(?:\.\d+)?)", text)
    return (float(ends[1]), float(ends[2])) if ends and float(ends[1]) < float(ends[2]) else None


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text.strip())
    except ValueError:
        raise InputError("--as-of takes a date as YYYY-MM-DD, such as 2024-03-31.") from None
