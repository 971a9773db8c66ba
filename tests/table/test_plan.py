import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from highlightbench import InputError
from highlightbench.table import Aggregate, Cell, Docgraph, Filter, Plan, Rank, Select, Unanswerable, execute
from highlightbench.table.plan import READINGS

GRAPH = Docgraph(
    (0, 0),
    1,
    1,
    (
        *(Cell(0, column, text=text, arrow="up") for column, text in enumerate(["Method", "A", "B"])),
        *(Cell(1, column, text=text, bold=column == 1) for column, text in enumerate(["X", "1.5", "–"])),
        Cell(2, 0, column_span=3, text="Large"),
        Cell(3, 0, text="Y"),
        Cell(3, 1, column_span=2, text="7M"),
    ),
)
JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3), st.lists, max_leaves=3
)
ARGUMENTS = {
    "select": {
        "region": ["header", "label"],
        "rows": [["X"], [3], ["X", "Y"]],
        "columns": [["A"], [2]],
        "group": ["Large"],
    },
    "filter": {
        "test": ["bold", "marked", "missing", "above", "equals"],
        "argument": ["1.5"],
        "negate": [True],
    },
    "move": {"direction": ["up", "down", "left", "right"], "steps": [1, 2], "column": ["B"]},
    "rank": {"order": ["largest", "best"], "top": [1, 2]},
    "aggregate": {"function": ["count", "mean", "difference"], "decimals": [0, 2]},
    "check": {"test": ["any", "best", "smallest"]},
}


def step(op, junk=False):
    values = {
        name: st.sampled_from(options) | (JUNK if junk else st.nothing())
        for name, options in ARGUMENTS[op].items()
    }
    return st.fixed_dictionaries({"op": st.just(op)}, optional=values)


STEPS = st.one_of(step(op, junk) for op in ARGUMENTS for junk in (False, True))


@settings(derandomize=True, max_examples=500, deadline=None)
@given(step("select"), st.lists(STEPS, max_size=2), st.sampled_from(READINGS))
def test_any_plan_is_refused_or_round_trips_and_runs(first, rest, reading):
    try:
        plan = Plan.from_dict({"steps": [first, *rest], "answer": {"key": reading}})
    except InputError:
        return
    assert Plan.from_json(plan.to_json()) == plan
    with contextlib.suppress(Unanswerable):
        assert list(execute(plan, GRAPH).answer) == ["key"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[", "Expecting value"),
        ("[" * 100_000, "recursion"),
        ('{"steps": [{"op": "eval"}], "answer": {"a": "value"}}', "'eval' .* expected tags: 'select'"),
        ('{"steps": [{"op": "select", "row": "X"}], "answer": {"a": "value"}}', "select.row: Unexpected"),
        ('{"steps": [{"op": "check", "test": "any"}], "answer": {"a": "result"}}', "first step"),
        ('{"steps": [{"op": "select"}], "answer": {"a": "result"}}', "needs a last aggregate"),
        ('{"steps": [{"op": "select"}]}', "answer: Field required"),
        ('{"steps": [{"op": "move", "direction": "up", "column": "A"}]}', "either a direction or a column"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_plan_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        Plan.from_json(text)


@pytest.mark.parametrize("reading", ["row", "column"])
def test_only_a_rank_makes_one_of_several_cells_the_first(reading):
    texts = [["", "A", "B"], ["X", "1", "2"], ["Y", "3", "4"]]
    cells = (Cell(row, column, text=text) for row in range(3) for column, text in enumerate(texts[row]))
    graph, answer = Docgraph((0, 0), 1, 1, tuple(cells)), {"first": reading}
    ranked = (Select(), Rank("largest", 4), Aggregate("sum"))
    assert execute(Plan(ranked, answer), graph).answer == {"first": {"row": "Y", "column": "B"}[reading]}
    for steps in ((Select(), Aggregate("sum")), (*ranked, Select())):
        with pytest.raises(Unanswerable, match=f"expected one {reading}"):
            execute(Plan(steps, answer), graph)


def test_a_plan_knows_its_markups():
    steps = (Select(), Filter("highlight", "yellow"), Filter("missing"), Aggregate("count"))
    assert Plan(steps, {"count": "result"}).markups == {"highlight"}
