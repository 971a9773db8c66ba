"""A short worked solution, to train on: each step of a plan in words, with what the executor found there."""

from collections.abc import Iterator, Sequence

from ..table import Cell, Check, Docgraph, Filter, Plan, Rank, Select, Step, Steps, execute
from ..table.description import describe_step
from ..table.markups import GRADES, MARKUPS
from ..table.plan import DIRECTIONS, ORDERS, RESULTS, is_sub_plan

# More cells than this are counted, not listed.
_MOST_LISTED = 12


def worked_steps(plan: Plan, graph: Docgraph) -> str:
    """One line a step: `Keep the largest: 84.2 (ViT-B, Top-1).`"""
    execution, grades = execute(plan, graph), [grade for grade in GRADES if grade in plan.markups]
    lines = []
    # A question may name a markup only by the meaning that the caption gives it.
    if any(markup in graph.caption.lower() for markup in plan.markups):
        lines.append(f"The caption says: {graph.caption}")
    before: Sequence[Cell] = ()
    for done, following in zip(execution.trace, [*plan.steps[1:], None], strict=True):
        lines += _facts(done.step, before, graph, grades)
        if isinstance(done.step, RESULTS):
            found = {True: "yes", False: "no"}[done.result] if type(done.result) is bool else done.result
            outcome = f": {found}"
        elif isinstance(done.step, Select) and len(done.cells) > 1 and not _reads_values(following):
            outcome = ""
        else:
            outcome = f": {_listed(done.cells, graph, grades)}"
        words = describe_step(done.step)
        lines.append(f"{words[0].upper()}{words[1:]}{outcome}.")
        before = done.cells
    if sides := [(key, reading) for key, reading in plan.answer.items() if reading in DIRECTIONS]:
        neighbours = ", ".join(f"{side} {execution.answer[key] or 'none'}" for key, side in sides)
        lines.append(f"Read its neighbours: {neighbours}.")
    return "\n".join(lines)


def _reads_values(step: Step | None) -> bool:
    """A search for a markup needs no cell's text."""
    return not (isinstance(step, Filter) and (step.test in (*MARKUPS, "marked") or step.column is not None))


def _facts(step: Step, cells: Sequence[Cell], graph: Docgraph, grades: list[str]) -> Iterator[str]:
    """What a step looks up outside the selected cells."""

    def find(steps: Steps) -> str:
        last = execute(Plan(steps, {"values": "values"}), graph).trace[-1]
        return str(last.result) if isinstance(last.step, RESULTS) else _listed(last.cells, graph, grades)

    for operand in (getattr(step, name, None) for name in ("argument", "operand")):
        if isinstance(operand, tuple) and is_sub_plan(operand) and isinstance(operand[0], Select):
            yield f"Look up {find(operand)}."
    order = getattr(step, "order", None) or getattr(step, "test", None)
    if order not in ORDERS or len(columns := {cell.column for cell in cells}) != 1 or min(columns) < 0:
        return
    [column] = columns
    if order in ("best", "worst") and (arrow := graph.header_arrow(column)):
        yield f"The header's arrow points {arrow}, so {'higher' if arrow == 'up' else 'lower'} is better."
    if isinstance(step, Check):
        yield f"The {order} of the column is {find((Select(columns=(column,)), Rank(order, ties=True)))}."


def _listed(cells: Sequence[Cell], graph: Docgraph, grades: list[str]) -> str:
    if not 0 < len(cells) <= _MOST_LISTED:
        return f"{len(cells)} cells" if cells else "none"
    # What all of several cells have in common is not repeated.
    with_row = len(cells) == 1 or len({cell.row for cell in cells}) > 1
    with_column = len(cells) == 1 or len({cell.column for cell in cells}) > 1

    def named(cell: Cell) -> str:
        row, column = graph.row_labels.get(cell.row), graph.column_labels.get(cell.column)
        if row is None or column is None:  # A header or a row label.
            return f'"{cell.text}"'
        about = [row] * with_row + [column] * with_column
        about += [f"{grade} {cell.grade(grade)}" for grade in grades]
        return f"{cell.value or 'no value'} ({', '.join(about)})"

    return ", ".join(map(named, cells))
