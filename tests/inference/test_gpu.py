"""The rules for a GPU, against a stand-in. They say nothing of a real one's speed."""

import sys
from pathlib import Path

import numpy as np
import pytest

from staffcast.bundle.store import demo_store
from staffcast.errors import StaffcastError, UnavailableError
from staffcast.inference.runtime import CPU, CUDA
from staffcast.inference.session import Session
from tests.end_to_end.test_workers import both_workers
from tests.support.gpu import StandInGpu
from tests.support.server import Server, wait_until


@pytest.fixture
def gpu(monkeypatch):
    return StandInGpu(monkeypatch.setattr)


@pytest.fixture
def model(store):
    return store.open("performance").model


def rows(count):
    return np.random.default_rng(count).integers(1, 6, (count, 4)).astype(np.float32)


def tried(model, device):
    session = Session(model, device)
    session.try_gpu()
    return session


@pytest.mark.parametrize(
    ("count", "shapes"),
    [
        (1, []),
        (377, []),
        (378, [1024]),
        (1025, [4096]),
        (16_390, [16_384]),
        (17_000, [16_384, 1024]),
    ],
)
def test_auto_sends_the_gpu_only_the_work_that_it_wins(gpu, model, count, shapes):
    session = tried(model, "auto")
    assert session.gpu_from_rows == 1.25 * (2000 + 1024) / 10
    gpu.runs.clear()
    assert session.run(rows(count)) == pytest.approx(Session(model).run(rows(count)), abs=1e-6)
    assert [size for _, size in gpu.runs] == shapes


@pytest.mark.parametrize("device", ["auto", "cuda"])
def test_each_session_on_the_gpu_sees_one_shape(gpu, model, device):
    session = tried(model, device)
    for count in (0, 1, 7, 500, 999, 3000, 20_000):
        assert len(session.run(rows(count))) == count
    assert len(set(gpu.runs)) == len({session for session, _ in gpu.runs})


def test_a_gpu_that_wins_nothing_gets_nothing_unless_insisted_on(monkeypatch, model):
    StandInGpu(monkeypatch.setattr, launch=1e6)
    assert tried(model, "auto").placement == CPU
    assert tried(model, "cuda").placement == CUDA


def test_auto_does_not_start_cuda_for_small_work(gpu, model):
    session = Session(model, "auto")
    session.run(rows(100))
    assert gpu.sessions == 0
    session.run(rows(5000))
    assert session.provider == CUDA


@pytest.mark.parametrize("device", ["auto", "cuda"])
def test_trees_run_on_the_cpu_and_say_so(gpu, device):
    assert tried(demo_store().open("attrition").model, device).provider == CPU
    assert gpu.sessions == 0


@pytest.mark.parametrize(
    ("flaw", "value", "cause"),
    [("fault", RuntimeError("libcudnn.so.9"), "cuDNN"), ("error", 0.01, "the CPU's answers")],
)
def test_a_gpu_that_fails_its_trial_is_left_out_or_refused(gpu, model, flaw, value, cause):
    setattr(gpu, flaw, value)
    session = tried(model, "auto")
    assert session.run(rows(5000)).tolist() == Session(model).run(rows(5000)).tolist()
    assert session.provider == CPU
    with pytest.raises(StaffcastError, match=cause):
        Session(model, "cuda")


def test_after_a_later_fault_auto_goes_on_with_the_cpu_and_says_so(gpu, model):
    lenient, insistent = tried(model, "auto"), tried(model, "cuda")
    gpu.fault = RuntimeError("out of memory")
    assert len(lenient.run(rows(5000))) == 5000
    assert lenient.provider == CPU
    with pytest.raises(UnavailableError):
        insistent.run(rows(1))


@pytest.mark.skipif(sys.platform != "linux", reason="finds workers through /proc")
def test_one_process_of_the_service_opens_the_gpu(store, tmp_path):
    contexts = tmp_path / "contexts.txt"
    (tmp_path / "sitecustomize.py").write_text(
        "from tests.support.gpu import StandInGpu\n"
        f"StandInGpu(setattr, contexts_file={str(contexts)!r})"
    )
    paths = f"{tmp_path}:{Path(__file__).parents[2]}"

    def provider():
        with server.connect() as client:
            return client.get("/models/performance").json()["provider"]

    with Server(tmp_path, store.root, workers=2, PYTHONPATH=paths) as server:
        wait_until(lambda: provider() == CPU)  # the second worker has started
        assert set(contexts.read_text().split()) == {str(both_workers(server)[0])}
    assert f"on {CUDA} from 378 rows, and on {CPU} below that" in server.output.read_text()
