"""What callers would have to change if one model version replaced another."""

from staffcast.bundle.manifest import Manifest
from staffcast.schema.fields import Field, Number, Rating


def breaking_changes(live: Manifest, candidate: Manifest) -> list[str]:
    known = {field.name: field for field in live.inputs}
    changes = []
    for field in candidate.inputs:
        if field.name not in known:
            changes.append(f"{field.name} is a new input")
        elif (old := _meaning(known[field.name])) != (new := _meaning(field)):
            changes.append(f"{field.name} was a {old} and is now a {new}")
    return changes


def _meaning(field: Field) -> str:
    if isinstance(field, Rating):
        low, high = field.scale or (1, 5)
        return f"rating from {low:g} to {high:g}"
    return "percentage" if isinstance(field, Number) and field.percent else field.kind
