"""The Idempotency-Key header, on routes that log."""

from fastapi import Request

from staffcast.errors import Problem, RecordError
from staffcast.ledger.replies import KeyedRequest, keyed_request
from staffcast.service.http.openapi import Schema
from staffcast.service.keyring import bearer_secret

_LONGEST_KEY = 255

# For `openapi_extra`.
IDEMPOTENT: Schema = {
    "parameters": [
        {
            "name": "Idempotency-Key",
            "in": "header",
            "description": "For a day, a repeat of this request under this key gets the first "
            "answer and logs nothing. Any other request under it gets 422.",
            "schema": {"type": "string", "minLength": 1, "maxLength": _LONGEST_KEY},
        }
    ]
}


def keyed(request: Request, *content: bytes) -> KeyedRequest | None:
    """The request as the log knows it, if it has an idempotency key. `content` is its body."""
    scope = request.scope
    headers = scope["header_map"]
    key = headers.get(b"idempotency-key")
    if key is None:
        return None
    if not 0 < len(key) <= _LONGEST_KEY:
        raise RecordError([Problem("Idempotency-Key", f"expected 1 to {_LONGEST_KEY} characters")])
    secret = bearer_secret(headers.get(b"authorization", b"")).encode()
    # Kept columns are no part of what is logged or stored, so a repeat may ask for others.
    query = b"&".join(p for p in scope["query_string"].split(b"&") if not p.startswith(b"keep="))
    return keyed_request(secret, key, scope["path"].encode(), query, *content)
