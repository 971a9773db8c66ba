"""Tests: markups, comparisons and orders, and how `and`, `or` and `not` join them."""

from ..meaning import (
    CORRECT,
    MISSING,
    ORDER_OF,
    Comparison,
    Frame,
    Join,
    Mark,
    Not,
    Operand,
    Pick,
    Test,
    With,
    comparisons,
    has_with,
    is_open,
    leaves,
    left_out_by,
)
from .frames import locate, narrow, restrict

_OPPOSITES = {"above": "below", "at_least": "at_most", "better": "worse", "equals": "equals"}
_OPPOSITES |= {second: first for first, second in _OPPOSITES.items()}


def blend(first: Mark, second: Mark) -> Mark | None:
    kinds, values = first.kinds & second.kinds, {first.value, second.value} - {None}
    return Mark(kinds, first.value or second.value) if kinds and len(values) < 2 else None


def as_text(mark: Mark) -> Mark | None:
    return blend(mark, Mark(frozenset({"color", "bold", "underline"}))) if len(mark.kinds) < 3 else None


def pointing(mark: Mark, way: str | None = None) -> Mark | None:
    return (
        blend(mark, Mark(mark.kinds, way))
        if mark.kinds == {"arrow"} and way in (None, "up", "down")
        else None
    )


def underline(side: str) -> Mark | None:
    return Mark(frozenset({"underline"})) if side == "down" else None


def or_equal(first: Comparison, second: Comparison) -> Comparison | None:
    relations = {"above equals": "at_least", "below equals": "at_most"}
    relation = relations.get(" ".join(sorted((first.relation, second.relation))))
    return Comparison(relation) if relation else None


def graded(order: Comparison | Pick, grade: str) -> Comparison | Pick | None:
    return order._replace(by=grade) if order[0] == "equals" or order.by in ("grade", grade) else None


def bounded(operand: Operand, relation: str) -> Test:
    comparison = Comparison(relation.removeprefix("not_"), operand=operand)
    return Not(comparison) if relation.startswith("not_") else comparison


def by_margin(test: Test, margin: str | Test) -> Test | None:
    margin = bounded(margin, "equals") if isinstance(margin, str) else margin
    match test, margin:
        case With(Frame(tests=[inner]) as frame), _:
            return (wider := by_margin(inner, margin)) and With(frame.but(tests=(wider,)))
        case Comparison(margin=None) as comparison, Comparison(operand=str(number)) if "%" not in number:
            return comparison._replace(margin=margin) if comparison.relation in ORDER_OF else None
    return None


def within(distance: str, operand: Operand) -> Test | None:
    near = Comparison("near", margin=Comparison("at_most", operand=distance))
    return None if "%" in distance else complete(near, operand)


def complete(test: Test, operand: Operand) -> Test | None:
    """The test, with the operand in each comparison that lacks one. None if there is no such comparison."""
    match test, operand:
        case Comparison(), Frame(kind="row", is_bare=True, columns=[_, *_]):
            return None  # In `beats DETR on AP`, the column holds for both sides.
        case Comparison(by="value"), Frame(tests=tests) if any(map(is_open, tests)):
            return None
        case Comparison(operand=None) as comparison, _:
            return comparison._replace(operand=operand)
        case Not(inner), _:
            return (whole := complete(inner, operand)) and Not(whole)
        case Join(word, tests), _:
            parts = tuple(complete(inner, operand) or inner for inner in tests)
            return Join(word, parts) if parts != tests else None
        case With(frame, how), _:
            return (filled := complete_in(frame, operand)) and With(filled, how)
    return None


def complete_in(frame: Frame, operand: Operand) -> Frame | None:
    if frame.quantity and isinstance(count := frame.determiner, Comparison) and count.operand is None:
        return frame.but(quantity=frame.quantity._replace(quantity=count._replace(operand=operand)))
    whole = complete(Join("and", frame.tests), operand) if frame.tests else None
    return frame.but(tests=whole.tests) if isinstance(whole, Join) else None


def compared(comparison: Comparison, operand: Operand) -> Test | None:
    """With no `than`, `under the AP column` and `over the large models` compare nothing."""
    if isinstance(operand, Frame):
        is_place = not operand.rows and (operand.plural or (operand.is_bare and not operand.refers))
        is_group = comparison.is_spatial and any(len(name) > 1 for name in operand.rows) and not operand.pick
        if MISSING in operand.tests or ((is_place or is_group) and not operand.function):
            return None
    return complete(comparison, operand)


def reverse(comparison: Comparison, operand: Operand, place: Frame | None = None) -> Test | None:
    if not isinstance(operand, Frame) or operand.is_blank or not (operand.is_line or operand.rows):
        return None
    test = complete(comparison._replace(relation=_OPPOSITES[comparison.relation], is_reversed=True), operand)
    return placed(test, place) if place else test


def not_reverse(comparison: Comparison, operand: Operand) -> Test | None:
    return None if comparison.relation == "equals" else negate(reverse(comparison, operand))


def compared_in(comparison: Comparison, column: Frame, number: str) -> Test | None:
    return placed(complete(comparison, number), column)


def between(low: Operand, high: Operand, exclusive: str | None = None) -> Test | None:
    if isinstance(low, str) and isinstance(high, str):
        above, below = ("at_least", "at_most") if exclusive is None else ("above", "below")
        return Join("and", (bounded(low, above), bounded(high, below)))
    if isinstance(low, str) or isinstance(high, str) or not (low.rows and high.rows):
        return None
    ways = ((low, high), (high, low))
    return Join("or", tuple(Join("and", (bounded(a, "above"), bounded(b, "below"))) for a, b in ways))


def nth(pick: Pick | str, place: str) -> Pick | None:
    pick = Pick(pick) if isinstance(pick, str) else pick
    return None if pick.top or pick.sorts or place == "0" else pick._replace(top=int(place), start=int(place))


def top(pick: Pick | str, count: str) -> Pick | None:
    """`the best 3`, and with the ordinal 1 for a pick, `the first 3`."""
    pick = Pick("top") if pick == "1" else pick
    fits = isinstance(pick, Pick) and not pick.top and count.isdecimal() and int(count) > 1
    return pick._replace(top=int(count)) if fits and isinstance(pick, Pick) else None


def superlative(comparison: Comparison) -> Pick | None:
    return Pick(ORDER_OF[comparison.relation], comparison.by) if comparison.relation in ORDER_OF else None


def sorting(pick: Pick | str | None = None, place: str | None = None) -> Pick | None:
    pick = pick if isinstance(pick, Pick) else Pick(pick)
    return None if pick.start or (place and (place != "1" or not pick.order)) else pick._replace(sorts=True)


def sorting_by(grade: str) -> Pick:
    return Pick(by=grade, sorts=True)


def from_to(start: Pick, end: Pick) -> Pick | None:
    return sorting(start) if start.order and end.order not in (None, start.order) else None


def near(order: str, operand: Operand) -> Pick:
    return Pick(order, near=operand)


def constant(name: str) -> Test:
    return MISSING if name == "missing" else CORRECT


def negate(test: Test | None) -> Test | None:
    """`Not bold and red` does not say how far the `not` reaches, so only a range is denied as a whole."""
    match test:
        case None | Pick(sorts=True) | With(Frame(is_bare=True)):
            return None
        case Join("and", tests) if not all(isinstance(inner, Comparison) for inner in tests):
            return None
        case Not(inner):
            return inner
        case With(Frame(is_scoped=False, pick=Pick() as pick, per=None)):
            return negate(pick)
    return Not(test)


def having(frame: Frame | Mark) -> Test | None:
    if isinstance(frame, Mark):
        return With(Frame(tests=(frame,)))
    if frame.asked or frame.moves or frame.is_computed:
        return None
    if frame.is_bare and not (
        frame.quantity and (frame.is_scoped or (frame.kind and frame.determiner != "any"))
    ):
        return None
    if frame.pick and frame.has_only("pick") and not frame.kind and frame.size in (None, 1):
        return frame.pick  # `the column's best`
    is_a_noun = frame.kind or frame.rows or frame.columns or frame.quantity or frame.plural
    is_a_mark = frame.tests and isinstance(frame.tests[0], Mark)
    return With(frame) if (is_a_noun or is_a_mark) and frame.kind != "column" and not frame.also else None


def lacking(frame: Frame) -> Test | None:
    """`with no bold cell`, `with no AP`, `without DETR`"""
    if frame.is_bare and frame.rows:
        return leave_out(frame) if frame.is_line else None
    if frame.is_bare:
        gaps = With(frame.but(tests=(MISSING,), quantity=None, kind=""))
        return gaps if frame.columns else None if frame.is_line else MISSING
    frame = frame.but(quantity=None) if frame.determiner == "any" else frame
    return None if frame.asked or frame.moves else negate(With(frame))


def leave_out(frame: Frame) -> Test | None:
    is_nothing = frame.is_blank and frame.kind not in ("header", "label")
    is_no_set = frame.asked or frame.moves or frame.is_computed
    return None if is_nothing or is_no_set else Not(With(frame.but(quantity=None), "except"))


def other_than(frame: Frame) -> Test | None:
    return leave_out(frame) if frame.rows and frame.has_only("rows") else None


def placed(test: Test | None, place: Frame) -> Test | None:
    """`bold in AP`"""
    if test is None or place.asked or not place.has_only("columns") or not (place.columns or place.quantity):
        return None
    match test:
        case Pick() if place.determiner == "own" and place.kind == "column":
            return test  # `the largest of its column`
        case Not(inner):
            return (located := placed(inner, place)) and Not(located)
        case Join(_, tests) if all(isinstance(inner, With) for inner in tests):
            return located if (located := locate(test, place)) != test else None
    if any(names_its_place(part) is not False for part in (test.tests if isinstance(test, Join) else [test])):
        return None
    return (frame := restrict(narrow(Frame(), test), place)) and With(frame)


def names_its_place(test: Test) -> bool | None:
    """Whether a test says which cells it is of. None if it fits with either kind."""
    match next(leaves(test)):
        case With(_, "except") | Comparison(operand=Frame(columns=[_, *_])):
            return None
        case first:
            return isinstance(first, With)


def join(word: str, first: Test, second: Test) -> Test | None:
    """In `bold and above 40 in AP`, the column holds for both."""
    is_mixed = {names_its_place(first), names_its_place(second)} == {True, False}
    return None if is_mixed else join_freely(word, first, second)


def join_nouns(word: str, first: Test, second: Test) -> Test | None:
    return None if isinstance(second, Mark) else join(word, first, second)


def join_freely(word: str, first: Test, second: Test) -> Test | None:
    if first == second or (word == "or" and second == Not(first)):
        return first  # `bold or not bold`
    if isinstance(first, Pick) and isinstance(second, Pick) and not (first.sorts or second.sorts):
        return None
    if left_out_by(first) and isinstance(second, With) and second.frame.pick:
        return None  # `Without the highest and the lowest` leaves out both.
    # `Beats DETR on AP but loses on AR` compares with DETR twice.
    inner = [
        test for leaf in leaves(first) for test in (leaf.frame.tests if isinstance(leaf, With) else [leaf])
    ]
    if len(earlier := comparisons(*inner)) == 1 and earlier[0].operand and not earlier[0].is_reversed:
        second = complete(second, earlier[0].operand) or second
    parts = (
        test.tests if isinstance(test, Join) and test.word == word else (test,) for test in (first, second)
    )
    return Join(word, sum(parts, ()))


def extend(first: Test, others: Test) -> Test | None:
    return join(others.word, first, others) if isinstance(others, Join) else None


def both(test: Test) -> Test | None:
    return test if isinstance(test, Join) else None


def neither(first: Test, second: Test) -> Test | None:
    if isinstance(first, With) and isinstance(second, With) and not first.frame.kind:
        first = locate(first, second.frame)  # `neither a highlight nor an underline in AP`
    return join("and", Not(first), Not(second))


def but_not(test: Test, other: Frame) -> Test | None:
    """The same test, denied of another column or against another row."""
    match test:
        case With(frame) if frame.columns and other.columns and other.has_only("columns"):
            return Join("and", (test, Not(With(frame.but(columns=other.columns, either=other.either)))))
        case Comparison(operand=Frame(is_bare=True)) if other.rows and other.has_only("rows"):
            return Join("and", (test, Not(test._replace(operand=other))))
    return None


def of_other_cells(frame: Frame, test: Test) -> Frame | None:
    """`rows whose AP is bold`"""
    return narrow(frame, test) if has_with(test) else None
