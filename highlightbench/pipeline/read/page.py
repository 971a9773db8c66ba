"""An image as ink on paper, whatever its size, margins, fills and theme."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil, sqrt

import cv2
import numpy as np
from PIL import Image

from ...errors import InputError
from ...table import Box
from .links import without_link_boxes
from .shapes import components, rectangle

# Larger text is scaled down, as its detail tells nothing more.
_LARGEST_UNIT = 36
_SMALLEST_UNIT = 4
# Below this, the points and the counters of digits start to vanish.
SMALL_UNIT = 8
_SURVEY_PIXELS = 4_000_000
_MAX_PIXELS = 16_000_000
_LIGHTEST_DARK = 195
_FILL_SPREAD = 18
LUMA = np.array([0.299, 0.587, 0.114])


class NoTableError(InputError):
    def __init__(self, reason: str, place: str = "the image") -> None:
        super().__init__(reason, place)
        self.reason, self.place = reason, place

    def __str__(self) -> str:
        return f"found no table in {self.place}: {self.reason}"


@dataclass(frozen=True)
class Page:
    """`ink` is each pixel's contrast with the paper behind it. Lengths are in `unit`s: a digit's height."""

    rgb: np.ndarray
    ink: np.ndarray
    unit: float
    origin: tuple[int, int]
    shrink: int

    def on_image(self, box: Box) -> Box:
        x, y = self.origin
        left, top, right, bottom = (edge * self.shrink for edge in box)
        return x + left, y + top, x + right, y + bottom

    def is_exact(self, box: Box) -> bool:
        """Whether a box of text holds blends of one ink and one paper, and nothing else.

        JPEG, scanning, a palette and a screen's coloured fringes leave other colours, which hide faint marks.
        """
        left, top, right, bottom = box
        changes = self.rgb[top:bottom, max(left - 2, 0) : right + 2] - self.fill(box)
        lengths = np.linalg.norm(changes, axis=2)
        ink = changes.reshape(-1, 3)[lengths.argmax()] / max(lengths.max(), 1)
        strays = np.linalg.norm(changes - np.maximum(changes @ ink, 0)[..., None] * ink, axis=2)
        is_clear = cv2.dilate((lengths > 25).view(np.uint8), rectangle(3, 3)) == 0
        return bool(strays.mean() < 0.5 and np.count_nonzero(lengths[is_clear]) <= 0.03 * is_clear.sum())

    def fill(self, box: Box) -> np.ndarray:
        """The colour of the paper in a box."""
        left, top, right, bottom = (max(edge, 0) for edge in box)
        step = 1 + int(self.unit // 10)
        area = np.s_[top : max(bottom, top + 1) : step, left : max(right, left + 1) : step]
        ink = self.ink[area]
        pixels = self.rgb[area].reshape(-1, 3).T.compress((ink <= int(ink.min()) + 20).ravel(), axis=1)
        return np.sort(pixels, kind="stable")[:, pixels.shape[1] // 2].astype(float)


def load_page(image: Image.Image) -> Page:
    box = _content(image.convert("L"))
    pixels = (box[2] - box[0]) * (box[3] - box[1])
    survey = ceil(sqrt(pixels / _SURVEY_PIXELS))
    unit = _digit_height(np.asarray(image.reduce(survey, box).convert("L"))) * survey
    shrink = ceil(unit / _LARGEST_UNIT)
    if pixels > _MAX_PIXELS * shrink**2:
        raise InputError("the image holds too much small print to read: crop it to one table")
    rgb, unit = np.asarray(image.reduce(shrink, box)), unit / shrink
    rgb = without_link_boxes(rgb, unit)
    return Page(rgb, _ink(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), unit), unit, box[:2], shrink)


def _content(gray: Image.Image) -> Box:
    """The image without its margins, but for a few pixels of them."""
    corner = np.asarray(gray.crop((0, 0, 1, 1))).item()
    box = gray.point([abs(level - corner) > 12 for level in range(256)]).getbbox()
    if box is None:
        raise NoTableError("it is blank")
    left, top, right, bottom = box
    return max(left - 8, 0), max(top - 8, 0), min(right + 8, gray.width), min(bottom + 8, gray.height)


def _digit_height(gray: np.ndarray) -> float:
    """The commonest height of the taller glyphs."""
    strokes = cv2.MORPH_BLACKHAT if np.median(gray[::4, ::4]) > 110 else cv2.MORPH_TOPHAT
    side = max(13, min(gray.shape) / 30)
    ink = cv2.morphologyEx(gray, strokes, rectangle(side, side))
    level, _ = cv2.threshold(ink, 0, 255, cv2.THRESH_OTSU)
    _, tops, widths, heights, areas = components(ink > max(0.8 * level, 25)).T
    glyphs = (heights >= _SMALLEST_UNIT) & (widths < 5 * heights) & (areas > 0.12 * widths * heights)
    if glyphs.sum() < 4:
        raise NoTableError("it holds no legible text")
    # A caption may outsize the table, which is what lies between the rules.
    rough = np.median(heights[glyphs])
    glyphs &= heights < 2 * rough
    rules = widths > 15 * rough
    top, bottom = tops[rules].min(initial=len(gray)), (tops + heights)[rules].max(initial=0)
    ruled = glyphs & (top < tops) & (tops < bottom)
    chosen = ruled if ruled.sum() >= max(20, 0.6 * glyphs.sum()) and bottom - top > 5 * rough else glyphs
    # By width, as digits that touch are one part.
    heights, widths = heights[chosen], widths[chosen]
    typical = np.quantile(heights, 0.7, method="inverted_cdf", weights=np.minimum(widths, 2 * heights))
    return float(heights[abs(heights - typical) <= 0.12 * typical].mean())


def _ink(gray: np.ndarray, unit: float) -> np.ndarray:
    kernel = rectangle(unit, unit)
    # The bright specks that JPEG scatters on a fill are not its colour.
    calm = cv2.morphologyEx(gray, cv2.MORPH_OPEN, rectangle(3, 3)) if unit > 13 else cv2.medianBlur(gray, 3)
    calm = np.maximum(calm, np.maximum(gray, 40) - 40)
    paper = cv2.morphologyEx(calm, cv2.MORPH_CLOSE, rectangle(unit, 1.3 * unit))
    ink = cv2.divide(cv2.subtract(paper, gray), np.maximum(paper, 90), scale=255)
    for area, inside, level in _dark_fills(gray, unit):
        patch = gray[area]
        paper = np.maximum(cv2.morphologyEx(patch, cv2.MORPH_OPEN, kernel), level)
        light = cv2.divide(cv2.subtract(patch, paper), np.maximum(255 - paper, 60), scale=255)
        if np.count_nonzero(light[inside] > 100) > unit + 0.3 * np.count_nonzero(patch[inside] < level - 60):
            dark = np.where(patch < level - 40, 255 - patch * (255 / max(level, 1)), 0).astype(np.uint8)
            # The edge of a fill is neither ink nor paper.
            ink[area][cv2.dilate(inside.view(np.uint8), rectangle(5, 5)).view(bool)] = 0
            inside = cv2.erode(inside.view(np.uint8), rectangle(0.12 * unit + 2, 0.12 * unit + 2)).view(bool)
            ink[area][inside] = np.maximum(light, dark)[inside]
    return ink


def _dark_fills(gray: np.ndarray, unit: float) -> Iterator[tuple[tuple[slice, slice], np.ndarray, int]]:
    """For each gray dark enough to hold light text: a box, the mask of its fills there, and the gray."""
    seed_kernel, kernel = rectangle(0.55 * unit, 0.55 * unit), rectangle(1.3 * unit, 1.3 * unit)
    lightest = cv2.dilate(gray, seed_kernel)
    if lightest.min() >= _LIGHTEST_DARK:
        return
    seeds = (lightest < _LIGHTEST_DARK) & (lightest - cv2.erode(gray, seed_kernel) < 14)
    reach = len(kernel)
    while np.count_nonzero(seeds) > 2 * unit:
        level = int(np.bincount(gray[seeds]).argmax())
        alike = cv2.inRange(gray, np.array(level - _FILL_SPREAD), np.array(level + _FILL_SPREAD))
        count, parts = cv2.connectedComponents(alike, connectivity=4)
        is_fill = np.bincount(parts[seeds], minlength=count) > 0
        is_fill[0] = False
        fills = is_fill.view(np.uint8)[np.asarray(parts, np.int32)]
        seeds &= alike == 0
        left, top, width, height = cv2.boundingRect(fills)
        area = np.s_[max(top - 2, 0) : top + height + 2, max(left - 2, 0) : left + width + 2]
        inside = cv2.morphologyEx(np.pad(fills[area], reach), cv2.MORPH_CLOSE, kernel)[
            reach:-reach, reach:-reach
        ]
        yield area, cv2.morphologyEx(inside, cv2.MORPH_OPEN, seed_kernel).view(bool), level
