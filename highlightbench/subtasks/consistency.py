"""T5, consistency and missingness: absent values, and markups that may mislead."""

from ..table import Check, Filter
from ..table.markups import MARKS_OF_BEST
from .draw import Draw
from .slots import Slots
from .staging import Needs, PlannedQuestion, Staging
from .subtask import Marking, Subtask

FAMILY = "consistency_missingness"

_MISSING_NOTE = "A cell has no value if it is blank or shows a dash or N/A."


def _propose_column(draw: Draw) -> Slots:
    gap = draw.pick(cell for cell in draw.graph.data_cells if cell.missing)
    # Now and then any column, so that "none" is a possible answer.
    column = draw.column() if draw.chance(0.1) else gap.column
    return Slots(column=draw.graph.column_labels[column])


def _propose_cell(draw: Draw) -> Slots:
    cells = draw.graph.data_cells
    gap = draw.pick(cell for cell in cells if cell.missing)
    # A cell with a value shares a row or column with a gap, so that neither name gives the answer away.
    in_line = (
        cell for cell in cells if not cell.missing and (cell.row == gap.row or cell.column == gap.column)
    )
    return draw.name(gap if draw.truth else draw.pick(in_line))


def _propose_consistency(draw: Draw) -> Slots:
    column = draw.column()
    marks = draw.marks(draw.column_cells(column), MARKS_OF_BEST)
    order = "best" if draw.graph.header_arrow(column) else draw.order()
    return Slots(column=draw.graph.column_labels[column], marks=marks, order=order)


def _stage_claim(staging: Staging, question: PlannedQuestion) -> Slots:
    """One marked cell in a column: its best, or a near miss."""
    draw, kind = staging.draw, question.kinds[0]
    column = staging.reserve_column(kind)
    order = "best" if draw.graph.header_arrow(column) else draw.order()
    ranked = staging.best_first(column, order)
    mark = staging.put([ranked[0] if question.truth else draw.pick(ranked[1:4])], kind)
    return Slots(column=column, marks=(staging.perhaps_named(mark),), order=order)


SUBTASKS = (
    Subtask(
        name="column_missingness",
        family=FAMILY,
        asks="the rows with no value in a column",
        keys={"rows": "rows"},
        needs=("column",),
        steps=lambda slots: (*slots.scope(), Filter("missing")),
        propose=_propose_column,
        table=Needs(gaps=True),
        priority=4,
        wordings=(
            "Which rows have no value in {column}?",
            "List the rows whose entry in {column} is missing.",
            "For which rows does {column} lack a value?",
            "Find all missing values in {column} and name their rows.",
            "In {column}, which rows report no result?",
            "Name every row that is missing a number in {column}.",
        ),
        test_only_wordings=(
            "Where are the gaps in {column}? Give the rows.",
            "I want to fill in {column}. Which rows still need a figure?",
        ),
        note=f"{_MISSING_NOTE} Give an empty list if there are none.",
    ),
    Subtask(
        name="cell_missingness",
        family=FAMILY,
        asks="whether a named cell has no value",
        keys={"missing": "result"},
        needs=("rows", "column"),
        steps=lambda slots: (*slots.scope(), Filter("missing"), Check("any")),
        propose=_propose_cell,
        table=Needs(gaps=True),
        priority=4,
        wordings=(
            "Is the value of {cell} missing?",
            "Does {row} lack a value in {column}?",
            "Check whether {cell} has no value.",
            "True or false: the entry for {row} in {column} is missing.",
            "Look at {cell}. Is its value absent?",
            "Is the result for {row} in {column} unreported?",
        ),
        test_only_wordings=(
            "Has {cell} been left without a figure?",
            "Is there a gap in the data where {row} meets {column}?",
        ),
        note=_MISSING_NOTE,
    ),
    Subtask(
        name="consistency_probing",
        family=FAMILY,
        asks="whether the marked cell of a column really is its best",
        keys={"consistent": "result"},
        needs=("column", "marks", "order"),
        steps=lambda slots: (*slots.scope(), Check(slots.order or "")),
        propose=_propose_consistency,
        marking=Marking(_stage_claim, kinds=MARKS_OF_BEST),
        wordings=(
            "In {column}, is the value that is {marked} really the {extreme} of the whole column?",
            "One value in {column} is {marked}. Is it the {extreme} value of that whole column?",
            "The value that is {marked} in {column} should be the {extreme} over all rows. Is it?",
            "Verify that the {extreme} value in all of {column} is the one that is {marked}.",
            "Does the value that is {marked} in {column} match the {extreme} value of the entire column?",
            "True or false: over all rows of {column}, the entry that is {marked} is the {extreme}.",
        ),
        test_only_wordings=(
            "The authors meant the {extreme} number in all of {column} to be {marked}. Were they right?",
            "Proofread {column}: is the figure that is {marked} in fact the {extreme} from top to bottom?",
        ),
        unclear_words=("Verify that",),
    ),
    Subtask(
        name="markup_audit",
        family=FAMILY,
        asks="the columns whose marked cell is not their largest",
        keys={"columns": "columns"},
        needs=("marks", "order"),
        steps=lambda slots: (*slots.scope(), Filter(slots.order or "", negate=True)),
        propose=lambda draw: Slots(marks=draw.marks(draw.graph.data_cells), order="largest"),
        wordings=(
            "In which columns is the value that is {marked} not the {extreme} of its column?",
            "List the columns where the value that is {marked} is not the {extreme} in that column.",
            "In which columns is the {extreme} value not the one that is {marked}?",
            "Name every column in which the data cell that is {marked} does not hold the {extreme} value.",
        ),
        test_only_wordings=("Which columns have a value that is {marked} but is not their {extreme}?",),
        in_paper=False,
    ),
)
