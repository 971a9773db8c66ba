"""Answers a question about a table, with a trace: the paper's Algorithm 2."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from ..errors import InputError
from ..table import Cell, Docgraph, Unanswerable, execute
from ..table.description import describe_plan
from ..table.told import take_hints
from .llm_planner import PlanError, Planner, propose_plan
from .recovery import weaker_plans, with_one_anchor
from .route import Prompt, Router, Routing, parse_prompt

if TYPE_CHECKING:
    from ..images import ImageSource
    from .read import Reading


@dataclass(frozen=True)
class Result:
    """An answer, or None and the `reason` for it. `cells` are those of `graph` that the answer rests on.

    `meaning` says in one line what the question was taken to mean. `trace` is JSON: the docgraph, that line,
    the gate's figures, the plan, and each step's result.
    """

    answer: dict[str, Any] | None
    reason: str | None
    caveats: tuple[str, ...]
    graph: Docgraph
    cells: tuple[Cell, ...]
    trace: dict[str, Any]
    meaning: str | None = None


class Solver:
    """Answers any number of questions about one table."""

    def __init__(self, table: "Docgraph | Reading", planner: Planner | None = None) -> None:
        self._reading = None if isinstance(table, Docgraph) else table
        self._graph = table if isinstance(table, Docgraph) else table.graph
        self._planner = planner
        self._router = lru_cache(maxsize=8)(Router)

    def ask(self, question: str) -> Result:
        if not isinstance(question, str):
            raise InputError(f"a question is text, not {type(question).__name__}")
        question, graph = take_hints(question, self._graph)
        # What a prompt tells of the table is not overruled by the reader's evidence.
        reading = self._reading if graph is self._graph else None
        prompt = parse_prompt(question)
        graph, routing = self._route(prompt, graph)
        planned_by = "router"
        if self._planner and not routing.plan:
            routing, planned_by = self._planned(self._planner, prompt, graph, routing), "llm"
        if routing.plan and not routing.execution:
            graph, routing = _recovered(routing, graph, reading and replace(reading, graph=graph), prompt)
        plan, execution = routing.plan, routing.execution
        caveats = (*routing.caveats, *execution.caveats) if execution else ()
        meaning = describe_plan(plan) if plan else None
        trace = {
            "docgraph": graph.to_dict(),
            "meaning": meaning,
            "confidence": round(routing.confidence, 3),
            "margin": round(routing.margin, 3),
            "stage": routing.stage,
            "planned_by": plan and planned_by,
            "plan": plan and plan.to_dict(),
            "steps": [step.to_dict() for step in execution.trace] if execution else [],
            "caveats": list(caveats),
            "reason": routing.reason,
        }
        answer, cells = (execution.answer, execution.evidence) if execution else (None, ())
        return Result(answer, routing.reason, caveats, graph, cells, trace, meaning)

    def _route(self, prompt: Prompt, graph: Docgraph) -> tuple[Docgraph, Routing]:
        """A question can know better than the reader how many columns hold labels."""
        stated, is_read = prompt.label_columns, self._reading is not None
        if stated is not None and graph.label_columns != stated < graph.column_count:
            graph = replace(graph, label_columns=stated)
        routing = self._router(graph, is_read).route(prompt)
        if routing.lacks_name and is_read and stated is None:
            for count in {graph.label_columns - 1, graph.label_columns + 1} & set(
                range(1, graph.column_count)
            ):
                other = replace(graph, label_columns=count)
                if (retried := self._router(other, is_read).route(prompt)).execution:
                    return other, retried.noting(f"the first {count} of the columns are taken to hold labels")
        return graph, routing

    @staticmethod
    def _planned(planner: Planner, prompt: Prompt, graph: Docgraph, refusal: Routing) -> Routing:
        try:
            plan = propose_plan(planner, prompt.question, tuple(prompt.keys), graph)
        except PlanError as error:
            return replace(refusal, reason=f"{refusal.reason}; as for the planner, {error}")
        try:
            return Routing(plan, execute(plan, graph), stage=2)
        except Unanswerable as error:
            return Routing(plan, reason=str(error), stage=2)


def ask(
    table: "Docgraph | Reading | ImageSource",
    question: str,
    planner: Planner | None = None,
    *,
    page: int | None = None,
    table_number: int | None = None,
) -> Result:
    """Answer a question about a docgraph, or a table in an image or a PDF (a path, bytes or a PIL image).

    `planner` takes a prompt and returns a language model's reply. It plans where the router cannot.
    `page` and `table_number` choose one of a file's tables, counted from 1.
    """
    if not isinstance(table, Docgraph):
        from .read import Reading, read

        table = table if isinstance(table, Reading) else read(table, page, table_number)
    return Solver(table, planner).ask(question)


def _recovered(
    failed: Routing, graph: Docgraph, reading: "Reading | None", prompt: Prompt
) -> tuple[Docgraph, Routing]:
    assert failed.plan
    tries = [(plan, graph, caveat) for plan, caveat in weaker_plans(failed.plan, graph, not prompt.keys)]
    if reading and (revised := with_one_anchor(failed.plan, reading)):
        tries.insert(0, (failed.plan, *revised))
    for plan, table, caveat in tries:
        with suppress(Unanswerable):
            execution = execute(plan, table)
            if [] not in execution.answer.values():
                return table, replace(failed, plan=plan, execution=execution, reason=None).noting(caveat)
    return graph, failed
