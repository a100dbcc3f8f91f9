"""The names that every layer shares."""

from typing import Literal, get_args

from staffcast.errors import NotFoundError

Task = Literal["performance", "attrition"]
Recipe = Literal["default", "paper"]
Device = Literal["auto", "cpu", "cuda"]

TASKS: tuple[Task, ...] = get_args(Task)

# No stored summary, chart or forecast describes fewer people than this.
SMALLEST_GROUP = 5


def as_task(name: str) -> Task:
    if name not in TASKS:
        raise NotFoundError(f"There is no such task. Choose {' or '.join(TASKS)}.")
    return name
