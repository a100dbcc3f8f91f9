"""Open Inference Protocol requests, in JSON or with binary tensors, as records."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, Field, StrictInt

from staffcast.errors import InputError, Problem, RecordError
from staffcast.service.http.bodies import check_rows, parse_body

_DTYPES = {
    "BOOL": "?",
    **{f"INT{8 * size}": f"<i{size}" for size in (1, 2, 4, 8)},
    **{f"UINT{8 * size}": f"<u{size}" for size in (1, 2, 4, 8)},
    **{f"FP{8 * size}": f"<f{size}" for size in (2, 4, 8)},
}

_Size = Annotated[StrictInt, Field(ge=0)]


class TensorParameters(BaseModel):
    binary_data_size: _Size | None = None


class InputTensor(BaseModel):
    name: str
    shape: list[_Size] = Field(min_length=1, max_length=2)
    datatype: Literal[*_DTYPES, "BYTES"]  # type: ignore[valid-type]
    data: list[Any] | None = None
    parameters: TensorParameters | None = None


class WantedOutput(BaseModel):
    name: str


class InferenceRequest(BaseModel):
    id: str | None = None
    inputs: Annotated[list[InputTensor], Field(min_length=1, max_length=2000)]
    outputs: Annotated[list[WantedOutput], Field(max_length=20)] | None = None


def parse_inference(body: bytes, json_length: int | None) -> tuple[InferenceRequest, list[Any]]:
    """The request and its records. Binary tensors follow the first `json_length` bytes."""
    json_length = len(body) if json_length is None else json_length
    request = parse_body(body[:json_length], InferenceRequest)
    rows = request.inputs[0].shape[0]
    check_rows(rows)
    binary, columns = memoryview(body)[json_length:], {}
    for tensor in request.inputs:
        if tensor.name in columns:
            raise _bad(tensor, "is given twice")
        if tensor.shape not in ([rows], [rows, 1]):
            raise _bad(tensor, f"expected the shape [{rows}] or [{rows}, 1]")
        size = tensor.parameters.binary_data_size if tensor.parameters else None
        values = _from_json(tensor) if size is None else _from_binary(tensor, binary[:size], rows)
        if len(values) != rows:
            raise _bad(tensor, "its data does not match its shape")
        binary = binary[size or 0 :]
        # A tensor has no null, so NaN stands for a blank.
        columns[tensor.name] = [None if value != value else value for value in values]
    if binary:
        raise InputError("The body holds binary data that no input accounts for.")
    return request, [
        dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)
    ]


def _from_json(tensor: InputTensor) -> list[Any]:
    return [v[0] if isinstance(v, list) and len(v) == 1 else v for v in tensor.data or []]


def _from_binary(tensor: InputTensor, data: memoryview, rows: int) -> list[Any]:
    if tensor.datatype == "BYTES":
        return _texts(tensor, data, rows)
    dtype = np.dtype(_DTYPES[tensor.datatype])
    if len(data) != rows * dtype.itemsize:
        raise _bad(tensor, "its data does not match its shape")
    values: list[Any] = np.frombuffer(data, dtype).tolist()
    return values


def _texts(tensor: InputTensor, data: memoryview, rows: int) -> list[str]:
    """Each element is a four-byte little-endian length, then that many bytes."""
    texts, end = [], 0
    try:
        for _ in range(rows):
            start = end + 4
            end = start + int.from_bytes(data[end:start], "little")
            texts.append(str(data[start:end], "utf-8"))
    except UnicodeDecodeError:
        raise _bad(tensor, "expected UTF-8 text") from None
    if end != len(data):
        raise _bad(tensor, "its data does not match its shape")
    return texts


def _bad(tensor: InputTensor, message: str) -> RecordError:
    return RecordError([Problem(tensor.name[:100], message)])
