"""Failures that a user can act on. A message names the cause and the fix, never a cell's value."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

Error = TypeVar("Error", bound=Exception)


class StaffcastError(Exception):
    """Shown to the user as it is, without a traceback."""


class Problem(NamedTuple):
    field: str
    message: str

    def __str__(self) -> str:
        return f"{self.field}: {self.message}"


class Choice(NamedTuple):
    """An option that would settle an error, for a program that wants to offer it."""

    parameter: str
    options: Sequence[str]


class InputError(StaffcastError):
    """A file, record or option cannot be used as it is."""

    def __init__(self, message: str, *, choice: Choice | None = None) -> None:
        super().__init__(message)
        self.choice = choice


class RecordError(InputError):
    """Some fields of one record are missing or unreadable."""

    def __init__(self, problems: Sequence[Problem]) -> None:
        super().__init__("; ".join(map(str, problems)))
        self.problems = problems


class TooLargeError(InputError):
    """The input is past a stated limit."""


class NotFoundError(StaffcastError):
    """The model, version, decision or key does not exist."""


class BundleError(StaffcastError):
    """A model bundle is damaged, or from a newer release."""


class UnavailableError(StaffcastError):
    """The work cannot be done now, but the same request may succeed later."""


def without_frames(error: Error) -> Error:
    """For an error that is kept. Its frames hold the input, in a cycle that is freed only late."""
    error.__context__ = error.__cause__ = None
    return error.with_traceback(None)
