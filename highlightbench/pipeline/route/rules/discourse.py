"""How a clause goes on with what was said before it."""

from ....table.plan import MAX_DECIMALS
from ..meaning import CORRECT, Comparison, Frame, Not, Per, With, is_open, left_out_by
from .claims import statement
from .conditions import complete_in
from .frames import narrow, restrict
from .moves import moved


def and_difference() -> Frame:
    return Frame(also=frozenset({"difference"}))


def rounded(frame: Frame | None, decimals: str) -> Frame | None:
    fits = decimals.isdecimal() and int(decimals) <= MAX_DECIMALS
    return (frame or Frame()).but(decimals=int(decimals)) if fits else None


def preferring(polarity: str, place: Frame | None) -> Frame | None:
    return (place or Frame()).but(polarity=polarity) if place is None or place.is_bare else None


def then(before: Frame, clause: Frame) -> Frame | None:
    """After `find the red cell`, `the AP` is that of its row."""
    is_anchor = before.tests and not (before.plural or before.columns or before.asked or before.is_line)
    return then_within(
        before, clause.but(refers="row") if is_anchor and clause.is_bare and clause.columns else clause
    )


def then_stated(before: Frame, claimed: Frame) -> Frame | None:
    return then(before, statement(claimed))


def and_then(before: Frame, clause: Frame) -> Frame | None:
    """After `and`, a clause asks something more, says what to give, or sums up the rows before it."""
    says_what_to_give = not (clause.is_scoped or clause.is_computed)
    sums_up = clause.function and before.is_line and before.tests and not (before.asked or before.is_computed)
    asks_more = (
        (clause.asked and not before.is_computed) or _is_pair(before) or _asks_its_value(before, clause)
    )
    return then(before, clause) if says_what_to_give or sums_up or asks_more else None


def then_within(before: Frame, clause: Frame) -> Frame | None:
    if clause.is_blank and clause.determiner == "own":
        clause = clause.but(quantity=None)  # `..., and give its row`
    if before.is_blank and not before.quantity and before.kind in ("", clause.kind):
        whole: Frame | None = clause
    else:
        whole = (
            _giving(before, clause) if clause.is_blank and not clause.quantity else _going_on(before, clause)
        )
    return whole and whole.but(
        asked=before.asked or clause.asked,
        also=before.also | clause.also | whole.also,
        decimals=before.decimals if clause.decimals is None else clause.decimals,
        polarity=clause.polarity or before.polarity,
        refers="other" if whole.refers == "other" and before.has_only("columns") else "",
    )


def _giving(before: Frame, clause: Frame) -> Frame | None:
    """`Which rows are they in?`"""
    before = before.but(size=before.size or clause.size)
    is_its_text = before.kind in ("cell", "label", "header") and clause.kind == "value"
    if clause.kind in ("", "group") or before.verdict or is_its_text:
        return None if clause.kind == "group" else before
    kind = {"label": "row", "header": "column"}.get(clause.kind, clause.kind)
    if before.asked or before.is_computed or (before.kind, kind) == ("header", "column"):
        return before.but(also=before.also | {kind})
    return before.but(
        kind=kind, plural=clause.plural or (before.plural and clause.kind == "label"), quantity=None
    )


def _going_on(before: Frame, clause: Frame) -> Frame | None:
    if (
        _is_pair(before)
        and clause.has_only("tests", "pick")
        and (clause.pick or any(map(is_open, clause.tests)))
    ):
        return before.but(tests=clause.tests, pick=clause.pick)  # `..., and which is higher?`
    if _asks_its_value(before, clause):
        return before.but(also=before.also | {"value"})
    if before.verdict == CORRECT and clause.has_only("verdict"):
        return before.but(verdict=clause.verdict)  # `..., that is, is it the best?`
    earlier = before.but(asked="", also=frozenset(), plural=before.plural or before.determiner == "each")
    if before.determiner == Comparison("equals", operand="1"):
        earlier = earlier.but(quantity=None)
    if (before.asked and clause.verdict) or (clause.function and clause.is_one_cell):
        return None
    if clause.refers == "other" and not before.has_only("columns"):
        is_unclear = before.pick and (before.tests or before.quantity)
        return None if is_unclear else narrow(clause, Not(With(earlier.but(verdict=None), "except")))
    if before.verdict and not all(map(left_out_by, clause.tests)):
        return None
    if before.quantity and before.is_line and before.is_bare:
        is_each = before.determiner == "every" and (clause.function or clause.pick or clause.calculations)
        return restrict(clause, before.but(quantity=Per("each")) if is_each else before)
    if before.determiner == "each" and before.kind == "row" and clause.is_bare and clause.is_one("column"):
        return restrict(clause.but(per=Per("each", axis="row")), earlier)
    if (
        before.determiner == "each"
        and before.is_line
        and (clause.function or clause.pick or clause.calculations)
    ):
        return restrict(restrict(clause, before.but(tests=(), columns=())), earlier.but(quantity=None))
    if before.is_bare and before.is_one("row") and (compared := complete_in(clause, earlier)):
        return compared  # `Look at DETR. Which rows beat it?`
    if clause.calculations and clause.has_only("calculations"):
        return before.but(calculations=before.calculations + clause.calculations)
    is_of_its_row = clause.refers == "row" and clause.columns and not (clause.asked and clause.is_line)
    if is_of_its_row and not (before.is_bare or before.is_computed):
        return restrict(clause, earlier.but(kind="row"))
    if clause.moves and not (clause.is_scoped or clause.pick):
        return moved(earlier, clause.moves)
    if _is_afterthought(before, clause):
        return _with_afterthought(before, clause.but(asked=""))
    if before.is_line and not (clause.kind or clause.is_computed or clause.pick) and clause.cell_tests:
        said = clause.but(asked="")
        return narrow(before, With(said)) if clause.columns else restrict(before, said)
    return restrict(clause, earlier)


def _is_afterthought(before: Frame, clause: Frame) -> bool:
    """Whether the clause only narrows down what came before: `..., counting only bold cells`."""
    if clause.pick and clause.pick.sorts and not clause.is_scoped:
        return True
    if clause.is_computed or (clause.asked and not before.asked):
        return False
    if before.pick and not clause.moves and (not clause.columns or (clause.is_bare and not before.columns)):
        return True
    narrows_cells = clause.tests and clause.kind in ("cell", "value") and not (clause.columns or clause.pick)
    return bool(before.asked or before.is_computed or before.moves or (before.tests and narrows_cells))


def _with_afterthought(before: Frame, clause: Frame) -> Frame | None:
    if clause.pick and not clause.is_scoped:
        return narrow(before.but(size=before.size or clause.size), clause.pick)
    if clause.pick and before.columns and clause.columns not in ((), before.columns):
        if before.pick and clause.pick.sorts:
            return restrict(before, clause)
        return None if before.is_computed or before.pick else narrow(before, With(clause))
    return restrict(before, clause)


def _is_pair(frame: Frame) -> bool:
    return (frame.function == "difference" or "difference" in frame.also) and not (frame.tests or frame.pick)


def _asks_its_value(before: Frame, clause: Frame) -> bool:
    """`Who uses the fewest GFLOPs, and how many?`"""
    return (
        bool(before.pick)
        and clause.function in ("count", "amount")
        and clause.has_only("function")
        and not clause.kind
    )
