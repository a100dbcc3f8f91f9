"""onnxruntime: quiet, on one thread, and never on another device than the one asked for."""

import contextlib
import ctypes
import os
import sys

# onnxruntime reads this once, when it is first imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime

from staffcast.bundle.manifest import MODEL_INPUT
from staffcast.schema.encoder import Matrix

CPU = "CPUExecutionProvider"
CUDA = "CUDAExecutionProvider"

_FATAL_ONLY = 4
_CPU_PIECE_ROWS = 256  # a piece's working memory should fit the cache


class CpuGraph:
    def __init__(self, model: bytes) -> None:
        self._session = _open(model, [CPU])
        self.width: int = self._session.get_inputs()[0].shape[1]

    def run(self, matrix: Matrix) -> Matrix:
        if len(matrix) <= _CPU_PIECE_ROWS:
            return _run(self._session, matrix) if len(matrix) else np.empty(0, np.float32)
        starts = range(0, len(matrix), _CPU_PIECE_ROWS)
        return np.concatenate([self.run(matrix[at : at + _CPU_PIECE_ROWS]) for at in starts])


class CudaGraph:
    """Always runs `rows` rows, since a session plans its convolutions anew for each new shape."""

    def __init__(self, model: bytes, rows: int) -> None:
        self.rows = rows
        with contextlib.redirect_stdout(None):  # it prints each library that it misses
            onnxruntime.preload_dlls()
        self._session = _open(model, [(CUDA, {"use_tf32": 0}), CPU])  # TF32 would break parity
        # Asking for CUDA quietly gives a CPU session; only the session itself tells.
        if self._session.get_providers()[0] != CUDA:
            raise OSError("The CUDA provider did not load.")

    def run(self, matrix: Matrix) -> Matrix:
        padded = np.resize(matrix, (self.rows, *matrix.shape[1:]))
        return _run(self._session, padded)[: len(matrix)]


def has_cuda_device() -> bool:
    """Ask the driver. onnxruntime lists CUDA as available even on a machine with no GPU."""
    if CUDA not in onnxruntime.get_available_providers():
        return False
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    count = ctypes.c_int()
    failed = driver.cuInit(0) or driver.cuDeviceGetCount(ctypes.byref(count))
    return not failed and count.value > 0


def has_trees(model: bytes) -> bool:
    """CUDA has no tree operator: such a session would report CUDA, and run on the CPU."""
    return b"TreeEnsemble" in model  # a graph holds its operators' names as plain text


def _open(model: bytes, providers: list[object]) -> onnxruntime.InferenceSession:
    onnxruntime.set_default_logger_severity(_FATAL_ONLY)
    options = onnxruntime.SessionOptions()
    # Its thread pools spin and ignore container quotas, so parallel work comes from callers.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = _FATAL_ONLY
    # With fallback, a GPU fault would move the session to the CPU unannounced.
    return onnxruntime.InferenceSession(model, options, providers=providers, enable_fallback=False)


def _run(session: onnxruntime.InferenceSession, matrix: Matrix) -> Matrix:
    output: Matrix = session.run(None, {MODEL_INPUT: matrix})[0]
    return output
