"""Which version the outcomes favour, and whether that can be believed."""

from datetime import date

from staffcast.analysis.comparison.differences import Difference
from staffcast.analysis.comparison.results import Contest, Seen
from staffcast.bundle.folder import Bundle
from staffcast.values.wording import count_of

NO_OUTCOMES = "There are no outcomes to compare them on, so this shows only how their bands differ."


def has_seen(bundle: Bundle, since: date | None) -> tuple[Seen, str | None]:
    """Whether a version learnt from outcomes after `since`, and a warning unless it did not.

    `since` is None for outcomes that have no dates.
    """
    version, manifest = bundle.version, bundle.manifest
    known, trained = manifest.outcomes_through, manifest.trained_at.date()
    if since is None:
        return "unknown", (
            f"These outcomes have no dates, so it cannot be told whether version {version} learnt "
            "from them. Use rows that were in neither training table."
        )
    if (known or trained) <= since:
        return "no", None
    if known is None:
        return "unknown", (
            f"Version {version} was trained on {trained} and does not record which outcomes it "
            f"knew. It may have learnt from those after {since}."
        )
    warning = (
        f"Version {version} was trained on outcomes up to {known}, and so on these. A fair test "
        f"needs --as-of {known} or later, with a --horizon that the table covers."
    )
    for past in manifest.back_test:
        if past.day == since and past.roc_auc is not None:
            warning += (
                f" Trained without them, in its back-test, it had a ROC AUC of {past.roc_auc:.4f} "
                f"over {count_of(past.months, 'month')} from this day."
            )
    return "yes", warning


def conclude(versions: tuple[int, int], contest: Contest) -> tuple[int | None, str]:
    """The version that is shown to be better, if either is, and the finding in words."""
    ranks = _leader(contest.roc_auc, higher_is_better=True)
    chances = _leader(contest.brier, higher_is_better=False) if contest.brier else None
    leaders = {leader for leader in (ranks, chances) if leader is not None}
    if not leaders:
        return None, "Neither version is shown to be better: the differences are within luck."
    if ranks is not None and chances is not None and ranks != chances:
        return None, (
            f"Neither version is better in both ways: version {versions[ranks]} ranks people "
            f"better, and version {versions[chances]} gives more accurate chances."
        )

    [leader] = leaders
    claims = {"ranks people better": ranks, "gives more accurate chances": chances}
    won = " and ".join(claim for claim, winner in claims.items() if winner is not None)
    finding = f"Version {versions[leader]} {won}"
    match contest.trained_on_these_outcomes[leader]:
        case "yes":
            return None, f"{finding} here, but it learnt from these outcomes. That proves nothing."
        case "unknown":
            return None, f"{finding} here. That holds only if it did not learn from these outcomes."
    return versions[leader], f"{finding}, on outcomes that it had not seen."


def _leader(figures: Difference, *, higher_is_better: bool) -> int | None:
    """0 for the first version and 1 for the second, where the gap is beyond luck."""
    low, high = figures.interval
    if low <= 0 <= high:
        return None
    second_is_higher = low > 0
    return 1 if second_is_higher == higher_is_better else 0
