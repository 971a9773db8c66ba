"""The two ways to build a frame from smaller ones: narrow it by a test, and restrict it to another frame.

Like all of the grammar's functions, these give None for parts that make no sense together.
"""

from functools import reduce

from .meaning import (
    LINES,
    MISSING,
    Comparison,
    Frame,
    Join,
    Mark,
    Names,
    Not,
    Per,
    Pick,
    Test,
    With,
    across,
    is_about_lines,
)

_LOOSE_ORDERS = (None, "top", "correct", "bottom")


def narrow(head: Frame | None, test: Test) -> Frame | None:
    """`cells` that are `bold`; `rows` that have `an AP above 40`."""
    if head is None or head.moves or head.verdict:
        return None
    match test:
        case Join("and", tests):
            return reduce(narrow, tests, head)  # type: ignore[arg-type]
        case Pick():
            pick = _one_pick(head.pick, test)
            return pick and head.but(pick=pick)
        case With(other, "with"):
            return _having(head, other)
        case Comparison(by="value", operand=Frame() as other) if _is_in_another_column(other, head):
            return _having(head, Frame(columns=other.columns, tests=(test,)))
        case Not(With(other, "with")) if (
            not (head.is_line or other.is_line or head.columns) and other.columns
        ):
            # `Values not bold in AP` are values of AP.
            return None if other.pick else _merge(head, other.but(tests=(Not(Join("and", other.tests)),)))
        case Not(inner) if (
            head.is_line
            and not isinstance(inner, With)
            and not _is_pinned(head)
            and not any(isinstance(t, Mark | Comparison) for t in head.tests)
            and not isinstance(inner, Pick)
        ):
            # `Rows that are not bold` have no bold cell.
            test = Not(With(narrow(Frame(), inner) or Frame(tests=(inner,))))
    return head if test in head.tests else head.but(tests=(*head.tests, test))


def restrict(head: Frame | None, other: Frame) -> Frame | None:
    """`the AP` of `DETR`; `the best row` among `the bold cells`."""
    if head is None or (other.asked and head.asked) or other.is_computed or other.kind == "group":
        return None
    if other.is_blank and (other.size or 1) > 1:
        return None
    if other.asked:
        return None if head.is_computed or other.tests else restrict(other, head)
    if (
        other.quantity == Per("own")
        and other.is_blank
        and other.kind == "column"
        and (head.verdict or head.is_one("column"))
    ):
        return head  # `in its column`
    if head.kind in ("label", "header") and head.is_blank and other.is_line and other.is_blank:
        return other.but(asked=head.asked)  # `the names of the columns`
    if other.quantity and other.is_line and other.is_bare and other.quantity.quantity != "any":
        if head.per:
            return None
        head = head.but(per=other.quantity._replace(axis=other.kind))
    head = head.but(refers=head.refers or other.refers, also=head.also | other.also)
    if other.is_bare:
        return _merge(head, other) if other.is_blank or not _is_pinned_apart(head, other) else None
    if other.is_one("row") and other.kind == "row" and head.kind != "row":
        other = other.but(kind=None)  # `the bold cells in row DETR`
    if (
        head.kind in ("label", "header")
        and head.is_blank
        and (other.kind or other.columns)
        and other.kind != head.kind
    ):
        head = head.but(
            kind="column" if "header" in (head.kind, other.kind) or other.kind == "column" else "row"
        )
    is_alike = not other.is_line or head.kind in (None, other.kind)
    if is_alike and not any(head[:6]):
        kind = (
            other.kind if other.kind in ("label", "header") and not head.is_line else head.kind or other.kind
        )
        if other.moves and (head.plural or (head.is_line and other.columns)):
            return None
        return _merge(
            head, other.but(), kind=kind, plural=head.plural or (other.plural and kind == other.kind)
        )
    if other.moves or (head.moves and other.pick):
        return None
    if other.is_line or other.per or not _overlap(head.columns, other.columns):
        return head.but(tests=(*head.tests, With(other.but(quantity=None))))
    if other.pick and not (head.pick or head.tests) or not other.pick:
        return _merge(head, other)
    if head.pick and (other.pick.top or other.size or 1) == 1 and _one_pick(head.pick, other.pick):
        return _merge(head, other)
    return head.but(tests=(*head.tests, With(other, "after")), columns=head.columns or other.columns)


def _having(head: Frame, other: Frame) -> Frame | None:
    """The cells of `other` become those of a head that has none of its own yet, and else a condition on it."""
    if other.asked or other.moves or other.is_computed:
        return None
    if head.kind is None and head.is_blank and other.columns and (head.plural or head.size == 1):
        head = head.but(kind="row")  # `those whose AP is bold`
    if not head.is_line:
        if other.pick and (head.tests or head.pick) and head.columns != other.columns:
            return _merge(head, other) if not other.columns else None
        if other.is_line or (head.kind in ("header", "label") and other.kind in ("cell", "value")):
            return None
        if head.columns and not _overlap(head.columns, other.columns):
            return head.but(tests=(*head.tests, With(other)))
        return None if other.quantity and other.quantity.quantity != "any" else _merge(head, other)
    axis, head = across(head.kind), head.but(refers=head.refers or other.refers)
    if other.kind in ("header", "label") and not head.tests:
        return _merge(head, other, kind=other.kind, also=head.also | {head.kind})
    if other.quantity and other.quantity.quantity != "any":
        quantity = "every" if isinstance(other.quantity.quantity, str) else other.quantity.quantity
        other = other.but(per=other.quantity._replace(quantity=quantity, axis=axis), quantity=None)
    elif other.size and other.size > 1 and not other.pick:
        other = other.but(per=Per(Comparison("equals", operand=str(other.size)), axis=axis), size=None)
    if other.kind == head.kind and not other.is_one(head.kind or ""):
        return restrict(head, other)
    if not (head.tests or head.pick or head.per or (head.names(axis) and other.names(axis))):
        return _merge(head, other)
    if other.pick or isinstance(other.per and other.per.quantity, Pick):
        # The pick is made among the lines that the head describes.
        if head.pick and not head.columns:
            return _merge(head, other)
        rest = Frame(head.rows, head.columns, head.tests, per=head.per, kind=head.kind, either=head.either)
        emptied = head.but(rows=(), columns=(), tests=(), per=None, either=False)
        picked = None if head.pick else _merge(emptied, other)
        return picked and picked.but(tests=(*picked.tests, *[With(rest)] * bool(rest.tests or rest.rows)))
    if head.is_one(axis) and head.names(axis) == other.names(axis):
        return _merge(head, other)
    return head.but(tests=(*head.tests, With(other.but(quantity=None))))


def _merge(head: Frame, other: Frame, **changes: object) -> Frame | None:
    """The cells that both describe."""
    rows, columns = _intersect(head.rows, other.rows), _intersect(head.columns, other.columns)
    pick = _one_pick(head.pick, other.pick) if other.pick else head.pick
    if rows is None or columns is None or (other.pick and not pick) or (head.per and other.per):
        return None
    tests = head.tests
    if other.is_bare and not other.is_blank:
        tests = tuple(locate(test, other, across(head.kind)) for test in tests)
    kind = other.kind if other.kind in ("header", "label") and head.kind not in LINES else head.kind
    return head.but(
        rows=rows,
        columns=columns,
        tests=(*tests, *(test for test in other.tests if test not in tests)),
        pick=pick,
        moves=other.moves + head.moves,
        per=head.per or other.per,
        either=head.either or other.either,
        size=head.size or other.size,
        **{"kind": kind, **changes},  # type: ignore[arg-type]
    )


def locate(test: Test, place: Frame, axis: str = "column") -> Test:
    """In `rows with no bold cell, in AP`, the column also holds for the cells within the test."""
    match test:
        case Not(inner):
            return Not(locate(inner, place, axis))
        case Join(word, tests):
            return Join(word, tuple(locate(inner, place, axis) for inner in tests))
        case With(other, "with") if not (other.is_line or other.names(axis)) and place.names(axis):
            return With(other.but(**{f"{axis}s": place.names(axis)}, either=place.either or other.either))
    return test


def _intersect(first: Names, second: Names) -> Names | None:
    """`COCO and VOC` with `AP` names two columns. None if a name is left with nothing."""
    if not (first and second):
        return first or second
    shared = tuple(dict.fromkeys(a & b for a in first for b in second if a & b))
    return shared if len(shared) >= max(len(first), len(second)) else None


def _overlap(first: Names, second: Names) -> bool:
    return _intersect(first, second) is not None


def _one_pick(first: Pick | None, second: Pick) -> Pick | None:
    """`Rank them`, `the top 3` and `lowest first` are one pick."""
    if first is None:
        return second
    loose, firm = sorted(
        (first, second), key=lambda pick: (pick.order not in _LOOSE_ORDERS, bool(pick.order))
    )
    agrees = loose.order in (None, firm.order, "correct") or (loose.order in _LOOSE_ORDERS and firm.sorts)
    agrees |= (loose.order, firm.order) in (("top", "best"), ("top", "largest"), ("bottom", "worst"))
    if not agrees or (first.top and second.top and first.top != second.top):
        return None
    by = max(first.by, second.by, key=["value", "grade", "shade", "weight"].index)
    return Pick(
        firm.order,
        by,
        first.top or second.top,
        first.start or second.start,
        first.sorts or second.sorts,
        first.near or second.near,
    )


def _is_pinned(line: Frame) -> bool:
    """Whether it is clear which of a line's cells is meant."""
    return line.is_one(across(line.kind))


def _is_pinned_apart(head: Frame, other: Frame) -> bool:
    """`Rows with a bold AP` take no further column."""
    return bool(head.tests and head.is_one("column") and len(other.columns) > 1)


def _is_in_another_column(operand: Frame, head: Frame) -> bool:
    """In `rows with a bold AP that beat the mean AR`, it is their AR that is compared."""
    has_own = bool(head.tests and head.columns and head.kind not in ("cell", "value"))
    return (
        (has_own or (head.kind == "row" and not head.columns))
        and bool(operand.columns)
        and not (head.columns and _overlap(operand.columns, head.columns))
    )


def cell_tests(frame: Frame) -> list[Test]:
    return [test for test in frame.tests if not is_about_lines(test, frame)]


def is_markup(test: Test) -> bool:
    match test:
        case Not(inner):
            return is_markup(inner)
        case Join(_, tests):
            return all(map(is_markup, tests))
    return isinstance(test, Mark) and test != MISSING
