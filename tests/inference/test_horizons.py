from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from staffcast.bundle.store import ModelStore
from staffcast.bundle.timing import Timing
from staffcast.errors import InputError
from staffcast.inference.horizons import cutoffs_within, horizon_warnings, within
from tests.support.bundles import publish

JUNE_ONLY = Timing(season=(1e-6,) * 5 + (12.0,) + (1e-6,) * 6)


@pytest.fixture(scope="module")
def manifest(tmp_path_factory):
    """A 12-month model with no timing, as in format 1."""
    store = ModelStore(tmp_path_factory.mktemp("models"))
    return store.open("attrition", publish(store, "attrition")).manifest


def timed(manifest, timing):
    return manifest.model_copy(update={"timing": timing})


def test_without_timing_the_hazard_is_even_and_the_answer_says_so(manifest):
    assert within(manifest, 6, np.array([0.19, 0.75])).tolist() == [0.1, 0.5]
    assert "spread evenly" in horizon_warnings(manifest, 6)[0]
    assert horizon_warnings(manifest, 12) == horizon_warnings(timed(manifest, Timing()), 6) == []


def test_rosters_without_exit_dates_cannot_tell_the_months_between_them_apart(manifest):
    quarterly = timed(manifest, Timing(months_told_apart=3))
    assert horizon_warnings(quarterly, 6) == []
    assert "3 months apart" in horizon_warnings(quarterly, 4)[0]


def test_the_season_follows_the_day_predicted_from(manifest):
    school, chance = timed(manifest, JUNE_ONLY), np.array([0.2])
    assert within(school, 3, chance, day=date(2025, 12, 31)) < 0.001
    assert within(school, 3, chance, day=date(2026, 3, 31)) == pytest.approx(0.2, abs=0.001)


@given(
    st.builds(
        Timing,
        season=st.tuples(*[st.floats(0.1, 5)] * 12),
        tilt=st.floats(-3, 3),
        tilt_by_risk=st.floats(-1, 1),
        typical_log_hazard=st.floats(-4, 0),
    ),
    st.dates(date(2000, 1, 1), date(2040, 1, 1)),
)
def test_chances_rise_with_the_months_and_keep_their_order(manifest, timing, day):
    chances = np.linspace(0, 1, 101).round(6)
    table = [within(timed(manifest, timing), m, chances, day=day) for m in range(1, 13)]
    assert (np.diff(table, axis=0) >= 0).all()
    assert (np.diff(table, axis=1) >= 0).all()
    assert (table[-1] == chances).all()


def test_cutoffs_move_with_the_chances(manifest):
    assert cutoffs_within(manifest, 6).yes == within(manifest, 6, np.array([0.5]))[0]
    assert cutoffs_within(manifest, None) == manifest.cutoffs


def test_a_horizon_that_the_model_cannot_answer_for_is_refused(manifest):
    for months in (0, 13):
        with pytest.raises(InputError, match="from 1 to 12"):
            within(manifest, months, np.array([0.1]))
    with pytest.raises(InputError, match="without dates"):
        horizon_warnings(manifest.model_copy(update={"horizon_months": None}), 3)
