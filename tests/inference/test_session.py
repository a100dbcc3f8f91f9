import subprocess
import sys

import numpy as np
import pytest

import staffcast
from staffcast.bundle.store import demo_store
from staffcast.cpus import available_cpus
from staffcast.errors import StaffcastError
from staffcast.inference import runtime
from staffcast.inference.session import Session
from tests.support.server import environment

TASKS = ["performance", "attrition"]


def mixed_rows(predictor, count):
    """Rows whose cells are drawn from the bundle's invented records."""
    day = predictor.manifest.trained_at.date()
    known = [predictor.intake.record(k.record, day).row for k in predictor.manifest.known_answers]
    columns = predictor.encoder.stack(known).T
    random = np.random.default_rng(0)
    return np.column_stack([random.choice(column, count) for column in columns])


@pytest.mark.parametrize("task", TASKS)
def test_a_row_scores_the_same_alone_and_among_many(task):
    predictor = staffcast.load(task, demo_store().root)
    matrix = mixed_rows(predictor, 700)
    alone = [predictor.probabilities(row[np.newaxis])[0] for row in matrix]
    assert predictor.probabilities(matrix) == pytest.approx(alone, abs=1e-5)


@pytest.mark.skipif(not runtime.has_cuda_device(), reason="needs an NVIDIA GPU")
@pytest.mark.parametrize("rows", [1, 20_000])
def test_the_gpu_agrees_with_the_cpu(rows):
    on_cpu, on_gpu = (
        staffcast.load("performance", demo_store().root, device=d) for d in ("cpu", "cuda")
    )
    matrix = mixed_rows(on_cpu, rows)
    assert on_gpu.session.provider == runtime.CUDA
    assert on_gpu.probabilities(matrix) == pytest.approx(on_cpu.probabilities(matrix), abs=1e-5)


@pytest.mark.skipif(runtime.has_cuda_device(), reason="this machine has a GPU")
@pytest.mark.filterwarnings("ignore:Specified provider")
def test_a_session_that_quietly_fell_back_to_the_cpu_is_not_called_cuda(store, monkeypatch, capfd):
    monkeypatch.setattr(runtime, "has_cuda_device", lambda: True)
    model = store.open("attrition").model
    session = Session(model, "auto")
    session.try_gpu()
    assert session.provider == runtime.CPU
    assert capfd.readouterr() == ("", "")
    with pytest.raises(StaffcastError, match="CUDA libraries did not load"):
        Session(model, "cuda")


def test_loading_is_silent_with_telemetry_off_and_no_training_library(store):
    script = f"""
import os, sys
def watch(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        print(os.environ.get("ORT_DISABLE_TELEMETRY"))
sys.addaudithook(watch)
import staffcast, staffcast.service.app
staffcast.load("attrition", {str(store.root)!r})
print(*{{"tensorflow", "sklearn", "joblib", "polars"}} & set(sys.modules), end="")
"""
    env = environment(ORT_DISABLE_TELEMETRY=None)
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, env=env)
    assert (result.stdout, result.stderr) == ("1\n", "")


@pytest.mark.parametrize(
    "files",
    [
        {"cpu.max": "150000 100000\n"},
        {"cpu.max": "20000 100000\n"},
        {"cpu/cpu.cfs_quota_us": "100000\n", "cpu/cpu.cfs_period_us": "100000\n"},
    ],
)
def test_a_containers_quota_caps_the_cpus(tmp_path, files):
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert available_cpus(tmp_path) == 1
