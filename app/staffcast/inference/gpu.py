"""The trial that decides which work a GPU gets."""

import math
from time import perf_counter
from typing import NamedTuple

import numpy as np

from staffcast.errors import StaffcastError
from staffcast.inference import runtime
from staffcast.inference.runtime import CpuGraph, CudaGraph
from staffcast.schema.encoder import Matrix

SHAPES = (64, 1024, 4096, 16_384)  # in rows; work is padded to the next of these

_TOLERANCE = 1e-4
_CLEAR_LEAD = 1.25  # a narrower one may be noise


class GpuError(StaffcastError):
    def __init__(self, cause: str) -> None:
        super().__init__(
            f"The model cannot run on cuda: {cause}. It needs a GPU, its driver and "
            'the cuda extra (`pip install ".[cuda]"`). Otherwise use --device cpu.'
        )


class GpuShare(NamedTuple):
    """`graph` takes any piece from `fewest_rows` up to its own shape."""

    fewest_rows: int
    graph: CudaGraph


def try_gpu(model: bytes, cpu: CpuGraph, *, only_where_faster: bool) -> list[GpuShare]:
    """The GPU's shares of the work, smallest first. Raises GpuError if it cannot do any."""
    if not runtime.has_cuda_device():
        raise GpuError("no NVIDIA GPU is visible")
    sample = np.random.default_rng(0).integers(1, 6, (SHAPES[0], cpu.width)).astype(np.float32)
    graphs = [_proven_graph(model, rows, sample, cpu.run(sample)) for rows in SHAPES]
    if not only_where_faster:
        return [GpuShare(1, graph) for graph in graphs]
    seconds_a_row = _seconds(cpu, sample) / len(sample)
    shares = [
        GpuShare(math.ceil(_CLEAR_LEAD * _seconds(graph, sample) / seconds_a_row), graph)
        for graph in graphs
    ]
    return [share for share in shares if share.fewest_rows <= share.graph.rows]


def _proven_graph(model: bytes, rows: int, sample: Matrix, expected: Matrix) -> CudaGraph:
    # onnxruntime's errors share no narrower base class.
    try:
        graph = CudaGraph(model, rows)
    except Exception:
        raise GpuError("the CUDA libraries did not load") from None
    try:
        found = graph.run(sample)  # cuDNN loads at the first run, and not before
    except Exception:
        raise GpuError("a trial run failed, as it does without cuDNN or free memory") from None
    if not np.allclose(found, expected, rtol=0, atol=_TOLERANCE):
        raise GpuError("a trial run did not give the CPU's answers")
    return graph


def _seconds(graph: CpuGraph | CudaGraph, sample: Matrix) -> float:
    times = []
    for _ in range(5):
        started = perf_counter()
        graph.run(sample)
        times.append(perf_counter() - started)
    return min(times)
