"""How much heavier each cell's strokes are than its table's ordinary text."""

import numpy as np

from .blocks import Block
from .phrases import Phrase

# In the sum of two logarithms of stroke width. Bold is 0.5 to 0.9 heavier, and semibold about 0.35.
BOLD = 0.25


def heaviness(blocks: list[Block], header_rows: int, unit: float) -> dict[Block, float]:
    """The glyph net's weight knows type, and plain measurement holds in any face, so both count."""
    looks_bold = {block: block.phrases[0].main_style[1] for block in blocks}
    weights = {}
    words: list[float] = []
    numbers: list[float] = []
    for block in blocks:
        phrase = block.phrases[0]
        weights[block] = phrase.main_style[0] + _stroke_width(phrase, unit)
        if block.rows.start >= header_rows and looks_bold[block] < 2:
            (numbers if phrase.is_number else words).append(weights[block])
    if not words + numbers:
        return dict.fromkeys(blocks, 2 * BOLD)
    for_numbers = _ordinary(numbers if len(numbers) > 2 else numbers + words)
    # TeX sets numbers in a lighter face than words, where they are mathematics.
    for_words = max(_ordinary(words), for_numbers) if len(words) > 1 else for_numbers
    # Beside a light face a medium one is bold. Beside a regular face, bold must also look it.
    caution = 0.04 * (np.quantile(list(looks_bold.values()), 0.3) > -7)
    return {
        block: weight
        - (for_numbers if block.phrases[0].is_number else for_words)
        - caution * np.clip(4 - looks_bold[block], 0, 2.5)
        for block, weight in weights.items()
    }


def _ordinary(weights: list[float]) -> float:
    """The middle of the lightest cluster."""
    limit = np.quantile(weights, 0.25, method="lower") + BOLD
    return float(np.median([weight for weight in weights if weight < limit]))


def _stroke_width(phrase: Phrase, unit: float) -> float:
    """The logarithm of the ink's area over its outline, which its colour does not change."""
    x = phrase.glyphs.x[phrase.main_glyphs]
    ink = phrase.ink[:, max(int(x[0] - 0.5 * unit), 0) : max(int(x[-1] + 0.6 * unit), 0) + 1].astype(
        np.float32
    )
    if phrase.main_style[2] > 0:
        ink = ink[: int(1.1 * unit) + 2]
    ink = np.pad(np.maximum(ink - 0.1 * ink.max(initial=0), 0), 1)
    return float(np.log((ink.sum() + 1) / (np.hypot(*np.gradient(ink)).sum() + 1)))
