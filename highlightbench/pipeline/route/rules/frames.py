"""The two ways to build a frame from smaller ones: narrow it by a test, or restrict it to another frame."""

from typing import Any

from ..meaning import Comparison, Frame, Join, Mark, Names, Not, Per, Pick, Test, With, across, leaves

_LOOSE_ORDERS = (None, "top", "correct", "bottom")
_ALIKE_ORDERS = (("top", "best"), ("top", "largest"), ("bottom", "worst"))


def same(meaning: Any) -> Any:
    return meaning


def narrow(head: Frame | None, test: Test | None) -> Frame | None:
    """`cells` that are `bold`; `rows` that have `an AP above 40`."""
    if head is None or test is None or head.moves or head.verdict:
        return None
    match test:
        case Join("and", tests):
            for part in _with_picks_apart(tests):
                head = narrow(head, part)
            return head
        case Pick():
            return (pick := one_pick(head.pick, test)) and head.but(pick=pick)
        case Not(With(other, "with")) | With(other, "with") if head.kind == "row" and other.is_one("row"):
            return None
        case With(other, "with"):
            return _having(head, other)
        case Comparison(by="value", operand=Frame() as other) if is_in_another_column(other, head):
            return _having(head, Frame(columns=other.columns, tests=(test,)))
        case Not(With(other, "with")) if other.columns and not (
            head.is_line or other.is_line or head.columns
        ):
            # `Values not bold in AP` are values of AP.
            return None if other.pick else _merge(head, other.but(tests=(Not(Join("and", other.tests)),)))
        case Not(Mark() | Comparison() | Join() as inner) if head.is_line and not _means_one_cell(head):
            # `Rows that are not bold` have no bold cell.
            return head.adding(Not(With(narrow(Frame(), inner) or Frame(tests=(inner,)))))
    return head.adding(test)


def restrict(head: Frame | None, other: Frame | None) -> Frame | None:
    """`the AP` of `DETR`; `the best row` among `the bold cells`."""
    if head is None or other is None or other.is_computed or other.kind == "group":
        return None
    if other.asked:
        return None if head.asked or head.is_computed or other.tests else restrict(other, head)
    if other.refers or other.also:
        head = head.but(refers=head.refers or other.refers, also=head.also | other.also)
    if other.is_bare:
        return _restrict_to_names(head, other)
    if isinstance(other.determiner, Pick | Comparison):
        return None
    is_elsewhere = _intersect(head.columns, other.columns) is None
    if other.pick and other.pick.sorts and head.tests and is_elsewhere:
        return (
            _having(head.but(pick=None), other) if head.is_line and one_pick(head.pick, other.pick) else None
        )
    if other.is_one("row") and other.kind == "row" and head.kind != "row":
        other = other.but(kind="")  # `the bold cells in row DETR`
    if (
        head.kind in ("label", "header")
        and head.is_blank
        and (other.kind or other.columns)
        and other.kind != head.kind
    ):
        head = head.but(kind="column" if {head.kind, other.kind} & {"header", "column"} else "row")
    if (not other.is_line or head.kind in ("", other.kind)) and not any(head[:6]):
        if other.moves and (head.plural or (head.is_line and other.columns)):
            return None
        kind = (
            other.kind if other.kind in ("label", "header") and not head.is_line else head.kind or other.kind
        )
        return _merge(head, other, kind=kind, plural=head.plural or (other.plural and kind == other.kind))
    if other.moves or (other.pick and head.moves):
        return None
    if (
        other.pick
        and not other.kind
        and head.is_bare
        and head.columns
        and not (other.is_scoped or other.size)
    ):
        return None  # `The AP of the best` does not say best at what.
    if other.pick and not other.kind and is_elsewhere:
        other = other.but(kind="row")  # `the AP of the runner-up in AR`
    if other.is_line or other.per or is_elsewhere:
        return head.adding(With(other.but(quantity=None)))
    if (
        not other.pick
        or not (head.pick or head.tests)
        or (head.pick and other.places == 1 and one_pick(head.pick, other.pick))
    ):
        return _merge(head, other)
    return head.adding(With(other, "after")).but(columns=head.columns or other.columns)


def _restrict_to_names(head: Frame, other: Frame) -> Frame | None:
    if other.is_blank and ((other.size or 1) > 1 or (head.is_line and other.kind in ("header", "label"))):
        return None
    if (
        other.is_blank
        and other.kind == "column"
        and other.determiner == "own"
        and (head.verdict or head.is_one("column"))
    ):
        return head  # `in its column`
    if head.kind in ("label", "header") and head.is_blank and other.is_line and other.is_blank:
        return other.but(asked=head.asked)  # `the names of the columns`
    if other.quantity and other.is_line and other.determiner != "any":
        return None if head.per else _merge(head.but(per=other.quantity._replace(axis=other.kind)), other)
    if isinstance(other.determiner, Pick | Comparison) or (
        head.tests and head.is_one("column") and len(other.columns) > 1
    ):
        return None
    return _merge(head, other)


def _having(head: Frame, other: Frame) -> Frame | None:
    """The cells of `other` become those of a head that has none of its own yet, or else a condition on it."""
    if other.asked or other.moves or other.is_computed:
        return None
    if not head.kind and head.is_blank and other.columns and (head.plural or head.size == 1):
        head = head.but(kind="row")  # `those whose AP is bold`
    if head.is_line:
        return _line_having(head.but(refers=head.refers or other.refers), other)
    if other.pick and (head.tests or head.pick) and head.columns != other.columns:
        return None if other.columns else _merge(head, other)
    if other.is_line or (head.kind in ("header", "label") and other.kind in ("cell", "value")):
        return None
    if _intersect(head.columns, other.columns) is None:
        return head.adding(With(other))
    return _merge(head, other) if other.determiner in (None, "any") else None


def _line_having(head: Frame, other: Frame) -> Frame | None:
    axis = across(head.kind)
    if other.kind in ("header", "label") and not head.tests:
        return _merge(head, other, kind=other.kind, also=head.also | {head.kind})
    if other.quantity and other.determiner != "any":
        quantity = "every" if isinstance(other.determiner, str) else other.quantity.quantity
        other = other.but(per=other.quantity._replace(quantity=quantity, axis=axis), quantity=None)
    elif (other.size or 1) > 1 and not other.pick:
        other = other.but(per=Per(Comparison("equals", operand=str(other.size)), axis=axis), size=None)
    if other.kind == head.kind and not other.is_one(head.kind):
        return restrict(head, other)
    if not (head.tests or head.pick or head.per or (head.names(axis) and other.names(axis))):
        return _merge(head, other)
    if other.pick or (other.per and isinstance(other.per.quantity, Pick)):
        if head.pick:
            return None if head.columns else _merge(head, other)
        # The pick is made among the lines that the head describes.
        rest = Frame(head.rows, head.columns, head.tests, per=head.per, kind=head.kind, either=head.either)
        picked = _merge(head.but(rows=(), columns=(), tests=(), per=None, either=False), other)
        return picked.adding(With(rest)) if picked and (rest.tests or rest.rows) else picked
    if head.is_one(axis) and head.names(axis) == other.names(axis):
        return _merge(head, other)
    return head.adding(With(other.but(quantity=None)))


def _merge(head: Frame, other: Frame, **changes: Any) -> Frame | None:
    """The cells that both describe."""
    rows, columns = _intersect(head.rows, other.rows), _intersect(head.columns, other.columns)
    pick = one_pick(head.pick, other.pick) if other.pick else head.pick
    if rows is None or columns is None or (other.pick and not pick) or (head.per and other.per):
        return None
    tests = head.tests
    if other.is_bare and not other.is_blank:
        tests = tuple(locate(test, other, across(head.kind)) for test in tests)
    changes.setdefault(
        "kind", other.kind if other.kind in ("header", "label") and not head.is_line else head.kind
    )
    return head.but(
        rows=rows,
        columns=columns,
        tests=(*tests, *(test for test in other.tests if test not in tests)),
        pick=pick,
        moves=other.moves + head.moves,
        per=head.per or other.per,
        either=head.either or other.either,
        size=head.size or other.size,
        **changes,
    )


def locate(test: Test, place: Frame, axis: str = "column") -> Test:
    """In `rows with no bold cell, in AP`, the column also holds for the cells within the test."""
    match test:
        case Not(inner):
            return Not(locate(inner, place, axis))
        case Join(word, tests):
            return Join(word, tuple(locate(inner, place, axis) for inner in tests))
        case With(other, "with") if place.names(axis) and not (other.is_line or other.names(axis)):
            return With(other.named(axis, place.names(axis)).but(either=place.either or other.either))
    return test


def one_pick(first: Pick | None, second: Pick) -> Pick | None:
    """`Rank them`, `the top 3` and `lowest first` are one pick."""
    if first is None:
        return second
    loose, firm = sorted(
        (first, second), key=lambda pick: (pick.order not in _LOOSE_ORDERS, bool(pick.order))
    )
    yields = loose.order in (None, firm.order, "correct") or (loose.order in _LOOSE_ORDERS and firm.sorts)
    if (
        not (yields or (loose.order, firm.order) in _ALIKE_ORDERS)
        or len({first.top, second.top} - {None}) > 1
    ):
        return None
    by = max(first.by, second.by, key=["value", "grade", "shade", "weight"].index)
    return Pick(firm.order, by, *(a or b for a, b in zip(first[2:], second[2:], strict=True)))  # type: ignore[arg-type]


def is_in_another_column(operand: Frame, head: Frame) -> bool:
    """In `rows with a bold AP that beat the mean AR`, it is their AR that is compared."""
    if not head.columns:
        return head.kind == "row" and bool(operand.columns)
    has_own = (head.tests or head.pick) and head.kind not in ("cell", "value")
    return bool(has_own) and _intersect(operand.columns, head.columns) is None


def _with_picks_apart(tests: tuple[Test, ...]) -> list[Test]:
    """In `in the top 3 on AP and bold`, the pick is a condition like the other, and is not made after it."""
    picks = [leaf for leaf in leaves(*tests) if isinstance(leaf, With) and leaf.frame.pick]
    apart = [pick for pick in picks if len(picks) > 1 or pick.frame.places > 1]
    return [
        With(t.frame.but(plural=True), "after") if isinstance(t, With) and t in apart else t for t in tests
    ]


def _intersect(first: Names, second: Names) -> Names | None:
    """`COCO and VOC` with `AP` names two columns. None if a name is left with nothing."""
    if not (first and second):
        return first or second
    shared = tuple(dict.fromkeys(a & b for a in first for b in second if a & b))
    return shared if len(shared) >= max(len(first), len(second)) else None


def _means_one_cell(line: Frame) -> bool:
    return (
        line.is_one("row")
        or line.is_one("column")
        or any(isinstance(t, Mark | Comparison) for t in line.tests)
    )
