"""The steps that select a frame's cells and compute what it asks for."""

from collections.abc import Iterator

from ....table import (
    Aggregate,
    AllOf,
    Along,
    Calculate,
    Check,
    Compare,
    Each,
    Filter,
    Move,
    Rank,
    Step,
    Steps,
)
from ....table.plan import FUNCTIONS
from ..meaning import (
    Comparison,
    Frame,
    Not,
    Operand,
    Per,
    Pick,
    With,
    across,
    is_markup,
    is_open,
    left_out_by,
)
from . import filters
from .scope import settled
from .terms import Senseless, Terms, require, union

_HAS_VALUE = Filter("missing", negate=True)


def steps_of(frame: Frame, terms: Terms, outer: Frame | None = None) -> Steps:
    frame = settled(frame, outer)
    if frame.function == "place":
        return _place(frame, terms)
    if frame.per and frame.per.quantity == "each":
        if not (frame.pick or frame.function or frame.calculations):
            return _cells(frame, terms)
        inner = (*filters.filters_of(frame.but(tests=frame.cell_tests), terms), *outcome(frame, terms))
        return (*_cells(frame.but(tests=frame.line_tests, per=None), terms), Each(frame.per.axis, inner))
    cells = _lines_by_count(frame, frame.per, terms) if frame.per else _cells(frame, terms)
    return (*cells, *outcome(frame, terms))


def _cells(frame: Frame, terms: Terms) -> Steps:
    region = frame.kind if frame.kind in ("header", "label") and (frame.tests or frame.verdict) else "data"
    axis = across(frame.kind)
    only_filters = not (frame.pick or frame.function not in (None, "count") or any(map(is_open, frame.tests)))
    if frame.is_line and len(frame.names(axis)) > 1 and not frame.either and frame.tests and only_filters:
        return _lines_by_count(frame, Per("every", axis=axis), terms)  # `rows that are bold in AP and AR`
    match frame.tests:
        case [With(Frame(kind="row", is_bare=False) as rows, "with"), *others] if (
            not (frame.rows or frame.kind == "row") and region == "data"
        ):
            # The rows keep their order, and a row that is spoken of as one must be one.
            is_one = (
                not rows.plural
                and (rows.size or 1) == 1
                and (not rows.pick or rows.pick.is_one)
                and not frame.function
            )
            columns = terms.refs(frame, "column")
            reach = Move(column=columns[0]) if is_one and len(columns) == 1 else Along("row", columns)
            return (
                *steps_of(rows, terms, frame),
                reach,
                *filters.filters_of(frame.but(tests=tuple(others)), terms),
            )
    return (terms.select(frame, region), *filters.filters_of(frame, terms))


def _lines_by_count(frame: Frame, per: Per, terms: Terms) -> Steps:
    """The lines in which every cell, none, or so many of them pass."""
    line, quantity = across(per.axis), per.quantity
    own = tuple(test for test in frame.but(kind="").cell_tests if not left_out_by(test))
    others = frame.but(tests=tuple(test for test in frame.tests if test not in own), kind=line)
    start = (terms.select(frame), *filters.filters_of(others, terms))
    conditions = filters.filters_of(frame.but(tests=own, kind=""), terms)
    require(conditions or per.function != "count", "it does not say what to count")
    require(not frame.pick, "it asks for two orders at once")
    if quantity == "none":
        # `The rows that beat DETR in no column` are others than DETR.
        others_than = [
            t.operand
            for t in own
            if isinstance(t, Comparison)
            and isinstance(t.operand, Frame)
            and t.operand.is_bare
            and t.operand.rows
        ]
        start += tuple(
            Filter("in_rows", (terms.select(other),), negate=True) for other in others_than if not frame.rows
        )
    if isinstance(quantity, str):
        return (*start, Each(line, (AllOf(conditions, quantity == "every"), Check("any", negate=True))))
    measure: Steps
    if isinstance(per.function, str):
        require(
            per.function != "difference" or len(union(frame.names(per.axis))) == 2, "a difference takes two"
        )
        require(per.function == "count" or not frame.is_one(per.axis), f"one cell has no {per.function}")
        require(per.function.split()[0] in FUNCTIONS, "it does not say how much of what")
        measure = (*conditions, Aggregate(per.function.split()[0]))
    else:
        measure = tuple(
            Calculate(how, o if isinstance(o, str) else (Along("row", terms.refs(o, "column")),))
            for how, o in per.function
        )
    is_directed = per.function in ("mean", "sum", "median")
    require(
        quantity[0] not in ("better", "worse") and (is_directed or quantity[0] not in ("best", "worst")),
        "a count is not better or worse",
    )
    match quantity:
        case Pick(order, top=top, start=first):
            order = (
                terms.order(quantity, frame)
                if is_directed
                else "smallest"
                if order in ("smallest", "bottom")
                else "largest"
            )
            top = top or frame.size or 1
            return (
                *start,
                Each(line, measure),
                Rank(order, top, ties=frame.plural and top == 1, start=first or 1),
            )
        case Comparison(relation, operand=str(number)):
            return (*start, Each(line, (*measure, Compare(relation, number))))
        case Comparison(relation, operand=Frame(is_bare=True) as other) if other.is_one(line):
            limit = (terms.select(frame.named(line, other.names(line))), *measure)
            return (*start, Each(line, (*measure, Compare(relation, limit))))
    raise Senseless("it does not say what to compare with")


def _place(frame: Frame, terms: Terms) -> Steps:
    """One more than the number of rows ahead. A row that is not named is described by the first test."""
    terms.require_one(frame, "column")
    own = 0 if frame.rows else 1
    ahead = {"smallest": "below", "best": "better"}.get(
        terms.order(frame.pick or Pick("top"), frame), "above"
    )
    subject = steps_of(frame.but(function=None, tests=frame.tests[:own], pick=None), terms)
    rivals = _cells(frame.but(rows=(), tests=frame.tests[own:]), terms)
    return (*rivals, Filter(ahead, subject), Aggregate("count"), Calculate("plus", "1"))


def outcome(frame: Frame, terms: Terms) -> Iterator[Step]:
    """What is done once the cells are selected."""
    if frame.pick:
        yield from _ranking(frame.pick, frame, terms)
    if frame.moves:
        require(not (frame.kind == "row" and frame.columns), "a row lies above no value")
        if frame.kind == "row" and frame.is_one("row"):
            yield Along("row", terms.graph.data_columns[:1])
        yield from (Move(ways[0], count or 1) for ways, count in frame.moves if len(ways) == 1)
    if frame.function == "count":
        denies_a_mark = frame.kind == "value" and any(
            isinstance(t, Not) and is_markup(t) for t in frame.tests
        )
        if frame.kind in ("value", "") and not frame.per and (denies_a_mark or not frame.tests):
            yield _HAS_VALUE
        is_one_each = not frame.is_line or (frame.is_one(across(frame.kind)) and not frame.per)
        yield Aggregate("count" if is_one_each else f"count_{frame.kind}s")
    elif frame.function:
        function, _, by = frame.function.partition(" ")
        require(function in FUNCTIONS, "it does not say how much of what")
        require(frame.is_scoped or frame.kind or frame.per or by, "it does not say which cells are meant")
        require(not (frame.is_one_cell or (frame.pick and frame.pick.is_one)), f"one cell has no {function}")
        terms.require_clear_columns(frame)
        yield Aggregate(function, by=by or "value")
    for operator, other in frame.calculations:
        require(not frame.has_only("columns", "calculations"), "it does not say what to start from")
        yield Calculate(operator, operand_of(other, frame, terms))


def _ranking(pick: Pick, frame: Frame, terms: Terms) -> Iterator[Step]:
    by, top = terms.grade(pick.by), pick.top or (None if pick.sorts else 1)
    is_of_any_column = pick.order in ("largest", "smallest") and not pick.sorts and frame.kind
    is_placed = frame.is_scoped or frame.per or len(terms.graph.data_columns) == 1
    require(pick.order != "correct", "it does not say what should be correct")
    require(pick.order or by == "value", "it does not say which way to sort")
    require(is_placed or is_of_any_column, "it names no column that I can find")
    terms.require_clear_columns(frame)
    require(not frame.is_one_cell, "one cell has no order")
    # Bold beside regular is two steps of weight, though the reader numbers only three or more.
    require(
        by == "value" or any(cell.grade(by) for cell in terms.graph.data_cells),
        f"the table has no steps of {by}",
    )
    require((top or 0) <= len(terms.cells(frame.but(rows=()))), f"there are not {top} places")
    if pick.near:
        terms.require_one(frame, "column")
        if isinstance(pick.near, Frame) and not pick.near.is_computed:
            yield Filter(
                "in_rows", steps_of(pick.near.but(columns=pick.near.columns or frame.columns), terms), True
            )
        yield from (
            _HAS_VALUE,
            Each("row", (Calculate("distance", operand_of(pick.near, frame.but(pick=None), terms)),)),
        )
    ties = top == 1 and (by != "value" or (frame.plural and frame.kind == "row"))
    yield Rank(terms.order(pick, frame), top, by, ties, pick.start or 1)


def operand_of(operand: Operand, frame: Frame, terms: Terms, by: str = "value") -> str | Steps:
    """The number that the frame's cells are compared or combined with. What it leaves unsaid is as theirs."""
    if isinstance(operand, str):
        return terms.number(operand, frame)
    other = operand
    if frame.per and frame.per.quantity == "each" and other.is_bare and not other.names(frame.per.axis):
        return (Along(frame.per.axis, terms.refs(other, across(frame.per.axis))),)
    if other.refers == "other" and other.function:
        require(frame.is_one("row"), "it does not say which rows are the others")
        other = other.but(refers="").adding(Not(With(Frame(rows=frame.rows, kind="row"), "except")))
    is_a_row = (
        other.kind == "row" and not (other.is_bare or other.function) and (other.columns or not other.pick)
    )
    if is_a_row and frame.columns not in ((), other.columns):
        other = Frame(
            columns=frame.columns, tests=(With(other.but(calculations=())),), calculations=other.calculations
        )
    other = other.but(
        columns=other.columns or (frame.columns if by == "value" or other.is_line else ()), per=None
    )
    if not other.rows and other.but(calculations=()).is_bare:
        other = other.but(rows=frame.rows, tests=frame.line_tests)
    if frame.pick and other.pick and frame.calculations:
        # `The highest minus the lowest` are picked among the same cells.
        shared = tuple(t for t in frame.tests if not (isinstance(t, Comparison) and t.operand == operand))
        require(shared or frame.rows or not (other.tests or other.rows), "it is unclear which rows are meant")
        other = other.but(rows=other.rows or frame.rows, tests=other.tests or shared)
    if other.is_bare:
        terms.require_one(other, "row")
        terms.require_one(other, "column")
    return steps_of(other, terms)
