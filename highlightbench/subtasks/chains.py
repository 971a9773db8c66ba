"""Questions that chain operations: narrow the rows down, then rank, look up, add or subtract."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import pairwise, product
from operator import gt, lt

from ..table import Aggregate, Calculate, Filter, Move, Rank, Select, Step, Unanswerable
from . import aggregation, retrieval
from .draw import Draw
from .retrieval import roundest_between
from .slots import Slots
from .subtask import Subtask

_MOST_FILTERS = 4
_MOST_ROWS = 5
_TRIES = 300


def _label(draw: Draw, other_than: object = None) -> str:
    return draw.pick(label for label in draw.graph.column_labels.values() if label != other_than)


def _conditions(draw: Draw) -> tuple[dict[Filter, set[int]], dict[Filter, set[int]]]:
    """Conditions on markups and on values, each with the rows that meet it."""
    on_marks, on_values = {}, {}
    for column, label in draw.graph.column_labels.items():
        cells = draw.column_cells(column)
        for kind, negate in product(draw.kinds(cells), (False, True)):
            rows = {cell.row for cell in cells if bool(getattr(cell, kind)) != negate}
            on_marks[Filter(kind, negate=negate, column=label)] = rows
        threshold = roundest_between(*draw.pick(pairwise(draw.numbers(cells))))
        for test, passes in (("above", gt), ("below", lt)):
            rows = {cell.row for cell in cells if cell.number is not None and passes(cell.number, threshold)}
            on_values[Filter(test, f"{threshold:f}", column=label)] = rows
    return on_marks, on_values


def _filters(draw: Draw, count: int, outcome: Callable[[set[int]], object]) -> list[Filter]:
    """Conditions that leave a few rows, and without any of which the `outcome` of those rows would differ."""
    if not 1 <= count <= _MOST_FILTERS:
        raise Unanswerable("the chain would have too few or too many conditions")
    on_marks, on_values = _conditions(draw)
    rows, everything = on_marks | on_values, set(draw.graph.data_rows)
    marks, plain = list(on_marks), [mark for mark in on_marks if not mark.negate]
    for _ in range(_TRIES):
        pools = [plain, marks, *(draw.pick([marks, list(on_values)]) for _ in range(count - 2))]
        filters = [draw.pick(pool) for pool in pools[:count]]
        meeting = [rows[condition] for condition in filters]
        left = everything.intersection(*meeting)
        wider = (everything.intersection(*meeting[:n], *meeting[n + 1 :]) for n in range(count))
        if 2 <= len(left) <= _MOST_ROWS and all(outcome(other) != outcome(left) for other in wider):
            return filters
    raise Unanswerable("no conditions narrow the rows down")


def _chain(draw: Draw, column: str | None, ending: list[Step]) -> Slots:
    graph, hint = draw.graph, draw.hint or Slots()
    outcome: Callable[[set[int]], object] = len
    if ending and isinstance(ending[0], Rank):
        index = next(index for index, label in graph.column_labels.items() if label == column)
        numbers = {cell.row: cell.number or 0 for cell in draw.column_cells(index)}
        outcome = partial(max if ending[0].order == "largest" else min, key=numbers.__getitem__)
    filters = _filters(draw, hint.steps - len(ending), outcome)
    return replace(hint, column=column or filters[0].column, marks=(), chain=(*filters, *ending))


def _propose_lookup(draw: Draw) -> Slots:
    column = _label(draw)
    ending: list[Step] = [Rank(draw.order()), Move(column=_label(draw, column))]
    return _chain(draw, column, ending[: draw.pick([1, 2, 2])])


def _propose_calculation(draw: Draw) -> Slots:
    column = last = _label(draw)
    ending: list[Step] = [Aggregate("sum")]
    if draw.chance(0.65):
        last = _label(draw, column) if draw.chance(0.75) else column
        ending = [Rank(draw.order()), *[Move(column=last)] * (last != column)]
    if ending != [Aggregate("sum")] or draw.chance(0.6):
        row = draw.pick(draw.graph.row_labels.values())
        ending.append(Calculate(draw.pick(["minus", "plus"]), (Select(rows=(row,), columns=(last,)),)))
    return _chain(draw, column, ending)


def _steps(slots: Slots) -> tuple[Step, ...]:
    return (*slots.scope(), *slots.chain)


def _wordings(*endings: str) -> tuple[str, ...]:
    return tuple(f"{{chain}} {ending}" for ending in endings)


SUBTASKS = (
    Subtask(
        name="chained_filtering",
        family=retrieval.FAMILY,
        asks="the rows that meet conditions on the markups and values of several columns",
        keys={"rows": "rows"},
        needs=("column", "chain"),
        steps=_steps,
        propose=lambda draw: _chain(draw, None, []),
        wordings=_wordings(
            "Which rows are left?",
            "List the rows left.",
            "Name the rows that are left.",
            "What rows are left?",
        ),
        test_only_wordings=_wordings("Which rows remain?"),
        in_paper=False,
    ),
    Subtask(
        name="chained_lookup",
        family=aggregation.FAMILY,
        asks="a value of the row that leads those that meet several conditions",
        keys={"value": "value"},
        needs=("column", "chain"),
        steps=_steps,
        propose=_propose_lookup,
        wordings=_wordings(
            "What is that value?", "Give that value.", "Report that value.", "Which value is it?"
        ),
        test_only_wordings=_wordings("What is that number?"),
        in_paper=False,
    ),
    Subtask(
        name="chained_calculation",
        family=aggregation.FAMILY,
        asks="a sum or a difference over the rows that meet several conditions",
        keys={"value": "result"},
        needs=("column", "chain"),
        steps=_steps,
        propose=_propose_calculation,
        wordings=_wordings(
            "What is the result?", "Give the result.", "Report the result.", "What do you get?"
        ),
        test_only_wordings=_wordings("What number results?"),
        note="A row that is named may be any row of the table.",
        in_paper=False,
    ),
)
