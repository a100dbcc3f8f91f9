"""From a table to a published model version, step by step."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import JsonValue

from staffcast.bundle.folder import read_bundle, seal
from staffcast.bundle.manifest import Manifest
from staffcast.bundle.store import ModelStore
from staffcast.inference.predictor import Predictor
from staffcast.tables.reader import read_table
from staffcast.tasks import Recipe, Task
from staffcast_training.boosting.dated import DatedModel, fit_dated
from staffcast_training.boosting.model import fit_attrition
from staffcast_training.columns.check import DataCheck
from staffcast_training.columns.options import DataOptions
from staffcast_training.dataset import Dataset
from staffcast_training.evaluation.advice import advise
from staffcast_training.evaluation.cutoffs import FollowUp
from staffcast_training.evaluation.export import Export
from staffcast_training.evaluation.held_out import Trial, run_trial
from staffcast_training.evaluation.known_answers import known_answers
from staffcast_training.examples import Examples
from staffcast_training.explainer.learn import save_explainer
from staffcast_training.fitted import Fitted, Progress
from staffcast_training.forecasting.outlook import Outlook, look_ahead
from staffcast_training.prepare import prepare
from staffcast_training.report.page import REPORT_FILE, render_report
from staffcast_training.summary.summarise import summarise

_COMMON = ("staffcast", "numpy", "scikit-learn", "joblib", "onnx")
_LIBRARIES = {
    "attrition": (*_COMMON, "catboost"),
    "performance": (*_COMMON, "tensorflow", "keras", "tf2onnx"),
}


@dataclass(frozen=True)
class Trained:
    version: int
    manifest: Manifest
    report: Path


def train(
    task: Task,
    source: Path,
    options: DataOptions,
    store: ModelStore,
    *,
    recipe: Recipe = "default",
    seed: int = 0,
    sheet: str | None = None,
    follow_up: FollowUp | None = None,
    demo: bool = False,
    saved_options: dict[str, JsonValue] | None = None,
    checked: Callable[[DataCheck], None] = lambda check: None,
    progress: Progress = lambda stage: None,
) -> Trained:
    """Write a new version. If anything fails or is interrupted, nothing is published."""
    table = read_table(source, sheet=sheet, encoding=options.encoding, blanks=options.blanks)
    dataset = prepare(task, table, options, recipe)
    checked(dataset.check)
    examples = dataset.examples
    share = follow_up.share_of(dataset.people) if follow_up else None
    train_rows, test_rows = dataset.split(seed)

    with store.draft(task) as draft:
        fitted = _fit(task, examples.take(train_rows), recipe, seed, progress)

        progress("Testing on the held-out rows")
        with TemporaryDirectory(dir=draft) as scratch:
            export = Export(fitted, Path(scratch), examples, seed)
        # Earlier dates are no test of later ones, and the paper's network stops on its validation.
        may_pool = dataset.horizon_months is None and (task, recipe) != ("performance", "paper")
        trial = run_trial(
            task, export, examples, train_rows, test_rows, share, seed, may_pool=may_pool
        )

        progress("Refitting on every row")
        final = fitted.refit(examples, progress)

        progress("Exporting and verifying")
        export = Export(final, draft, examples, seed)
        manifest = _describe(task, recipe, seed, demo, dataset, trial, export)
        manifest = manifest.model_copy(update={"options": saved_options})

        progress("Learning to explain")
        save_explainer(draft, manifest, examples.select(final.columns), export.probabilities)
        seal(draft, manifest)
        predictor = Predictor(read_bundle(draft, version=0), "cpu")  # opens as the service would

        progress("Writing the report")
        page = render_report(predictor, dataset, replace(trial, fitted=final))
        (draft / REPORT_FILE).write_text(page, encoding="utf-8")
        seal(draft, manifest)
        number = store.publish(task, draft)
    return Trained(number, manifest, store.folder(task, number) / REPORT_FILE)


def _fit(task: Task, examples: Examples, recipe: Recipe, seed: int, progress: Progress) -> Fitted:
    if task == "attrition":
        fit = fit_dated if examples.windows else fit_attrition
        return fit(examples, recipe, seed, progress)
    progress("Loading TensorFlow")  # it takes seconds, which attrition need not wait
    from staffcast_training.chrnna.model import fit_performance

    return fit_performance(examples, recipe, seed, progress)


def _outlook(dataset: Dataset, trial: Trial, final: Export, seed: int) -> Outlook:
    model, examples = final.fitted, dataset.examples
    if isinstance(model, DatedModel) and dataset.current:
        return look_ahead(model, final.probabilities, examples, dataset.current, trial.follow_up)
    inputs = examples.select(model.columns)
    return Outlook(trial.cutoffs, summarise(inputs, final.probabilities, *trial.validation, seed))


def _describe(
    task: Task, recipe: Recipe, seed: int, demo: bool, dataset: Dataset, trial: Trial, final: Export
) -> Manifest:
    examples = dataset.examples
    inputs = examples.select(final.fitted.columns)
    unselected = [field for field in examples.fields if field not in inputs.fields]
    outlook = _outlook(dataset, trial, final, seed)
    now = datetime.now(UTC).replace(microsecond=0)
    return Manifest(
        task=task,
        recipe=recipe,
        demo=demo,
        trained_at=now,
        seed=seed,
        training_rows=len(examples),
        outcome=dataset.outcome,
        horizon_months=dataset.horizon_months,
        outcomes_through=examples.windows and examples.windows.ends.max().item(),
        timing=outlook.timing,
        id_header=dataset.id_header,
        exit_header=dataset.exit_header,
        reading=dataset.reading,
        history=dataset.history.keeping([field.header for field in inputs.fields]),
        inputs=inputs.fields,
        selected_columns=tuple(field.header for field in inputs.fields),
        unselected_columns=tuple(field.header for field in unselected),
        cutoffs=outlook.cutoffs,
        evaluation=trial.evaluation,
        advice=advise(task, trial.evaluation, outlook.back_test, dataset.check.warnings),
        back_test=outlook.back_test,
        summary=outlook.summary,
        holds_people=final.fitted.holds_people,
        known_answers=known_answers(final.fitted, inputs, now.date(), seed),
        libraries={name: version(name) for name in _LIBRARIES[task]},
    )
