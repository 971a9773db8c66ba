"""Runs the reader's two ONNX models."""

from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime


@cache
def session(model: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # Threads that spin between calls take the cores from the rest of the reader.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.enable_mem_pattern = False
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def best_path(probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Greedy CTC decoding: each character's class, the frame where it starts, and its peak probability."""
    classes = probabilities.argmax(axis=1)
    starts = np.flatnonzero(np.concatenate(([True], classes[1:] != classes[:-1])))
    peaks = np.maximum.reduceat(probabilities[np.arange(len(classes)), classes], starts)
    spoken = classes[starts] != 0
    return classes[starts][spoken], starts[spoken], peaks[spoken]
