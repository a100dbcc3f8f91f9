"""Telling what a header or a word means, whatever its language, case and spacing."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import Any, Literal, get_args

from staffcast.intake.topics import as_keys, topic
from staffcast.tasks import Task
from staffcast.values.languages import phrases
from staffcast.values.words import Value, fold, header_key, is_blank

Role = Literal[
    "id",
    "bare id",
    "hire date",
    "exit date",
    "likely exit date",
    "exit reason",
    "status",
    "left flag",
    "active flag",
    "snapshot date",
]
Status = Literal["left", "employed"]

# Where a header fits several kinds, as "Country of birth" does, the first one holds.
PROTECTED_KINDS = (
    "sexual orientation",
    "sex",
    "race",
    "nationality",
    "birth date",
    "age",
    "marital status",
    "family status",
    "religion",
    "health or disability",
    "state of health",
    "veteran status",
    "union or political membership",
    "criminal record",
    "social origin",
    "diversity",
)

_DATE_ROLES = ("hire date", "exit date", "likely exit date")
_LONGEST_PHRASE = 100  # characters; longer text is in no list, and is kept out of the caches
_FORMAT_HINT = re.compile(r"[(\[](?:[dmyjat./ -]{3,}|y(?:es)?/no?|[01]/[01])[)\]]", re.IGNORECASE)


def header_role(header: str) -> Role | None:
    """What the whole header stands for. `Emp #` is the id, and `Manager ID` is not."""
    return _role(header) if len(header) <= _LONGEST_PHRASE else None


def employment_status(value: Value) -> Status | None:
    """What a status cell says. Someone on leave is employed."""
    return _status(value) if isinstance(value, str) and len(value) <= _LONGEST_PHRASE else None


def names_dates(header: str) -> bool:
    return header_role(header) in _DATE_ROLES or speaks_of("date", header)


def outcome_word(task: Task, value: Value) -> bool | None:
    """True for a word such as Terminated or Met, False for Active or Missed, else None."""
    if task == "attrition":
        status = employment_status(value)
        return status == "left" if status else None
    meaning = _meanings("values", "met", "missed").get(header_key(str(value)))
    return meaning == "met" if meaning else None


def yes_may_be_negative(task: Task, header: str) -> bool:
    """Whether a yes under the header, such as `stayed` or `failed`, may be the negative outcome."""
    if task == "attrition":
        return speaks_of("staying", header) and not speaks_of("leaving", header)
    return speaks_of("falling short", header)


def protected_kind_of(header: str) -> str | None:
    """The protected characteristic that the header speaks of, be it only to ask an opinion."""
    return next((kind for kind in PROTECTED_KINDS if speaks_of(kind, header, "protected")), None)


def speaks_of(subject: str, text: str, section: str = "topics") -> bool:
    """Whether the text holds a phrase listed under the subject, and none under `not SUBJECT`."""
    found = topic(section, subject).found_in(text)
    return found and not topic(section, f"not {subject}").found_in(text)


def blanks_among(header: str, values: Sequence[Value]) -> set[Value]:
    """Those of a column's values that stand for an empty cell."""
    blanks = set(filter(is_blank, values))
    spelled_na = {value for value in blanks if value is not None and fold(value) == "na"}
    return blanks - spelled_na if spelled_na and na_is_a_region(header, values) else blanks


def is_not_stated(text: str) -> bool:
    """Whether a cell stands for an answer that is unknown or was withheld."""
    key, listed = header_key(text), _meanings("values", "not stated")
    return key in listed or key.startswith(_openings("values", "not stated"))


def na_is_a_region(header: str, values: Iterable[Value]) -> bool:
    """Whether `NA` in this column is North America or Namibia, and not a blank."""
    others = {fold(value) for value in values if not is_blank(value)}
    if not any(other[0].isalpha() for other in others):
        return False
    if speaks_of("country", header):
        return all(len(other) == 2 for other in others)
    regions = sum(header_key(other) in _meanings("values", "region") for other in others)
    return speaks_of("region", header) or regions >= len(others) / 2


@lru_cache(maxsize=4096)
def _role(header: str) -> Role | None:
    key = header_key(_FORMAT_HINT.sub("", header).replace("#", " no "))
    return _meanings("headers", *get_args(Role)).get(key)


@lru_cache(maxsize=4096)
def _status(text: str) -> Status | None:
    statuses: dict[str, Status] = _meanings("values", *get_args(Status))
    if status := statuses.get(header_key(text)):
        return status
    # `Terminated - Voluntary` has left. `Inactive (on leave)` has not.
    parts = {statuses.get(header_key(part)) for part in re.split(r"\s[-\u2013]\s|[:(/,]", text)}
    if "employed" in parts:
        return "employed"
    return "left" if "left" in parts else None


@cache
def _meanings(section: str, *keys: str) -> dict[str, Any]:
    return {phrase: key for key in keys for phrase in phrases(section, key, as_keys)}


@cache
def _openings(section: str, key: str) -> tuple[str, ...]:
    return tuple(each.removesuffix("*") for each in _meanings(section, key) if each.endswith("*"))
