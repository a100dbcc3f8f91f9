"""A request that runs for each route, and what the live model really answers to it."""

from datetime import date
from itertools import cycle, islice
from typing import Any, NamedTuple

from staffcast.analysis.explain.explainer import Explainer
from staffcast.analysis.explain.what_if import what_if
from staffcast.analysis.forecast.leavers import forecast
from staffcast.inference.predictor import Predictor
from staffcast.intake.options import IntakeOptions
from staffcast.schema.fields import Category
from staffcast.tasks import SMALLEST_GROUP
from staffcast.values.words import Value

_PREDICTION_ID = {"prediction_id": "0" * 32}


class Example(NamedTuple):
    request: Any = None
    answer: Any = None


def invented_records(predictor: Predictor, *, with_learnt: bool) -> list[dict[str, Value]]:
    """Without a key, every category is blank."""
    manifest = predictor.manifest
    hidden = {f.name: None for f in manifest.inputs if isinstance(f, Category) and not with_learnt}
    records = [known.record | hidden for known in manifest.known_answers]
    return list(islice(cycle(records), SMALLEST_GROUP + 1))


def examples_by_route(predictor: Predictor, *, with_learnt: bool) -> dict[str, Example]:
    """By the name of each route's function."""
    records, today = invented_records(predictor, with_learnt=with_learnt), date.today()
    first = predictor.intake.record(records[0], today)
    changes = [{name: value} for name, value in records[1].items() if value is not None][:1] or [{}]
    results = [_PREDICTION_ID | answer for answer in predictor.predict(records[:2])]
    examples = {
        "predict": Example(records[0], _PREDICTION_ID | predictor.answer([first])[0]),
        "predict_batch": Example({"records": records[:2]}, {"results": results}),
        "inspect_batch": Example({"records": records[:2]}),
        "try_changes": Example(
            {"record": records[0], "scenarios": changes},
            _PREDICTION_ID | what_if(predictor, first, changes, today),
        ),
        "explain": Example(records[0], _explanation(predictor, records[0], with_learnt)),
        "infer": Example({"inputs": [_tensor(*each) for each in records[0].items()]}),
        "load_outcomes": Example({"outcomes": [{"employee_id": "example-1", "outcome": False}]}),
        "override_decision": Example({"band": "low", "reason": "The record was out of date."}),
    }
    if predictor.manifest.task == "attrition":
        figures = forecast(predictor, predictor.intake.records(records, IntakeOptions()))
        examples["forecast_leavers"] = Example(
            {"records": records}, figures.model_dump(mode="json")
        )
    return examples


def _explanation(predictor: Predictor, record: dict[str, Value], with_learnt: bool) -> Any:
    explanation = Explainer(predictor).explain(predictor.intake.record(record, date.today()))
    if not with_learnt:  # a sentence names the typical value
        for factor in explanation["factors"]:
            factor["text"] = "With a key, this says the effect in words."
    return _PREDICTION_ID | explanation


def _tensor(name: str, value: Value) -> dict[str, Any]:
    datatypes = {bool: "BOOL", int: "FP64", float: "FP64"}
    datatype = datatypes.get(type(value), "BYTES")
    return {
        "name": name,
        "shape": [1],
        "datatype": datatype,
        "data": ["" if value is None else value],
    }
