"""Two-stage routing, with its gate: lines 2 to 9 of the paper's Algorithm 2."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from ...errors import InputError
from ...subtasks import Slots
from ...table import Docgraph, Plan
from .assignment import Assignment, assign, signs_of, slots_of
from .completion import complete, needs_polarity, revisit_evidence
from .interpretation import interpretations
from .linking import LabelIndex
from .planning import stabilise, with_asked_keys
from .prompt import Prompt
from .routes import ROUTES, Route
from .understanding import understand
from .words import tokenize

if TYPE_CHECKING:
    from ..read import Reading

# The gate. Stage 1 stands if its score reaches TAU, its margin DELTA, and its slots are complete (kappa).
TAU, DELTA = 0.8, 0.15
# Stage 2 answers from this score and margin on. Below them lies the grey zone, down to GREY.
ACCEPT, ACCEPT_MARGIN, GREY = 0.45, 0.02, 0.03

_INCOMPLETE = 0.7
_OTHER_KEYS = 0.75
_SHORTLIST = 12
_SLOT_WORDS = {"rows": "row", "marks": "markup", "top": "number of rows", "order": "order (highest or lowest)"}
_SIGN_WORDS = {
    "marks": "markup", "missing": "missing values", "move": "direction", "function": "sum or mean",
    "around": "neighbours", "heading": "headers", "yes_no": "yes-or-no form", "which_column": "asking for columns",
    "two_rows": "two rows", "many_rows": "several rows", "two_columns": "several columns", "universal": "`all`",
    "who": "asking for rows", "cell": "naming one cell", "comparative": "comparison", "compare": "comparison",
}  # fmt: skip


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


@dataclass(frozen=True)
class Routing:
    """The best candidate, on a graph whose markups stage 2 may have revised. `refusal` says why it is not to run."""

    candidate: Candidate
    margin: float
    stage: int
    graph: Docgraph
    refusal: str | None = None


def route(prompt: Prompt, graph: Docgraph, labels: LabelIndex, reading: "Reading | None" = None) -> Routing:
    candidates = _ranked(_candidates(prompt, graph, labels))
    first, margin = candidates[0], _margin(candidates)
    if first.score >= TAU and margin >= DELTA and _is_complete(first, graph):
        return Routing(first, margin, 1, graph)
    return _refine(candidates, prompt, graph, reading)


def _candidates(prompt: Prompt, graph: Docgraph, labels: LabelIndex) -> Iterator[Candidate]:
    tokens = tokenize(prompt.question)
    scored = []
    for interpretation in interpretations(tokens, labels.mentions(tokens)):
        cues = understand(interpretation, prompt.keys, graph)
        assignment = assign(interpretation, cues, graph)
        prior = interpretation.prior * math.prod(1 - cost for cost, _ in cues.doubts)
        signs = signs_of(assignment, graph)
        scored += [(prior * route.score(signs), route, assignment, prior) for route in ROUTES]
    for _, route, assignment, prior in sorted(scored, key=lambda entry: -entry[0])[:_SHORTLIST]:
        yield _candidate(route, assignment, prior, prompt, graph)


def _refine(candidates: list[Candidate], prompt: Prompt, graph: Docgraph, reading: "Reading | None") -> Routing:
    def completed(candidate: Candidate, notes: list[str]) -> Candidate:
        assignment = replace(candidate.assignment, notes=(*candidate.assignment.notes, *notes))
        return _candidate(candidate.route, complete(assignment, candidate.route, graph), candidate.prior, prompt, graph)

    notes: list[str] = []
    if reading is not None:
        first = candidates[0]
        settled = replace(first.assignment, marks=complete(first.assignment, first.route, graph).marks)
        reading, notes = revisit_evidence(settled, first.route, reading)
        graph = reading.graph
    candidates = _ranked(completed(candidate, notes) for candidate in candidates)
    best, margin = candidates[0], _margin(candidates)
    return Routing(best, margin, 2, graph, _refusal(best, margin, graph))


def _candidate(route: Route, assignment: Assignment, prior: float, prompt: Prompt, graph: Docgraph) -> Candidate:
    slots = slots_of(assignment, graph, frozenset(route.subtask.needs))
    if route.name == "rank_selection" and slots.top is None:
        numbered = [cell for cell in assignment.marked(assignment.cells(graph)) if not cell.missing]
        slots = replace(slots, top=len(numbered) or None)
    score = prior * route.score(signs_of(assignment, graph))
    plan, problem = None, _problem(route, assignment, slots, graph)
    if not problem:
        try:
            own = stabilise(route.subtask.plan(slots), route, assignment, slots, graph)
        except InputError as error:
            problem = str(error)
        else:
            plan = with_asked_keys(own, prompt.keys)
            problem = None if plan else f"I cannot give the keys {', '.join(prompt.keys)} for this question"
    if prompt.keys and {key.casefold() for key in prompt.keys} != set(route.keys) and _has_known_keys(prompt):
        score *= _OTHER_KEYS
    return Candidate(route, assignment, prior, score * (_INCOMPLETE if problem else 1), slots, plan, problem)


def _has_known_keys(prompt: Prompt) -> bool:
    return any({key.casefold() for key in prompt.keys} == set(route.keys) for route in ROUTES)


def _problem(route: Route, assignment: Assignment, slots: Slots, graph: Docgraph) -> str | None:
    """What keeps the slots from being complete."""
    cues = assignment.cues
    for noun, entities, labels in (("row", assignment.rows, graph.row_labels), ("column", assignment.columns, graph.column_labels)):
        for entity in entities:
            is_scope = route.name.endswith("presence") and (cues.signs & {"exists", "plural"} or assignment.region != "data")
            if noun in route.single and len(entity.indices) > 1 and not is_scope:
                choices = ", ".join(repr(labels[index]) for index in entity.indices[:6])
                return f"{entity.typed!r} fits several {noun}s: {choices}"
    if lacking := [slot for slot in route.subtask.missing_slots(slots) if slot not in route.waives]:
        return "it names no " + " and no ".join(_SLOT_WORDS.get(slot, slot) for slot in lacking) + " that I can find"
    is_unscoped = not (assignment.rows or assignment.columns or slots.marks or cues.counted or "missing" in cues.signs)
    if route.name in ("grouped_aggregation", "marker_counting") and is_unscoped and "whole" not in cues.signs:
        return "it does not say which cells are meant"
    if route.name == "marker_counting" and not (slots.marks or cues.counted or cues.signs & {"missing", "plural"}):
        return "it does not say what to count"
    if needs_polarity(assignment) and "merit" in route.accounts_for | {"merit" * bool(cues.thresholds)} and not assignment.better(graph):
        return "no arrow says whether higher or lower is better: ask for the highest or the lowest"
    if len(cues.numbers) > 1:
        return f"I cannot tell what each of the numbers {', '.join(cues.numbers)} is for"
    return None


def _is_complete(candidate: Candidate, graph: Docgraph) -> bool:
    """The gate's kappa: every slot is filled, and its markups mean one thing in this table."""
    assignment, route = candidate.assignment, candidate.route
    if candidate.plan is None or any(mark.either for mark in assignment.marks):
        return False
    if assignment.marks and route.single & {"anchor", "anchor_row"}:
        by_row = "anchor_row" in route.single
        marked = assignment.marked(assignment.cells(graph, whole_rows=by_row))
        return len({cell.row for cell in marked} if by_row else marked) == 1
    return not route.name.endswith("presence") or bool(assignment.rows and assignment.columns)


def _ranked(candidates: Iterator[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: -round(candidate.score, 6))


def _margin(candidates: list[Candidate]) -> float:
    """The lead over the best rival that would compute something else."""
    first, *others = candidates
    steps = first.plan and first.plan.steps
    return first.score - next((c.score for c in others if c.plan and c.plan.steps != steps), 0.0)


def _refusal(best: Candidate, margin: float, graph: Docgraph) -> str | None:
    doubts = sorted(best.assignment.cues.doubts, reverse=True)
    is_weak = best.score < ACCEPT
    if doubts and doubts[0][0] >= 0.2 and (is_weak or best.problem):
        return doubts[0][1]
    if best.problem and not best.route.unexplained(signs_of(best.assignment, graph)):
        return best.problem
    if is_weak or best.problem:
        signs = dict.fromkeys(_SIGN_WORDS.get(s, s.replace("_", " ")) for s in best.route.unexplained(signs_of(best.assignment, graph)))
        return "I cannot tell what it asks for" + (f": I have no operation that also covers its {' and '.join(signs)}" if signs else "")
    return "it can be read in more than one way" if margin < ACCEPT_MARGIN else None
