"""Everything that might be worth deriving, given the shapes of the tables."""

from collections.abc import Iterator, Mapping, Sequence

import polars as pl

from staffcast.bundle.history import Condition, Derivation, HistorySource
from staffcast.intake.history.measures import RECENT_MONTHS, Measures
from staffcast.intake.vocabulary import speaks_of
from staffcast_training.columns.options import DataOptions
from staffcast_training.history.screening import Screened
from staffcast_training.history.shapes import (
    Shape,
    common_labels,
    component_of,
    is_regular,
    shape_of,
)

_FREQUENT = 50  # days between rows, up to which a quarter holds enough of them to average
_MOST_GRADES = 30
_MOST_PEER_COLUMNS = 3


class Candidates:
    def __init__(
        self, screened: Sequence[Screened], rows: Mapping[str, pl.DataFrame], measures: Measures
    ) -> None:
        self._screened = screened = [each for each in screened if each.usable]
        self._rows, self._measures = rows, measures
        self._shapes = {
            source: shape_of(rows[each.table.name], source)
            for each in screened
            for source in self._sources(each)
        }
        self._groupings = [
            HistorySource(table=s.table.name, column=h) for s in screened for h in s.groupings
        ]
        self._categories = [
            source
            for source, shape in self._shapes.items()
            if shape.is_lasting and not source.only and shape.distinct > 1
            if not shape.is_number or (shape.distinct <= _MOST_GRADES and not shape.is_money)
        ]

    def all(self, options: DataOptions) -> Iterator[Derivation]:
        """Of two that come to the same, the earlier has the plainer name."""
        for source, shape in self._shapes.items():
            if shape.is_number:
                yield from self._of_number(source, shape)
                continue
            yield Derivation(measure="value", source=source)
            if shape.is_lasting:
                yield from _of_changes(source)
        labels = [source for source in self._categories if not self._shapes[source].is_number]
        for team in self._groupings:
            yield from _of_changes(team)
        for team in self._groupings + labels:
            yield from self._of_team(team, options)
        for each in self._screened:
            yield from self._of_rows(each)

    def _sources(self, screened: Screened) -> Iterator[HistorySource]:
        table, rows = screened.table, self._rows[screened.table.name]
        labels = [header for header in screened.columns if header not in table.numbers]
        for header in screened.columns:
            component = component_of(rows, header, labels) if header in table.numbers else None
            if component is None or table.began:
                yield HistorySource(table=table.name, column=header)
            for label in common_labels(rows, component) if component else ():
                yield HistorySource(table=table.name, column=header, only=(str(component), label))

    def _of_rows(self, screened: Screened) -> Iterator[Derivation]:
        """How often rows came, and how long ago: all of them, and each kind."""
        table, rows = screened.table, self._rows[screened.table.name]
        sources = [HistorySource(table=table.name)]
        for source, shape in self._shapes.items():
            if source.table == table.name and shape.names_kinds:
                header = str(source.column)
                kinds = common_labels(rows, header)
                sources += [HistorySource(table=table.name, only=(header, kind)) for kind in kinds]
        if is_regular(rows) and shape_of(rows, sources[0]).usual_gap <= _FREQUENT:
            sources = sources[1:]  # everyone has such rows, so a count would only repeat tenure
        for source in sources:
            yield Derivation(measure="months_since_row", source=source)
            for months in (RECENT_MONTHS, 6, 12, 24):
                yield Derivation(measure="count", source=source, months=months)
                if table.began:
                    yield Derivation(measure="days", source=source, months=months)

    def _of_number(self, source: HistorySource, shape: Shape) -> Iterator[Derivation]:
        money, frequent = shape.is_money, shape.usual_gap <= _FREQUENT
        yield Derivation(measure="last_change", source=source, relative=money)
        if money or shape.is_lasting:
            yield from _of_changes(source)
            for months in (12, 24):
                yield Derivation(measure="growth", source=source, months=months, relative=money)
        for peers in self._peers(source, shape):
            yield Derivation(measure="against_peers", source=source, relative=money, groups=peers)
        if frequent:
            yield Derivation(measure="trend", source=source, months=12, relative=money)
        if money:
            return
        yield Derivation(measure="value", source=source)
        for months in (RECENT_MONTHS, 6, 12) if frequent else (12, 24):
            yield Derivation(measure="mean", source=source, months=months)
        if self._adds_up(source):
            for months in (RECENT_MONTHS, 6, 12):
                yield Derivation(measure="sum", source=source, months=months)
        for team in self._groupings:
            yield Derivation(measure="team_mean", source=source, groups=(team,))

    def _of_team(self, team: HistorySource, options: DataOptions) -> Iterator[Derivation]:
        is_small = team in self._groupings or self._shapes[team].distinct > _MOST_GRADES
        if is_small:
            yield Derivation(measure="team_size", groups=(team,))
        if options.snapshot_date:  # the roster that is scored later will hold no leavers
            return
        for resignations in (True, False) if options.exit_reason else (False,):
            for months in (RECENT_MONTHS, 6, 12):
                rate = Derivation(
                    measure="team_exit_rate",
                    groups=(team,),
                    months=months,
                    resignations=resignations,
                )
                yield rate
                if is_small:
                    yield rate.model_copy(update={"measure": "team_exits"})

    def _adds_up(self, source: HistorySource) -> bool:
        """Hours and days do. Scores do not."""
        shape, column = self._shapes[source], str(source.column)
        return not shape.is_lasting and not speaks_of("scoring", column)

    def _peers(self, source: HistorySource, shape: Shape) -> Iterator[tuple[HistorySource, ...]]:
        """Ever closer peers, for as long as they tell markedly better what a value would be."""

        def spread(groups: tuple[HistorySource, ...]) -> tuple[float, int]:
            how = Derivation(measure="against_peers", source=source, relative=shape.is_money)
            gaps = self._measures.take(how.model_copy(update={"groups": groups})).drop_nulls()
            return float(gaps.abs().sum()) / max(len(gaps), 1), len(gaps)

        peers: tuple[HistorySource, ...] = ()
        best, covered = spread(peers)
        if shape.is_money:
            yield peers
        while len(peers) < (_MOST_PEER_COLUMNS if shape.is_money else 1):
            others = [c for c in self._categories if c not in peers and c != source]
            tried = [(*spread((*peers, other)), other) for other in others]
            closer = [each for each in tried if each[0] < 0.95 * best and each[1] > 0.85 * covered]
            if not closer:
                return
            best, _, other = min(closer, key=lambda each: each[0])
            peers = (*peers, other)
            yield peers


def conditional(
    derivations: Sequence[Derivation], numbers: Sequence[HistorySource], measures: Measures
) -> Iterator[Derivation]:
    """Each of them for just the highest or the lowest third by a number, such as a rating."""
    for source in numbers:
        values = measures.take(Derivation(measure="value", source=source))
        for side, share in ("or more", 0.7), ("or less", 0.3):
            limit = float(f"{values.quantile(share, 'nearest'):.3g}")
            when = Condition(source=source, side=side, limit=limit)
            others = (how for how in derivations if how.source != source)
            yield from (how.model_copy(update={"when": when}) for how in others)


def _of_changes(source: HistorySource) -> Iterator[Derivation]:
    yield Derivation(measure="months_since_change", source=source)
    for months in (6, 12, 24):
        yield Derivation(measure="changes", source=source, months=months)
