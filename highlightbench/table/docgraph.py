"""The docgraph: a table's cells, with their spans, boxes and markups (the paper's z)."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from decimal import Decimal
from functools import cached_property
from operator import attrgetter
from typing import Any

from ..errors import InputError
from .markups import GRADE_KINDS, MARKUP_KINDS, MARKUPS
from .values import is_missing, plain_number

LEVEL_JOINER = " / "
MAX_GRID_POSITIONS = 250_000

Box = tuple[int, int, int, int]


@dataclass(frozen=True)
class Cell:
    """One cell. `row` and `column` count from 0 over the whole grid; `box` is left, top, right, bottom."""

    row: int
    column: int
    row_span: int = 1
    column_span: int = 1
    text: str = ""
    box: Box = (0, 0, 0, 0)
    bold: bool = False
    underline: bool = False
    highlight: str | None = None
    color: str | None = None
    arrow: str | None = None
    # Graded marks, from 1 for the lightest in the table. They are 0 where the table has no such steps.
    shade: int = 0
    weight: int = 0
    # A footnote mark, which is no part of the text.
    note: str = ""
    # Whether the reader was unsure of the text.
    doubtful: bool = False

    def grade(self, name: str) -> int:
        """The step of its `shade` or `weight`. With no step, 1 if it is highlighted or bold, else 0."""
        return getattr(self, name) or int(bool(getattr(self, GRADE_KINDS[name].markup)))

    @property
    def rows(self) -> range:
        return range(self.row, self.row + self.row_span)

    @property
    def columns(self) -> range:
        return range(self.column, self.column + self.column_span)

    @property
    def merged(self) -> bool:
        return self.row_span > 1 or self.column_span > 1

    @property
    def missing(self) -> bool:
        return is_missing(self.text)

    @property
    def marked(self) -> bool:
        return any(_markups_of(self))

    @property
    def number(self) -> Decimal | None:
        return plain_number(self.text)

    @property
    def value(self) -> str | None:
        """The cell as an answer gives it: None if missing, `84.6` for `84.6 ± 0.2`, else its text."""
        number = self.number
        if number is not None:
            return f"{number:f}"
        return None if self.missing else self.text


_markups_of = attrgetter(*MARKUPS)
_CELL_FIELDS = tuple(field.name for field in fields(Cell))
# JSON always holds the fields up to `arrow`. It holds later ones only where they are set.
_LATER_FIELDS = frozenset(_CELL_FIELDS[_CELL_FIELDS.index("arrow") + 1 :])


@dataclass(frozen=True)
class Docgraph:
    """A table. Grid positions that no cell covers are blank."""

    size: tuple[int, int]
    header_rows: int
    label_columns: int
    cells: tuple[Cell, ...]
    caption: str = ""

    def __post_init__(self) -> None:
        if not self.cells:
            raise InputError("a docgraph needs at least one cell")
        if not isinstance(self.caption, str):
            raise InputError(f"a caption must be a string, not {self.caption!r}")
        for cell in self.cells:
            if not (isinstance(cell.text, str) and isinstance(cell.note, str)):
                raise InputError(f"a cell's text must be a string: {cell}")
            if cell.shade < 0 or cell.weight < 0:
                raise InputError(f"a shade or a weight is a step of 0 or more: {cell}")
            if cell.row < 0 or cell.column < 0 or cell.row_span < 1 or cell.column_span < 1:
                raise InputError(f"a cell has a negative position or an empty span: {cell}")
        for name, values in _VALUES.items():
            if found := [value for value in map(attrgetter(name), self.cells) if value not in values]:
                raise InputError(f"a cell's {name} is one of {values}, not {found[0]!r}")
        if self.row_count * self.column_count > MAX_GRID_POSITIONS:
            raise InputError(f"a table may have at most {MAX_GRID_POSITIONS:,} grid positions")
        if not (0 <= self.header_rows <= self.row_count and 0 <= self.label_columns <= self.column_count):
            raise InputError("header_rows and label_columns must lie within the grid")
        self._grid  # noqa: B018 (building it finds overlaps)

    @cached_property
    def row_count(self) -> int:
        return max(cell.row + cell.row_span for cell in self.cells)

    @cached_property
    def column_count(self) -> int:
        return max(cell.column + cell.column_span for cell in self.cells)

    @cached_property
    def _grid(self) -> dict[tuple[int, int], Cell]:
        grid: dict[tuple[int, int], Cell] = {}
        for cell in self.cells:
            for row in cell.rows:
                for column in cell.columns:
                    if (row, column) in grid:
                        raise InputError(f"two cells cover row {row}, column {column}")
                    grid[row, column] = cell
        return grid

    def at(self, row: int, column: int) -> Cell:
        """The cell that covers a grid position."""
        return self._grid.get((row, column)) or Cell(row, column)

    def block(self, rows: Iterable[int], columns: Iterable[int]) -> list[Cell]:
        """The cells that cover these rows and columns, row by row, a merged cell once."""
        columns = tuple(columns)
        cells = (self.at(row, column) for row in rows for column in columns)
        return list({(cell.row, cell.column): cell for cell in cells}.values())

    @cached_property
    def sections(self) -> dict[int, Cell]:
        """The heading of each section row: a body row with one text, in the labels or across the data."""
        headings = {}
        for row in range(self.header_rows, self.row_count):
            filled = [cell for cell in self.block([row], range(self.column_count)) if cell.text]
            if len(filled) == 1 and filled[0].row_span == 1:
                cell = filled[0]
                across = cell.column_span >= max(2, len(self.data_columns)) and cell.number is None
                if cell.column < self.label_columns or across:
                    headings[row] = cell
        return headings

    @cached_property
    def data_rows(self) -> tuple[int, ...]:
        return tuple(row for row in range(self.header_rows, self.row_count) if row not in self.sections)

    @cached_property
    def data_columns(self) -> tuple[int, ...]:
        return tuple(range(self.label_columns, self.column_count))

    @cached_property
    def data_cells(self) -> tuple[Cell, ...]:
        return tuple(self.block(self.data_rows, self.data_columns))

    def header_cells(self, column: int) -> list[Cell]:
        """The headers above a column, from the outside in."""
        return [cell for cell in self.block(range(self.header_rows), [column]) if cell.text or cell.arrow]

    def label_cells(self, row: int) -> list[Cell]:
        """The labels beside a row, from the outside in."""
        return [cell for cell in self.block([row], range(self.label_columns)) if cell.text]

    def section_of(self, row: int) -> str | None:
        above = [start for start in self.sections if start < row]
        return self.sections[above[-1]].text if above else None

    @cached_property
    def column_levels(self) -> dict[int, tuple[str, ...]]:
        return {
            column: tuple(cell.text for cell in self.header_cells(column) if cell.text)
            for column in self.data_columns
        }

    @cached_property
    def sections_in_labels(self) -> bool:
        """Whether rows need their section's heading as an outer level, as their own labels repeat."""
        own_labels = {tuple(cell.text for cell in self.label_cells(row)) for row in self.data_rows}
        return bool(self.sections) and len(own_labels) < len(self.data_rows)

    @cached_property
    def row_levels(self) -> dict[int, tuple[str, ...]]:
        levels = {}
        for row in self.data_rows:
            section = self.section_of(row) if self.sections_in_labels else None
            levels[row] = (*([section] if section else []), *(cell.text for cell in self.label_cells(row)))
        return levels

    @cached_property
    def column_labels(self) -> dict[int, str]:
        """Each data column's label, its levels joined from the outside in: `COCO / AP`."""
        return {column: LEVEL_JOINER.join(levels) for column, levels in self.column_levels.items()}

    @cached_property
    def row_labels(self) -> dict[int, str]:
        return {row: LEVEL_JOINER.join(levels) for row, levels in self.row_levels.items()}

    @cached_property
    def groups(self) -> dict[str, tuple[int, ...]]:
        """The data rows under each section heading and beside each outermost label of several."""
        groups: dict[str, list[int]] = {}
        for row in self.data_rows:
            labels = self.label_cells(row)
            outer = labels[0].text if len(labels) > 1 and labels[0].column == 0 else None
            for name in dict.fromkeys([self.section_of(row), outer]):
                if name:
                    groups.setdefault(name, []).append(row)
        return {name: tuple(rows) for name, rows in groups.items()}

    def header_arrow(self, column: int) -> str | None:
        """Which direction is better in a column, by its innermost header that has an arrow."""
        return next((cell.arrow for cell in reversed(self.header_cells(column)) if cell.arrow), None)

    def with_marks(self, marks: Mapping[Cell, Mapping[str, Any]]) -> "Docgraph":
        """The table with some fields of some cells changed."""
        changed = {(cell.row, cell.column): replace(cell, **fields) for cell, fields in marks.items()}
        return replace(self, cells=tuple(changed.get((cell.row, cell.column), cell) for cell in self.cells))

    def unmarked(self) -> "Docgraph":
        """The table with no markup and no graded mark."""
        absent = {name: kind.absent for name, kind in MARKUP_KINDS.items()} | dict.fromkeys(GRADE_KINDS, 0)
        return self.with_marks(dict.fromkeys(self.cells, absent))

    def to_dict(self) -> dict[str, Any]:
        return {
            "size": list(self.size),
            "header_rows": self.header_rows,
            "label_columns": self.label_columns,
            "cells": [
                {name: v for name in _CELL_FIELDS if (v := getattr(cell, name)) or name not in _LATER_FIELDS}
                | {"box": list(cell.box)}
                for cell in self.cells
            ],
        } | ({"caption": self.caption} if self.caption else {})

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), ensure_ascii=False, separators=(",", ":"))

    @classmethod
    def from_dict(cls, graph: Mapping[str, Any]) -> "Docgraph":
        try:
            cells = tuple(
                Cell(**{**cell, "box": tuple(cell.get("box", Cell.box))}) for cell in graph["cells"]
            )
            layout = tuple(graph["size"]), graph["header_rows"], graph["label_columns"]
            return cls(*layout, cells, graph.get("caption", ""))
        except (KeyError, TypeError, AttributeError) as error:
            raise InputError(f"not a docgraph: {error!r}") from error

    @classmethod
    def from_json(cls, text: str) -> "Docgraph":
        try:
            graph = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"not a docgraph: {error}") from error
        return cls.from_dict(graph)


_VALUES = {name: (None, *kind.values) for name, kind in MARKUP_KINDS.items() if kind.values}
