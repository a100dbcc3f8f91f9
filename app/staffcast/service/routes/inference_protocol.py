"""The Open Inference Protocol over REST, through the same validation, keys and log."""

from datetime import date
from importlib.metadata import version as installed_version
from typing import Annotated, Any

import orjson
from fastapi import APIRouter, Depends, Header, Request, Response

from staffcast.decisions.rosters import decide
from staffcast.errors import InputError, RecordError
from staffcast.inference.predictor import Predictor
from staffcast.intake.options import IntakeOptions
from staffcast.service import limits
from staffcast.service.http.bodies import read_body
from staffcast.service.http.dependencies import (
    AnyKey,
    JsonBytes,
    Parts,
    Scorer,
    at_horizon,
    choose_model,
)
from staffcast.service.http.openapi import takes
from staffcast.service.http.queries import Day, Horizon
from staffcast.service.http.tensors import InferenceRequest, parse_inference
from staffcast.service.routes import health
from staffcast.service.state import Service
from staffcast.tasks import as_task

_INPUT_TYPES = {
    "rating": "FP64",
    "number": "FP64",
    "flag": "BOOL",
    "category": "BYTES",
    "tenure": "BYTES",
}
_OUTPUT_TYPES = {
    "probability": "FP64",
    "prediction": "BOOL",
    "band": "BYTES",
    "prediction_id": "BYTES",
    "warnings": "BYTES",
    "employee_id": "BYTES",
}
_ERROR = {"type": "object", "properties": {"error": {"type": "string"}}, "required": ["error"]}

router = APIRouter(
    tags=["Open Inference Protocol"],
    responses={
        "default": {"description": "An error.", "content": {"application/json": {"schema": _ERROR}}}
    },
)
router.add_api_route("/v2/health/live", health.live, name="v2_live")
router.add_api_route("/v2/health/ready", health.ready, name="v2_ready")


async def _model(service: Parts, task: str, request: Request) -> Predictor:
    version = request.path_params.get("version")
    return await choose_model(service, as_task(task), version)


_Model = Annotated[Predictor, Depends(_model)]


@router.get("/v2")
async def server_metadata(caller: AnyKey) -> dict[str, Any]:
    extensions = ["binary_tensor_data"]
    return {
        "name": "staffcast",
        "version": installed_version("staffcast"),
        "extensions": extensions,
    }


@router.get("/v2/models/{task}")
@router.get("/v2/models/{task}/versions/{version:int}", include_in_schema=False)
async def model_metadata(caller: AnyKey, service: Parts, predictor: _Model) -> dict[str, Any]:
    """The model's tensors. This route and those under it also take `/versions/V` after the name."""
    manifest = predictor.manifest
    return {
        "name": manifest.task,
        "versions": [str(each) for each in service.models.store.versions(manifest.task)],
        "platform": "onnx_onnxv1",
        "inputs": [_tensor(field.name, _INPUT_TYPES[field.kind], -1) for field in manifest.inputs],
        "outputs": [_tensor(name, datatype, -1) for name, datatype in _OUTPUT_TYPES.items()],
    }


@router.get("/v2/models/{task}/ready")
@router.get("/v2/models/{task}/versions/{version:int}/ready", include_in_schema=False)
async def model_ready(service: Parts, predictor: _Model) -> dict[str, Any]:
    return {"name": predictor.manifest.task, **await health.ready(service)}


@router.post("/v2/models/{task}/infer", openapi_extra=takes(InferenceRequest))
@router.post("/v2/models/{task}/versions/{version:int}/infer", include_in_schema=False)
async def infer(
    caller: Scorer,
    service: Parts,
    predictor: _Model,
    day: Day,
    request: Request,
    horizon: Horizon = None,
    json_length: Annotated[
        int | None, Header(alias="Inference-Header-Content-Length", ge=0, include_in_schema=False)
    ] = None,
) -> Response:
    """One named tensor per input, each with a value per employee. One bad row refuses them all."""
    body = await read_body(request, limits.BULK_BYTES)
    lane = service.lane_for(body)
    job = service, at_horizon(predictor, horizon, day), body, json_length, caller.name, day
    return JsonBytes(await lane.run(_infer, *job))


def _infer(
    service: Service,
    predictor: Predictor,
    body: bytes,
    json_length: int | None,
    key: str,
    day: date,
) -> bytes:
    request, rows = parse_inference(body, json_length)
    wanted = [output.name for output in request.outputs or []] or list(_OUTPUT_TYPES)
    if not _OUTPUT_TYPES.keys() >= set(wanted):
        raise InputError(f"The outputs are {', '.join(_OUTPUT_TYPES)}.")
    roster = predictor.intake.records(rows, IntakeOptions(day=day).for_everyone())
    for index, problems in roster.problems.items():
        raise InputError(f"At index {index}, {RecordError(problems)}")
    outputs: dict[str, list[Any]] = {name: [] for name in wanted}
    for logged in decide(service.recorder, predictor, roster, key, "infer"):
        for answer in map(orjson.loads, logged):
            answer["warnings"] = " ".join(answer["warnings"])
            answer["employee_id"] = (
                "" if answer["employee_id"] is None else str(answer["employee_id"])
            )
            for name, data in outputs.items():
                data.append(answer[name])
    return orjson.dumps(
        {
            "model_name": predictor.manifest.task,
            "model_version": str(predictor.bundle.version),
            **({"id": request.id} if request.id is not None else {}),
            "parameters": _about(predictor),
            "outputs": [
                _tensor(name, _OUTPUT_TYPES[name], len(data)) | {"data": data}
                for name, data in outputs.items()
            ],
        }
    )


def _about(predictor: Predictor) -> dict[str, Any]:
    """What every answer must say, whichever outputs were asked for."""
    warnings = " ".join(predictor.warnings)
    return {"demo": predictor.manifest.demo, "warnings": warnings, **predictor.stated_horizon}


def _tensor(name: str, datatype: str, length: int) -> dict[str, Any]:
    return {"name": name, "datatype": datatype, "shape": [length]}
