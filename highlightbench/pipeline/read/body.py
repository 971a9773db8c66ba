"""The body's rows: wrapped cells, section headings, label columns, and labels beside several rows."""

import re
from bisect import bisect
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from .blocks import Block, overlap
from .columns import Columns
from .labels import count_labels
from .phrases import Line, Phrase, height_of
from .rules import Sheet
from .spans import Spanner

_RESULT = re.compile(r"[-–]?\d*\.\d+%?")


@dataclass(frozen=True)
class Body:
    """`heights` are those of the rows' middles; the blocks' rows count from the first of them."""

    blocks: list[Block]
    heights: list[float]
    label_columns: int


def read_body(sheet: Sheet, columns: Columns, lines: list[Line]) -> Body:
    heights, pitch, continuing = _rows_of_lines(sheet, columns, lines)
    rows = _rows(sheet, columns, lines, heights, continuing)
    sections = [index for index, row in enumerate(rows) if _is_section(row)]
    for index in sections:
        rows[index][0].columns = range(len(columns))
    blocks = [block for row in rows for block in row]
    spanner = Spanner(sheet, columns, blocks, heights, pitch)
    labels = count_labels(spanner, sections)
    for column in range(labels - 1, len(columns)):
        spanner.span(column, names_groups=False)
    return Body(blocks, heights, labels)


def _rows_of_lines(
    sheet: Sheet, columns: Columns, lines: list[Line]
) -> tuple[list[float], float, set[Phrase]]:
    """The heights of the rows, the usual step between them, and the phrases that continue the row above."""
    usual = np.quantile([len(line) for line in lines], 0.75, method="higher")
    stacked = [line for pair in pairwise(lines) if _are_stacked(columns, *pair) for line in pair]
    full = [
        line
        for previous, line in pairwise([[], *lines])
        # Where every label wraps round the middle of its row, the values stand on lines of their own.
        if (len(line) > usual / 2 if usual > 1 else line[-1].is_value and columns.under(line[-1]).start > 0)
        or line in stacked
        if not _is_afterthought(previous, line, columns)
    ] or lines
    heights = [height_of(line) for line in full if not _floats_among(line, full, sheet.unit)]
    pitch = float(np.quantile(np.diff(heights), 0.3, method="lower")) if heights[1:] else 2 * sheet.unit
    last = (columns.lefts[-1] + columns.rights[-1]) / 2
    is_ruled = np.mean([sheet.across.parts(*pair, last) for pair in pairwise(heights)] or 0) > 0.85
    continuing = set()
    for previous, line, following in zip([[], *lines], lines, [*lines[1:], []], strict=False):
        y = height_of(line)
        if y in heights:
            continue
        place = bisect(heights, y)
        if _heads_indented_row(sheet, columns, line, following):
            heights.insert(place, y)
            continue
        near = [
            other for other in heights[max(place - 1, 0) : place + 1] if not _is_parted(sheet, line, other)
        ]
        # Text runs on downwards, so a line must be much nearer to belong to the row below it.
        distance = min((max(y - other, 1.15 * (other - y)) for other in near), default=np.inf)
        # A label in the middle of its rows may be level with a rule that parts only their data.
        is_on_rule = len(line) == 1 and sheet.across.parts(y - 0.6 * sheet.unit, y + 0.6 * sheet.unit, last)
        if (
            distance <= 0.88 * pitch
            or (is_ruled and distance < 2.2 * sheet.unit)
            or (is_on_rule and near[1:])
        ):
            continue
        may_continue = len(line) == 1 and place > 0 and heights[place - 1] in near
        if may_continue and (
            line is lines[-1] or _runs_on(sheet, columns, previous, line[0], len(lines[0]) == 1)
        ):
            continuing.add(line[0])
        else:
            heights.insert(place, y)
    return heights, pitch, continuing


def _are_stacked(columns: Columns, above: Line, below: Line) -> bool:
    """Whether a result stands under another in the same type, which one cell would not hold."""
    upper, lower = (
        {
            columns.under(phrase): phrase.bottom - phrase.top
            for phrase in line
            if _RESULT.fullmatch(phrase.text)
        }
        for line in (above, below)
    )
    return any(lower[column] > 0.85 * upper[column] for column in upper.keys() & lower.keys())


def _heads_indented_row(sheet: Sheet, columns: Columns, line: Line, following: Line) -> bool:
    """Whether a lone text at the margin is a section's heading, however close to the rows it is set."""
    if len(line) > 1 or len(following) < 2 or columns.under(following[0]) != range(1):
        return False
    heading, label = line[0], following[0]
    is_indented = min(label.left - heading.left, abs(label.x - heading.x)) > 0.5 * sheet.unit
    is_row = abs(label.y - following[-1].y) < 0.4 * sheet.unit and label.y - heading.y > 1.3 * sheet.unit
    is_whole = heading.text[0].isupper() and label.text[0] not in "(["
    return is_indented and is_row and is_whole and heading.left < columns.lefts[0] + 0.3 * sheet.unit


def _floats_among(line: Line, lines: list[Line], unit: float) -> bool:
    """Whether a fuller line overlaps this one."""
    y = height_of(line)
    return any(len(other) > len(line) and abs(other[-1].y - y) < 1.2 * unit for other in lines)


def _is_afterthought(previous: Line, line: Line, columns: Columns) -> bool:
    """Whether a line ends the cells above, or has no label and only adds brackets or errors to them."""
    if 2 * sum(phrase.text[-1] in "/±" and len(phrase.text) > 1 for phrase in previous) > len(previous):
        return True
    has_no_label = columns.under(line[0]).start > 0 or (line[0].text[0] == "(" and line[-1].text[0] == "±")
    return has_no_label and all(phrase.text[0] in "(±[" for phrase in line)


def _runs_on(sheet: Sheet, columns: Columns, previous: Line, phrase: Phrase, has_sections: bool) -> bool:
    """Whether a lone text reads as the rest of the cell above, or had no room on that cell's line."""
    under = columns.under(phrase)
    above = next((other for other in previous if columns.under(other) == under), None)
    if above is None or len(under) > 1:
        return False
    if above.text[-1] in "-," or has_sections:
        return above.text[-1] in "-,"
    weights = [np.median(text.glyphs.styles[:, 0]) for text in (above, phrase)]
    # A heading in lower case is bolder than the label above it.
    if phrase.text[0] in "([" or (phrase.text.split()[0].islower() and weights[1] < weights[0] + 0.15):
        return True
    is_alike = abs(above.left - phrase.left) < 0.3 * sheet.unit and abs(weights[0] - weights[1]) < 0.1
    return is_alike and " " in above.text and above.right > columns.rights[under[0]] - 0.3 * sheet.unit


def _is_parted(sheet: Sheet, line: Line, height: float) -> bool:
    y = height_of(line)
    return all(sheet.across.parts(min(y, height), max(y, height), phrase.x) for phrase in line)


def _rows(
    sheet: Sheet, columns: Columns, lines: list[Line], heights: list[float], continuing: set[Phrase]
) -> list[list[Block]]:
    """Gives each phrase to the nearest row that no rule parts it from."""
    rows: list[list[Block]] = [[] for _ in heights]
    for line in lines:
        y = height_of(line)
        place = bisect(heights, y)
        around = range(max(place - 1, 0), min(place + 1, len(heights)))
        for phrase in line:
            row = place - 1
            if heights[row] != y and phrase not in continuing:
                # A tie goes to the row above, as text runs on downwards.
                row = min(
                    around,
                    key=lambda row: (
                        _is_parted(sheet, [phrase], heights[row]),
                        abs(heights[row] - y) + 0.3 * sheet.unit * (heights[row] > y),
                    ),
                )
            block = Block([phrase], columns.under(phrase), range(row, row + 1))
            for other in [other for other in rows[row] if overlap(other.columns, block.columns)]:
                block.absorb(other)
                rows[row].remove(other)
            rows[row].append(block)
    return rows


def _is_section(row: list[Block]) -> bool:
    return len(row) == 1 and (row[0].columns.start == 0 or not row[0].phrases[0].is_value)
