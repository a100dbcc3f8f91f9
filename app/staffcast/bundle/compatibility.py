"""What callers would have to change if one model version replaced another."""

from staffcast.bundle.manifest import Manifest
from staffcast.schema.fields import Field, Number, Rating
from staffcast.values.words import fold, snake_case


def breaking_changes(live: Manifest, candidate: Manifest) -> list[str]:
    changes = []
    if live.horizon != candidate.horizon:
        changes.append(f"the horizon was {live.horizon} and is now {candidate.horizon}")
    if outcome_change := _outcome_change(live, candidate):
        changes.append(outcome_change)
    if snake_case(old := _id(live)) != snake_case(new := _id(candidate)):
        changes.append(f"the id was {old!r} and is now {new!r}")
    return changes + _input_changes(live, candidate)


def _outcome_change(live: Manifest, candidate: Manifest) -> str | None:
    if (old := _outcome(live)) != (new := _outcome(candidate)):
        return f"the outcome was that {old} and is now that {new}"
    # The same words can hide another column or other reasons. Format 1 recorded neither.
    before, after = live.reading, candidate.reading
    targets = {snake_case(each.target) for each in (before, after) if each.target}
    if len(targets) > 1:
        return f"the outcome came from {before.target!r} and now comes from {after.target!r}"
    reasons = [", ".join(sorted(map(fold, each.resignation))) for each in (before, after)]
    if all(reasons) and reasons[0] != reasons[1]:
        return f"the outcome was an exit for {reasons[0]} and is now one for {reasons[1]}"
    return None


def _outcome(manifest: Manifest) -> str:
    return manifest.outcome.removesuffix(f" within {manifest.horizon}")


def _id(manifest: Manifest) -> str:
    return manifest.id_header or "employee_id"


def _input_changes(live: Manifest, candidate: Manifest) -> list[str]:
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
        low, high = field.ends
        return f"rating from {low:g} to {high:g}"
    return "percentage" if isinstance(field, Number) and field.percent else field.kind
