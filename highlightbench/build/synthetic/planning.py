"""Plans each table's questions before the table is invented, so that every prefix of a split is balanced."""

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import or_
from random import Random

from ...subtasks import PAPER_SUBTASKS, Slots
from ...subtasks.draw import Draw
from ...subtasks.staging import Needs, PlannedQuestion, Staging, stage_region
from ...table import MARKUPS, Docgraph
from ...table.markups import MARKUP_KINDS, markups_in
from ..pose import Request
from .palette import choose_colors

_MARKINGS = {name: subtask.marking for name, subtask in PAPER_SUBTASKS.items() if subtask.marking}


def assign_subtasks(stream: str, index: int) -> dict[str, bool]:
    """A table's subtasks, each with the answer that it should have if it is a yes/no question.

    Every two tables share out the 21 subtasks, and every four give each one "yes" and one "no".
    """
    names = Random(f"{stream}/deck/{index // 2}").sample(list(PAPER_SUBTASKS), len(PAPER_SUBTASKS))
    coins = Random(f"{stream}/truth/{index // 4}")
    truths = {name: (coins.random() < 0.5) == (index // 2 % 2 == 0) for name in PAPER_SUBTASKS}
    return {name: truths[name] for name in names[index % 2 :: 2]}


def plan_questions(rng: Random, assigned: dict[str, bool]) -> tuple[list[PlannedQuestion], list[str]]:
    """Choose the table's markups, from one kind to all five, and which of them each question names."""
    markings = [_MARKINGS[name] for name in assigned if name in _MARKINGS]
    kinds = [marking.kinds[0] for marking in markings if len(marking.kinds) == 1]
    for name, marking in _MARKINGS.items():
        if name in assigned and marking.kinds != MARKUPS and set(marking.kinds).isdisjoint(kinds):
            kinds.append(_weighted(rng, marking.kinds))
    wanted = rng.choice([1, 1, 1, 2, 3, 3, 4, 5])
    while len(kinds) < wanted:
        kinds.append(_weighted(rng, [kind for kind in MARKUPS if kind not in kinds]))
    planned = [_plan_question(rng, name, truth, kinds) for name, truth in assigned.items()]
    return planned, list(dict.fromkeys([*kinds, *(kind for question in planned for kind in question.kinds)]))


def needs_of(planned: Iterable[PlannedQuestion]) -> Needs:
    needs = []
    for question in planned:
        subtask, region = PAPER_SUBTASKS[question.subtask], question.region
        header_arrows = region == "header" and question.kinds == ("arrow",)
        needs += [subtask.table, Needs(arrows=header_arrows, one_label_column=region == "label")]
        if not question.kinds:
            needs.append(subtask.table_if_unmarked)
    return reduce(or_, needs)


def stage(
    graph: Docgraph, planned: Sequence[PlannedQuestion], kinds: Sequence[str], rng: Random
) -> tuple[Docgraph, list[Request]]:
    """The table with its markups, and a request for each question. `Unanswerable` if they do not fit."""
    marked = {question: _MARKINGS[question.subtask] for question in planned if question.kinds}
    anchored = [question.kinds[0] for question, marking in marked.items() if marking.own_color]
    values = {name: list(kind.values) for name, kind in MARKUP_KINDS.items() if kind.values}
    values |= choose_colors(rng, kinds, anchored)
    staging = Staging(Draw(graph, rng), planned, values, {kind: values[kind].pop() for kind in anchored})
    # Questions that reserve cells go first; then the rest of the table is marked around them.
    hints = {
        question: marking.stage(staging, question) for question, marking in marked.items() if marking.stage
    }
    for kind in kinds:
        staging.decorate(kind)
    hints |= {question: stage_region(staging, question) for question in marked if question not in hints}
    return graph.with_marks(staging.marks), [
        Request(q.subtask, hints.get(q, Slots()), q.truth) for q in planned
    ]


def _plan_question(rng: Random, name: str, truth: bool, kinds: list[str]) -> PlannedQuestion:
    marking, chance = _MARKINGS.get(name), rng.random()
    if marking is None or chance >= marking.share:
        return PlannedQuestion(name, truth=truth)
    region = rng.choice(marking.regions) if marking.regions and rng.random() < 0.14 else "data"
    if len(marking.kinds) == 1:
        return PlannedQuestion(name, marking.kinds, region, truth)
    if marking.names_two_markups and region == "data" and len(kinds) > 1 and rng.random() < 0.15:
        return PlannedQuestion(name, tuple(rng.sample(kinds, 2)))
    allowed = [kind for kind in markups_in(region) if kind in marking.kinds]
    present = not marking.own_markup or len(kinds) == 1 or rng.random() < 0.25
    options = [kind for kind in allowed if (kind in kinds) == present] or allowed
    return PlannedQuestion(name, (_weighted(rng, options),), region, truth)


def _weighted(rng: Random, kinds: Sequence[str]) -> str:
    return rng.choices(kinds, [MARKUP_KINDS[kind].share for kind in kinds])[0]
