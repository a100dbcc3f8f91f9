"""A run from start to end. Its files appear only once it is in the log."""

from dataclasses import replace

from sqlalchemy import Engine

from staffcast.analysis.drift.report import drift
from staffcast.analysis.retraining import recommend
from staffcast.analysis.track_record.checks import checks_of, longest_of_each_run
from staffcast.analysis.track_record.record import track_record
from staffcast.bundle.store import ModelStore
from staffcast.decisions.exits import ExportNews, news_in_export
from staffcast.decisions.rulings import Rulings
from staffcast.decisions.runs.about import about_sheet
from staffcast.decisions.runs.cautions import cautions_on_scores, check_roster, warnings_on_people
from staffcast.decisions.runs.changes import LastRun, notes_on_changes, with_changes
from staffcast.decisions.runs.figures import Totals, group_means, totals_of
from staffcast.decisions.runs.folder import SUMMARY, replacing_run
from staffcast.decisions.runs.forecasts import as_stored, forecast_for, forecasts_of, grouping
from staffcast.decisions.runs.page import summary_page
from staffcast.decisions.runs.request import RunRequest
from staffcast.decisions.runs.scoring import as_first_logged, fingerprint, score_roster
from staffcast.decisions.runs.summary import Summary
from staffcast.decisions.runs.workbooks import Workbooks
from staffcast.errors import UnavailableError
from staffcast.inference.predictor import Predictor
from staffcast.ledger.outcomes import OutcomeChanges
from staffcast.ledger.runs import Run, list_runs, logged_before, record_run, scores_of


def run_month(
    engine: Engine, store: ModelStore, trained: Predictor, request: RunRequest
) -> Summary:
    manifest, task, day = trained.manifest, trained.manifest.task, request.options.day
    model = trained.at_horizon(request.months, day)
    table = model.intake.read(request.file, request.options)
    roster = model.intake.table(table, replace(request.options, columns=request.columns))
    check_roster(roster)
    workbooks = Workbooks(roster, request)
    group_by, warnings = grouping(roster, request.by, request.group_by)

    with replacing_run(request.out, task, [*workbooks.names, SUMMARY]) as drafts:
        decisions, scores = score_roster(model, roster, Rulings(engine), request.reasons)
        last = LastRun.find(engine, store, model, table, request.options)
        scores = with_changes(scores, model, last)
        forecasts = forecasts_of(trained, roster, model.months, group_by)
        totals = totals_of(model, day, scores, forecast_for(forecasts, model.months), last)
        run = Run(
            task=task,
            as_of=day,
            version=model.bundle.version,
            digest=model.bundle.digest,
            horizon_months=model.months,
            fingerprint=fingerprint(roster),
            summary=totals.model_dump(mode="json"),
            forecast=as_stored(forecasts),
        )
        if repeated := logged_before(engine, run):
            scores = as_first_logged(scores, scores_of(engine, repeated))
        cautions = cautions_on_scores(model, roster) + notes_on_changes(model, last)
        workbooks.write(scores, about_sheet(model, day, last, cautions), drafts)

        news = ExportNews(OutcomeChanges(), 0, [])
        if task == "attrition":
            news = news_in_export(engine, store, manifest, roster, request.options)
        _, is_new = record_run(engine, run, decisions, news.changes)
        if is_new != (repeated is None):
            raise UnavailableError("Another command changed this day's run meanwhile. Run again.")

        records = track_record(engine, store, task, until=day).runs
        checks = [check for record in records for check in checks_of(record)]
        own = [each for each in longest_of_each_run(checks) if each.digest == run.digest]
        drifted = drift(trained, roster.matrix, day)
        notes = dict.fromkeys(note for record in records for note in record.notes)
        summary = Summary(
            task=task,
            outcome=model.outcome,
            totals=totals,
            recommendation=recommend(manifest, own, drifted),
            forecasts=forecasts,
            group_by=group_by,
            groups=group_means(roster, scores, group_by) if task == "performance" else [],
            trend=[Totals(**each.summary) for each in list_runs(engine, task) if each.as_of <= day],
            checks=checks,
            drift=drifted,
            rows=len(roster),
            skipped=roster.skipped(),
            workbooks=len(workbooks.names),
            new_exits=news.exits,
            is_repeat=not is_new,
            warnings=[*cautions, *warnings, *warnings_on_people(scores), *news.warnings, *notes],
        )
        (drafts / SUMMARY).write_text(summary_page(summary, manifest), "utf-8")
    return summary
