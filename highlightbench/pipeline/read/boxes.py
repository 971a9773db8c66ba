"""The boxes round runs of ink, found before any of it is read."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import accumulate

import cv2
import numpy as np

from ...table import Box
from .rules import Sheet
from .shapes import extents, rectangle, runs

MAX_PHRASES = 10_000
# In digit heights: a little more than a space between words.
_WIDEST_SPACE = 0.85


def find_boxes(sheet: Sheet) -> list[Box]:
    smeared = cv2.dilate(sheet.mask.view(np.uint8), rectangle(_WIDEST_SPACE * sheet.unit, 1))
    for left, right, top, bottom in sheet.down.lines:
        smeared[top:bottom, left:right] = 0
    boxes = []
    for left, top, width, height in extents(smeared)[: MAX_PHRASES + 1].tolist():
        for box in _unstaggered(sheet, tightened(sheet, (left, top, left + width, top + height))):
            boxes += _untangled(sheet, box)
    return boxes


def _unstaggered(sheet: Sheet, box: Box) -> list[Box]:
    """Parts words that stand on different baselines, as a label between two rows does beside a cell."""
    left, top, right, bottom = box
    unit = sheet.unit
    if not 1.5 * unit < bottom - top < 5 * unit:
        return [box]
    for start, stop in blanks_in(sheet, box).tolist():
        parts = [_own_ink(sheet, side) for side in ((left, top, start, bottom), (stop, top, right, bottom))]
        are_words = all(part[2] - part[0] > 2 * unit and part[3] - part[1] > 0.8 * unit for part in parts)
        shifts: list[float] = [parts[0][1] - parts[1][1], parts[0][3] - parts[1][3]]
        shifts.append(middle_of(sheet, parts[0]) - middle_of(sheet, parts[1]))
        is_shifted = min(abs(shifts[2]), max(abs(shifts[0]), abs(shifts[1]))) > 0.55 * unit
        is_between = shifts[0] * shifts[1] < 0 and min(abs(shifts[0]), abs(shifts[1])) > 0.55 * unit
        if are_words and (is_shifted or is_between):
            return [piece for part in parts for piece in _unstaggered(sheet, part)]
    return [box]


def _own_ink(sheet: Sheet, box: Box) -> Box:
    """The tight box, without the edge of any text that reaches in from above or below."""
    left, top, right, bottom = box
    start = max(top - 1, 0)
    bands = runs(sheet.mask[start : bottom + 1, left:right].any(axis=1)) + start
    own = bands[(bands[:, 0] >= top) & (bands[:, 1] <= bottom)]
    return tightened(sheet, (left, int(own.min()), right, int(own.max())) if len(own) else box)


def _untangled(sheet: Sheet, box: Box) -> list[Box]:
    """Parts lines whose tails touch."""
    left, top, right, bottom = box
    margin = round(0.8 * sheet.unit)
    if bottom - top < 2.3 * sheet.unit or right - left < 1.7 * sheet.unit:
        return [box] if right > left else []
    waist = top + margin + int(sheet.mask[top + margin : bottom - margin, left:right].sum(axis=1).argmin())
    parts = []
    for low, high in ((top, waist), (waist, bottom)):
        smeared = cv2.dilate(sheet.mask[low:high, left:right].view(np.uint8), rectangle(margin, 1))
        for start, stop in runs(smeared.any(axis=0)).tolist():
            part = tightened(sheet, (left + start, low, left + stop, high))
            parts += _untangled(sheet, part) if bottom - top < 30 * sheet.unit else [part]
    return parts


def is_rounded_corner(sheet: Sheet, box: Box) -> bool:
    """Whether a rule ends at the side of a box, and another at its top or bottom."""
    left, top, right, bottom = box
    reach = 2 + 0.2 * sheet.unit
    meetings = ((sheet.across, (top, bottom), (right, left)), (sheet.down, (left, right), (bottom, top)))
    return max(right - left, bottom - top) < 1.5 * sheet.unit and all(
        (abs(rules.within(low - reach, high + reach)[:, 2:] - ends) < reach).any()
        for rules, (low, high), ends in meetings
    )


def with_specks(sheet: Sheet, boxes: list[Box]) -> list[Box]:
    """Gives dots, accents and short underlines to their text, and drops lone specks and bits of rule."""
    edges, unit = np.array(boxes, int).reshape(-1, 4), sheet.unit
    is_flat = edges[:, 3] - edges[:, 1] < 0.45 * unit
    solid = edges[~is_flat]
    alone: list[Box] = []
    for left, top, right, bottom in edges[is_flat].tolist():
        # Under a narrow column, a rule is too short to be known but by the others in line with it.
        if right - left > 1.5 * unit and bottom - top < 0.25 * unit and len(sheet.across.within(top, bottom)):
            continue
        above = top - solid[:, 3]
        distance = np.maximum(above, solid[:, 1] - bottom).astype(float)
        distance[(solid[:, 0] > right + 0.5 * unit) | (solid[:, 2] < left - 0.5 * unit)] = np.inf
        # A dash belongs to the text above it, but the dots of two i's to the text below.
        if right - left > 0.5 * unit and sheet.mask[top:bottom, left:right].any(axis=0).mean() > 0.7:
            distance[above < -unit] += 0.45 * unit
        if distance.min(initial=np.inf) <= 0.6 * unit:
            solid[distance.argmin()] = bounds([solid[distance.argmin()], (left, top, right, bottom)])
        elif bar := next(
            (box for box in alone if abs(box[0] - left) < 2 and 0 <= top - box[3] < 0.45 * unit), None
        ):
            alone[alone.index(bar)] = bounds([bar, (left, top, right, bottom)])  # The two bars of =.
        elif right - left >= max(2, 0.25 * unit) and not sheet.across.parts(top - 1, bottom + 1, left):
            alone.append((left, top, right, bottom))
    is_bar = solid[:, 2] - solid[:, 0] <= 1 + 0.12 * unit
    for index, (left, top, right, bottom) in zip(np.flatnonzero(is_bar), solid[is_bar].tolist(), strict=True):
        is_bar[index] = bottom - top > 1.3 * unit or sheet.down.parts(left - 3, right + 3, (top + bottom) / 2)
    solid = solid[~is_bar]
    # A star high above its word is already in that word's box.
    small = np.flatnonzero(solid[:, 3] - solid[:, 1] < 0.7 * unit)
    holds = (solid[:, None, :2] <= solid[small, :2]) & (solid[small, 2:] <= solid[:, None, 2:])
    return [*map(tuple, np.delete(solid, small[holds.all(axis=2).sum(axis=0) > 1], axis=0).tolist()), *alone]


def with_underlines(sheet: Sheet, boxes: list[Box]) -> list[Box]:
    grown = np.array(boxes, int).reshape(-1, 4)
    left, top, right, bottom = grown.T.copy()
    for low, high, start, stop in sheet.underlines.lines.tolist():
        y = (low + high) / 2
        is_above = (top <= y) & (bottom - 0.5 * sheet.unit <= y) & (y <= bottom + 0.8 * sheet.unit)
        grown[is_above & (start < right) & (stop > left) & (grown[:, 3] < high), 3] = high
    return [*map(tuple, grown.tolist())]


def blanks_in(sheet: Sheet, box: Box, narrowest: float = 0.25) -> np.ndarray:
    left, top, right, bottom = box
    blanks = runs(~sheet.mask[top:bottom, left:right].any(axis=0)) + left
    inside = (blanks[:, 0] > left) & (blanks[:, 1] < right)
    return blanks[inside & (blanks[:, 1] - blanks[:, 0] >= narrowest * sheet.unit)]


def middle_of(sheet: Sheet, box: Box) -> float:
    """Halfway between where the ink begins and ends in earnest, which tails and accents hardly move."""
    left, top, right, bottom = box
    ink = list(accumulate(sheet.mask[top:bottom, left:right].sum(axis=1).tolist()))
    return top + (bisect_left(ink, 0.15 * ink[-1]) + bisect_left(ink, 0.8 * ink[-1]) + 1) / 2


def tightened(sheet: Sheet, box: Box) -> Box:
    left, top, right, bottom = box
    x, y, width, height = cv2.boundingRect(sheet.mask[top:bottom, left:right].view(np.uint8))
    return left + x, top + y, left + x + width, top + y + height


def bounds(boxes: Iterable[Sequence[int]]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)
