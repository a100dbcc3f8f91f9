"""What each of a source's headers, or a record's keys, is to one model."""

from collections.abc import Sequence

from staffcast.bundle.manifest import Manifest
from staffcast.errors import Problem
from staffcast.intake.employment import EmploymentColumns
from staffcast.intake.ids import id_headers
from staffcast.intake.vocabulary import speaks_of
from staffcast.schema.headers import headers_named, input_headers


class Layout:
    def __init__(self, manifest: Manifest, headers: Sequence[str]) -> None:
        self.inputs = input_headers(manifest.inputs, headers, manifest.unselected_columns)
        self.ids = id_headers(headers, manifest.id_header)
        self.employment = EmploymentColumns(manifest, headers, self.inputs)
        self.raters = _rater_headers(manifest, headers)
        self.missing = [name for name, found in self.inputs.items() if not found]
        self.doubled = {name: found for name, found in self.inputs.items() if len(found) > 1}


def _rater_headers(manifest: Manifest, headers: Sequence[str]) -> list[str]:
    """Those that may name a kind of rater for whom the model makes an allowance."""
    saved = manifest.reading.raters
    if not (saved and saved.header and saved.leniency):
        return []
    trained = headers_named(headers, saved.header)
    return [h for h in headers if h in trained or speaks_of("rater", h)]


def given_twice(name: str) -> Problem:
    return Problem(name, "is given twice, with different values; keep one")
