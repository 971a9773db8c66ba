"""The glyph net: the characters of a line of ink, with the weight and underline of each.

It is small, and knows numbers, arrows and dashes better than words. `training/` makes its weights.
"""

import string
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from .runtime import best_path, session

# Class 0 is the CTC blank. A minus sign is read as an en dash, which has its shape.
ALPHABET = (
    "\0 " + string.digits + string.ascii_letters + "!#$%&'()*+,-./:;<=>?@[]_{|}~±×↑↓–—✓✗†‡·≈≥≤→▲▼Δαβλμστρ"
)
HEIGHT = 32
DIGIT_HEIGHT = 15
FRAME_WIDTH = 2
GAP = 16
MODEL = Path(__file__).with_name("glyphs.onnx")
_LINES_A_CALL = 32


@dataclass(frozen=True)
class Glyphs:
    """A line's characters. Each has an `x` from the line's left edge, a row of `styles` and a probability.

    The styles are the logarithm of the stroke width, and the logits of bold and of underline.
    """

    text: str
    x: np.ndarray
    styles: np.ndarray
    peaks: np.ndarray
    confidence: float


def read_glyphs(lines: Sequence[np.ndarray], unit: float) -> list[Glyphs]:
    """Reads lines of ink whose digits are `unit` pixels high."""
    chunks = (lines[start : start + _LINES_A_CALL] for start in range(0, len(lines), _LINES_A_CALL))
    return [glyphs for chunk in chunks for glyphs in _read_together(chunk, DIGIT_HEIGHT / unit)]


def _read_together(lines: Sequence[np.ndarray], scale: float) -> list[Glyphs]:
    pictures = [scaled(line, scale) for line in lines]
    lefts = np.cumsum(
        [GAP] + [GAP + picture.shape[1] + picture.shape[1] % FRAME_WIDTH for picture in pictures]
    )
    strip = np.zeros((1, 1, HEIGHT, lefts[-1]), np.float32)
    for left, picture in zip(lefts, pictures, strict=False):
        strip[..., left : left + picture.shape[1]] = picture
    frames = session(MODEL).run(None, {"ink": strip / 255})[0][0]
    odds = np.exp(frames[:, :-3] - frames[:, :-3].max(axis=1, keepdims=True))
    probabilities = odds / odds.sum(axis=1, keepdims=True)
    edges = (lefts - GAP // 2) // FRAME_WIDTH
    found = []
    for start, stop, line, picture in zip(edges, edges[1:], lines, pictures, strict=False):
        classes, at, peaks = best_path(probabilities[start:stop])
        text = "".join(ALPHABET[index] for index in classes)
        kept = slice(len(text) - len(text.lstrip()), len(text.rstrip()))
        at, doubt = at[kept], _doubt(probabilities[start:stop], at[kept])
        x = (at * FRAME_WIDTH + 1 - GAP // 2) * (line.shape[1] + 2) / picture.shape[1] - 1
        sure = peaks[classes != 1].min(initial=1 - doubt) if len(at) else 0
        styles = frames[start + at[:, None] + np.arange(-1, 2), -3:].mean(axis=1)
        found.append(Glyphs(text.strip(), x, styles, peaks[kept], float(sure)))
    return found


def _doubt(probabilities: np.ndarray, at: np.ndarray) -> float:
    """The probability of the likeliest character that was passed over between those that were read."""
    unread = probabilities[:, 2:].max(axis=1)
    unread[np.clip(at[:, None] + np.arange(-1, 3), 0, len(unread) - 1)] = 0
    return float(unread.max())


def scaled(ink: np.ndarray, scale: float, height: int = HEIGHT) -> np.ndarray:
    """A line of ink, scaled and then centred on a strip of this height."""
    ink = cv2.copyMakeBorder(ink, 1, 1, 1, 1, cv2.BORDER_CONSTANT)
    scale = min(scale, (height + 4) / len(ink))
    size = max(1, round(ink.shape[1] * scale)), max(1, round(len(ink) * scale))
    line = cv2.resize(ink, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
    line = line[max(0, len(line) - height) // 2 :][:height]
    top = (height - len(line)) // 2
    return cv2.copyMakeBorder(line, top, height - len(line) - top, 0, 0, cv2.BORDER_CONSTANT)
