"""An onnxruntime session that says truthfully where it runs."""

import ctypes
import os
import sys

# onnxruntime reads this once, when it is first imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime

from staffcast.bundle.manifest import MODEL_INPUT
from staffcast.errors import StaffcastError
from staffcast.schema.encoder import Matrix
from staffcast.tasks import Device

CPU = "CPUExecutionProvider"
CUDA = "CUDAExecutionProvider"

# On a CPU a piece's working memory should fit the cache. A GPU wants far more at once.
_PIECE_ROWS = {CPU: 256, CUDA: 16_384}
_FATAL_ONLY = 4


class Session:
    """Runs a graph that maps (rows, inputs) to one output. Safe to share between threads."""

    def __init__(self, model: bytes, device: Device = "cpu") -> None:
        on_gpu = device != "cpu" and has_cuda_device()
        self._session = _open(model, on_gpu=on_gpu)
        # Asking for CUDA quietly gives a CPU session; only the session itself tells.
        self.provider: str = self._session.get_providers()[0]
        if device == "cuda" and self.provider != CUDA:
            cause = "the CUDA libraries did not load" if on_gpu else "no NVIDIA GPU is visible"
            raise StaffcastError(
                f"The model cannot run on cuda: {cause}. It needs a GPU, its driver and "
                'the cuda extra (`pip install ".[cuda]"`). Otherwise use --device cpu.'
            )

    def run(self, matrix: Matrix) -> Matrix:
        size = _PIECE_ROWS[self.provider]
        if len(matrix) <= size:
            return self._run_piece(matrix) if len(matrix) else np.empty(0, np.float32)
        starts = range(0, len(matrix), size)
        return np.concatenate([self._run_piece(matrix[at : at + size]) for at in starts])

    def _run_piece(self, piece: Matrix) -> Matrix:
        output: Matrix = self._session.run(None, {MODEL_INPUT: piece})[0]
        return output


def _open(model: bytes, *, on_gpu: bool) -> onnxruntime.InferenceSession:
    onnxruntime.set_default_logger_severity(_FATAL_ONLY)
    options = onnxruntime.SessionOptions()
    # Its thread pools spin and ignore container quotas, so parallel work comes from callers.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = _FATAL_ONLY
    providers: list[object] = [CPU]
    if on_gpu:
        onnxruntime.preload_dlls()
        providers.insert(0, (CUDA, {"use_tf32": 0}))  # TF32 would break parity with the CPU
    session = onnxruntime.InferenceSession(model, options, providers=providers)
    session.disable_fallback()  # or a GPU fault would move it to the CPU unannounced
    return session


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
