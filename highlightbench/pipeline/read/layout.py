"""A sheet's text laid out on a grid."""

import re
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...table import Box
from .blocks import Block
from .body import read_body
from .boxes import bounds
from .columns import find_columns, part_crowded, part_upper_headers
from .header import count_header_lines, header_blocks
from .page import NoTableError
from .phrases import Line
from .rules import Rules, Sheet


@dataclass(frozen=True)
class Layout:
    """Blocks cover the whole grid; those of blank cells have no phrases."""

    blocks: list[Block]
    header_rows: int
    label_columns: int
    row_edges: list[int]
    column_edges: list[int]

    def is_data(self, block: Block) -> bool:
        return block.rows.start >= self.header_rows and block.columns.start >= self.label_columns

    def box(self, block: Block) -> Box:
        x, y = self.column_edges, self.row_edges
        return x[block.columns.start], y[block.rows.start], x[block.columns.stop], y[block.rows.stop]


def lay_out(sheet: Sheet, lines: list[Line]) -> Layout:
    if sum(len(line) > 1 for line in lines) < 2:
        raise NoTableError("its text does not stand in rows and columns")
    columns, lines = find_columns(sheet, lines)
    if len(columns) < 2:
        raise NoTableError("its text does not stand in columns")
    split = count_header_lines(sheet, columns, [part_crowded(sheet, columns, line, 3) for line in lines])
    # Upper headers and section headings do span columns.
    lines = [
        part_crowded(sheet, columns, line, 2)
        if index == split - 1 or (index >= split and not _is_heading(line))
        else line
        for index, line in enumerate(lines)
    ]
    for index in range(split - 1):
        lines[index] = part_upper_headers(sheet, columns, lines[index], lines[index + 1 : split])
    body = read_body(sheet, columns, lines[split:])
    header = header_blocks(sheet, columns, lines[:split], body.label_columns)
    depth = max((block.rows.stop for block in header), default=0)
    for block in body.blocks:
        block.rows = range(block.rows.start + depth, block.rows.stop + depth)
    blocks = header + body.blocks

    left, top, right, bottom = bounds(block.box for block in blocks)
    height, width = sheet.mask.shape
    first, last = _ends(sheet.down, left, right, width, 1.5 * sheet.unit)
    column_edges = [first, *map(round, columns.borders), last]
    heights = [
        np.median([block.y for block in header if block.rows.stop == row + 1]).item() for row in range(depth)
    ]
    first, last = _ends(sheet.across, top, bottom, height, sheet.unit)
    row_edges = [first, *_row_borders(sheet, blocks, sorted(heights) + body.heights), last]

    covered = {(row, column) for block in blocks for row in block.rows for column in block.columns}
    blocks += [
        Block([], range(column, column + 1), range(row, row + 1))
        for row in range(len(row_edges) - 1)
        for column in range(len(columns))
        if (row, column) not in covered
    ]
    blocks.sort(key=lambda block: (block.rows.start, block.columns.start))
    return Layout(blocks, depth, body.label_columns, row_edges, column_edges)


def _is_heading(line: Line) -> bool:
    return len(line) == 1 and len(re.findall(r"(?<![^\s$+])\d[\d.,]+", line[0].text)) < 2


def _ends(rules: Rules, low: int, high: int, size: int, reach: float) -> tuple[int, int]:
    """The table's outer edges: its frame, or a little beyond its text."""
    before, after = rules.within(low - reach, low), rules.within(high, high + reach)
    first = before[:, 1].max() if len(before) else max(low - reach / 2, 0)
    last = after[:, 0].min() if len(after) else min(high + reach / 2, size)
    return int(first), int(last)


def _row_borders(sheet: Sheet, blocks: list[Block], heights: list[float]) -> list[int]:
    lows, highs = list(heights), list(heights)
    for block in blocks:
        if len(block.rows) == 1 and len(block.phrases) > 1:
            row = block.rows.start
            highs[row], lows[row] = min(highs[row], block.phrases[0].y), max(lows[row], block.phrases[-1].y)
    borders = []
    for (above, _), (_, below) in pairwise(zip(lows, highs, strict=True)):
        rules = sheet.across.within(above, below)
        borders.append(round(rules[:, :2].mean() if len(rules) else (above + below) / 2))
    return sorted(borders)
