"""The functions that grammar.txt names. Each makes a phrase's meaning from its parts', or gives None."""

from typing import Any

from .frames import is_markup, locate, narrow, restrict
from .meaning import MISSING, Comparison, Frame, Join, Mark, Not, Per, Pick, Test, With

Operand = str | Frame
_OPPOSITES = {"above": "below", "at_least": "at_most", "better": "worse", "equals": "equals"}
_OPPOSITES |= {second: first for first, second in _OPPOSITES.items()}
ORDER_OF = {"above": "largest", "below": "smallest", "better": "best", "worse": "worst"}
AROUND = ("up", "down", "left", "right")
EXISTS = Join("and", ())


def same(meaning: Any) -> Any:
    return meaning


# Markups


def blend(first: Mark, second: Mark) -> Mark | None:
    kinds = first.kinds & second.kinds
    agrees = not (first.value and second.value) or first.value == second.value
    return Mark(kinds, first.value or second.value) if kinds and agrees else None


def as_text(mark: Mark) -> Mark | None:
    return blend(mark, Mark(frozenset({"color", "bold", "underline"}))) if len(mark.kinds) < 3 else None


def pointing(mark: Mark, direction: str | None = None) -> Mark | None:
    return (
        blend(mark, Mark(frozenset({"arrow"}), direction))
        if direction in (None, "up", "down") and len(mark.kinds) == 1
        else None
    )


def underline(side: str) -> Mark | None:
    return Mark(frozenset({"underline"})) if side == "down" else None


def missing() -> Mark:
    return MISSING


# Comparisons and orders


def or_equal(first: Comparison, second: Comparison) -> Comparison | None:
    relation = {("above", "equals"): "at_least", ("below", "equals"): "at_most"}
    found = relation.get(tuple(sorted((first.relation, second.relation))))  # type: ignore[arg-type]
    return Comparison(found) if found else None


def graded(order: Comparison | Pick, grade: str) -> Comparison | Pick | None:
    is_same = isinstance(order, Comparison) and order.relation == "equals"
    return order._replace(by=grade) if is_same or order.by in ("grade", grade) else None


def by_margin(test: Test, margin: str | Comparison) -> Test | None:
    if isinstance(test, With) and len(test.frame.tests) == 1:
        return (inner := by_margin(test.frame.tests[0], margin)) and With(test.frame.but(tests=(inner,)))
    margin = Comparison("equals", operand=margin) if isinstance(margin, str) else margin
    fits = isinstance(test, Comparison) and test.relation in ORDER_OF and not test.margin
    return (
        test._replace(margin=margin)
        if fits and isinstance(margin, Comparison) and "%" not in str(margin.operand)
        else None
    )  # type: ignore[call-arg]


def within(distance: str, operand: Operand) -> Test | None:
    return (
        None
        if "%" in distance
        else complete(Comparison("near", margin=Comparison("at_most", operand=distance)), operand)
    )


def complete(test: Test, operand: Operand) -> Test | None:
    """The test, with the operand in each comparison that lacks one. None if there is no such comparison."""
    match test:
        case Comparison(operand=None) if (
            isinstance(operand, Frame) and operand.kind == "row" and operand.is_bare and operand.columns
        ):
            # In `beats DETR on AP`, the column holds for both sides.
            return None
        case Comparison(by="value", operand=None) if isinstance(operand, Frame) and any(
            map(_is_open, operand.tests)
        ):
            return None
        case Comparison(operand=None):
            return test._replace(operand=operand)
        case Not(inner):
            return (filled := complete(inner, operand)) and Not(filled)
        case Join(word, tests):
            filled_all = tuple(complete(inner, operand) or inner for inner in tests)
            return Join(word, filled_all) if filled_all != tests else None
        case With(frame, how):
            return (whole := complete_in(frame, operand)) and With(whole, how)
        case _:
            return None


def complete_in(frame: Frame, operand: Operand) -> Frame | None:
    if (
        frame.quantity
        and isinstance(counted := frame.quantity.quantity, Comparison)
        and counted.operand is None
    ):
        return frame.but(quantity=frame.quantity._replace(quantity=counted._replace(operand=operand)))
    tests = complete(Join("and", frame.tests), operand)
    return frame.but(tests=tests.tests) if isinstance(tests, Join) else None


def compared(comparison: Comparison, operand: Operand) -> Test | None:
    """With no `than`, `under the AP column` and `over all rows` compare nothing."""
    is_place = isinstance(operand, Frame) and (
        operand.plural
        and not operand.rows
        and not operand.function
        or operand.is_bare
        and not operand.rows
        and not operand.refers
        or MISSING in operand.tests
        or (
            comparison.is_spatial
            and any(len(name) > 1 for name in operand.rows)
            and not operand.function
            and not operand.pick
        )
    )
    return None if is_place else complete(comparison, operand)


def bounded(number: Operand, bound: str) -> Test:
    comparison = Comparison(bound.removeprefix("not_"), operand=number)
    return Not(comparison) if bound.startswith("not_") else comparison


def reversed_(comparison: Comparison, operand: Operand) -> Test | None:
    opposite = comparison._replace(relation=_OPPOSITES[comparison.relation])
    return (
        complete(opposite, operand)
        if isinstance(operand, Frame) and not operand.is_blank and (operand.is_line or operand.rows)
        else None
    )


def not_reversed(comparison: Comparison, operand: Operand) -> Test | None:
    return None if comparison.relation == "equals" else negate(reversed_(comparison, operand))


def asking_operand(asked: Frame, comparison: Comparison, subject: Frame, place: Frame | None) -> Frame | None:
    test = complete(comparison, subject) if asked.asked and subject.is_bare else None
    test = placed(test, place) if place else test
    return test and narrow(asked, test)


def reversed_at(comparison: Comparison, operand: Operand, place: Frame) -> Test | None:
    return placed(reversed_(comparison, operand), place)


def over_a(comparison: Comparison, column: Frame, number: str) -> Test | None:
    return placed(complete(comparison, number), column)


def scaled(operand: Operand, operator: str, factor: str, comparison: Comparison) -> Frame | None:
    return (
        calculate(operand, operator, factor)
        if operator == "times" and comparison.relation == "at_least"
        else None
    )


def between(low: Operand, high: Operand, exclusive: object = None) -> Test | None:
    above, below = ("above", "below") if exclusive is not None else ("at_least", "at_most")
    if isinstance(low, str) and isinstance(high, str):
        return Join("and", (Comparison(above, operand=low), Comparison(below, operand=high)))
    if isinstance(low, Frame) and isinstance(high, Frame) and low.rows and high.rows:
        ways = ((low, high), (high, low))
        return Join(
            "or",
            tuple(
                Join("and", (Comparison("above", operand=a), Comparison("below", operand=b))) for a, b in ways
            ),
        )
    return None


def equal(number: str) -> Comparison:
    return Comparison("equals", operand=number)


def nth(pick: Pick | str, place: str) -> Pick | None:
    pick = Pick(pick) if isinstance(pick, str) else pick
    return None if pick.top or pick.sorts else pick._replace(top=int(place), start=int(place))


def top(pick: Pick, count: str) -> Pick | None:
    return pick._replace(top=int(count)) if count.isdecimal() and int(count) > 1 and not pick.top else None


def first(place: str, count: str) -> Pick | None:
    return top(Pick("top"), count) if place == "1" else None


def beyond_all(comparison: Comparison) -> Pick | None:
    return Pick(ORDER_OF[comparison.relation], comparison.by) if comparison.relation in ORDER_OF else None


def sorting(pick: Pick | str | None = None, place: str | None = None) -> Pick | None:
    pick = pick if isinstance(pick, Pick) else Pick(pick)
    return (
        pick._replace(sorts=True)
        if place in ("1", None) and not pick.start and (pick.order or place is None)
        else None
    )


def sorting_by(grade: str) -> Pick:
    return Pick(by=grade, sorts=True)


def from_to(start: Pick, end: Pick) -> Pick | None:
    return sorting(start) if start.order and end.order and start.order != end.order else None


def near(order: str, operand: Operand) -> Pick:
    return Pick(order, near=operand)


def correct() -> Pick:
    return Pick("correct")


# Conditions


def negate(test: Test | None) -> Test | None:
    match test:
        case None | Pick(sorts=True) | Join("and", _) | With(Frame(is_bare=True)) if not _is_range(test):
            return None
        case Not(inner):
            return inner
        case With(Frame(rows=(), columns=(), tests=(), pick=Pick() as pick, per=None)):
            return negate(pick)
    assert test is not None
    return Not(test)


def _is_range(test: Test | None) -> bool:
    return isinstance(test, Join) and all(isinstance(inner, Comparison) for inner in test.tests)


def having(frame: Frame) -> Test | None:
    if frame.is_bare and not (
        frame.quantity and (frame.columns or frame.rows or (frame.kind and frame.quantity != Per("any")))
    ):
        return None
    if (
        frame.pick
        and not any(frame[:3])
        and not (frame.kind or frame.size or frame.per or frame.asked or frame.is_computed)
    ):
        return frame.pick  # `the column's best`
    if (
        frame.kind == "column"
        or frame.also
        or not (
            frame.kind
            or frame.rows
            or frame.columns
            or frame.quantity
            or isinstance(frame.tests[:1] and frame.tests[0], Mark)
            or frame.plural
        )
    ):
        return None
    return None if frame.asked or frame.moves or frame.is_computed else With(frame)


def lacking(frame: Frame) -> Test | None:
    if frame.is_bare and not frame.rows:
        if frame.columns:
            return With(frame.but(tests=(MISSING,), quantity=None, kind=None))
        return None if frame.is_line else MISSING
    if frame.is_line and frame.is_bare:
        return leave_out(frame)
    return (
        None
        if frame.asked or frame.moves
        else negate(With(frame.but(quantity=None) if frame.quantity == Per("any") else frame))
    )


def other_than(frame: Frame) -> Test | None:
    return leave_out(frame) if frame.is_bare and frame.rows and not frame.columns else None


def leave_out(frame: Frame) -> Test | None:
    if (
        frame.asked
        or frame.moves
        or frame.is_computed
        or (frame.is_blank and frame.kind not in ("header", "label"))
    ):
        return None
    return Not(With(frame.but(quantity=None), "except"))


def left_out(frame: Frame) -> Test | None:
    return None if frame.columns and frame.is_bare else leave_out(frame)


def placed(test: Test | None, place: Frame) -> Test | None:
    """`bold in AP`"""
    if (
        test is None
        or not place.is_bare
        or place.asked
        or not (place.columns or place.quantity)
        or place.rows
    ):
        return None
    if isinstance(test, Pick) and place.quantity == Per("own") and place.kind == "column":
        return test  # `the largest of its column`
    if isinstance(test, Not):
        return (inner := placed(test.test, place)) and Not(inner)
    if isinstance(test, Join) and any(isinstance(inner, With) for inner in test.tests):
        return (
            located
            if (located := locate(test, place)) != test and all(isinstance(t, With) for t in test.tests)
            else None
        )
    parts = test.tests if isinstance(test, Join) else (test,)
    if any(isinstance(part, With) or _names_its_place(part) is None for part in parts):
        return None
    frame = restrict(narrow(Frame(), test), place)
    return frame and With(frame)


def join(word: str, first: Test, second: Test) -> Test | None:
    """In `bold and above 40 in AP`, the column holds for both."""
    if {_names_its_place(first), _names_its_place(second)} == {True, False}:
        return None
    return join_freely(word, first, second)


def _names_its_place(test: Test) -> bool | None:
    match test:
        case Not(inner) | Join(_, [inner, *_]):
            return _names_its_place(inner)
        case With(frame, how):
            return None if how == "except" else True
        case Comparison(operand=Frame(columns=columns)) if columns:
            return None
    return False


def join_freely(word: str, first: Test, second: Test) -> Test | None:
    """`beats DETR on AP but loses on AR` compares with DETR twice."""
    if isinstance(first, Pick) and isinstance(second, Pick) and not (first.sorts or second.sorts):
        return None
    if first == second or (word == "or" and second == Not(first)):
        return first  # `bold or not bold`
    if (operand := _operand_in(first)) is not None:
        second = complete(second, operand) or second
    parts = (
        inner
        for test in (first, second)
        for inner in (test.tests if isinstance(test, Join) and test.word == word else (test,))
    )
    return Join(word, tuple(parts))


def _operand_in(test: Test) -> Operand | None:
    match test:
        case Comparison(operand=operand):
            return operand
        case Not(inner) | With(Frame(tests=[inner])):
            return _operand_in(inner)
    return None


def extend(first: Test, others: Test) -> Test | None:
    return join(others.word, first, others) if isinstance(others, Join) else None


def both(test: Test) -> Test | None:
    return test if isinstance(test, Join) else None


def neither(first: Test, second: Test) -> Test | None:
    return join("and", Not(first), Not(second))


def but_not(test: Test, other: Frame) -> Test | None:
    """The same test, denied of another column or against another row."""
    match test:
        case With(frame) if other.is_bare and other.columns and frame.columns and not other.rows:
            return Join("and", (test, Not(With(frame.but(columns=other.columns, either=other.either)))))
        case Comparison(operand=Frame(is_bare=True)) if other.is_bare and other.rows and not other.columns:
            return Join("and", (test, Not(test._replace(operand=other))))
    return None


# Cells, rows and columns


def asking(word: str) -> Frame:
    return Frame(asked=word or "which")


def someone() -> Frame:
    return Frame(asked="which", kind="row")


def where() -> Frame:
    return Frame(asked="which", also=frozenset({"row", "column"}))


def referring(how: str) -> Frame:
    return Frame(refers=how)


def as_column(frame: Frame) -> Frame | None:
    return frame.but(kind="column") if frame.asked and frame.kind == "header" and frame.is_blank else None


def row_of(frame: Frame, how: str) -> Frame | None:
    return narrow(Frame(kind="row"), With(frame)) if how == "row" else None


def found_at(noun: Frame, place: Frame) -> Frame | None:
    return restrict(noun, place) if place.moves and noun.is_blank else None


def of_the_one(column: Frame, one: Frame) -> Frame | None:
    fits = column.is_bare and column.columns and one.size == 1 and not (one.kind or one.columns or one.pick)
    return restrict(column, one.but(kind="row")) if fits and one.tests else None


def from_one_to_other(start: Frame, end: Frame) -> Frame | None:
    pick = start.pick and end.pick and start.columns == end.columns and from_to(start.pick, end.pick)
    return start.but(pick=pick) if pick else None


def in_row_of(frame: Frame, other: Frame) -> Frame | None:
    row = other if other.kind == "row" else row_of(other, "row")
    return row and restrict(frame, row)


def described(test: Test) -> Frame | None:
    return None if isinstance(test, With) and test.frame.is_line else narrow(Frame(), test)


def qualify(frame: Frame, test: Test) -> Frame | None:
    """A test that stands before its noun."""
    is_count = isinstance(test, Comparison) and test.operand == "1" and test.relation == "equals"
    is_a_clause = any(
        isinstance(t, Comparison)
        and isinstance(t.operand, Frame)
        and (t is not test or not t.operand.function)
        for t in (test.tests if isinstance(test, Join) else (test,))
    )
    if isinstance(test, Pick) and frame.kind in ("label", "header") and not test.sorts:
        return None
    if (
        frame.asked
        or frame.quantity
        or (frame.size and not frame.is_blank)
        or _has_with(test)
        or is_count
        or is_a_clause
    ):
        return None
    if isinstance(test, Pick) and frame.pick and (frame.pick.top or 1) > 1 and not test.sorts:
        return restrict(Frame(pick=test), frame)  # `the cheapest of the top 3`
    narrowed = narrow(frame.but(tests=()), test)
    return narrowed and narrowed.but(tests=tuple(dict.fromkeys((*narrowed.tests, *frame.tests))))


def _has_with(test: Test) -> bool:
    inner = test.tests if isinstance(test, Join) else test if isinstance(test, Not) else ()
    return isinstance(test, With) or any(map(_has_with, inner))


def adjoin(frame: Frame, test: Test) -> Frame | None:
    """A test that follows with no link. `AP above 40 in AR` makes no sense."""
    is_elsewhere = not frame.is_line and (
        frame.columns and _has_with(test) and _names_its_place(test) is not None
    )
    return None if is_elsewhere else narrow(frame, test)


def predicate(subject: Frame, test: Test) -> Frame | None:
    """What the main verb says holds after the subject's pick: `which of the top 3 are bold`."""
    if subject.pick and subject.pick.order and not (isinstance(test, Pick) and test.sorts):
        if (subject.pick.top or subject.size or 1) > 1 and not subject.pick.start:
            picked = subject.but(asked=None, also=frozenset())
            columns = () if _has_with(test) else subject.columns
            kind = subject.kind or ("row" if _has_with(test) else None)
            after = Frame(
                columns=columns, tests=(With(picked, "after"),), kind=kind, asked=subject.asked, plural=True
            )
            if (
                isinstance(test, With)
                and len(test.frame.tests) == 1
                and _is_open(compared := test.frame.tests[0])
            ):
                test = With(test.frame.but(tests=(), pick=beyond_all(compared)))  # type: ignore[arg-type]
            return narrow(after, test)
        if subject.asked:
            return None
    return narrow(subject, test)


def compound(first: Frame, second: Frame) -> Frame | None:
    """Two phrases with no link between them, or only `'s`."""
    if first.asked and first.is_blank and first.kind is None:
        return None if second.asked else second.but(asked=first.asked, also=first.also | second.also)
    if (
        first.is_bare
        and not first.is_blank
        and not first.is_line
        and second.is_line
        and second.tests
        and not second.columns
    ):
        return restrict(second, first)  # `AP bold rows`
    if first.refers == "row" and first.is_blank and second.tests:
        return None
    if first.quantity and first.is_line and first.is_blank and not second.is_line:
        return restrict(second, first)  # `each column's best value`
    if second.asked or second.quantity or (second.size and not second.is_blank):
        return restrict(second, first) if first.is_bare or second.asked else None
    if second.is_blank and not second.refers and second.kind == "label" and first.kind == "column":
        return None
    if second.is_blank and not second.refers:
        return _named_by(second, first)
    if (
        first.is_blank
        and second.is_bare
        and _axis_of(second) in (first.kind, "row" if first.kind in ("group", "label") else "")
    ):
        return _named_by(first, second)
    if first.is_line and not first.asked and not second.is_line:
        return None if first.plural and not second.is_bare else restrict(second, first)
    if first.is_line and not second.is_line and not second.is_bare:
        return narrow(first, With(second))
    return restrict(first, second) if first.is_bare or second.is_bare else None


def _axis_of(frame: Frame) -> str | None:
    return (
        None if frame.rows and frame.columns else "row" if frame.rows else "column" if frame.columns else None
    )


def _named_by(noun: Frame, frame: Frame) -> Frame | None:
    """`the DETR row`, `column AP`, `bold cells`"""
    if frame.asked and frame.is_line and noun.kind == "value":
        return frame
    kind = noun.kind or frame.kind or ("row" if noun.size == 1 and frame.columns and frame.pick else None)
    if frame.is_bare and _axis_of(frame) == "row" and kind == "group":
        kind = "row"
    elif (
        frame.is_bare
        and kind == "column"
        and _axis_of(frame) == kind
        and not (noun.plural or frame.asked or noun.asked)
    ):
        kind = None
    elif frame.is_line and not frame.is_bare and kind != frame.kind:
        return restrict(noun, frame)
    elif frame.rows and frame.columns and frame.is_bare and noun.is_line:
        return None
    return frame.but(
        kind=kind,
        plural=noun.plural,
        asked=frame.asked or noun.asked,
        quantity=frame.quantity or noun.quantity,
        refers=frame.refers or noun.refers,
        size=frame.size or noun.size,
    )


def linked(first: Frame, second: Frame) -> Frame | None:
    """Two phrases with a verb or `with` between them, where the second is no condition."""
    if first.asked and first.is_blank and first.kind is None:
        return compound(first, second)
    if second.is_blank and not second.asked and not second.quantity and second.is_line and not first.asked:
        return None
    if second.is_bare or (not first.is_line and second.is_line) or (first.asked and second.moves):
        return compound(first, second) if first.is_line and not first.asked else restrict(first, second)
    return restrict(first, second) if first.is_blank and first.asked and first.kind == second.kind else None


def owning(first: Frame, second: Frame) -> Frame | None:
    """`What has 50.7 above it` is not what is above 50.7."""
    return None if second.moves else linked(first, second)


def coordinate(first: Frame, second: Frame, word: str) -> Frame | None:
    """`DETR and Ours`, `its row and its value`, `the bold cells and the red cells`"""
    if second.asked or first.is_computed or second.is_computed or first.moves or second.moves:
        return None
    if second.is_blank:
        kinds = {first.kind, second.kind} & {"row", "column", "value"}
        return first.but(also=first.also | kinds) if len(kinds) == 2 and word == "and" else None
    if first.is_bare and second.is_bare and not (first.is_blank or first.asked):
        if _axis_of(first) and _axis_of(second) and _axis_of(first) != _axis_of(second):
            return None if word == "or" else restrict(first.but(kind=None), second)
        return pair(first, second, word)
    if (
        first.kind == second.kind
        and first.kind
        and first.tests
        and second.tests
        and not (first.pick or second.pick or first.asked)
    ):
        if first.plural and second.plural and bool(first.columns) == bool(second.columns):
            return Frame(tests=(Join("or", (With(first), With(second))),), kind=first.kind, plural=True)
    return None


def pair(first: Frame, second: Frame, word: str | None = None) -> Frame | None:
    """Names of one axis, which may share a name on the other."""
    if not (first.is_bare and second.is_bare) or first.asked or second.asked or second.quantity:
        return None
    for axis, other in (("rows", "columns"), ("columns", "rows")):
        mine, theirs = getattr(first, axis), getattr(second, axis)
        shared = {getattr(first, other), getattr(second, other)} - {()}
        if mine and theirs and not any(a & b for a in mine for b in theirs) and len(shared) < 2:
            names = {axis: mine + theirs, other: shared.pop() if shared else ()}
            return first.but(**names, either=word == "or" or second.either, plural=True)
    return None


def several(frame: Frame) -> Frame | None:
    return frame if len(frame.rows) > 1 or len(frame.columns) > 1 else None


def versus(first: Frame, second: Frame) -> Frame | None:
    both = pair(first, second)
    return both and both.but(also=frozenset({"difference"}))


def none_of(first: Frame, second: Frame) -> Frame | None:
    both = pair(first, second)
    return both and both.but(quantity=Per("none"), kind=_axis_of(both))


def quantify(frame: Frame, quantity: str | Comparison) -> Frame | None:
    if (
        frame.asked
        or (frame.tests and not (frame.kind or frame.plural or frame.columns) and quantity != "any")
        or (frame.quantity and quantity != "any")
        or not isinstance(quantity, str | Comparison)
    ):
        return None
    if quantity == "each" and frame.is_one("column") and frame.is_bare and not frame.kind:
        return None  # `AP per ms`
    if quantity == "none" and not (frame.is_line and frame.is_blank):
        return None
    if isinstance(quantity, Comparison):
        is_countable = str(quantity.operand).isdecimal() and quantity.relation not in ("better", "worse")
        if not is_countable or not (frame.kind or frame.tests):
            return None
        if (quantity.relation, quantity.operand) == ("at_least", "1"):
            quantity = "any"
    return frame.but(quantity=frame.quantity or Per(quantity))


def sized(frame: Frame, number: str) -> Frame | None:
    if (
        not number.isdecimal()
        or not int(number)
        or frame.size
        or frame.asked
        or frame.quantity
        or frame.moves
    ):
        return None
    if frame.is_line and frame.is_blank and frame.kind == "column" and number != "1":
        return frame.but(size=int(number))
    is_fit = frame.plural or frame.pick or number == "1" or frame.is_blank
    return frame.but(size=int(number)) if is_fit else None


def picks(frame: Frame, number: str) -> Frame | None:
    return sized(frame, number) if frame.pick and not frame.kind and number != "1" else None


def most(frame: Frame, word: str) -> Frame | None:
    counted = apply(frame, "count")
    return counted and measured(counted, Comparison(word) if word in ORDER_OF else Pick(word))


def sort(frame: Frame) -> Frame | None:
    return None if frame.asked else narrow(frame, Pick(sorts=True))


def measured(amount: Frame, test: Pick | Comparison) -> Frame | None:
    """`the most bold cells`: a function of each line's cells, once it is known which lines."""
    is_of_columns = amount.columns and not (amount.rows or amount.tests or amount.pick or amount.function)
    if (
        is_of_columns
        and amount.calculations
        and all(isinstance(o, str) or (o.is_bare and not o.rows) for _, o in amount.calculations)
    ):
        return amount.but(calculations=(), quantity=Per(test, amount.calculations))
    if (
        amount.function == "count"
        and not amount.tests
        and not amount.is_line
        or not amount.function
        or amount.calculations
        or amount.quantity
        or amount.asked
        or amount.is_line
        and amount.kind == "row"
        and amount.rows
    ):
        return None
    if (
        isinstance(test, Pick)
        and (test.sorts or test.order == "correct")
        or _is_open(test)
        and amount.function != "count"
    ):
        return None
    return amount.but(function=None, quantity=Per(test, amount.function))


# Steps across the table

Move = tuple[tuple[tuple[str, ...], int | None], ...]


def move(direction: str, count: str | None = None, unit: Frame | str | None = None) -> Move | None:
    along = "row" if direction in ("up", "down") else "column"
    if isinstance(unit, Frame) and unit.is_line and unit.kind != along:
        return None
    if count and not (count.isdecimal() and int(count)):
        return None
    return (((direction,), int(count) if count else None),)


def move_by(comparison: Comparison, count: str, unit: Frame | str) -> Move | None:
    direction = {"above": "up", "below": "down"}.get(comparison.relation)
    return move(direction, count, unit) if direction and comparison.by == "value" else None


def counted_off(way: Move, function: str) -> Move | None:
    return way if function == "count" and way[0][1] else None


def around(count: str | None) -> Move | None:
    return ((AROUND, None),) if count in (None, "4") else None


def moves(first: Move, second: Move, narrows: bool = False) -> Move | None:
    """Steps that are counted follow each other, and bare directions are asked for side by side."""
    (directions, steps), (more, further) = first[-1], second[0]
    if AROUND in (directions, more) or directions == more:
        narrower = more if directions == AROUND else directions
        narrower = AROUND if AROUND in (directions, more) and (len(narrower) > 1 or not narrows) else narrower
        return None if steps and further else (*first[:-1], (narrower, steps or further), *second[1:])
    if further is None and (steps is None or (steps == 1 and len(more) > 1)):
        return (*first[:-1], (tuple(way for way in AROUND if way in directions + more), None), *second[1:])
    return first + second


def one_move(first: Move, second: Move) -> Move | None:
    is_list = first[-1][1] is None and second[0][1] is None and first[-1][0] != second[0][0]
    if first[-1][1] is None and second[0][1] and first[-1][0] not in (AROUND, second[0][0]):
        return None
    return (
        None
        if is_list and AROUND not in (first[-1][0], second[0][0]) and len(first[-1][0] + second[0][0]) < 3
        else moves(first, second, narrows=True)
    )


def moved(anchor: Frame, way: Move) -> Frame | None:
    if (
        (anchor.is_line and anchor.is_blank)
        or anchor.is_computed
        or anchor.quantity
        and anchor.quantity.quantity != "any"
    ):
        return None
    if (anchor.asked and not anchor.is_blank) or (
        anchor.is_bare
        and (anchor.columns or anchor.rows)
        and not (anchor.is_one("row") or anchor.columns and anchor.rows)
    ):
        return None
    whole = moves(anchor.moves, way, narrows=True) if anchor.moves else way
    return whole and anchor.but(
        moves=whole,
        kind=anchor.kind if anchor.is_blank and len(way[0][0]) == 1 else None,
        plural=False,
        size=None,
    )


def moved_from_value(number: str, way: Move) -> Frame | None:
    return moved(Frame(tests=(equal(number),)), way)


def moved_from_there(way: Move) -> Frame:
    return Frame(moves=way)


# Arithmetic


def operand(frame: Frame) -> Frame | None:
    is_named_and_narrowed = frame.is_line and frame.is_one("row") and frame.tests
    is_a_condition = not (frame.kind or frame.rows or frame.columns or frame.function) and not all(
        map(is_markup, frame.tests)
    )
    is_a_condition |= (
        any(
            isinstance(t, Comparison) and t.relation == "equals" and isinstance(t.operand, str)
            for t in frame.tests
        )
        and not frame.columns
    )
    if frame.moves or is_a_condition or (frame.per and frame.per.quantity != "own" and not frame.function):
        return None
    if (
        frame.function == "count"
        and not frame.tests
        or frame.asked
        or frame.verdict
        or frame.is_blank
        or is_named_and_narrowed
        or frame.refers == "it"
    ):
        return None
    return frame if not frame.quantity or isinstance(frame.quantity.quantity, str) else None


def apply(frame: Frame, function: str) -> Frame | None:
    function = "mean" if function == "average" else function
    if (
        frame.quantity in (Per("each"), Per("every"))
        and frame.is_line
        and frame.is_bare
        and function != "count"
    ):
        return restrict(Frame(function=function), frame)  # `the mean of each column`
    is_another_question = frame.asked and (frame.kind or frame.also) and function != "difference"
    return None if frame.is_computed or frame.moves or is_another_question else frame.but(function=function)


def in_total(amount: Frame, function: str) -> Frame | None:
    return amount if function == "sum" and amount.function in ("sum", "count") else None


def apply_there(function: str) -> Frame | None:
    return apply(Frame(), function)


def comes_to(frame: Frame, function: str) -> Frame | None:
    """`What does the bold mean?` asks for no average."""
    return None if function == "mean" else apply(frame, function)


def apply_between(place: Frame, both: Frame) -> Frame | None:
    return scope(apply(both, "difference"), place)


def distinct(counted: Frame | str, function: str) -> Frame | None:
    if function != "count":
        return None
    if isinstance(counted, str):
        return Frame(function=f"count_distinct {counted}")
    return apply(counted, "count" if counted.is_line else "count_distinct")


def share(frame: Frame, how: str) -> Frame | None:
    if len(frame.tests) != 1 or frame.pick or frame.is_computed:
        return None
    counted = frame.but(function="count")
    return counted.but(calculations=((how, counted.but(tests=(), per=None, asked=None)),))


def calculate(left: Operand, operator: str, right: Operand) -> Frame | None:
    if isinstance(left, str):
        return (
            calculate(right, operator, left)
            if operator in ("times", "plus") and isinstance(right, Frame)
            else None
        )
    if (
        isinstance(right, Frame)
        and left.is_bare
        and right.is_bare
        and not (left.rows and right.rows or left.columns and right.columns)
    ):
        return None
    if isinstance(right, Frame) and not (
        right.kind or right.rows or right.columns or right.pick or right.function
    ):
        return None
    if operator == "distance" and isinstance(right, Frame) and pair(left, right):
        return None
    return left.but(calculations=(*left.calculations, (operator, right)))


def combine(left: Operand, function: str, right: Operand) -> Frame | None:
    if isinstance(left, str) or isinstance(right, str) or left.plural or right.plural or pair(left, right):
        return None
    total = calculate(left, "plus", right)
    return total and {
        "sum": total,
        **dict.fromkeys(("mean", "average"), calculate(total, "divided_by", "2")),
    }.get(function)


def ratio(left: Operand, operator: str, right: Operand) -> Frame | None:
    """A change is from the first to the second."""
    return (
        calculate(right, operator, left) if operator == "percent_change" else calculate(left, operator, right)
    )


def operate(operator: str, first: Operand, second: Operand | None = None) -> Frame | None:
    if second is None:
        return Frame(calculations=((operator, first),))
    return calculate(second, operator, first) if operator == "minus" else calculate(first, operator, second)


def excess(frame: Frame, unit: str) -> Frame | None:
    """`how much higher is DETR than Ours` holds only if DETR is higher."""
    compared = [test for test in frame.tests if isinstance(test, Comparison) and test.relation in ORDER_OF]
    if (
        len(compared) != 1
        or compared[0].margin
        or frame.is_computed
        or frame.plural
        and not frame.is_one("row")
        and compared[0].operand
    ):
        return None
    if (other := compared[0].operand) is None:
        return frame.but(also=frozenset({"difference"})) if unit == "distance" else None
    steps = {"distance": ("distance",), "percent": ("distance", "percent_of"), "ratio": ("divided_by",)}[unit]
    if unit == "ratio" and compared[0].relation != "above":
        return None
    return frame.but(calculations=tuple((step, other) for step in steps))


def lead(frame: Frame, other: Operand) -> Frame | None:
    return (
        calculate(frame, "distance", other)
        or (isinstance(other, Frame) and (both := pair(frame, other)) and apply(both, "difference"))
        or None
    )


def place(frame: Frame) -> Frame | None:
    return apply(frame.but(also=frozenset(), kind=None), "place") if frame.is_one("row") else None


def scope(amount: Frame | None, place: Frame) -> Frame | None:
    if amount and place.asked and place.is_blank and place.kind is None and not place.also:
        return amount.but(asked="which")
    if amount is None or place.asked or (amount.calculations and not place.is_bare and amount.is_one("row")):
        return None
    return restrict(amount, place)


def scope_before(amount: Frame, place: Frame) -> Frame | None:
    return None if place.pick or (amount.calculations and place.tests) else scope(amount, place)


def _is_exception(test: Test) -> bool:
    return isinstance(test, Not) and isinstance(test.test, With) and test.test.how == "except"


def excepting(amount: Frame, test: Test) -> Frame | None:
    return (
        narrow(amount, test)
        if _is_exception(test) and not (amount.calculations and amount.is_one("row"))
        else None
    )


# Yes or no


def claim(subject: Frame, test: Test) -> Frame | None:
    if (
        isinstance(test, Comparison)
        and test.relation == "equals"
        and isinstance(test.operand, Frame)
        and test.operand.pick
    ):
        test = With(test.operand)
    if _is_exception(test):
        return None
    if (
        subject.asked
        or subject.verdict
        or (subject.is_computed and not isinstance(test, Comparison | Not | Join))
    ):
        return None
    if isinstance(test, With) and (
        (test.frame.is_bare and not test.frame.quantity) or (test.frame.rows and not subject.rows)
    ):
        return None
    return subject.but(verdict=test)


def is_among(subject: Frame, others: Frame) -> Frame | None:
    return (
        claim(subject, With(others.but(kind=None)))
        if subject.is_one("row") and subject.is_bare and (others.pick or others.tests) and others.columns
        else None
    )


def marked(subject: Frame, mark: Mark | str) -> Frame | None:
    return None if subject.is_blank else claim(subject, mark if isinstance(mark, Mark) else MISSING)


def marked_cell(cell: Frame, mark: Mark | str) -> Frame | None:
    return marked(cell, mark) if cell.is_bare and cell.rows and cell.columns else None


def is_the(subject: Frame, comparison: Comparison, test: Test) -> Frame | None:
    is_pick = isinstance(test, Pick) or (isinstance(test, With) and test.frame.pick)
    return claim(subject, test) if comparison.relation == "equals" and is_pick and subject.tests else None


def is_in(subject: Frame, named: Frame) -> Frame | None:
    """`Is the best model DETR?`"""
    fits = (
        named.is_bare
        and named.rows
        and not named.columns
        and not (subject.quantity or subject.is_bare or subject.rows or subject.asked or subject.is_computed)
    )
    return subject.but(verdict=With(named)) if fits else None


def exists(frame: Frame) -> Frame | None:
    is_trivial = (
        all(map(_is_exception, frame.tests))
        and not frame.per
        or frame.pick
        or frame.moves
        or frame.asked
        or frame.is_computed
    )
    is_general = frame.quantity is None or frame.quantity.quantity not in ("all", "every", "each")
    return frame.but(verdict=EXISTS) if is_general and not is_trivial else None


def has_value(frame: Frame, more: Frame | None = None) -> Frame | None:
    cell = restrict(frame, more) if more else frame
    return cell and (cell.but(verdict=Not(MISSING)) if cell.is_bare and not cell.asked else None)


def none_exists(frame: Frame) -> Frame | None:
    if frame.is_bare:
        return frame.but(verdict=MISSING)
    found = exists(frame)
    return found and found.but(quantity=Per("none"))


def audit(frame: Frame) -> Frame | None:
    return claim(frame, correct()) if frame.tests and all(map(is_markup, frame.tests)) else None


def is_claim(frame: Frame) -> Frame | None:
    return frame if frame.verdict else None


def choice(frame: Frame) -> Frame | None:
    return frame.but(asked="which") if frame.either and any(_is_open(test) for test in frame.tests) else None


def _is_open(test: Test) -> bool:
    return isinstance(test, Comparison) and test.operand is None


# Sentences


def and_difference() -> Frame:
    return Frame(also=frozenset({"difference"}))


def rounding(decimals: str) -> Frame | None:
    return rounded(Frame(), decimals)


def rounded(frame: Frame, decimals: str) -> Frame | None:
    return frame.but(decimals=int(decimals)) if decimals.isdecimal() and int(decimals) < 13 else None


def preferring(polarity: str, place: Frame | None) -> Frame | None:
    return (place or Frame()).but(polarity=polarity) if place is None or place.is_bare else None


def statement(claimed: Frame) -> Frame:
    return claimed.but(refers="stated")


def then(before: Frame, clause: Frame) -> Frame | None:
    """A clause goes on with what was said before it. After `find the red cell`, `its AP` is that of its row."""
    is_anchor = before.tests and not (before.plural or before.columns or before.asked or before.is_line)
    return then_within(
        before, clause.but(refers="row") if is_anchor and clause.is_bare and clause.columns else clause
    )


def then_within(before: Frame, clause: Frame) -> Frame | None:
    whole = _then(before, clause)
    return whole and whole.but(
        asked=before.asked or clause.asked,
        also=before.also | clause.also | whole.also,
        decimals=before.decimals if clause.decimals is None else clause.decimals,
        polarity=clause.polarity or before.polarity,
        refers=None if whole.refers != "stated" else whole.refers,
    )


def _then(before: Frame, clause: Frame) -> Frame | None:
    if clause.is_blank and clause.quantity == Per("own"):
        clause = clause.but(quantity=None)  # `..., and give its row`
    if before.is_blank and not before.quantity and before.kind in (None, clause.kind):
        return clause
    if clause.is_blank and not clause.quantity:
        if (
            clause.kind in (None, "group")
            or before.verdict
            or (before.kind, clause.kind) == ("cell", "value")
        ):
            return None if clause.kind == "group" else before.but(size=before.size or clause.size)
        kind = {"label": "row", "header": "column"}.get(clause.kind or "", clause.kind)
        if before.asked or before.is_computed:
            return before.but(also=before.also | {kind or ""})
        return before.but(
            kind=kind,
            plural=clause.plural or (before.plural and clause.kind == "label"),
            quantity=None,
            size=before.size or clause.size,
        )
    if (
        _is_pair(before)
        and not (clause.rows or clause.columns or clause.is_computed)
        and (clause.pick or any(map(_is_open, clause.tests)))
    ):
        return before.but(tests=clause.tests, pick=clause.pick)  # `..., and which is higher?`
    if before.pick and clause.function == "count" and not any(clause[:6]) and not clause.kind:
        return before.but(also=before.also | {"value"})  # `..., and how many?`
    if before.verdict == correct() and clause.verdict and not any(clause[:8]):
        return before.but(verdict=clause.verdict)  # `..., that is, is it the best?`
    if before.asked and clause.verdict:
        return None
    if before.verdict and clause.refers != "other" and any(not _is_exception(test) for test in clause.tests):
        return None
    earlier = before.but(asked=None, also=frozenset())
    if before.quantity == Per(Comparison("equals", operand="1")):
        earlier = earlier.but(quantity=None)
    if clause.function and clause.is_one("row") and clause.is_one("column"):
        return None
    if clause.refers == "other":
        if before.pick and (before.tests or before.quantity):
            return None
        return narrow(clause, Not(With(earlier.but(verdict=None), "except")))
    if before.quantity and before.is_line and before.is_bare:
        return restrict(clause.but(quantity=clause.quantity), before)
    if (
        not before.is_computed
        and (compared := complete_in(clause, earlier))
        and before.is_one("row")
        and before.is_bare
    ):
        return compared
    if clause.calculations and not any(clause[:7]):
        return before.but(calculations=before.calculations + clause.calculations)
    is_afterthought = (
        before.asked
        or before.is_computed
        or (before.pick and not clause.columns and not clause.moves)
        or before.moves
    ) and not (clause.asked and not before.asked or clause.is_computed)
    if clause.refers == "row" and clause.columns and not before.is_bare and not before.is_computed:
        return restrict(clause, earlier.but(kind="row"))
    if before.pick and not before.columns and clause.is_bare and clause.columns and not clause.asked:
        return restrict(before, clause)
    if clause.moves and not any(clause[:4]):
        return moved(earlier, clause.moves)
    is_afterthought = is_afterthought or bool(
        before.tests
        and clause.tests
        and clause.kind in ("cell", "value")
        and not (clause.columns or clause.asked or clause.pick or clause.is_computed)
    )
    if clause.pick and clause.pick.sorts and not any(clause[:3]):
        return narrow(before.but(size=before.size or clause.size), clause.pick)
    if is_afterthought:
        if clause.pick and clause.columns and before.columns != clause.columns and before.columns:
            return None if before.is_computed or before.pick else narrow(before, With(clause.but(asked=None)))
        if clause.pick and not any(clause[:3]):
            return narrow(before.but(size=before.size or clause.size), clause.pick)
        return restrict(before, clause.but(asked=None))
    if before.is_line and clause.kind is None and not clause.is_computed and not clause.is_bare:
        return (
            narrow(before, With(clause.but(asked=None)))
            if clause.columns
            else restrict(before, clause.but(asked=None))
        )
    return restrict(clause, earlier)


def _is_pair(frame: Frame) -> bool:
    return (frame.function == "difference" or "difference" in frame.also) and not (frame.tests or frame.pick)


def and_then(before: Frame, clause: Frame) -> Frame | None:
    """After `and`, a clause with no verb of its own only says what to give."""
    if (
        (clause.also == {"difference"} and clause.is_blank)
        or _is_pair(before)
        or (before.pick and clause.function == "count" and not clause.tests)
    ):
        return then(before, clause)
    is_addition = not (clause.tests or clause.is_computed or clause.pick and clause.columns)
    return (
        then(before, clause)
        if (clause.asked and not before.is_computed)
        or (is_addition and not clause.rows and not clause.columns)
        else None
    )


def then_stated(before: Frame, claimed: Frame) -> Frame | None:
    return then(before, statement(claimed))
