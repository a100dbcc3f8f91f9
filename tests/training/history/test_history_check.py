from datetime import date

import numpy as np
import polars as pl
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from staffcast.bundle.manifest import Manifest
from staffcast.errors import InputError
from staffcast.intake.doors import Intake
from staffcast.intake.options import IntakeOptions
from staffcast.schema.encoder import Encoder
from staffcast.tables.reader import read_table
from staffcast_training.columns.options import DataOptions
from staffcast_training.history import choice
from staffcast_training.prepare import prepare
from tests.support.history import export, other_system, write

DATES = {"hired": "hire_date", "exited": "exit_date", "exit_reason": "exit_reason"}
ID = "employee_id"


def checked(folder, tables, **options):
    paths = write({"roster": export()["roster"]} | tables, folder)
    roster = read_table(paths.pop("roster"))
    settings = DATES | {"resignation": ("Resigned",), "history": tuple(paths.values())} | options
    return prepare("attrition", roster, DataOptions(**settings), "default")


def reasons(dataset):
    return {name: f"{use}: {reason}" for name, use, reason in dataset.check.columns}


def keeping_every_candidate(patch):
    def every_one(candidates, given, past, first_gain):
        return range(len(candidates))

    patch.setattr(choice, "shortlist", every_one)


@pytest.fixture(scope="module")
def other(tmp_path_factory):
    """The other system's tables, and the dataset with all that can be derived from them."""
    tables = other_system(export())
    with pytest.MonkeyPatch.context() as patch:
        keeping_every_candidate(patch)
        return tables, checked(tmp_path_factory.mktemp("other"), tables)


def test_each_table_s_dating_is_found(other):
    jobs, pay, absences, survey = other[1].history.tables
    assert (jobs.id, jobs.dated, jobs.ends) == ("userId", "startDate", "endDate")
    assert (jobs.sequence, jobs.recorded) == ("seqNumber", None)  # last modified is not entered
    assert (pay.id, pay.dated, pay.recorded) == ("worker", "effective_date", "created_at")
    assert (absences.began, absences.dated) == ("first_day", "last_day")
    assert (survey.id, survey.dated, survey.by_period) == ("respondent", "wave", True)


def test_exits_and_family_leave_are_not_history(other):
    jobs, _, absences, _ = other[1].history.tables
    assert jobs.ignored == {"event": ("Letter in", "TER")}
    assert absences.ignored == {"kind": ("Maternity leave",)}


def test_nothing_comes_from_a_protected_or_rewritten_column_and_no_manager_is_named(other):
    dataset = other[1]
    needed = dataset.history.columns_needed()["EmpJob"]
    assert set(needed) == {"event", "businessUnit", "payGrade", "supervisor"}
    assert "protected" in reasons(dataset)["sex (EmpJob)"]
    assert "Rewritten" in reasons(dataset)["isLatest (EmpJob)"]
    assert "Synthetic" not in f"{dataset.examples.fields}{dataset.history}{dataset.check}"


def test_inputs_have_plain_names_and_money_is_only_compared(other):
    inputs = {each.header: each.derivation for each in other[1].history.inputs}
    assert inputs.keys() >= {
        "Base against others with the same pay grade and business unit",
        "Months since the last base change",
        "Months since the last supervisor change",
        "Days of time off in the last 6 months",
        "Recommend answer",
        "Share of those with the same supervisor who resigned in the last 6 months",
    }
    of_pay = {d.measure for d in inputs.values() if d.source and d.source.column == "amount"}
    assert of_pay.isdisjoint({"value", "sum", "mean"})


@settings(max_examples=3, phases=[Phase.generate])  # shrinking would take minutes
@given(st.integers(1, 18), st.integers(0, 99), st.permutations(range(4)))
def test_training_and_scoring_derive_equal_inputs(other, quarters_back, seed, order):
    tables, dataset = other
    examples = dataset.examples
    day = np.unique(examples.windows.days)[-quarters_back].item()  # every table had begun
    roster, *history = (t.sample(fraction=1, shuffle=True, seed=seed) for t in tables.values())
    manifest = Manifest.model_construct(
        task="attrition",
        inputs=examples.fields,
        **{
            name: getattr(dataset, name)
            for name in ("history", "reading", "id_header", "exit_header")
        },
    )
    options = IntakeOptions(day=day, history=[history[at] for at in order])
    scored = Intake(manifest, Encoder(examples.fields)).frame(roster, options).matrix
    trained = examples.matrix[examples.windows.days == np.datetime64(day)]
    assert scored.shape[1] > 80
    np.testing.assert_array_equal(*(rows[np.lexsort(rows.T)] for rows in (scored, trained)))


def test_causes_earn_a_place_and_noise_does_not(tmp_path):
    tables = {"jobs": export()["jobs"].select(ID, "start_date", "level"), "pay": export()["pay"]}
    derived = checked(tmp_path, tables).history.inputs
    assert derived[0].header == "Salary against others with the same level"
    noise = export()["survey"].with_columns(pl.col("engagement").shuffle(seed=0))
    assert not checked(tmp_path, {"survey": noise}).history.inputs


def test_a_latest_value_gives_way_to_its_history_under_any_header(tmp_path):
    jobs = export()["jobs"]
    latest = jobs.unique(ID, keep="last").select(ID, "level", Division="department")
    roster = export()["roster"].join(latest, on=ID).with_columns(car=pl.col(ID).hash() % 2)
    found = reasons(checked(tmp_path, {"roster": roster, "jobs": jobs.drop("team", "manager_id")}))
    assert "taken from jobs" in found["level"] and "taken from jobs" in found["Division"]
    assert found["car"].startswith("input")


def _only_current_staff(tables):
    return tables["reviews"].join(tables["roster"].drop_nulls("exit_date"), on=ID, how="anti")


def _exit_interviews(tables):
    leavers = tables["roster"].drop_nulls("exit_date")
    return leavers.select(
        ID, held=pl.col("exit_date") - pl.duration(days=9), mood=pl.col(ID).hash() % 5
    )


def _last_year_purged(tables):
    rows = tables["survey"].join(tables["roster"], on=ID)
    kept = (pl.col("exit_date") - pl.col("survey_date") > pl.duration(days=900)).fill_null(True)
    return rows.filter(kept).select(tables["survey"].columns)


@pytest.mark.parametrize("make", [_only_current_staff, _exit_interviews, _last_year_purged])
def test_a_table_that_knows_who_left_is_not_used(tmp_path, monkeypatch, make):
    keeping_every_candidate(monkeypatch)
    dataset = checked(tmp_path, {"extra": make(export())})
    assert not dataset.history.inputs
    assert any(warning.startswith("extra is not used") for warning in dataset.check.warnings)


def test_a_table_that_stopped_long_ago_is_not_used(tmp_path):
    old = export()["pay"].filter(pl.col("effective_date").dt.year() < 2024)
    dataset = checked(tmp_path, {"pay": old})
    assert not dataset.history.inputs
    assert "pay is not used. The table ends on 2023-12" in dataset.check.warnings[0]


def test_a_column_filled_in_after_the_exit_is_dropped(tmp_path, monkeypatch):
    keeping_every_candidate(monkeypatch)
    rows = export()["reviews"].join(export()["roster"], on=ID)
    archive = pl.when(pl.col("exit_date").is_not_null()).then(pl.col(ID).hash() % 9)
    dataset = checked(tmp_path, {"reviews": rows.select(ID, "review_date", "rating", box=archive)})
    assert dataset.history.columns_needed() == {"reviews": ["rating"]}
    assert "Gives the outcome away" in reasons(dataset)["box (reviews)"]


def test_snapshots_can_be_history(tmp_path, monkeypatch):
    keeping_every_candidate(monkeypatch)
    days = pl.DataFrame(
        {"day": pl.date_range(date(2018, 1, 31), date(2024, 12, 31), "3mo", eager=True)}
    )
    rows = export()["jobs"].join(days, how="cross").join(export()["roster"], on=ID)
    rows = rows.filter(pl.col("day").is_between("start_date", "end_date"))
    snapshots = rows.select(ID, "hire_date", "day", "exit_date", "exit_reason", "level")
    recipe = checked(tmp_path, {"months": snapshots}).history
    assert (recipe.tables[0].dated, recipe.tables[0].ends) == ("day", None)
    assert recipe.columns_needed() == {"months": ["level"]}
    assert "Months since the last level change" in {each.header for each in recipe.inputs}


def test_an_unclear_id_or_date_is_asked_for(tmp_path):
    reviews = export()["reviews"].rename({ID: "who", "review_date": "held"})
    shift = pl.duration(days=pl.int_range(pl.len()) % 41 - 20)
    tables = {
        "r": reviews.with_columns(whom=pl.col("who").reverse(), signed=pl.col("held") + shift)
    }
    with pytest.raises(InputError, match=r"History table r: .* who or whom.*--history-id"):
        checked(tmp_path, tables)
    with pytest.raises(InputError, match=r"held or signed.*--history-date"):
        checked(tmp_path, tables, history_id=("WHO",))
    (table,) = checked(
        tmp_path, tables, history_id=("who",), history_date=("signed",)
    ).history.tables
    assert (table.id, table.dated) == ("who", "signed")


@pytest.mark.parametrize("options", [{"snapshot_date": "effective_date"}, {"hired": "hire_date"}])
def test_a_change_log_as_the_main_table_is_named_as_one(tmp_path, options):
    log = export()["pay"].join(export()["roster"], on=ID)
    table = read_table(write({"log": log}, tmp_path)["log"])
    with pytest.raises(InputError, match=r"log of changes.*--history"):
        prepare("attrition", table, DataOptions(exited="exit_date", **options), "default")
