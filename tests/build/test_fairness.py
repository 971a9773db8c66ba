import json
from dataclasses import replace
from random import Random

import pytest

from highlightbench import InputError
from highlightbench.build.fairness import Scene, fair_answer
from highlightbench.build.pose import pose_freely
from highlightbench.build.rows import validate_row
from highlightbench.subtasks import PAPER_SUBTASKS, SUBTASKS, Slots
from highlightbench.table import Cell, Docgraph, Filter, Plan, Unanswerable, execute

BOLD = (Filter("bold"),)


def table(*lines):
    """Cells are separated by `|`, and a leading `*` makes one bold."""
    cells = (
        Cell(row, column, text=text.lstrip("*"), bold=text.startswith("*"))
        for row, line in enumerate(["Method|A|B", *lines])
        for column, text in enumerate(line.split("|"))
    )
    return Docgraph((0, 0), 1, 1, tuple(cells))


@pytest.mark.parametrize(
    ("lines", "subtask", "slots", "doubts", "reason"),
    [
        (["X|2|1", "Y|2.0|3"], "extremum_reasoning", Slots(column="A", order="largest"), {}, "a tie"),
        (
            ["Net [1]|2|1", "net [2]|1|3"],
            "extremum_reasoning",
            Slots(column="A", order="largest"),
            {},
            "same as",
        ),
        (
            ["X|2|1", "Y|1|3"],
            "extremum_reasoning",
            Slots(column="A", order="largest"),
            {(1, 0): {"spelling"}},
            "unclear",
        ),
        (
            ["X|0.1|1", "Y|0.2|3"],
            "grouped_aggregation",
            Slots(column="A", function="mean", decimals=1),
            {},
            "half",
        ),
        (["X|9/8|1", "Y|1|3"], "cell_retrieval", Slots(rows=("X",), column="A"), {}, "plain number"),
        (["X|–|1", "Y|1|3"], "cell_retrieval", Slots(rows=("X",), column="A"), {}, "no value"),
        (["X|*–|1", "Y|*1|3"], "marker_counting", Slots(marks=BOLD), {}, "marked cell has no value"),
        (["X|*2|1", "Y|1|3"], "marker_counting", Slots(marks=BOLD), {(2, 2): {"bold"}}, "unclear to the eye"),
        (
            ["X|*2|1", "Y|1|3"],
            "consistency_probing",
            Slots(column="A", marks=BOLD, order="largest"),
            {(2, 1): {"text"}},
            "unclear to the eye",
        ),
        (["X|2|1", "Y|1|3"], "marked_value_listing", Slots(marks=BOLD), {}, "nothing has"),
        (
            ["X|*2|1", "Y|*2|3"],
            "grouped_aggregation",
            Slots(column="A", marks=BOLD, function="mean"),
            {},
            "wherever",
        ),
    ],
)
def test_an_unfair_question_is_refused(lines, subtask, slots, doubts, reason):
    with pytest.raises(Unanswerable, match=reason):
        fair_answer(SUBTASKS[subtask].plan(slots), Scene(table(*lines), doubts=doubts))


def test_a_table_gets_questions_as_it_stands():
    graph = table("X|*2.5|1.1", "Y|1.2|*3.4", "Z|0.7|–", "W|*1.9|2.2")
    questions = pose_freely(Scene(graph), Random(0), False, PAPER_SUBTASKS, 21)
    names = {question.subtask.name for question in questions}
    assert {"bold_presence", "argmax_reasoning", "column_missingness", "rank_selection"} <= names
    assert not names & {"underline_presence", "best_selection", "color_anchor_retrieval"}
    assert all(execute(question.plan, graph).answer == question.answer for question in questions)


def test_validation_rejects_a_corrupt_answer_and_a_tie(stored):
    row = next(row for row in stored["synthetic", "validation"] if row["subtask"] == "extremum_reasoning")
    with pytest.raises(InputError, match=r"disagrees .* answer"):
        validate_row(row | {"answer": json.dumps(json.loads(row["answer"]) | {"value": "123456"})})
    graph = Docgraph.from_json(row["docgraph"])
    column, (winner,) = (step.cells for step in execute(Plan.from_json(row["plan"]), graph).trace)
    rival = next(cell for cell in column if cell != winner)
    tied = replace(graph, cells=tuple(replace(c, text=winner.text) if c == rival else c for c in graph.cells))
    with pytest.raises(InputError, match="a tie"):
        validate_row(row | {"docgraph": tied.to_json()})
