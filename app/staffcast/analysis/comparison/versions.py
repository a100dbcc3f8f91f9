"""Scores the same people with two versions, and sets both beside what happened."""

from dataclasses import replace
from datetime import date
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from staffcast.analysis.comparison.conclusion import NO_OUTCOMES, conclude, has_seen
from staffcast.analysis.comparison.differences import auc_difference, brier_difference
from staffcast.analysis.comparison.results import BandMoves, Comparison, Contest
from staffcast.analysis.subjects.choosing import OutcomeOptions, Subjects, choose_subjects
from staffcast.bundle.manifest import BANDS
from staffcast.errors import InputError
from staffcast.inference.predictor import Predictor
from staffcast.intake.cells import Positions
from staffcast.intake.definitions import counts_resignations_only
from staffcast.intake.options import IntakeOptions
from staffcast.schema.headers import find_header
from staffcast.tables.table import Table
from staffcast.tasks import SMALLEST_GROUP
from staffcast.values.odds import Floats
from staffcast.values.words import fold

Pair = tuple[Predictor, Predictor]


class _Scores(NamedTuple):
    """Of the people whom both versions can score on one day."""

    day: date
    rows: Positions
    probabilities: list[Floats]  # for each version
    bands: list[NDArray[np.intp]]


def compare(
    pair: Pair, table: Table, options: IntakeOptions, asked: OutcomeOptions, months: int | None
) -> Comparison:
    """Unless `options` name an earlier day, outcomes are those of the latest day that has them."""
    warnings: list[str] = []
    months = months or _shared_horizon(pair, warnings)
    judge = max(pair, key=lambda each: (each.months is not None, each.bundle.version))
    asked = _with_trained_target(asked, judge, table)
    _require_one_outcome(pair, asked)
    subjects = choose_subjects(
        _at(judge, months, options.day), table, options, asked, latest=options.day == date.today()
    )
    if unreadable := len(subjects.roster.problems):
        warnings.append(f"Rows left out as unreadable: {unreadable:,}. `score` says why.")

    current = _score(pair, table, options, months)
    contest = None
    if subjects.outcome is not None:
        then = replace(options, day=subjects.roster.day, include_leavers=bool(asked.target))
        scores = _score(pair, table, then, months)
        contest = _contest(pair, scores, subjects, None if asked.target else then.day, warnings)
    if contest is None and not len(current.rows):
        raise InputError(" ".join(["The table has nobody whom both can score.", *warnings]))

    versions = pair[0].bundle.version, pair[1].bundle.version
    better, conclusion = conclude(versions, contest) if contest else (None, NO_OUTCOMES)
    return Comparison(
        task=judge.manifest.task,
        versions=versions,
        horizon=_at(judge, months, options.day).stated_horizon.get("horizon"),
        conclusion=conclusion,
        better=better,
        outcomes=contest,
        current_staff=_band_moves(current) if len(current.rows) else None,
        notes=list(subjects.notes),
        warnings=warnings,
    )


def _shared_horizon(pair: Pair, warnings: list[str]) -> int | None:
    horizons = {each.months for each in pair if each.months}
    if len(horizons) > 1:
        warnings.append("Their horizons differ, so both answer for the shorter one.")
    return min(horizons, default=None)


def _at(predictor: Predictor, months: int | None, day: date) -> Predictor:
    return predictor.at_horizon(months, day) if predictor.months else predictor


def _with_trained_target(asked: OutcomeOptions, judge: Predictor, table: Table) -> OutcomeOptions:
    trained = judge.manifest.reading.target
    if asked.target or asked.names_dates or not trained:
        return asked
    return replace(asked, target=find_header(table.frame.columns, trained))


def _require_one_outcome(pair: Pair, asked: OutcomeOptions) -> None:
    """The caller's own definition serves for both. A bundle of format 1 lists no values."""
    if asked.positive or asked.resignation:
        return
    manifests = [each.manifest for each in pair]
    listed = [m.reading.positive if asked.target else m.reading.resignation for m in manifests]
    values = {frozenset(map(fold, each)) for each in listed if each}
    if len(values) > 1 or len(set(map(counts_resignations_only, manifests))) > 1:
        fix = "--positive VALUE" if asked.target else "--exit-reason COL and --resignation VALUE"
        raise InputError(
            f"The versions do not count the same outcome. Say which to judge both by, with {fix}."
        )


def _score(pair: Pair, table: Table, options: IntakeOptions, months: int | None) -> _Scores:
    rosters = [each.intake.table(table, options) for each in pair]
    rows = np.intersect1d(rosters[0].people, rosters[1].people)
    models = [_at(each, months, options.day) for each in pair]
    scores = [m.probabilities(r.encoded[rows]) for m, r in zip(models, rosters, strict=True)]
    bands = [model.verdicts(own)[1] for model, own in zip(models, scores, strict=True)]
    return _Scores(options.day, rows, scores, bands)


def _contest(
    pair: Pair, scores: _Scores, subjects: Subjects, since: date | None, warnings: list[str]
) -> Contest | None:
    assert subjects.outcome is not None
    known = np.isin(scores.rows, subjects.roster.people) & ~np.isnan(subjects.outcome[scores.rows])
    outcome = subjects.outcome[scores.rows][known]
    if min(outcome.sum(), (1 - outcome).sum()) < SMALLEST_GROUP:
        warnings.append(f"A comparison needs at least {SMALLEST_GROUP} people with each outcome.")
        return None
    first, second = (each[known] for each in scores.probabilities)
    exposures = [has_seen(each.bundle, since) for each in pair]
    warnings += [warning for _, warning in exposures if warning]
    same_period = (pair[0].months is None) == (pair[1].months is None)
    if not same_period:
        warnings.append("One version has no horizon, so only their rankings are compared.")
    return Contest(
        day=scores.day,
        people=len(outcome),
        actual=outcome.sum(),
        predicted=(round(first.sum(), 1), round(second.sum(), 1)),
        roc_auc=auc_difference(outcome, first, second),
        brier=brier_difference(outcome, first, second) if same_period else None,
        trained_on_these_outcomes=(exposures[0][0], exposures[1][0]),
        bands=_band_moves(scores),
    )


def _band_moves(scores: _Scores) -> BandMoves:
    first, second = scores.bands
    counts = np.bincount(first * len(BANDS) + second, minlength=len(BANDS) ** 2)
    rows = (dict(zip(BANDS, row, strict=True)) for row in counts.reshape(len(BANDS), -1).tolist())
    return BandMoves(
        day=scores.day,
        people=len(first),
        changed=np.count_nonzero(first != second),
        counts=dict(zip(BANDS, rows, strict=True)),
    )
