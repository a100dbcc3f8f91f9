from dataclasses import replace
from datetime import date

import numpy as np
import pytest

from staffcast.analysis.drift.report import drift, roster_drift
from staffcast.bundle.store import demo_store
from staffcast.inference.predictor import Predictor
from staffcast.intake.options import IntakeOptions
from staffcast.tables.reader import read_table
from staffcast_training.synthetic import attrition_table, performance_table
from tests.support.staff import as_csv, encoded, staff


@pytest.fixture
def predictor(store):
    return Predictor(store.open("attrition"))


def drift_of(predictor, records):
    rows = [predictor.intake.record(record, date.today()).row for record in records]
    return drift(predictor, predictor.encoder.stack(rows), date.today())


@pytest.mark.parametrize(
    ("task", "table"), [("attrition", attrition_table), ("performance", performance_table)]
)
def test_it_is_quiet_on_samples_of_the_same_population_of_any_size(task, table):
    predictor = Predictor(demo_store().open(task))
    matrix = encoded(predictor, table(30_000, 5))
    random = np.random.default_rng(0)
    for size in [30, 50, 99] * 15 + [100, 150, 400] * 10 + [3000, 30_000]:
        status = drift(predictor, random.choice(matrix, size), date.today()).status
        assert status == ("steady" if size >= 100 else "too few to say")


@pytest.mark.parametrize(
    ("name", "shift", "every", "change"),
    [
        ("salary", lambda pay: pay + 25_000, 1, "higher"),
        ("satisfaction", lambda level: level * 0.7, 1, "lower"),
        ("satisfaction", lambda level: 0.25 + level / 2, 1, "spread differently"),
        ("over_time", lambda _: True, 2, 'more "yes"'),
        ("department", lambda _: "Sales", 2, 'more "Sales"'),
        ("department", lambda _: "Legal", 10, "more unseen or far-out values"),
        ("salary", lambda pay: pay * 100, 10, "more unseen or far-out values"),
        ("hire_date", lambda _: None, 10, "more blanks"),
    ],
)
def test_it_names_the_input_that_shifted_and_how(predictor, name, shift, every, change):
    records = staff(500)
    for record in records[::every]:
        record[name] = shift(record[name])
    result = drift_of(predictor, records)
    [shifted] = [each for each in result.inputs if each.field == name]
    assert (result.status, result.drifted, shifted.change) == ("drifted", [name], change)
    assert dict(shifted.blank_rate) == {"training": 0, "now": 0.1 * ("blanks" in change)}
    assert dict(shifted.unseen_rate) == {"training": 0, "now": 0.1 * ("unseen" in change)}


def test_it_passes_on_what_the_reader_concluded_about_the_file(predictor):
    table = replace(read_table(as_csv(staff(5))), notes=("Day and month were swapped.",))
    roster = predictor.intake.table(table, IntakeOptions())
    assert roster_drift(predictor, roster).warnings == ["Day and month were swapped."]


def test_the_score_drifts_with_what_drives_it(predictor):
    assert drift_of(predictor, staff(300)).score.status == "steady"
    assert drift_of(predictor, staff(300, satisfaction=0.05, over_time=1)).score.change == "higher"


@pytest.mark.parametrize(
    ("rows", "status"), [(0, "too few to say"), (29, "too few to say"), (40, "drifted")]
)
def test_a_few_rows_say_nothing_even_when_shifted(predictor, rows, status):
    result = drift_of(predictor, staff(rows, salary=None))
    assert (result.status, result.rows) == (status, rows)
    assert result.inputs[1].blank_rate.now == (1 if status == "drifted" else None)
