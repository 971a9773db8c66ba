"""A picture made level and upright, and taken apart into rules and lines of text."""

import re
from dataclasses import dataclass, replace
from math import radians

import cv2
import numpy as np
from PIL import Image

from .page import NoTableError, Page, load_page
from .phrases import Line, find_lines
from .rules import Sheet, lift_rules

_MOST_SKEW = 6
_SKEW_POINTS = 6000
_MOST_PIECES = 2000
# The slope of a Gaussian, whose deviation is `_BINS` steps of a profile.
_BINS = 6
_EDGE_FILTER = np.diff(np.exp(-0.5 * np.linspace(-3.5, 3.5, 7 * _BINS) ** 2))
# The share of legible characters above which no other way up is tried, and below which there is no text.
_UPRIGHT, _ILLEGIBLE = 0.5, 0.12
_PROSE = 300
# A lone digit counts only if it is no digit when turned.
_TOKEN = re.compile(r"(?<![\w.,])(\d*[.,]\d+|\d{2,}|([A-Z]?[a-z]{2,})+|[A-Z]{2,})|^[-–]?[2-5]$")


@dataclass(frozen=True)
class Scan:
    """`picture` is the given one after `skew` degrees and then `turns` quarters, both anticlockwise."""

    picture: Image.Image
    skew: float
    turns: int
    sheet: Sheet
    lines: list[Line]

    def within(self, picture: Image.Image, corner: tuple[int, int]) -> "Scan":
        """The same, with its positions in a larger picture that it was cut from."""
        x, y = self.sheet.page.origin
        page = replace(self.sheet.page, origin=(x + corner[0], y + corner[1]))
        return replace(self, picture=picture, sheet=replace(self.sheet, page=page))


def scan(picture: Image.Image, is_straight: bool = False) -> Scan:
    page = load_page(picture)
    if skew := 0.0 if is_straight else _skew(page):
        picture = _levelled(picture, skew, page.unit * page.shrink)
        page = load_page(picture)
    found: list[Scan] = []
    for turns in [0] if is_straight else [0, 3, 1, 2]:
        turned = picture.rotate(90 * turns, expand=True) if turns else picture
        try:
            sheet = lift_rules(load_page(turned) if turns else page)
            found.append(Scan(turned, skew, turns, sheet, find_lines(sheet)))
        except NoTableError:
            if not found:
                raise
        # Text has few pieces along one of its two directions. A texture has thousands along both.
        is_texture = found[1:] and min(sum(map(len, scan.lines)) for scan in found) > _MOST_PIECES
        share = legibility(found[-1].lines)
        # Charts add any amount of noise to a page whose prose is plainly upright.
        has_prose = share * sum(len(phrase.text) for line in found[-1].lines for phrase in line) > _PROSE
        if share > _UPRIGHT or is_texture or (has_prose and share > 2 * _ILLEGIBLE):
            break
    best = max(found, key=lambda scan: legibility(scan.lines) + 0.1 * (scan.turns == 0))
    if legibility(best.lines) < _ILLEGIBLE:
        raise NoTableError("it holds little or no legible text")
    return best


def legibility(lines: list[Line]) -> float:
    """The share of the characters that are upright, surely read, and make up a number or a word."""
    sure = everything = 0
    for phrase in (phrase for line in lines for phrase in line):
        tokens = (phrase.glyphs.peaks[slice(*token.span())] for token in _TOKEN.finditer(phrase.text))
        sure += 0 if phrase.turned else sum(len(peaks) for peaks in tokens if peaks.min() > 0.7)
        everything += len(phrase.text.replace(" ", ""))
    return sure / max(everything, 1)


def _skew(page: Page) -> float:
    """The turn, in degrees, after which the ink falls most sharply into rows and columns; 0 if level."""
    found = cv2.findNonZero((page.ink > 30).view(np.uint8))
    if found is None:
        return 0.0
    points, size = (
        np.random.default_rng(0).permutation(found.reshape(-1, 2)[:: len(found) // 80_000 + 1]),
        max(page.ink.shape),
    )
    weights = page.ink[points[:, 1], points[:, 0]].astype(float)

    def sharpness(degrees: float, pixels: float, count: int | None = None) -> float:
        """The ink's profiles are blurred by `pixels`, or else the pixel grid itself would look sharpest."""
        (x, y), slope = points[:count].T, np.tan(radians(degrees))
        total = 0.0
        for axis in (y - slope * x, x + slope * y):
            profile = np.bincount(((axis + size) * (_BINS / pixels)).astype(int), weights[:count])
            total += np.square(np.convolve(profile, _EDGE_FILTER)).sum()
        return total

    pixels = max(size / 250, 1.5)
    step = np.degrees(pixels / size) * 2
    angles = step * np.arange(-round(_MOST_SKEW / step), round(_MOST_SKEW / step) + 1)
    best = max(angles, key=lambda angle: sharpness(angle, pixels, _SKEW_POINTS))
    while step > np.degrees(0.15 / size):
        step, pixels = step / 2, max(pixels / 2, 1)
        if best == 0 and radians(step) * size < 1:
            return 0.0
        count = None if best else _SKEW_POINTS
        best = max((best, best - step, best + step), key=lambda angle: sharpness(angle, pixels, count))
    is_skewed = abs(radians(best)) * size > 0.7 and sharpness(best, 1) > 1.03 * sharpness(0, 1)
    return float(best) if is_skewed else 0.0


def _levelled(picture: Image.Image, skew: float, unit: float) -> Image.Image:
    """Turning blurs, so small print is enlarged first."""
    if unit < 16 and picture.width * picture.height < 3_000_000:
        picture = picture.resize((2 * picture.width, 2 * picture.height), Image.Resampling.LANCZOS)
    return picture.rotate(skew, Image.Resampling.BICUBIC, expand=True, fillcolor=margin_color(picture))


def margin_color(picture: Image.Image) -> tuple[int, ...]:
    width, height = picture.size
    edges = (0, 0, width, 1), (0, height - 1, width, height), (0, 0, 1, height), (width - 1, 0, width, height)
    pixels = np.concatenate([np.asarray(picture.crop(edge)).reshape(-1, 3) for edge in edges])
    return tuple(np.median(pixels, axis=0).astype(int).tolist())
