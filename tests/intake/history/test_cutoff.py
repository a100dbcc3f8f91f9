"""Nothing dated after a day reaches that day's inputs."""

from datetime import date, timedelta
from typing import get_args

import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from staffcast.bundle.history import Measure
from tests.support.history import derived, how, staff, table

DAY = date(2024, 6, 30)
PEOPLE = list("abcdefg")
HEADERS = ["id", "day", "other", "n", "team", "pay", "event"]
DERIVATIONS = [
    how("value", "team"),
    how("months_since_row", only=("event", "Raise")),
    *(how(measure, months=12) for measure in ("count", "days")),
    *(how(measure, "pay") for measure in ("value", "months_since_change", "last_change")),
    *(how(m, "pay", months=12) for m in ("growth", "changes", "sum", "mean", "trend")),
    *(how(measure, "pay", groups=["team"]) for measure in ("against_peers", "team_mean")),
    *(how(m, groups=["team"], months=12) for m in ("team_size", "team_exits", "team_exit_rate")),
]

pasts = st.sampled_from([-700, -366, -200, -31, -30, -1, 0]).map(lambda n: DAY + timedelta(n))
futures = st.sampled_from([1, 2, 40, 400]).map(lambda n: DAY + timedelta(n))
readings = st.sampled_from(
    [
        {},
        {"ends": "other"},
        {"ends": "other", "sequence": "n"},
        {"recorded": "other"},
        {"began": "other"},
    ]
)


def rows_dated(days):
    row = st.tuples(
        st.sampled_from([*PEOPLE, "stranger"]),
        days,
        st.none() | pasts | futures,
        st.integers(1, 2),
        st.sampled_from(["X", "X", "X", "Y", None]),
        st.sampled_from([10.1, 20.2, 35.7, None]),
        st.sampled_from(["Raise", "Move", "Notice"]),
    )
    return st.lists(row, max_size=20)


def inputs(rows, exits, reading):
    hires = [(person, DAY - timedelta(800), None, 0, "X", 30, "Hire") for person in PEOPLE]
    cells = [[None if cell is None else str(cell) for cell in row] for row in rows + hires]
    frame = pl.DataFrame(cells, dict.fromkeys(HEADERS, pl.String), orient="row")
    jobs = [(p, DAY - timedelta(800), exits.get(p), p in exits) for p in PEOPLE]
    known = table(frame, numbers=["pay"], ignored={"event": ["Notice"]}, **reading)
    return derived(known, frame, DERIVATIONS, staff(jobs, [DAY]))


def test_every_measure_is_covered():
    assert {derivation.measure for derivation in DERIVATIONS} == set(get_args(Measure))


@settings(max_examples=20)
@given(rows_dated(pasts), rows_dated(futures), readings, st.data())
def test_later_rows_ends_and_exits_change_no_input(past, future, reading, data):
    exits = data.draw(st.dictionaries(st.sampled_from(PEOPLE), pasts, max_size=2))
    later_exits = data.draw(st.dictionaries(st.sampled_from(PEOPLE), futures))

    def as_exported_that_day(row):
        """An end that was still to come was open. A row entered later was not there."""
        if row[2] is None or row[2] <= DAY or "began" in reading:
            return [row]
        return [] if "recorded" in reading else [(*row[:2], None, *row[3:])]

    past = list({(row[0], row[1], *row[3:]): row for row in past}.values())
    then = [known for row in past for known in as_exported_that_day(row)]
    now = data.draw(st.permutations(past + future))
    assert inputs(now, later_exits | exits, reading).equals(inputs(then, exits, reading))
