import pytest

from staffcast.analysis.forecast.leavers import forecast
from staffcast.errors import InputError
from staffcast.inference.predictor import Predictor
from staffcast.intake.options import IntakeOptions
from tests.support.bundles import publish
from tests.support.staff import as_csv, staff


@pytest.fixture
def attrition(store):
    return Predictor(store.open("attrition"))


@pytest.fixture
def performance(store):
    return Predictor(store.open("performance"))


def teams(rated=False, **sizes):
    made = [staff(n, seed, rated=rated, team=team) for seed, (team, n) in enumerate(sizes.items())]
    return [record for records in made for record in records]


def of(predictor, records, *arguments, **options):
    return forecast(
        predictor, predictor.intake.records(records, IntakeOptions()), *arguments, **options
    )


def test_expected_leavers_are_the_sum_of_the_probabilities(attrition):
    records = teams(red=30, blue=50)
    scores = [each["probability"] for each in attrition.predict(records)]
    result = of(attrition, records, "Team")
    figures = {"all": result.overall} | {group.group: group for group in result.groups}
    for name, part in {"all": scores, "red": scores[:30], "blue": scores[30:]}.items():
        assert figures[name].people == len(part)
        assert figures[name].expected_leavers == pytest.approx(sum(part), abs=0.01)
        assert figures[name].expected_share == pytest.approx(sum(part) / len(part), abs=1e-4)
        assert figures[name].interval[0] < sum(part) < figures[name].interval[1]
    assert (result.withheld, result.horizon, result.warnings) == (None, "12 months", [])


def test_a_file_gives_what_its_records_give(attrition, performance):
    records = teams(rated=True, red=30, blue=7, green=2)
    rows = attrition.intake.file(as_csv(records), IntakeOptions())
    expected = of(attrition, records, "team", performance)
    assert forecast(attrition, rows, "team", performance) == expected


def test_a_small_group_is_pooled_with_the_next_and_both_are_named(attrition):
    result = of(attrition, teams(Sales=30, Finance=6, Legal=1), "team")
    assert (result.group_by, [group.group for group in result.groups]) == ("team", ["Sales"])
    assert (result.withheld.groups, result.withheld.people) == (2, 7)
    assert result.withheld.names == ["Finance", "Legal"]


@pytest.mark.parametrize(
    ("header", "values"),
    [
        ("religion", ("Muslim", "Christian", "Sikh")),
        ("base pay", (40_000, 50_000, 250_000)),
        ("manager", ("Maria Garcia", "John Smith", "Wei Chen")),
    ],
)
def test_a_small_group_is_not_named_by_something_personal(attrition, header, values):
    sizes = dict(zip(values, (30, 6, 1), strict=True))
    records = [record for value, n in sizes.items() for record in staff(n, **{header: value})]
    for group_by in (header, [header, "team"]):
        result = of(attrition, [record | {"team": "Sales"} for record in records], group_by)
        assert [name.split(" / ")[0] for name in result.withheld.names] == [str(values[1])]
        assert str(values[2]) not in result.model_dump_json()


def test_several_columns_make_a_group_of_each_combination(attrition):
    records = staff(20, site="North", team="red") + staff(9, 2, site="North", team=None)
    records += staff(7, 3, site="South", team="red")
    result = of(attrition, records, ["site", "team", "site"])
    found = {group.group: (group.values, group.people) for group in result.groups}
    assert result.group_by == ["site", "team"]
    assert found == {
        "North / red": (["North", "red"], 20),
        "North / (blank)": (["North", None], 9),
        "South / red": (["South", "red"], 7),
    }
    with pytest.raises(InputError, match="Column 2 to group by"):
        of(attrition, records, ["site", "teem"])


def test_a_sum_weighs_each_amount_by_its_chance_and_shares_the_years_shock(attrition):
    records = teams(red=3000, blue=50)
    chances = [each["probability"] for each in attrition.predict(records)]
    parts = [chance * record["salary"] for chance, record in zip(chances, records, strict=True)]
    result = of(attrition, records, "team", summed="Salary")
    figures = {"all": result.overall} | {group.group: group for group in result.groups}
    for name, own in {"all": parts, "red": parts[:3000], "blue": parts[3000:]}.items():
        total, count = figures[name].sum, figures[name]
        assert total.expected == pytest.approx(sum(own), abs=0.01)
        # Chance alone would leave the large groups within a few percent.
        assert [end / total.expected for end in total.interval] == pytest.approx(
            [end / count.expected_leavers for end in count.interval], abs=0.06
        )


@pytest.mark.parametrize(
    "spellings", [("$54,000", "61,500"), ("54.000,00", "61500"), (54_000, "61 500 EUR")]
)
def test_amounts_are_read_as_spreadsheets_write_them(attrition, spellings):
    def total(first, second):
        records = staff(8, cost=first) + staff(8, 2, cost=second) + staff(2, 3, cost="n/a")
        result = of(attrition, records, summed="cost")
        assert "blank for 2 people" in result.warnings[0]
        return result.overall.sum

    assert total(*spellings) == total(54_000, 61_500)


@pytest.mark.parametrize(
    ("cost", "message"), [("ask HR", "row 1: expected a number"), (None, "blank for everyone")]
)
def test_a_column_that_cannot_be_summed_is_refused(attrition, cost, message):
    with pytest.raises(InputError, match=message):
        of(attrition, staff(9, cost=cost), summed="cost")


@pytest.mark.parametrize("bonuses", [[0] * 9 + [7000], [10] * 9 + [7_000_000]])
def test_one_persons_amount_is_not_given_away_even_by_subtraction(attrition, bonuses):
    board = [r | {"bonus": b} for r, b in zip(staff(10, team="board"), bonuses, strict=True)]
    others = staff(60, 2, team="red", bonus=900_000) + staff(30, 3, team="blue", bonus=900_000)
    result = of(attrition, board + others, "team", summed="bonus")
    assert [group.group for group in result.groups if group.sum] == ["red"]
    assert (len(result.groups), "one person's amount" in result.warnings[0]) == (3, True)
    assert of(attrition, board, summed="bonus").overall.sum is None


def test_grouping_by_a_unique_column_shows_nobody(attrition):
    result = of(attrition, staff(50), "salary")
    assert (result.groups, result.withheld.people, result.withheld.names) == ([], 50, [])


def test_spellings_of_one_value_are_one_group(attrition):
    values = ["Red", " red ", "RED", "red", "red", None, "", "n/a", {"a": 1}, None]
    values += [1, "1", 1.0, 1, 1, True, True, True, True, True]
    records = [record | {"team": team} for record, team in zip(staff(20), values, strict=True)]
    found = {group.group: group.people for group in of(attrition, records, "team").groups}
    assert found == {"Red": 5, None: 5, "1": 5, "true": 5}


def test_na_among_regions_is_north_america(attrition):
    records = staff(6, region="NA") + staff(7, region="EMEA") + staff(8, region="")
    found = {group.group: group.people for group in of(attrition, records, "region").groups}
    assert found == {"NA": 6, "EMEA": 7, None: 8}


def test_an_unknown_column_is_refused(attrition):
    with pytest.raises(InputError, match="column to group by"):
        of(attrition, staff(10), "teem")


def test_bad_rows_are_counted_and_cannot_pad_a_request(attrition):
    bad = [*staff(3, salary="lots"), "nonsense"]
    result = of(attrition, bad + staff(6), "department")
    assert (result.overall.people, result.skipped.rows) == (6, 4)
    assert dict(result.skipped.problems[0]) == {
        "field": "salary",
        "message": "expected a number",
        "rows": 3,
    }
    for records in ([], bad, bad + staff(4)):
        with pytest.raises(InputError, match="at least 5 people"):
            of(attrition, records)


def test_high_performers_at_high_risk_are_counted_where_there_are_ratings(attrition, performance):
    rated = teams(rated=True, red=60, blue=40)
    both = zip(attrition.predict(rated), performance.predict(rated), strict=True)
    counted = [risk["band"] == "high" and goals["prediction"] for risk, goals in both]
    result = of(attrition, rated + teams(green=8), "team", performance)
    found = {group.group: group.high_performers for group in result.groups}
    assert sum(counted) > 0
    assert dict(result.overall.high_performers) == {"rated": 100, "at_high_risk": sum(counted)}
    assert dict(found["red"]) == {"rated": 60, "at_high_risk": sum(counted[:60])}
    assert found["green"] is None
    assert of(attrition, staff(9), None, performance).overall.high_performers is None


def test_a_few_rated_people_cannot_be_found_by_subtraction(attrition, performance):
    records = teams(rated=True, red=30, blue=9, green=1) + teams(green=8)
    result = of(attrition, records, "team", performance)
    assert [group.group for group in result.groups if group.high_performers] == ["red"]
    assert of(attrition, records[-12:], "team", performance).overall.high_performers is None


def test_what_weakens_the_forecast_is_stated(store):
    version = publish(store, "attrition", has_skill=False, horizon_months=None)
    records = staff(5, department="Legal") + staff(6, department="Legal", employee_id=7)
    records += staff(4, satisfaction=None)
    text = " ".join(of(Predictor(store.open("attrition", version)), records).warnings)
    for part in ("no better than chance", "by when", "passed over: 5", "for 6 people"):
        assert part in text
    assert "satisfaction" not in text


def test_one_persons_many_rows_are_not_a_group(attrition):
    records = staff(9, team="many") + staff(12, 2, team="one", employee_id="E1")
    assert of(attrition, records, "team").groups == []


def test_those_whose_exit_date_has_passed_are_left_out(store):
    dated = Predictor(store.open("attrition", publish(store, "attrition", exit_header="Exit Date")))
    exits = [None, "1/1/1900", "2090-01-01", "2020-05-17"]
    result = of(dated, [record for day in exits for record in staff(2, exit_date=day)])
    assert (result.overall.people, result.skipped.already_left) == (6, 2)
