"""Fills slots from a question's cues, and sums up those cues as signs for the routes to account for."""

from dataclasses import dataclass, replace

from ...subtasks import Slots
from ...table import Cell, Docgraph, Filter, has_markup
from ...table.plan import COMPARISONS
from ...table.values import leading_number
from .cues import Cues, Mark
from .interpretation import Entity, Interpretation
from .lexicon import HIGHER_IS_BETTER, LOWER_IS_BETTER
from .words import tokenize

# The comparison that a word of merit means where higher is better, and where lower is.
_MERITS = {
    "better": ("above", "below"),
    "worse": ("below", "above"),
    "no_worse": ("at_least", "at_most"),
    "no_better": ("at_most", "at_least"),
}
_BETTER_BY_ORDER = {"largest": "above", "smallest": "below", "best": "better", "worst": "worse"}


@dataclass(frozen=True)
class Assignment:
    """One understanding of a question: what it names in the table, and its cues."""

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

    def noted(self, note: str, **changes: object) -> "Assignment":
        return replace(self, notes=(*self.notes, note), **changes)  # type: ignore[arg-type]

    def cells(self, graph: Docgraph, whole_rows: bool = False) -> list[Cell]:
        """The data cells in which an anchor is looked for."""
        columns = self.column_indices
        if whole_rows:
            columns = self.anchor_column.indices if self.anchor_column else ()
        return graph.block(self.row_indices or graph.data_rows, columns or graph.data_columns)

    def marked(self, cells: list[Cell]) -> list[Cell]:
        return [cell for cell in cells if all(has_markup(cell, m.test) != m.test.negate for m in self.marks)]

    def better(self, graph: Docgraph) -> str | None:
        """Which way is better in the columns in question, as the question or their arrows say."""
        arrows = {graph.header_arrow(column) for column in self.ranked_columns(graph)}
        return self.polarity or (arrows.pop() if len(arrows) == 1 else None)

    def ranked_columns(self, graph: Docgraph) -> tuple[int, ...]:
        return self.anchor_column.indices if self.anchor_column else self.column_indices or graph.data_columns


def assign(interpretation: Interpretation, cues: Cues, graph: Docgraph) -> Assignment:
    rows = [entity for number, entity in enumerate(interpretation.rows) if number not in cues.left_out]
    rows = [entity if entity.typed in graph.groups or entity.indices in graph.groups.values() else _named_in_full(entity, graph.row_levels) for entity in rows]
    columns = [_named_in_full(entity, graph.column_levels) for entity in interpretation.columns]
    for axis, place in cues.positions:
        line, entities = (graph.data_rows, rows) if axis == "row" else (graph.data_columns, columns)
        if axis == "row" and len(rows) == 1 and len(rows[0].indices) > 1:
            line = rows.pop().indices
        if not 0 < abs(place) <= len(line):
            cues.doubts.append((0.9, f"the table has no {axis} {place}"))
        elif not any(len(entity.indices) == 1 for entity in entities) or cues.signs & {"difference", "comparative"}:
            entities.append(Entity((line[place - (place > 0)],), f"{axis} {place}"))
    if cues.left_out:
        unwanted = {index for number in cues.left_out for index in interpretation.rows[number].indices}
        scope = [index for entity in rows for index in entity.indices] or graph.data_rows
        rows = [Entity(tuple(index for index in scope if index not in unwanted), "the other rows")]
    # A group beside its own rows says where they are, and is no third row.
    rows = [e for e in rows if not any(set(other.indices) < set(e.indices) for other in rows)]
    anchor = None
    if cues.anchor_column is not None and "same_row" in cues.signs and len(columns) == 2:
        anchor = columns.pop(cues.anchor_column)
    if len(columns) > 1 and not cues.signs & {"listed", "compare", "difference", "comparative"}:
        cues.doubts.append((0.3, "I cannot tell what each of its columns is for"))
    _take_bar_from_row(cues, rows, columns, graph)
    return Assignment(cues, tuple(rows), tuple(columns), tuple(cues.marks), anchor, cues.region, cues.polarity)


def _named_in_full(entity: Entity, levels: dict[int, tuple[str, ...]]) -> Entity:
    """`AP` is the column of that name alone, if there is one, and not also `COCO / AP`."""
    in_full = tuple(index for index in entity.indices if len(levels[index]) <= entity.levels_named)
    return replace(entity, indices=in_full) if len(in_full) == 1 else entity


def _take_bar_from_row(cues: Cues, rows: list[Entity], columns: list[Entity], graph: Docgraph) -> None:
    """`Who beats BERT on SST?` is a threshold."""
    is_one_cell = [len(entity.indices) for entity in (*rows, *columns)] == [1, 1] and len(rows) == 1
    is_bare = cues.signs.isdisjoint({"order", "difference"}) and not cues.thresholds
    if is_one_cell and is_bare and "comparative" in cues.signs and cues.signs & {"who", "count", "exists"}:
        bar = graph.at(rows[0].indices[0], columns[0].indices[0]).number
        if bar is not None and cues.order in _BETTER_BY_ORDER:
            cues.thresholds.append((_BETTER_BY_ORDER[cues.order], f"{bar:f}"))
            cues.signs.discard("comparative")
            cues.order = None
            rows.clear()


def signs_of(assignment: Assignment, graph: Docgraph) -> set[str]:
    cues, rows, columns = assignment.cues, assignment.rows, assignment.columns
    signs = set(cues.signs)
    is_group = len(rows) == 1 and (rows[0].indices in graph.groups.values() or bool(cues.left_out))
    has_row = len(rows) == 1 and (len(rows[0].indices) == 1 or not is_group or "yes_no" in signs and bool(columns) and "exists" not in signs and "order" not in signs)
    kinds = {mark.test.test for mark in assignment.marks}
    has_condition = bool(kinds or cues.thresholds or cues.numbers or cues.moves or cues.order or cues.function)
    is_cell = has_row and len(columns) == 1
    is_one_column = len(assignment.column_indices) == 1
    facts = {
        "marks": bool(kinds),
        "bold": kinds == {"bold"},
        "underline": kinds == {"underline"},
        "heading": assignment.region != "data",
        "threshold": bool(cues.thresholds),
        "number": bool(cues.numbers),
        "move": bool(cues.moves),
        "function": cues.function is not None,
        "place": cues.place not in (None, 1),
        "merit": cues.order in ("best", "worst", "top", "bottom") and "order" in signs,
        "no_value": "value" not in signs,
        "has_value": cues.has_value and not has_condition and bool(signs & {"yes_no", "who", "count", "missing"}),
        "row": has_row,
        "two_rows": len(rows) == 2,
        "many_rows": len(rows) > 2,
        "column": bool(columns),
        "two_columns": len(columns) > 1 or assignment.anchor_column is not None,
        "anchor_column": assignment.anchor_column is not None,
        "cell": is_cell and (is_one_column or not signs & {"plural", "count", "order"} and not cues.function) and len(assignment.row_indices) <= 1 + 99 * (not signs & {"plural", "count", "order"}),
        "wide": (not is_one_column and bool(kinds or has_row or signs & {"whole", "where"})) or (is_one_column and bool(kinds) and "where" in signs),
        "elsewhere": _is_marked_elsewhere(assignment, graph) and not has_row,
    }
    signs |= {sign for sign, holds in facts.items() if holds}
    if facts["has_value"] and not has_row and signs & {"who", "count"}:
        signs.add("missing")
    if "yes_no" in signs and not has_row and not cues.order and signs & {"missing", "threshold"}:
        # `Is anything missing?` is best answered by saying what.
        signs -= {"yes_no"} if "present" not in signs else set()
    if is_cell and not (kinds or cues.has_value or has_condition or signs & {"missing", "polar"}):
        signs.discard("yes_no")
    if is_cell and not cues.order:
        signs -= {"verify", "universal", "same_row", "where", "all"}
    if not (kinds or has_row) or signs & {"move", "missing", "threshold", "around", "function"}:
        signs.discard("verify")
    if "yes_no" not in signs or cues.order:
        signs.discard("universal")
    if "same_row" in signs and columns and not cues.order:
        signs.discard("where")
    if not (kinds or cues.order) or (has_row and not columns):
        signs.discard("same_row")
    if assignment.region == "label":
        signs -= {"who", "same_row"}
    return signs


def _is_marked_elsewhere(assignment: Assignment, graph: Docgraph) -> bool:
    """Whether a question about one marked cell names a column that it is not in."""
    cues = assignment.cues
    if not assignment.marks or len(assignment.column_indices) != 1 or cues.order or cues.moves or cues.thresholds:
        return False
    if cues.function or cues.signs & {"plural", "yes_no", "who", "which_column", "count", "around"}:
        return False
    marked = assignment.marked(list(graph.data_cells))
    return len({cell.row for cell in marked}) == 1 and not assignment.marked(assignment.cells(graph))


def slots_of(assignment: Assignment, graph: Docgraph, conditions_as_slots: frozenset[str]) -> Slots:
    """The slots. A condition for which the subtask has no slot of its own is a filter beside the markups."""
    cues, better = assignment.cues, assignment.better(graph)
    filters = [mark.test for mark in assignment.marks]
    bars = [
        Filter(_MERITS[test][better == "down"] if test in _MERITS else test, _in_cell_units(number, assignment, graph))
        for test, number in cues.thresholds
    ]
    comparison, number = None, None
    if "comparison" in conditions_as_slots and bars:
        bar = bars.pop()
        assert bar.test in COMPARISONS
        comparison, number = bar.test, bar.argument
    elif "number" in conditions_as_slots:
        number = next(iter(cues.numbers), None)
    else:
        bars += [Filter("equals", value) for value in cues.numbers]
    rows, columns = assignment.row_indices, assignment.column_indices
    is_one_name = len(assignment.rows) == 1 and len(rows) > 1
    group = next((name for name, members in graph.groups.items() if members == rows and is_one_name), None)
    direction, steps = cues.moves[0] if cues.moves else (None, 1)
    return Slots(
        region=assignment.region,
        rows=() if group else tuple(label_or_index(row, graph.row_labels) for row in rows),
        column=label_or_index(columns[0], graph.column_labels) if columns else None,
        group=group,
        marks=(*filters, *bars),
        comparison=comparison,
        number=number,
        direction=direction,
        steps=steps,
        order=_order(assignment, graph),
        top=cues.top if "ranking" in cues.signs else cues.place,
        function=cues.function,
        decimals=cues.decimals,
    )


def label_or_index(index: int, labels: dict[int, str]) -> str | int:
    label = labels[index]
    return label if label and list(labels.values()).count(label) == 1 else index


def _order(assignment: Assignment, graph: Docgraph) -> str | None:
    cues, better = assignment.cues, assignment.better(graph)
    order = cues.order or ("top" if "ranking" in cues.signs else "best" if "verify" in cues.signs else None)
    if order in ("top", "bottom"):
        better = better or polarity_by_name(assignment, graph) or "up"
        order = "best" if order == "top" else "worst"
    has_arrows = all(graph.header_arrow(column) == better for column in assignment.ranked_columns(graph))
    if order in ("best", "worst") and better and not has_arrows:
        return "largest" if (order == "best") == (better == "up") else "smallest"
    return order


def polarity_by_name(assignment: Assignment, graph: Docgraph) -> str | None:
    """Which way is better by the metric's name, the innermost level first: an error should be low."""

    def of(column: int) -> str | None:
        for level in reversed(graph.column_levels[column]):
            words = {token.text for token in tokenize(level)}
            if words & (LOWER_IS_BETTER | HIGHER_IS_BETTER):
                return "down" if words & LOWER_IS_BETTER else "up"
        return None

    ways = {of(column) for column in assignment.ranked_columns(graph)}
    return ways.pop() if len(ways) == 1 else None


def _in_cell_units(number: str, assignment: Assignment, graph: Docgraph) -> str:
    """`25M` is 25 in a column whose header holds the unit."""
    is_scaled = any(cell.number is None and leading_number(cell.text) for cell in assignment.cells(graph))
    in_header = any(
        number[-1].casefold() in {token.text for token in tokenize(graph.column_labels[column])}
        for column in assignment.column_indices
    )
    return number.rstrip("KMBG") if in_header and not is_scaled else number
