"""A derived input in plain words: its name, what it means, and how a reason says its value."""

import re
from collections.abc import Callable
from typing import NamedTuple

from staffcast.bundle.history import Condition, Derivation, HistorySource, Measure
from staffcast.intake.history.measures import RECENT_MONTHS
from staffcast.schema.fields.phrase import Phrase
from staffcast.tasks import SMALLEST_GROUP
from staffcast.values.words import snake_case

_CODE = re.compile(r"(?<=.) (?:id|code|name|number|no|nr|key)$")
_AMOUNT = re.compile(r" (?:amount|value)$")


class Wording(NamedTuple):
    name: str
    meaning: str
    phrase: Phrase | None = None


def describe(how: Derivation) -> Wording:
    name, meaning, phrase = _WORDINGS[how.measure](how)
    if how.when:
        name, meaning, phrase = _conditional(Wording(name, meaning, phrase), how.when)
    columns = [f"{s.column} in {s.table}" if s.column else s.table for s in how.sources]
    origin = f"From {' and '.join(dict.fromkeys(columns))}."
    return Wording(name[:1].upper() + name[1:], f"{meaning} {origin}", phrase)


def _conditional(wording: Wording, when: Condition) -> Wording:
    condition = f"{_noun(when.source)} {when.limit:g} {when.side}"
    phrase = wording.phrase or Phrase(text=f"{wording.name} {{}}")
    name = f"{wording.name}, if {condition}"
    return Wording(
        name,
        f"{wording.meaning} It is 0 for anyone without {condition}.",
        Phrase(
            unit=phrase.unit,
            text=f"{phrase.text}, and {condition}",
            negative=phrase.negative and f"{phrase.negative}, and {condition}",
            zero=f"{_noun(when.source)} not {when.limit:g} {when.side}, or zero {wording.name}",
        ),
    )


def _value(how: Derivation) -> Wording:
    assert how.source
    name = _noun(how.source) if how.source.only else _words(str(how.source.column))
    return Wording(name, "The latest value up to the day.")


def _months_since_change(how: Derivation) -> Wording:
    since = f"since the last {_noun(how.source)} change"
    meaning = "Whole months since the value last changed, or else since its first row or the hire."
    return Wording(f"months {since}", meaning, Phrase(unit="month", text=f"{{}} {since}"))


def _last_change(how: Derivation) -> Wording:
    noun = _noun(how.source)
    phrase = _signed(how, noun, "at its last change", f"no change in {noun} on record")
    meaning = f"The latest value against the one before it, {_as(how)}."
    return Wording(f"last change in {noun}", meaning, phrase)


def _growth(how: Derivation) -> Wording:
    noun, over = _noun(how.source), f"over {how.months} months"
    phrase = _signed(how, noun, over, f"no {noun} on record {how.months} months ago")
    meaning = f"The value against that of {how.months} months before, {_as(how)}."
    return Wording(f"change in {noun} {over}", meaning, phrase)


def _trend(how: Derivation) -> Wording:
    noun, against = _noun(how.source), f"in the last {RECENT_MONTHS} months against {how.months}"
    meaning = (
        f"The mean of the last {RECENT_MONTHS} months against that of {how.months}, {_as(how)}."
    )
    return Wording(f"{noun} {against}", meaning, _signed(how, noun, against, f"no recent {noun}"))


def _changes(how: Derivation) -> Wording:
    noun = _noun(how.source)
    phrase = Phrase(
        unit="change",
        text=f"{{}} of {noun} {_lately(how)}",
        zero=f"no change of {noun} {_lately(how)}",
    )
    return Wording(f"changes of {noun} {_lately(how)}", "How often the value changed.", phrase)


def _months_since_row(how: Derivation) -> Wording:
    noun = _row_noun(how.source)
    meaning = "Whole months since the last such row, or since the hire if there is none."
    phrase = Phrase(unit="month", text=f"{{}} with no {noun}")
    return Wording(f"months with no {noun}", meaning, phrase)


def _count(how: Derivation) -> Wording:
    assert how.source
    table = _words(how.source.table)
    what = f"of {_words(how.source.only[1])} in {table}" if how.source.only else f"in {table}"
    what = f"{what} {_lately(how)}"
    phrase = Phrase(unit="record", text=f"{{}} {what}", zero=f"no record {what}")
    return Wording(f"records {what}", "How many such rows are dated in that time.", phrase)


def _days(how: Derivation) -> Wording:
    assert how.source
    what = (
        f"of {_words(how.source.only[1] if how.source.only else how.source.table)} {_lately(how)}"
    )
    meaning = "The calendar days of the spans that ended in that time."
    return Wording(f"days {what}", meaning, Phrase(unit="day", text=f"{{}} {what}"))


def _sum(how: Derivation) -> Wording:
    return Wording(f"total {_noun(how.source)} {_lately(how)}", "The sum over that time.")


def _mean(how: Derivation) -> Wording:
    return Wording(f"average {_noun(how.source)} {_lately(how)}", "The mean over that time.")


def _against_peers(how: Derivation) -> Wording:
    noun = _noun(how.source)
    others = f"others with the same {_groups(how)}" if how.groups else "all other staff"
    phrase = Phrase(
        unit="%" if how.relative else None,
        text=f"{noun} {{}} above {others}",
        negative=f"{noun} {{}} below {others}",
        zero=f"{noun} level with {others}",
        blank=f"no {noun} to compare with {others}",
    )
    meaning = f"The value against the mean of those employed that day, {_as(how)}. {_SMALL_GROUPS}"
    return Wording(f"{noun} against {others}", meaning, phrase)


def _team_mean(how: Derivation) -> Wording:
    name = f"average {_noun(how.source)} of others with the same {_groups(how)}"
    return Wording(name, f"The mean of their latest values. {_SMALL_GROUPS}")


def _team_size(how: Derivation) -> Wording:
    name = f"people with the same {_groups(how)}"
    meaning = "How many are employed that day, this person included."
    return Wording(name, meaning, Phrase(text=f"one of {{}} {name}"))


def _team_exits(how: Derivation) -> Wording:
    event = "resignation" if how.resignations else "exit"
    where = f"among those with the same {_groups(how)} {_lately(how)}"
    phrase = Phrase(unit=event, text=f"{{}} {where}", zero=f"no {event} {where}")
    return Wording(f"{event}s {where}", "Leavers count where they were on their last day.", phrase)


def _team_exit_rate(how: Derivation) -> Wording:
    verb = "resigned" if how.resignations else "left"
    those = f"those with the same {_groups(how)}"
    phrase = Phrase(
        unit="%",
        text=f"{{}} of {those} {verb} {_lately(how)}",
        zero=f"none of {those} {verb} {_lately(how)}",
    )
    meaning = "Those leavers, as a fraction of them and the people still there."
    return Wording(f"share of {those} who {verb} {_lately(how)}", meaning, phrase)


_SMALL_GROUPS = f"Blank in a group of under {SMALLEST_GROUP}."
_WORDINGS: dict[Measure, Callable[[Derivation], Wording]] = {
    "value": _value,
    "months_since_change": _months_since_change,
    "last_change": _last_change,
    "growth": _growth,
    "trend": _trend,
    "changes": _changes,
    "months_since_row": _months_since_row,
    "count": _count,
    "days": _days,
    "sum": _sum,
    "mean": _mean,
    "against_peers": _against_peers,
    "team_mean": _team_mean,
    "team_size": _team_size,
    "team_exits": _team_exits,
    "team_exit_rate": _team_exit_rate,
}


def _signed(how: Derivation, noun: str, when: str, blank: str) -> Phrase:
    return Phrase(
        unit="%" if how.relative else None,
        text=f"{noun} up {{}} {when}",
        negative=f"{noun} down {{}} {when}",
        zero=f"{noun} unchanged {when}",
        blank=blank,
    )


def _noun(source: HistorySource | None) -> str:
    """`Manager ID` is "manager", and the `Amount` of the component `Bonus` is "bonus"."""
    assert source and source.column
    column = _CODE.sub("", _words(source.column))
    return _AMOUNT.sub("", f"{_words(source.only[1])} {column}") if source.only else column


def _row_noun(source: HistorySource | None) -> str:
    assert source
    table = _words(source.table)
    return f"{_words(source.only[1])} in {table}" if source.only else f"record in {table}"


def _groups(how: Derivation) -> str:
    *others, last = map(_noun, how.groups)
    return f"{', '.join(others)} and {last}" if others else last


def _words(header: str) -> str:
    return snake_case(header).replace("_", " ") or header


def _lately(how: Derivation) -> str:
    return f"in the last {how.months} months"


def _as(how: Derivation) -> str:
    return "as a fraction (0.05 is 5% more)" if how.relative else "as a difference"
