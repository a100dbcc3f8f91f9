from fastapi import APIRouter, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST

from staffcast.errors import UnavailableError
from staffcast.service.http.dependencies import Scraper, ThisService

router = APIRouter(tags=["Operations"])


@router.get("/health/live")
async def live() -> dict[str, bool]:
    """The process is answering."""
    return {"live": True}


@router.get("/health/ready")
async def ready(service: ThisService) -> dict[str, bool]:
    """A model is loaded and the decision log can be reached."""
    if not service.log_is_up:
        raise UnavailableError("The decision log is unavailable.")
    return {"ready": True}


@router.get("/metrics", response_class=PlainTextResponse)
def metrics(caller: Scraper, service: ThisService) -> Response:
    """Prometheus metrics, added up over every worker."""
    return Response(service.metrics.render(), media_type=CONTENT_TYPE_LATEST)
