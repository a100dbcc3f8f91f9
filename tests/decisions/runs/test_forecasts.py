"""The stored forecast, as a key with only the forecast scope reads it."""

import pytest

from staffcast.decisions.runs.forecasts import stored_forecast
from staffcast.errors import NotFoundError
from staffcast.ledger.database import open_database
from tests.support.bundles import publish
from tests.support.runs import FEBRUARY, JANUARY, Office, people
from tests.support.server import Server


def test_get_gives_what_post_would_for_the_latest_run(tmp_path, store):
    records = people(60)
    records[0]["department"] = records[1]["department"] = "Legal"
    with Server(tmp_path, store.root) as server:
        office, client = Office(tmp_path, store, server.database_url), server.client
        missing = client.get("/forecast/attrition")
        assert (missing.status_code, "staffcast run" in missing.text) == (404, True)

        office.run(records, FEBRUARY)
        office.run(records[:30], JANUARY)
        body = {"records": records, "group_by": "department"}
        for query in ({}, {"horizon": "3m"}, {"horizon": "6m"}, {"horizon": "1y"}):
            stored = client.get("/forecast/attrition", params=query).json()
            sent = client.post(
                "/forecast/attrition", params={"as_of": FEBRUARY, **query}, json=body
            )
            assert stored.keys() == sent.json().keys()
            for part in ("overall", "withheld"):
                assert stored[part] == sent.json()[part] | {"high_performers": None}
            assert min(each["people"] for each in [*stored["groups"], stored["withheld"]]) >= 5
        other = client.get("/forecast/attrition", params={"horizon": "5m"})
        assert (other.status_code, "3m, 6m, 12m" in other.text) == (404, True)


def stored(office, months=None):
    engine = open_database(office.url)
    try:
        return stored_forecast(engine, months)
    finally:
        engine.dispose()


@pytest.mark.parametrize(
    ("trained", "options", "horizons", "own"),
    [
        (12, ("--horizon", "4m"), ["3 months", "4 months", "6 months", "12 months"], "4 months"),
        (6, (), ["3 months", "6 months"], "6 months"),
        (None, (), ["none"], "none"),
    ],
)
def test_it_looks_as_far_ahead_as_the_model_can(office, trained, options, horizons, own):
    version = publish(office.store, "attrition", horizon_months=trained)
    summary = office.run(people(20), JANUARY, "--version", version, *options)
    assert [each["horizon"] for each in summary["forecasts"]] == horizons
    assert stored(office)["horizon"] == own


@pytest.mark.parametrize(
    ("header", "values"),
    [
        ("Manager ID", ["M01", "M02"]),
        ("Looked after by", ["ann@example.org", "bo@example.org"]),
        ("Pod", ["Zoë Quillfeather-0", "Zoë Quillfeather-1"]),
    ],
)
def test_a_column_that_points_to_people_groups_no_figure(office, header, values):
    records = [record | {header: values[at % 2]} for at, record in enumerate(people(30))]
    assert "--group-by" in office.run(records, by=header)["warnings"][0]
    assert (len(office.workbooks()), stored(office)["groups"]) == (2, [])
    office.run(records, JANUARY, "--group-by", "department", by=header)
    assert {group["group"] for group in stored(office)["groups"]} == {"IT", "Sales", "Support"}


def test_four_people_get_a_list_and_no_figures(office):
    summary = office.run(people(4), by=None)
    assert (len(office.listed()), summary["totals"]["mean_probability"]) == (4, None)
    with pytest.raises(NotFoundError, match="under 5 people"):
        stored(office)
