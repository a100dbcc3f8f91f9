"""A reviewer's ruling on a prediction. It is kept beside the prediction, which never changes."""

import threading
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, Self

import orjson
from pydantic import BaseModel, Field, StrictBool, StringConstraints, model_validator
from sqlalchemy import Engine, func, literal, select

from staffcast.ledger.blanking import chunks
from staffcast.ledger.database import transaction
from staffcast.ledger.decisions import Decision, no_such_decision
from staffcast.ledger.tables import decisions, now, overrides, timestamp

_Words = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, pattern=r"^[^\x00]*$")
]


class Override(BaseModel, extra="forbid", frozen=True):
    """What a reviewer decided instead. Give `prediction`, `band` or both."""

    prediction: StrictBool | None = None
    band: Literal["low", "medium", "high"] | None = None
    reason: Annotated[_Words, Field(max_length=4000)]
    reviewer: Annotated[_Words, Field(max_length=200)] | None = None

    @model_validator(mode="after")
    def _rules_on_something(self) -> Self:
        if self.prediction is None and self.band is None:
            raise ValueError("give the prediction, the band or both")
        return self


def add_override(engine: Engine, decision: Decision, override: Override, key: str) -> None:
    values = {"decision_id": decision.id, "at": now(), "key_name": key, **override.model_dump()}
    # One statement, so that an erasure cannot come between the check and the insert.
    if_still_logged = (
        select(*(literal(value, overrides.c[name].type) for name, value in values.items()))
        .where(decisions.c.id == decision.id)
        .with_for_update()
    )
    insert = overrides.insert().from_select(list(values), if_still_logged)
    with transaction(engine) as connection:
        if not connection.execute(insert.execution_options(preserve_rowcount=True)).rowcount:
            raise no_such_decision()


def with_overrides(engine: Engine, found: Sequence[Decision]) -> list[dict[str, Any]]:
    """Each prediction as it was answered, with how it was asked for and any overrides."""
    rulings = defaultdict(list)
    with transaction(engine) as connection:
        for ids in chunks([decision.id for decision in found]):
            query = select(overrides).where(overrides.c.decision_id.in_(ids))
            for row in connection.execute(query.order_by(overrides.c.seq)):
                rulings[row.decision_id].append(
                    {"time": timestamp(row.at), "key": row.key_name, **_ruling(row)}
                )
    return [
        {
            "prediction_id": decision.id,
            **orjson.loads(decision.answer),
            "time": timestamp(decision.at),
            "as_of": decision.day.isoformat(),
            "key": decision.key,
            "route": decision.route,
            "task": decision.task,
            "model_digest": decision.digest,
            "inputs": orjson.loads(decision.inputs),
            "overrides": rulings[decision.id],
        }
        for decision in found
    ]


class LatestOverrides:
    """The last ruling on each person, held in memory so that scoring need not ask for it."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._lock = threading.Lock()
        self._state: object = None
        self._by_task: dict[str, dict[str, dict[str, Any]]] = {}
        self.refresh()

    def for_task(self, task: str) -> Mapping[str, dict[str, Any]]:
        """By employee id: the ruling, its time, and the `prediction_id` that it was about."""
        return self._by_task.get(task, {})

    def refresh(self) -> None:
        """One small query, unless an override has come or gone."""
        summary = select(func.count(overrides.c.at), func.max(overrides.c.at))
        rulings = (
            select(overrides, decisions.c.task, decisions.c.employee_id)
            .join(decisions, decisions.c.id == overrides.c.decision_id)
            .where(decisions.c.employee_id.is_not(None))
        )
        with self._lock, transaction(self._engine) as connection:
            state = connection.execute(summary).one()
            if state == self._state:
                return
            by_task: dict[str, dict[str, dict[str, Any]]] = defaultdict(dict)
            for row in connection.execute(rulings.order_by(overrides.c.seq)):
                about = {"prediction_id": row.decision_id, "time": timestamp(row.at)}
                by_task[row.task][row.employee_id] = about | _ruling(row)
            self._by_task, self._state = by_task, state


def _ruling(row: Any) -> dict[str, Any]:
    return {name: getattr(row, name) for name in Override.model_fields}
