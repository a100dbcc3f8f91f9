"""The track record of a task, from the decision log and the models that wrote it."""

from collections import defaultdict
from datetime import date
from typing import Any

import numpy as np
from sqlalchemy import Engine

from staffcast.analysis.track_record import predictions
from staffcast.analysis.track_record.figures import (
    HorizonRecord,
    ModelRecord,
    RunRecord,
    TrackRecord,
    compare,
)
from staffcast.analysis.track_record.judging import ExitJudge, ReviewJudge
from staffcast.analysis.track_record.predictions import (
    PEOPLE_APART,
    ModelName,
    Numbering,
    Predictions,
)
from staffcast.bundle.manifest import Manifest
from staffcast.bundle.store import ModelStore
from staffcast.inference.horizons import within
from staffcast.intake.definitions import (
    counts_resignations_only,
    counts_some_words_only,
    saved_manifests,
)
from staffcast.intake.logged_ids import current_id
from staffcast.ledger.outcomes import held_outcomes
from staffcast.ledger.runs import list_runs
from staffcast.tasks import Task
from staffcast.values.horizons import add_months

_EARLY_MONTHS = (1, 3, 6, 12)

Judge = ExitJudge | ReviewJudge


def track_record(
    engine: Engine, store: ModelStore, task: Task, until: date = date.max
) -> TrackRecord:
    """As it stood on the day `until`, or with all that is known."""
    number, manifests = Numbering(), saved_manifests(store, task)
    outcomes = [
        outcome._replace(employee_id=who)
        for outcome in held_outcomes(engine, task).values()
        if outcome.day <= until and (who := current_id(outcome.employee_id))
    ]
    runs = [run for run in list_runs(engine, task) if run.as_of <= until]
    in_runs = [predictions.of_run(engine, run, number) for run in runs]
    judge = (
        ExitJudge(outcomes, number, in_runs)
        if task == "attrition"
        else ReviewJudge(outcomes, number)
    )

    by_model: dict[ModelName, list[Predictions]] = defaultdict(list)
    for model, made in predictions.outside_runs(engine, task, number, judge.occasion).items():
        by_model[model].append(made)
    run_records = []
    for run, made in zip(runs, in_runs, strict=True):
        model = run.version, run.digest
        by_model[model].append(made)
        figures = _figures(made, model, manifests.get(run.digest), judge)
        run_records.append(RunRecord(**figures, as_of=run.as_of))
    firsts = {model: _firsts(Predictions.joined(by_model[model]), judge) for model in by_model}
    versions = [
        ModelRecord(**_figures(made, model, manifests.get(model[1]), judge))
        for model, made in sorted(firsts.items())
        if len(made.people)
    ]
    return TrackRecord(task=task, outcomes=len(outcomes), versions=versions, runs=run_records)


def _firsts(made: Predictions, judge: Judge) -> Predictions:
    """Those that count towards a version, so that no outcome counts twice."""
    made = made.take(np.argsort(made.days, kind="stable"))
    keys = made.people * PEOPLE_APART + judge.occasions(made.people, made.days)
    made = made.take(np.unique(keys, return_index=True)[1])
    return made.take(judge.followed(made))


def _figures(
    made: Predictions, model: ModelName, manifest: Manifest | None, judge: Judge
) -> dict[str, Any]:
    stated = np.unique(made.months).tolist()
    has_one_horizon = len(stated) == 1 and stated[0] > 0
    months = stated[0] if has_one_horizon else None
    overall = compare(made.chances, made.bands, *judge.judge(made, manifest), months)
    horizons = _matured(made, manifest, judge) if manifest and isinstance(judge, ExitJudge) else []
    is_unclear = any(each.unclear for each in (overall, *horizons))
    return {
        **dict(overall),
        "version": model[0],
        "digest": model[1],
        "outcome": manifest.outcome if manifest else None,
        "horizons": horizons,
        "notes": _notes(manifest, is_unclear) if isinstance(judge, ExitJudge) else [],
    }


def _matured(made: Predictions, manifest: Manifest, exits: ExitJudge) -> list[HorizonRecord]:
    """At a few round horizons, and at the longest that has passed."""
    trained = manifest.horizon_months or 0
    if not len(made.people):
        return []
    spans = np.arange(1, min(trained, made.months.max()) + 1)
    passed = spans[add_months(made.days.min(), spans) <= exits.known_until].tolist()
    found = []
    for months in (each for each in passed if each in _EARLY_MONTHS or each == passed[-1]):
        # Only a probability for the trained horizon can be turned into one for a shorter.
        some = made.take(np.isin(made.months, (trained, months)))
        chances = some.chances.copy()
        for day in np.unique(some.days):
            chosen = (some.days == day) & (some.months == trained)
            chances[chosen] = within(manifest, months, chances[chosen], day=day.item())
        verdicts = exits.judge(some._replace(months=np.full(len(chances), months)), manifest)
        if len(chances):
            found.append(compare(chances, some.bands, *verdicts, months))
    return found


def _notes(manifest: Manifest | None, is_unclear: bool) -> list[str]:
    if manifest is None:
        return [
            "This version is not in the models folder, so it is not known which exits it "
            "predicts. Restore it, or give its folder with --models."
        ]
    notes = []
    if manifest.horizon_months is None:
        notes.append(
            "This version has no horizon, so the actual rate grows with the time since scoring. "
            "Judge it by ROC AUC and by its bands."
        )
    if is_unclear:
        needed = "an exit date"
        if manifest.reading.resignation:
            needed += f", and a reason under {manifest.reading.exit_reason} or --exit-reason COL"
        elif counts_resignations_only(manifest):
            needed += ", and --exit-reason COL with the --resignation values it was trained with"
        elif counts_some_words_only(manifest):
            needed += f", and the column {manifest.reading.target}"
        notes.append(
            "Some exits cannot be judged, and no figure is given where they are over a tenth of "
            f"all. Load them again with {needed}."
        )
    return notes
