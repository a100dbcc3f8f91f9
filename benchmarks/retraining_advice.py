"""Whether a year of quarterly runs advises retraining when they should, and only then."""

import argparse
import tempfile
from pathlib import Path
from unittest.mock import patch

from benchmarks.harness import print_table
from benchmarks.history import train
from staffcast import load
from staffcast.bundle.store import ModelStore
from staffcast.decisions.runs.monthly import run_month
from staffcast.decisions.runs.request import RunRequest
from staffcast.intake.options import IntakeOptions
from staffcast.ledger.database import open_database
from staffcast.values.horizons import add_months
from staffcast_training.synthetic_hr import system
from staffcast_training.synthetic_hr.workforce import Workforce
from tests.support.history import write

BAD_YEAR = 1.8  # times everyone's chance of resigning
MONTHS = (0, 3, 6, 9, 12)


def futures(posts, seed):
    """Three workforces that share their past up to the first export."""
    usual = Workforce._hazard

    def worse(workforce, *, changed):
        return usual(workforce, changed=False) * (BAD_YEAR if changed else 1)

    with patch.object(Workforce, "_hazard", worse):
        bad_year = system.HrSystem(posts, seed, changed_after=system.FIRST_EXPORT)
    changed = system.HrSystem(posts, seed, changed_after=system.FIRST_EXPORT)
    return {"steady": system.HrSystem(posts, seed), "a bad year": bad_year, "new reasons": changed}


def year_of_runs(hr, models, folder):
    """The months that advise retraining, the last ROC AUC, and the runs that show drift."""
    paths = write(hr.export(system.LATER_EXPORT), folder)
    history = [paths[name] for name in system.HISTORY_TABLES]
    engine, model = open_database(f"sqlite:///{folder}/log.db"), load("attrition", models)
    summaries = []
    for month in MONTHS:
        options = IntakeOptions(day=add_months(system.FIRST_EXPORT, month), history=history)
        request = RunRequest(file=paths["roster"], options=options, out=folder / "out", reasons=0)
        summaries.append(run_month(engine, ModelStore(models), model, request))
    engine.dispose()
    verdicts = [each.recommendation.verdict for each in summaries]
    advised = [m for m, verdict in zip(MONTHS, verdicts, strict=True) if verdict == "retrain"]
    evidence = summaries[-1].recommendation.evidence
    return (
        f"{model.manifest.evaluation.metrics['roc_auc']:.2f}",
        f"{evidence.roc_auc:.2f}",
        f"in months {advised}" if advised else "never",
        sum(each.drift.status == "drifted" for each in summaries),
        ", ".join(sorted({name for each in summaries for name in each.drift.drifted})),
    )


def measure(posts, seeds, models, scratch):
    if models is None:
        past = write(system.HrSystem(posts, seed=0).export(system.FIRST_EXPORT), scratch)
        train(past, system.TRAINING_OPTIONS, scratch)
        models = scratch / "m"
    headings = ("Workforce", "AUC in the test", "AUC since", "Retrain", "Runs with drift", "In")
    for seed in seeds:
        rows = [
            (name, *year_of_runs(hr, models, scratch / f"{seed} {name}"))
            for name, hr in futures(posts, seed).items()
        ]
        print_table(f"Seed {seed}", headings, rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks.retraining_advice", description=__doc__)
    parser.add_argument("--posts", type=int, default=2000)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2, 3])
    parser.add_argument("--models", type=Path, help="default: train on the past of seed 0")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        measure(arguments.posts, arguments.seeds, arguments.models, Path(folder))
