"""Stage 2: completes slots from what the table shows, and revisits the reader's weak evidence."""

from dataclasses import replace
from typing import TYPE_CHECKING

from ...table import Cell, Docgraph, Filter, has_markup
from .assignment import Assignment, polarity_by_name
from .cues import Mark
from .interpretation import Entity
from .lexicon import TOPICS
from .routes import Route
from .words import tokenize

if TYPE_CHECKING:
    from ..read import Reading

# Evidence this far from the reader's cut-off of 0.5 is not overruled.
_FIRM = 0.42
_OTHER_KIND = {"highlight": "color", "color": "highlight"}


def complete(assignment: Assignment, route: Route, graph: Docgraph) -> Assignment:
    assignment = _settle_colors(assignment, route, graph)
    assignment = _settle_region(assignment, route, graph)
    if "column" in route.single and len(assignment.column_indices) != 1 and len(assignment.columns) < 2:
        assignment = _imply_column(assignment, route, graph)
    if "row" in route.single and not assignment.rows and len(graph.data_rows) == 1 and assignment.columns:
        assignment = assignment.noted("the table has one row", rows=(Entity(graph.data_rows, ""),))
    if needs_polarity(assignment) and not assignment.better(graph) and (way := polarity_by_name(assignment, graph)):
        note = f"no arrow says which way is better, so by the column's name {'higher' if way == 'up' else 'lower'} is"
        assignment = assignment.noted(note, polarity=way)
    return assignment


def needs_polarity(assignment: Assignment) -> bool:
    cues = assignment.cues
    by_merit = any(test.endswith(("better", "worse")) for test, _ in cues.thresholds)
    is_checked = cues.order is None and "verify" in cues.signs and not assignment.rows
    return by_merit or cues.order in ("best", "worst") or (is_checked and bool(assignment.marks) and not cues.moves)


def _settle_colors(assignment: Assignment, route: Route, graph: Docgraph) -> Assignment:
    """`The red cell` is a highlight or red text, whichever the table has. An anchor must exist, whatever its words."""
    has_anchor = bool(route.single & {"anchor", "anchor_row"})
    near = assignment.cells(graph, whole_rows="anchor_row" in route.single)
    marks = []
    for mark in assignment.marks:
        test = mark.test
        if mark.either or (has_anchor and test.test in _OTHER_KIND and test.argument):
            kinds = (test, replace(test, test=_OTHER_KIND[test.test]))
            places = (near, graph.cells) if assignment.region == "data" else (graph.cells,)
            test = next((kind for cells in places for kind in kinds if any(has_markup(c, kind) for c in cells)), test)
        marks.append(Mark(test))
    return replace(assignment, marks=tuple(marks))


def _settle_region(assignment: Assignment, route: Route, graph: Docgraph) -> Assignment:
    """`Is BERT bold?` speaks of the name, unless it speaks of the row's cells."""
    is_of_a_name = len(assignment.rows) + len(assignment.columns) == 1 and assignment.region == "data"
    if not (route.name.endswith("presence") and is_of_a_name and assignment.marks) or "plural" in assignment.cues.signs or "exists" in assignment.cues.signs:
        return assignment
    if assignment.rows and not (assignment.marks[0].test.test == "highlight" and len(assignment.marked(assignment.cells(graph))) == len(graph.data_columns)):
        return assignment.noted("no column is named, so the row's label was looked at", region="label")
    if assignment.columns and not assignment.cues.numbers and "in_column" not in assignment.cues.signs:
        return assignment.noted("no row is named, so the column's header was looked at", region="header")
    return assignment


def _imply_column(assignment: Assignment, route: Route, graph: Docgraph) -> Assignment:
    """The only column that the question can mean."""
    candidates = assignment.column_indices or graph.data_columns
    if len(candidates) > 1 and assignment.marks and "anchor" in route.single:
        candidates = tuple({cell.column for cell in assignment.marked(assignment.cells(graph))})
    if len(candidates) > 1 and (topic := assignment.cues.topic):
        labels = graph.column_labels
        candidates = tuple(c for c in candidates if TOPICS[topic] & {token.text for token in tokenize(labels[c])})
    if len(candidates) != 1:
        return assignment
    label = graph.column_labels[candidates[0]]
    return assignment.noted(f"the column is taken to be {label!r}", columns=(Entity(candidates, label),))


def revisit_evidence(assignment: Assignment, route: Route, reading: "Reading") -> tuple["Reading", list[str]]:
    """A question that speaks of one marked cell, or of the best, tells that the reader missed or imagined a markup."""
    notes = []
    if route.single & {"anchor", "anchor_row"} and len(assignment.marks) == 1 and not assignment.cues.numbers:
        test = assignment.marks[0].test
        cells = assignment.cells(reading.graph, whole_rows="anchor_row" in route.single)
        marked = assignment.marked(cells)
        found = {cell.row for cell in marked} if "anchor_row" in route.single else marked
        if len(found) != 1 and not test.negate and test.test != "marked":
            reading, notes = _single_out(reading, cells, test)
    if needs_polarity(assignment) and not assignment.better(reading.graph) and len(assignment.column_indices) == 1:
        headers = reading.graph.header_cells(assignment.column_indices[0])
        reading, of_arrow = _single_out(reading, headers, Filter("arrow"))
        notes += of_arrow
    return reading, notes


def _single_out(reading: "Reading", cells: list[Cell], test: Filter) -> tuple["Reading", list[str]]:
    """Leave the markup on the cell with most evidence alone, if no firm evidence is against it."""
    markup = test.test

    def strength(cell: Cell) -> float:
        position = cell.row, cell.column
        fits = test.argument is None or reading.likeliest.get(position, {}).get(markup) == test.argument
        return reading.evidence.get(position, {}).get(markup, 0.0) * fits

    ranked = sorted(cells, key=strength, reverse=True)
    if not ranked or strength(ranked[0]) < 0.5 - _FIRM or any(strength(cell) > 0.5 + _FIRM for cell in ranked[1:]):
        return reading, []
    reading = reading.with_markup(ranked[0], markup)
    for cell in ranked[1:]:
        if has_markup(cell, test):
            reading = reading.with_markup(cell, markup, present=False)
    return reading, [f"on weak evidence, {ranked[0].text!r} is taken to be the one cell with the markup {markup!r}"]
