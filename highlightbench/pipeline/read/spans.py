"""Cells that stand beside several rows."""

import re
from dataclasses import dataclass
from itertools import pairwise, starmap

import numpy as np

from ...table.values import is_missing
from .blocks import Block, hull
from .columns import Columns
from .phrases import MARKS
from .rules import Sheet


@dataclass(frozen=True)
class Spanner:
    """Changes `blocks` in place. `heights` are the rows', and `pitch` is the usual step between them."""

    sheet: Sheet
    columns: Columns
    blocks: list[Block]
    heights: list[float]
    pitch: float

    def span(self, column: int, names_groups: bool) -> None:
        """Stretches the cells of a column over the blank rows that they belong to."""
        if names_groups:
            self._join_remarks(column)
        cells = self._cells(column)
        if len(cells) == len(self.heights) and not names_groups:
            return
        bands = self._bands(column, cells)
        is_banded = len(bands) > 1
        bands = {rows: found for rows, found in bands.items() if found and len(rows) > 1}
        if len(bands) > 1 and all(self._is_centred(found, rows) for rows, found in bands.items()):
            names_groups = True
        elif any(block.text in MARKS for block in cells.values()):
            # A blank under a tick is no tick.
            for rows, found in bands.items():
                _span_floating(found, self.heights, rows, self.pitch)
            return
        has_label_a_band = sum(len(found) == 1 for found in bands.values()) >= len(bands) / 2
        for rows, found in bands.items():
            heights = self.heights[rows.start : rows.stop]
            is_boxed = all(any(self._parted(pair, other) for other in (0, -1)) for pair in pairwise(heights))
            is_boxed &= len(found) < len(rows) and (names_groups or self._has_one_fill(column, heights))
            # A number may be in the middle by chance, where the other results are missing.
            is_shared = is_banded and self._is_centred(found, rows) and not found[0].phrases[0].is_value
            if not (names_groups or is_boxed or is_shared):
                _span_floating(found, self.heights, rows, self.pitch)
                continue
            if is_boxed or _is_one_label(found, heights, self.pitch, has_label_a_band):
                for block in found[1:]:
                    found[0].absorb(block)
                    self.blocks.remove(block)
                del found[1:]
            _share_rows(found, self.heights, rows, self.pitch)

    def span_floating(self, column: int) -> None:
        """Stretches only the cells that stand between two rows, or each at the middle of its band."""
        bands = self._bands(column, self._cells(column))
        are_centred = len(bands) > 1 and all(self._is_centred(found, rows) for rows, found in bands.items())
        for rows, found in bands.items():
            if are_centred:
                found[0].rows = rows
            elif len(found) > max(2, len(rows) / 2):
                _span_floating(found, self.heights, rows, self.pitch)

    def _join_remarks(self, column: int) -> None:
        """A text in brackets under a group's label is its second line."""
        cells = self._cells(column)
        for row, pair in enumerate(pairwise(self.heights)):
            above, below = cells.get(row), cells.get(row + 1)
            if not (above and below) or above.columns != below.columns or self._parted(pair, column):
                continue
            if re.fullmatch(r"\([^()]{3,}\)", below.text) and "(" not in above.text:
                above.absorb(below)
                above.rows = hull(above.rows, below.rows)
                self.blocks.remove(below)

    def _cells(self, column: int) -> dict[int, Block]:
        return {row: block for block in self.blocks if column in block.columns for row in block.rows}

    def _is_centred(self, cells: list[Block], rows: range) -> bool:
        return len(cells) == 1 and self._is_in_middle(cells, rows)

    def _is_in_middle(self, cells: list[Block], rows: range) -> bool:
        miss = (cells[0].y + cells[-1].y - self.heights[rows[0]] - self.heights[rows[-1]]) / 2
        return abs(miss) < 0.3 * self.pitch

    def _has_one_fill(self, column: int, heights: list[float]) -> bool:
        """A spreadsheet draws no lines around a filled cell, which is no sign that it is merged."""
        left, right, reach = self.columns.lefts[column], self.columns.rights[column], self.sheet.unit / 2
        fills = [self.sheet.page.fill((left, round(y - reach), right, round(y + reach))) for y in heights]
        return bool(np.ptp(fills, axis=0).max() < 10)

    def _parted(self, heights: tuple[float, float], column: int) -> bool:
        return self.sheet.across.parts(
            *heights, (self.columns.lefts[column] + self.columns.rights[column]) / 2
        )

    def _bands(self, column: int, cells: dict[int, Block]) -> dict[range, list[Block]]:
        """The runs of rows between rules, wider cells and the ends of outer groups, with their cells."""
        walls = {row for row, block in cells.items() if len(block.columns) > 1}
        cuts = {0, len(self.heights), *walls, *(row + 1 for row in walls)}
        cuts |= {row + 1 for row, pair in enumerate(pairwise(self.heights)) if self._parted(pair, column)}
        outer = [block for block in self.blocks if block.columns.stop <= column and len(block.rows) > 1]
        edges = {edge for block in outer for edge in (block.rows.start, block.rows.stop)}
        # A rule that leaves out this column alone shows that its cell goes on.
        passed = {
            row + 1
            for row, pair in enumerate(pairwise(self.heights))
            if 0 < column < len(self.columns) - 1
            and self._parted(pair, column - 1)
            and self._parted(pair, column + 1)
        }
        cuts |= edges - passed
        # Rules that begin after this column end its groups too, if each has its label in the middle.
        following = min(column + 1, len(self.columns) - 1)
        ruled = {row + 1 for row, pair in enumerate(pairwise(self.heights)) if self._parted(pair, following)}
        coarse, fine = (
            {
                rows: list(dict.fromkeys(cells[row] for row in rows if row in cells))
                for rows in starmap(range, pairwise(sorted(ends)))
            }
            for ends in (cuts, cuts | ruled)
        )
        are_groups = all(
            len(rows) > 1 and self._is_in_middle(found, rows) if found else len(rows) == 1
            for rows, found in fine.items()
        )
        return fine if are_groups else coarse


def _is_one_label(labels: list[Block], heights: list[float], pitch: float, has_label_a_band: bool) -> bool:
    """Whether some texts are the lines of one label that wraps beside its rows."""
    if any(is_missing(label.text) for label in labels):
        return False
    reach = pitch * (1.6 if has_label_a_band else 1.15)
    if any(below.phrases[0].y - above.phrases[-1].y > reach for above, below in pairwise(labels)):
        return False
    top, bottom = labels[0].phrases[0].y, labels[-1].phrases[-1].y
    is_centred = abs(top + bottom - heights[0] - heights[-1]) < 1.3 * pitch and top > heights[0] + 0.3 * pitch
    runs_on = all(above.text[-1] == "-" or below.text[0].islower() for above, below in pairwise(labels))
    is_broken = any(label.text[-1] == "-" for label in labels[:-1])
    # Labels of their own would close their brackets, and be as far apart as their rows are.
    is_open = any(label.text.count("(") > label.text.count(")") for label in labels[:-1])
    is_tight = len(labels) == len(heights) and labels[-1].y - labels[0].y < 0.8 * (heights[-1] - heights[0])
    return (
        is_centred
        or is_tight
        or (is_open and labels[-1].text.count("(") < labels[-1].text.count(")"))
        or (runs_on and is_broken)
        or (has_label_a_band and (runs_on or len(labels) < len(heights)))
    )


def _share_rows(labels: list[Block], heights: list[float], rows: range, pitch: float) -> None:
    """Shares out rows among labels that stand at the top of their rows, or at their middle."""
    from_top = [*(block.rows.start for block in labels), rows.stop]
    from_middle = [rows.start]
    for block, following in zip(labels, [*labels[1:], None], strict=True):
        start = from_middle[-1]
        stops = range(block.rows.stop, following.rows.start + 1) if following else [rows.stop]
        misses = {stop: abs((heights[start] + heights[stop - 1]) / 2 - block.y) for stop in stops}
        from_middle.append(min(misses, key=misses.__getitem__))
    is_level = all(abs(block.phrases[0].y - heights[block.rows.start]) < 0.25 * pitch for block in labels)
    is_from_top = is_level and from_top[0] == rows.start
    for block, (start, stop) in zip(labels, pairwise(from_top if is_from_top else from_middle), strict=True):
        block.rows = range(start, stop)


def _span_floating(cells: list[Block], heights: list[float], rows: range, pitch: float) -> None:
    """A cell that stands between two rows spans both, and as many blank rows above as below."""
    taken = {row for block in cells for row in block.rows}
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
