"""The Open Inference Protocol over REST, through the same validation, keys and log."""

from importlib.metadata import version as installed_version
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Header, Request, Response

from staffcast.decisions.rosters import RosterDecisions
from staffcast.errors import InputError, RecordError
from staffcast.inference.predictor import Predictor
from staffcast.intake.options import IntakeOptions
from staffcast.service import limits
from staffcast.service.http.answers import LongAnswer
from staffcast.service.http.bodies import read_body
from staffcast.service.http.dependencies import (
    AnyKey,
    Scorer,
    ThisService,
    at_horizon,
    choose_model,
)
from staffcast.service.http.idempotency import IDEMPOTENT, keyed
from staffcast.service.http.openapi import takes
from staffcast.service.http.output_tensors import OUTPUT_TYPES, as_tensors, describe_tensor
from staffcast.service.http.queries import Day, Horizon
from staffcast.service.http.tensors import InferenceRequest, parse_inference
from staffcast.service.routes import health
from staffcast.service.running.loads import Load
from staffcast.service.running.scoring import Opened, Scoring, results_of
from staffcast.tables.limits import Limits
from staffcast.tasks import as_task

_INPUT_TYPES = {
    "rating": "FP64",
    "number": "FP64",
    "flag": "BOOL",
    "category": "BYTES",
    "tenure": "BYTES",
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


async def _model(service: ThisService, task: str, request: Request) -> Predictor:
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
async def model_metadata(caller: AnyKey, service: ThisService, predictor: _Model) -> dict[str, Any]:
    """The model's tensors. This route and those under it also take `/versions/V` after the name."""
    manifest = predictor.manifest
    return {
        "name": manifest.task,
        "versions": [str(each) for each in service.models.store.versions(manifest.task)],
        "platform": "onnx_onnxv1",
        "inputs": [
            describe_tensor(field.name, _INPUT_TYPES[field.kind], -1) for field in manifest.inputs
        ],
        "outputs": [describe_tensor(name, datatype, -1) for name, datatype in OUTPUT_TYPES.items()],
    }


@router.get("/v2/models/{task}/ready")
@router.get("/v2/models/{task}/versions/{version:int}/ready", include_in_schema=False)
async def model_ready(service: ThisService, predictor: _Model) -> dict[str, Any]:
    return {"name": predictor.manifest.task, **await health.ready(service)}


@router.post("/v2/models/{task}/infer", openapi_extra=takes(InferenceRequest) | IDEMPOTENT)
@router.post("/v2/models/{task}/versions/{version:int}/infer", include_in_schema=False)
async def infer(
    caller: Scorer,
    service: ThisService,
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
    model = at_horizon(predictor, horizon, day)

    def read(most: Limits) -> Opened:
        asked, rows = parse_inference(body, json_length, model.manifest, most)
        wanted = [output.name for output in asked.outputs or []] or list(OUTPUT_TYPES)
        if not OUTPUT_TYPES.keys() >= set(wanted):
            raise InputError(f"The outputs are {', '.join(OUTPUT_TYPES)}.")
        roster = model.intake.records(rows, IntakeOptions(day=day).for_everyone())
        for index, problems in roster.problems.items():
            raise InputError(f"At index {index}, {RecordError(problems)}")
        decisions = RosterDecisions(model, roster, caller.name, "infer", service.recorder.rulings)
        return Opened(decisions, {"about": _about(model, asked.id), "outputs": wanted})

    once = keyed(request, body, repr(json_length).encode())
    scoring = Scoring(Load.of_tensors(body), len(body), read, once)
    return LongAnswer(as_tensors(results_of(scoring, service.jobs, service.recorder)))


def _about(model: Predictor, request_id: str | None) -> dict[str, Any]:
    """What every answer must say, whichever outputs were asked for."""
    warnings = " ".join(model.warnings)
    return {
        "model_name": model.manifest.task,
        "model_version": str(model.bundle.version),
        **({"id": request_id} if request_id is not None else {}),
        "parameters": {"demo": model.manifest.demo, "warnings": warnings, **model.stated_horizon},
    }
