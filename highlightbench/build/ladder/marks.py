"""Where a ladder table's marks fall: at random, or as the values suggest but with mistakes to find."""

from collections import defaultdict
from random import Random
from typing import Any

from ...table import Cell, Docgraph
from ...table.markups import MARKUP_KINDS
from .rungs import Rung

_BOLD_FROM = 600

Marks = dict[Cell, dict[str, Any]]


def plain_marks(
    rng: Random, graph: Docgraph, rung: Rung, colors: dict[str, str], audited: str | None
) -> Marks:
    """Each markup on cells that owe nothing to their values. The `audited` one is once in each column."""
    marks: Marks = defaultdict(dict)
    for kind in rung.kinds:
        if kind == audited:
            cells = _claimed_largest(rng, graph)
        else:
            cells = rng.sample(graph.data_cells, rng.randint(*rung.marks))
        for cell in cells:
            marks[cell][kind] = colors.get(kind) or rng.choice(MARKUP_KINDS[kind].values or [True])
    return marks


def graded_marks(rng: Random, graph: Docgraph, rung: Rung, hue: str, audited: bool) -> Marks:
    """A step for every data cell, each step at least twice. For a lookup, one cell stands out."""
    count = rung.shades or len(rung.weights)
    steps: dict[Cell, int] = {}
    if rung.marks == (1, 1):
        steps = dict.fromkeys(graph.data_cells, 1) | {rng.choice(graph.data_cells): count}
    else:
        while any(list(steps.values()).count(step) < 2 for step in range(1, count + 1)):
            steps = _ordered_steps(rng, graph, count) if audited else _random_steps(rng, graph, count)
    if rung.shades:
        return {cell: {"shade": step, "highlight": hue} for cell, step in steps.items()}
    return {
        cell: {"weight": step, "bold": rung.weights[step - 1] >= _BOLD_FROM} for cell, step in steps.items()
    }


def _ascending(graph: Docgraph, column: int) -> list[Cell]:
    return sorted(graph.block(graph.data_rows, [column]), key=lambda cell: cell.number or 0)


def _wrong_columns(rng: Random, graph: Docgraph) -> list[int]:
    """Some columns, never none and never all."""
    count = len(graph.data_columns)
    return rng.sample(graph.data_columns, rng.randint((count + 2) // 3, count - max(1, count // 4)))


def _claimed_largest(rng: Random, graph: Docgraph) -> list[Cell]:
    wrong = _wrong_columns(rng, graph)
    columns = {column: _ascending(graph, column) for column in graph.data_columns}
    return [rng.choice(cells[-6:-1]) if column in wrong else cells[-1] for column, cells in columns.items()]


def _random_steps(rng: Random, graph: Docgraph, count: int) -> dict[Cell, int]:
    # Uneven shares, so that a step's count cannot be guessed from the table's size.
    shares = [rng.uniform(0.4, 1.6) for _ in range(count)]
    steps = rng.choices(range(1, count + 1), shares, k=len(graph.data_cells))
    return dict(zip(graph.data_cells, steps, strict=True))


def _ordered_steps(rng: Random, graph: Docgraph, count: int) -> dict[Cell, int]:
    """Steps that rise with each column's values, but for one swapped pair in some columns."""
    wrong = _wrong_columns(rng, graph)
    found: dict[Cell, int] = {}
    for column in graph.data_columns:
        cells = _ascending(graph, column)
        steps = sorted([1, count, *rng.choices(range(1, count + 1), k=len(cells) - 2)])
        if column in wrong:
            step = rng.choice(sorted(set(steps))[:-1])
            following = min(other for other in steps if other > step)
            low, high = (
                rng.choice([n for n, s in enumerate(steps) if s == each]) for each in (step, following)
            )
            steps[low], steps[high] = following, step
        found.update(zip(cells, steps, strict=True))
    return found
