"""From a frame's tests to the DSL's filters. A test may hold a frame, so this and `steps` call each other."""

from dataclasses import replace

from ....table import AllOf, Along, AnyOf, Calculate, Compare, Condition, Each, Filter, Ref, Steps
from ....table.values import leading_number
from ..meaning import (
    Comparison,
    Frame,
    Join,
    Mark,
    Not,
    Per,
    Pick,
    Test,
    With,
    across,
    comparisons,
    is_about_lines,
    is_open,
    left_out_by,
)
from . import steps
from .scope import settled
from .terms import Senseless, Terms, require


def filters_of(frame: Frame, terms: Terms) -> tuple[Condition, ...]:
    filters: list[Condition] = []
    for test in frame.tests:
        # Headers and labels are no data cells, so leaving them out changes nothing.
        is_idle = (left_out := left_out_by(test)) and left_out.is_blank
        if not (is_idle or (is_open(test) and compares_grades(frame))):
            found = condition(test, frame, terms)
            filters += found.conditions if isinstance(found, AllOf) and not found.negate else [found]
    return tuple(filters)


def compares_grades(frame: Frame) -> bool:
    """In `a smaller value is darker than a larger one`, `smaller` says no more than the rest does."""
    return any(test.by != "value" and test.operand for test in comparisons(*frame.tests))


def condition(test: Test, frame: Frame, terms: Terms, negate: bool = False) -> Condition:
    """The filter that keeps those of the frame's cells that pass."""
    match test:
        case Not(inner):
            return condition(inner, frame, terms, not negate)
        case Join(word, tests):
            parts = tuple(condition(inner, frame, terms, negate) for inner in tests)
            return parts[0] if len(parts) == 1 else (AllOf if (word == "and") != negate else AnyOf)(parts)
        case Mark():
            return replace(terms.markup(test, frame), negate=negate)
        case Pick(str(), by, None | 1, _, False, None):
            return Filter(terms.order(test, frame), negate=negate, by=terms.grade(by))
        case Pick():
            picked = Frame(columns=frame.columns, pick=test, per=Per("each", axis="column"))
            return _of_same_cells(picked, frame, terms, negate)
        case Comparison():
            return _comparison(test, frame, terms, negate)
        case With(other, "except") if other.is_bare:
            membership = "in" if other.rows and other.columns else "in_rows" if other.rows else "in_columns"
            return Filter(membership, (terms.select(other),), negate)
        case With(other, "except") if not other.is_line and (
            other.per or (frame.columns and not other.columns)
        ):
            return _of_same_cells(other, frame, terms, negate)
    return (_of_same_lines if is_about_lines(test, frame) else _of_same_cells)(
        test.frame, frame, terms, negate
    )


def _of_same_cells(other: Frame, frame: Frame, terms: Terms, negate: bool) -> Condition:
    is_along_rows = other.per and other.per.axis == "row"
    placed = other.but(columns=other.columns or (() if is_along_rows else frame.columns))
    if other.pick or other.per:
        return Filter(
            "in",
            steps.steps_of(placed.but(plural=True, kind=other.kind if other.per else "row"), terms),
            negate,
        )
    if other.rows in ((), frame.rows) and placed.columns == frame.columns:
        require(other.tests, "it does not say which cells are meant")
        return condition(Join("and", other.tests), frame, terms, negate)
    return AllOf(
        (*(condition(test, placed, terms) for test in other.tests), Filter("in", (terms.select(other),))),
        negate,
    )


def _of_same_lines(other: Frame, frame: Frame, terms: Terms, negate: bool) -> Condition:
    shares_columns = other.kind == "column" or (
        frame.kind == "column" and (other.rows or other.kind != "row")
    )
    other = settled(other.but(kind="column" if shares_columns else "row"), frame)
    cells = other.but(kind="")
    if (
        shares_columns
        or not (cells.is_one("column") and cells.tests and cells.has_only("columns", "tests"))
        or cells.line_tests
    ):
        return Filter(f"in_{other.kind}s", steps.steps_of(other, terms, frame), negate)
    inner = condition(Join("and", cells.tests), cells, terms, negate)
    return inner if cells.columns == frame.columns else _in_column(inner, terms.refs(cells, "column")[0])


def _in_column(inner: Condition, column: Ref) -> Condition:
    if isinstance(inner, Filter):
        return replace(inner, column=column)
    return replace(inner, conditions=tuple(_in_column(part, column) for part in inner.conditions))


def _comparison(test: Comparison, frame: Frame, terms: Terms, negate: bool) -> Condition:
    other, by = test.operand, terms.grade(test.by)
    match other:
        case None:
            raise Senseless("it does not say what to compare with")
        case Frame(columns=[_, *_]) if by == "value" and frame.kind == "row" and not frame.columns:
            return _of_same_lines(Frame(columns=other.columns, tests=(test,)), frame, terms, negate)
        case Frame(rows=[_, _, *_], is_bare=True):
            is_none = other.determiner == "none"
            each = (
                test._replace(operand=other.but(rows=(name,), plural=False, quantity=None))
                for name in other.rows
            )
            return condition(
                Join("or" if other.either or is_none else "and", tuple(each)), frame, terms, negate != is_none
            )
        case Frame(tests=[Comparison(relation, operand=None)]) if by != "value":
            require(frame.kind == "column" and relation == test.relation, "I cannot compare those")
            return Filter("in", (Each("column", (Filter("inverted", by=by),)),), negate)
    if by == "value":
        terms.require_clear_columns(frame)
    relation = test.relation
    if relation in ("better", "worse") and (way := terms.better(frame)) != "arrows":
        relation = "above" if (way == "up") == (relation == "better") else "below"
    line = _shared_line(other, frame, terms) if isinstance(other, Frame) else None
    operand = (
        _along(line, other, terms)
        if line and isinstance(other, Frame)
        else steps.operand_of(other, frame, terms, by)
    )
    found: Condition
    if test.margin:
        require(
            line != "column" and (relation == "near" or isinstance(other, Frame)),
            "I cannot measure that margin",
        )
        terms.require_one(frame, "column")
        gap = (
            Calculate("distance", operand),
            Compare(test.margin.relation, terms.number(str(test.margin.operand), frame)),
        )
        wide = Filter("in", (Filter("missing", negate=True), Each("row", gap)))
        found = AllOf((wide,) if relation == "near" else (Filter(relation, operand), wide), negate)
    else:
        found = Filter(relation, operand, negate, by=by)
    found = Filter("in", (Each(line, (found,)),)) if line else found
    if isinstance(other, str):
        # A number that no cell holds is likelier part of a phrase that was not understood.
        is_held = any(cell.number == leading_number(str(operand)) for cell in terms.cells(frame.but(rows=())))
        require(is_held or relation != "equals" or negate or frame.verdict, f"no cell holds {other}")
        return found
    # `The rows that do not beat DETR` are others than DETR.

    could_pass = (relation in ("equals", "at_least", "at_most", "near")) != negate and (
        other.rows or other.is_line
    )
    if not could_pass or terms.includes_anchor or other.is_computed or frame.verdict or frame.is_one("row"):
        return found
    anchor = steps.steps_of(other.but(columns=other.columns or frame.columns), terms)
    return AllOf((found, Filter("in_rows" if by == "value" else "in", anchor, negate=True)))


def _shared_line(other: Frame, frame: Frame, terms: Terms) -> str | None:
    """The line in which each cell finds its own operand: `above the mean` in each of several columns."""
    is_a_column = other.columns and other.has_only("columns", "calculations") and not frame.is_one("row")
    if is_a_column or (other.per and other.per.axis == "row"):
        return "row"
    is_one_cell = other.tests and not (other.is_line or other.is_computed)
    if other.columns or is_one_cell or len(terms.lines(frame, "column")) == 1:
        return None
    require(
        frame.columns or frame.per or frame.kind != "row" or other.per, "it names no column that I can find"
    )
    return "column"


def _along(line: str, other: Frame, terms: Terms) -> Steps:
    inner = other.named(across(line), ()).but(per=None, kind="")
    reach = Along(line, terms.refs(other, across(line)))
    return (reach, *filters_of(inner, terms), *steps.outcome(inner.but(per=Per("each", axis=line)), terms))
