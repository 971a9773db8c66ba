"""Answers a question about a table, with a trace: the paper's Algorithm 2."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any

from ..subtasks import Slots
from ..table import Cell, Docgraph, Execution, Plan, Rank, Unanswerable, execute
from ..table.plan import step_to_dict
from .llm_planner import PlanError, Planner, propose_plan
from .route import GREY, LabelIndex, Prompt, Routing, parse_prompt, route

if TYPE_CHECKING:
    from ..images import ImageSource
    from .read import Reading


@dataclass(frozen=True)
class Result:
    """An answer, or None and the `reason` for it. `cells` are those of `graph` that the answer rests on.

    `trace` is JSON: the docgraph, the route with its slots and confidence, the plan, and each step's result.
    """

    answer: dict[str, Any] | None
    reason: str | None
    caveats: tuple[str, ...]
    graph: Docgraph
    cells: tuple[Cell, ...]
    trace: dict[str, Any]


class Solver:
    """Answers any number of questions about one table."""

    def __init__(self, table: "Docgraph | Reading", planner: Planner | None = None) -> None:
        self._reading = None if isinstance(table, Docgraph) else table
        self._graph = table if isinstance(table, Docgraph) else table.graph
        self._labels = LabelIndex(self._graph)
        self._planner = planner

    def ask(self, question: str) -> Result:
        prompt = parse_prompt(question)
        graph, stated = self._graph, prompt.label_columns
        if stated is not None and graph.label_columns != stated < graph.column_count:
            # The question knows better than the reader how many columns hold labels.
            graph = replace(graph, label_columns=stated)
            table = replace(self._reading, graph=graph) if self._reading else graph
            return Solver(table, self._planner).ask(question)
        routing = route(prompt, graph, self._labels, self._reading)
        plan, reason, planned_by = self._plan(prompt, routing)
        answer, execution = None, None
        if plan:
            try:
                plan, execution = _execute_or_recover(plan, routing.graph, may_change_keys=not prompt.keys)
                answer = _post_process(execution, routing)
            except Unanswerable as error:
                reason = str(error)
        candidate = routing.candidate
        caveats = (*candidate.caveats, *execution.caveats) if execution else ()
        trace = {
            "docgraph": routing.graph.to_dict(),
            "route": candidate.route.name,
            "slots": _slots_to_dict(candidate.slots),
            "confidence": round(candidate.score, 3),
            "margin": round(routing.margin, 3),
            "stage": routing.stage,
            "planned_by": planned_by if plan else None,
            "plan": plan and plan.to_dict(),
            "steps": [step.to_dict() for step in execution.trace] if execution else [],
            "caveats": list(caveats),
            "reason": reason,
        }
        return Result(answer, reason, caveats, routing.graph, execution.evidence if execution else (), trace)

    def _plan(self, prompt: Prompt, routing: Routing) -> tuple[Plan | None, str | None, str]:
        """A plan, or why there is none, and whose it is."""
        if not routing.refusal:
            return routing.candidate.plan, None, "router"
        if not self._planner or routing.candidate.score < GREY:
            return None, routing.refusal, "router"
        try:
            return propose_plan(self._planner, prompt.question, prompt.keys, routing.graph), None, "llm"
        except PlanError as error:
            return None, f"{routing.refusal}; as for the planner, {error}", "llm"


def ask(table: "Docgraph | Reading | ImageSource", question: str, planner: Planner | None = None) -> Result:
    """Answer a question about a docgraph or an image (a path, bytes or a PIL image).

    `planner` takes a prompt and returns a language model's reply. It plans when the router is unsure.
    """
    if not isinstance(table, Docgraph):
        from .read import Reading, read

        table = table if isinstance(table, Reading) else read(table)
    return Solver(table, planner).ask(question)


def _execute_or_recover(plan: Plan, graph: Docgraph, may_change_keys: bool) -> tuple[Plan, Execution]:
    """The paper's f_exec and f_rec: if the plan fails, a weaker one that still answers the question."""
    try:
        return plan, execute(plan, graph)
    except Unanswerable:
        for fallback, caveat in _fallbacks(plan, graph, may_change_keys):
            try:
                execution = execute(fallback, graph)
            except Unanswerable:
                continue
            if all(execution.answer.values()):
                return fallback, replace(execution, caveats=(caveat, *execution.caveats))
        raise


def _fallbacks(plan: Plan, graph: Docgraph, may_change_keys: bool) -> Iterator[tuple[Plan, str]]:
    last = plan.steps[-1]
    if isinstance(last, Rank) and last.top > 1:
        ranked = execute(Plan(plan.steps[:-1], {"values": "values"}), graph).answer["values"]
        if 0 < len(ranked) < last.top:
            fewer = (*plan.steps[:-1], replace(last, top=len(ranked)))
            yield replace(plan, steps=fewer), f"only {len(ranked)} cells hold a number"
    if may_change_keys and plan.answer == {"row": "row", "column": "column"} and not isinstance(last, Rank):
        yield replace(plan, answer={"rows": "rows", "columns": "columns"}), "several cells fit"


def _post_process(execution: Execution, routing: Routing) -> dict[str, Any]:
    """The paper's f_post. A count of rows or columns comes from the DSL as their list."""
    is_count = routing.candidate.route.name == "marker_counting" and not routing.refusal
    return {
        key: len(value) if is_count and isinstance(value, list) else value
        for key, value in execution.answer.items()
    }


def _slots_to_dict(slots: Slots) -> dict[str, Any]:
    given = {f.name: getattr(slots, f.name) for f in fields(slots) if getattr(slots, f.name) != f.default}
    lists = {"rows": list(slots.rows), "marks": [step_to_dict(mark) for mark in slots.marks]}
    return {name: lists.get(name, value) for name, value in given.items()}
