"""Phrases, the runs of text that no wide gap or rule interrupts, and the lines that they stand in."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from heapq import nlargest
from itertools import pairwise
from operator import itemgetter
from statistics import fmean, median

import cv2
import numpy as np

from ...table import Box
from ...table.values import is_missing
from .arrows import with_slender_arrow
from .boxes import (
    MAX_PHRASES,
    blanks_in,
    bounds,
    find_boxes,
    is_rounded_corner,
    middle_of,
    tightened,
    with_specks,
    with_underlines,
)
from .captions import caption_kind, is_wordy
from .glyphs import Glyphs, read_glyphs
from .page import NoTableError
from .rules import Sheet
from .scripts import with_scripts_in_turn
from .shapes import extents
from .slants import lift_slanted

# A photograph breaks into thousands of tall specks, each of which might be a sideways label.
_MOST_STACKS = 100
_VALUE = re.compile(r"[(~≈<>≥≤$+\-–↑↓▲▼± ]*\.?\d[^A-Za-z]*([A-Za-z]{1,2}[^A-Za-z]*)?")
_WORD = re.compile(r"\S((?!(?<=[†‡*])\d)[^\s+$])*")
_WHOLE_CELL = re.compile(
    r"[-–+]?\$?(\d+(,\d{3})*|\d*\.\d+)[%MBGK]?(±[\d.]+%?|\([-–+±↑↓]?[\d.]+%?\))?[*†‡↑↓]*|[-–—]|N/A|n/a"
)
_LABEL = re.compile(r"[A-Za-z].*[A-Za-z]|\d\d ?[%A-Za-z]$|\d{3}")
_LONE_ARROW = re.compile(r"\(?[↑↓▲▼]\)?")
_LEADING_NUMBER = re.compile(r"\W{0,2}(\d[\d,]*\.\d+|\d[\d,]*(?![\w-]))")
MARKS = ("✓", "✗", "×")


@dataclass(frozen=True, eq=False)
class Phrase:
    """`y` is the height of the middle of its ink. `ink` is upright even if the print is `turned`."""

    left: int
    top: int
    right: int
    bottom: int
    y: float
    ink: np.ndarray
    glyphs: Glyphs
    turned: bool = False

    @property
    def box(self) -> Box:
        return self.left, self.top, self.right, self.bottom

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2

    @property
    def text(self) -> str:
        return self.glyphs.text

    @cached_property
    def is_number(self) -> bool:
        return _VALUE.fullmatch(self.text) is not None

    @cached_property
    def is_value(self) -> bool:
        return self.is_number or is_missing(self.text) or self.text in MARKS

    @cached_property
    def main_glyphs(self) -> list[int]:
        """The glyphs whose look is the cell's: those of its first number, or else all letters and digits."""
        number = _LEADING_NUMBER.match(self.text)
        indices = range(*number.span(1)) if number else range(len(self.text))
        letters = [index for index in indices if self.text[index].isalnum()]
        return [index for index in letters if self.glyphs.places[index] == " "] or letters

    @cached_property
    def main_style(self) -> np.ndarray:
        return np.array([median(style) for style in self.glyphs.styles[self.main_glyphs].T.tolist()])


Line = list[Phrase]


def height_of(line: Line) -> float:
    return sorted(phrase.y for phrase in line)[len(line) // 2]


def find_lines(sheet: Sheet) -> list[Line]:
    slanted = _slanted_phrases(sheet)
    boxes = find_boxes(sheet)
    if len(boxes) > MAX_PHRASES:
        raise NoTableError(
            f"it holds more than {MAX_PHRASES:,} separate marks; if there is a table, crop to it"
        )
    turned, boxes = _turned_phrases(sheet, [box for box in boxes if not is_rounded_corner(sheet, box)])
    phrases = read_phrases(sheet, with_underlines(sheet, with_specks(sheet, boxes)))
    phrases = [part for phrase in phrases for part in _numbers_apart(sheet, phrase)]
    phrases = [
        known
        for phrase in phrases + turned + slanted
        if (known := _with_unknown_sign(phrase, sheet.unit)).text
    ]
    is_typewritten = _is_typewritten(phrases, sheet.unit)
    lines = (_with_large_type(sheet, line) for line in level_lines(phrases, sheet.unit))
    return [_across_wide_spaces(sheet, line, is_typewritten) for line in lines]


def _with_unknown_sign(phrase: Phrase, unit: float) -> Phrase:
    """A sign that the glyph net passes over must not leave its cell blank, so the recogniser gets it."""
    if phrase.text or min(phrase.right - phrase.left, phrase.bottom - phrase.top) < 0.6 * unit:
        return phrase
    middle = np.array([(phrase.right - phrase.left) / 2])
    return replace(
        phrase, glyphs=Glyphs("?", middle, np.zeros((1, 3)), np.zeros(1), 0, " ", np.zeros((0, 1)))
    )


def _with_large_type(sheet: Sheet, line: Line) -> Line:
    """Reads a caption or prose that is much larger than the table's type again, as one phrase at its size."""
    groups = [[line[0]]]
    for before, after in pairwise(line):
        if after.left - before.right < 0.8 * max(after.bottom - after.top, before.bottom - before.top):
            groups[-1].append(after)
        else:
            groups.append([after])
    for group in groups:
        left, top, right, bottom = box = bounds(phrase.box for phrase in group)
        if bottom - top < 1.3 * sheet.unit or right - left < 12 * sheet.unit:
            continue
        heights = extents(np.ascontiguousarray(sheet.mask[top:bottom, left:right]))[:, 3]
        # A slanted text is already lifted off the page.
        scale = sheet.unit / np.quantile(heights, 0.85) if len(heights) else 1
        if scale < 0.78:
            ink = cv2.resize(_ink(sheet, box), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            [glyphs] = read_glyphs([ink], sheet.unit)
            if is_wordy(glyphs.text) or caption_kind(glyphs.text):
                group[:] = [Phrase(*box, middle_of(sheet, box), ink, glyphs)]
    return [phrase for group in groups for phrase in group]


def _is_typewritten(phrases: list[Phrase], unit: float) -> bool:
    """Whether narrow glyphs take as much room as others."""
    widths = [
        phrase.glyphs.x[narrow.end()] - phrase.glyphs.x[narrow.start() - 1]
        for phrase in phrases
        for narrow in re.finditer(r"(?<=\w)[.il](?=\w)", phrase.text)
    ]
    return len(widths) > 2 and bool(np.quantile(widths, 0.3) > 1.55 * unit)


def _across_wide_spaces(sheet: Sheet, line: Line, is_typewritten: bool) -> Line:
    """Joins a lone arrow, ± or = to its number, a caption to its label, and typewritten words."""
    gaps = {after: after.left - before.right for before, after in pairwise(line)}
    following = dict(pairwise(line))

    def hangs_on(before: Phrase, after: Phrase) -> bool:
        if len(before.text) < 12 and caption_kind(before.text) and gaps[after] < 3 * sheet.unit:
            return not after.is_value and not caption_kind(after.text) and before.text[-1] in ":."
        if gaps[after] > 1.7 * sheet.unit or sheet.down.parts(before.right, after.left, after.y):
            return False
        are_numbers = not (before.text[-1].isalpha() or re.search("[A-Za-z]", after.text))
        if is_typewritten and gaps[after] < 1.35 * sheet.unit and not (are_numbers and before.is_value):
            return True
        if _LONE_ARROW.fullmatch(after.text):
            return after not in following or gaps[after] <= gaps[following[after]]
        is_nearer = gaps[after] < gaps.get(before, np.inf)
        has_equals = any(
            part.text in "=–—" and part.bottom - part.top > 2 + 0.12 * sheet.unit for part in (before, after)
        )
        return (
            has_equals
            or after.text[0] in "±="
            or before.text[-1] in "±="
            or (before.text in "↑↓▲▼" and is_nearer)
        )

    return joined(sheet, line, hangs_on)


def read_phrases(sheet: Sheet, boxes: Sequence[Box]) -> list[Phrase]:
    inks = [with_scripts_in_turn(_ink(sheet, box), sheet.unit) for box in boxes]
    return [
        Phrase(*box, middle_of(sheet, box), ink, with_slender_arrow(glyphs, ink, sheet.unit))
        for box, ink, glyphs in zip(boxes, inks, read_glyphs(inks, sheet.unit), strict=True)
    ]


def joined(sheet: Sheet, line: Line, belong_together: Callable[[Phrase, Phrase], bool]) -> Line:
    """The line with some neighbours read again as one phrase."""
    groups = [[line[0]]]
    for before, phrase in pairwise(line):
        if not (before.turned or phrase.turned) and belong_together(before, phrase):
            groups[-1].append(phrase)
        else:
            groups.append([phrase])
    merged = iter(read_phrases(sheet, [bounds(part.box for part in group) for group in groups if group[1:]]))
    phrases = [next(merged) if group[1:] else group[0] for group in groups]
    return [phrase if phrase.text else group[0] for phrase, group in zip(phrases, groups, strict=True)]


def spaces(sheet: Sheet, phrase: Phrase) -> np.ndarray:
    """The start and stop of each blank inside a phrase that is wide enough to part two words."""
    blanks = blanks_in(sheet, phrase.box, 0)
    widths = blanks[:, 1] - blanks[:, 0]
    is_space = widths >= 0.25 * sheet.unit
    # The glyph net also knows a space that an overhanging letter or an arrow makes narrow.
    for space in re.finditer(" ", phrase.text):
        low, high = phrase.left + phrase.glyphs.x[[space.start() - 1, space.end()]]
        if (between := widths * (low < blanks[:, 1]) * (blanks[:, 0] < high)).any():
            is_space[between.argmax()] = True
    return blanks[is_space]


def cut(sheet: Sheet, phrase: Phrase, blanks: Sequence[Sequence[int]]) -> Line:
    """The phrase's parts on either side of these blanks."""
    if not blanks:
        return [phrase]
    edges = [
        phrase.left,
        *(int(edge) for blank in sorted(map(tuple, blanks)) for edge in blank),
        phrase.right,
    ]
    boxes = [
        (left, phrase.top, right, phrase.bottom) for left, right in zip(edges[::2], edges[1::2], strict=True)
    ]
    parts = read_phrases(sheet, with_underlines(sheet, [tightened(sheet, box) for box in boxes]))
    return [part for part in parts if part.text] or [phrase]


def _ink(sheet: Sheet, box: Box) -> np.ndarray:
    left, top, right, bottom = box
    return sheet.text[max(top - 1, 0) : bottom + 1, max(left - 1, 0) : right + 1]


def _turned_phrases(sheet: Sheet, boxes: list[Box]) -> tuple[list[Phrase], list[Box]]:
    """Labels that are printed sideways, and the boxes that are left."""
    unit = sheet.unit
    narrow = sorted((box for box in boxes if box[2] - box[0] < 1.7 * unit), key=lambda box: box[1])
    edges = np.array(narrow).reshape(-1, 4)
    stacks = np.zeros(sheet.mask.shape, np.uint8)
    for left, top, right, bottom in narrow:
        stacks[top : bottom + round(0.6 * unit), left:right] = 1
    turned: list[Phrase] = []
    used = set()
    margin = min((box[0] for box in boxes), default=0) + 1.5 * unit
    for left, top, width, height in nlargest(_MOST_STACKS, extents(stacks).tolist(), itemgetter(3)):
        # A short word is taken to be sideways only in line with a longer one, or in the first column.
        is_in_line = any(
            min(abs(other.x - left - width / 2), abs(other.bottom + 0.6 * unit - top - height)) < 0.5 * unit
            for other in turned
        )
        if (
            height < (1.9 if is_in_line or left < margin else 2.6) * unit
            or not 0.6 * unit < width < 1.8 * unit
        ):
            continue
        is_inside = (edges[:, :2] >= (left, top)) & (edges[:, 2:] <= (left + width, top + height))
        inside = [narrow[index] for index in np.flatnonzero(is_inside.all(axis=1))]
        if inside[1:] and np.median([below[1] - above[3] for above, below in pairwise(inside)]) > 0.3 * unit:
            continue
        box = bounds(inside)
        inks = [np.ascontiguousarray(np.rot90(_ink(sheet, box), turns)) for turns in (-1, 1)]
        ink, glyphs = max(
            zip(inks, read_glyphs(inks, unit), strict=True), key=lambda pair: _legibility(pair[1])
        )
        if not _LABEL.search(glyphs.text) or _legibility(glyphs) <= 0.7:
            continue
        upright = fmean(_legibility(phrase.glyphs) for phrase in read_phrases(sheet, inside))
        if _legibility(glyphs) > min(upright, 0.85 if is_in_line else 0.98):
            turned.append(Phrase(*box, (box[1] + box[3]) / 2, ink, glyphs, turned=True))
            used.update(inside)
    return turned, [box for box in boxes if box not in used]


def _slanted_phrases(sheet: Sheet) -> list[Phrase]:
    slanted = lift_slanted(sheet)
    return [
        Phrase(*box, box[3] - 0.6 * sheet.unit, ink, glyphs, turned=True)
        for (box, ink), glyphs in zip(
            slanted, read_glyphs([ink for _, ink in slanted], sheet.unit), strict=True
        )
    ]


def _legibility(glyphs: Glyphs) -> float:
    return float(glyphs.peaks.mean()) if glyphs.text else 0.0


def _numbers_apart(sheet: Sheet, phrase: Phrase) -> Line:
    """Parts the numbers of columns that stand no further apart than words do."""
    chosen = set()
    for before, after in pairwise(_WORD.finditer(phrase.text)):
        are_apart = ("." in before[0] and "." in after[0]) or not re.search("[A-Za-z]{2}", phrase.text)
        if are_apart and _WHOLE_CELL.fullmatch(before[0]) and _WHOLE_CELL.fullmatch(after[0]):
            low, high = phrase.left + phrase.glyphs.x[[before.end() - 1, after.start()]]
            between = [
                (start, stop)
                for start, stop in blanks_in(sheet, phrase.box, 0)
                if low - 2 < stop and start < high
            ]
            chosen |= {max(between, key=lambda blank: blank[1] - blank[0])} if between else set()
    parts = cut(sheet, phrase, list(chosen))
    is_small_print = any(part.is_number and part.bottom - part.top < 0.8 * sheet.unit for part in parts)
    return [phrase] if is_small_print else parts


def level_lines(phrases: list[Phrase], unit: float) -> list[Line]:
    """Sorts phrases from the top, and splits them at their widest step until each line is level."""
    phrases = sorted(phrases, key=lambda phrase: phrase.y)
    steps = np.diff([phrase.y for phrase in phrases])
    lines, pending = [], [(0, len(phrases))] * bool(phrases)
    while pending:
        start, stop = pending.pop()
        inner = steps[start : stop - 1]
        if inner.max(initial=0) > 0.42 * unit or inner.sum() > 0.7 * unit:
            middle = start + int(inner.argmax()) + 1
            pending += [(middle, stop), (start, middle)]
        else:
            lines.append(sorted(phrases[start:stop], key=lambda phrase: phrase.left))
    return lines
