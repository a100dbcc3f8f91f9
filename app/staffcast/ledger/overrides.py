"""A reviewer's ruling on a prediction. It is kept beside the prediction, which never changes."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

import orjson
from pydantic import BaseModel, Field, StrictBool, StringConstraints, model_validator
from sqlalchemy import Connection, Engine, func, literal, select

from staffcast.ledger.blanking import chunks
from staffcast.ledger.database import transaction
from staffcast.ledger.decisions import Decision, no_such_decision
from staffcast.ledger.replies import KeyedRequest, Part, keep_reply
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


def add_override(
    engine: Engine,
    decision: Decision,
    override: Override,
    key: str,
    once: KeyedRequest | None = None,
) -> bytes | None:
    """The decision as it now stands, in JSON. None if an earlier try of `once` has added it."""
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
        answer = orjson.dumps(_with_overrides(connection, [decision])[0])
        if once and not keep_reply(connection, once, Part(decision.employee_id, answer)):
            connection.rollback()
            return None
    return answer


def with_overrides(engine: Engine, found: Sequence[Decision]) -> list[dict[str, Any]]:
    """Each prediction as it was answered, with how it was asked for and any overrides."""
    with transaction(engine) as connection:
        return _with_overrides(connection, found)


def _with_overrides(connection: Connection, found: Sequence[Decision]) -> list[dict[str, Any]]:
    rulings = defaultdict(list)
    for ids in chunks([decision.id for decision in found]):
        query = select(overrides).where(overrides.c.decision_id.in_(ids))
        for row in connection.execute(query.order_by(overrides.c.seq)):
            rulings[row.decision_id].append(_ruling(row))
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


def overrides_stamp(engine: Engine) -> object:
    """One small query, whose result changes whenever an override comes or goes."""
    with transaction(engine) as connection:
        return connection.execute(
            select(func.count(overrides.c.at), func.max(overrides.c.at))
        ).one()


def overrides_by_person(engine: Engine) -> list[tuple[str, str, dict[str, Any]]]:
    """Each override's task, employee id and ruling, oldest first."""
    query = (
        select(overrides, decisions.c.task, decisions.c.employee_id)
        .join(decisions, decisions.c.id == overrides.c.decision_id)
        .where(decisions.c.employee_id.is_not(None))
    )
    with transaction(engine) as connection:
        rows = connection.execute(query.order_by(overrides.c.seq)).all()
    return [(r.task, r.employee_id, {"prediction_id": r.decision_id, **_ruling(r)}) for r in rows]


def _ruling(row: Any) -> dict[str, Any]:
    ruling = {name: getattr(row, name) for name in Override.model_fields}
    return {"time": timestamp(row.at), "key": row.key_name, **ruling}
