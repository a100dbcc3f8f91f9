"""The score of one record under sets of changes."""

from collections.abc import Mapping, Sequence
from datetime import date
from difflib import get_close_matches
from math import isnan
from typing import Any

from staffcast.analysis.explain.explainer import Explainer
from staffcast.analysis.explain.wording import on_day
from staffcast.errors import Problem, RecordError
from staffcast.inference.model import DECIMALS
from staffcast.inference.predictor import Predictor
from staffcast.schema.encoder import warning
from staffcast.schema.fields import Number, Tenure
from staffcast.schema.records import Record

Changes = Mapping[str, object]

_LONGEST_KEY = 100


def what_if(
    predictor: Predictor,
    record: Record,
    scenarios: Sequence[Changes],
    today: date,
    explainer: Explainer | None = None,
) -> dict[str, Any]:
    """The record's prediction, with `scenarios`: a prediction and a change for each, in order.

    With an explainer, each scenario has its factors too.
    """
    changed: list[Record] = []
    problems: list[Problem] = []
    for index, changes in enumerate(scenarios):
        try:
            inputs = {**record.inputs, **_by_name(predictor, changes)}
            changed.append(predictor.intake.record(inputs, today))
        except RecordError as error:
            problems += [Problem(f"scenarios.{index}.{at}", why) for at, why in error.problems]
    if problems:
        raise RecordError(problems)
    before, *answers = predictor.answer([record, *changed])
    return before | {
        "scenarios": [
            {
                "changes": {name: after.inputs[name] for name in _by_name(predictor, changes)},
                "probability": answer["probability"],
                "change": round(answer["probability"] - before["probability"], DECIMALS),
                "prediction": answer["prediction"],
                "band": answer["band"],
                "warnings": _warnings(predictor, record, after, today),
                **(_reasons(explainer, after, today) if explainer else {}),
            }
            for changes, after, answer in zip(scenarios, changed, answers, strict=True)
        ]
    }


def _reasons(explainer: Explainer, changed: Record, today: date) -> dict[str, Any]:
    explanation = explainer.explain(changed, today)
    parts = "baseline", "factors", "groups"
    return {part: explanation[part] for part in parts if part in explanation}


def _by_name(predictor: Predictor, changes: Changes) -> dict[str, object]:
    """A record may carry keys that the model ignores. Ignoring a change would say "no effect"."""
    named: dict[str, object] = {}
    for key, value in changes.items():
        name = predictor.intake.name_of(key)
        if name is None:
            key = key[:_LONGEST_KEY]
            names = [field.name for field in predictor.manifest.inputs]
            hint = "".join(f"; did you mean {near}?" for near in get_close_matches(key, names, 1))
            raise RecordError([Problem(key, f"is not one of this model's inputs{hint}")])
        if name in named:
            raise RecordError([Problem(name, "is changed twice, under two spellings")])
        named[name] = value
    return named


def _warnings(predictor: Predictor, before: Record, after: Record, today: date) -> list[str]:
    """About the changed inputs only. The record's own warnings stand beside its prediction."""
    encoder = predictor.encoder
    unusual = encoder.unusual(encoder.stack([after.row]))[0]
    found = []
    for field, old, new, odd in zip(encoder.fields, before.row, after.row, unusual, strict=True):
        blank = isnan(new)
        if old == new or (blank and isnan(old)):
            continue
        if isinstance(field, Number | Tenure) and (new < field.low or new > field.high):
            low, high = (on_day(field, end, today) for end in (field.low, field.high))
            found.append(
                f"{field.name} is outside the range seen in training ({low:,.10g} to "
                f"{high:,.10g}), where the model has no evidence."
            )
        elif odd:
            found.append(warning(field, blank=blank))
    return found
