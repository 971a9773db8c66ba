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


def extents(mask: np.ndarray) -> np.ndarray:
    """As `components` without the areas, and several times as fast, since it follows only the outlines."""
    outlines, links = cv2.findContours(mask.view(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    outer = (outline for index, outline in enumerate(outlines) if links[0, index, 3] < 0)
    return np.array([*map(cv2.boundingRect, outer)][::-1], int).reshape(-1, 4)


def runs(flags: ArrayLike) -> np.ndarray:
    """The start and stop of each run of true values."""
    padded = np.concatenate(([False], flags, [False]))
    return np.flatnonzero(padded[1:] != padded[:-1]).reshape(-1, 2)
