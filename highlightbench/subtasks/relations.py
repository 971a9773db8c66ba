"""T3, local relations: the cells around a value, a markup or a named cell."""

import re
from decimal import Decimal

from ..table import Filter, Move, Unanswerable
from ..table.plan import DIRECTIONS
from .draw import Draw
from .slots import Slots
from .staging import PlannedQuestion, Staging
from .subtask import Marking, Subtask

FAMILY = "local_relations"

_DIGITS = re.compile(r"\d*\.?\d+", re.ASCII)


def _propose_tracing(draw: Draw) -> Slots:
    start = draw.numeric_cell()
    size = abs(start.number or Decimal())
    # The value must not also stand in a header, a label or after a ±.
    others = " ".join(cell.text.replace(",", "") for cell in draw.graph.cells if cell is not start)
    if size in map(Decimal, _DIGITS.findall(others)):
        raise Unanswerable("the value occurs twice")
    return Slots(number=start.value, direction=draw.pick(DIRECTIONS), steps=draw.pick([1, 2, 2, 3]))


def _propose_marker_anchor(draw: Draw) -> Slots:
    return draw.one_marked_cell(
        Slots(marks=draw.marks(draw.graph.data_cells), direction=draw.pick(DIRECTIONS))
    )


def _stage_marker_anchor(staging: Staging, question: PlannedQuestion) -> Slots:
    """One marked cell in a column, or in the whole table if no other question names that markup."""
    kind = question.kinds[0]
    mark = staging.put([staging.draw.pick(staging.best_first(staging.reserve_column(kind)))], kind)
    if sum(kind in other.kinds for other in staging.planned) == 1:
        staging.reserved[kind].update(staging.draw.graph.data_columns)
    return Slots(marks=(staging.perhaps_named(mark),))


SUBTASKS = (
    Subtask(
        name="neighbor_value_tracing",
        family=FAMILY,
        asks="the value some steps away from a given value",
        keys={"value": "value"},
        needs=("number", "direction"),
        steps=lambda slots: (
            *slots.scope(),
            Filter("equals", slots.number),
            Move(slots.direction, slots.steps),
        ),
        propose=_propose_tracing,
        wordings=(
            "Which value is {way} the value {number}?",
            "Find the cell with the value {number}. What is the value {way} it?",
            "Start at the value {number} and move {movement}. Which value do you reach?",
            "The value {number} appears once in the table. Report the value {way} it.",
            "What number sits {way} the cell that shows {number}?",
            "From the cell containing {number}, go {movement} and read the value there.",
        ),
        test_only_wordings=(
            "Put your finger on {number} and slide it {movement}. What is under it now?",
            "Taking {number} as the starting point, tell me the entry that lies {way} it.",
        ),
    ),
    Subtask(
        name="marker_anchor_neighbor",
        family=FAMILY,
        asks="the value next to the one cell with a given markup",
        keys={"value": "value"},
        needs=("marks", "direction"),
        steps=lambda slots: (*slots.scope(), Move(slots.direction, slots.steps)),
        propose=_propose_marker_anchor,
        marking=Marking(_stage_marker_anchor, own_markup=True),
        wordings=(
            "Which value is {way} the data cell{scope} that is {marked}?",
            "Exactly one data cell{scope} is {marked}. What is the value {way} it?",
            "Find the data cell{scope} that is {marked} and move {movement}. Which value is there?",
            "Report the number {way} the only data cell{scope} that is {marked}.",
            "Locate the single data cell{scope} that is {marked}, then read the cell {way} it.",
            "Starting from the data cell{scope} that appears {marked}, go {movement} and give that value.",
        ),
        test_only_wordings=(
            "There is just one data cell{scope} that is {marked}. What does its neighbor {movement} say?",
            "Use the data cell{scope} that is {marked} as a landmark: what entry lies {way} it?",
        ),
    ),
    Subtask(
        name="neighbor_indexing",
        family=FAMILY,
        asks="the four neighbours of a named cell, null past the data cells",
        keys={direction: direction for direction in DIRECTIONS},
        needs=("rows", "column"),
        steps=Slots.scope,
        propose=lambda draw: draw.name(draw.numeric_cell()),
        wordings=(
            "What are the four neighbors of {cell}?",
            "Give the values directly above, below, left and right of {cell}.",
            "Locate {cell} and report the values in the four adjacent cells.",
            "For {cell}, list the neighboring value in each direction.",
            "Which values surround {cell} on its four sides?",
            "Read the cells one step up, down, left and right from {cell}.",
        ),
        test_only_wordings=(
            "Take {cell} as the center of a cross. What is in each of the four arms next to it?",
            "Tell me what borders {cell} at the top, at the bottom and on either side.",
        ),
        note="Use null where the neighbor is not a data cell or has no value.",
    ),
)
