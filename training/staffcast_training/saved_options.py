"""The options of a training run, saved so that `train --again` needs none."""

from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Self

from pydantic import JsonValue, TypeAdapter

from staffcast.bundle.manifest import Manifest
from staffcast.errors import InputError
from staffcast.tasks import Recipe
from staffcast_training.columns.options import DataOptions
from staffcast_training.history.tables import without_dates

_TABLE_ENDINGS = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".parquet", ".jsonl", ".json")


@dataclass(frozen=True, kw_only=True)
class TrainingOptions:
    """None stands for an option that was not given."""

    data: DataOptions = field(default_factory=DataOptions)
    recipe: Recipe | None = None
    seed: int | None = None
    follow_up: str | None = None
    sheet: str | None = None

    def to_save(self) -> dict[str, JsonValue]:
        """The day of the export and the files' folders belong to this run alone."""
        names = tuple(Path(path.name) for path in self.data.history)
        lasting = replace(self, data=replace(self.data, as_of=None, history=names))
        saved: dict[str, JsonValue] = _JSON.dump_python(lasting, mode="json", exclude_defaults=True)
        return saved

    def again(self, live: Manifest, file: Path) -> Self:
        """The live version's options, where these do not give others."""
        if live.options is None:
            raise InputError(
                "The live version was trained without saving its options. Give them once more, "
                "without --again."
            )
        saved = _JSON.validate_python(live.options)
        data = replace(saved.data, **_given(self.data))
        if not self.data.history:
            data = replace(data, history=_beside(file, saved.data.history))
        return replace(replace(self, **_given(saved) | _given(self)), data=data)


_JSON = TypeAdapter(TrainingOptions)


def _given(options: TrainingOptions | DataOptions) -> dict[str, Any]:
    values = {each.name: getattr(options, each.name) for each in fields(options)}
    return {name: value for name, value in values.items() if value not in (None, (), {})}


def _beside(file: Path, names: tuple[Path, ...]) -> tuple[Path, ...]:
    """The new export's history, in any format. The old export's files would be out of date."""
    tables = sorted(p for p in file.parent.iterdir() if p.suffix.lower() in _TABLE_ENDINGS)
    found = []
    for stem in dict.fromkeys(without_dates(name.stem) for name in names):
        alike = [path for path in tables if without_dates(path.stem) == stem]
        before = [name for name in names if without_dates(name.stem) == stem]
        if not alike or (len(before) == 1 and len(alike) > 1):
            held = "several files" if alike else "no file"
            raise InputError(
                f"The live version also learned from {before[0]}, and {file.parent} holds {held} "
                "of such a name. Give each history table with --history FILE."
            )
        found += alike
    return tuple(found)
