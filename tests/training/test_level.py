import numpy as np
import pytest
from scipy.special import expit

from staffcast.bundle.summary import Shocks
from staffcast_training.examples import Examples
from staffcast_training.level import next_level
from staffcast_training.periods import Windows, over_lengths

USUAL = -2.0


def level_after(shocks, people=20_000, lengths=1.0):
    """Exactly as many leave each year as are due to."""
    starts = np.arange(2000, 2001 + len(shocks)).astype(str).astype("datetime64[D]")
    days, ends = np.repeat(starts[:-1], people), np.repeat(starts[1:], people)
    lengths = np.repeat(np.broadcast_to(lengths, len(shocks)), people)
    chances = over_lengths(expit(USUAL + np.repeat(shocks, people)), lengths)
    left = np.tile(np.arange(people) + 0.5, len(shocks)) < chances * people
    rows, exits = np.arange(len(days)), np.where(left, ends, np.datetime64("NaT", "D"))
    windows = Windows(
        rows=rows, days=days, ends=ends, lengths=lengths, exits=exits, periods=days, months=12
    )
    examples = Examples((), np.empty((len(rows), 0)), left * 1, rows, windows)
    return next_level(examples, np.full(len(rows), USUAL))


def test_the_latest_year_has_most_of_the_say_unless_it_had_few_exits():
    assert level_after([0, 0, 0, 0, 0.3]).shift == pytest.approx(0.6 * 0.3, abs=0.02)
    assert level_after([0, 0, 0, 0, 0.3], people=100).shift < 0.11


def test_a_short_or_long_window_is_not_taken_for_a_good_or_bad_year():
    assert level_after([0, 0], lengths=[14 / 12, 9 / 12]).shift == pytest.approx(0, abs=0.01)


def test_the_margin_starts_at_the_prior_and_follows_the_organisations_own_past():
    assert level_after([0]).margin == pytest.approx(Shocks().shared, abs=0.005)
    assert level_after([0] * 8).margin < 0.22
    assert level_after([0.3, -0.3] * 4).margin > 0.6
