"""Workbooks as LibreOffice shows them. `.ci/run` installs it."""

import csv
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

# Commas, double quotes and UTF-8, with each cell as it is shown.
_AS_SHOWN = "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,true,false"


def cells_shown(*workbooks):
    """For each workbook, its first sheet's rows as lists of text. One start serves them all."""
    program = shutil.which("soffice")
    if program is None:
        pytest.skip("LibreOffice is not installed")
    with TemporaryDirectory() as scratch:
        copies = [shutil.copy(path, f"{scratch}/{at}.xlsx") for at, path in enumerate(workbooks)]
        profile = f"-env:UserInstallation={Path(scratch, 'profile').as_uri()}"
        command = [program, profile, "--headless", "--convert-to", _AS_SHOWN, "--outdir", scratch]
        subprocess.run([*command, *copies], check=True, capture_output=True, timeout=300)
        return [_rows(Path(copy).with_suffix(".csv")) for copy in copies]


def _rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))
