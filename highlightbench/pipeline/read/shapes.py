"""Kernels, connected parts and runs of a mask."""

import cv2
import numpy as np
from numpy.typing import ArrayLike


def rectangle(width: float, height: float) -> np.ndarray:
    """A kernel with odd sides, which shifts nothing."""
    return np.ones((int(height) | 1, int(width) | 1), np.uint8)


def components(mask: np.ndarray) -> np.ndarray:
    """The left, top, width, height and area of each connected part of a mask."""
    return cv2.connectedComponentsWithStats(mask.view(np.uint8))[2][1:]


def runs(flags: ArrayLike) -> np.ndarray:
    """The start and stop of each run of true values."""
    padded = np.concatenate(([False], flags, [False]))
    return np.flatnonzero(padded[1:] != padded[:-1]).reshape(-1, 2)
