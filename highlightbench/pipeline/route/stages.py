"""Two-stage routing, with its gate: lines 2 to 9 of the paper's Algorithm 2."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from ...errors import InputError
from ...subtasks import Slots
from ...table import Docgraph, Plan
from .assignment import Assignment, assign, slots_of
from .background import without_background
from .completion import complete, is_settled, revisit_evidence, what_is_lacking
from .cues import NOTABLE
from .interpretation import interpretations
from .linking import LabelIndex
from .planning import stabilise, with_asked_keys
from .prompt import Prompt
from .routes import ROUTES, Route
from .rules import understand
from .signs import signs_of
from .words import Token, as_typed, tokenize

if TYPE_CHECKING:
    from ..read import Reading

# The gate. Stage 1 stands if its score reaches TAU, its margin DELTA, and its slots are complete (kappa).
TAU, DELTA = 0.8, 0.15
# Stage 2 answers from this score and margin on. Below them lies the grey zone, down to GREY.
ACCEPT, ACCEPT_MARGIN, GREY = 0.45, 0.02, 0.03

# What is left of a route's score if it has no plan, or if the keys asked for are another route's.
_INCOMPLETE, _OTHER_KEYS = 0.7, 0.6
_SHORTLIST = 12


@dataclass(frozen=True)
class Candidate:
    """A route for one understanding of the question. `problem` says why it has no plan."""

    route: Route
    assignment: Assignment
    prior: float
    score: float
    slots: Slots
    plan: Plan | None
    problem: str | None

    @property
    def caveats(self) -> tuple[str, ...]:
        doubts = (doubt for cost, doubt in self.assignment.cues.doubts if cost >= NOTABLE)
        return *self.assignment.notes, *doubts


@dataclass(frozen=True)
class Routing:
    """The best candidate, on a graph whose markups stage 2 may have revised, and why not to run it, if so."""

    candidate: Candidate
    margin: float
    stage: int
    graph: Docgraph
    refusal: str | None = None


def route(prompt: Prompt, graph: Docgraph, labels: LabelIndex, reading: "Reading | None" = None) -> Routing:
    tokens = tokenize(prompt.question)
    whole = _route(tokens, prompt, graph, labels, reading)
    is_sure = not whole.refusal and whole.candidate.score >= TAU
    # Beside a JSON template, further sentences are likelier instructions than chat.
    if (is_sure and prompt.keys) or (request := without_background(tokens, labels)) == tokens:
        return whole
    alone = _route(request, prompt, graph, labels, reading)
    is_better = alone.candidate.score >= (TAU if is_sure else whole.candidate.score)
    if alone.refusal or not is_better or (not whole.refusal and alone.candidate.plan == whole.candidate.plan):
        return whole
    noted = alone.candidate.assignment.noted(f"the question is taken to be only {as_typed(request)!r}")
    return replace(alone, candidate=replace(alone.candidate, assignment=noted))


def _route(
    tokens: list[Token], prompt: Prompt, graph: Docgraph, labels: LabelIndex, reading: "Reading | None"
) -> Routing:
    candidates = _ranked(_candidates(tokens, prompt, graph, labels))
    first, margin = candidates[0], _margin(candidates)
    kappa = first.plan is not None and is_settled(first.assignment, first.route, graph)
    if first.score >= TAU and margin >= DELTA and kappa:
        return Routing(first, margin, 1, graph)
    return _refine(candidates, prompt, graph, reading)


def _candidates(
    tokens: list[Token], prompt: Prompt, graph: Docgraph, labels: LabelIndex
) -> Iterator[Candidate]:
    scored = []
    for interpretation in interpretations(tokens, labels.mentions(tokens)):
        cues = understand(interpretation, prompt.keys, graph)
        assignment = assign(interpretation, cues, graph)
        prior = interpretation.prior * math.prod(1 - cost for cost, _ in cues.doubts)
        signs = signs_of(assignment, graph)
        scored += [
            (prior * route.score(signs, _has_keys(route, prompt.keys)), route, assignment, prior)
            for route in ROUTES
        ]
    for _, route, assignment, prior in sorted(scored, key=lambda entry: -entry[0])[:_SHORTLIST]:
        yield _candidate(route, assignment, prior, prompt.keys, graph)


def _refine(
    candidates: list[Candidate], prompt: Prompt, graph: Docgraph, reading: "Reading | None"
) -> Routing:
    notes: list[str] = []
    if reading is not None:
        reading, notes = revisit_evidence(candidates[0].assignment, candidates[0].route, reading)
        graph = reading.graph
    completed = []
    for candidate in candidates:
        assignment = complete(replace(candidate.assignment, notes=tuple(notes)), candidate.route, graph)
        completed.append(_candidate(candidate.route, assignment, candidate.prior, prompt.keys, graph))
    candidates = _ranked(completed)
    best, margin = candidates[0], _margin(candidates)
    return Routing(best, margin, 2, graph, _refusal(best, margin, graph))


def _candidate(
    route: Route, assignment: Assignment, prior: float, keys: tuple[str, ...], graph: Docgraph
) -> Candidate:
    slots = slots_of(assignment, route.subtask, graph)
    plan, problem = None, what_is_lacking(assignment, route, slots, graph)
    if not problem:
        try:
            plan = with_asked_keys(stabilise(route.subtask.plan(slots), route, assignment, graph), keys)
        except InputError as error:
            problem = str(error)
    has_keys = _has_keys(route, keys)
    score = prior * route.score(signs_of(assignment, graph), has_keys) * (_INCOMPLETE if problem else 1)
    if not has_keys and any(_has_keys(other, keys) for other in ROUTES):
        score *= _OTHER_KEYS
    return Candidate(route, assignment, prior, score, slots, plan, problem)


def _has_keys(route: Route, keys: tuple[str, ...]) -> bool:
    return {key.casefold() for key in keys} == set(route.keys)


def _ranked(candidates: Iterable[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: -round(candidate.score, 6))


def _margin(candidates: list[Candidate]) -> float:
    """The lead over the best rival that would compute something else."""
    first, *others = candidates
    steps = first.plan and first.plan.steps
    return first.score - next((c.score for c in others if c.plan and c.plan.steps != steps), 0.0)


def _refusal(best: Candidate, margin: float, graph: Docgraph) -> str | None:
    if best.score >= ACCEPT and not best.problem:
        return "it can be read in more than one way" if margin < ACCEPT_MARGIN else None
    cost, doubt = max(best.assignment.cues.doubts, default=(0, ""))
    if cost >= NOTABLE:
        return doubt
    if unexplained := best.route.unexplained(signs_of(best.assignment, graph)):
        return f"I cannot tell what it asks: no operation of mine also covers {' and '.join(unexplained)}"
    return best.problem or "I cannot tell what it asks"
