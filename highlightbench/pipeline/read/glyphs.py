"""The glyph net: the characters of a line of ink, with the weight and underline of each.

It is small, and knows numbers, arrows and dashes better than words. `training/` makes its weights.
"""

import string
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from heapq import nlargest
from itertools import pairwise
from operator import itemgetter
from pathlib import Path

import cv2
import numpy as np

from .runtime import best_path, session

# Class 0 is the CTC blank. A minus sign is read as an en dash, which has its shape, and any character that
# is not here, such as an accented letter, as a question mark.
_SIGNS = "!#$%&'()*+,-./:;<=>?@[]_{|}~±×↑↓–—✓✗†‡·≈≥≤→▲▼Δαβλμστργδεηθπφψξ∞§"
ALPHABET = "\0 " + string.digits + string.ascii_letters + _SIGNS
HEIGHT = 32
DIGIT_HEIGHT = 15
FRAME_WIDTH = 2
GAP = 16
MODEL = Path(__file__).with_name("glyphs.onnx")
_LINES_A_CALL = 32
_BEAM, _LEAST_PROBABILITY = 24, 3e-4


@dataclass(frozen=True)
class Glyphs:
    """A line's characters. Each has an `x` from the line's left edge, a row of `styles` and a probability.

    The styles are the logarithm of the stroke width, and the logits of bold and of underline. `places` has
    a character for each one of `text`: a space if it is set in line, ^ if raised, and _ if lowered or small.
    `frames` has the probability of each class at each step along the line.
    """

    text: str
    x: np.ndarray
    styles: np.ndarray
    peaks: np.ndarray
    confidence: float
    places: str
    frames: np.ndarray

    def readings(self) -> dict[str, float]:
        """The likeliest texts, without spaces, and the probability of each: a CTC prefix beam search."""
        if not len(self.frames):
            return {self.text.replace(" ", ""): self.confidence}
        # Each path is a text, and the class of the frame before.
        paths = {("", 0): 1.0}
        for frame in self.frames:
            extended: dict[tuple[str, int], float] = defaultdict(float)
            for index in np.flatnonzero(frame > _LEAST_PROBABILITY).tolist():
                for (text, last), probability in paths.items():
                    longer = text if index in (0, 1, last) else text + ALPHABET[index]
                    extended[longer, index * (index > 1)] += probability * float(frame[index])
            paths = dict(nlargest(_BEAM, extended.items(), key=itemgetter(1)))
        texts: dict[str, float] = defaultdict(float)
        for (text, _), probability in paths.items():
            texts[text] += probability
        return texts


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
    logits, looks, shifts = np.split(frames, [-5, -2], axis=1)
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    probabilities = odds / odds.sum(axis=1, keepdims=True)
    edges = (lefts - GAP // 2) // FRAME_WIDTH
    classes, at, peaks = best_path(probabilities)
    texts = "".join(ALPHABET[index] for index in classes.tolist())
    places = "".join(_place(*shift) for shift in shifts[at].tolist())
    styles = looks.take(at[:, None] + np.arange(-1, 2), axis=0, mode="clip").mean(axis=1)
    certainties = _certainties(probabilities, at[classes != 1], peaks[classes != 1])
    found = []
    for (start, stop), (first, last), line, picture in zip(
        pairwise(edges.tolist()), pairwise(np.searchsorted(at, edges).tolist()), lines, pictures, strict=True
    ):
        text = texts[first:last]
        own = slice(last - len(text.lstrip()), first + len(text.rstrip()))
        x = ((at[own] - start) * FRAME_WIDTH + 1 - GAP // 2) * (line.shape[1] + 2) / picture.shape[1] - 1
        sure = float(certainties[start:stop].min()) if texts[own] else 0.0
        found.append(
            Glyphs(texts[own], x, styles[own], peaks[own], sure, places[own], probabilities[start:stop])
        )
    return found


def _place(raised: float, lowered: float) -> str:
    return " " if max(raised, lowered) < 0 else "^" if raised > lowered else "_"


def _certainties(probabilities: np.ndarray, at: np.ndarray, peaks: np.ndarray) -> np.ndarray:
    """For each frame, the probability of the character read there, or else that none was passed over."""
    certainties = 1 - probabilities[:, 2:].max(axis=1)
    certainties.put(at[:, None] + np.arange(-1, 3), 1, mode="clip")
    certainties[at] = peaks
    return certainties


def scaled(ink: np.ndarray, scale: float, height: int = HEIGHT) -> np.ndarray:
    """A line of ink, scaled and then centred on a strip of this height."""
    ink = cv2.copyMakeBorder(ink, 1, 1, 1, 1, cv2.BORDER_CONSTANT)
    scale = min(scale, (height + 4) / len(ink))
    size = max(1, round(ink.shape[1] * scale)), max(1, round(len(ink) * scale))
    line = cv2.resize(ink, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
    line = line[max(0, len(line) - height) // 2 :][:height]
    top = (height - len(line)) // 2
    return cv2.copyMakeBorder(line, top, height - len(line) - top, 0, 0, cv2.BORDER_CONSTANT)
