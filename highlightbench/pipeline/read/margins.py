"""Tells a table's first and last lines from what is printed above and below it."""

from itertools import pairwise
from string import ascii_uppercase

import numpy as np

from .boxes import bounds
from .captions import caption_kind, is_note
from .phrases import Line, height_of
from .rules import Sheet


def table_lines(sheet: Sheet, lines: list[Line]) -> list[Line]:
    lines = _within_rules(sheet, [line for line in lines if not is_sliver(sheet, line)])
    lines = _without_sheet_margins(lines)
    tabular = [index for index, line in enumerate(lines) if not is_prose(sheet, line)]
    if not tabular:
        return []
    first, last = tabular[0], tabular[-1]
    left, _, right, _ = bounds(phrase.box for line in lines[first : last + 1] for phrase in line)
    while first and _is_heading(sheet, lines[: first + 1], left, right):
        first -= 1
    if last + 1 < len(lines) and _is_row_end(sheet, lines[last], lines[last + 1]):
        last += 1
    return lines[first : last + 1]


def _is_labelled(line: Line) -> bool:
    """Whether a line starts a caption or a note."""
    return caption_kind(line[0].text) is not None or (is_note(line[0].text) and line[0].text[0].isalpha())


def _without_sheet_margins(lines: list[Line]) -> list[Line]:
    """Drops a spreadsheet's column letters and row numbers."""
    for index, line in enumerate(lines[:3]):
        letters = "".join(phrase.text.upper() for phrase in line)
        numbers = [row[0].text for row in lines[index + 1 : index + 4]]
        is_lettered = len(line) > 1 and ascii_uppercase.startswith(letters)
        if is_lettered and numbers == ["1", "2", "3"] and not lines[index + 1][-1].is_value:
            return [row[1:] for row in lines[index + 1 :] if row[1:]]
    return lines


def _is_heading(sheet: Sheet, lines: list[Line], left: int, right: int) -> bool:
    """Whether the last line but one, a lone text, belongs to the header that the last line begins."""
    *earlier, line, following = lines
    start, _, stop, _ = bounds(phrase.box for phrase in line)
    y, step = height_of(line), (height_of(following) - height_of(line)) / sheet.unit
    if _is_labelled(line):
        return False
    if step < 1.3 or sheet.across.share(y - 3 * sheet.unit, y, left, right) > 0.9:
        return True
    has_own_rule = 0.1 < sheet.across.share(y, height_of(following), left, right) < 0.9
    if stop - start > 0.7 * (right - left) and not has_own_rule:
        return False
    ends_caption = any(_is_labelled(other) for other in earlier) and (
        y - height_of(earlier[-1]) < min(2.2, step) * sheet.unit
    )
    return start > left + sheet.unit and step < 4.5 and not ends_caption


def is_sliver(sheet: Sheet, line: Line) -> bool:
    _, top, _, bottom = bounds(phrase.box for phrase in line)
    is_cut = top == 0 or bottom == len(sheet.mask)
    is_legible = np.median([phrase.glyphs.confidence for phrase in line]) > 0.6
    return is_cut and (bottom - top < 0.8 * sheet.unit or not is_legible)


def is_prose(sheet: Sheet, line: Line) -> bool:
    """Whether a line is one run of words, as even loosely justified text is."""
    if len(line) == 1 or (_is_labelled(line) and len(line[0].text) + len(line[1].text) > 20):
        return True
    gaps = [after.left - before.right for before, after in pairwise(line)]
    words = sum(len(phrase.text.split()) for phrase in line)
    is_ruled = sheet.down.parts(line[0].right, line[-1].left, height_of(line))
    has_few_values = sum(phrase.is_value for phrase in line) < len(line) / 2
    return has_few_values and not is_ruled and max(gaps) < 1.7 * sheet.unit and words > 2.5 * len(line)


def _is_row(sheet: Sheet, line: Line) -> bool:
    """Whether a line is no prose, even in type much larger than the table's."""
    _, top, _, bottom = bounds(phrase.box for phrase in line)
    widest = max((after.left - before.right for before, after in pairwise(line)), default=0)
    is_ruled = sheet.down.parts(line[0].right, line[-1].left, height_of(line))
    has_values = sum(phrase.is_value for phrase in line) > len(line) / 2
    return not is_prose(sheet, line) and (widest > bottom - top or is_ruled or has_values)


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
            _is_row(sheet, line) and line[0].left > left and line[-1].right < right for line in outside
        ) and not _is_labelled(outside[0])

    # A table with one column of data and no top rule has a lone text for its header.
    label, *values = inside[0]
    is_header = bool(above and values) and values[-1].is_value and label.right < above[-1][0].left
    is_header = is_header and above[-1][-1].right < right and not _is_labelled(above[-1]) and len(values) == 1
    return [
        *(above if is_header or continues(above[::-1][:2]) else []),
        *inside,
        *(below if continues(below[:3]) else []),
    ]


def _is_row_end(sheet: Sheet, row: Line, line: Line) -> bool:
    """Whether a lone text under the last row is the second line of one of its cells, or one more result."""
    # A result may also be a row of its own, a full step further down.
    is_result = line[0].is_number and "." in line[0].text
    is_close = height_of(line) - height_of(row) < (3 if is_result else 2.1) * sheet.unit
    fits = any(before.right <= line[0].left for before in row) or line[-1].right < row[1].left
    return is_close and fits and not sheet.across.parts(height_of(row), height_of(line), line[0].x)
