"""The sheet that tells whoever opens a workbook what it holds, and what it is not for."""

from collections.abc import Sequence
from datetime import date

from staffcast.decisions.runs.changes import LastRun
from staffcast.inference.model import LoadedModel


def about_sheet(
    model: LoadedModel, day: date, last: LastRun | None, warnings: Sequence[str]
) -> dict[str, str]:
    manifest, cutoffs = model.manifest, model.cutoffs
    advice = manifest.advice
    topics = {
        "This list": (
            f"Scores for {day}, from version {model.bundle.version} of the {manifest.task} model. "
            "It holds personal data: share it only with those who answer for these people, and "
            "delete it when the next one comes. A score is an estimate from people who looked "
            "alike in the past. It is never a ground for a decision about someone by itself."
        ),
        "The model": f"{advice.headline}. {advice.reason}" if advice else None,
        "Warnings": " ".join(warnings),
        "rank": "The place in this list, from the highest probability down.",
        "probability": f"The chance that {model.outcome}.",
        "band": f"Medium starts at {cutoffs.medium:.1%}, and high at {cutoffs.high:.1%}.",
        **_on_changes(last),
        "override": "A reviewer has overridden an earlier score of theirs. Ask before you act.",
        "reasons": "What takes the score towards its band. They go with it, and may not cause it.",
        "error": "Why a row could not be scored. Such rows come last.",
        "row": "The row in the file that was scored.",
        "prediction_id": "Quote it to have this score looked up, explained or overridden.",
    }
    return {topic: text for topic, text in topics.items() if text}


def _on_changes(last: LastRun | None) -> dict[str, str]:
    if last is None:
        return {"change": "Empty, as are previous_band and newly_high: there is no earlier run."}
    since = f"the run of {last.run.as_of}"
    topics = {
        "change": f"Percentage points since {since}. Empty for someone who was not in it.",
        "newly_high": f"In the high band now, and not in {since}. Newcomers count.",
    }
    if last.rescored is not None:
        topics["change_by_previous_model"] = (
            f"The change had version {last.run.version} been kept, which is the person's own part."
        )
    return topics
