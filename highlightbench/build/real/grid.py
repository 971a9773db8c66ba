"""The working form of a table between the PDF and the docgraph: cells that can still be joined."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from ...table.values import is_missing, leading_number
from .page import RGB, Glyph, Rect, Shape

# Besides the markups, what can be doubtful about a cell.
TEXT = "text"
SPELLING = "spelling"
COLOR_NAME = "color_name"


@dataclass(eq=False)
class DraftCell:
    """A cell that may still be joined with others. `doubts` gives the reason for each unclear aspect."""

    rows: range
    columns: range
    rect: Rect
    glyphs: list[Glyph] = field(default_factory=list)
    shapes: list[Shape] = field(default_factory=list)
    text: str = ""
    source: str = ""
    fill: RGB | None = None
    doubts: dict[str, str] = field(default_factory=dict)

    @property
    def filled(self) -> bool:
        return bool(self.glyphs)

    @property
    def numeric(self) -> bool:
        """Whether it starts with a number and is mostly one: `84.6`, `86M`, `90.4/88.4`, but not `5-shot`."""
        text = self.text.lstrip("(↑↓*†±≤≥∼≈ ")
        return leading_number(text) is not None and sum(map(str.isalpha, text)) <= sum(map(str.isdigit, text))

    @property
    def wordy(self) -> bool:
        return self.filled and not self.numeric and not is_missing(self.text)

    @property
    def ink(self) -> Rect:
        return Rect.around([glyph.ink for glyph in self.glyphs])


class Grid:
    """Draft cells that tile the table, with each row's and column's extent in points."""

    def __init__(
        self,
        drafts: Iterable[DraftCell],
        row_extents: Sequence[tuple[float, float]],
        column_extents: Sequence[tuple[float, float]],
        rules: Sequence[Shape],
    ) -> None:
        self.row_extents, self.column_extents, self.rules = list(row_extents), list(column_extents), rules
        self.height, self.width = len(row_extents), len(column_extents)
        self._at = {
            (row, column): draft for draft in drafts for row in draft.rows for column in draft.columns
        }
        self._rules_above: dict[int, list[Rect]] = {}
        for row, (top, bottom) in enumerate(row_extents):
            for column, (left, right) in enumerate(column_extents):
                if (row, column) not in self._at:
                    rect = Rect(left, top, right, bottom)
                    self._at[row, column] = DraftCell(range(row, row + 1), range(column, column + 1), rect)

    def at(self, row: int, column: int) -> DraftCell:
        return self._at[row, column]

    def block(self, rows: Iterable[int], columns: Iterable[int]) -> list[DraftCell]:
        columns = tuple(columns)
        return list(dict.fromkeys(self._at[row, column] for row in rows for column in columns))

    def texts(self, rows: Iterable[int], columns: Iterable[int] | None = None) -> list[DraftCell]:
        """The cells that hold text in some rows, and in some columns or all."""
        return [
            draft
            for draft in self.block(rows, range(self.width) if columns is None else columns)
            if draft.filled
        ]

    @property
    def drafts(self) -> list[DraftCell]:
        return self.block(range(self.height), range(self.width))

    def join(self, rows: range, columns: range, separator: str = " ") -> DraftCell | None:
        """Makes one cell of a rectangle, unless a cell sticks out of it."""
        parts = self.block(rows, columns)
        if not all(_within(part.rows, rows) and _within(part.columns, columns) for part in parts):
            return None
        joined = DraftCell(rows, columns, Rect.around([part.rect for part in parts]))
        joined.text = separator.join(part.text for part in parts if part.text)
        joined.source = " ".join(part.source for part in parts)
        joined.fill = next((part for part in parts if part.filled), parts[0]).fill
        for part in parts:
            joined.glyphs += part.glyphs
            joined.shapes += part.shapes
            joined.doubts |= part.doubts
        if len({part.fill for part in parts}) > 1:
            joined.doubts["highlight"] = "only part of the cell has a background"
        self._at.update({(row, column): joined for row in rows for column in columns})
        return joined

    def rule_above(self, row: int, column: int) -> Rect | None:
        """A horizontal rule between a row and the one before, that crosses a column."""
        if row not in self._rules_above:
            upper, lower = self.row_extents[row - 1][1], self.row_extents[row][0]
            self._rules_above[row] = [
                rule.rect
                for rule in self.rules
                if upper - 1 <= rule.rect.centre[1] <= lower + 1 and rule.rect.width > rule.rect.height
                if min(rule.rgb) < 230 and rule.rect.height < 2.5
            ]
        left, right = self.column_extents[column]
        overlaps = {rule: min(right, rule.right) - max(left, rule.left) for rule in self._rules_above[row]}
        covered = sum(max(0, overlap) for overlap in overlaps.values())
        return max(overlaps, key=overlaps.__getitem__) if covered > 0.3 * (right - left) > 0 else None

    def ruled_above(self, row: int) -> bool:
        """Whether a rule crosses the whole table above a row."""
        return all(self.rule_above(row, column) for column in range(self.width))

    def rule_follows(self, row: int) -> bool:
        return row + 1 < self.height and any(self.rule_above(row + 1, column) for column in range(self.width))

    def without_spacers(self) -> "Grid":
        """The grid without the rows and columns that no text needs."""
        texts = self.texts(range(self.height))
        rows, columns = _needed([draft.rows for draft in texts]), _needed([draft.columns for draft in texts])
        row_extents = [self.row_extents[row] for row in rows]
        for draft in texts:  # A spacer that one text reaches into is part of that text's last row.
            last = bisect_left(rows, draft.rows.stop) - 1
            top, bottom = row_extents[last]
            row_extents[last] = (top, max(bottom, self.row_extents[draft.rows[-1]][1]))
        drafts = self.drafts
        for draft in drafts:
            draft.rows, draft.columns = _renumber(draft.rows, rows), _renumber(draft.columns, columns)
        return Grid(drafts, row_extents, [self.column_extents[column] for column in columns], self.rules)


def reads_as_scale(numbers: list[DraftCell]) -> bool:
    """Whether numbers are settings, as 0.1, 0.5, 1.0, rather than results: they repeat or run in order."""
    distinct = list(dict.fromkeys(leading_number(draft.text) or Decimal() for draft in numbers))
    return sorted(distinct) in (distinct, distinct[::-1]) or 2 * len(distinct) <= len(numbers)


def _within(inner: range, outer: range) -> bool:
    return outer.start <= inner.start and inner.stop <= outer.stop


def _needed(spans: list[range]) -> list[int]:
    """The fewest positions that leave each span at least one, narrow spans choosing first."""
    needed: set[int] = set()
    for span in sorted(spans, key=len):
        if needed.isdisjoint(span):
            needed.add(span.start)
    return sorted(needed)


def _renumber(span: range, kept: list[int]) -> range:
    return range(bisect_left(kept, span.start), bisect_left(kept, span.stop))
