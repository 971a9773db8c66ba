"""Noun phrases: cells, rows and columns, with the words that stand before and after them."""

from ..meaning import (
    Comparison,
    Frame,
    Join,
    Operand,
    Per,
    Pick,
    Test,
    With,
    comparisons,
    has_with,
    left_out_by,
)
from .conditions import complete, from_to, names_its_place, placed, reverse, sorting
from .frames import narrow, restrict


def asking(word: str, kind: str = "") -> Frame:
    return Frame(asked=word or "which", kind=kind)


def where() -> Frame:
    return Frame(asked="which", also=frozenset({"row", "column"}))


def where_is(said: Frame) -> Frame | None:
    is_of_a_row = said.is_one("row") and said.has_only("rows", "tests") and comparisons(*said.tests)
    return narrow(Frame(kind="column", asked="which", plural=True), With(said)) if is_of_a_row else None


def referring(how: str) -> Frame:
    return Frame(refers=how)


def as_column(frame: Frame) -> Frame | None:
    return frame.but(kind="column") if frame.asked and frame.kind == "header" and frame.is_blank else None


def described(test: Test) -> Frame | None:
    return None if isinstance(test, With) and test.frame.is_line else narrow(Frame(), test)


def as_noun(test: Test) -> Frame | None:
    is_a_clause = any(isinstance(comparison.operand, Frame) for comparison in comparisons(test))
    return None if has_with(test) or is_a_clause else narrow(Frame(), test)


def qualify(frame: Frame, test: Test) -> Frame | None:
    """A test that stands before its noun: `bold cells`, `the highest AP`, `an above-average AP`."""
    if frame.asked or frame.quantity or (frame.size and not frame.is_blank) or has_with(test):
        return None
    for comparison in comparisons(test):
        operand = comparison.operand
        is_a_clause = isinstance(operand, Frame) and (comparison is not test or not operand.function)
        is_a_count = isinstance(operand, str) and (
            operand == "1" or (frame.is_line and frame.is_blank and comparison.relation != "below")
        )
        if is_a_clause or is_a_count or len(frame.columns) > 1:
            return None
    if isinstance(test, Pick) and not test.sorts:
        if frame.kind in ("label", "header"):
            return None
        if frame.pick and (frame.pick.top or 1) > 1:
            return restrict(Frame(pick=test), frame)  # `the cheapest of the top 3`
    narrowed = narrow(frame.but(tests=()), test)
    return narrowed and narrowed.but(tests=tuple(dict.fromkeys((*narrowed.tests, *frame.tests))))


def adjoin(frame: Frame, test: Test) -> Frame | None:
    """A test that follows with no link. `AP above 40 in AR` and `at least 5 higher` are no such thing."""
    is_elsewhere = has_with(test) and not frame.is_line and names_its_place(test) is not None
    if is_elsewhere and (frame.columns or (frame.asked and frame.is_blank and not frame.kind)):
        return None
    if (
        isinstance(test, Comparison)
        and not test.is_reversed
        and frame.tests
        and isinstance(frame.tests[-1], Comparison)
    ):
        return None
    return narrow(frame, test)


def predicate(subject: Frame, test: Test) -> Frame | None:
    """What the main verb says holds after the subject's pick: `which of the top 3 are bold`."""
    pick = subject.pick
    if not (pick and pick.order) or (isinstance(test, Pick) and test.sorts):
        return narrow(subject, test)
    if subject.places == 1 or pick.start:
        return None if subject.asked else narrow(subject, test)
    picked = With(subject.but(asked="", also=frozenset()), "after")
    after = Frame(tests=(picked,), kind=subject.kind, asked=subject.asked, plural=True)
    return narrow(
        after.but(kind=subject.kind or "row") if has_with(test) else after.but(columns=subject.columns), test
    )


def compound(first: Frame, second: Frame) -> Frame | None:
    """Two phrases with no link between them, or only `'s`."""
    if first.is_blank and (whole := _after_a_bare_word(first, second)) is not NotImplemented:
        return whole
    if (
        first.has_only("columns")
        and first.columns
        and not first.is_line
        and second.is_line
        and second.tests
        and not second.columns
    ):
        return restrict(second, first)  # `AP bold rows`
    if second.asked or second.quantity or (second.size and not second.is_blank):
        return restrict(second, first) if first.is_bare or second.asked else None
    if second.is_blank and not second.refers:
        return None if (first.kind, second.kind) == ("column", "label") else _named_by(second, first)
    if (
        first.is_blank
        and second.is_bare
        and _axis_of(second) == {"group": "row", "label": "row"}.get(first.kind, first.kind or None)
    ):
        return _named_by(first, second)
    if first.is_line and not second.is_line:
        if not first.asked:
            return None if first.plural and not second.is_bare else restrict(second, first)
        if not second.is_bare:
            return narrow(first, With(second))
    if first.columns and second.columns not in ((), first.columns) and not (second.is_bare or second.is_line):
        return None
    return restrict(first, second) if first.is_bare or second.is_bare else None


def _after_a_bare_word(word: Frame, frame: Frame) -> Frame | None:
    """A compound that opens with `which`, `other`, `its` or a lone noun. NotImplemented if no rule fits."""
    if word.asked and not word.kind:
        return (
            None
            if frame.asked and not frame.also
            else frame.but(asked=word.asked, also=word.also | frame.also)
        )
    if word.refers == "other" and not word.kind:
        return frame.but(refers="other")
    if (word.refers == "row" and frame.tests) or (word.size == 1 and not word.kind):
        return None
    if word.is_line and word.quantity and not frame.is_line:
        return restrict(frame, word)  # `each column's best value`
    if word.is_line and (frame.is_line or frame.is_blank) and (word.plural or not frame.is_bare):
        return None
    return NotImplemented


def _axis_of(frame: Frame) -> str:
    return "" if bool(frame.rows) == bool(frame.columns) else "row" if frame.rows else "column"


def _named_by(noun: Frame, frame: Frame) -> Frame | None:
    """`the DETR row`, `column AP`, `bold cells`"""
    if frame.asked and frame.is_line and noun.kind == "value":
        return frame
    kind = noun.kind or frame.kind or ("row" if noun.size == 1 and frame.columns and frame.pick else "")
    if not frame.is_bare and frame.is_line and kind != frame.kind:
        return restrict(noun, frame)
    if frame.is_bare and frame.rows and frame.columns and noun.is_line:
        return None
    if frame.is_bare and (kind, _axis_of(frame)) == ("group", "row"):
        kind = "row"
    elif (
        frame.is_bare
        and kind == _axis_of(frame) == "column"
        and not (noun.plural or frame.asked or noun.asked)
    ):
        kind = ""
    said = {
        name: getattr(frame, name) or getattr(noun, name) for name in ("asked", "quantity", "refers", "size")
    }
    return frame.but(kind=kind, plural=noun.plural, **said)


def linked(first: Frame, second: Frame) -> Frame | None:
    """Two phrases with a verb or `with` between them, where the second is no condition."""
    if first.asked and first.is_blank and not first.kind:
        return compound(first, second)
    if second.is_blank and second.is_line and not (second.asked or second.quantity or first.asked):
        return None
    if second.is_bare or (second.is_line and not first.is_line) or (first.asked and second.moves):
        return compound(first, second) if first.is_line and not first.asked else restrict(first, second)
    return restrict(first, second) if first.is_blank and first.asked and first.kind == second.kind else None


def owning(first: Frame, second: Frame) -> Frame | None:
    """`What has 50.7 above it` is not what is above 50.7."""
    return None if second.moves else linked(first, second)


def asking_operand(asked: Frame, comparison: Comparison, subject: Frame, place: Frame | None) -> Frame | None:
    test = complete(comparison, subject) if asked.asked and subject.is_bare else None
    return narrow(asked, placed(test, place) if place else test)


def asking_object(asked: Frame, comparison: Comparison, subject: Frame) -> Frame | None:
    return (
        narrow(asked, reverse(comparison, subject))
        if asked.asked and asked.is_bare and subject.is_bare
        else None
    )


def row_of(frame: Frame, how: str = "row") -> Frame | None:
    return None if how != "row" else frame if frame.kind == "row" else narrow(Frame(kind="row"), With(frame))


def in_row_of(frame: Frame, other: Frame) -> Frame | None:
    return restrict(frame, row_of(other))


def of_the_one(column: Frame, one: Frame) -> Frame | None:
    fits = column.is_bare and column.columns and one.size == 1 and one.tests and one.has_only("tests")
    return restrict(column, one.but(kind="row")) if fits and not one.kind else None


def excepting(frame: Frame, test: Test) -> Frame | None:
    return (
        narrow(frame, test)
        if left_out_by(test) and not (frame.calculations and frame.is_one("row"))
        else None
    )


def coordinate(first: Frame, second: Frame, word: str) -> Frame | None:
    """`DETR and Ours`, `its row and its value`, `the bold cells and the red cells`"""
    if second.asked or first.is_computed or second.is_computed or first.moves or second.moves:
        return None
    if second.is_blank:
        kinds = {first.kind, second.kind} & {"row", "column", "value"}
        return first.but(also=first.also | kinds) if len(kinds) == 2 and word == "and" else None
    if first.is_bare and second.is_bare and not first.asked:
        if {_axis_of(first), _axis_of(second)} == {"row", "column"}:
            return None if word == "or" else restrict(first.but(kind=""), second)
        return pair(first, second, word)
    are_alike = first.kind == second.kind != "" and bool(first.columns) == bool(second.columns)
    if are_alike and all(
        frame.tests and frame.plural and not (frame.pick or frame.asked) for frame in (first, second)
    ):
        return Frame(tests=(Join("or", (With(first), With(second))),), kind=first.kind, plural=True)
    return None


def pair(first: Operand, second: Operand, word: str = "and") -> Frame | None:
    """Names of one axis, which may share a name on the other. `word` may also be `nor` or `versus`."""
    if isinstance(first, str) or isinstance(second, str) or not (first.is_bare and second.is_bare):
        return None
    if first.asked or second.asked or second.quantity or first.determiner == "any":
        return None
    for axis, other in (("row", "column"), ("column", "row")):
        mine, theirs = first.names(axis), second.names(axis)
        shared = {first.names(other), second.names(other)} - {()}
        is_gapped = axis == "column" and second.rows and not first.rows  # `beats A on AP and B on AR`
        if (
            mine
            and theirs
            and len(shared) < 2
            and not is_gapped
            and not any(a & b for a in mine for b in theirs)
        ):
            both = first.named(axis, mine + theirs).named(other, min(shared, default=()))
            more = {
                "nor": {"quantity": Per("none"), "kind": axis},
                "versus": {"also": frozenset({"difference"})},
            }
            return both.but(either=word == "or" or second.either, plural=True, **more.get(word, {}))  # type: ignore[arg-type]
    return None


def several(frame: Frame) -> Frame | None:
    return frame if frame.listed_axis else None


def quantify(frame: Frame, quantity: str | Test) -> Frame | None:
    if isinstance(quantity, Comparison):
        if not (str(quantity.operand).isdecimal() and (frame.kind or frame.tests)) or quantity.relation in (
            "better",
            "worse",
        ):
            return None
        quantity = "any" if (quantity.relation, quantity.operand) == ("at_least", "1") else quantity
    if frame.asked or not isinstance(quantity, str | Comparison):
        return None
    if quantity == "any":
        return (
            frame.but(either=True) if frame.listed_axis else frame.but(quantity=frame.quantity or Per("any"))
        )
    fits = {
        "each": frame.kind or frame.plural or frame.size,
        "all": frame.plural or not frame.tests,
        "none": frame.is_line and frame.is_blank,
    }.get(str(quantity), frame.kind or frame.plural or frame.columns or not frame.tests)
    return frame.but(quantity=Per(quantity)) if fits and not frame.quantity else None


def sized(frame: Frame, number: str) -> Frame | None:
    if not (number.isdecimal() and int(number)) or frame.size or frame.asked or frame.quantity or frame.moves:
        return None
    return (
        frame.but(size=int(number)) if frame.plural or frame.pick or frame.is_blank or number == "1" else None
    )


def winner(column: Frame, pick: Pick) -> Frame | None:
    return column.but(pick=pick, kind="row") if column.columns and pick.order in ("best", "worst") else None


def picks(frame: Frame, number: str) -> Frame | None:
    return sized(frame, number) if frame.pick and not frame.kind and number != "1" else None


def sort(frame: Frame) -> Frame | None:
    return None if frame.asked else narrow(frame, Pick(sorts=True))


def sort_from(start: Frame, end: Frame | str) -> Frame | None:
    """`from cheapest to dearest`, `cheapest first`"""
    if isinstance(end, str):
        pick = start.pick and start.columns and start.has_only("pick", "columns") and sorting(start.pick, end)
    else:
        pick = start.pick and end.pick and start.columns == end.columns and from_to(start.pick, end.pick)
    return start.but(pick=pick) if pick else None
