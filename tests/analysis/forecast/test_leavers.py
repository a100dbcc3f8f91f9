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


def test_a_small_group_is_pooled_with_the_next_and_not_named(attrition):
    result = of(attrition, teams(big=30, modest=6, alone=1), "team")
    assert [group.group for group in result.groups] == ["big"]
    assert (result.withheld.groups, result.withheld.people) == (2, 7)
    assert "alone" not in result.model_dump_json()


def test_grouping_by_a_unique_column_shows_nobody(attrition):
    result = of(attrition, staff(50), "salary")
    assert (result.groups, result.withheld.people) == ([], 50)


def test_spellings_of_one_value_are_one_group(attrition):
    values = ["Red", " red ", "RED", "red", "red", None, "", "n/a", {"a": 1}, None]
    values += [1, "1", 1.0, 1, 1, True, True, True, True, True]
    records = [record | {"team": team} for record, team in zip(staff(20), values, strict=True)]
    found = {group.group: group.people for group in of(attrition, records, "team").groups}
    assert found == {"Red": 5, None: 5, "1": 5, "true": 5}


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
