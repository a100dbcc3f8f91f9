from datetime import date

import pytest

from staffcast.bundle.back_test import PastForecast
from staffcast.bundle.manifest import Evaluation
from staffcast_training.evaluation.advice import TOO_GOOD, advise


def advice(auc_interval, *past, has_skill=True, warnings=()):
    """`past` holds each back-test date's (AUC, whether its interval held)."""
    evaluation = Evaluation(
        has_skill=has_skill,
        verdict="",
        test_rows=500,
        metrics={"roc_auc": sum(auc_interval) / 2},
        intervals={"roc_auc": auc_interval},
        baselines={},
    )
    back_test = [
        PastForecast(
            day=date(2020 + year, 1, 1),
            months=12,
            trained_through=date(2019 + year, 1, 1),
            people=1000,
            predicted=100,
            interval=(80, 120),
            actual=110 if held else 160,
            roc_auc=auc,
            bands=(),
        )
        for year, (auc, held) in enumerate(past)
    ]
    return advise("attrition", evaluation, back_test, warnings)


@pytest.mark.parametrize(
    ("auc_interval", "past", "fit_for", "phrase"),
    [
        ((0.71, 0.77), [], "individuals", "0.740 (95% interval 0.710 to 0.770)"),
        ((0.62, 0.95), [], "teams", "whole interval at 0.65"),
        ((0.71, 0.77), [(0.55, True), (0.72, True)], "teams", "averaged 0.635"),
        ((0.71, 0.77), [(0.72, False), (0.74, False)], "individuals", "totals as rough"),
        ((0.60, 0.64), [(0.62, False)], "teams", "its forecast missed"),
        ((0.60, 0.64), [(0.62, False), (None, False), (0.6, True)], "nothing", "1 of 3 dates"),
    ],
)
def test_the_advice_follows_the_weakest_evidence(auc_interval, past, fit_for, phrase):
    given = advice(auc_interval, *past)
    assert given.fit_for == fit_for
    assert phrase in given.reason


@pytest.mark.parametrize(("highest", "phrase"), [(0.55, "little or nothing"), (0.8, "more data")])
def test_no_skill_is_put_down_to_the_columns_or_to_too_few_rows(highest, phrase):
    given = advice((0.45, highest), has_skill=False)
    assert (given.fit_for, given.headline) == ("nothing", "Do not use it")
    assert phrase in given.reason


def test_a_nearly_perfect_test_and_the_data_checks_warnings_go_with_the_advice():
    assert advice((0.98, 1), warnings=["Tenure leaks."]).cautions == (TOO_GOOD, "Tenure leaks.")
    assert advice((0.8, 0.9)).cautions == ()
