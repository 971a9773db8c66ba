"""The body's rows: wrapped cells, section headings, label columns, and labels beside several rows."""

from bisect import bisect
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...table.values import is_missing
from .blocks import Block, overlap
from .columns import Columns
from .phrases import MARKS, Line, height_of
from .rules import Sheet


@dataclass(frozen=True)
class Body:
    """`heights` are those of the rows' middles; the blocks' rows count from the first of them."""

    blocks: list[Block]
    heights: list[float]
    label_columns: int


def read_body(sheet: Sheet, columns: Columns, lines: list[Line]) -> Body:
    heights, pitch = _row_heights(sheet, columns, lines)
    rows = _rows(sheet, columns, lines, heights)
    sections = {index for index, row in enumerate(rows) if _is_section(row)}
    for index in sections:
        rows[index][0].columns = range(len(columns))
    data_rows = [row for index, row in enumerate(rows) if index not in sections]
    labels = _count_label_columns(data_rows, len(columns))
    blocks = [block for row in rows for block in row]
    for column in range(len(columns)):
        _span_rows(sheet, columns, blocks, heights, pitch, column, labels)
    return Body(blocks, heights, labels)


def _row_heights(sheet: Sheet, columns: Columns, lines: list[Line]) -> tuple[list[float], float]:
    """The heights of the lines that make rows of their own, and the usual step between rows."""
    usual = np.quantile([len(line) for line in lines], 0.75, method="higher")
    full = [line for line in lines if len(line) > usual / 2 and not _is_afterthought(line)] or lines
    full = [line for line in full if not _floats_among(line, full, sheet.unit)]
    heights = [height_of(line) for line in full]
    pitch = float(np.quantile(np.diff(heights), 0.3, method="lower")) if full[1:] else 2 * sheet.unit
    last = (columns.lefts[-1] + columns.rights[-1]) / 2
    is_ruled = (
        len(full) > 1 and np.mean([sheet.across.parts(*pair, last) for pair in pairwise(heights)]) > 0.85
    )
    for line, following in zip(lines, [*lines[1:], None], strict=True):
        y = height_of(line)
        if y in heights:
            continue
        place = bisect(heights, y)
        near = [
            other for other in heights[max(place - 1, 0) : place + 1] if not _is_parted(sheet, line, other)
        ]
        # Text runs on downwards, so a line must be much nearer to belong to the row below it.
        distance = min((max(y - other, 1.15 * (other - y)) for other in near), default=np.inf)
        is_continued = (
            place > 0
            and heights[place - 1] in near
            and (
                _is_afterthought(line) or (len(line) == 1 and (following is None or _runs_on(line, columns)))
            )
        )
        if (
            distance > 0.88 * pitch
            and not (is_ruled and near and distance < 2.2 * sheet.unit)
            and not is_continued
        ):
            heights.insert(place, y)
    return heights, pitch


def _floats_among(line: Line, lines: list[Line], unit: float) -> bool:
    """Whether a fuller line overlaps this one."""
    y = height_of(line)
    return any(len(other) > len(line) and abs(other[-1].y - y) < 1.2 * unit for other in lines)


def _is_afterthought(line: Line) -> bool:
    """Whether a line only adds brackets or errors to the cells above."""
    return len(line) > 1 and all(phrase.text[0] in "(±[" for phrase in line)


def _runs_on(line: Line, columns: Columns) -> bool:
    text = line[0].text
    return len(columns.under(line[0])) == 1 and (text[0] in "([" or text.split()[0].islower())


def _is_parted(sheet: Sheet, line: Line, height: float) -> bool:
    y = height_of(line)
    return all(sheet.across.parts(min(y, height), max(y, height), phrase.x) for phrase in line)


def _rows(sheet: Sheet, columns: Columns, lines: list[Line], heights: list[float]) -> list[list[Block]]:
    """Gives each phrase to the nearest row that no rule parts it from."""
    rows: list[list[Block]] = [[] for _ in heights]
    for line in lines:
        y = height_of(line)
        place = bisect(heights, y)
        around = range(max(place - 1, 0), min(place + 1, len(heights)))
        for phrase in line:
            row = place - 1
            if heights[row] != y:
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


def _count_label_columns(rows: list[list[Block]], width: int) -> int:
    """Columns of words are labels, and so are those that it takes to tell the rows apart."""
    starts = [{block.columns.start: block for block in row} for row in rows]
    count = 1
    while count < width - 1:
        blocks = [row[count] for row in starts if count in row and not is_missing(row[count].text)]
        names = [
            tuple(row[column].text if column in row else "" for column in range(count)) for row in starts
        ]
        unnamed = len(names) - len({name for name in names if any(name)})
        is_grouped = sum(not name[-1] for name in names) > len(names) / 3
        is_words = sum(not block.phrases[0].is_value for block in blocks) > len(blocks) / 2
        are_results = sum("." in block.text for block in blocks) > len(blocks) / 2 and (
            len({block.text for block in blocks}) > 0.8 * len(blocks)
        )
        if not (is_words or ((unnamed > 0 or (is_grouped and count == 1)) and not are_results)):
            break
        count += 1
    has_numbers = any(
        block.phrases[0].is_value for row in rows for block in row if block.columns.start >= count
    )
    return count if has_numbers else 1


def _span_rows(
    sheet: Sheet,
    columns: Columns,
    blocks: list[Block],
    heights: list[float],
    pitch: float,
    column: int,
    labels: int,
) -> None:
    """Stretches the cells of a column over the blank rows that they belong to."""
    cells = {row: block for block in blocks if column in block.columns for row in block.rows}
    if len(cells) == len(heights):
        return
    middle, last = ((columns.lefts[index] + columns.rights[index]) / 2 for index in (column, -1))
    # Rules, wider cells and the starts of outer groups bound a span.
    walls = {row for row, block in cells.items() if len(block.columns) > 1}
    cuts = {0, len(heights), *walls, *(row + 1 for row in walls)}
    cuts |= {row + 1 for row, pair in enumerate(pairwise(heights)) if sheet.across.parts(*pair, middle)}
    if column < labels:
        outer = [block for block in blocks if block.columns.stop <= column and len(block.rows) > 1]
        cuts |= {edge for block in outer for edge in (block.rows.start, block.rows.stop)}
    for start, stop in pairwise(sorted(cuts)):
        found = [cells[row] for row in range(start, stop) if row in cells]
        if not 0 < len(found) < stop - start or any(block.text in MARKS for block in found):
            continue
        inner = pairwise(heights[start:stop])
        is_boxed = all(
            sheet.across.parts(*pair, last) or sheet.across.parts(*pair, columns.lefts[labels - 1])
            for pair in inner
        )
        if column < labels - 1 or is_boxed:
            for block in _join_wrapped(found, heights[start:stop], pitch, is_boxed):
                blocks.remove(block)
            _share_rows(found, heights, range(start, stop), pitch)
        else:
            _span_floating(found, heights, range(start, stop), pitch)


def _join_wrapped(labels: list[Block], heights: list[float], pitch: float, is_boxed: bool) -> list[Block]:
    """Joins the lines of a label that wraps beside its rows, and returns the blocks that this used up."""
    is_close = all(
        below.phrases[0].y - above.phrases[-1].y < 1.15 * pitch for above, below in pairwise(labels)
    )
    is_centred = (
        abs(labels[0].phrases[0].y + labels[-1].phrases[-1].y - heights[0] - heights[-1]) < 1.3 * pitch
    )
    if not (is_boxed or (is_close and is_centred and labels[0].y > heights[0] + 0.3 * pitch)):
        return []
    used = labels[1:]
    for block in used:
        labels[0].absorb(block)
    del labels[1:]
    return used


def _share_rows(labels: list[Block], heights: list[float], rows: range, pitch: float) -> None:
    """Shares out rows among labels that stand at the top of their rows, or at their middle."""
    from_top = [*(block.rows.start for block in labels), rows.stop]
    from_middle, miss = [rows.start], 0.0
    for block, following in zip(labels, [*labels[1:], None], strict=True):
        start = from_middle[-1]
        stops = range(block.rows.stop, following.rows.start + 1) if following else [rows.stop]
        error, stop = min((abs((heights[start] + heights[stop - 1]) / 2 - block.y), stop) for stop in stops)
        from_middle.append(stop)
        miss = max(miss, error)
    is_level = all(abs(block.phrases[0].y - heights[block.rows.start]) < 0.25 * pitch for block in labels)
    is_from_top = is_level and from_top[0] == rows.start and miss > 0.3 * pitch
    for block, (start, stop) in zip(labels, pairwise(from_top if is_from_top else from_middle), strict=True):
        block.rows = range(start, stop)


def _span_floating(cells: list[Block], heights: list[float], rows: range, pitch: float) -> None:
    """A cell that stands between two rows spans both, and as many blank rows above as below."""
    taken = {block.rows.start for block in cells}
    for block in cells:
        row = block.rows.start
        if abs(block.y - heights[row]) < 0.3 * pitch:
            continue
        other = row + (1 if block.y > heights[row] else -1)
        first, last = min(row, other), max(row, other)
        if other in taken or other not in rows:
            continue
        while all(end in rows and end not in taken for end in (first - 1, last + 1)):
            first, last = first - 1, last + 1
        block.rows = range(first, last + 1)
        taken.update(block.rows)
