import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from staffcast.intake.names import holds_names

INVENTED = ["Orla Vemt", "Kesh Dorv", "Ulo Brask", "Nivi Talm", "Brel Sund", "Ysa Korm"]


@pytest.mark.parametrize("recase", [str, str.upper, str.lower])
@pytest.mark.parametrize(
    ("header", "values"),
    [
        ("LAST_NM", ["Vemt", "Dorv"]),
        ("Vorname", ["Orla", "Kesh"]),
        ("Name of supervisor", ["Vemt"]),
        ("Manager", ["Orla", "Kesh", "Ulo"]),
        ("Approved by", INVENTED[:2]),
        ("Cost Center Owner", INVENTED[:2]),
        ("field 7", INVENTED),
        ("field 7", ["Jane Doe", "Ops"]),
        ("field 7", ["Smith, John", "Vemt, Orla"]),
        ("field 7", ["O. Vemt", "K. Dorv"]),
        ("field 7", ["Anna", "Peter", "Orla"]),
        ("field 7", ["王伟", "李娜"]),
        ("field 7", ["Петрова Анна", "Иванов Иван"]),
        ("Team", ["Maria's team", "Tom's team"]),
        ("Department", ["Legal", "Support", "Care", "Sales (Jane Doe)"]),
        ("Department", [f"Sales - {name}" for name in INVENTED[:3]]),
        ("Supervisory Organization", ["Sales (Vemt)", "Ops (Dorv)"]),
        ("Line Mgr", ["Vemt", "Dorv"]),
        ("Approver login", ["ovemt", "kdorv", "ubrask"]),
        ("Team", [f"Team {name}" for name in INVENTED[:3]]),
        ("Position", [f"Assistant to {name}" for name in INVENTED[:3]]),
        ("Location", [f"Leeds ({name})" for name in INVENTED[:3]]),
        ("Manager ID", ["7", "8"]),
        ("Badge #", ["7", "8"]),
        ("field 7", ["someone@example.org"]),
    ],
)
def test_names_and_ids_are_known_by_header_or_by_value(header, values, recase):
    assert holds_names(recase(header), [*map(recase, values), None])


@pytest.mark.parametrize(
    ("header", "values"),
    [
        ("Team Name", ["Alpha", "Beta"]),
        ("Nombre", [1, 2, 3]),
        ("Number of staff", [4, 9]),
        ("Rater", ["Self", "Peer", "Manager"]),
        ("Manager", ["Yes", "No"]),
        ("Manager", ["Oui", "Non"]),
        ("Team", ["Team Phoenix", "Team Orion", "Team Vega"]),
        ("Manager Type", ["People Manager", "Individual Contributor"]),
        ("Supervisor support", ["Strongly agree", "Somewhat disagree"]),
        ("City", ["San Jose", "New York", "Jackson", "Prince George"]),
        ("Degree from", ["George Washington University", "John Smith College"]),
        ("Department", ["Sales (North America)", "Sales (Latin America)", "Ops (Full Time)"]),
        ("field 7", ["Data Analyst", "Store Manager", "Head Baker", "Meat Cutter", "Sales Lead"]),
        ("部门", ["销售部", "财务部", "金融部"]),
    ],
)
def test_labels_are_not_names(header, values):
    assert not holds_names(header, values)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text(), st.lists(st.none() | st.integers() | st.text(), max_size=8), st.randoms())
def test_the_order_and_repeats_of_any_values_change_nothing(header, values, random):
    shuffled = random.sample(values * 2, 2 * len(values))
    assert holds_names(header, values) == holds_names(header, shuffled)
