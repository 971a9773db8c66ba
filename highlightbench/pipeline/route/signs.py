"""Sums up an assignment as signs: the kinds of evidence that a route must account for."""

from ...table import Docgraph
from .assignment import Assignment

_OPERATIONS = {"threshold", "move", "order", "comparative", "function"}


def signs_of(assignment: Assignment, graph: Docgraph) -> set[str]:
    signs = assignment.cues.signs | _of_cues(assignment)
    signs |= _of_scope(assignment, signs, graph)
    return signs - _idle(assignment, signs)


def _of_cues(assignment: Assignment) -> set[str]:
    cues = assignment.cues
    kinds = {mark.test.test for mark in assignment.marks}
    is_bare = not (kinds or cues.thresholds or cues.numbers or cues.moves or cues.order or cues.function)
    facts = {
        "marks": kinds,
        "bold": kinds == {"bold"},
        "underline": kinds == {"underline"},
        "heading": assignment.region != "data",
        "threshold": cues.thresholds,
        "number": cues.numbers,
        "move": cues.moves,
        "function": cues.function,
        "place": cues.place not in (None, 1),
        "merit": cues.order in ("best", "worst", "top", "bottom") and "order" in cues.signs,
        "no_value": "value" not in cues.signs,
        "has_value": cues.has_value and is_bare and cues.signs & {"yes_no", "missing"},
    }
    return {sign for sign, holds in facts.items() if holds}


def _of_scope(assignment: Assignment, signs: set[str], graph: Docgraph) -> set[str]:
    rows, columns = assignment.rows, assignment.columns
    is_one_column = len(assignment.column_indices) == 1
    # A name that fits several rows or columns is a scope in a question about many cells, and else ambiguous.
    is_of_many = signs & {"plural", "count", "order", "function"}
    is_of_a_cell = "yes_no" in signs and columns and not signs & {"exists", "order"}
    is_group = len(assignment.row_indices) > 1 and (
        rows[0].indices in graph.groups.values() or assignment.cues.left_out
    )
    has_row = len(rows) == 1 and (is_of_a_cell or not is_group)
    is_exact = is_one_column and len(assignment.row_indices) == 1
    facts = {
        "row": has_row,
        "two_rows": len(rows) == 2,
        "many_rows": len(rows) > 2,
        "column": columns,
        "two_columns": len(columns) > 1 or assignment.anchor_column,
        "anchor_column": assignment.anchor_column,
        "cell": has_row and len(columns) == 1 and (is_exact or not is_of_many),
        # The answer's column is not known beforehand, or is asked for all the same.
        "wide": signs >= {"marks", "where"}
        if is_one_column
        else has_row or signs & {"marks", "whole", "where"},
        "elsewhere": is_one_column and not has_row and _is_marked_elsewhere(assignment, signs, graph),
    }
    return {sign for sign, holds in facts.items() if holds}


def _is_marked_elsewhere(assignment: Assignment, signs: set[str], graph: Docgraph) -> bool:
    """Whether a question about one marked cell names a column that it is not in."""
    if "marks" not in signs or signs & {
        *_OPERATIONS,
        "plural",
        "yes_no",
        "who",
        "which_column",
        "count",
        "around",
    }:
        return False
    marked = assignment.marked(list(graph.data_cells))
    return len({cell.row for cell in marked}) == 1 and not assignment.marked(assignment.cells(graph))


def _idle(assignment: Assignment, signs: set[str]) -> set[str]:
    """Signs that mean nothing beside the others, such as the `really` of `is it really bold?`."""
    is_ordered = assignment.cues.order is not None
    is_cell = "row" in signs and len(assignment.columns) == 1
    idle = set()
    # `Is anything missing?` is best answered by saying what.
    if signs & {"missing", "threshold"} and not (is_ordered or signs & {"row", "present"}):
        idle.add("yes_no")
    if is_cell and not (
        assignment.cues.has_value or signs & {*_OPERATIONS, "marks", "number", "missing", "polar"}
    ):
        idle.add("yes_no")
    if is_cell and not is_ordered:
        idle |= {"verify", "universal", "same_row", "where", "all"}
    if not signs & {"marks", "row"} or signs & {"move", "missing", "threshold", "around", "function"}:
        idle.add("verify")
    if "yes_no" not in signs - idle or is_ordered:
        idle.add("universal")
    if signs >= {"same_row", "column"} and not is_ordered:
        idle.add("where")
    if not (is_ordered or signs & {"marks", "number"}) or "column" not in signs:
        idle.add("same_row")
    return idle | ({"who", "same_row"} if assignment.region == "label" else set())
