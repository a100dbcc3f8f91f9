"""Each model version has its own definition of the outcome. An outcome keeps the cells that any
of them reads, so that each can be judged as it was trained."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress

from staffcast.bundle.manifest import Manifest
from staffcast.bundle.store import ModelStore
from staffcast.errors import BundleError, InputError
from staffcast.intake.cells import Cells
from staffcast.intake.outcomes import are_flags, as_trained, named_resignations, resignations
from staffcast.intake.source import Source
from staffcast.intake.vocabulary import header_role
from staffcast.ledger.outcomes import Outcome
from staffcast.schema.headers import named_header
from staffcast.tasks import Task
from staffcast.values.words import Value, header_key, is_blank

EXIT_REASON = "exit reason"  # the header kept for a reason that the user pointed out
_LONGEST_CELL = 200
# How `outcome` ends where training was given --positive. Format 1 kept no other record of it.
_STATED_TARGET = re.compile(r"[^(]+\((.+?) is (.+)\)")

NamedCells = tuple[tuple[str, str], ...]


def saved_manifests(store: ModelStore, task: Task) -> dict[str, Manifest]:
    """Of every version that opens, by digest."""
    found = {}
    for version in store.versions(task):
        with suppress(BundleError):
            bundle = store.open(task, version)
            found[bundle.digest] = with_stated_target(bundle.manifest)
    return found


def with_stated_target(manifest: Manifest) -> Manifest:
    stated = _STATED_TARGET.fullmatch(manifest.outcome)
    if stated is None or manifest.reading.target:
        return manifest
    target = {"target": stated[1], "positive": tuple(stated[2].split(" or "))}
    return manifest.model_copy(update={"reading": manifest.reading.model_copy(update=target)})


def counts_some_words_only(manifest: Manifest) -> bool:
    """As with `--target Status --positive Resigned`, which an exit date alone cannot tell."""
    is_stated = _STATED_TARGET.fullmatch(manifest.outcome) is not None
    return manifest.task == "attrition" and is_stated and not are_flags(manifest.reading.positive)


def counts_resignations_only(manifest: Manifest) -> bool:
    """A bundle of format 1 says so only in words."""
    return bool(manifest.reading.resignation) or manifest.outcome.startswith("the person resigns")


def by_definition(manifest: Manifest, outcomes: Sequence[Outcome]) -> list[bool | None]:
    """Whether each outcome is a yes for this model. None: it cannot be told."""
    reading = manifest.reading
    if counts_resignations_only(manifest):
        headers = [EXIT_REASON, reading.exit_reason] if reading.resignation else []
        reasons = _cells_under(headers, outcomes)
        counted = set(resignations(_filled(reasons), reading.resignation))
        return [
            each.happened and _is_resignation(each, reason, counted)
            for each, reason in zip(outcomes, reasons, strict=True)
        ]
    labels = _cells_under([reading.target], outcomes)
    yes = as_trained(_filled(labels), reading.positive)
    needs_label = counts_some_words_only(manifest)

    def is_yes(outcome: Outcome, label: str | None) -> bool | None:
        if label and (needs_label or yes is not None):
            return label in (yes or ())
        return None if needs_label and label == "" and outcome.happened else outcome.happened

    return list(map(is_yes, outcomes, labels))


def cell_text(value: Value) -> str:
    return "" if is_blank(value) else str(value).replace("\0", "")[:_LONGEST_CELL]


class OutcomeCells:
    """The columns of an export that some version's definition reads."""

    def __init__(
        self,
        source: Source,
        manifests: Collection[Manifest],
        exit_reason: str | None = None,
        resignation: Sequence[str] = (),
    ) -> None:
        readings = [manifest.reading for manifest in manifests]
        names = [name for each in readings for name in (each.exit_reason, each.target) if name]
        headers = {header: header for name in names if (header := source.header(name))}
        usual = [header for header in source.headers if header_role(header) == "exit reason"]
        if exit_reason:
            usual = [named_header(source.headers, "--exit-reason", exit_reason)]
            headers[EXIT_REASON] = usual[0]
        self._columns = {name: source.cells(headers[name]) for name in sorted(headers)}
        needed = {each.reading.target or "" for each in manifests if counts_some_words_only(each)}
        self._lacking = tuple((name, "") for name in sorted(needed) if not source.header(name))
        self._reasons: Cells | None = None
        if resignation:
            if len(usual) != 1:
                raise InputError("--resignation needs --exit-reason COL, the column that holds it.")
            self._reasons = reasons = source.cells(usual[0])
            tally = Counter(filter(None, reasons.map(cell_text, object)))
            self._resignations = set(named_resignations(usual[0], tally, resignation))

    def at(self, row: int) -> tuple[NamedCells, bool | None]:
        """A row's cells and, if the user said which reasons are resignations, whether it is one."""
        cells = tuple((name, _text_at(column, row)) for name, column in self._columns.items())
        cells += self._lacking
        if self._reasons is None:
            return cells, None
        return cells, _text_at(self._reasons, row) in self._resignations


def _is_resignation(exit: Outcome, reason: str | None, counted: set[str]) -> bool | None:
    """As in training, a blank reason is no resignation, unless the exit itself was not recorded."""
    if reason is None or (exit.presumed and not reason):
        return exit.resigned
    return reason in counted


def _text_at(column: Cells, row: int) -> str:
    return cell_text(column.values[column.codes[row]])


def _cells_under(headers: Sequence[str | None], outcomes: Sequence[Outcome]) -> list[str | None]:
    """Each outcome's cell under the first of the headers that it has."""

    def find(cells: NamedCells) -> str | None:
        by_key = {header_key(header): value for header, value in cells}
        return next((by_key[key] for key in keys if key in by_key), None)

    keys = [header_key(header) for header in headers if header]
    found = {cells: find(cells) for cells in {each.cells for each in outcomes}}
    return [found[each.cells] for each in outcomes]


def _filled(cells: Iterable[str | None]) -> set[str]:
    return set(filter(None, cells))
