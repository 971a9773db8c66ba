"""T2, constrained retrieval: values found by a position, a threshold or a colour."""

from decimal import Decimal
from itertools import pairwise

from ..table import Filter, Move, Select, Step
from ..table.colors import COLOR_NAMES
from ..table.markups import MARKUP_KINDS
from ..table.values import decimals_of
from .draw import Draw
from .slots import Slots
from .staging import PlannedQuestion, Staging, stage_subset
from .subtask import Marking, Subtask

FAMILY = "constrained_retrieval"

_MOST_ROWS = 7
_COLORED = tuple(name for name, kind in MARKUP_KINDS.items() if kind.values == COLOR_NAMES)


def roundest_between(low: Decimal, high: Decimal) -> Decimal:
    most = max(decimals_of(low), decimals_of(high)) + 1
    middles = (round((low + high) / 2, decimals) + 0 for decimals in range(most + 1))  # Adding 0 unsigns -0.
    return next((middle for middle in middles if low < middle < high), (low + high) / 2)


def _propose_filtering(draw: Draw) -> Slots:
    column = draw.column()
    cells = draw.column_cells(column)
    marks = draw.optional_marks(cells)
    numbers = draw.numbers(draw.marked(cells, marks))
    comparison = draw.pick(["above", "below"])
    passing = numbers[-_MOST_ROWS - 1 :] if comparison == "above" else numbers[: _MOST_ROWS + 1]
    # The threshold lies between two neighbours of the whole column, so that no cell equals it.
    gaps = pairwise(dict.fromkeys(draw.numbers(cells)))
    low, high = draw.pick(gap for gap in gaps if passing and passing[0] <= gap[0] and gap[1] <= passing[-1])
    return Slots(
        column=draw.graph.column_labels[column],
        marks=marks,
        comparison=comparison,
        number=f"{roundest_between(low, high):f}",
    )


def _propose_color_anchor(draw: Draw) -> Slots:
    marks = draw.marks(draw.graph.data_cells, _COLORED, named=1)
    anchor = draw.pick(draw.marked(draw.graph.data_cells, marks))
    column = draw.pick(label for column, label in draw.graph.column_labels.items() if column != anchor.column)
    return Slots(column=column, marks=marks)


def _stage_color_anchor(staging: Staging, question: PlannedQuestion) -> Slots:
    kind = question.kinds[0]
    anchor = staging.draw.pick(staging.best_first(staging.reserve_column(kind)))
    return Slots(marks=(staging.put([anchor], kind, staging.spare_values[kind]),))


def _propose_marked_rows(draw: Draw) -> Slots:
    column = draw.column()
    meanings = draw.hint.meanings if draw.hint else ()
    marks = draw.marks(draw.column_cells(column))
    return Slots(column=draw.graph.column_labels[column], marks=marks, meanings=meanings)


def _color_anchor_steps(slots: Slots) -> tuple[Step, ...]:
    return (Select(slots.region, group=slots.group), *slots.marks, Move(column=slots.column))


SUBTASKS = (
    Subtask(
        name="value_filtering",
        family=FAMILY,
        asks="the rows above or below a threshold in a column, sometimes only among marked cells",
        keys={"rows": "rows"},
        needs=("column", "comparison", "number"),
        steps=lambda slots: (*slots.scope(), Filter(slots.comparison or "", slots.number)),
        propose=_propose_filtering,
        marking=Marking(stage_subset, share=0.55),
        wordings=(
            "{only}Which rows have a value {compared} in {column}?",
            "List the rows whose value in {column} is {compared}{among}.",
            "In {column}, find all rows with a value {compared}{among}.",
            "{only}For which rows is the entry in {column} {compared}?",
            "Filter {column} to values {compared}{among}. Which rows are left?",
            "{only}Name every row that is {compared} in {column}.",
        ),
        test_only_wordings=(
            "{only}Scan down {column} and pick out the rows where the number is {compared}.",
            "A row qualifies if its figure in {column} is {compared}{among}. Which rows qualify?",
        ),
    ),
    Subtask(
        name="color_anchor_retrieval",
        family=FAMILY,
        asks="a named column's value in the row that holds the cell of a given colour",
        keys={"value": "value"},
        needs=("column", "marks"),
        steps=_color_anchor_steps,
        propose=_propose_color_anchor,
        marking=Marking(_stage_color_anchor, kinds=_COLORED, own_color=True),
        priority=30,
        wordings=(
            "Find the row that has a data cell {marked}. What is that row's value in {column}?",
            "What is the value in {column} for the row where a data cell is {marked}?",
            "One row contains a data cell that is {marked}. Report its value in {column}.",
            "Locate a data cell that is {marked}, then read the value in {column} on the same row.",
            "In the row with a data cell {marked}, what does {column} show?",
            "Give the entry in {column} that shares a row with a data cell {marked}.",
        ),
        test_only_wordings=(
            "Spot the data cell that is {marked} and follow its row to {column}. What do you read there?",
            "Only one row has any data cell {marked}. How does that row score in {column}?",
        ),
        unclear_words=("Locate a data cell",),
    ),
    Subtask(
        name="cell_retrieval",
        family=FAMILY,
        asks="the value at a row and column",
        keys={"value": "value"},
        needs=("rows", "column"),
        steps=Slots.scope,
        propose=lambda draw: draw.name(draw.numeric_cell()),
        wordings=(
            "What is the value of {cell}?",
            "Read the number in {row} under {column}.",
            "What does the table report for {row} in {column}?",
            "Look up {column} for {row}.",
            "Give the entry where {row} meets {column}.",
            "In {column}, what value does {row} have?",
        ),
        test_only_wordings=(
            "Follow {row} across to {column}. Which number is there?",
            "I want to quote {cell}. What should I write?",
        ),
    ),
    Subtask(
        name="marked_row_listing",
        family=FAMILY,
        asks="the rows whose cell in a column has a given markup",
        keys={"rows": "rows"},
        needs=("column", "marks"),
        steps=Slots.scope,
        propose=_propose_marked_rows,
        wordings=(
            "In {column}, which rows have a value that is {marked}?",
            "List the rows whose value in {column} is {marked}.",
            "Which rows have a value in {column} that is {marked}?",
            "Name every row whose cell in {column} is {marked}.",
        ),
        test_only_wordings=("Scan down {column} and pick out the rows where the value is {marked}.",),
        in_paper=False,
    ),
    Subtask(
        name="caption_markup_listing",
        family=FAMILY,
        asks="the values of a column with a markup whose meaning only the caption gives",
        keys={"values": "values"},
        needs=("column", "marks", "meanings"),
        steps=Slots.scope,
        propose=_propose_marked_rows,
        wordings=(
            "Which values in {column} are {marked}?",
            "List the values in {column} that are {marked}.",
            "In {column}, find every value that is {marked}.",
            "Read out each value in {column} that is {marked}.",
        ),
        test_only_wordings=("Collect the values in {column} that are {marked}.",),
        in_paper=False,
    ),
)
