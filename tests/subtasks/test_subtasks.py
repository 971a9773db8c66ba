from dataclasses import replace
from random import Random

import pytest

from highlightbench.build.fairness import Scene
from highlightbench.build.pose import word
from highlightbench.subtasks import FAMILIES, PAPER_SUBTASKS, SUBTASKS, Slots
from highlightbench.subtasks.phrasing import Phrases, phrase
from highlightbench.table import Aggregate, Cell, Docgraph, Filter

GRAPH = Docgraph(
    (0, 0),
    1,
    1,
    tuple(
        Cell(row, column, text=text)
        for row, line in enumerate([["Method", "A", "B"], ["X", "1", "2"], ["Y", "3", "4"], ["Z", "5", "6"]])
        for column, text in enumerate(line)
    ),
)
FULL = Slots(
    "data", ("X", "Y"), "A", "G", (Filter("color", "red"),), "above", "2", "up", 1, "largest", 2, "sum", 1
)
OTHER = Slots(
    "data",
    ("Z", "X"),
    "B",
    "H",
    (Filter("color", "blue"),),
    "below",
    "3",
    "down",
    2,
    "smallest",
    3,
    "mean",
    2,
)
FULL = replace(FULL, grade="shade", chain=(Filter("bold", column="A"), Aggregate("sum")))
OTHER = replace(
    OTHER, grade="weight", chain=(Filter("bold", column="B"), Aggregate("sum")), meanings=(("color", "ours"),)
)
# Slots that a subtask's questions may have besides those that it needs.
OPTIONAL = {
    "marked_value_listing": ["rows", "column"],
    "marker_counting": ["rows", "column"],
    **{f"{kind}_presence": ["column"] for kind in ("highlight", "underline", "bold")},
    "value_filtering": ["marks"],
    "neighbor_value_tracing": ["steps"],
    "marker_anchor_neighbor": ["rows", "column"],
    "argmax_reasoning": ["order"],
    "grouped_aggregation": ["column", "group", "marks", "decimals"],
    "best_selection": ["marks"],
}


def test_the_registry():
    assert len(PAPER_SUBTASKS) == 21
    assert [sum(s.family == family for s in PAPER_SUBTASKS.values()) for family in FAMILIES] == [
        6,
        3,
        3,
        6,
        3,
    ]


@pytest.mark.parametrize("subtask", SUBTASKS.values(), ids=SUBTASKS)
def test_every_wording_says_every_slot(subtask):
    assert len(set(subtask.wordings)) >= (6 if subtask.in_paper else 4)
    assert subtask.test_only_wordings and not set(subtask.test_only_wordings) & set(subtask.wordings)
    for wording in subtask.wordings + subtask.test_only_wordings:
        text = phrase(subtask, wording, FULL, GRAPH, Random(0), striped=False)
        # A chain words its own columns.
        for slot in {*subtask.needs, *OPTIONAL.get(subtask.name, [])} - (
            {"column"} if "{chain}" in wording else set()
        ):
            changed = replace(FULL, **{slot: getattr(OTHER, slot)})
            assert phrase(subtask, wording, changed, GRAPH, Random(0), striped=False) != text, (wording, slot)


def test_the_last_line_asks_for_the_keys():
    subtask = SUBTASKS["extremum_reasoning"]
    text = phrase(subtask, subtask.wordings[0], FULL, GRAPH, Random(0), striped=False)
    assert text.splitlines()[-1] == 'Reply with JSON only: {"row": <label>, "value": <number>}'


def test_a_subtask_that_needs_marks_must_say_how_they_are_staged():
    with pytest.raises(ValueError, match="marker_counting needs marks"):
        replace(SUBTASKS["marker_counting"], marking=None)


def test_a_question_without_a_needed_slot_is_never_worded():
    with pytest.raises(ValueError, match="without its marks"):
        word(SUBTASKS["marker_counting"], Slots(), Scene(GRAPH), Random(0), test=False)


@pytest.mark.parametrize(
    ("negated", "any_mark", "words"),
    [
        ((False, False), False, "both ours and new"),
        ((False, True), False, "ours but not new"),
        ((True, True), False, "neither ours nor new"),
        ((False, False), True, "ours or new, or both"),
    ],
)
def test_two_markups_are_joined_as_the_plan_joins_them(negated, any_mark, words):
    marks = tuple(
        Filter(kind, negate=negate) for kind, negate in zip(("bold", "underline"), negated, strict=True)
    )
    slots = Slots(marks=marks, any_mark=any_mark, meanings=(("bold", "ours"), ("underline", "new")))
    assert Phrases(slots, GRAPH, Random(0)).marked == words
