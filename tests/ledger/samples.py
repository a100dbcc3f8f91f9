"""Decisions for tests, and a byte search of a SQLite database's files."""

import subprocess
from pathlib import Path

import orjson
from sqlalchemy import func, select

from staffcast.ledger.database import transaction
from staffcast.ledger.decisions import Decision, new_ids
from staffcast.ledger.outcomes import OutcomeChanges, store_outcomes
from staffcast.ledger.tables import DAY, decisions, now


def decision(who="E-1", *, days_ago=0, inputs=None, answer=None, **fields):
    (prediction_id,) = new_ids(1)
    prediction = {"prediction_id": prediction_id, "employee_id": who, "probability": 0.25}
    made = Decision(
        id=prediction_id,
        at=now() - days_ago * DAY,
        key="payroll",
        route="predict",
        task="performance",
        version=1,
        digest="0123456789abcdef",
        employee_id=who,
        inputs=orjson.dumps(inputs or {"memory": 3}),
        answer=orjson.dumps({**prediction, "band": "low", **(answer or {})}),
    )
    return made._replace(**fields)


def keep_outcomes(log, task, outcomes):
    store_outcomes(log.engine, task, OutcomeChanges(outcomes), "loader")


def count(log):
    with transaction(log.engine) as connection:
        return connection.scalar(select(func.count(decisions.c.id)))


def found_in(folder, pattern):
    """Every match under a folder. By grep: closing a file here would drop SQLite's locks on it."""
    assert any(Path(folder).iterdir())
    search = subprocess.run(["grep", "-rahoE", pattern, folder], capture_output=True, text=True)
    assert search.returncode in (0, 1), search.stderr
    return set(search.stdout.split())
