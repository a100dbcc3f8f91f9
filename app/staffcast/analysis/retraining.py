"""Whether to train a model again, from how its runs came true.

A good or bad year moves everyone's chances together and leaves their order alone, and a new model
would not foresee the next one. A change in the reasons spoils the order. So the advice goes by ROC
AUC, against the model's own test, and asks for a fall that is both large and beyond chance.
"""

import math
from collections.abc import Sequence
from datetime import date
from typing import Literal

from pydantic import BaseModel

from staffcast.analysis.drift.report import Drift
from staffcast.analysis.track_record.checks import Check
from staffcast.bundle.manifest import Manifest
from staffcast.values.wording import count_of

_LARGE_LOSS = 0.3  # of the ROC AUC above a coin's 0.5
_BEYOND_CHANCE = 3  # standard errors: the question is asked every month, of several runs
_FEWEST_OF_EACH_KIND = 30  # of those for whom it happened, and of the rest
_RUNS_WEIGHED = 13
_UNUSUAL_LEVEL = 1.25  # actual over predicted, or the reverse


class Recommendation(BaseModel):
    verdict: Literal["retrain", "watch", "keep", "too early"]
    headline: str
    reasons: list[str]
    evidence: Check | None = None


def has_hindsight(manifest: Manifest, day: date) -> bool:
    """Whether the model is known to have learnt from exits after the day."""
    return manifest.outcomes_through is not None and manifest.outcomes_through > day


def recommend(manifest: Manifest, checks: Sequence[Check], drift: Drift) -> Recommendation:
    """`checks` are the longest of each of this model's runs, earliest run first."""
    if not manifest.evaluation.has_skill:
        return Recommendation(
            verdict="retrain",
            headline="Retrain, with more or better data",
            reasons=["This model did no better than chance in its own test."],
        )
    foreseen = [each for each in checks if not has_hindsight(manifest, each.as_of)]
    telling = [each for each in foreseen if _is_telling(each)][-_RUNS_WEIGHED:]
    if not telling:
        return _without_outcomes(manifest, drift)

    tested = manifest.evaluation.metrics["roc_auc"]
    lowest_sound = tested - _LARGE_LOSS * (tested - 0.5)
    fallen = [each for each in telling if (each.roc_auc or 0) < lowest_sound]
    worst = max(fallen, key=lambda each: _errors_below(manifest, each), default=None)
    if worst and _errors_below(manifest, worst) >= _BEYOND_CHANCE:
        cause = "why people leave" if manifest.task == "attrition" else "who meets their goals"
        ranking = f"The model no longer ranks people as it did. {_ranking(worst, tested)}"
        meaning = f"That is more than chance explains, and points to a change in {cause}."
        return Recommendation(
            verdict="retrain",
            headline="Retrain the model",
            reasons=[f"{ranking} {meaning}", *_on_drift(drift)],
            evidence=worst,
        )

    fullest = max(reversed(telling), key=lambda each: each.happened)
    remarks = [*_on_level(manifest, fullest), *_on_drift(drift)]
    if fullest in fallen:
        doubt = f"{_ranking(fullest, tested)} That is lower, but chance could still explain it."
        return Recommendation(
            verdict="watch",
            headline="Keep the model for now, and look again next month",
            reasons=[doubt, *remarks],
            evidence=fullest,
        )
    return Recommendation(
        verdict="keep",
        headline="Keep the model",
        reasons=[f"It still ranks people as it should. {_ranking(fullest, tested)}", *remarks],
        evidence=fullest,
    )


def _is_telling(check: Check) -> bool:
    fewest = min(check.happened, check.people - check.happened)
    return check.roc_auc is not None and fewest >= _FEWEST_OF_EACH_KIND


def _errors_below(manifest: Manifest, check: Check) -> float:
    """How many standard errors the ROC AUC lies below the test's, by Hanley and McNeil (1982)."""
    auc = manifest.evaluation.metrics["roc_auc"]
    low, high = manifest.evaluation.intervals["roc_auc"]  # 95%
    yes, no = check.happened, check.people - check.happened
    variance = (
        auc * (1 - auc)
        + (yes - 1) * (auc / (2 - auc) - auc**2)
        + (no - 1) * (2 * auc**2 / (1 + auc) - auc**2)
    ) / (yes * no)
    error = math.sqrt(variance + ((high - low) / (2 * 1.96)) ** 2)
    return (auc - (check.roc_auc or 0)) / max(error, 1e-6)


def _ranking(check: Check, tested: float) -> str:
    return (
        f"In {check.span}, its ROC AUC was {check.roc_auc:.2f}, against {tested:.2f} in its test. "
        "A coin gets 0.50."
    )


def _without_outcomes(manifest: Manifest, drift: Drift) -> Recommendation:
    needed = f"{_FEWEST_OF_EACH_KIND} leavers. Each run takes them from its export"
    if manifest.task == "performance":
        needed = (
            f"{_FEWEST_OF_EACH_KIND} people who met their goals and as many who did not. "
            "Load their later reviews as outcomes"
        )
    reasons = [f"Too few outcomes are in to judge this version. That takes {needed}."]
    if drift.score.status == "drifted":
        headline = "Check the export before you rely on these scores"
        return Recommendation(
            verdict="watch", headline=headline, reasons=_on_drift(drift) + reasons
        )
    headline = "Keep the model: it is too early to judge it"
    return Recommendation(
        verdict="too early", headline=headline, reasons=reasons + _on_drift(drift)
    )


def _on_level(manifest: Manifest, check: Check) -> list[str]:
    if manifest.task == "attrition" and manifest.horizon_months is None:
        return []  # the actual count only grows
    fewer, more = sorted([check.happened, check.expected])
    if more < _UNUSUAL_LEVEL * fewer or more - fewer < _BEYOND_CHANCE * math.sqrt(check.expected):
        return []
    did = "left" if manifest.task == "attrition" else "met their goals"
    side = "low" if check.happened > check.expected else "high"
    return [
        f"{check.happened:,} people {did}, against {check.expected:,.0f} predicted. A good or bad "
        f"year for everyone is no fault in the ranking, but while it lasts, read totals as {side}."
    ]


def _on_drift(drift: Drift) -> list[str]:
    if drift.status != "drifted":
        return []
    what = count_of(len(drift.drifted), "input") if drift.drifted else "the scores"
    return [
        f"These people differ from the training data in {what}. If the export is right and the "
        "difference lasts, a model trained on it would know them better."
    ]
