"""What stops a run, and what its readers must be told."""

from datetime import date, timedelta

import numpy as np
import polars as pl

from staffcast.analysis.retraining import has_hindsight
from staffcast.decisions.runs.scoring import ERASED
from staffcast.errors import InputError
from staffcast.inference.model import LoadedModel
from staffcast.intake.roster import Roster
from staffcast.values.wording import count_of

_MOST_AHEAD = timedelta(days=62)


def check_roster(roster: Roster) -> None:
    if not len(roster.people):
        nobody = f"Nobody in the table can be scored on {roster.day}, so nothing was logged."
        raise InputError(" ".join([nobody, *roster.skipped().warnings()]))
    # A run is the evidence that its people stayed until its day, so the table must reach that far.
    days = np.concatenate([roster.employment.hired, roster.employment.exited])
    known = days[days <= np.datetime64(roster.day)]
    if len(known) and roster.day > max(date.today(), known.max().item()) + _MOST_AHEAD:
        raise InputError(
            f"--as-of: {roster.day} is still to come, and nobody in the table joins or leaves near "
            "it. Give the day of the export. To look ahead without logging, use staffcast forecast."
        )


def cautions_on_scores(model: LoadedModel, roster: Roster) -> list[str]:
    found = [*model.warnings, *roster.warnings]
    if roster.day > date.today():
        found.append(f"{roster.day} is still to come. Run it again with that day's export.")
    if has_hindsight(model.manifest, roster.day):
        found.append(
            f"This model learnt from exits after {roster.day}, so it will seem better than it is. "
            "To replay a past day, use a version trained with that day as --as-of."
        )
    return found


def warnings_on_people(scores: pl.DataFrame) -> list[str]:
    found = []
    scored = scores.filter(pl.col("probability").is_not_null())
    if without_id := scored["employee_id"].null_count():
        found.append(
            f"No id for {count_of(without_id, 'person', 'people')}, so they have no change and no "
            "track record, and a subject access request cannot find their scores. If the table "
            "has ids, name their column with --id."
        )
    if erased := int((scored["skipped"] == ERASED).sum()):
        people = count_of(erased, "person", "people")
        found.append(f"The workbooks leave out {people} erased since this run was first logged.")
    return found
