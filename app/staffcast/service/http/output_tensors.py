"""Results as the tensors of an Open Inference Protocol answer."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any

import orjson

from staffcast.decisions.recorder import ErasedError
from staffcast.decisions.rosters import PIECE_ROWS
from staffcast.service.http.answers import Chunks
from staffcast.service.running.scoring import Results

OUTPUT_TYPES = {
    "probability": "FP64",
    "prediction": "BOOL",
    "band": "BYTES",
    "prediction_id": "BYTES",
    "warnings": "BYTES",
    "employee_id": "BYTES",
}


def describe_tensor(name: str, datatype: str, length: int) -> dict[str, Any]:
    return {"name": name, "datatype": datatype, "shape": [length]}


async def as_tensors(pieces: AsyncGenerator[Results, None]) -> Chunks:
    """A tensor has every row, so nothing is sent until all are scored."""
    async with aclosing(pieces):
        heading, *first = _parsed(await anext(pieces))
        columns: dict[str, list[Any]] = {name: [] for name in heading["outputs"]}
        texts: dict[str, str] = {}
        _extend(columns, first, texts)
        async for piece in pieces:
            _extend(columns, _parsed(piece), texts)

    yield _unclosed(heading["about"]) + b',"outputs":['
    for place, (name, data) in enumerate(columns.items()):
        tensor = _unclosed(describe_tensor(name, OUTPUT_TYPES[name], len(data)))
        yield (b"," if place else b"") + tensor + b',"data":['
        for start in range(0, len(data), PIECE_ROWS):
            yield (b"," if start else b"") + orjson.dumps(data[start : start + PIECE_ROWS])[1:-1]
        yield b"]}"
    yield b"]}"


def _parsed(results: Results) -> list[dict[str, Any]]:
    if None in results:  # a tensor has no place for a missing row
        raise ErasedError
    return [orjson.loads(result) for result in results if result]


def _extend(
    columns: dict[str, list[Any]], answers: list[dict[str, Any]], texts: dict[str, str]
) -> None:
    for answer in answers:
        warnings, who = " ".join(answer["warnings"]), answer["employee_id"]
        answer["warnings"] = texts.setdefault(warnings, warnings)  # long, and mostly alike
        answer["employee_id"] = "" if who is None else str(who)
        for name, data in columns.items():
            data.append(answer[name])


def _unclosed(members: dict[str, Any]) -> bytes:
    return orjson.dumps(members).removesuffix(b"}")
