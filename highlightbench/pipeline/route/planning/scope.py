"""Fills in what a frame leaves unsaid, from the frames within it and around it."""

from ..meaning import (
    MISSING,
    Comparison,
    Frame,
    Join,
    Mark,
    Pick,
    With,
    across,
    comparisons,
    is_markup,
    leaves,
)
from ..rules.frames import restrict
from .terms import Senseless, require


def settled(frame: Frame, outer: Frame | None = None) -> Frame:
    require(frame.kind != "group", "I cannot answer by group")
    require(
        frame.verdict or not isinstance(frame.determiner, Pick | Comparison),
        "it does not say what to count in",
    )
    require(
        MISSING not in frame.tests or not (frame.pick or comparisons(*frame.tests)),
        "a missing value has no size",
    )
    require(
        MISSING not in frame.tests or not any(is_markup(test) for test in frame.tests),
        "a missing value is not marked",
    )
    has_others = not all(isinstance(leaf, Mark) for leaf in leaves(*frame.tests))
    require(
        frame.refers != "other" or not frame.function or has_others,
        "it does not say which rows are the others",
    )
    if frame.size and frame.pick and not frame.pick.top:
        frame = frame.but(pick=frame.pick._replace(top=frame.size), size=None)
    frame = _with_quantity(_with_names(frame, outer))
    return _with_own_pick(frame, frame.pick) if frame.pick else _with_inner_pick(frame)


def _with_names(frame: Frame, outer: Frame | None) -> Frame:
    """In `who beats the mean AP`, it is their AP that is compared."""
    compared = [test for test in comparisons(*frame.cell_tests) if test.by == "value"]
    others = [
        frame.pick and frame.pick.near,
        *(test.operand for test in compared),
        *dict(frame.calculations).values(),
    ]
    operands = [other for other in others if isinstance(other, Frame)]
    if not frame.columns and (compared or operands or frame.pick or frame.function not in (None, "count")):
        conditions = [test.frame for test in frame.tests if isinstance(test, With)]
        lenders = operands + (conditions if frame.kind in ("row", "") and not frame.per else [])
        columns = {lender.columns for lender in lenders} - {()}
        if not columns and outer and any(test.relation != "equals" for test in compared):
            columns = {outer.columns}
        frame = frame.but(columns=columns.pop()) if len(columns) == 1 else frame
    if frame.calculations and frame.is_one("column") and frame.has_only("columns", "calculations"):
        frame = frame.but(rows=next((other.rows for other in operands if other.rows and other.columns), ()))
    return frame


def _with_quantity(frame: Frame) -> Frame:
    """`In every column` asks for an answer in each, or says where a row must pass, or says nothing."""
    per = frame.per
    if not per or per.quantity not in ("all", "every", "each", "own"):
        return frame
    word, line = "each" if per.quantity == "own" else per.quantity, across(per.axis)
    aggregates = frame.function not in (None, "count")
    if frame.is_one(per.axis) or (word == "every" and aggregates and frame.is_one(line)):
        return frame.but(per=None)
    is_of_lines = frame.kind == line or (frame.verdict and frame.names(line))
    reduces = frame.pick or frame.calculations or frame.function
    is_a_lookup = per.quantity == "each" and frame.is_one(line) and not frame.cell_tests
    if (reduces or is_a_lookup) and (
        (word == "each" and not frame.verdict) or (word == "every" and not is_of_lines)
    ):
        return frame.but(per=per._replace(quantity="each"))
    if is_of_lines and (word != "all" or not frame.pick or frame.pick.order in ("best", "worst")):
        return frame.but(per=per._replace(quantity="every"))
    require(word == "all", "it does not say what to give for each")
    return frame.but(per=None)


def _with_own_pick(frame: Frame, pick: Pick) -> Frame:
    if (
        len(frame.columns) > 1
        and frame.kind in ("row", "")
        and not (frame.rows or frame.function or frame.per)
    ):
        # `In the top 3 on both AP and AR` is one pick in each.
        require(not pick.sorts, "it sorts by several columns")
        each = (frame.but(columns=(name,), kind="row", asked="", plural=True) for name in frame.columns)
        picks = tuple(With(picked, "after") for picked in each)
        return Frame(tests=(Join("or" if frame.either else "and", picks),), kind="row", plural=True)
    if pick.sorts or ((pick.top or 1) > 1 and not frame.rows):
        return frame
    if frame.per:
        leads = frame.per.quantity != "each" and frame.per.axis == "column"
    else:
        is_of_several = frame.plural or frame.function or pick.order in ("best", "worst", "correct")
        leads = frame.kind == "column" and bool((frame.tests or frame.rows) and is_of_several)
    # In `the columns where DETR is best`, the pick is no choice among DETR's cells.
    return frame.adding(pick).but(pick=None) if leads else frame


def _with_inner_pick(frame: Frame) -> Frame:
    """`Among these rows, the cost of the best one` is the cost of the best among them."""
    picked = [
        test for test in frame.line_tests if isinstance(test, With) and test.how == "with" and test.frame.pick
    ]
    if len(picked) != 1:
        return frame
    if not (inner := restrict(picked[0].frame, Frame(rows=frame.rows))):
        raise Senseless("the rows that it names do not go together")
    inner = inner.but(tests=(*inner.tests, *(test for test in frame.line_tests if test != picked[0])))
    return frame.but(rows=(), tests=(With(inner), *frame.cell_tests))
