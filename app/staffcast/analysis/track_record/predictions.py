"""Logged predictions as arrays, with a number in place of each person's id."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from datetime import date
from functools import cache
from itertools import count
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Engine

from staffcast.bundle.manifest import BANDS
from staffcast.intake.logged_ids import current_id
from staffcast.ledger.database import transaction
from staffcast.ledger.runs import Run, read_scores
from staffcast.ledger.scored import PastScoring, answers_to, scorings_outside_runs
from staffcast.values.horizons import Days, stated_months
from staffcast.values.odds import Floats

PersonNumbers = NDArray[np.int64]
ModelName = tuple[int, str]  # the version and the digest

PEOPLE_APART = 2**32  # in a number that sorts by person, and then by a day or a place

_BAND_CODES = {band: code for code, band in enumerate(BANDS)}


class Predictions(NamedTuple):
    """Every array is (predictions,)."""

    people: PersonNumbers
    days: Days
    months: NDArray[np.int64]  # 0 for no horizon
    chances: Floats
    bands: NDArray[np.intp]

    def take(self, chosen: NDArray[Any]) -> "Predictions":
        return Predictions._make(column[chosen] for column in self)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls._make(map(np.concatenate, zip(*parts, strict=True)))


class Numbering:
    """Gives each person a number, from 0."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = defaultdict(count().__next__)

    def __call__(self, ids: Iterable[str]) -> PersonNumbers:
        return np.fromiter(map(self.numbers.__getitem__, ids), np.int64)


def of_run(engine: Engine, run: Run, number: Numbering) -> Predictions:
    with transaction(engine) as connection:
        ids, chances, bands = read_scores(connection, run.at, "employee_id", "probability", "band")
    return Predictions(
        number(ids),
        np.full(len(ids), run.as_of, "datetime64[D]"),
        np.full(len(ids), run.horizon_months or 0),
        np.array(chances, np.float64),
        np.fromiter(map(_BAND_CODES.__getitem__, bands), np.intp),
    )


def outside_runs(
    engine: Engine, task: str, number: Numbering, occasion: Callable[[int, date], Hashable]
) -> dict[ModelName, Predictions]:
    """Of the people who have a number, each model's first prediction for each occasion."""
    person_of = cache(lambda logged_id: number.numbers.get(current_id(logged_id) or ""))
    firsts: dict[Hashable, PastScoring] = {}
    for scoring in scorings_outside_runs(engine, task) if number.numbers else ():
        if (person := person_of(scoring.employee_id)) is not None:
            key = scoring.version, scoring.digest, person, occasion(person, scoring.day)
            firsts[key] = min(scoring, firsts.get(key, scoring))
    rows = defaultdict(list)
    for scoring, answer in answers_to(engine, sorted(firsts.values())):
        months = stated_months(answer.get("horizon")) or 0
        chance, band = answer["probability"], _BAND_CODES[answer["band"]]
        row = person_of(scoring.employee_id), np.datetime64(scoring.day), months, chance, band
        rows[scoring.version, scoring.digest].append(row)
    return {
        model: Predictions._make(map(np.array, zip(*theirs, strict=True)))
        for model, theirs in rows.items()
    }
