"""What an edition of the model would have saved, given the staff of its day."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from staffcast.bundle.manifest import Cutoffs
from staffcast.bundle.summary import Shocks, TrainingSummary
from staffcast_training.boosting.dated import LaterTest, validation_from
from staffcast_training.boosting.edition import Edition
from staffcast_training.evaluation.cutoffs import choose_cutoffs
from staffcast_training.examples import Examples
from staffcast_training.periods import over_lengths
from staffcast_training.summary.summarise import calibration, describe


def on_the_day(
    edition: Edition,
    before: Sequence[LaterTest],
    examples: Examples,
    staff: Examples,
    follow_up: float | None,
) -> tuple[Cutoffs, TrainingSummary]:
    """An edition's cutoffs and summary. The outcomes of `staff` are not looked at."""
    assert examples.windows
    log_odds = edition.log_odds(staff.matrix)
    probabilities, learnt = expit(log_odds), edition.study.examples
    if before:
        rows, scores = validation_from(before, log_odds)
        outcome = examples.outcome[rows]
    else:  # the first edition has only its own rows to go by
        outcome, scores = learnt.outcome, edition.estimator.predict_proba(learnt.matrix)[:, 1]
    if follow_up is None:
        cutoffs = choose_cutoffs(outcome, scores)
    else:
        cutoffs = choose_cutoffs(np.zeros(len(staff), np.int8), probabilities, follow_up)

    # The level's error is a shock, so calibration is judged with each period's level put right.
    rows = np.concatenate([np.zeros(0, np.intp), *(test.period.rows for test in before)])
    levelled = expit(np.concatenate([[], *(test.levelled for test in before)]))
    line = calibration(
        examples.outcome[rows], over_lengths(levelled, examples.windows.lengths[rows])
    )
    summary = describe(staff.select(edition.study.search.kept), probabilities, scores, line, seed=0)
    assert learnt.windows
    rows_learnt = learnt.windows.recency.sum() / learnt.windows.overlap
    known = {"shocks": Shocks(shared=edition.level.margin), "effective_rows": round(rows_learnt)}
    return cutoffs, summary.model_copy(update=known)
