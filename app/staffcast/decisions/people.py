"""Questions that need both the decision log and the models."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any

import orjson
from sqlalchemy import Engine

from staffcast.analysis.explain.explainer import Explainer
from staffcast.bundle.folder import read_manifest
from staffcast.bundle.store import ModelStore
from staffcast.errors import BundleError, NotFoundError
from staffcast.inference.predictor import Predictor
from staffcast.intake.logged_ids import spellings
from staffcast.ledger.database import backend_of
from staffcast.ledger.decisions import Decision
from staffcast.ledger.people import erase_person, export_person
from staffcast.ledger.tables import timestamp
from staffcast.tasks import TASKS, Task
from staffcast.values.horizons import stated_months

_NOTHING_ERASED = "The log held nothing under that id. Ids must match exactly, letter case too."


def explain_decision(
    decision: Decision, predictor: Predictor, explainer_of: Callable[[Predictor], Explainer]
) -> dict[str, Any]:
    """Explain a past prediction with the model that made it, on its own day and horizon."""
    if predictor.bundle.digest != decision.digest:
        raise NotFoundError(
            f"Version {decision.version} of the {decision.task} model is not the one that made "
            f"this decision. Restore the bundle whose digest is {decision.digest}."
        )
    answer, inputs = orjson.loads(decision.answer), orjson.loads(decision.inputs)
    predictor = predictor.at_horizon(stated_months(answer.get("horizon")), decision.day)
    # Format 1 has no day but that of logging, in a time zone that may be a day from this one.
    shifts = (0,) if decision.as_of else (0, -1, 1)
    records = [predictor.intake.record(inputs, decision.day + timedelta(each)) for each in shifts]
    gaps = [abs(each["probability"] - answer["probability"]) for each in predictor.answer(records)]
    explanation = explainer_of(predictor).explain(records[gaps.index(min(gaps))], decision.day)
    ids = {"prediction_id": decision.id, "employee_id": answer["employee_id"]}
    return explanation | ids | {"time": timestamp(decision.at), "as_of": decision.day.isoformat()}


def export_employee(engine: Engine, store: ModelStore, employee_id: str) -> dict[str, Any]:
    ids = spellings(employee_id)
    held, bundles = export_person(engine, *ids), _bundles_holding_people(store)
    if not any(held.values()):
        raise NotFoundError(f"The decision log holds nothing under that id. {_advice(bundles)}")
    return {"employee_id": ids[0], **held, "bundles": bundles, "notes": [_advice(bundles)]}


def erase_employee(engine: Engine, store: ModelStore, employee_id: str, key: str) -> dict[str, Any]:
    receipt = erase_person(engine, *spellings(employee_id), key=key)
    bundles = _bundles_holding_people(store)
    found = receipt.decisions or receipt.outcomes or receipt.replies
    notes = [backend_of(engine).AFTER_ERASURE if found else _NOTHING_ERASED, _advice(bundles)]
    return {**receipt._asdict(), "bundles": bundles, "notes": notes}


def _bundles_holding_people(store: ModelStore) -> list[dict[str, Any]] | None:
    """Bundles keep no ids, so any with a point per employee could hold this one."""
    if not store.tasks():
        return None
    return [
        {"task": task, "version": version}
        for task in TASKS
        for version in store.versions(task)
        if _could_hold_people(store, task, version)
    ]


def _could_hold_people(store: ModelStore, task: Task, version: int) -> bool:
    try:
        return read_manifest(store.folder(task, version)).holds_people
    except BundleError:
        return True


def _advice(bundles: list[dict[str, Any]] | None) -> str:
    if bundles is None:
        return "No models were found, so no bundle was checked. Give their folder with --models."
    if not bundles:
        return "No bundle in the models folder keeps a point per employee."
    names = ", ".join(f"{each['task']} version {each['version']}" for each in bundles)
    return (
        f"These bundles could hold the person, if they were in the training file: {names}. "
        "To remove them, train again without their rows, promote that version and delete these."
    )
