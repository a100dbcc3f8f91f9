"""How long a monthly run takes at scale, with history and reasons, on both databases."""

import argparse
import tempfile
from pathlib import Path

import polars as pl

from benchmarks.harness import print_table, run
from benchmarks.history import tables, train
from staffcast.values.horizons import add_months
from staffcast_training.synthetic_hr import system
from tests.ledger.postgres import running_postgres
from tests.support.history import write
from tests.support.server import STAFFCAST, environment

BUDGET_SECONDS = 60
POSTS = 2000


def copies(export, count):
    """Several organisations like this one, in one HR system."""
    own = pl.col("^(employee_id|team|manager_id)$")
    return {
        name: pl.concat(table.with_columns(own + f"-{copy}") for copy in range(count))
        for name, table in export.items()
    }


def scale(people, by, scratch):
    hr, first = system.HrSystem(POSTS, seed=0), system.FIRST_EXPORT
    train(write(hr.export(first), scratch), system.TRAINING_OPTIONS, scratch)
    days = [first, add_months(first, 1)]
    export = copies(hr.export(days[-1]), round(people / POSTS))
    paths, rows = write(export, scratch / "large"), []
    with running_postgres() as postgres:
        logs = {"SQLite": f"sqlite:///{scratch}/log.db", "PostgreSQL": postgres.new_database()}
        for name, url in logs.items():
            command = (*STAFFCAST, "run", "attrition", *tables(paths), "--by", by)
            command += ("--models", scratch / "m", "--out", scratch / name)
            settings = environment(STAFFCAST_DATABASE_URL=url)
            usages = [run(*command, "--as-of", day, env=settings) for day in days]
            slowest = max(usage.seconds for usage in usages)
            rows.append((name, *usages, f"{slowest / BUDGET_SECONDS:.0%}"))
    employed = export["roster"]["exit_date"].null_count()
    history = sum(export[name].height for name in system.HISTORY_TABLES)
    title = f"`run` of {employed:,} people with {history:,} rows of history, by {by}"
    print_table(title, ("Log", "First run", "A month later", "Of a minute"), rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks.monthly_run", description=__doc__)
    parser.add_argument(
        "--people", type=int, default=102_000, help="posts, of which 1%% are vacant"
    )
    parser.add_argument("--by", default="department")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scale(arguments.people, arguments.by, Path(folder))
