"""Marks a table up for the questions planned on it: their targets, distractors and anchors."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from random import Random

from ...subtasks import Slots
from ...subtasks.draw import Draw
from ...table import ARROWS, Cell, Docgraph, Filter, Unanswerable
from ..pose import Request
from .palette import choose_shades


@dataclass(frozen=True)
class Order:
    """A question planned before its table exists: its subtask, the markups it names, and where they sit."""

    subtask: str
    kinds: tuple[str, ...] = ()
    region: str = "data"
    truth: bool = True


def stage(
    graph: Docgraph, orders: Sequence[Order], kinds: Sequence[str], rng: Random
) -> tuple[Docgraph, list[Request]]:
    """The table with its markups, and a request for each order. Raises `Unanswerable` if they do not fit."""
    anchored = [order.kinds[0] for order in orders if order.subtask == "color_anchor_retrieval"]
    sheet = _Sheet(Draw(graph, rng), choose_shades(rng, kinds, anchored) | {"arrow": list(ARROWS)})
    anchor_shades = {kind: sheet.shades[kind].pop() for kind in anchored}
    hints: dict[Order, Slots] = {}
    # Questions that reserve cells go first; then the rest of the table is marked around them.
    for order in orders:
        if not order.kinds:
            hints[order] = Slots()
        elif order.subtask == "color_anchor_retrieval":
            hints[order] = sheet.color_anchor(order.kinds[0], anchor_shades[order.kinds[0]])
        elif order.subtask == "marker_anchor_neighbor":
            alone = sum(order.kinds[0] in other.kinds for other in orders) == 1
            hints[order] = sheet.anchor(order.kinds[0], alone)
        elif order.subtask == "consistency_probing":
            hints[order] = sheet.claim(order.kinds[0], order.truth)
        elif order.subtask in ("value_filtering", "grouped_aggregation", "best_selection"):
            hints[order] = sheet.subset(order.kinds[0])
    for kind in kinds:
        sheet.decorate(kind)
    hints |= {order: sheet.spread(order) for order in orders if order not in hints}
    cells = tuple(replace(cell, **sheet.marks[cell]) if cell in sheet.marks else cell for cell in graph.cells)
    return replace(graph, cells=cells), [
        Request(order.subtask, hints[order], order.truth) for order in orders
    ]


@dataclass
class _Sheet:
    draw: Draw
    shades: dict[str, list[str]]
    marks: dict[Cell, dict] = field(default_factory=lambda: defaultdict(dict))
    # The columns in which a markup is already just as some question needs it.
    reserved: dict[str, set[int]] = field(default_factory=lambda: defaultdict(set))

    def color_anchor(self, kind: str, shade: str) -> Slots:
        self._put([self.draw.pick(self._by_merit(self._reserve(kind)))], kind, shade)
        return Slots(marks=(Filter(kind, shade),))

    def anchor(self, kind: str, alone: bool) -> Slots:
        mark = self._put([self.draw.pick(self._by_merit(self._reserve(kind)))], kind)
        if alone:
            self.reserved[kind].update(self.draw.graph.data_columns)
        return Slots(marks=(self._named(mark),))

    def claim(self, kind: str, truth: bool) -> Slots:
        """One marked cell in a column: its best, or a near miss."""
        column = self._reserve(kind)
        order = "best" if self.draw.graph.header_arrow(column) else self.draw.order()
        ranked = self._by_merit(column, order)
        mark = self._put([ranked[0] if truth else self.draw.pick(ranked[1:4])], kind)
        return Slots(column=column, marks=(self._named(mark),), order=order)

    def subset(self, kind: str) -> Slots:
        """Several marked cells in a column, whose best cell is mostly left out as a distractor."""
        column = self._reserve(kind)
        ranked = self._by_merit(column)
        pool = ranked[1:] if self.draw.chance(0.8) else ranked
        count = min(self.draw.pick([2, 3, 3, 4, 4, 5, 6]), len(pool), len(ranked) - 1)
        mark = self._put(self.draw.rng.sample(pool, count), kind)
        return Slots(column=column, marks=(self._named(mark),))

    def decorate(self, kind: str) -> None:
        """Mark the free columns as authors do, though half of the "winners" are not."""
        draw, graph = self.draw, self.draw.graph
        free = self._free_columns([kind])
        pattern = draw.pick(["winners", "winners", "scatter", *["row", "column"] * (kind == "highlight")])
        if not free:
            return
        if pattern == "row" and not self.reserved[kind]:
            columns = range(graph.label_columns - 1, graph.column_count)
            self._put(graph.block([draw.pick(graph.data_rows)], columns), kind)
        elif pattern == "column":
            self._put(draw.column_cells(draw.pick(free)), kind)
        elif pattern == "winners":
            for column in draw.rng.sample(free, draw.rng.randint((len(free) + 1) // 2, len(free))):
                ranked = self._by_merit(column)
                self._put([ranked[0] if draw.chance(0.45) else draw.pick(ranked[1:])], kind)
        else:
            for cell in self._scattered(free, draw.rng.randint(2, 9)):
                self._put([cell], kind)

    def spread(self, order: Order) -> Slots:
        """The markup for a question about a whole region, added where the region lacks it."""
        draw, graph = self.draw, self.draw.graph
        if order.region != "data" and order.kinds != ("arrow",):
            rows, columns = (graph.data_rows, [0])
            if order.region == "header":
                rows, columns = ((graph.header_rows - 1,), list(graph.data_columns))
            cells = graph.block(rows, columns)
            self._put(draw.rng.sample(cells, draw.rng.randint(1, min(4, len(cells) - 1))), order.kinds[0])
        elif order.region == "header":
            arrow = graph.header_arrow(draw.column())
            return Slots(region="header", marks=(Filter("arrow", arrow),))
        elif len(order.kinds) > 1:
            cells = self._scattered(self._free_columns(order.kinds), draw.rng.randint(1, 4))
            for kind in order.kinds:
                self._put(cells, kind)
            return Slots(marks=tuple(Filter(kind) for kind in order.kinds))
        kind = order.kinds[0]
        shade = draw.pick(
            self.marks[c][kind] for c in draw.region_cells(order.region) if kind in self.marks.get(c, ())
        )
        mark = Filter(kind, shade if isinstance(shade, str) else None)
        return Slots(region=order.region, marks=(self._named(mark),))

    def _put(self, cells: Iterable[Cell], kind: str, shade: str | None = None) -> Filter:
        shade = shade or (self.draw.pick(self.shades[kind]) if kind in self.shades else None)
        for cell in cells:
            self.marks[cell][kind] = shade or True
        return Filter(kind, shade)

    def _named(self, mark: Filter) -> Filter:
        return mark if self.draw.chance(0.6) else Filter(mark.test)

    def _free_columns(self, kinds: Iterable[str]) -> list[int]:
        taken = {column for kind in kinds for column in self.reserved[kind]}
        return [column for column in self.draw.graph.data_columns if column not in taken]

    def _reserve(self, kind: str) -> int:
        column = self.draw.pick(self._free_columns([kind]))
        self.reserved[kind].add(column)
        return column

    def _scattered(self, columns: Sequence[int], count: int) -> list[Cell]:
        cells = [
            cell for cell in self.draw.graph.block(self.draw.graph.data_rows, columns) if not cell.missing
        ]
        if not cells:
            raise Unanswerable("no column is free")
        return self.draw.rng.sample(cells, min(count, len(cells) // 2))

    def _by_merit(self, column: int, order: str = "best") -> list[Cell]:
        ascending = order == "smallest" or (
            order == "best" and self.draw.graph.header_arrow(column) == "down"
        )
        cells = (cell for cell in self.draw.column_cells(column) if not cell.missing)
        return sorted(cells, key=lambda cell: cell.number or 0, reverse=not ascending)
