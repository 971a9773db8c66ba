"""Marks an invented table up for the questions planned on it. Each subtask says how, with these tools."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..table import Cell, Filter, Unanswerable
from .draw import Draw
from .slots import Slots


@dataclass(frozen=True)
class Needs:
    """What a question requires of the table that is invented for it."""

    arrows: bool = False
    gaps: bool = False
    groups: bool = False
    one_label_column: bool = False
    # A small, flat table in which larger is better everywhere.
    small: bool = False

    def __or__(self, other: "Needs") -> "Needs":
        return Needs(**{name: needed or vars(other)[name] for name, needed in vars(self).items()})


@dataclass(frozen=True)
class PlannedQuestion:
    """A question before its table exists: the markups that it names, where they sit, and a yes or no."""

    subtask: str
    kinds: tuple[str, ...] = ()
    region: str = "data"
    truth: bool = True


@dataclass
class Staging:
    """A table in the course of being marked up."""

    draw: Draw
    planned: Sequence[PlannedQuestion]
    # For each markup, the colours or directions in general use, and one that is kept for an anchor.
    values: dict[str, list[str]]
    spare_values: dict[str, str]
    marks: dict[Cell, dict[str, Any]] = field(default_factory=lambda: defaultdict(dict))
    # The columns in which a markup is already just as some question needs it.
    reserved: dict[str, set[int]] = field(default_factory=lambda: defaultdict(set))

    def put(self, cells: Iterable[Cell], kind: str, value: str | None = None) -> Filter:
        value = value or (self.draw.pick(self.values[kind]) if kind in self.values else None)
        for cell in cells:
            self.marks[cell][kind] = value or True
        return Filter(kind, value)

    def perhaps_named(self, mark: Filter) -> Filter:
        """The test for a markup, now with its colour or direction and now without."""
        return mark if self.draw.chance(0.6) else Filter(mark.test)

    def free_columns(self, kinds: Iterable[str]) -> list[int]:
        taken = {column for kind in kinds for column in self.reserved[kind]}
        return [column for column in self.draw.graph.data_columns if column not in taken]

    def reserve_column(self, kind: str) -> int:
        column = self.draw.pick(self.free_columns([kind]))
        self.reserved[kind].add(column)
        return column

    def scattered(self, columns: Sequence[int], count: int) -> list[Cell]:
        graph = self.draw.graph
        cells = [cell for cell in graph.block(graph.data_rows, columns) if not cell.missing]
        if not cells:
            raise Unanswerable("no column is free")
        return self.draw.rng.sample(cells, min(count, len(cells) // 2))

    def best_first(self, column: int, order: str = "best") -> list[Cell]:
        ascending = order == "smallest" or (
            order == "best" and self.draw.graph.header_arrow(column) == "down"
        )
        cells = (cell for cell in self.draw.column_cells(column) if not cell.missing)
        return sorted(cells, key=lambda cell: cell.number or 0, reverse=not ascending)

    def decorate(self, kind: str) -> None:
        """Mark the free columns as authors do, though half of the "winners" are not."""
        draw, graph = self.draw, self.draw.graph
        free = self.free_columns([kind])
        pattern = draw.pick(["winners", "winners", "scatter", *["row", "column"] * (kind == "highlight")])
        if not free:
            return
        if pattern == "row" and not self.reserved[kind]:
            columns = range(graph.label_columns - 1, graph.column_count)
            self.put(graph.block([draw.pick(graph.data_rows)], columns), kind)
        elif pattern == "column":
            self.put(draw.column_cells(draw.pick(free)), kind)
        elif pattern == "winners":
            for column in draw.rng.sample(free, draw.rng.randint((len(free) + 1) // 2, len(free))):
                ranked = self.best_first(column)
                self.put([ranked[0] if draw.chance(0.45) else draw.pick(ranked[1:])], kind)
        else:
            for cell in self.scattered(free, draw.rng.randint(2, 9)):
                self.put([cell], kind)


def stage_subset(staging: Staging, question: PlannedQuestion) -> Slots:
    """Several marked cells in a column, whose best cell is mostly left out as a distractor."""
    draw, kind = staging.draw, question.kinds[0]
    column = staging.reserve_column(kind)
    ranked = staging.best_first(column)
    pool = ranked[1:] if draw.chance(0.8) else ranked
    count = min(draw.pick([2, 3, 3, 4, 4, 5, 6]), len(pool), len(ranked) - 1)
    mark = staging.put(draw.rng.sample(pool, count), kind)
    return Slots(column=column, marks=(staging.perhaps_named(mark),))


def stage_region(staging: Staging, question: PlannedQuestion) -> Slots:
    """The markup for a question about a whole region, added where the region lacks it."""
    draw, graph, kind = staging.draw, staging.draw.graph, question.kinds[0]
    if question.region != "data" and kind != "arrow":
        rows, columns = (graph.data_rows, [0])
        if question.region == "header":
            rows, columns = ((graph.header_rows - 1,), list(graph.data_columns))
        cells = graph.block(rows, columns)
        staging.put(draw.rng.sample(cells, draw.rng.randint(1, min(4, len(cells) - 1))), kind)
    elif question.region == "header":
        return Slots(region="header", marks=(Filter("arrow", graph.header_arrow(draw.column())),))
    elif len(question.kinds) > 1:
        cells = staging.scattered(staging.free_columns(question.kinds), draw.rng.randint(1, 4))
        for each in question.kinds:
            staging.put(cells, each)
        return Slots(marks=tuple(map(Filter, question.kinds)))
    marks = staging.marks
    value = draw.pick(marks[c][kind] for c in draw.region_cells(question.region) if kind in marks.get(c, ()))
    mark = Filter(kind, value if isinstance(value, str) else None)
    return Slots(region=question.region, marks=(staging.perhaps_named(mark),))
