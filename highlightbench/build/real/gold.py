"""From a table's source and its PDF to its image and gold docgraph."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise
from random import Random
from statistics import median

from PIL import Image

from ...table import Cell, Docgraph
from .cross_check import check_markups, check_numbers, check_text, paired_cells
from .decimal_commas import read_decimal_commas
from .grid import DraftCell, Grid
from .layout import doubt_roles, lay_out
from .left_out import UnusableTable
from .markup import clear_decoration, marked_cell, read_fills
from .page import Page, Rect
from .tables import HOOKED_PACKAGES, SourceTable
from .text import read_text

# The height of the main type in pixels: 10-point type at 125 to 220 dots an inch.
EM_PIXELS = (17.5, 30.5)
_PREFERRED_SIDE_PIXELS = 1800
MAX_SIDE_PIXELS = 4000
_MARGIN_EMS = (0.4, 1.2)


@dataclass(frozen=True)
class Gold:
    """`doubts` says, by a cell's top left position, what is doubtful about it and why."""

    image: Image.Image
    graph: Docgraph
    striped: bool
    doubts: dict[tuple[int, int], dict[str, str]]
    has_decimal_commas: bool


def derive_gold(table: SourceTable, pdf: bytes) -> Gold:
    page = Page(pdf, placed=table.environment.package in HOOKED_PACKAGES)
    check_text(table, page)
    layout = lay_out(_grid(table, page))
    has_decimal_commas = read_decimal_commas(layout, table.paper_has_decimal_commas)
    grid = layout.grid
    striped = clear_decoration(grid, layout.header_rows, layout.data_rows, layout.label_columns)
    scale, crop = _frame(page, Random(table.checksum))
    xs = [round(x * scale) - crop[0] for x in _edges(grid.column_extents)]
    ys = [round(y * scale) - crop[1] for y in _edges(grid.row_extents)]
    size = (crop[2] - crop[0], crop[3] - crop[1])
    xs, ys = [min(max(x, 0), size[0]) for x in xs], [min(max(y, 0), size[1]) for y in ys]
    cells: list[Cell] = []
    for draft in grid.drafts:
        box = (xs[draft.columns.start], ys[draft.rows.start], xs[draft.columns.stop], ys[draft.rows.stop])
        cells.append(replace(marked_cell(draft), box=box))
        check_markups(draft, cells[-1])
    _check_places(grid)
    graph = Docgraph(size, layout.header_rows, layout.label_columns, tuple(cells))
    if list(graph.data_rows) != layout.data_rows:
        raise UnusableTable("its headings cannot be told from its rows")
    doubt_roles(layout, graph)
    doubts = {(draft.rows.start, draft.columns.start): draft.doubts for draft in grid.drafts if draft.doubts}
    return Gold(page.draw(scale, crop), graph, striped, doubts, has_decimal_commas)


def _grid(table: SourceTable, page: Page) -> Grid:
    rows, literal = paired_cells(table, page.rows)
    drafts, row_spans = [], {}
    for row, pairs in enumerate(rows):
        column = 0
        for source, printed in pairs:
            columns = range(column, column + printed.span)
            draft = DraftCell(
                range(row, row + 1), columns, printed.rect, printed.glyphs, printed.shapes, source=source.text
            )
            drafts.append(draft)
            row_spans[draft], column = source.row_span, columns.stop
    row_extents = [(pairs[0][1].rect.top, pairs[0][1].rect.bottom) for pairs in rows]
    grid = Grid(drafts, row_extents, _column_extents(drafts), page.rules)
    read_fills(page, grid.drafts)
    for draft in drafts:
        read_text(draft)
        if literal:
            check_numbers(draft)
    for draft, span in row_spans.items():
        if draft.filled and span != 1:
            _join_multirow(grid, draft, span)
    return grid


def _column_extents(drafts: list[DraftCell]) -> list[tuple[float, float]]:
    """A column that only merged cells cover gets an even share of them."""
    lefts: dict[int, float] = {}
    rights: dict[int, float] = {}
    for draft in sorted(drafts, key=lambda draft: len(draft.columns)):
        share = draft.rect.width / len(draft.columns)
        for offset, column in enumerate(draft.columns):
            lefts.setdefault(column, draft.rect.left + offset * share)
            rights.setdefault(column, draft.rect.left + (offset + 1) * share)
    return [(lefts[column], rights[column]) for column in sorted(lefts)]


def _join_multirow(grid: Grid, draft: DraftCell, span: int) -> None:
    """Authors also use the count to nudge text, so it yields to a neighbour's text and to a rule."""
    step, rows = (1 if span > 0 else -1), [draft.rows.start]
    while len(rows) < abs(span) and 0 <= (row := rows[-1] + step) < grid.height:
        boundary = max(row, rows[-1])
        reached = (
            draft.ink.bottom > grid.row_extents[row][0]
            if step > 0
            else draft.ink.top < grid.row_extents[row][1]
        )
        if grid.texts([row], draft.columns) or (
            grid.rule_above(boundary, draft.columns.start) and not reached
        ):
            break
        rows.append(row)
    grid.join(range(min(rows), max(rows) + 1), draft.columns)


def _edges(extents: list[tuple[float, float]]) -> list[float]:
    between = [(before[1] + after[0]) / 2 for before, after in pairwise(extents)]
    return [extents[0][0], *between, extents[-1][1]]


def _check_places(grid: Grid) -> None:
    """The eye goes by position, so each text must lie in its own cell and clear of its neighbours' text."""
    xs, ys = _edges(grid.column_extents), _edges(grid.row_extents)
    for draft in grid.texts(range(grid.height)):
        box = Rect(xs[draft.columns.start], ys[draft.rows.start], xs[draft.columns.stop], ys[draft.rows.stop])
        ink, (x, y) = draft.ink, draft.ink.centre
        if not (box.left <= x <= box.right and box.top - 1 <= y <= box.bottom + 1):
            raise UnusableTable(f"“{draft.text}” is printed outside its cell")
        beside = grid.texts(draft.rows, range(draft.columns.stop, min(draft.columns.stop + 1, grid.width)))
        below = grid.texts(range(draft.rows.stop, min(draft.rows.stop + 1, grid.height)), draft.columns)
        for other in (*beside, *below):
            if _touch(ink, other.ink) and any(
                _touch(a.ink, b.ink) for a in draft.glyphs for b in other.glyphs
            ):
                raise UnusableTable(f"“{draft.text}” runs into “{other.text}”")


def _touch(first: Rect, second: Rect) -> bool:
    across = min(first.right, second.right) - max(first.left, second.left)
    return across > -0.8 and min(first.bottom, second.bottom) - max(first.top, second.top) > 0.5


def _frame(page: Page, rng: Random) -> tuple[float, tuple[int, int, int, int]]:
    """The pixels a point, and the part of the page to draw. Large tables get the lower resolutions."""
    extent, em = page.extent(), median(glyph.size for glyph in page.glyphs)
    side_ems = max(extent.width, extent.height) / em
    finest = min(EM_PIXELS[1], max(EM_PIXELS[0], _PREFERRED_SIDE_PIXELS / side_ems))
    scale, margin = rng.uniform(EM_PIXELS[0], finest) / em, rng.uniform(*_MARGIN_EMS) * em
    if side_ems * em * scale > MAX_SIDE_PIXELS:
        raise UnusableTable(f"a legible image of it would be over {MAX_SIDE_PIXELS:,} pixels wide or tall")
    left, top = (math.floor((side - margin) * scale) for side in extent[:2])
    right, bottom = (math.ceil((side + margin) * scale) for side in extent[2:])
    return scale, (left, top, right, bottom)
