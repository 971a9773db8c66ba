"""Plans that nest, on a small table whose answers are worked out here."""

from dataclasses import replace

import pytest

from highlightbench import InputError
from highlightbench.table import (
    Aggregate,
    AllOf,
    Along,
    AnyOf,
    Calculate,
    Cell,
    Check,
    Compare,
    Docgraph,
    Each,
    Filter,
    Move,
    Plan,
    Rank,
    Select,
    Unanswerable,
    execute,
)
from highlightbench.table.description import describe_plan
from highlightbench.table.plan import MAX_DEPTH

# Each cell is its text, its shade, and b for bold or u for underlined.
ROWS = {
    "Ash": ["10.0 1", "5 2 b", "0.3 1 u"],
    "Box": ["30.0 3 bu", "7 1", "0.1 1"],
    "Elm": ["20.0 3 u", "2 1", "0.4 2 b"],
    "Fir": ["25.0 2", "9 3", "– 0"],
}


def table():
    cells = [
        Cell(0, c, text=t, arrow=a)
        for c, (t, a) in enumerate(zip(" XYZ", [None, "up", "down", "up"], strict=True))
    ]
    for row, (label, line) in enumerate(ROWS.items(), 1):
        cells.append(Cell(row, 0, text=label))
        for column, written in enumerate(line, 1):
            text, shade = written.split()[:2]
            marks = {"bold": "b" in written, "underline": "u" in written, "shade": int(shade)}
            cells.append(Cell(row, column, text=text, highlight="blue" if int(shade) else None, **marks))
    return Docgraph((0, 0), 1, 1, tuple(cells))


def cell(row, column):
    return (Select(rows=(row,), columns=(column,)),)


ALL, X, Y = Select(), Select(columns=("X",)), Select(columns=("Y",))
BOLD, UNDERLINED, COUNT = Filter("bold"), Filter("underline"), Aggregate("count")


@pytest.mark.parametrize(
    ("steps", "reading", "expected"),
    [
        ((ALL, AnyOf((BOLD, UNDERLINED)), COUNT), "result", 5),
        ((X, AnyOf((BOLD, UNDERLINED), negate=True)), "rows", ["Ash", "Fir"]),
        ((X, AllOf((BOLD, UNDERLINED), negate=True)), "rows", ["Ash", "Elm", "Fir"]),
        ((X, Filter("below", "8", column="Y"), Rank("best")), "row", "Box"),
        ((X, Filter("above", (Aggregate("mean"),))), "rows", ["Box", "Fir"]),
        ((Y, Filter("better", cell("Box", "Y"))), "rows", ["Ash", "Elm"]),
        ((X, Filter("in_rows", (Select(rows=("Ash", "Box")),), True), Aggregate("sum")), "result", "45.0"),
        ((Select(rows=(ALL, BOLD), columns=("Y",)), Aggregate("median")), "result", "5"),
        ((Select(rows=(ALL, Filter("color")), columns=("Y",)),), "values", []),
        (
            (ALL, Filter("equals", cell("Box", "X"), by="shade"), Filter("in", cell("Box", "X"), True)),
            "values",
            ["20.0", "9"],
        ),
        ((ALL, Filter("below", cell("Ash", "Y"), by="shade"), COUNT), "result", 5),
        ((X, Rank("largest", by="shade", ties=True)), "rows", ["Box", "Elm"]),
        (
            (Select(rows=("Ash", "Box", "Fir"), columns=("X",)), Rank("smallest", None, "shade")),
            "rows",
            ["Ash", "Fir", "Box"],
        ),
        ((ALL, Aggregate("count_distinct", by="shade")), "result", 3),
        ((ALL, Aggregate("count_distinct", by="weight")), "result", 2),
        ((ALL, BOLD, Filter("best", negate=True)), "columns", ["Y"]),
        ((ALL, Each("column", (Filter("inverted", by="shade"),))), "columns", ["X", "Y"]),
        ((ALL, Each("row", (UNDERLINED, COUNT))), "by_row", {"Ash": 1, "Box": 1, "Elm": 1, "Fir": 0}),
        ((ALL, Each("column", (UNDERLINED, COUNT)), Rank("largest")), "column", "X"),
        ((ALL, Each("column", (UNDERLINED, Check("any", negate=True)))), "columns", ["Y"]),
        (
            (Select(rows=("Elm",)), Each("column", (Filter("better", (Along("column", ("Ash",)),)),)), COUNT),
            "result",
            3,
        ),
        ((ALL, Each("column", (Rank("best"),))), "row_by_column", {"X": "Box", "Y": "Elm", "Z": "Elm"}),
        ((X, Rank("largest", 2, start=2)), "row", "Fir"),
        ((*cell("Box", "X"), Calculate("percent_change", cell("Elm", "X"), 0)), "result", "50"),
        ((X, Aggregate("mean"), Compare("above", cell("Elm", "X"))), "result", True),
        (
            (
                *(X, UNDERLINED, Filter("bold", negate=True, column="Y"), Along("row", ("Z",)), Rank("best")),
                *(Move(column="Y"), Calculate("minus", (Y, Aggregate("max")))),
            ),
            "result",
            "-7",
        ),
    ],
)
def test_operators_compose(steps, reading, expected):
    plan = Plan(steps, {"key": reading})
    assert Plan.from_json(plan.to_json()) == plan
    execution = execute(plan, table())
    assert (execution.answer["key"], execution.caveats) == (expected, ())


def test_a_plan_is_described_in_one_line():
    steps = (X, Filter("bold", negate=True, column="Y"), Filter("above", (Aggregate("mean"),)), Rank("best"))
    assert describe_plan(Plan(steps, {"winner": "row"})) == (
        'take the cells in column "X"; keep the rows that are not bold in column "Y"; '
        "keep those that are above (their mean); keep the best; give the row"
    )


def test_markups_include_those_of_sub_plans():
    darkest = (ALL, Rank("largest", by="shade"))
    steps = (Select(rows=(ALL, AnyOf((BOLD, UNDERLINED)))), Filter("better", darkest))
    assert Plan(steps, {"rows": "rows"}).markups == {"bold", "underline", "shade", "arrow"}


@pytest.mark.parametrize(("column", "doubted"), [("X", True), ("Y", False)])
def test_a_doubtful_cell_that_lost_a_ranking_still_gives_a_caveat(column, doubted):
    graph = table()
    graph = replace(graph, cells=tuple(replace(c, doubtful=c.text == "10.0") for c in graph.cells))
    execution = execute(Plan((Select(columns=(column,)), Rank("largest")), {"row": "row"}), graph)
    assert execution.caveats == (("the reader is unsure of '10.0'",) if doubted else ())


@pytest.mark.parametrize("depth", [MAX_DEPTH + 1, 30, 400])
def test_deep_nesting_is_refused(depth):
    steps = [{"op": "select"}]
    for _ in range(depth - 1):
        steps = [{"op": "select", "rows": steps}]
    with pytest.raises(InputError, match="nest at most"):
        Plan.from_dict({"steps": steps, "answer": {"rows": "rows"}})


def test_work_that_multiplies_is_refused():
    cells = tuple(Cell(row, column, text="1") for row in range(40) for column in range(16))
    steps = (ALL,)
    for _ in range(MAX_DEPTH - 1):
        steps = (ALL, Each("row", steps))
    with pytest.raises(Unanswerable, match="would visit more than"):
        execute(Plan(steps, {"rows": "rows"}), Docgraph((0, 0), 0, 0, cells))


def test_a_constructor_checks_its_fields():
    with pytest.raises(InputError, match="'blod'"):
        Filter("blod")
