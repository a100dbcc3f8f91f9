"""Small bundles around a logistic formula, so that a test can work out the right answer itself."""

from datetime import UTC, date, datetime
from functools import cache

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from staffcast.bundle.folder import seal
from staffcast.bundle.manifest import Cutoffs, Evaluation, KnownAnswer, Manifest
from staffcast.schema.encoder import Encoder
from staffcast.schema.fields import Category, Context, Flag, Number, Rating, Tenure
from staffcast_training.examples import Examples
from staffcast_training.summary.summarise import summarise

FIELDS = {
    "performance": (
        Rating(name="perception", header="Perception", group="Capability"),
        Rating(name="memory", header="Memory", group="Capability"),
        Rating(name="self_control", header="Self control", group="Conscientiousness"),
        Rating(name="confidence", header="Confidence", group="Achievement"),
    ),
    "attrition": (
        Number(name="satisfaction", header="Satisfaction", low=0, high=1, decimal="."),
        Number(name="salary", header="Salary", low=20_000, high=120_000, whole=True),
        Flag(name="over_time", header="OverTime"),
        Category(name="department", header="Department", categories=("IT", "Sales", "Support")),
        Tenure(name="hire_date", header="Hire Date", low=0, high=20),
    ),
}
EXAMPLES = {
    "performance": {"perception": 4, "memory": 3, "self_control": 2, "confidence": 5},
    "attrition": {
        "satisfaction": 0.4,
        "salary": 54_000,
        "over_time": True,
        "department": "Sales",
        "hire_date": 3.5,
    },
}
WEIGHTS = {"performance": [0.6, -0.5, 0.3, -0.3], "attrition": [-2, 1e-5, 0.8, 0.3, -0.1]}


def formula(task, matrix, bias=0.0):
    """The right answer for (rows, fields) encoded values. A blank counts as zero."""
    weights = np.array(WEIGHTS[task][: np.shape(matrix)[1]])
    return 1 / (1 + np.exp(-(np.nan_to_num(np.array(matrix, float)) @ weights + bias)))


def publish(store, task, *, bias=0.0, inputs=None, has_skill=True, **manifest_fields):
    """Add a version to a ModelStore and return its number. `inputs` keeps the first N fields."""
    fields = FIELDS[task][:inputs]
    example = {field.name: EXAMPLES[task][field.name] for field in fields}
    row = Encoder(fields).encode(example, Context(date.today()))
    manifest = {
        "task": task,
        "recipe": "default",
        "trained_at": datetime.now(UTC),
        "seed": 0,
        "training_rows": 400,
        "outcome": "the formula comes out as yes",
        "horizon_months": 12 if task == "attrition" else None,
        "inputs": fields,
        "selected_columns": [field.header for field in fields],
        "cutoffs": Cutoffs(yes=0.5, medium=0.3, high=0.6),
        "evaluation": Evaluation(
            has_skill=has_skill,
            verdict="A formula for tests.",
            test_rows=100,
            metrics={"roc_auc": 0.75, "brier": 0.2},
            intervals={"roc_auc": (0.7, 0.8)},
            baselines={},
        ),
        "summary": _summary(task, fields, bias),
        "holds_people": False,
        "known_answers": [KnownAnswer(record=example, probability=formula(task, [row], bias)[0])],
        "libraries": {},
    }
    with store.draft(task) as draft:
        (draft / "model.onnx").write_bytes(_model(WEIGHTS[task][:inputs], bias))
        seal(draft, Manifest(**manifest | manifest_fields))
        return store.publish(task, draft)


@cache
def _summary(task, fields, bias):
    random = np.random.default_rng(0)
    matrix = np.column_stack([_sample(field, random) for field in fields]).astype(np.float32)
    truth = formula(task, matrix, bias)
    outcome = (random.random(len(truth)) < truth).astype(np.int8)
    examples = Examples(fields, matrix, outcome, np.arange(len(truth)))
    return summarise(examples, lambda rows: formula(task, rows, bias), outcome, truth, 0)


def _sample(field, random, rows=400):
    if isinstance(field, Number | Tenure):
        return random.uniform(field.low, field.high, rows)
    low, high = {"rating": (1, 6), "flag": (0, 2), "category": (0, 3)}[field.kind]
    return random.integers(low, high, rows)


def _model(weights, bias):
    constants = {"weights": weights, "bias": bias, "zero": 0}
    graph = helper.make_graph(
        [
            helper.make_node("IsNaN", ["inputs"], ["blank"]),
            helper.make_node("Where", ["blank", "zero", "inputs"], ["filled"]),
            helper.make_node("MatMul", ["filled", "weights"], ["sum"]),
            helper.make_node("Add", ["sum", "bias"], ["logit"]),
            helper.make_node("Sigmoid", ["logit"], ["probability"]),
        ],
        "formula",
        [helper.make_tensor_value_info("inputs", TensorProto.FLOAT, [None, len(weights)])],
        [helper.make_tensor_value_info("probability", TensorProto.FLOAT, [None])],
        [numpy_helper.from_array(np.array(v, np.float32), name) for name, v in constants.items()],
    )
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    return model.SerializeToString()
