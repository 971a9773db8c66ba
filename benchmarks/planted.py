"""Scripted solvers with known faults, which work from a row's docgraph and plan.

Each solver's true losses follow exactly from its faults, so a diagnosis of it can be checked.
"""

import json
import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise, product
from math import prod
from statistics import fmean
from typing import Any, NamedTuple

from highlightbench.scoring import RUNGS, judge
from highlightbench.table import Docgraph, Plan, Unanswerable, execute
from highlightbench.table.markups import MARKUP_KINDS
from highlightbench.table.plan import Aggregate, Check, Filter, Rank

Row = Mapping[str, Any]

_MISREAD = str.maketrans("1738", "7183")
# The rungs whose help takes a fault away. Rows of other configs are like `image`.
_SPARED = {"blind": RUNGS[1:], "follows": RUNGS[2:], "misreads": RUNGS[3:]}
_CAUSES = {
    "blind": "seeing",
    "follows": "lure",
    "misreads": "reading",
    "ignores": "reasoning",
    "slips": "reasoning",
    "garbles": "format",
}


class Fault(NamedTuple):
    """`chance` is how often it strikes a reply. It does no harm where it does not change the answer.

    blind: does not see `markup`. follows: looks only at marked cells, unasked. misreads: takes 1 for 7 and
    3 for 8. ignores: sees `markup`, but drops it as a constraint. slips: gives a wrong answer. garbles: gives
    no JSON.
    """

    kind: str
    chance: float = 1
    markup: str = ""

    @property
    def topics(self) -> list[str]:
        """The findings that name it. The last is the most exact."""
        cause = _CAUSES[self.kind]
        return [cause, f"{cause}/{self.markup}"] if self.markup else [cause]

    @property
    def symptoms(self) -> list[str]:
        """Other findings that are true of it, on the counterfactual config."""
        return {"blind": [f"leans-no/{self.markup}"], "follows": ["lure/distractor", "lure/target"]}.get(
            self.kind, []
        )


@dataclass(frozen=True)
class Solver:
    faults: tuple[Fault, ...] = ()

    def replies(self, rows: Sequence[Row], seed: int) -> Iterator[str]:
        """Faults strike each rung afresh, and some tables far more often than others."""
        rng = random.Random(seed)

        @cache
        def chances(table: str) -> list[float]:
            return [
                rng.betavariate(3 * f.chance, 3 - 3 * f.chance) if f.chance < 1 else 1 for f in self.faults
            ]

        said: dict[tuple[str, str], str] = {}  # As in a run, the same prompt on the same image is asked once.
        for row in rows:
            if (key := (row["image_id"], row["question"])) not in said:
                odds = zip(self.faults, chances(row["table_id"]), strict=True)
                said[key] = _reply(row, [fault for fault, chance in odds if rng.random() < chance])
            yield said[key]

    def true_losses(self, rows: Sequence[Row]) -> dict[str, float]:
        """What each cause costs on these diagnostic rows, averaged over all seeds."""
        usable = prod(1 - fault.chance for fault in self.faults if fault.kind == "garbles")
        right = [fmean(self._chance_right(row) for row in rows if row["variant"] == rung) for rung in RUNGS]
        gains = [after - before for before, after in pairwise([*right, usable])]
        return dict(zip(("seeing", "lure", "reading", "reasoning"), gains, strict=True)) | {
            "format": 1 - usable
        }

    def _chance_right(self, row: Row) -> float:
        total = 0.0
        for strikes in product((True, False), repeat=len(self.faults)):
            pairs = list(zip(self.faults, strikes, strict=True))
            if chance := prod(fault.chance if struck else 1 - fault.chance for fault, struck in pairs):
                total += (
                    chance * judge(_reply(row, [f for f, struck in pairs if struck]), row["answer"]).correct
                )
        return total


def costing(points: float, fault: Fault, rows: Sequence[Row]) -> Fault:
    """The fault at the strength at which it costs so many points, or as near to that as it can come."""
    most = Solver((fault._replace(chance=1),)).true_losses(rows)[fault.topics[0]]
    return fault._replace(chance=min(1, points / 100 / most))


def _reply(row: Row, faults: Sequence[Fault]) -> str:
    struck = {
        fault.kind: fault.markup for fault in faults if row["variant"] not in _SPARED.get(fault.kind, ())
    }
    if "garbles" in struck:
        return "It is hard to say."
    if "slips" in struck:
        return _wrong(row["answer"])
    if not struck:
        return row["answer"]
    return _solve(row["docgraph"], row["plan"], **struck) or _wrong(row["answer"])


@cache
def _wrong(answer: str) -> str:
    return json.dumps(
        {key: not gold if isinstance(gold, bool) else "-1" for key, gold in json.loads(answer).items()}
    )


@cache
def _solve(
    docgraph: str,
    stored: str,
    blind: str | None = None,
    misreads: str | None = None,
    ignores: str | None = None,
    follows: str | None = None,
) -> str | None:
    graph, plan = _seen(docgraph, blind, misreads is not None), Plan.from_json(stored)
    steps = list(plan.steps)
    if ignores and steps[-1] != Check("any"):  # Asked only whether the markup is there, it knows.
        steps = [step for step in steps if not (isinstance(step, Filter) and step.test == ignores)]
    tries = [steps]
    if follows is not None:
        place = next((n for n, step in enumerate(steps) if isinstance(step, Rank | Aggregate)), 1)
        narrowed = [*steps[:place], Filter("marked"), *steps[place:]]
        tries.insert(0, narrowed)
    for attempt in tries:
        try:
            done = execute(Plan(tuple(attempt), plan.answer), graph)
        except Unanswerable:
            continue
        if attempt is steps or done.trace[place].cells:  # With no marked cell in view, nothing lures it.
            return json.dumps(done.answer)
    return None


@cache
def _seen(docgraph: str, blind: str | None, misreads: bool) -> Docgraph:
    graph = Docgraph.from_json(docgraph)
    if blind:
        absent = MARKUP_KINDS[blind].absent if blind in MARKUP_KINDS else 0
        graph = graph.with_marks({cell: {blind: absent} for cell in graph.cells if getattr(cell, blind)})
    if misreads:
        data = set(graph.data_cells)
        cells = (
            replace(cell, text=cell.text.translate(_MISREAD)) if cell in data else cell
            for cell in graph.cells
        )
        graph = replace(graph, cells=tuple(cells))
    return graph
