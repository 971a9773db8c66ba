"""Plans for yes/no questions."""

from dataclasses import replace

from ....table import Check, Compare, Condition, Filter, Plan, Steps
from ..meaning import EXISTS, MISSING, Comparison, Frame, Join, Not, Pick, Test, With, across, is_markup
from ..rules.frames import narrow, restrict
from .filters import condition
from .scope import settled
from .steps import steps_of
from .terms import Senseless, Terms, require


def verdict_plans(subject: Frame, test: Test, terms: Terms, key: str | None) -> list[Plan]:
    """With no determiner, `is the bold value above 40` gets a plan for any and for all. They must agree."""
    quantity = subject.determiner or ("all" if subject.listed_axis and not subject.either else None)
    require(not subject.is_blank or quantity or subject.kind, "it does not say which cell is meant")
    if isinstance(quantity, Comparison):  # `do at least two rows beat DETR`
        passing = narrow(subject.but(quantity=None), test)
        require(passing and not passing.per, "I cannot check that count")
        subject, test = (passing or subject).but(function="count"), quantity
    if subject.is_computed:
        return [Plan(_of_a_number(subject, test, terms), {key or "answer": "result"})]
    subject, test = _about_the_same_cells(subject, test, terms)
    if subject.rows and subject.columns and not (subject.plural or quantity or subject.per):
        terms.require_clear_names(subject, "row", "column")
    is_about_value = test in (MISSING, Not(MISSING)) or (test == EXISTS and subject.tests == (MISSING,))
    if is_about_value and subject.is_one("row") and key in (None, "missing"):
        key, test = "missing", EXISTS if test == EXISTS else MISSING
    answer = {key or _usual_key(subject, test): "result"}
    if lines := _of_whole_lines(subject, test, terms):
        start, passes, fails = lines
    else:
        cells = settled(subject.but(verdict=test))
        start = steps_of(cells, terms)
        if test == EXISTS:
            return [Plan((*start, Check("any", quantity == "none")), answer)]
        passes, fails = condition(test, cells, terms), condition(test, cells, terms, negate=True)
        if (
            isinstance(test, Pick)
            and (test.top or 1) == 1
            and test.by == "value"
            and not (quantity or subject.plural)
        ):
            return [Plan((*start, Check(terms.order(test, cells))), answer)]
    some = Plan((*start, passes, Check("any", quantity == "none")), answer)
    every = Plan((*start, fails, Check("any", negate=True)), answer)
    is_one = subject.is_bare and (subject.is_one_cell or (subject.is_one("row") and subject.kind == "label"))
    if quantity in ("any", "none") or subject.either or is_one:
        return [some]
    return [every] if quantity or subject.plural else [some, every]


def _of_a_number(subject: Frame, test: Test, terms: Terms) -> Steps:
    negate, comparison = (True, test.test) if isinstance(test, Not) else (False, test)
    if isinstance(comparison, Comparison) and comparison.operand:
        subject = settled(subject.but(columns=subject.columns or getattr(comparison.operand, "columns", ())))
        if isinstance(comparison.operand, str) and subject.function == "count":
            return (*steps_of(subject, terms), Compare(comparison.relation, comparison.operand, negate))
        match condition(comparison, subject.but(verdict=test), terms):
            case Filter(relation, argument) if relation != "in" and argument:
                return (*steps_of(subject, terms), Compare(relation, argument, negate))
    raise Senseless("I cannot check that of a number")


def _about_the_same_cells(subject: Frame, test: Test, terms: Terms) -> tuple[Frame, Test]:
    """The subject, in the column that the test names: `is DETR bold in AP` is about one cell."""
    inner = test.test if isinstance(test, Not) else test
    if isinstance(inner, Comparison) and isinstance(inner.operand, Frame) and not subject.columns:
        subject = subject.but(columns=inner.operand.columns)
    if isinstance(inner, With) and not (inner.frame.is_line or inner.frame.quantity or inner.frame.per):
        other = inner.frame
        cell = (
            restrict(subject.but(kind=""), other.but(tests=())) if test is inner and not other.pick else None
        )
        if cell and cell.is_one_cell and cell.is_bare and other.tests:
            return cell, other.tests[0] if len(other.tests) == 1 else Join("and", other.tests)
        if other.is_one("column") and not subject.columns and not (subject.is_line and not subject.is_bare):
            subject = subject.but(columns=other.columns)
    match inner:
        case With(Frame(pick=Pick() as pick, size=None) as other) if other.has_only(
            "pick", "columns"
        ) and other.columns in ((), subject.columns):
            return subject, Not(pick) if isinstance(test, Not) else pick
    is_a_row = subject.has_only("rows") and subject.is_one("row") and subject.kind == "row"
    if is_a_row and not subject.quantity and test != EXISTS and is_markup(test):
        terms.assumptions.append("no column is named, so the row's label was looked at")
        return subject.but(kind="label"), test
    return subject, test


def _of_whole_lines(subject: Frame, test: Test, terms: Terms) -> tuple[Steps, Condition, Condition] | None:
    """`Is DETR bold in every column` asks whether DETR is among the rows that are."""
    negate, inner = (True, test.test) if isinstance(test, Not) else (False, test)
    is_counted = isinstance(inner, With) and (
        inner.frame.per or inner.frame.quantity or len(inner.frame.columns) > 1
    )
    if not ((subject.per and not subject.pick) or (subject.is_line and is_counted)):
        return None
    whole = subject.but(kind=across(subject.per.axis) if subject.per else subject.kind, quantity=None)
    if not (lines := narrow(whole, inner)):
        raise Senseless("I cannot check that")
    passes = Filter(f"in_{whole.kind}s", steps_of(lines, terms), negate)
    named = whole.named(across(whole.kind), ()).but(per=None, tests=whole.line_tests)
    return steps_of(whole if whole.pick else named, terms), passes, replace(passes, negate=not negate)


def _usual_key(subject: Frame, test: Test) -> str:
    other = (
        test.frame
        if isinstance(test, With)
        else Frame(pick=test)
        if isinstance(test, Pick)
        else Frame(tests=(test,))
    )
    tests = [t for t in (*subject.tests, *other.tests) if t != EXISTS and t[0] != "equals"]
    if not (tests and is_markup(*tests)) or any(isinstance(t, Not) for t in tests):
        return "answer"
    return "consistent" if subject.pick or other.pick else "present"
