"""Open Inference Protocol requests, in JSON or with binary tensors, as records."""

from itertools import chain
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, Field, StrictInt

from staffcast.bundle.manifest import Manifest
from staffcast.errors import InputError, Problem, RecordError
from staffcast.intake.layout import Layout
from staffcast.intake.records import usable_keys
from staffcast.service.parsing import check_rows, parse_body
from staffcast.tables.limits import Limits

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


def parse_inference(
    body: bytes, json_length: int | None, manifest: Manifest, limits: Limits
) -> tuple[InferenceRequest, list[Any]]:
    """The request and its records. Binary tensors follow the first `json_length` bytes."""
    json_length = len(body) if json_length is None else json_length
    request = parse_body(body[:json_length], InferenceRequest)
    rows = request.inputs[0].shape[0]
    used = _used_names(manifest, request.inputs)
    check_rows(rows, limits.rows)
    limits.check_shape(rows, len(used))
    binary, columns = memoryview(body)[json_length:], {}
    for tensor in request.inputs:
        if tensor.shape not in ([rows], [rows, 1]):
            raise _bad(tensor, f"expected the shape [{rows}] or [{rows}, 1]")
        size = tensor.parameters.binary_data_size if tensor.parameters else None
        if size is not None and size > len(binary):
            raise _bad(tensor, "its data does not match its shape")
        if tensor.name in columns:
            raise _bad(tensor, "is given twice")
        if tensor.name in used:
            columns[tensor.name] = _values(tensor, None if size is None else binary[:size], rows)
        binary, tensor.data = binary[size or 0 :], None
    if binary:
        raise InputError("The body holds binary data that no input accounts for.")
    return request, [
        dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)
    ]


def _used_names(manifest: Manifest, tensors: list[InputTensor]) -> set[str]:
    """Other tensors are never decoded: as records they would take many times their size."""
    layout = Layout(manifest, usable_keys([tensor.name for tensor in tensors]))
    employment = [*layout.employment.dates, *layout.employment.marks]
    # Without any tensor there would be no rows, and so no error for the missing inputs.
    return {tensors[0].name, *chain(*layout.inputs.values(), *layout.ids, employment)}


def _values(tensor: InputTensor, binary: memoryview | None, rows: int) -> list[Any]:
    values = _from_json(tensor) if binary is None else _from_binary(tensor, binary, rows)
    if len(values) != rows:
        raise _bad(tensor, "its data does not match its shape")
    # A tensor has no null, so NaN stands for a blank.
    return [None if value != value else value for value in values]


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
