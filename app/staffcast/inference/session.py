"""A model's graph, which sends each piece of work to its device and says truthfully which."""

import threading

import numpy as np

from staffcast.errors import UnavailableError
from staffcast.inference.gpu import GpuError, GpuShare, try_gpu
from staffcast.inference.runtime import CPU, CUDA, CpuGraph, has_trees
from staffcast.schema.encoder import Matrix
from staffcast.tasks import Device

# Starting CUDA takes seconds, so `auto` leaves it until there is this much work at once.
_WORTH_A_TRIAL_ROWS = 1000


class Session:
    """Runs a graph that maps (rows, inputs) to one output. Safe to share between threads."""

    def __init__(self, model: bytes, device: Device = "cpu") -> None:
        self._model = model
        self._cpu = CpuGraph(model)
        self._insists_on_gpu = device == "cuda"
        self._needs_trial = device != "cpu" and not has_trees(model)
        self._trial_lock = threading.Lock()
        self._shares: list[GpuShare] = []
        if self._insists_on_gpu:
            self.try_gpu()

    @property
    def gpu_from_rows(self) -> int | None:
        """The fewest rows that go to the GPU, or None if none do."""
        return min((share.fewest_rows for share in self._shares), default=None)

    @property
    def provider(self) -> str:
        return CUDA if self._shares else CPU

    @property
    def placement(self) -> str:
        if self.gpu_from_rows in (None, 1):
            return self.provider
        return f"{CUDA} from {self.gpu_from_rows:,} rows, and on {CPU} below that"

    def try_gpu(self) -> None:
        """Settle, once, which work goes to the GPU."""
        with self._trial_lock:
            if not self._needs_trial:
                return
            self._needs_trial = False
            insists = self._insists_on_gpu
            try:
                self._shares = try_gpu(self._model, self._cpu, only_where_faster=not insists)
            except GpuError:
                if insists:
                    raise

    def run(self, matrix: Matrix) -> Matrix:
        if self._needs_trial and len(matrix) >= _WORTH_A_TRIAL_ROWS:
            self.try_gpu()
        shares = self._shares
        if not shares or not len(matrix):
            return self._cpu.run(matrix)
        size = shares[-1].graph.rows
        pieces = (matrix[at : at + size] for at in range(0, len(matrix), size))
        return np.concatenate([self._run_piece(piece, shares) for piece in pieces])

    def _run_piece(self, piece: Matrix, shares: list[GpuShare]) -> Matrix:
        for fewest_rows, graph in shares:
            if fewest_rows <= len(piece) <= graph.rows:
                try:
                    return graph.run(piece)
                except Exception:  # onnxruntime's errors share no narrower base class
                    if self._insists_on_gpu:
                        raise UnavailableError("The GPU failed. Try --device cpu.") from None
                    self._shares = []
                    break
        return self._cpu.run(piece)
