"""The paper's controlled subset: one table and five questions, under seven placements of one markup."""

from collections import Counter
from collections.abc import Iterator, Set
from dataclasses import replace
from random import Random
from typing import Any

from ...scoring import VARIANTS
from ...subtasks import SUBTASKS, Slots
from ...subtasks.draw import Draw
from ...subtasks.staging import Needs
from ...table import Cell, Docgraph, Filter, Unanswerable
from ..fairness import Scene, fair_answer
from ..pose import Question, word
from .invent import invent_table
from .palette import COLORS
from .style import choose_style
from .tables import Table
from .typeset import typeset

_PROBED_MARKUPS = ("highlight", "underline", "bold")


def counterfactual_tables(seed: int, index: int, asked: Set[str] = frozenset()) -> Iterator[Table]:
    """The seven variants of the table at an index."""
    rng = Random(f"counterfactual/{seed}/{index}")
    while True:
        graph = invent_table(rng, Needs(small=True))
        try:
            target, distractor, questions = _design(graph, rng)
        except Unanswerable:
            continue
        if all(asked.isdisjoint(question.signatures) for question in questions):
            break
    style = choose_style(rng, graph, small=True)
    markups: dict[str, dict[str, Any]] = {
        "H": {"highlight": rng.choice(sorted(COLORS["highlight"]))},
        "U": {"underline": True},
        "B": {"bold": True},
    }
    name = f"counterfactual-{seed}-{index:04d}"
    for variant in VARIANTS:
        marked = {"c": target, "i": distractor}.get(variant[1:])
        image, drawn = typeset(graph.with_marks({marked: markups[variant[0]]} if marked else {}), style)
        answered = [replace(q, answer=fair_answer(q.plan, Scene(drawn)).answer) for q in questions]
        yield Table(name, image, drawn, answered, variant, id_prefix=f"{name}-{variant}")


def _design(graph: Docgraph, rng: Random) -> tuple[Cell, Cell, list[Question]]:
    draw, scene = Draw(graph, rng), Scene(graph)
    target, *others = sorted(
        draw.column_cells(draw.column()), key=lambda cell: cell.number or 0, reverse=True
    )
    distractor = draw.pick(others)
    # The probes tell from a predicted value alone which cell it came from.
    uses = Counter(cell.number for cell in graph.data_cells)
    if uses[target.number] > 1 or uses[distractor.number] > 1:
        raise Unanswerable("a probed value occurs twice")
    named = draw.name(target)
    asks = [(f"{kind}_presence", replace(named, marks=(Filter(kind),))) for kind in _PROBED_MARKUPS]
    asks.append(("cell_retrieval", named))
    asks.append(("extremum_reasoning", Slots(column=named.column, order="largest")))
    return target, distractor, [word(SUBTASKS[name], slots, scene, rng, test=True) for name, slots in asks]
