"""T4, aggregation and comparison: extremes, ranks, sums and differences."""

from dataclasses import replace

from ..table import Aggregate, Rank, Step, Unanswerable
from ..table.values import decimals_of
from .draw import Draw
from .slots import Slots
from .staging import Needs, stage_subset
from .subtask import Marking, Subtask

FAMILY = "aggregation_comparison"

_MOST_TERMS = 7


def _ranked(slots: Slots, order: str = "largest") -> tuple[Step, ...]:
    return (*slots.scope(), Rank(slots.order or order, slots.top or 1))


def _propose_extremum(draw: Draw) -> Slots:
    return Slots(column=draw.graph.column_labels[draw.column()], order=draw.order())


def _propose_argmax(draw: Draw) -> Slots:
    marks = draw.marks(draw.graph.data_cells)
    if len(draw.marked(draw.graph.data_cells, marks)) < 2:
        raise Unanswerable("nothing to compare")
    return Slots(marks=marks, order="largest")


def _propose_aggregation(draw: Draw) -> Slots:
    graph, column = draw.graph, draw.column()
    marks = draw.optional_marks(draw.column_cells(column))
    group = None if marks else draw.pick(graph.groups)
    cells = graph.block(graph.groups[group], [column]) if group else draw.column_cells(column)
    numbers = draw.numbers(draw.marked(cells, marks))
    if not 2 <= len(numbers) <= _MOST_TERMS:
        raise Unanswerable("too few or too many terms")
    function = draw.pick(["sum", "mean"])
    decimals = max(map(decimals_of, numbers)) + (function == "mean" and draw.chance(0.5))
    # Where the column holds all the marked cells, the question need not name it.
    whole = marks and len(draw.marked(graph.data_cells, marks)) == len(numbers) and draw.chance(0.7)
    label = None if whole else graph.column_labels[column]
    return Slots(column=label, group=group, marks=marks, function=function, decimals=decimals)


def _propose_pair(draw: Draw) -> Slots:
    first = draw.numeric_cell()
    second = draw.pick(c for c in draw.column_cells(first.column) if c.number is not None and c is not first)
    named = draw.name(first)
    return replace(named, rows=named.rows + draw.name(second).rows)


def _pair_steps(slots: Slots) -> tuple[Step, ...]:
    return (*_ranked(replace(slots, top=2)), Aggregate("difference", slots.decimals))


def _propose_best(draw: Draw) -> Slots:
    column = draw.column()
    cells = draw.column_cells(column)
    marks = draw.optional_marks(cells)
    if len(draw.numbers(draw.marked(cells, marks))) < 2:
        raise Unanswerable("nothing to compare")
    return Slots(column=draw.graph.column_labels[column], marks=marks, order="best")


def _propose_ranking(draw: Draw) -> Slots:
    return replace(_propose_extremum(draw), top=draw.pick([2, 3, 3, 3, 4, 5]))


SUBTASKS = (
    Subtask(
        name="extremum_reasoning",
        family=FAMILY,
        asks="a column's largest or smallest value, and its row",
        keys={"row": "row", "value": "value"},
        needs=("column", "order"),
        steps=_ranked,
        propose=_propose_extremum,
        wordings=(
            "Which row has the {extreme} value in {column}, and what is that value?",
            "Find the {extreme} number in {column}. Give its row and the number.",
            "What is the {extreme} value in {column}, and in which row is it?",
            "Over all rows, report the {extreme} entry of {column} together with its row.",
            "In {column}, identify the row with the {extreme} value and state the value.",
            "Give the row and the value of the {extreme} result in {column}.",
        ),
        test_only_wordings=(
            "Look down {column}: where is the number at its {extreme}, and what is it there?",
            "Of everything listed in {column}, which figure is the {extreme}, and whose is it?",
        ),
    ),
    Subtask(
        name="argmax_reasoning",
        family=FAMILY,
        asks="the row and column of the largest of the marked cells",
        keys={"row": "row", "column": "column"},
        needs=("marks",),
        steps=_ranked,
        propose=_propose_argmax,
        marking=Marking(),
        priority=1.5,
        wordings=(
            "Among the data cells that are {marked}, where is the {extreme} number?",
            "Which row and column hold the {extreme} of the values that are {marked}?",
            "{only}Give the position of the one with the {extreme} number.",
            "Find the {extreme} value that is {marked}. In which row and column is it?",
            "Compare all the data cells that are {marked}. Locate the one with the {extreme} value.",
            "Name the row and the column of the {extreme} number that appears {marked}.",
        ),
        test_only_wordings=(
            "Several values are {marked}. Whereabouts in the table is the {extreme} of them?",
            "If you kept just the data cells that are {marked}, which cell would hold the {extreme} number?",
        ),
        unclear_words=("Several values",),
        note="Compare the numbers as printed, whatever their columns measure.",
    ),
    Subtask(
        name="grouped_aggregation",
        family=FAMILY,
        asks="the sum or mean of marked cells or of a row group, rounded as the question states",
        keys={"value": "result"},
        needs=("function",),
        steps=lambda slots: (*slots.scope(), Aggregate(slots.function or "", slots.decimals)),
        propose=_propose_aggregation,
        marking=Marking(stage_subset, share=0.65),
        table_if_unmarked=Needs(groups=True),
        priority=1.5,
        wordings=(
            "What is the {function} of {terms}, rounded to {precision}?",
            "Compute the {function} of {terms}. Round to {precision}.",
            "Take {terms} and give their {function} to {precision}.",
            "Calculate, to {precision}, the {function} of {terms}.",
            "Find {terms}. What is their {function}? Round it to {precision}.",
            "Report the {function} over {terms}, rounded to {precision}.",
        ),
        test_only_wordings=(
            "Using nothing but {terms}, work out the {function} to {precision}.",
            "I need a single figure for {terms}: their {function}, to {precision}.",
        ),
    ),
    Subtask(
        name="pairwise_comparison",
        family=FAMILY,
        asks="which of two cells of a column is larger, and by how much",
        keys={"row": "row", "difference": "result"},
        needs=("rows", "column"),
        steps=_pair_steps,
        propose=_propose_pair,
        wordings=(
            "In {column}, which is larger, {row} or {other_row}, and by how much?",
            "Compare {row} and {other_row} in {column}. Which has the higher value, and what is the gap?",
            "Does {row} or {other_row} have the greater value in {column}? Give the difference too.",
            "Between {row} and {other_row}, name the one with the larger number in {column} and its margin.",
            "Look at {column} for {row} and for {other_row}. Which is higher, and by what amount?",
            "Report which of {row} and {other_row} is larger in {column}, with the absolute difference.",
        ),
        test_only_wordings=(
            "Set {row} against {other_row} in {column}: whose number is bigger, and how far apart are they?",
            "One of {row} and {other_row} exceeds the other in {column}. Which one, and by how much?",
        ),
        note="The difference is the larger number minus the smaller.",
    ),
    Subtask(
        name="best_selection",
        family=FAMILY,
        asks="the best row by the header's arrow, sometimes only among marked cells",
        keys={"row": "row"},
        needs=("column",),
        steps=lambda slots: _ranked(slots, "best"),
        propose=_propose_best,
        marking=Marking(stage_subset, share=0.45),
        table=Needs(arrows=True),
        priority=30,
        wordings=(
            "{only}Which row is best in {column}?",
            "Select the row with the best result in {column}{among}.",
            "{only}According to {column}, which row performs best?",
            "Name the top-performing row in {column}{among}.",
            "{only}Which row achieves the best value in {column}?",
            "Judging by {column}{among}, which row wins?",
        ),
        test_only_wordings=(
            "{only}If {column} were all that mattered, which row should I choose?",
            "Going by {column}{among}, which row comes out ahead of the rest?",
        ),
    ),
    Subtask(
        name="rank_selection",
        family=FAMILY,
        asks="the top k rows of a column, in order",
        keys={"ranking": "rows"},
        needs=("column", "order", "top"),
        steps=_ranked,
        propose=_propose_ranking,
        wordings=(
            "List the {top} rows with the {extreme} values in {column}, {extreme} first.",
            "Rank the rows by {column}, starting from the {extreme} value, and give the first {top}.",
            "Which {top} rows have the {extreme} numbers in {column}? Order them from the {extreme}.",
            "Sort {column} so that the {extreme} value comes first. What are the first {top} rows?",
            "Give the top {top} rows of {column} in order, where the {extreme} value ranks first.",
            "In {column}, name the rows of the {top} {extreme} entries, beginning with the {extreme}.",
        ),
        test_only_wordings=(
            "Draw up a leaderboard of {top} rows for {column}, with the {extreme} figure in first place.",
            "Line the rows up by {column}, the {extreme} number in front. Who takes the first {top} places?",
        ),
    ),
)
