"""Whether slots are complete, and stage 2's ways to complete them: from the table, and from weak evidence."""

from dataclasses import replace
from typing import TYPE_CHECKING

from ...subtasks import Slots
from ...table import Cell, Docgraph, Filter, has_markup
from ...table.values import plain_number
from .assignment import MERITS, Assignment
from .cues import Mark
from .interpretation import Entity
from .lexicon import TOPICS
from .routes import Route
from .words import word_set

if TYPE_CHECKING:
    from ..read import Reading

# Evidence this far from the reader's cut-off of 0.5 is not overruled.
_FIRM = 0.42
_OTHER_KIND = {"highlight": "color", "color": "highlight"}
_SLOT_WORDS = {
    "rows": "row",
    "marks": "markup",
    "top": "number of rows",
    "order": "order (highest or lowest)",
}
_CHOICES_SHOWN = 6


def what_is_lacking(assignment: Assignment, route: Route, slots: Slots, graph: Docgraph) -> str | None:
    """Why the slots make no plan, in words for the user."""
    cues = assignment.cues
    is_of_any = route.is_presence and (cues.signs & {"exists", "plural"} or assignment.region != "data")
    axes = (("row", assignment.rows, graph.row_labels), ("column", assignment.columns, graph.column_labels))
    for axis, entities, labels in axes:
        for entity in entities:
            if axis in route.single and len(entity.indices) > 1 and not is_of_any:
                choices = ", ".join(repr(labels[index]) for index in entity.indices[:_CHOICES_SHOWN])
                return f"{entity.typed!r} fits several {axis}s: {choices}"
    if lacking := [slot for slot in route.subtask.missing_slots(slots) if slot not in route.waives]:
        return (
            f"it names no {' and no '.join(_SLOT_WORDS.get(slot, slot) for slot in lacking)} that I can find"
        )
    has_condition = slots.marks or cues.counted or "missing" in cues.signs
    is_scoped = has_condition or assignment.rows or assignment.columns or "whole" in cues.signs
    if route.name in ("grouped_aggregation", "marker_counting") and not is_scoped:
        return "it does not say which cells are meant"
    if route.name == "marker_counting" and not (has_condition or "plural" in cues.signs):
        return "it does not say what to count"
    if _lacks_polarity(assignment, route, graph):
        return "no arrow says whether higher or lower is better: ask for the highest or the lowest"
    if len(cues.numbers) > 1:
        return f"I cannot tell what each of the numbers {', '.join(cues.numbers)} is for"
    if cues.numbers and "rows" in route.keys.values() and not _holds(assignment, cues.numbers[0], graph):
        return f"none of the cells that it names holds {cues.numbers[0]}"
    # The DSL would give the rows that have some other cell, and not those that have no such cell.
    lines = {cues.counted, *route.keys.values()}
    is_of_lines = ("rows" in lines and len(assignment.column_indices) != 1) or (
        "columns" in lines and len(assignment.row_indices) != 1
    )
    if is_of_lines and assignment.region == "data" and any(mark.test.negate for mark in assignment.marks):
        return "I can list the rows or columns that have a markup, but not those that have none"
    return None


def _holds(assignment: Assignment, number: str, graph: Docgraph) -> bool:
    """If not, the number is likelier a threshold in words that were not understood."""
    return any(cell.number == plain_number(number) for cell in assignment.cells(graph))


def is_settled(assignment: Assignment, route: Route, graph: Docgraph) -> bool:
    """Whether the markups that it names mean one thing in this table."""
    if any(mark.either for mark in assignment.marks):
        return False
    if assignment.marks and route.has_anchor:
        marked = assignment.marked(_anchor_cells(assignment, route, graph))
        return len({cell.row for cell in marked} if "anchor_row" in route.single else marked) == 1
    return not route.is_presence or bool(assignment.rows and assignment.columns)


def complete(assignment: Assignment, route: Route, graph: Docgraph) -> Assignment:
    assignment = _settle_region(_settle_colors(assignment, route, graph), route, graph)
    if "column" in route.single and len(assignment.column_indices) != 1 and len(assignment.columns) < 2:
        assignment = _imply_column(assignment, route, graph)
    if "row" in route.single and not assignment.rows and len(graph.data_rows) == 1 and assignment.columns:
        assignment = assignment.noted("the table has one row", rows=(Entity(graph.data_rows, ""),))
    if _lacks_polarity(assignment, route, graph) and (way := assignment.better_by_name(graph)):
        better = "higher" if way == "up" else "lower"
        assignment = assignment.noted(
            f"with no arrow, {better} is taken to be better, by the name", polarity=way
        )
    return assignment


def _lacks_polarity(assignment: Assignment, route: Route, graph: Docgraph) -> bool:
    cues = assignment.cues
    ranks_by_merit = "merit" in route.accounts_for and (
        cues.order in ("best", "worst") or (cues.order is None and route.name == "consistency_probing")
    )
    return (ranks_by_merit or any(test in MERITS for test, _ in cues.thresholds)) and not assignment.better(
        graph
    )


def _anchor_cells(assignment: Assignment, route: Route, graph: Docgraph) -> list[Cell]:
    return assignment.cells(graph, whole_rows="anchor_row" in route.single)


def _settle_colors(assignment: Assignment, route: Route, graph: Docgraph) -> Assignment:
    """`The red cell` is a highlight or red text, whichever the table has. So is any red anchor."""
    near = _anchor_cells(assignment, route, graph) if assignment.region == "data" else []
    marks = []
    for mark in assignment.marks:
        test = mark.test
        if mark.either or (route.has_anchor and test.test in _OTHER_KIND and test.argument):
            kinds = (test, replace(test, test=_OTHER_KIND[test.test]))
            found = (
                k for cells in (near, graph.cells) for k in kinds if any(has_markup(c, k) for c in cells)
            )
            test = next(found, test)
        marks.append(Mark(test))
    return replace(assignment, marks=tuple(marks))


def _settle_region(assignment: Assignment, route: Route, graph: Docgraph) -> Assignment:
    """`Is BERT bold?` speaks of the name, unless it speaks of cells, or the whole row has the markup."""
    cues, cells = assignment.cues, assignment.cells(graph)
    names_one = len(assignment.rows) + len(assignment.columns) == 1 and assignment.region == "data"
    is_of_cells = (
        cues.numbers or cues.signs & {"plural", "exists", "in_column"} or assignment.marked(cells) == cells
    )
    if not (route.is_presence and names_one and assignment.marks) or is_of_cells:
        return assignment
    if assignment.rows:
        return assignment.noted("no column is named, so the row's label was looked at", region="label")
    return assignment.noted("no row is named, so the column's header was looked at", region="header")


def _imply_column(assignment: Assignment, route: Route, graph: Docgraph) -> Assignment:
    """The only column that the question can mean."""
    columns = assignment.column_indices or graph.data_columns
    if len(columns) > 1 and assignment.marks and "anchor" in route.single:
        columns = tuple({cell.column for cell in assignment.marked(assignment.cells(graph))})
    if len(columns) > 1 and (topic := assignment.cues.topic):
        columns = tuple(column for column in columns if TOPICS[topic] & word_set(graph.column_labels[column]))
    if len(columns) != 1:
        return assignment
    label = graph.column_labels[columns[0]]
    return assignment.noted(f"the column is taken to be {label!r}", columns=(Entity(columns, label),))


def revisit_evidence(assignment: Assignment, route: Route, reading: "Reading") -> tuple["Reading", list[str]]:
    """To speak of the one marked cell, or of the best, tells where the reader missed or imagined a markup."""
    graph = reading.graph
    notes: list[str] = []
    assignment = _settle_colors(assignment, route, graph)
    if route.has_anchor and len(assignment.marks) == 1 and not is_settled(assignment, route, graph):
        test = assignment.marks[0].test
        if not (test.negate or test.test == "marked" or assignment.cues.numbers):
            reading, notes = _single_out(reading, _anchor_cells(assignment, route, graph), test)
    if _lacks_polarity(assignment, route, graph) and len(assignment.column_indices) == 1:
        reading, more = _single_out(
            reading, graph.header_cells(assignment.column_indices[0]), Filter("arrow")
        )
        notes += more
    return reading, notes


def _single_out(reading: "Reading", cells: list[Cell], test: Filter) -> tuple["Reading", list[str]]:
    """Leave the markup on the cell with most evidence alone, if no firm evidence is against it."""
    markup = test.test

    def strength(cell: Cell) -> float:
        position = cell.row, cell.column
        fits = test.argument is None or reading.likeliest.get(position, {}).get(markup) == test.argument
        return reading.evidence.get(position, {}).get(markup, 0.0) * fits

    if not cells:
        return reading, []
    first, *others = sorted(cells, key=strength, reverse=True)
    if strength(first) < 0.5 - _FIRM or any(strength(cell) > 0.5 + _FIRM for cell in others):
        return reading, []
    reading = reading.with_markup(first, markup)
    for cell in others:
        if has_markup(cell, test):
            reading = reading.with_markup(cell, markup, present=False)
    return reading, [f"on weak evidence, {first.text!r} is taken to be the one cell with {markup}"]
