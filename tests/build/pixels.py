"""Measures a ladder table on its pixels, knowing only where the cells are and what they say."""

from dataclasses import dataclass
from functools import cache

import fontpkg
import numpy as np
from coloraide import Color
from PIL import ImageFont

from highlightbench.build.synthetic.style import VARIABLE_TYPEFACE

WHITE = (255, 255, 255)


def color(rgb):
    return Color("srgb", [channel / 255 for channel in rgb])


@cache
def distance(first, second):
    return color(first).delta_e(color(second), method="2000")


@cache
def contrast(first, second):
    return color(first).contrast(color(second))


@dataclass
class Measured:
    paper: tuple
    # The pixel furthest from the paper.
    ink: tuple
    digit_height: int
    underlined: bool
    # The area that the glyphs cover, in pixels.
    area: float
    arrow: str | None


def measure(pixels, cell):
    left, top, right, bottom = cell.box
    inside = pixels[top + 2 : bottom, left + 2 : right].astype(int)
    paper = inside[0, 0]
    apart = np.abs(inside - paper).sum(axis=2)
    ink = inside[np.unravel_index(apart.argmax(), apart.shape)]
    # Black ink may never cover a pixel whole; coloured ink is never that thin.
    cover = apart / (paper.sum() if _is_shade_of(ink, paper) else apart.max())

    # An underline is the lowest ink, and a solid line under the whole text.
    inked = cover > 0
    columns = np.flatnonzero(inked.any(axis=0))
    least = 0.6 * (columns[-1] - columns[0])
    solid = [n for n in np.flatnonzero(inked.sum(axis=1) > least) if _longest_even_run(cover[n]) > least]
    inked[solid] = False
    cover[solid] = 0

    # Digits share a height. An arrow is taller, comes last, and is wider at its head.
    edges = np.flatnonzero(np.diff(inked.any(axis=0), prepend=False, append=False))
    first, last = (cover[:, start:end] for start, end in (edges[:2], edges[-2:]))
    rows, last_rows = (np.flatnonzero(glyph.max(axis=1) > 0.25) for glyph in (first, last))
    arrow = None
    if len(last_rows) > 1.2 * len(rows):
        widths = last[last_rows].sum(axis=1)
        arrow = "up" if widths.argmax() < len(widths) / 2 else "down"
        last[:] = 0
    return Measured(tuple(paper.tolist()), tuple(ink.tolist()), len(rows), bool(solid), cover.sum(), arrow)


def is_black(found):
    return _is_shade_of(found.ink, found.paper)


def _is_shade_of(ink, paper):
    return all(abs(i - p * sum(ink) / sum(paper)) <= 1.5 for i, p in zip(ink, paper, strict=True))


def _longest_even_run(row):
    starts = np.flatnonzero(np.diff(row, prepend=-1, append=-1))
    return np.diff(starts)[row[starts[:-1]] > 0].max(initial=0)


@cache
def glyph_areas(size):
    """The area of each character of a number at each weight, as another renderer draws it."""
    font = ImageFont.truetype(fontpkg.path(VARIABLE_TYPEFACE), 200)
    areas = {}
    for weight in range(100, 1000, 100):
        font.set_variation_by_axes([weight, 100])
        for character in "0123456789.":
            areas[weight, character] = sum(bytes(font.getmask(character))) / 255 * (size / 200) ** 2
    return areas
