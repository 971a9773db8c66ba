"""The shorthand's meaning, apart from the parser that writes it."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from highlightbench.errors import InputError
from highlightbench.pipeline.route.answers import plan_of
from highlightbench.pipeline.route.compiler import Compiler
from highlightbench.pipeline.route.parser import load_parser
from highlightbench.pipeline.route.shorthand import Senseless
from highlightbench.pipeline.route.terms import Terms
from highlightbench.table import Plan, Unanswerable, execute

# R1 to R4 are Ash, Beech, Elm and Larch. C1 to C3 are Recall, Cost (lower is better) and Score.
SLOTS = {f"{kind}{n}": (n,) for kind, count in (("R", 4), ("C", 3)) for n in range(1, count + 1)}
SLOTS |= {"N1": "400", "N2": "2", "H1": "yellow", "M1": ("underline", None)}


def planned(graph, shorthand):
    return plan_of(*Compiler(shorthand.split(), Terms(graph, SLOTS)).question(), {})


@pytest.mark.parametrize(
    ("shorthand", "answer"),
    [
        ("C2 < N1 C1 best row", {"row": "Ash"}),
        ("C1 max row", {"row": "Beech", "value": "84.0"}),
        ("not R1 not R2 C2 sum", {"value": "1030"}),
        ("C2 better R3 rows", {"rows": ["Ash"]}),
        ("C1 not better R1 rows", {"rows": ["Elm"]}),
        ("C1 >= R4 rows", {"rows": ["Beech"]}),
        ("( C2 < N1 or C3 bold ) count-rows", {"count": 3}),
        ("not ( C2 < N1 C3 M1 ) rows", {"rows": ["Ash", "Beech", "Larch"]}),
        ("C3 > ( mean ) rows", {"rows": ["Elm", "Larch"]}),
        ("C2 > ( C1 * 6 ) rows", {"rows": ["Beech", "Larch"]}),
        ("C3 better ( C1 best C3 ) count-rows", {"count": 3}),
        ("C1 leads top N2 C3 leads top N2 rows", {"rows": ["Larch"]}),
        ("not R2 R4 leads best columns", {"columns": ["Recall", "Score"]}),
        ("R4 better R1 count-columns", {"count": 2}),
        ("R4 > ( mean ) columns", {"columns": ["Recall", "Cost", "Score"]}),
        ("C2 > N1 byrow ( underline none ) rows", {"rows": ["Beech", "Larch"]}),
        ("C2 < N1 byrow ( marked none ) rows", {"rows": ["Ash"]}),
        ("byrow ( all not better R4 ) rows", {"rows": []}),
        ("byrow ( marked count ) max row", {"row": "Elm"}),
        ("byrow ( sum ) > R3 rows", {"rows": ["Beech", "Larch"]}),
        ("byrow ( sum ) place max R3", {"rank": "3"}),
        ("C1 C3 bycolumn ( mean - ( min ) ) round 1 values", {"values": {"Recall": "7.1", "Score": "2.8"}}),
        ("C1 C3 max - ( min )", {"value": "69.8"}),
        ("C3 apart R1 <= N2 rows", {"rows": ["Beech"]}),
        ("C2 apart N1 min row", {"row": "Elm"}),
        ("R1 R2 C2 difference", {"row": "Beech", "difference": "210"}),
        ("R1 R2 C2 best margin", {"row": "Ash", "difference": "210"}),
        ("R1 C2 fall R2 round 1", {"value": "40.4"}),
        ("painted H1 C2 value", {"value": "380"}),
        ("row-at last column-at N2 up N2 value", {"value": "520"}),
        ("C1 bold is leads best", {"consistent": True}),
        ("R4 C1 C2 all better R1", {"answer": False}),
        ("R1 C1 is not missing", {"missing": False}),
        ("C2 mean > N1", {"answer": True}),
    ],
)
def test_a_shorthand_gives_its_answer(tables, shorthand, answer):
    assert execute(planned(tables["models"], shorthand), tables["models"]).answer == answer


@pytest.mark.parametrize(
    ("shorthand", "error"),
    [
        ("( C1 bold or C3 bold ) sum", Senseless),
        ("C1 bold", Senseless),
        ("C1 bold any count", Senseless),
        ("byrow ( bold count ) best row", Senseless),
        ("R4 is better R1", Unanswerable),
        ("C2 bold all > N1", Unanswerable),
        ("row-at 9 C1 value", Unanswerable),
    ],
)
def test_a_shorthand_with_no_single_meaning_is_refused(tables, shorthand, error):
    with pytest.raises(error):
        planned(tables["models"], shorthand)


@settings(derandomize=True, deadline=None, max_examples=1500)
@given(st.data())
def test_any_words_give_a_plan_or_a_reason(tables, data):
    words = st.sampled_from(load_parser().words) | st.sampled_from([*SLOTS, "(", ")", "not", "byrow ("])
    ending = data.draw(st.sampled_from(["", "rows", "value", ") rows"]))
    shorthand = " ".join([*data.draw(st.lists(words, max_size=7)), ending])
    with suppress(Senseless, Unanswerable, InputError):
        plan = planned(tables["models"], shorthand)
        assert execute(Plan.from_json(plan.to_json()), tables["models"]) == execute(plan, tables["models"])
