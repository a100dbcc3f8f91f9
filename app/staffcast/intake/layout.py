"""What each of a source's headers, or a record's keys, is to one model."""

from collections.abc import Sequence

from staffcast.bundle.manifest import Manifest
from staffcast.errors import Problem
from staffcast.intake.employment import EmploymentColumns
from staffcast.intake.ids import id_headers
from staffcast.schema.headers import input_headers


class Layout:
    def __init__(self, manifest: Manifest, headers: Sequence[str]) -> None:
        self.inputs = input_headers(manifest.inputs, headers, manifest.unselected_columns)
        self.ids = id_headers(headers, manifest.id_header)
        self.employment = EmploymentColumns(manifest, headers, self.inputs)
        self.missing = [name for name, found in self.inputs.items() if not found]
        self.doubled = {name: found for name, found in self.inputs.items() if len(found) > 1}


def given_twice(name: str) -> Problem:
    return Problem(name, "is given twice, with different values; keep one")
