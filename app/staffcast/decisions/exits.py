"""The exits in an export, as outcomes for the decisions made before it."""

from collections.abc import Collection, Mapping
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np
from sqlalchemy import Engine

from staffcast.bundle.manifest import Manifest
from staffcast.bundle.store import ModelStore
from staffcast.decisions.known import Known
from staffcast.intake.careers import Career, read_careers
from staffcast.intake.definitions import OutcomeCells, saved_manifests
from staffcast.intake.options import IntakeOptions
from staffcast.intake.roster import Roster
from staffcast.intake.rules import take_census
from staffcast.ledger.outcomes import Outcome, OutcomeChanges
from staffcast.ledger.runs import Run, latest_run, scores_of
from staffcast.values.wording import count_of

# More than this share of a workforce does not leave between two exports: one of them is partial.
_MOST_MISSING_A_MONTH = 0.04
_MOST_MISSING = (0.15, 0.5)  # however short the gap, and however long


class ExportNews(NamedTuple):
    changes: OutcomeChanges  # for `record_run`
    exits: int  # new or corrected
    warnings: list[str]


def news_in_export(
    engine: Engine, store: ModelStore, manifest: Manifest, roster: Roster, options: IntakeOptions
) -> ExportNews:
    """What a run's export says of the people scored before. It writes nothing.

    Those whom the run scores need no outcome: their score shows that they are still employed.
    """
    known = Known(engine, "attrition", until=roster.day)
    if not known.last_scored:
        return ExportNews(OutcomeChanges(), 0, [])
    source, previous = roster.source, latest_run(engine, "attrition", before=roster.day)
    census = take_census(manifest, source, options)
    careers = read_careers(source, census, roster.day, known.last_scored)
    cells = OutcomeCells(source, [manifest, *saved_manifests(store, "attrition").values()])
    scored_now = set(map(str, roster.ids.at(roster.people)))
    found, withdrawn = exits_as_outcomes(known, careers, cells, roster.day, previous, scored_now)
    warnings = []
    if previous:
        listed = set(map(str, roster.ids.at(np.arange(len(roster)))))
        earlier = scores_of(engine, previous).keys()
        missing = [who for who in earlier - listed if not known.has_left(who, by=roster.day)]
        share = len(missing) / max(len(earlier), 1)
        if doubt := _why_not_leavers(share, careers, previous, roster):
            consequence = f"{doubt}, so they count neither as leavers nor as stayers"
        else:
            consequence = "it lists current staff only, so they count as having left"
            found += [Outcome(who, roster.day, True, presumed=True) for who in sorted(missing)]
        if missing:
            people = count_of(len(missing), "person", "people")
            warnings.append(
                f"This export lacks {people} scored on {previous.as_of}: {consequence}."
            )
    changes = known.changes(found, withdrawn)
    return ExportNews(changes, sum(each.happened for each in changes.added), warnings)


def exits_as_outcomes(
    known: Known,
    careers: Mapping[str, Career],
    cells: OutcomeCells,
    day: date,
    previous: Run | None,
    scored_now: Collection[str] = (),
) -> tuple[list[Outcome], list[int]]:
    """The outcomes, and the rows of exits that were loaded before and that this export denies."""
    found: list[Outcome] = []
    withdrawn: list[int] = []
    for who, career in careers.items():
        exits = career.exits
        if exits and exits[-1].presumed and known.has_left(who, by=day):
            continue  # an earlier export told of this exit, and knew better when it was
        found += [Outcome(who, e.day, True, *cells.at(e.row), e.presumed) for e in exits]
        if career.last_seen and who not in scored_now:
            found.append(Outcome(who, career.last_seen, False))
        for row, held in known.exits.get(who, {}).items():
            if held.day <= day and _denies(career, held, known.last_scored[who], previous):
                withdrawn.append(row)
    return found, withdrawn


def _denies(career: Career, held: Outcome, last_scored: date, previous: Run | None) -> bool:
    """Whether an exit was a mistake. With no hire date, a return to work may explain an old one."""
    if any(each.day == held.day for each in career.exits):
        return False
    is_redated = career.exits and last_scored <= min(held.day, career.exits[-1].day)
    if is_redated:
        return True
    if career.since:
        return career.since <= held.day
    return held.presumed or (previous is not None and previous.as_of < held.day)


def _why_not_leavers(
    share: float, careers: Mapping[str, Career], previous: Run, roster: Roster
) -> str | None:
    """Why those who are missing from an export cannot be taken to have left, if they cannot."""
    if any(each.exits and each.exits[-1].day > previous.as_of for each in careers.values()):
        return "it lists other leavers"
    months = (roster.day - previous.as_of) / timedelta(30)
    if share > np.clip(months * _MOST_MISSING_A_MONTH, *_MOST_MISSING):
        return "it seems to hold only part of the staff"
    return None
