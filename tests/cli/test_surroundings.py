"""The command as a real process: on a full disk, stopped by a signal, and under a code page."""

import os
import resource
import signal
import subprocess
import sys

import pytest

# Like `score`, but with pieces of its own, and a pause after the first.
WRITE = """
import sys
from pathlib import Path
import numpy as np, polars as pl
from staffcast import cli
from staffcast.tables.writer import write_table

def pieces():
    yield pl.DataFrame({"p": np.random.default_rng(0).random(5000)})
    print("written", flush=True)
    sys.stdin.read()

cli.app = lambda: write_table(pieces(), Path(sys.argv[1]))
cli.main()
"""


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx", "out.parquet"])
def test_a_full_disk_is_named_and_the_old_file_stays(tmp_path, name):
    (tmp_path / name).write_text("old")
    done = subprocess.run(
        [sys.executable, "-B", "-c", WRITE, tmp_path / name],
        input="",
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000)),
    )
    assert done.returncode == 1
    assert done.stderr.startswith(f"staffcast: There is no room to write {tmp_path / name}")
    assert done.stderr.count("\n") == 1
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_terminated_command_leaves_no_partial_result(tmp_path):
    command = [sys.executable, "-c", WRITE, tmp_path / "out.csv"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        assert list(tmp_path.iterdir())
        process.terminate()
        assert process.wait() == -signal.SIGTERM
    assert not list(tmp_path.iterdir())


def test_redirected_output_holds_letters_that_the_code_page_lacks(tmp_path):
    rows = [f"{row},{row % 47},{int(row % 3 == 0)}" for row in range(100)]
    (tmp_path / "staff.csv").write_text("\n".join(["id,Dział,left", *rows]), encoding="utf-8")
    done = subprocess.run(
        [sys.executable, "-m", "staffcast", "check", "attrition", "staff.csv", "--target", "left"],
        cwd=tmp_path,
        env={**os.environ, "PYTHONIOENCODING": "cp1252"},
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr
    assert "Dział" in done.stdout.decode("utf-8")
