from datetime import date

import pytest

from staffcast.bundle.history import Condition, HistorySource
from tests.support.history import derived, frame, how, staff, table

DAY = date(2024, 6, 30)
ANN = [("a", date(2020, 1, 15), None, False)]
PAY = frame("""
    id,day,pay,reason
    a,2024-07-01,99000,Promotion
    a,2022-04-01,55000,Promotion
    a,2020-01-15,50000,Hire
    a,2023-04-01,55000,Merit
    a,2024-04-01,,Note
""")


def pay_is(limit, side):
    return Condition(source=HistorySource(table="t", column="pay"), side=side, limit=limit)


def value_of(rows, derivation, jobs=ANN, days=(DAY,), **reading):
    return derived(table(rows, **reading), rows, [derivation], staff(jobs, days))["0"].to_list()


@pytest.mark.parametrize(
    ("derivation", "expected"),
    [
        (how("value", "pay"), 55000),
        (how("value", "reason"), "Note"),
        (how("months_since_change", "pay"), 26),
        (how("last_change", "pay"), 5000),
        (how("last_change", "pay", relative=True), 0.1),
        (how("growth", "pay", months=12), 0),
        (how("growth", "pay", months=36, relative=True), 0.1),
        (how("growth", "pay", months=60), None),
        (how("changes", "pay", months=24), 0),
        (how("changes", "pay", months=60), 1),
        (how("months_since_row"), 2),
        (how("months_since_row", only=("reason", "merit")), 14),
        (how("months_since_row", only=("reason", "Demotion")), 53),  # since the hire
        (how("count", months=24), 2),
        (how("sum", "pay", months=36), 110000),
        (how("mean", "pay", months=60), 53333.3333),
        (how("mean", "pay", months=3), None),
        (how("months_since_row", when=pay_is(55000, "or more")), 2),
        (how("months_since_row", when=pay_is(54999, "or less")), 0),
    ],
)
def test_a_person_s_own_measures(derivation, expected):
    assert value_of(PAY, derivation, numbers=["pay"]) == [expected]


def test_a_trend_sets_three_months_against_more():
    rows = frame("id,day,hours\na,2023-01-31,5\na,2023-12-31,10\na,2024-03-31,10\na,2024-04-30,40")
    assert value_of(rows, how("trend", "hours", months=12), numbers=["hours"]) == [20]


def test_a_count_is_blank_before_its_table_begins():
    days = [date(2019, 12, 31), date(2020, 12, 31)]
    assert value_of(PAY, how("count", months=12), days=days) == [None, 1]


def test_a_row_ends_and_an_older_one_shows_again():
    rows = frame("""
        id,day,to,unit
        a,2020-01-15,2024-03-31,Home
        a,2021-01-01,2021-06-30,Away
        a,2024-06-01,9999-12-31,New
    """)
    days = [date(2021, 6, 30), date(2021, 7, 1), date(2024, 3, 31), date(2024, 4, 1), DAY]
    found = value_of(rows, how("value", "unit"), days=days, ends="to")
    assert found == ["Away", "Home", "Home", None, "New"]


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("id,day,unit,n\na,2022-01-01,A,10\na,2022-01-01,B,9", {"sequence": "n"}),
        ("id,day,unit\na,2022-01-01 1:00 PM,A\na,2022-01-01 11:00 AM,B", {}),
        ("id,day,unit\na,2021-01-01,B\na,2022-01-01,A\na,2022-01-01,B", {}),
        ("id,day,unit,to\na,2022-01-01,A,\na,2022-01-01,B,2022-01-01", {"ends": "to"}),
    ],
)
def test_the_last_of_a_day_s_changes_prevails(text, reading):
    assert value_of(frame(text), how("value", "unit"), **reading) == ["A"]


def test_a_row_counts_once_it_was_recorded_and_a_late_correction_undoes_nothing():
    rows = frame("""
        id,day,entered,unit
        a,2020-01-15,2023-01-01,Loaded
        a,2024-01-01,2024-02-10,Backdated
        a,2022-01-01,2024-05-01,Corrected
    """)
    days = [date(2021, 1, 1), date(2024, 1, 31), DAY]
    reading = {"recorded": "entered", "bulk_loads": [date(2023, 1, 1)]}
    found = value_of(rows, how("value", "unit"), days=days, **reading)
    assert found == ["Loaded", "Loaded", "Backdated"]


def test_an_absence_counts_once_it_has_ended():
    rows = frame(
        "id,from,day\na,2023-01-02,2023-01-02\na,2024-05-01,2024-05-03\na,2024-06-28,2024-07-09"
    )
    assert value_of(rows, how("days", months=12), began="from") == [3]


@pytest.mark.parametrize("period", ["2024-06", "Jun 2024", "2024-Q2", "H1 2024", "2024-06-01"])
def test_a_period_counts_from_its_last_day(period):
    rows, days = frame(f"id,day,unit\na,{period},A"), [date(2024, 6, 29), DAY]
    assert value_of(rows, how("value", "unit"), days=days, by_period=True) == [None, "A"]


def test_an_ignored_row_leaves_no_trace_in_the_end_of_the_row_before():
    rows = frame("id,day,to,event,unit\na,2020-01-15,2024-05-31,Hire,A\na,2024-06-01,,NOTICE,B")
    reading = {"ends": "to", "ignored": {"event": ["Notice"]}}
    assert value_of(rows, how("value", "unit"), **reading) == ["A"]
    assert value_of(rows, how("count", months=3), **reading) == [0]


def test_a_rehire_starts_afresh_and_a_move_does_not():
    rows = frame(
        "id,day,pay\na,2020-01-15,100\na,2021-01-01,110\nb,2020-01-15,100\nb,2021-01-01,110"
    )
    first, exit_day = date(2020, 1, 15), date(2022, 12, 31)
    jobs = [("a", first, exit_day, True), ("a", date(2024, 1, 1), None, False)]
    jobs += [("b", first, exit_day, False), ("b", date(2023, 1, 1), None, False)]
    assert value_of(rows, how("value", "pay"), jobs, numbers=["pay"]) == [None, 110]
    assert value_of(rows, how("months_since_row"), jobs) == [5, 41]


def test_a_repeated_row_counts_once_and_ids_match_without_their_zeros():
    rows = frame("id,day\n7,2020-03-01\n7.0,2024-06-01\n7.0,2024-06-01\n8,2024-06-02")
    assert value_of(rows, how("count", months=3), [("007", date(2020, 1, 1), None, False)]) == [1]


class TestColleagues:
    """Five are employed in team X, two have left it, and one is yet to join."""

    hired = date(2020, 1, 1)
    jobs = (
        *((name, date(2020, 1, 1), None, False) for name in "abcdez"),
        ("resigned", hired, date(2024, 5, 1), True),
        ("dismissed", hired, date(2023, 9, 1), False),
        ("future", date(2024, 8, 1), None, False),
    )
    rows = frame("""
        id,day,team,pay
        a,2020-01-01,X,88
        b,2020-01-01,x,100
        c,2020-01-01,X,100
        d,2020-01-01,X,100
        e,2020-01-01,X,100
        z,2020-01-01,Z,500
        resigned,2020-01-01,Z,900
        resigned,2023-01-01,X,900
        dismissed,2020-01-01,X,900
        future,2024-06-01,X,900
    """)

    @pytest.mark.parametrize(
        ("derivation", "of_a", "of_z"),
        [
            (how("against_peers", "pay", groups=["team"], relative=True), -0.12, None),
            (how("against_peers", "pay"), 88 - 180, 500 - 97.6),
            (how("team_mean", "pay", groups=["team"]), 100, None),
            (how("team_size", groups=["team"]), 5, 1),
            (how("team_exits", groups=["team"], months=6), 1, 0),
            (how("team_exits", groups=["team"], months=12), 2, 0),
            (how("team_exits", groups=["team"], months=12, resignations=True), 1, 0),
            (how("team_exit_rate", groups=["team"], months=12), 0.2857, 0),
        ],
    )
    def test_only_those_employed_that_day_count(self, derivation, of_a, of_z):
        found = value_of(self.rows, derivation, list(self.jobs), numbers=["pay"])
        assert (found[0], found[5]) == (of_a, of_z)
