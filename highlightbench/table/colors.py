"""Colour names, by hue however pale."""

import colorsys
from bisect import bisect
from collections.abc import Sequence

COLOR_NAMES = ("yellow", "orange", "red", "pink", "purple", "blue", "green", "gray")

# Each name runs up to its edge, in degrees of hue.
_EDGES = (14, 44, 72, 168, 252, 305, 346)
_NAMES = ("red", "orange", "yellow", "green", "blue", "purple", "pink", "red")
_GRAY_CHROMA = 8
_DOUBTFUL_DEGREES = 6


def color_name(rgb: Sequence[float]) -> str:
    """The name of a colour whose channels run from 0 to 255. White and black are grays."""
    if max(rgb) - min(rgb) < _GRAY_CHROMA:
        return "gray"
    return _NAMES[bisect(_EDGES, _hue(rgb))]


def is_easily_named(rgb: Sequence[float]) -> bool:
    """Whether people would agree with `color_name`: the colour is far from every other name."""
    chroma = max(rgb) - min(rgb)
    if chroma < 2 * _GRAY_CHROMA:
        return chroma < _GRAY_CHROMA / 2
    if color_name(rgb) == "red" and min(rgb) > 140:  # Many call a pale red pink.
        return False
    return all(abs(_hue(rgb) - edge) >= _DOUBTFUL_DEGREES for edge in _EDGES)


def _hue(rgb: Sequence[float]) -> float:
    return 360 * colorsys.rgb_to_hsv(*(float(channel) / 255 for channel in rgb))[0]
