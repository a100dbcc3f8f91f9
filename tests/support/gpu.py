"""A stand-in for CUDA sessions. They compute on the CPU, and cost what the test says they cost."""

import os
from pathlib import Path

from staffcast.inference import gpu, runtime


class StandInGpu:
    """Its clock counts microseconds: a CPU takes 10 a row, and this `launch` plus 1 a row."""

    def __init__(self, patch, *, launch=2000, contexts_file=None):
        self.now = 0
        self.runs = []  # (session, rows) of each run on the GPU
        self.fault = None  # what a run raises
        self.error = 0  # added to each answer
        self.sessions = 0
        device, real = self, runtime.onnxruntime.InferenceSession

        class Session(real):
            def __init__(self, model, options, providers, **more):
                super().__init__(model, options, providers=[runtime.CPU], **more)
                self.on_gpu = providers != [runtime.CPU]
                device.sessions += self.on_gpu
                if self.on_gpu and contexts_file:
                    with Path(contexts_file).open("a") as file:
                        print(os.getpid(), file=file)

            def get_providers(self):
                return [runtime.CUDA, runtime.CPU] if self.on_gpu else [runtime.CPU]

            def run(self, names, inputs):
                [output] = super().run(names, inputs)
                if not self.on_gpu:
                    device.now += 10 * len(output)
                    return [output]
                if device.fault:
                    raise device.fault
                device.now += launch + len(output)
                device.runs.append((self, len(output)))
                return [output + device.error]

        patch(runtime.onnxruntime, "InferenceSession", Session)
        patch(runtime, "has_cuda_device", lambda: True)
        patch(gpu, "perf_counter", lambda: self.now)
