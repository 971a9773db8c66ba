"""What one interpretation of a question names in the table, and the slots that follow from it."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

from ...subtasks import Slots, Subtask
from ...table import Cell, Docgraph, Filter, Ref, has_markup
from ...table.values import leading_number
from .cues import FATAL, SERIOUS, Cues, Mark
from .interpretation import Entity, Interpretation
from .lexicon import LOWER_IS_BETTER, METRICS
from .words import word_set

# The comparison that a word of merit means where higher is better, and where lower is.
MERITS = {
    "better": ("above", "below"),
    "worse": ("below", "above"),
    "no_worse": ("at_least", "at_most"),
    "no_better": ("at_most", "at_least"),
}
_THRESHOLD_BY_ORDER = {"largest": "above", "smallest": "below", "best": "better", "worst": "worse"}
# `The top 10` of 8 rows is all of them, but a much larger number is no count of rows.
_SPARE_PLACES = 5
_UNLISTED_COLUMNS = 0.3


@dataclass(frozen=True)
class Assignment:
    """One understanding of a question. Stage 2 revises the fields after `cues`."""

    cues: Cues
    rows: tuple[Entity, ...]
    columns: tuple[Entity, ...]
    marks: tuple[Mark, ...]
    # Where the row is looked for, if another column is read.
    anchor_column: Entity | None
    region: str
    # Which way is better where no arrow says so: `up` or `down`.
    polarity: str | None
    # What was assumed to complete it.
    notes: tuple[str, ...] = ()

    @property
    def row_indices(self) -> tuple[int, ...]:
        return tuple(dict.fromkeys(index for entity in self.rows for index in entity.indices))

    @property
    def column_indices(self) -> tuple[int, ...]:
        return tuple(dict.fromkeys(index for entity in self.columns for index in entity.indices))

    def noted(self, note: str, **changes: Any) -> "Assignment":
        return replace(self, notes=(*self.notes, note), **changes)

    def cells(self, graph: Docgraph, whole_rows: bool = False) -> list[Cell]:
        """The data cells in question, or with `whole_rows` those in which a row's anchor is looked for."""
        columns = self.column_indices
        if whole_rows:
            columns = self.anchor_column.indices if self.anchor_column else ()
        return graph.block(self.row_indices or graph.data_rows, columns or graph.data_columns)

    def marked(self, cells: list[Cell]) -> list[Cell]:
        return [cell for cell in cells if all(has_markup(cell, m.test) != m.test.negate for m in self.marks)]

    def ranked_columns(self, graph: Docgraph) -> tuple[int, ...]:
        return self.anchor_column.indices if self.anchor_column else self.column_indices or graph.data_columns

    def better(self, graph: Docgraph) -> str | None:
        """Which way is better in the columns in question, as the question or their arrows say."""
        arrows = {graph.header_arrow(column) for column in self.ranked_columns(graph)}
        return self.polarity or (arrows.pop() if len(arrows) == 1 else None)

    def better_by_name(self, graph: Docgraph) -> str | None:
        """Which way is better by the metric's name, the innermost level first: an error should be low."""
        ways = set()
        for column in self.ranked_columns(graph):
            metrics = (word_set(level) & METRICS for level in reversed(graph.column_levels[column]))
            metric = next(filter(None, metrics), None)
            ways.add(("down" if metric & LOWER_IS_BETTER else "up") if metric else None)
        return ways.pop() if len(ways) == 1 else None


def assign(interpretation: Interpretation, cues: Cues, graph: Docgraph) -> Assignment:
    rows = _rows(interpretation, cues, graph)
    columns = [_named_in_full(entity, graph.column_levels) for entity in interpretation.columns]
    _add_positions(cues, "row", rows, graph.data_rows)
    _add_positions(cues, "column", columns, graph.data_columns)
    anchor = None
    if cues.anchor_column is not None and "same_row" in cues.signs and len(columns) == 2:
        anchor = columns.pop(cues.anchor_column)
    if (cues.top or 0) > len(graph.data_rows) + _SPARE_PLACES:
        cues.doubts.append((SERIOUS, f"the table has no {cues.top} rows to rank"))
    if len(columns) > 1 and not cues.signs & {"listed", "compare", "difference", "comparative"}:
        cues.doubts.append((_UNLISTED_COLUMNS, "I cannot tell what each of its columns is for"))
    _take_threshold_from_row(cues, rows, columns, graph)
    return Assignment(
        cues, tuple(rows), tuple(columns), tuple(cues.marks), anchor, cues.region, cues.polarity
    )


def _rows(interpretation: Interpretation, cues: Cues, graph: Docgraph) -> list[Entity]:
    rows = [
        entity if entity.typed in graph.groups else _named_in_full(entity, graph.row_levels)
        for number, entity in enumerate(interpretation.rows)
        if number not in cues.left_out
    ]
    if cues.left_out and not any(len(entity.indices) == 1 for entity in rows):
        unwanted = {index for number in cues.left_out for index in interpretation.rows[number].indices}
        scope = [index for entity in rows for index in entity.indices] or graph.data_rows
        if others := tuple(index for index in scope if index not in unwanted):
            return [Entity(others, "the other rows")]
        cues.doubts.append((FATAL, "it leaves out every row"))
    # A group beside its own rows says where they are, and is no third row.
    return [entity for entity in rows if not any(set(other.indices) < set(entity.indices) for other in rows)]


def _named_in_full(entity: Entity, levels: dict[int, tuple[str, ...]]) -> Entity:
    """`AP` is the column of that name alone, if there is one, and not also `COCO / AP`."""
    in_full = tuple(index for index in entity.indices if len(levels[index]) <= entity.levels_named)
    return replace(entity, indices=in_full) if len(in_full) == 1 else entity


def _add_positions(cues: Cues, axis: str, entities: list[Entity], line: tuple[int, ...]) -> None:
    """`The last row`, of the table or of a named group. Beside a label it says nothing new."""
    for place in (place for on, place in cues.positions if on == axis):
        if len(entities) == 1 and len(entities[0].indices) > 1:
            line = entities.pop().indices
        if not 0 < abs(place) <= len(line):
            cues.doubts.append((FATAL, f"the table has no {axis} {place}"))
        elif not any(entity.levels_named for entity in entities) or cues.signs & {
            "difference",
            "comparative",
        }:
            entities.append(Entity((line[place - (place > 0)],), f"{axis} {place}"))


def _take_threshold_from_row(cues: Cues, rows: list[Entity], columns: list[Entity], graph: Docgraph) -> None:
    """`Who beats BERT on SST?` is a threshold."""
    is_one_cell = [len(entity.indices) for entity in (*rows, *columns)] == [1, 1] and len(rows) == 1
    is_bare = cues.signs.isdisjoint({"order", "difference"}) and not cues.thresholds
    if is_one_cell and is_bare and "comparative" in cues.signs and cues.signs & {"who", "count", "exists"}:
        number = graph.at(rows[0].indices[0], columns[0].indices[0]).number
        if number is not None and cues.order in _THRESHOLD_BY_ORDER:
            cues.thresholds.append((_THRESHOLD_BY_ORDER[cues.order], f"{number:f}"))
            cues.signs.discard("comparative")
            cues.order = None
            rows.clear()


def slots_of(assignment: Assignment, subtask: Subtask, graph: Docgraph) -> Slots:
    """A condition for which the subtask has no slot of its own is a filter beside the markups."""
    cues, is_down = assignment.cues, assignment.better(graph) == "down"
    filters = [mark.test for mark in assignment.marks]
    if subtask.name.endswith("presence"):
        # `Isn't it bold?` has the same `present` as `is it?`.
        filters = [replace(test, negate=False) for test in filters]
    conditions = [
        Filter(MERITS[test][is_down] if test in MERITS else test, _in_cell_units(number, assignment, graph))
        for test, number in cues.thresholds
    ]
    comparison, number = None, None
    if "comparison" in subtask.needs and conditions:
        threshold = conditions.pop()
        comparison, number = threshold.test, threshold.argument
    elif "number" in subtask.needs:
        number = next(iter(cues.numbers), None)
    else:
        conditions += [Filter("equals", value) for value in cues.numbers]
    rows, columns = assignment.row_indices, assignment.column_indices
    is_one_name = len(assignment.rows) == 1 and len(rows) > 1
    group = next((name for name, members in graph.groups.items() if members == rows and is_one_name), None)
    direction, steps = cues.moves[0] if cues.moves else (None, 1)
    top = cues.top if "ranking" in cues.signs else cues.place
    if "top" in subtask.needs and top is None:
        top = sum(not cell.missing for cell in assignment.marked(assignment.cells(graph))) or None
    return Slots(
        region=assignment.region,
        rows=() if group else refs(rows, graph.row_labels),
        column=next(iter(refs(columns, graph.column_labels)), None),
        group=group,
        marks=(*filters, *conditions),
        comparison=comparison,
        number=number,
        direction=direction,
        steps=steps,
        order=_order(assignment, graph),
        top=top,
        function=cues.function,
        decimals=cues.decimals,
    )


def refs(indices: tuple[int, ...], labels: dict[int, str]) -> tuple[Ref, ...]:
    """Each by its label, or by its position where the label is blank or not its own."""
    uses = Counter(labels.values())
    return tuple(labels[index] if labels[index] and uses[labels[index]] == 1 else index for index in indices)


def _order(assignment: Assignment, graph: Docgraph) -> str | None:
    cues, better = assignment.cues, assignment.better(graph)
    order = cues.order or ("top" if "ranking" in cues.signs else "best" if "verify" in cues.signs else None)
    if order in ("top", "bottom"):
        better = better or assignment.better_by_name(graph) or "up"
        order = "best" if order == "top" else "worst"
    has_arrows = all(graph.header_arrow(column) == better for column in assignment.ranked_columns(graph))
    if order in ("best", "worst") and better and not has_arrows:
        return "largest" if (order == "best") == (better == "up") else "smallest"
    return order


def _in_cell_units(number: str, assignment: Assignment, graph: Docgraph) -> str:
    """`25M` is 25 in a column of plain numbers that are nowhere near a million."""
    scale = leading_number("1" + number.lstrip("-.0123456789")) or 1
    sizes = filter(None, (leading_number(cell.text) for cell in assignment.cells(graph)))
    return number.rstrip("KMBG") if all(abs(size) < scale for size in sizes) else number
