"""How heavy each cell's type is: beside its table's ordinary text, and as one of several steps."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from .blocks import Block
from .page import SMALL_UNIT
from .phrases import Phrase

# In the sum of two logarithms of stroke width. Bold is 0.5 to 0.9 heavier, and semibold about 0.35.
BOLD = 0.25
# The ink of each character in most faces, as a share of a digit's.
_INKS = dict(
    zip("0123456789.,", (1.07, 0.64, 0.97, 0.97, 1, 1.02, 1.12, 0.75, 1.2, 1.1, 0.11, 0.16), strict=True)
)
# In the logarithm of the ink. Neighbouring weights of a family are 0.07 to 0.35 apart.
_SPREAD_OF_A_STEP = 0.022


def heaviness(
    blocks: Sequence[Block], black: Collection[Block], header_rows: int, unit: float
) -> dict[Block, float]:
    """The glyph net's weight knows type, and plain measurement holds in any face, so both count.

    The measure is the amount of ink for the numbers among `black`, and the width of the strokes for the rest.
    """
    looks_bold = {block: block.phrases[0].main_style[1] for block in blocks}
    body = [block for block in blocks if block.rows.start >= header_rows and looks_bold[block] < 2]
    if not body:
        return dict.fromkeys(blocks, 2 * BOLD)
    weights = {
        block: block.phrases[0].main_style[0] + _stroke_width(block.phrases[0], unit) for block in blocks
    }
    numbers = [weights[block] for block in body if block.phrases[0].is_number]
    words = [weights[block] for block in body if not block.phrases[0].is_number]
    for_numbers = _ordinary(numbers if len(numbers) > 2 else numbers + words)
    # TeX sets numbers in a lighter face than words, where they are mathematics.
    for_words = max(_ordinary(words), for_numbers) if len(words) > 1 else for_numbers
    for block in blocks:
        weights[block] -= for_numbers if block.phrases[0].is_number else for_words
    inks = {block: block.phrases[0].main_style[0] + ink for block, ink in _inks(black, unit).items()}
    if (
        len(plain := [inks[block] for block in body if block in inks and block.phrases[0].main_style[2] < 0])
        > 2
    ):
        ordinary = _ordinary(plain)
        weights |= {block: ink - ordinary for block, ink in inks.items()}
    # Beside a light face a medium one is bold. Beside a regular face, bold must also look it.
    is_wary = np.quantile(list(looks_bold.values()), 0.3) > -7
    if unit < SMALL_UNIT or is_wary:
        # More ink may be another regular face, or one more pixel of a small digit, so the net must agree.
        leeway = 3.5 if unit < SMALL_UNIT else 5
        weights = {
            block: min(weight, BOLD + (looks_bold[block] + leeway) / 20) for block, weight in weights.items()
        }
    return {
        block: weights[block] - 0.04 * is_wary * np.clip(4 - looks_bold[block], 0, 2.5) for block in blocks
    }


def weight_steps(blocks: Collection[Block], unit: float) -> dict[Block, int]:
    """Each number's step, if they are set in three weights or more. Two are just regular and bold."""
    inks = _inks(blocks, unit)
    if len(inks) < max(6, 0.9 * len(blocks)):
        return {}
    phrases = [block.phrases[0] for block in inks]
    measured = np.array(list(inks.values()))
    looks = np.array([phrase.main_style[0] for phrase in phrases])
    numbers = ["".join(phrase.text[index] for index in phrase.main_glyphs) for phrase in phrases]
    shares = np.array([[number.count(digit) / len(number) for digit in "0123456789"] for number in numbers])
    weights = measured
    # Each face gives its digits other shares of ink, which show as what the steps leave unexplained.
    for _ in range(3):
        steps = _steps(weights)
        rest = measured - (np.bincount(steps, weights) / np.bincount(steps))[steps]
        weights = measured - shares @ np.linalg.solve(shares.T @ shares + 0.1 * np.eye(10), shares.T @ rest)
    steps = _steps(weights)
    middles, looked = (np.bincount(steps, values) / np.bincount(steps) for values in (weights, looks))
    is_graded = len(middles) > 2 and (weights - middles[steps]).std() < _SPREAD_OF_A_STEP
    # More ink may also be larger type, or another face.
    if (
        not is_graded
        or (np.diff(looked) < 0.3 * np.diff(middles)).any()
        or np.diff(middles).min() < 0.06 + 1 / len(inks)
    ):
        return {}
    return dict(zip(inks, (steps + 1).tolist(), strict=True))


def _steps(weights: np.ndarray) -> np.ndarray:
    """For each weight, how many valleys of their density lie below it."""
    grid = np.arange(weights.min() - 0.02, weights.max() + 0.02, 0.004)
    density = np.exp(-0.5 * ((grid[:, None] - weights) / _SPREAD_OF_A_STEP) ** 2).sum(axis=1)
    valleys = grid[1:-1][(density[1:-1] < density[:-2]) & (density[1:-1] <= density[2:])]
    return np.unique(np.searchsorted(valleys, weights), return_inverse=True)[1]


def _ordinary(weights: list[float]) -> float:
    """The middle of the lightest cluster."""
    limit = np.quantile(weights, 0.25, method="lower") + BOLD
    return float(np.median([weight for weight in weights if weight < limit]))


def _inks(blocks: Collection[Block], unit: float) -> Mapping[Block, float]:
    """For each cell that leads with a number, the logarithm of its ink a digit. Blur does not change it."""
    inks = {}
    for block in blocks:
        phrase = block.phrases[0]
        first, last = phrase.main_glyphs[0], phrase.main_glyphs[-1]
        first -= phrase.text[:first].endswith(".")
        number = phrase.text[first : last + 1]
        if set(number) <= _INKS.keys():
            ink = _above_underline(phrase, unit).sum(axis=0)
            start = _gap(ink, phrase, first - 1, first) if first else 0
            stop = _gap(ink, phrase, last, last + 1) if phrase.text[last + 1 :] else len(ink)
            inks[block] = float(np.log((ink[start:stop].sum() + 1) / sum(map(_INKS.__getitem__, number))))
    return inks


def _gap(ink: np.ndarray, phrase: Phrase, before: int, after: int) -> int:
    """The emptiest pixel column between two glyphs."""
    start, stop = np.clip(phrase.glyphs.x[[before, after]].round().astype(int) + 1, 0, len(ink) - 1)
    return int(start + ink[start : stop + 1].argmin())


def _above_underline(phrase: Phrase, unit: float) -> np.ndarray:
    if phrase.main_style[2] <= 0:
        return phrase.ink
    rows = phrase.ink.sum(axis=1)
    low = min(int(0.9 * unit) + 1, len(rows) - 1)
    underline = low + int(rows[low:].argmax())
    return phrase.ink[: low + int(rows[low : underline + 1].argmin())]


def _stroke_width(phrase: Phrase, unit: float) -> float:
    """The logarithm of the ink's area over its outline, which its colour does not change."""
    x = phrase.glyphs.x[phrase.main_glyphs]
    columns = slice(max(int(x[0] - 0.5 * unit), 0), max(int(x[-1] + 0.6 * unit), 0) + 1)
    ink = _above_underline(phrase, unit)[:, columns].astype(np.float32)
    ink = np.pad(np.maximum(ink - 0.1 * ink.max(initial=0), 0), 1)
    return float(np.log((ink.sum() + 1) / (np.hypot(*np.gradient(ink)).sum() + 1)))
