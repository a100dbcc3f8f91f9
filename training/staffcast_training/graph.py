"""An ONNX graph from float32 rows to one output, built a node at a time."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike
from onnx import TensorProto, helper, numpy_helper

from staffcast.bundle.manifest import MODEL_INPUT
from staffcast_training.fitted import IR_VERSION, OPSET

ML_DOMAIN, ML_OPSET = "ai.onnx.ml", 3


class Graph:
    def __init__(self, columns: int) -> None:
        self._columns = columns
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def add(self, operator: str, *inputs: str, **attributes: Any) -> str:
        """Gives the name of the node's output."""
        output = f"{operator}{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def constant(self, values: ArrayLike, dtype: type = np.float32) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.array(values, dtype), name))
        return name

    def model(self, output: str, row_shape: Sequence[int] = ()) -> onnx.ModelProto:
        """The graph so far. Its last node gives `output`, of shape (rows, *row_shape)."""
        takes = helper.make_tensor_value_info(
            MODEL_INPUT, TensorProto.FLOAT, ["rows", self._columns]
        )
        gives = helper.make_tensor_value_info(output, TensorProto.FLOAT, ["rows", *row_shape])
        graph = helper.make_graph(self._nodes, output, [takes], [gives], self._constants)
        graph.node[-1].output[0] = output
        opsets = [helper.make_opsetid("", OPSET), helper.make_opsetid(ML_DOMAIN, ML_OPSET)]
        return helper.make_model(graph, ir_version=IR_VERSION, opset_imports=opsets)
