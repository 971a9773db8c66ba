"""The paper's f_rec: what can still be answered when a plan fails."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from ..table import (
    MARKUPS,
    Along,
    Check,
    Docgraph,
    Filter,
    Move,
    Plan,
    Rank,
    Unanswerable,
    execute,
    has_markup,
)

if TYPE_CHECKING:
    from .read import Reading

# Evidence this far from the reader's cut-off of 0.5 is not overruled.
_FIRM = 0.42


def weaker_plans(plan: Plan, graph: Docgraph, may_change_keys: bool) -> Iterator[tuple[Plan, str]]:
    """Plans that still answer the question, each with its caveat."""
    *before, last = plan.steps
    if isinstance(last, Rank) and last.start == 1 and (last.top or 1) > 1:
        everything = replace(plan, steps=(*before, replace(last, top=None)))
        try:
            ranked = len(execute(everything, graph).trace[-1].cells)
        except Unanswerable:
            return
        yield everything, f"only {ranked} cells hold a number"
    if may_change_keys and plan.answer == {"row": "row", "column": "column"} and not isinstance(last, Rank):
        yield replace(plan, answer={"rows": "rows", "columns": "columns"}), "several cells fit"


def with_one_anchor(plan: Plan, reading: "Reading") -> tuple[Docgraph, str] | None:
    """To speak of the one marked cell tells where the reader missed or imagined a markup.

    The markup is left on the cell with most evidence alone, unless firm evidence is against that.
    """
    match plan.steps:
        case [select, Filter(test=markup, negate=False, column=None) as test, *rest] if markup in MARKUPS:
            if rest and not isinstance(rest[0], Move | Along | Check):
                return None
        case _:
            return None

    def strength(position: tuple[int, int]) -> float:
        fits = test.argument is None or reading.likeliest.get(position, {}).get(markup) == test.argument
        return reading.evidence.get(position, {}).get(markup, 0.0) * fits

    try:
        cells = execute(Plan((select,), {"values": "values"}), reading.graph).trace[0].cells
    except Unanswerable:
        return None
    ranked = sorted(((strength((cell.row, cell.column)), cell) for cell in cells), key=lambda pair: -pair[0])
    if not ranked or ranked[0][0] < 0.5 - _FIRM or any(score > 0.5 + _FIRM for score, _ in ranked[1:]):
        return None
    anchor = ranked[0][1]
    reading = reading.with_markup(anchor, markup)
    for _, cell in ranked[1:]:
        if has_markup(cell, test):
            reading = reading.with_markup(cell, markup, present=False)
    return reading.graph, f"on weak evidence, {anchor.text!r} is taken to be the one cell with {markup}"
