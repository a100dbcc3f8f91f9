"""TensorFlow and Keras, set up to be silent, repeatable and on the CPU. Import them from here."""

import contextlib
import logging
import os

from staffcast.cpus import available_cpus

# TensorFlow and Keras read these once, when they are first imported.
os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"
os.environ["TF_ENABLE_ONEDNN_OPTS"] = "0"
os.environ["KERAS_BACKEND"] = "tensorflow"

import keras
import tensorflow as tf
import tf2onnx

__all__ = ["keras", "tf", "tf2onnx"]

tf.get_logger().setLevel(logging.ERROR)
logging.getLogger("tf2onnx").setLevel(logging.ERROR)

# Too late if the calling program has already run TensorFlow. The export checks its own result.
with contextlib.suppress(RuntimeError):
    tf.config.set_visible_devices([], "GPU")
    # The operations are too small to share out, and one thread sums in one order on any machine.
    tf.config.threading.set_intra_op_parallelism_threads(1)
    # The network has two branches, and running them side by side changes no result.
    tf.config.threading.set_inter_op_parallelism_threads(min(2, available_cpus()))
