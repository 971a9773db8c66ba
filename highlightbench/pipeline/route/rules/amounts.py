"""Numbers that are worked out: counts, sums, differences, ratios and ranks."""

from ..meaning import (
    CORRECT,
    ORDER_OF,
    Comparison,
    Frame,
    Operand,
    Per,
    Pick,
    Test,
    With,
    comparisons,
    is_markup,
    is_open,
    left_out_by,
)
from .frames import narrow, restrict
from .nouns import pair, predicate


def operand(frame: Frame) -> Frame | None:
    """A phrase that can stand for one number."""
    if frame.asked or frame.verdict or frame.moves or frame.is_blank or frame.refers == "it":
        return None
    if isinstance(frame.determiner, Pick | Comparison) or (frame.function == "count" and not frame.tests):
        return None
    if (frame.per and frame.per.quantity != "own" and not frame.function) or (
        len(frame.columns) > 1 and not frame.rows
    ):
        return None
    if frame.is_line and frame.is_one("row") and frame.tests:
        return None
    compared = comparisons(*frame.tests)
    if not frame.columns:
        is_named = frame.kind or frame.rows or frame.function or is_markup(*frame.tests)
        return (
            frame
            if is_named and not any(c.relation == "equals" and isinstance(c.operand, str) for c in compared)
            else None
        )
    return None if compared and not (frame.is_line or frame.pick or frame.function or frame.rows) else frame


def apply(frame: Frame | None, function: str) -> Frame | None:
    frame = frame or Frame()
    # `What does the bold mean?` and `which rows ... in total` ask for no sum.
    is_another_question = (
        frame.asked and (frame.kind or frame.also or function == "mean") and function != "difference"
    )
    function = "mean" if function == "average" else function
    is_of_each = (
        frame.determiner in ("each", "every") and frame.is_line and all(map(left_out_by, frame.tests))
    )
    if is_of_each and frame.has_only("rows", "columns", "tests") and function != "count":
        return restrict(
            Frame(tests=frame.tests, function=function), frame.but(tests=())
        )  # `the mean of each column`
    return None if frame.is_computed or frame.moves or is_another_question else frame.but(function=function)


def in_total(amount: Frame, function: str) -> Frame | None:
    """`How much ... in total` is a sum."""
    total = (
        {"sum": "sum", "count": "count", "amount": "sum"}.get(amount.function or "")
        if function == "sum"
        else ""
    )
    return amount.but(function=total) if total else None


def distinct(counted: Frame | str, function: str) -> Frame | None:
    if function != "count":
        return None
    if isinstance(counted, str):
        return Frame(function=f"count_distinct {counted}")
    return apply(counted, "count" if counted.is_line else "count_distinct")


def scope(amount: Frame | None, place: Frame) -> Frame | None:
    if amount is None or place.asked or (amount.asked and place.is_line):
        is_what = place.is_blank and not (place.kind or place.also)
        return amount.but(asked="which") if amount and is_what else None
    is_named = amount.calculations and amount.is_one("row")
    return None if (is_named and not place.is_bare) or place.refers == "other" else restrict(amount, place)


def scope_before(amount: Frame, place: Frame) -> Frame | None:
    return (
        scope(amount, place)
        if place.is_bare and not (place.is_blank and place.is_line and place.plural)
        else None
    )


def lead(left: Operand, right: Operand) -> Frame | None:
    return how_much("distance", "distance", left, right)


def counted_lines(said: Frame, function: str, lines: Frame) -> Frame | None:
    counted = narrow(lines, With(said)) if function == "count" and lines.is_line else None
    return counted and apply(counted, function)


def gap_of(place: Frame, both: Frame) -> Frame | None:
    return scope(apply(both, "difference"), place)


def measured(amount: Frame | None, test: Pick | Comparison) -> Frame | None:
    """`the highest mean`: a function of each line's cells, once it is known which lines."""
    if (
        amount is None
        or amount.quantity
        or amount.asked
        or test == CORRECT
        or (isinstance(test, Pick) and test.sorts)
    ):
        return None
    if amount.calculations:
        are_columns = all(
            isinstance(other, str) or other.has_only("columns") for _, other in amount.calculations
        )
        is_of_columns = are_columns and amount.columns and amount.has_only("columns", "calculations")
        return amount.but(calculations=(), quantity=Per(test, amount.calculations)) if is_of_columns else None
    is_count = amount.function == "count"
    if not amount.function or amount.kind == "row" or (is_open(test) and not is_count):
        return None
    if is_count and not (amount.tests or amount.is_line):
        return None
    return amount.but(function=None, quantity=Per(test, amount.function))


def most(frame: Frame, word: str, function: str) -> Frame | None:
    return measured(apply(frame, function), Comparison(word) if word in ORDER_OF else Pick(word))


def calculate(left: Operand | None, operator: str, right: Operand) -> Frame | None:
    if not isinstance(left, Frame):
        return (
            calculate(right, operator, left)
            if left and operator in ("times", "plus") and isinstance(right, Frame)
            else None
        )
    if isinstance(right, Frame):
        are_crossed = (
            left.is_bare
            and right.is_bare
            and not ((left.rows and right.rows) or (left.columns and right.columns))
        )
        is_a_number = right.kind or right.rows or right.columns or right.pick or right.function
        if are_crossed or not is_a_number or (operator == "distance" and pair(left, right)):
            return None
        left = _filled_in(left, right)
    return left.but(calculations=(*left.calculations, (operator, right)))


def _filled_in(frame: Frame, other: Frame) -> Frame:
    """In `the best and the worst model on AP`, the first is a model on AP too."""
    return (
        other.but(pick=frame.pick, size=None) if frame.pick and other.pick and not frame.is_scoped else frame
    )


def gap_in(column: Frame, first: Operand, second: Operand) -> Frame | None:
    if isinstance(first, str) or isinstance(second, str):
        return None
    rows = (_filled_in(first, second), _filled_in(second, first))
    one, other = (restrict(column, row) if row.kind == "row" and row.columns else None for row in rows)
    return other and calculate(one, "distance", other)


def combine(left: Operand, function: str, right: Operand) -> Frame | None:
    if isinstance(left, str) or isinstance(right, str) or left.plural or right.plural or pair(left, right):
        return None
    total = calculate(left, "plus", right)
    return (
        total
        if function == "sum"
        else calculate(total, "divided_by", "2")
        if function in ("mean", "average")
        else None
    )


def ratio(left: Operand, operator: str, right: Operand) -> Frame | None:
    """A change is from the first to the second."""
    return (
        calculate(right, operator, left) if operator == "percent_change" else calculate(left, operator, right)
    )


def operate(operator: str, first: Operand, second: Operand | None = None) -> Frame | None:
    if second is None:
        return Frame(calculations=((operator, first),))
    return calculate(second, operator, first) if operator == "minus" else calculate(first, operator, second)


def factor(number: str, operator: str) -> str | None:
    return number if operator == "times" else None


def scaled(operand: Operand, times: str, comparison: Comparison | None) -> Frame | None:
    return None if comparison and comparison.relation != "at_least" else calculate(operand, "times", times)


def how_much(unit: str, wanted: str, left: Operand, right: Operand) -> Frame | None:
    """`how far is DETR from Ours`, `DETR is how many times Ours`"""
    operator = {"ratio": "divided_by", "share": "percent_of"}.get(unit, unit)
    both = pair(left, right) if unit == "distance" else None
    return None if unit != wanted else apply(both, "difference") if both else calculate(left, operator, right)


def excess(frame: Frame, unit: str) -> Frame | None:
    """`how much higher is DETR than Ours` holds only if DETR is higher."""
    compared = [test for test in frame.tests if isinstance(test, Comparison) and test.relation in ORDER_OF]
    if len(compared) != 1 or compared[0].margin or frame.is_computed or unit == "share":
        return None
    if (other := compared[0].operand) is None:
        return frame.but(also=frozenset({"difference"})) if unit == "distance" else None
    if (frame.plural and not frame.is_one("row")) or (unit == "ratio" and compared[0].relation != "above"):
        return None
    steps = {"distance": ["distance"], "percent": ["distance", "percent_of"], "ratio": ["divided_by"]}[unit]
    return frame.but(calculations=tuple((step, other) for step in steps))


def share(whole: Frame, test: Test, how: str) -> Frame | None:
    part = predicate(whole, test) if whole.plural and not (whole.pick or whole.asked) else None
    if part is None:
        return None
    counted = whole.but(function="count", columns=whole.columns if whole.is_line else part.columns)
    return part.but(function="count", calculations=((how, counted),))


def part_of(total: Frame, part: Frame, how: str) -> Frame | None:
    fits = total.function == "sum" and part.is_bare and part.rows
    own = restrict(total.but(function=None if part.is_one("row") else "sum"), part) if fits else None
    return own and own.but(calculations=((how, total),))


def place(subject: Frame, column: Frame | None) -> Frame | None:
    """`Where does the fastest model rank on AP?`"""
    subject = subject.but(also=frozenset(), asked="")
    if subject.is_one("row") and not subject.tests:
        ranked = restrict(column, subject) if column else subject
    else:
        is_one_row = subject.kind == "row" and not (subject.plural or subject.is_bare)
        ranked = restrict(column, subject) if is_one_row and column and column.columns else None
    return ranked and apply(ranked.but(kind=""), "place")
