"""Arrows so slender that both recognisers take them for a 1, an l or an exclamation mark."""

from dataclasses import replace

import numpy as np

from .glyphs import Glyphs
from .shapes import runs

# A last glyph is looked at again if its probability is below this.
_DOUBTFUL = {"1": 0.95, "I": 0.95, "l": 0.95, "|": 0.95, "!": 1.01, "†": 0.6}


def with_slender_arrow(glyphs: Glyphs, ink: np.ndarray, unit: float) -> Glyphs:
    if len(glyphs.text) < 2 or glyphs.peaks[-1] >= _DOUBTFUL.get(glyphs.text[-1], 0):
        return glyphs
    strongest = ink.max(axis=0)
    start, stop = runs(strongest >= strongest[-round(0.5 * unit) - 2 :].max() / 3)[-1]
    sign = _direction(ink[:, max(start - 1, 0) : stop + 1] / 255, unit) if stop - start < 0.6 * unit else None
    if sign is None:
        return glyphs
    confidence = float(glyphs.peaks[:-1].min())
    return replace(glyphs, text=glyphs.text[:-1] + sign, confidence=confidence, frames=glyphs.frames[:0])


def _direction(ink: np.ndarray, unit: float) -> str | None:
    """An arrow is an unbroken stem with a head near one end, which lies evenly on both sides."""
    pieces = runs(ink.sum(axis=1) > 0.15 * ink.sum(axis=1).max())
    if len(pieces) != 1 or np.ptp(pieces) < 0.8 * unit:
        return None
    ink = ink[slice(*pieces[0])]
    third = round(len(ink) / 3)
    for sign, upright in (("↑", ink), ("↓", ink[::-1])):
        head, stem = upright[:third], upright[third + 1 :]
        widths = upright.sum(axis=1)
        middles = [
            np.average(np.arange(ink.shape[1]), weights=part.sum(axis=0) + 1e-6) for part in (head, stem)
        ]
        has_head = widths[:third].max() > 1.3 * widths[-third:].max() and widths.argmax() >= 0.1 * len(ink)
        if has_head and abs(middles[0] - middles[1]) < 0.035 * unit:
            return sign
    return None
