"""The scope that each operation needs, and the ways in which it can fail."""

from staffcast.service.http.openapi import Schema

_KEYED = {
    "401": "No valid key.",
    "404": "No such model, version, decision or person.",
    "422": "A parameter, the body or a field cannot be read. The message names it.",
    "503": "Busy, or the decision log cannot be reached. Retry after `Retry-After` seconds.",
}
_WITH_A_BODY = {
    "400": "A malformed form.",
    "408": "The body took too long to arrive.",
    "413": "Past a limit of size, rows or nesting.",
}
_ERASED = "This Idempotency-Key was answered before, about someone who is now erased."


def describe_failures(operation: Schema, path: str, error: Schema) -> None:
    """`error` is the content of an error's answer."""
    failures: dict[str, str] = {}
    if "security" in operation:
        failures |= _KEYED
        scopes = [
            scope for need in operation["security"] for each in need.values() for scope in each
        ]
        needs = f"a key with the `{scopes[0]}` scope" if scopes else "any key"
        operation["description"] = f"{operation.get('description', '')}\n\nNeeds {needs}.".strip()
        if scopes:
            failures["403"] = f"The key lacks the `{scopes[0]}` scope."
    elif path.endswith("/ready"):
        failures["503"] = _KEYED["503"]
    if "requestBody" in operation:
        failures |= _WITH_A_BODY
    is_repeatable = any(each["name"] == "Idempotency-Key" for each in operation["parameters"])
    if is_repeatable and not path.endswith("/batch"):  # a batch marks the erased row instead
        failures["410"] = _ERASED
    if path.startswith("/v2") and "422" in failures:  # the protocol has its own status
        failures["400"] = failures.pop("422")

    responses = operation["responses"]
    responses.pop("422", None)  # FastAPI's own, in a shape that is never sent
    content = responses.setdefault("default", {"description": "Any other error.", "content": error})
    for status, description in sorted(failures.items()):
        responses[status] = {"description": description, "content": content["content"]}
