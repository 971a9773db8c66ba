"""T1, markup grounding: which cells, headers and labels carry a markup."""

from dataclasses import replace
from functools import partial

from ..table import Aggregate, Check, Filter, Unanswerable, has_markup
from ..table.markups import markups_in
from .draw import Draw
from .slots import Slots
from .subtask import Marking, Subtask

FAMILY = "markup_grounding"

_MOST_COLUMNS = 9


def _marked_region(draw: Draw, other: str) -> Slots:
    region = draw.region(other)
    cells = draw.region_cells(region)
    marks = draw.marks(cells, markups_in(region)) if region == "header" else draw.marks(cells)
    return Slots(region=region, marks=marks)


def _propose_columns(draw: Draw) -> Slots:
    slots = _marked_region(draw, "header")
    columns = {cell.column for cell in draw.marked(draw.region_cells(slots.region), slots.marks)}
    if len(columns) > _MOST_COLUMNS:
        raise Unanswerable("the list would be too long")
    return slots


def _propose_presence(kind: str, draw: Draw) -> Slots:
    region, mark = draw.region("label"), Filter(kind)
    cells = [cell for cell in draw.region_cells(region) if not cell.missing]
    marked = draw.pick(draw.marked(cells, [mark]))
    plain = [cell for cell in cells if not has_markup(cell, mark)]
    # A "no" is worth asking where it could be mistaken: beside the markup, or under another one.
    beside = [cell for cell in plain if abs(cell.row - marked.row) + abs(cell.column - marked.column) == 1]
    otherwise_marked = [cell for cell in plain if cell.marked]
    cell = marked if draw.truth else draw.pick(draw.pick([beside, beside, otherwise_marked, plain]))
    if region == "label":
        return Slots(region=region, rows=(draw.graph.row_labels[cell.row],), marks=(mark,))
    return replace(draw.name(cell), marks=(mark,))


def _propose_one_cell(draw: Draw) -> Slots:
    return draw.one_marked_cell(Slots(marks=draw.marks(draw.graph.data_cells)))


def _propose_combination(draw: Draw) -> Slots:
    """One markup but not another, either of two, or neither."""
    cells = draw.graph.data_cells
    first = draw.pick(draw.kinds(cells))
    second = draw.pick(kind for kind in draw.kinds(cells) if kind != first)
    form = draw.pick(["but not", "but not", "either", *["neither"] * (draw.scope == "column")])
    marks = (Filter(first, negate=form == "neither"), Filter(second, negate=form != "either"))
    column = draw.graph.column_labels[draw.column()] if draw.scope == "column" else None
    return Slots(column=column, marks=marks, any_mark=form == "either")


def _presence(
    kind: str, adjective: str, wordings: tuple[str, ...], test_only: tuple[str, ...], priority: float = 1
) -> Subtask:
    return Subtask(
        name=f"{kind}_presence",
        family=FAMILY,
        asks=f"whether a named cell is {adjective}",
        keys={"present": "result"},
        needs=("rows",),
        steps=lambda slots: (*replace(slots, marks=slots.marks or (Filter(kind),)).scope(), Check("any")),
        propose=partial(_propose_presence, kind),
        marking=Marking(kinds=(kind,), regions=("label",)),
        priority=priority,
        wordings=wordings,
        test_only_wordings=test_only,
    )


SUBTASKS = (
    Subtask(
        name="marked_value_listing",
        family=FAMILY,
        asks="the values with a given markup",
        keys={"values": "values"},
        needs=("marks",),
        steps=Slots.scope,
        propose=lambda draw: draw.narrowed(_marked_region(draw, "label"), most=10),
        marking=Marking(regions=("label",), names_two_markups=True),
        wordings=(
            "List the contents of all {units}{scope} that are {marked}.",
            "Which {units}{scope} are {marked}? Give what each one says.",
            "Find every {unit}{scope} that is {marked} and report what it contains.",
            "What is written in the {units}{scope} that are {marked}?",
            "Read out each {unit}{scope} that is {marked}.",
            "Collect the entries of the {units}{scope} that appear {marked}.",
        ),
        test_only_wordings=(
            "Go through the {units}{scope} and copy down those that are {marked}.",
            "I need the contents of whichever {units}{scope} are {marked}. What are they?",
        ),
        note="Give one item for each, even if two are equal.",
    ),
    Subtask(
        name="marker_counting",
        family=FAMILY,
        asks="how many cells have a given markup",
        keys={"count": "result"},
        needs=("marks",),
        steps=lambda slots: (*slots.scope(), Aggregate("count")),
        propose=lambda draw: draw.narrowed(_marked_region(draw, draw.pick(["header", "label"])), most=20),
        marking=Marking(regions=("label", "header"), names_two_markups=True),
        wordings=(
            "How many {units}{scope} are {marked}?",
            "Count the {units}{scope} that are {marked}.",
            "What is the number of {units}{scope} that are {marked}?",
            "Give the total count of {units}{scope} that appear {marked}.",
            "Looking at the {units}{scope}, how many of them are {marked}?",
            "Some {units}{scope} may be {marked}. How many?",
        ),
        test_only_wordings=(
            "Tally up the {units}{scope} that are {marked}.",
            "If you go through the {units}{scope} one by one, how often do you find one that is {marked}?",
        ),
        unclear_words=("how often",),
    ),
    Subtask(
        name="marked_column_listing",
        family=FAMILY,
        asks="the columns in which a given markup occurs",
        keys={"columns": "columns"},
        needs=("marks",),
        steps=Slots.scope,
        propose=_propose_columns,
        marking=Marking(regions=("header",), names_two_markups=True),
        priority=1.5,
        wordings=(
            "Which columns have a {unit} that is {marked}?",
            "List every column with at least one {unit} that is {marked}.",
            "In which columns is some {unit} {marked}?",
            "Name the columns where a {unit} appears {marked}.",
            "Find the {units} that are {marked}. Which columns are they in?",
            "Report each column that contains one or more {units} that are {marked}.",
        ),
        test_only_wordings=(
            "Where, column by column, do {units} that are {marked} turn up? Name those columns.",
            "Leave out the columns in which no {unit} is {marked}. Which columns remain?",
        ),
    ),
    _presence(
        "highlight",
        "highlighted",
        (
            "Is {cell} highlighted?",
            "Does {cell} have a highlighted background?",
            "Look at {cell}. Is it highlighted?",
            "Check whether {cell} is shaded with a highlight, of any color or gray.",
            "Is there a background highlight on {cell}?",
            "True or false: {cell} is highlighted.",
        ),
        (
            "Has {cell} been picked out with a background fill?",
            "Someone says that {cell} carries a highlight. Are they right?",
        ),
        priority=30,
    ),
    _presence(
        "underline",
        "underlined",
        (
            "Is {cell} underlined?",
            "Does the text of {cell} have an underline?",
            "Look at {cell}. Is it underlined?",
            "Check whether {cell} is marked with an underline.",
            "Is underlining used in {cell}?",
            "True or false: {cell} is underlined.",
        ),
        (
            "Apart from the table's own rules, is a line drawn under the text of {cell}?",
            "Someone says that {cell} carries an underline. Are they right?",
        ),
        priority=4,
    ),
    _presence(
        "bold",
        "bold",
        (
            "Is {cell} in bold?",
            "Is the text of {cell} boldfaced?",
            "Look at {cell}. Is it bold?",
            "Check whether {cell} is printed in bold type.",
            "Does {cell} use a bold font?",
            "True or false: {cell} is bold.",
        ),
        (
            "Has {cell} been set in a heavier weight than regular text?",
            "Someone says that {cell} is in boldface. Are they right?",
        ),
    ),
    Subtask(
        name="marked_cell_value",
        family=FAMILY,
        asks="the value of the one cell with a given markup",
        keys={"value": "value"},
        needs=("marks",),
        steps=Slots.scope,
        propose=_propose_one_cell,
        wordings=(
            "Which value{scope} is {marked}?",
            "What is the number{scope} that is {marked}?",
            "Read the data cell{scope} that is {marked}.",
            "One data cell{scope} is {marked}. What is its value?",
        ),
        test_only_wordings=("Report the value{scope} that appears {marked}.",),
        in_paper=False,
    ),
    Subtask(
        name="marked_cell_location",
        family=FAMILY,
        asks="the row and column of the one cell with a given markup",
        keys={"row": "row", "column": "column"},
        needs=("marks",),
        steps=Slots.scope,
        propose=lambda draw: Slots(marks=draw.marks(draw.graph.data_cells)),
        wordings=(
            "In which row and column is the data cell that is {marked}?",
            "Give the row and the column of the value that is {marked}.",
            "One data cell is {marked}. Where is it?",
            "Which row and column hold the number that is {marked}?",
        ),
        test_only_wordings=("Name the row and the column of the data cell that appears {marked}.",),
        in_paper=False,
    ),
    Subtask(
        name="combined_markup_listing",
        family=FAMILY,
        asks="the values with one markup but not another, with either, or with neither",
        keys={"values": "values"},
        needs=("marks",),
        steps=Slots.scope,
        propose=_propose_combination,
        wordings=(
            "List the values of all data cells{scope} that are {marked}.",
            "Which values{scope} are {marked}?",
            "Find every data cell{scope} that is {marked} and report its value.",
            "Read out each value{scope} that is {marked}.",
        ),
        test_only_wordings=("Collect the values{scope} that are {marked}.",),
        in_paper=False,
    ),
    Subtask(
        name="combined_markup_counting",
        family=FAMILY,
        asks="how many cells have one markup but not another, either, or neither",
        keys={"count": "result"},
        needs=("marks",),
        steps=lambda slots: (*slots.scope(), Aggregate("count")),
        propose=_propose_combination,
        wordings=(
            "How many data cells{scope} are {marked}?",
            "Count the data cells{scope} that are {marked}.",
            "What is the number of data cells{scope} that are {marked}?",
            "Give the count of values{scope} that are {marked}.",
        ),
        test_only_wordings=("Tally up the data cells{scope} that are {marked}.",),
        in_paper=False,
    ),
)
