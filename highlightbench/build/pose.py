"""Poses questions on a table, whether invented or published."""

from collections.abc import Iterable, Set
from dataclasses import dataclass
from random import Random
from typing import Any

from ..subtasks import SUBTASKS, Slots, Subtask
from ..subtasks.draw import Draw
from ..subtasks.phrasing import phrase
from ..table import Plan, Unanswerable
from .fairness import Scene, fair_answer

YES_NO_KEYS = frozenset({"present", "missing", "consistent"})

_ATTEMPTS = 25
_TEST_ONLY_SHARE = 0.3


@dataclass(frozen=True)
class Request:
    """A subtask to pose, with the slots that its table was marked up for and, if yes/no, its answer."""

    subtask: str
    hint: Slots | None = None
    truth: bool = True
    scope: str | None = None


@dataclass(frozen=True)
class Question:
    subtask: Subtask
    text: str
    plan: Plan
    answer: dict[str, Any]
    # Two questions share one of these if their text is the same, or their wording and entities are.
    signatures: tuple[str, str]


def word(subtask: Subtask, slots: Slots, scene: Scene, rng: Random, test: bool) -> Question:
    """The question that these slots make, or `Unanswerable` if it would be unfair."""
    if missing := subtask.missing_slots(slots):
        raise ValueError(f"a question of {subtask.name} was proposed without its {' and '.join(missing)}")
    plan = subtask.plan(slots)
    answer = fair_answer(plan, scene).answer
    wording = rng.choice(
        subtask.test_only_wordings if test and rng.random() < _TEST_ONLY_SHARE else subtask.wordings
    )
    # A question that names no row, column or value is about the cells in its answer.
    names_entities = slots.rows or slots.column is not None or slots.number
    signature = f"{wording}|{plan.to_json()}|{'' if names_entities else answer}"
    text = phrase(subtask, wording, slots, scene.graph, rng, scene.striped, scene.definitions)
    return Question(subtask, text, plan, answer, (text, signature))


def pose(
    request: Request, scene: Scene, rng: Random, test: bool, asked: Set[str] = frozenset()
) -> Question | None:
    """A fair question that shares no signature with those `asked`, or None if none turns up."""
    subtask = SUBTASKS[request.subtask]
    draw = Draw(scene.graph, rng, request.hint, request.truth, request.scope)
    for _ in range(_ATTEMPTS):
        try:
            question = word(subtask, subtask.propose(draw), scene, rng, test)
        except Unanswerable:
            continue
        as_requested = all(
            question.answer[key] == request.truth for key in YES_NO_KEYS & question.answer.keys()
        )
        if as_requested and asked.isdisjoint(question.signatures):
            return question
    return None


def pose_freely(scene: Scene, rng: Random, test: bool, subtasks: Iterable[str], count: int) -> list[Question]:
    """Up to `count` different questions on a table as it stands, trying the subtasks in the order given."""
    questions: dict[str, Question] = {}
    for name in subtasks:
        # Asking only where both answers are possible keeps "yes" and "no" balanced.
        truths = (True, False) if YES_NO_KEYS & SUBTASKS[name].keys.keys() else (True,)
        options = [pose(Request(name, truth=truth), scene, rng, test) for truth in truths]
        if all(options) and (question := rng.choice(options)):
            questions.setdefault(question.plan.to_json(), question)
        if len(questions) == count:
            break
    return list(questions.values())
