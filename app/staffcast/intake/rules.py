"""From any source to a roster. Every rule on who is scored is applied here, once."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from staffcast.bundle.manifest import Manifest
from staffcast.intake.blank_ratings import too_many_blanks
from staffcast.intake.date_orders import DateOrders
from staffcast.intake.employment import LEAVERS, Employment, Standing
from staffcast.intake.options import IntakeOptions
from staffcast.intake.panels import Panels, find_panels
from staffcast.intake.roster import Roster
from staffcast.intake.snapshots import (
    Standings,
    named_snapshot_headers,
    number_people,
    on_latest_roster,
    snapshot_days,
    without_repeats,
)
from staffcast.intake.source import Ids, Source
from staffcast.schema.fields import Rating
from staffcast.values.horizons import Days


class Census(NamedTuple):
    """Who each row is and how they stand, which needs none of the model's inputs."""

    ids: Ids
    employment: Employment
    standings: Standings
    orders: DateOrders
    panels: Panels | None
    snapshots: Days | None  # each row's date, where the table holds several rosters


def take_census(manifest: Manifest, source: Source, options: IntakeOptions) -> Census:
    ids, columns = source.ids(options.id_column), source.layout.employment
    orders = DateOrders(manifest, source.proven_order, options.date_order, columns.dates)
    employment = columns.read(source.cells, len(source.row_numbers), options.day, orders.of)
    standings = employment.standings(options.day)
    standings[list(source.asides)] = Standing.NOT_A_PERSON

    panels = find_panels(manifest, source, ids)
    if panels:  # one row that says that its person has left is enough
        standings = panels.shared(standings, np.maximum)

    days = None
    compares = options.compare_rows and (panels is None or panels.span_periods)
    if compares and rows_need_comparing(manifest, source, hashes := ids.hashes()):
        people = number_people(hashes)
        days = snapshot_days(source, people, manifest.reading.snapshot_date, orders.of)
        if days is not None:
            standings = on_latest_roster(standings, days, people, options.day)
            standings[list(source.asides)] = Standing.NOT_A_PERSON
        elif not options.answer_repeats:
            standings = without_repeats(standings, people, employment)
        if panels:  # the row that stands for a person brings its panel with it
            standings = panels.shared(standings, np.minimum)
    return Census(ids, employment, standings, orders, panels, days)


def take_roster(
    manifest: Manifest, source: Source, options: IntakeOptions, census: Census | None = None
) -> Roster:
    ids, employment, standings, orders, panels, _ = census or take_census(manifest, source, options)
    scored = [Standing.EMPLOYED]
    if options.include_leavers:
        scored += LEAVERS
    if options.include_future_hires:
        scored.append(Standing.NOT_YET_HIRED)
    passed_over = np.array([standing not in scored for standing in Standing])[standings]

    encoded = source.encode(orders.of_tenure)
    # Where leavers are scored too, it does not matter that an exit date is unreadable.
    doubts = {} if options.include_leavers else employment.problems
    problems = doubts | ids.problems | encoded.problems
    # A row whose cells have slipped may only seem to be a leaver's.
    passed_over[list(source.faults)] = False
    problems |= source.faults
    roster = Roster(
        day=options.day,
        source=source,
        ids=ids,
        employment=employment,
        standings=standings,
        passed_over=passed_over,
        problems={at: problems[at] for at in sorted(problems) if not passed_over[at]},
        encoded=encoded.matrix,
    )
    return (
        _with_rating_rules(manifest, roster, panels) if manifest.task == "performance" else roster
    )


def _with_rating_rules(manifest: Manifest, roster: Roster, panels: Panels | None) -> Roster:
    """Raters are averaged first, since one may have given a rating that another left blank."""
    rows, levels, firsts = roster.people, roster.matrix, roster.people
    if panels and len(rows):
        levels, firsts = panels.average(roster.encoded, rows)
        roster.encoded[rows] = levels
    too_blank = {int(rows[at]): problems for at, problems in too_many_blanks(levels).items()}
    if too_blank:
        roster = replace(roster, problems=dict(sorted((roster.problems | too_blank).items())))
    if not panels:
        return roster
    follows = (firsts != rows) & ~np.isin(rows, list(too_blank))
    roster.standings[rows[follows]] = Standing.OTHER_RATER
    roster.passed_over[rows[follows]] = True
    answered_by = dict(zip(rows[follows].tolist(), firsts[follows].tolist(), strict=True))
    averaged = tuple(field for field in manifest.inputs if isinstance(field, Rating))
    return replace(roster, answered_by=answered_by, averaged=averaged)


def rows_need_comparing(manifest: Manifest, source: Source, hashes: NDArray[np.uint64]) -> bool:
    """Whether the rows may be snapshots, or list someone twice."""
    if hashes.any():
        return repeats_an_id(hashes)
    return bool(named_snapshot_headers(source, manifest.reading.snapshot_date))


def repeats_an_id(hashes: NDArray[np.uint64]) -> bool:
    ordered = np.sort(hashes)
    return bool(((ordered[1:] == ordered[:-1]) & (ordered[1:] != 0)).any())
