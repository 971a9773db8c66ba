"""Questions on graded marks: the shades of a heat map, and weights of type."""

from dataclasses import replace
from typing import Any

from ..table import Aggregate, Cell, Each, Filter, Rank, Select, Step, Unanswerable
from . import aggregation, consistency, grounding, retrieval
from .draw import Draw
from .slots import Slots
from .subtask import Subtask

_MOST_ORDERED = 4


def _grade(draw: Draw) -> str:
    return draw.pick(grade for grade in [draw.hint and draw.hint.grade] if grade)


def _by_step(draw: Draw, cells: list[Cell]) -> dict[int, list[Cell]]:
    steps: dict[int, list[Cell]] = {}
    for cell in cells:
        steps.setdefault(cell.grade(_grade(draw)), []).append(cell)
    return steps


def _propose_match(draw: Draw, comparison: str = "equals") -> Slots:
    """A named cell, whose grade others share or pass. Each step is as likely as any other."""
    steps = _by_step(draw, list(draw.graph.data_cells))
    if comparison != "equals":
        del steps[max(steps) if comparison == "above" else min(steps)]
    cell = draw.pick(draw.pick(cells for cells in steps.values() if len(cells) > 1))
    return replace(draw.name(cell), grade=_grade(draw), comparison=comparison)


def _compared_with_cell(slots: Slots) -> tuple[Step, ...]:
    return (Select(), Filter(slots.comparison or "", slots.scope(), by=slots.grade or ""))


def _propose_extreme(draw: Draw) -> Slots:
    column = draw.column()
    if len(_by_step(draw, draw.column_cells(column))) < 2:
        raise Unanswerable("every row would be the answer")
    return Slots(column=draw.graph.column_labels[column], grade=_grade(draw), order=draw.order())


def _propose_ordering(draw: Draw) -> Slots:
    """Cells of a column whose steps lie next to each other, named in a random order."""
    column = draw.column()
    steps = _by_step(draw, draw.column_cells(column))
    count = min(_MOST_ORDERED, len(steps))
    if count < 3:
        raise Unanswerable("too few steps to order")
    start = draw.rng.randrange(len(steps) - count + 1)
    cells = [draw.pick(steps[step]) for step in sorted(steps)[start : start + count]]
    rows = tuple(draw.graph.row_labels[cell.row] for cell in draw.rng.sample(cells, count))
    return Slots(rows=rows, column=draw.graph.column_labels[column], grade=_grade(draw), order=draw.order())


def _graded(**declaration: Any) -> Subtask:
    return Subtask(**declaration, in_paper=False)


SUBTASKS = (
    _graded(
        name="graded_cell_value",
        family=grounding.FAMILY,
        asks="the value of the one cell with the darkest shade or the heaviest weight",
        keys={"value": "value"},
        needs=("grade", "order"),
        steps=lambda slots: (Select(), Rank(slots.order or "", by=slots.grade or "")),
        propose=lambda draw: Slots(grade=_grade(draw), order="largest"),
        wordings=(
            "Which value has the {grade_end} {grade}?",
            "What is the number with the {grade_end} {grade}?",
            "Read the data cell that has the {grade_end} {grade}.",
            "One data cell has the {grade_end} {grade}. What is its value?",
        ),
        test_only_wordings=("Report the value with the {grade_end} {grade}.",),
    ),
    _graded(
        name="grade_matching",
        family=grounding.FAMILY,
        asks="the values with the same shade or weight as a named cell",
        keys={"values": "values"},
        needs=("rows", "column", "grade"),
        steps=_compared_with_cell,
        propose=_propose_match,
        wordings=(
            "List the values of all data cells that have the same {grade} as {cell}.",
            "Which data cells have the same {grade} as {cell}? Give their values.",
            "Find every data cell with the same {grade} as {cell} and report its value.",
            "Look at {cell}. Which values in the table have the same {grade}?",
        ),
        test_only_wordings=("Collect the values of the data cells whose {grade} matches that of {cell}.",),
        note="Search the whole table, and include that cell itself.",
    ),
    _graded(
        name="grade_counting",
        family=grounding.FAMILY,
        asks="how many cells have the same, a darker or a lighter shade or weight than a named cell",
        keys={"count": "result"},
        needs=("rows", "column", "grade", "comparison"),
        steps=lambda slots: (*_compared_with_cell(slots), Aggregate("count")),
        propose=lambda draw: _propose_match(draw, draw.pick(["equals", "equals", "above", "below"])),
        wordings=(
            "How many data cells have {graded} {cell}?{itself}",
            "Count the data cells that have {graded} {cell}.{itself}",
            "What is the number of data cells with {graded} {cell}?{itself}",
            "In the whole table, how many data cells have {graded} {cell}?{itself}",
        ),
        test_only_wordings=("Tally up the data cells with {graded} {cell}.{itself}",),
    ),
    _graded(
        name="grade_extremum",
        family=retrieval.FAMILY,
        asks="the rows with the darkest or lightest shade or weight in a column",
        keys={"rows": "rows"},
        needs=("column", "grade", "order"),
        steps=lambda slots: (*slots.scope(), Rank(slots.order or "", by=slots.grade or "", ties=True)),
        propose=_propose_extreme,
        wordings=(
            "In {column}, which rows have the {grade_end} {grade}?",
            "List the rows whose cell in {column} has the {grade_end} {grade} of that column.",
            "Find the {grade_end} {grade} in {column}. Which rows have it in that column?",
            "Name every row with the {grade_end} {grade} in {column}.",
        ),
        test_only_wordings=("Scan down {column} and pick out the rows with the {grade_end} {grade}.",),
        note="There may be one such row or several.",
    ),
    _graded(
        name="grade_ordering",
        family=aggregation.FAMILY,
        asks="some named rows, ordered by their shade or weight in a column",
        keys={"ranking": "rows"},
        needs=("rows", "column", "grade", "order"),
        steps=lambda slots: (*slots.scope(), Rank(slots.order or "", None, by=slots.grade or "")),
        propose=_propose_ordering,
        wordings=(
            "Order the rows {rows} by their {grade} in {column}, {grade_end} first.",
            "Rank the rows {rows} by {grade} in {column}, starting from the {grade_end}.",
            "In {column}, sort the rows {rows} by {grade}, {grade_end} first.",
            "Take the rows {rows}. List them by their {grade} in {column}, beginning with the {grade_end}.",
        ),
        test_only_wordings=("Line the rows {rows} up by {grade} in {column}, the {grade_end} first.",),
    ),
    _graded(
        name="grade_argmax",
        family=aggregation.FAMILY,
        asks="the largest or smallest value with the same shade or weight as a named cell",
        keys={"value": "value"},
        needs=("rows", "column", "grade", "order"),
        steps=lambda slots: (*_compared_with_cell(slots), Rank(slots.order or "")),
        propose=lambda draw: replace(_propose_match(draw), order=draw.order()),
        wordings=(
            "What is the {extreme} value among the data cells that have the same {grade} as {cell}?",
            "Among the data cells with the same {grade} as {cell}, which value is the {extreme}?",
            "Find the {extreme} value that has the same {grade} as {cell}.",
            "Consider only the data cells with the same {grade} as {cell}. Give the {extreme} value.",
        ),
        test_only_wordings=("Of all values whose {grade} matches that of {cell}, report the {extreme}.",),
        note="Search the whole table, and include that cell itself.",
    ),
    _graded(
        name="grade_audit",
        family=consistency.FAMILY,
        asks="the columns whose shades or weights disagree with their values",
        keys={"columns": "columns"},
        needs=("grade",),
        steps=lambda slots: (Select(), Each("column", (Filter("inverted", by=slots.grade or ""),))),
        propose=lambda draw: Slots(grade=_grade(draw)),
        wordings=(
            "In which columns does a smaller value have a {more} {grade} than a larger value?",
            "List the columns in which a smaller value has a {more} {grade} than a larger value.",
            "Which columns have a larger value with a lighter {grade} than a smaller value?",
            "Name every column where a larger value has a lighter {grade} than a smaller value.",
        ),
        test_only_wordings=(
            "Which columns contain a smaller value with a {more} {grade} than a larger value?",
        ),
        note="Compare cells only within a column.",
    ),
)
