from fastapi import APIRouter
from pydantic import BaseModel, Field

from staffcast.ledger.keys import SCOPES, Scope
from staffcast.service.http.dependencies import AnyKey

router = APIRouter(tags=["Keys"])


class KeyCard(BaseModel):
    name: str = Field(description="As the decision log shows it.")
    scopes: list[Scope]


@router.get("/key")
async def describe_key(caller: AnyKey) -> KeyCard:
    """What the key that is sent may do."""
    return KeyCard(name=caller.name, scopes=[each for each in SCOPES if each in caller.scopes])
