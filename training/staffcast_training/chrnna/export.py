"""encoder.onnx from the Keras encoder, and model.onnx from that and the KNN index."""

from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from onnx.utils import Extractor

from staffcast.bundle.manifest import MODEL_INPUT, MODEL_OUTPUT
from staffcast.errors import StaffcastError
from staffcast.inference.session import Session
from staffcast.schema.encoder import Matrix
from staffcast_training.chrnna.backend import tf, tf2onnx
from staffcast_training.chrnna.encoder import embed
from staffcast_training.chrnna.neighbours import LEAST_WEIGHT, Index
from staffcast_training.chrnna.network import Network
from staffcast_training.fitted import IR_VERSION, OPSET

EMBEDDING = "embedding"
_TOLERANCE = 1e-4
_LSTM_INPUTS = 4  # the sequence, two kinds of weight, and the biases


def export_encoder(encoder: Network, levels: Matrix) -> onnx.ModelProto:
    """Convert with tf2onnx, and refuse a result that differs from Keras on `levels`."""
    signature = [tf.TensorSpec((None, levels.shape[1]), tf.float32, name=MODEL_INPUT)]
    function = tf.function(lambda inputs: {EMBEDDING: encoder(inputs)}, autograph=False)
    model: onnx.ModelProto = tf2onnx.convert.from_function(function, signature, opset=OPSET)[0]
    _check_operators(model)
    model = _without_starting_state(model)
    model.ir_version = IR_VERSION
    exported = Session(model.SerializeToString()).run(levels)
    if not np.allclose(exported, embed(encoder, levels), rtol=_TOLERANCE, atol=_TOLERANCE):
        raise _wrong_export("its embeddings differ from those of the Keras network")
    return model


def _check_operators(model: onnx.ModelProto) -> None:
    """Some graphs convert to a slow Loop, or to an operator that only TensorFlow can run."""
    operators = {node.op_type for node in model.graph.node}
    if "LSTM" not in operators or "Loop" in operators:
        raise _wrong_export("its LSTM did not become ONNX's LSTM operator")


def _without_starting_state(model: onnx.ModelProto) -> onnx.ModelProto:
    """tf2onnx spends eight operators on the zeros that an LSTM starts from anyway."""
    for node in model.graph.node:
        if node.op_type == "LSTM":
            del node.input[_LSTM_INPUTS:]
    return Extractor(model).extract_model([MODEL_INPUT], [EMBEDDING])


def _wrong_export(reason: str) -> StaffcastError:
    return StaffcastError(
        f"The encoder could not be exported: {reason}. "
        "Install the pinned versions of tensorflow, keras and tf2onnx, and train again."
    )


def attach_vote(encoder: onnx.ModelProto, index: Index) -> onnx.ModelProto:
    """The encoder's graph, continued to a probability."""
    model = onnx.ModelProto()
    model.CopyFrom(encoder)
    graph = model.graph
    graph.node.extend(_vote_nodes(fades=index.fades))
    constants = _vote_constants(index).items()
    graph.initializer.extend(numpy_helper.from_array(value, name) for name, value in constants)
    rows = graph.input[0].type.tensor_type.shape.dim[0].dim_param
    graph.output[0].CopyFrom(helper.make_tensor_value_info(MODEL_OUTPUT, TensorProto.FLOAT, [rows]))
    onnx.checker.check_model(model, full_check=True)
    return model


def _vote_nodes(*, fades: bool) -> list[onnx.NodeProto]:
    """The vote of `neighbours`, for a query q and points p.

    nearness = 2 q.p - |p|^2 = |q|^2 - d^2, so two nearnesses differ by the margin R^2 - d^2.
    They are large and their difference is small, which is why this part runs in float64.
    """
    node = helper.make_node
    votes = "margins" if fades else "signs"
    return [
        node("Cast", [EMBEDDING], ["query"], to=TensorProto.DOUBLE),
        node("Gemm", ["query", "points", "squares"], ["nearness"], alpha=2.0, beta=-1.0),
        node("TopK", ["nearness", "looked_up"], ["nearest", "neighbours"]),
        node("MatMul", ["nearest", "less_last"], ["margins"]),
        *([] if fades else [node("Sign", ["margins"], [votes])]),
        node("Add", [votes, "least_weight"], ["weights"]),
        node("Gather", ["chances", "neighbours"], ["their_chances"]),
        node("Mul", ["weights", "their_chances"], ["weighted"]),
        node("ReduceSum", ["weighted", "across"], ["weighted_sum"], keepdims=0),
        node("ReduceSum", ["weights", "across"], ["total_weight"], keepdims=0),
        node("Div", ["weighted_sum", "total_weight"], ["vote"]),
        node("Cast", ["vote"], [MODEL_OUTPUT], to=TensorProto.FLOAT),
    ]


def _vote_constants(index: Index) -> dict[str, Any]:
    less_last = np.eye(index.looked_up)
    less_last[-1] -= 1
    return {
        "points": index.points.T,
        "squares": np.sum(index.points**2, axis=1),
        "chances": index.chances,
        "looked_up": np.array([index.looked_up], np.int64),
        "less_last": less_last,
        "least_weight": np.array(LEAST_WEIGHT),
        "across": np.array([1], np.int64),
    }
