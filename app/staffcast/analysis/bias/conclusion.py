"""What a set of bias tables comes to, in plain words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from staffcast.analysis.bias.proxies import Proxy
from staffcast.analysis.bias.tables import BiasTable, Finding, Group, Rate, format_ratio
from staffcast.values.wording import count_of

Severity = Literal["adverse", "doubtful", "clear", "unknown"]

_HEADLINES: dict[Severity, str] = {
    "adverse": "The model treats some groups less favourably",
    "doubtful": "Some groups may be treated less favourably",
    "clear": "No group was found to be treated less favourably",
    "unknown": "Nothing can be concluded about bias",
}
# Crossing columns makes dozens of small groups, of which some pass two deviations by luck alone.
_WIDE_GAP = 3  # standard deviations
_MOST_NAMED = 4


@dataclass(frozen=True)
class Conclusion:
    level: Severity
    headline: str
    detail: str


def conclude(
    singles: Sequence[BiasTable], pairs: Sequence[BiasTable], proxies: Sequence[Proxy]
) -> Conclusion:
    """From the tables of single columns, and those of two columns together."""
    level, finding = _gravest(singles, pairs)
    sentences = [finding]
    if level != "unknown" and (small := len(_groups([*singles, *pairs], "too few to judge"))):
        sentences.append(f"{count_of(small, 'group was', 'groups were')} too small to judge.")
    if stand_ins := list(dict.fromkeys(proxy.input for proxy in proxies)):
        sentences.append(f"Inputs that stand in for a group: {_first_few(stand_ins)}.")
    return Conclusion(level, _HEADLINES[level], " ".join(sentences))


def _gravest(singles: Sequence[BiasTable], pairs: Sequence[BiasTable]) -> tuple[Severity, str]:
    tables = [*singles, *pairs]
    if below := _described(tables, "below four fifths"):
        found = f"Below four fifths, by over two standard deviations: {_first_few(below)}."
        gaps = [_gap(_deciding_rate(group)) for group in _groups(pairs, "below four fifths")]
        if any(table.has_shortfall for table in singles) or max(gaps) >= _WIDE_GAP:
            return "adverse", f"{found} Find out why before acting on anyone's score."
        return "doubtful", (
            f"{found} No single column shows this, and among many narrow groups a few gaps of "
            "this size are common. See whether they recur in a later audit."
        )
    if doubtful := _described(tables, "below, perhaps by luck"):
        return "doubtful", (
            f"Below four fifths, by no more than luck could explain: {_first_few(doubtful)}. "
            "Audit more people before relying on the scores for these groups."
        )
    if passed := len(_groups(tables, "meets four fifths")):
        return "clear", f"The {passed} groups that could be compared meet the four-fifths rule."
    return "unknown", "No two groups could be compared. That is not a pass."


def _groups(tables: Sequence[BiasTable], finding: Finding) -> list[Group]:
    return [group for table in tables for group in table.groups if group.finding == finding]


def _described(tables: Sequence[BiasTable], finding: Finding) -> list[str]:
    return [
        f"{group.group} ({table.by}, ratio {format_ratio(_deciding_rate(group).impact_ratio)})"
        for table in tables
        for group in sorted(_groups([table], finding), key=lambda g: -_gap(_deciding_rate(g)))
    ]


def _deciding_rate(group: Group) -> Rate:
    """Of the rates that fall short, the one that is hardest to put down to luck."""
    short = [rate for rate in (group.selection, group.scoring) if rate.below_four_fifths]
    return max(short, key=_gap)


def _gap(rate: Rate) -> float:
    return rate.standard_deviations or 0


def _first_few(names: Sequence[str]) -> str:
    named, others = "; ".join(names[:_MOST_NAMED]), len(names[_MOST_NAMED:])
    return f"{named}; and {others} more" if others else named
