"""JSON bodies, parsed within limits and never echoed."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import from_json

from staffcast.errors import Problem, RecordError, TooLargeError
from staffcast.service import limits

Body = TypeVar("Body", bound=BaseModel)

_MOST_PROBLEMS = 100


def parse_json(body: bytes) -> Any:
    # Parsed JSON is many times its size in memory, so count before parsing.
    if len(body) > limits.JSON_CONTAINERS and (
        body.count(b",") > limits.JSON_VALUES
        or body.count(b"{") + body.count(b"[") > limits.JSON_CONTAINERS
    ):
        raise TooLargeError(
            f"A body may hold {limits.JSON_VALUES:,} values, in {limits.JSON_CONTAINERS:,} "
            "objects and arrays. Send fewer records at a time."
        )
    try:
        return from_json(body.removeprefix(b"\xef\xbb\xbf"))
    except ValueError as error:  # the message gives a line and column, and no content
        if "recursion limit" in str(error):
            raise TooLargeError("The body is nested more than 200 levels deep.") from None
        raise RecordError([Problem("body", f"is not valid UTF-8 JSON ({error})")]) from None


def parse_body(body: bytes, model: type[Body]) -> Body:
    try:
        return model.model_validate(parse_json(body))
    except ValidationError as error:
        raise record_error(error.errors(include_input=False)) from None


def record_error(details: Iterable[Mapping[str, Any]]) -> RecordError:
    """Pydantic's error details, without the inputs that they carry."""
    problems = [Problem(".".join(map(str, each["loc"])) or "body", each["msg"]) for each in details]
    return RecordError(problems[:_MOST_PROBLEMS])


def check_rows(count: int, most: float = limits.ROWS) -> None:
    if count > most:
        raise TooLargeError(f"This request may hold {most:,.0f} records, and it holds {count:,}.")
