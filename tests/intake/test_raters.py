from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import staffcast
from staffcast.bundle.reading import Raters, Reading
from staffcast.bundle.store import ModelStore
from staffcast.errors import RecordError
from staffcast.inference.files import FileScorer
from staffcast.intake.options import IntakeOptions
from tests.support.bundles import FIELDS, formula, publish
from tests.support.server import Server

NAMES = [field.name for field in FIELDS["performance"]]


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    """A model that takes blanks, and knows that people mark themselves a level high."""
    store = ModelStore(tmp_path_factory.mktemp("raters") / "models")
    reading = Reading(raters=Raters(header="Source", leniency={"manager": 0, "self": 1}))
    fields = tuple(replace(field, takes_blanks=True) for field in FIELDS["performance"])
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(FIELDS, "performance", fields)
        publish(store, "performance", reading=reading)
    return store.root


@pytest.fixture(scope="module")
def predictor(models):
    return staffcast.load("performance", models)


def row(who, kind, *levels):
    return {"employee_id": who, "Source": kind, **dict(zip(NAMES, levels, strict=True))}


def chance(*levels):
    return pytest.approx(formula("performance", [levels])[0], abs=1e-5)


ROWS = [
    row("a", "Self", 5, 4, None, 4),
    row("b", "Manager", 1, 2, 3, 4),
    row("a", "Line manager", 3, None, None, 2),
    row("a", "Peer", 2, None, 2, 1),
]
CHANCES = [chance(3, 3, 2, 2), chance(1, 2, 3, 4), chance(3, 3, 2, 2), chance(3, 3, 2, 2)]


def test_each_of_a_persons_rows_gets_their_one_answer_at_every_door(predictor, tmp_path):
    listed, framed = predictor.predict(ROWS), predictor.predict(pl.DataFrame(ROWS))
    pl.DataFrame(ROWS).write_csv(tmp_path / "in.csv")
    tally = FileScorer(predictor, tmp_path / "in.csv", IntakeOptions()).write(tmp_path / "out.csv")
    assert [(each["row"], each["probability"]) for each in listed] == list(enumerate(CHANCES, 1))
    for frame in (framed, pl.read_csv(tmp_path / "out.csv")):
        assert frame["probability"].to_list() == CHANCES
        assert frame["skipped"].null_count() == 4
    assert not tally.skipped


def test_a_person_is_logged_once_with_the_average_however_far_apart_their_rows(models, tmp_path):
    between = [row(f"p{number}", "Manager", 3, 3, 3, 3) for number in range(1100)]
    with Server(tmp_path, models) as server:
        sent = {"records": [ROWS[0], *between, *ROWS[1:]]}
        results = server.client.post("/predict/performance/batch", json=sent).json()["results"]
        held = server.client.get("/employees/a").json()
    assert [results[at]["probability"] for at in (0, -3, -2, -1)] == CHANCES
    assert results[-1] == results[0] | {"row": 1104}
    (decision,) = held["decisions"]
    assert decision["inputs"] == dict(zip(NAMES, [3, 3, 2, 2], strict=True))


def test_a_lone_self_rating_gets_the_allowance(predictor):
    assert predictor.predict(row("a", "self", 5, 4, 3, 1))["probability"] == chance(4, 3, 2, 1)
    assert predictor.predict(row("a", None, 5, 4, 3, 1))["probability"] == chance(5, 4, 3, 1)


def test_a_model_of_single_ratings_measures_the_allowance_on_the_rows_at_hand(store):
    truth = np.random.default_rng(0).integers(1, 5, (40, 4))
    rows = [
        row(f"p{at}", kind, *(levels + extra).tolist())
        for kind, extra in (("Self", 1), ("Manager", 0))
        for at, levels in enumerate(truth)
    ]
    answers = staffcast.load("performance", store.root).predict(rows)
    assert [each["probability"] for each in answers] == [chance(*levels) for levels in truth] * 2


def test_a_bad_row_is_an_error_and_the_other_raters_still_count(predictor):
    bad, good = predictor.predict([row("a", "Peer", 7, 1, 1, 1), row("a", "Manager", 4, 3, 2, 5)])
    assert "expected a rating from 1 to 5" in bad["error"]
    assert good["probability"] == chance(4, 3, 2, 5)


def test_only_the_last_review_period_of_a_table_is_scored(predictor):
    old, new = (pl.DataFrame(ROWS).with_columns(Cycle=pl.lit(name)) for name in ("H1", "H2"))
    found = predictor.predict(pl.concat([old.with_columns(pl.col(NAMES) * 0 + 5), new]))
    assert found["probability"].to_list() == [None] * 4 + CHANCES


@given(st.permutations(range(4)))
def test_the_order_of_the_rows_changes_no_answer(predictor, order):
    answers = predictor.predict([ROWS[at] for at in order])
    assert [each["probability"] for each in answers] == [CHANCES[at] for at in order]


def test_a_blank_draws_a_warning_and_too_many_are_an_error_at_every_door(predictor):
    one, two = (
        dict(zip(NAMES, levels, strict=True)) for levels in [(4, None, 2.5, 5), (4, None, "", 5)]
    )
    assert predictor.predict(one)["warnings"] == ["memory is blank."]
    with pytest.raises(RecordError, match="2 of 4 are blank, which is too many") as refusal:
        predictor.predict(two)
    assert predictor.predict([two])[0]["error"] == str(refusal.value)
    assert predictor.predict(pl.DataFrame([two]))["error"][0] == str(refusal.value)


def test_a_model_trained_without_blanks_refuses_one(store):
    with pytest.raises(RecordError, match="takes no blanks"):
        staffcast.load("performance", store.root).predict(ROWS[0])
