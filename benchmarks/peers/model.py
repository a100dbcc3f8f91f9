"""What every peer runs: the bundle's model.onnx, behind the least encoding that would work."""

import json
import os
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime

BUNDLE = Path(os.environ["BUNDLE"])
PORT = int(os.environ["PORT"])
BATCHED = os.environ["MODE"] == "batched"

INPUTS = json.loads((BUNDLE / "manifest.json").read_text())["inputs"]
_CODES = [
    (field["name"], {text: code for code, text in enumerate(field.get("categories", ()))})
    for field in INPUTS
]
_options = onnxruntime.SessionOptions()
_options.intra_op_num_threads = _options.inter_op_num_threads = 1
_session = onnxruntime.InferenceSession(BUNDLE / "model.onnx", _options)


def encode(record):
    return [
        codes.get(record[name], len(codes)) if codes else record[name] for name, codes in _CODES
    ]


def score(rows):
    return _session.run(None, {"inputs": np.asarray(rows, np.float32)})[0]
