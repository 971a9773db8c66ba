"""Assigns each wrong answer to a stage, by swapping in the gold docgraph and the gold plan."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from ..scoring import judge
from ..table import Docgraph, Plan, Unanswerable, execute
from .llm_planner import Planner
from .solve import Solver

STAGES = ("perception", "routing", "execution")


def failed_stage(row: Mapping[str, Any], planner: Planner | None = None) -> str:
    """The stage to blame for a wrong answer to a dataset row.

    It is perception if the gold docgraph mends the answer, routing if it takes the gold plan as well, and
    execution if even both do not.
    """

    def is_right(answer: Mapping[str, Any] | None) -> bool:
        return answer is not None and judge(json.dumps(answer), row["answer"]).correct

    graph = Docgraph.from_json(row["docgraph"])
    if is_right(Solver(graph, planner).ask(row["question"]).answer):
        return "perception"
    try:
        return "routing" if is_right(execute(Plan.from_json(row["plan"]), graph).answer) else "execution"
    except Unanswerable:
        return "execution"


def error_shares(stages: Iterable[str]) -> dict[str, float]:
    """Each stage's share of the errors. With no errors, all are 0."""
    counts = Counter(stages)
    return {f"attribution/{stage}": counts[stage] / max(counts.total(), 1) for stage in STAGES}
