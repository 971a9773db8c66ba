"""Random choices of rows, columns and markups from a table, for proposing a question about it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from random import Random
from typing import TypeVar

from ..table import MARKUPS, Cell, Docgraph, Filter, Unanswerable, has_markup
from .slots import Slots

T = TypeVar("T")


@dataclass(frozen=True)
class Draw:
    """Draws slots from a table. Whatever `hint` fills is kept, as the table was marked up for it.

    A draw may be ill-posed: the poser runs and checks it. One that cannot be made raises `Unanswerable`.
    """

    graph: Docgraph
    rng: Random
    hint: Slots | None = None
    # The answer that a yes/no question should have.
    truth: bool = True
    # `table` or `column`, where a question that could be about either must be about that one.
    scope: str | None = None

    def pick(self, options: Iterable[T]) -> T:
        options = list(options)
        if not options:
            raise Unanswerable("the table has nothing to ask this about")
        return self.rng.choice(options)

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def column(self) -> int:
        labels = self.graph.column_labels
        wanted = self.hint.column if self.hint else None
        return self.pick(column for column, label in labels.items() if wanted in (None, column, label))

    def column_cells(self, column: int) -> list[Cell]:
        return self.graph.block(self.graph.data_rows, [column])

    def numbers(self, cells: Iterable[Cell]) -> list[Decimal]:
        return sorted(cell.number for cell in cells if cell.number is not None)

    def numeric_cell(self) -> Cell:
        return self.pick(cell for cell in self.graph.data_cells if cell.number is not None)

    def order(self) -> str:
        return (self.hint and self.hint.order) or self.pick(["largest", "smallest"])

    def region(self, other: str) -> str:
        """Data cells, or now and then the `other` region."""
        if self.hint:
            return self.hint.region
        return other if self.chance(0.12) else "data"

    def region_cells(self, region: str) -> Sequence[Cell]:
        graph = self.graph
        if region == "header":
            return graph.block(range(graph.header_rows), graph.data_columns)
        if region == "label":
            return graph.block(graph.data_rows, range(graph.label_columns))
        return graph.data_cells

    def marks(
        self, cells: Iterable[Cell], kinds: Sequence[str] = MARKUPS, named: float = 0.5
    ) -> tuple[Filter, ...]:
        """A markup that one of the cells has, with its colour or direction in a `named` share of draws."""
        if self.hint:
            return self.hint.marks
        found = dict.fromkeys(
            (kind, getattr(cell, kind)) for cell in cells for kind in kinds if getattr(cell, kind)
        )
        kind = self.pick(dict.fromkeys(kind for kind, _ in found))
        value = self.pick(value for other, value in found if other == kind)
        return (Filter(kind, value if isinstance(value, str) and self.chance(named) else None),)

    def kinds(self, cells: Sequence[Cell]) -> list[str]:
        """The markups that some of the cells have."""
        return [kind for kind in MARKUPS if any(getattr(cell, kind) for cell in cells)]

    def optional_marks(self, cells: Sequence[Cell]) -> tuple[Filter, ...]:
        """As `marks`, for a question that is as often asked of all the cells."""
        return self.marks(cells) if self.hint or (self.chance(0.7) and any(c.marked for c in cells)) else ()

    def marked(self, cells: Iterable[Cell], marks: Sequence[Filter]) -> list[Cell]:
        return [cell for cell in cells if all(has_markup(cell, mark) for mark in marks)]

    def name(self, cell: Cell) -> Slots:
        """The slots that name a data cell."""
        return Slots(rows=(self.graph.row_labels[cell.row],), column=self.graph.column_labels[cell.column])

    def one_marked_cell(self, slots: Slots) -> Slots:
        """The slots, kept to a row or column unless only one cell of the table has their marks."""
        alone = len(self.marked(self.graph.data_cells, slots.marks)) == 1
        return slots if alone else self.narrowed(slots, most=1)

    def narrowed(self, slots: Slots, most: int) -> Slots:
        """The slots, kept to a row or column of a marked cell now and then, and always past `most` cells."""
        marked = self.marked(self.region_cells(slots.region), slots.marks)
        if self.scope == "column":
            return replace(slots, column=self.name(self.pick(marked)).column)
        if self.scope == "table" or slots.region != "data" or (len(marked) <= most and self.chance(0.8)):
            return slots
        cell = self.name(self.pick(marked))
        return replace(slots, rows=cell.rows) if self.chance(0.35) else replace(slots, column=cell.column)
