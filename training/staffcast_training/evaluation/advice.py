"""Whether to use a model for individuals, for teams only or not at all, and why."""

from collections.abc import Sequence
from statistics import fmean

from staffcast.bundle.advice import Advice, FitFor
from staffcast.bundle.back_test import PastForecast
from staffcast.bundle.manifest import Evaluation
from staffcast.tasks import Task

RANKING_AUC = 0.65  # the least that the evidence must support, for scoring one person
SUSPICIOUS_AUC = 0.98
TOO_GOOD = (
    "Real HR data is rarely this predictable. If an input gives the answer away, the test is "
    "flattered: check the ones that weigh most."
)

_HEADLINES: dict[FitFor, str] = {
    "individuals": "Use it for individuals and teams",
    "teams": "Use it for teams only",
    "nothing": "Do not use it",
}
_INDIVIDUAL_USES: dict[Task, str] = {
    "attrition": "choose whom to talk to first",
    "performance": "choose where to offer support first",
}
_RECENT_DATES = 3  # earlier models had far less to learn from
_AUC_WORTH_MORE_DATA = 0.6


def advise(
    task: Task, evaluation: Evaluation, back_test: Sequence[PastForecast], warnings: Sequence[str]
) -> Advice:
    """`warnings` are the data check's. The test cannot see those faults, so they go with it."""
    fit_for, reason = _judge(task, evaluation, back_test)
    cautions = list(warnings)
    if evaluation.metrics["roc_auc"] >= SUSPICIOUS_AUC:
        cautions.insert(0, TOO_GOOD)
    return Advice(fit_for=fit_for, headline=_HEADLINES[fit_for], reason=reason, cautions=cautions)


def _judge(
    task: Task, evaluation: Evaluation, back_test: Sequence[PastForecast]
) -> tuple[FitFor, str]:
    if not evaluation.has_skill:
        return "nothing", _why_no_skill(highest_auc=evaluation.intervals["roc_auc"][1])
    doubt = _doubt_about_ranking(evaluation, back_test)
    held = sum(past.held for past in back_test)
    totals = _record_of_totals(held, len(back_test))
    # A 90% interval misses now and then, but seldom twice and more often than not.
    totals_fail = len(back_test) - held > max(1, held)
    if doubt and totals_fail:
        return "nothing", f"{doubt} Nor can its totals be relied on.{totals}"
    if doubt:
        return "teams", f"{doubt} It does beat chance, so it can compare large groups.{totals}"
    ranking = (
        f"It ranks people well enough to {_INDIVIDUAL_USES[task]}, though never to decide alone: "
        f"its ROC AUC is {_auc(evaluation)}, where that needs {RANKING_AUC:.2f} or more."
    )
    if totals_fail:
        return "individuals", f"{ranking} Treat its totals as rough.{totals}"
    return "individuals", ranking + totals


def _doubt_about_ranking(evaluation: Evaluation, back_test: Sequence[PastForecast]) -> str | None:
    if evaluation.intervals["roc_auc"][0] < RANKING_AUC:
        return (
            f"The test does not support scoring one person. Its ROC AUC is {_auc(evaluation)}, "
            f"and that needs the whole interval at {RANKING_AUC:.2f} or more."
        )
    past_aucs = [past.roc_auc for past in back_test[-_RECENT_DATES:] if past.roc_auc is not None]
    if past_aucs and fmean(past_aucs) < RANKING_AUC:
        return (
            f"Its ROC AUC is {_auc(evaluation)} on the latest test, but averaged "
            f"{fmean(past_aucs):.3f} in the last back-tests. Scoring one person needs "
            f"{RANKING_AUC:.2f}."
        )
    return None


def _auc(evaluation: Evaluation) -> str:
    low, high = evaluation.intervals["roc_auc"]
    return f"{evaluation.metrics['roc_auc']:.3f} (95% interval {low:.3f} to {high:.3f})"


def _record_of_totals(held: int, dates: int) -> str:
    if not dates:
        return ""
    if dates == 1:
        return f" On the one date back-tested, its forecast {'held' if held else 'missed'}."
    return f" In the back-test, its forecast held on {held} of {dates} dates."


def _why_no_skill(highest_auc: float) -> str:
    if highest_auc < _AUC_WORTH_MORE_DATA:
        return "It did no better than chance. These columns say little or nothing of the outcome."
    return (
        "It did no better than chance. There are too few distinct cases to tell skill from luck; "
        "more data would settle it."
    )
