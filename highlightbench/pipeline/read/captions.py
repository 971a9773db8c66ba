"""Leaves out what is printed above and below a table: captions, notes, and slivers of them."""

import re

import numpy as np

from .phrases import Line, bounds, height_of
from .rules import Sheet

_CAPTION = re.compile(r"(Tab(le|\.)|TABLE|Fig(ure|\.)) ?[A-Z]?\.?[\dIVXl]+\b|(Notes?|Sources?)[:.]")


def table_lines(sheet: Sheet, lines: list[Line]) -> list[Line]:
    lines = _within_rules(sheet, [line for line in lines if not _is_sliver(sheet, line)])
    tabular = [index for index, line in enumerate(lines) if not _is_prose(sheet, line)]
    if not tabular:
        return []
    first, last = tabular[0], tabular[-1]
    # A lone text just above the rest heads some columns, if it stands over them and is no caption's end.
    left, _, right, _ = bounds(phrase.box for line in lines[first : last + 1] for phrase in line)
    above = lines[:first]
    while first and not any(_CAPTION.match(line[0].text) for line in above[max(first - 2, 0) : first]):
        start, _, stop, _ = bounds(phrase.box for phrase in lines[first - 1])
        distance = height_of(lines[first]) - height_of(lines[first - 1])
        if stop - start > 0.6 * (right - left) or start < left + sheet.unit or distance > 4.5 * sheet.unit:
            break
        first -= 1
    # So does the second line of the last row's label belong to the table.
    if last + 1 < len(lines) and _is_row_end(sheet, lines[last], lines[last + 1]):
        last += 1
    return lines[first : last + 1]


def _is_sliver(sheet: Sheet, line: Line) -> bool:
    _, top, _, bottom = bounds(phrase.box for phrase in line)
    is_cut = top == 0 or bottom == len(sheet.mask)
    is_legible = np.median([phrase.glyphs.confidence for phrase in line]) > 0.6
    return is_cut and (bottom - top < 0.8 * sheet.unit or not is_legible)


def _is_prose(sheet: Sheet, line: Line) -> bool:
    """Whether a line is one run of words, as even loosely justified text is."""
    if len(line) == 1 or (_CAPTION.match(line[0].text) and len(line[0].text) + len(line[1].text) > 20):
        return True
    gaps = [after.left - before.right for before, after in zip(line, line[1:], strict=False)]
    words = sum(len(phrase.text.split()) for phrase in line)
    is_ruled = sheet.down.parts(line[0].right, line[-1].left, height_of(line))
    is_wordy = sum(phrase.is_value for phrase in line) < len(line) / 2
    return is_wordy and not is_ruled and max(gaps) < 1.7 * sheet.unit and words > 2.5 * len(line)


def _within_rules(sheet: Sheet, lines: list[Line]) -> list[Line]:
    """Drops the text beyond the first and last long rule, unless it is laid out as rows are."""
    rules = sheet.across.lines
    lengths = rules[:, 3] - rules[:, 2]
    long = rules[lengths > max(0.9 * lengths.max(initial=0), 8 * sheet.unit)]
    if len(long) < 2:
        return lines
    inside = [line for line in lines if long[:, 0].min() < height_of(line) < long[:, 1].max()]
    if not inside:
        return lines
    above = [line for line in lines if height_of(line) <= long[:, 0].min()]
    below = [line for line in lines if height_of(line) >= long[:, 1].max()]
    left, right = long[:, 2].min() - sheet.unit, long[:, 3].max() + sheet.unit

    def continues(outside: list[Line]) -> bool:
        return any(
            not _is_prose(sheet, line) and line[0].left > left and line[-1].right < right for line in outside
        ) and not _CAPTION.match(outside[0][0].text)

    return [*(above if continues(above[::-1][:2]) else []), *inside, *(below if continues(below[:3]) else [])]


def _is_row_end(sheet: Sheet, row: Line, line: Line) -> bool:
    is_close = height_of(line) - height_of(row) < 2.1 * sheet.unit
    fits = any(before.right <= line[0].left for before in row) or line[-1].right < row[1].left
    return is_close and fits and not sheet.across.parts(height_of(row), height_of(line), line[0].x)
