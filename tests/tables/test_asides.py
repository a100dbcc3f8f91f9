import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from staffcast.tables.asides import CHILD, HEADING, NOTE, TOTAL, UNITS
from staffcast.tables.layout import find_asides
from staffcast.tables.reader import read_table

LAYOUTS = {
    "id": ("employee_id,hired,team,pay,overtime", "E{0:03},2020-01-31,Ops,5{0}00,no"),
    "number": ("Staff No,hired,team,pay,overtime", "10{0},2020-01-31,Ops,5{0}00,no"),
    "worker": ("Worker,hired,team,pay,overtime", "Ann Lee (10{0}),2020-01-31,Ops,5{0}00,no"),
    "team": ("team,pay,hours,grade,overtime", "Ops,5{0}00,40,B,no"),
    "skills": ("name,team,Skills/Name,Skills/Level,Skills/Score", "Ann Lee,Ops,Welding,Good,{0}"),
    "scores": ("mood,review,projects,hours,team", "0.{0}1,0.5,3,160,Ops"),
}


def csv_with(layout, *, middle=(), end=()):
    header, person = LAYOUTS[layout]
    people = [person.format(at) for at in range(12)]
    return "\n".join([header, *people[:6], *middle, *people[6:], *end]).encode()


@pytest.mark.parametrize(
    ("layout", "row", "reason"),
    [
        *(("id", row, HEADING) for row in ("Ops (148),,,9110900,", "Sales,,,,", "Team: IT,,,,")),
        *(("id", row, HEADING) for row in ("Ops,,,9110900,", "Region 2 North,,,,")),
        *(("id", row, TOTAL) for row in ("Total,,,9,", "Total Sales,,,9,", ",,Ops Total,9,")),
        ("id", 'Subtotal (6 people),,,"$9,000",', TOTAL),
        ("number", "Customer Care,,,,", HEADING),
        ("team", "Ops Total,300000,240,,", TOTAL),
        ("team", "Ops (6),300000,,,", HEADING),
        ("id", ",,,,and on call", CHILD),
        ("id", "E005,,,,and on call", CHILD),
        ("number", "105,,Sales,,", CHILD),
        *(("id", f"{word},,,9,", TOTAL) for word in ("合计", "Итого", "Avg")),
        ("skills", ",,Driving,Poor,3", CHILD),
    ],
)
def test_a_row_that_is_no_person_keeps_its_place_and_says_why(layout, row, reason):
    content = csv_with(layout, middle=[row])
    table = read_table(content)
    assert (table.frame.height, table.asides, table.people().frame.height) == (13, {8: reason}, 12)
    assert find_asides(pl.read_csv(content)) == table.asides_by_position() == {6: reason}


@pytest.mark.parametrize("row", [",,,-,", ",YYYY-MM-DD,,EUR,(yes/no)"])
def test_a_row_of_units_is_no_person(row):
    content = csv_with("id").replace(b"\n", f"\n{row}\n".encode(), 1)
    assert read_table(content).asides == {2: UNITS}


@pytest.mark.parametrize("layout", ["id", "team"])
def test_notes_under_the_table_are_no_people_and_no_faults(layout):
    end = ["Grand Total,9,,,", "", "Strictly confidential", "* Pay is per year before tax"]
    assert list(read_table(csv_with(layout, end=end)).asides.values()) == [TOTAL, NOTE, NOTE]


@pytest.mark.parametrize("place", ["middle", "end"])
@pytest.mark.parametrize(
    ("layout", "row"),
    [
        *(("id", row) for row in ("E999,,,,", "E999,,,50000,", "E999,,Total Rewards,,", "77,,,,")),
        *(("id", row) for row in (",2020-01-31,Ops,50000,no", ",,IT,50000,", "NA,,,50000,")),
        ("id", "TEMP,2020-01-31,Ops,50000,no"),
        ("number", "999,,,,"),
        ("number", "105,2021-03-31,,,"),
        ("worker", "Bo Ray (77),,,50000,"),
        *(("team", row) for row in ("Total Rewards,50000,,,", "Ops,50000,,,", ",50000,,,")),
        ("skills", "Maria de los Angeles Ruiz,,,,"),
        ("scores", ",,3,,"),
    ],
)
def test_a_person_with_few_values_is_a_person(layout, row, place):
    table = read_table(csv_with(layout, **{place: [row]}))
    assert (table.frame.height, table.asides) == (13, {})


@given(
    st.lists(st.tuples(*[st.sampled_from(["", "5", "Total", "Ops (3)", "Ops"])] * 4), min_size=1)
)
def test_whoever_has_an_id_like_the_others_is_a_person(cells):
    rows = [",".join([f"E9{at}", *row]) for at, row in enumerate(cells)]
    assert read_table(csv_with("id", middle=rows, end=rows)).asides == {}


def test_a_manager_with_only_an_id_is_no_heading_for_the_team_below():
    rows = [f"E{at},E0,Ops,5{at}00" for at in range(1, 9)]
    assert read_table("\n".join(["id,manager,team,pay", "E0,,,", *rows]).encode()).asides == {}
