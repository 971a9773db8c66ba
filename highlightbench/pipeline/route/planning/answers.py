"""A whole question's plans: its steps, and what to read at the end under the benchmark's own keys."""

from dataclasses import replace

from ....table import Aggregate, Calculate, Move, Plan, Rank, Steps
from ..meaning import (
    MISSING,
    ORDER_OF,
    Comparison,
    Frame,
    Not,
    Pick,
    With,
    across,
    is_markup,
    is_open,
    left_out_by,
)
from ..rules.frames import narrow
from ..rules.nouns import pair
from .filters import compares_grades
from .keys import LISTS_OF_LINES, Keys, is_specific, under_keys, wants_verdict
from .scope import settled
from .steps import steps_of
from .terms import Senseless, Terms, require
from .verdicts import verdict_plans

Answer = dict[str, str]


def plans(frame: Frame, terms: Terms, keys: Keys) -> list[Plan]:
    """One plan, or two that must agree."""
    if "difference" in frame.also and frame.pick and not frame.listed_axis:
        frame = frame.but(also=frame.also - {"difference"} | {"value"})  # `the lowest, and how much is it?`
    if "difference" in frame.also or "difference" in keys:
        frame = _as_pair(frame)
    if frame.verdict:
        require(
            not frame.is_stated or wants_verdict(keys) or (frame.is_one("row") and frame.columns),
            "it asks nothing",
        )
        require(len(keys) < 2 and not any(map(is_specific, keys)), "it asks for more than yes or no")
        return verdict_plans(frame.but(verdict=None), frame.verdict, terms, next(iter(keys), None))
    require(not wants_verdict(keys), "it is no yes/no question")
    require(not frame.moves or keys.keys().isdisjoint(LISTS_OF_LINES), "a step leads to no list")
    steps, answer = _of_a_pair(frame, terms) or _of_cells(frame, terms)
    if frame.decimals is not None:
        if not isinstance(last := steps[-1], Aggregate | Calculate):
            require(list(answer.values()) == ["value"], "there is no number to round")
            steps, answer = (*steps, last := Aggregate("max")), {"value": "result"}
        steps = (*steps[:-1], replace(last, decimals=frame.decimals))
    return [Plan(steps, under_keys(answer, keys, isinstance(steps[-1], Aggregate | Calculate)))]


def _as_pair(frame: Frame) -> Frame:
    """`Does DETR beat Ours, and by how much?` compares the two."""
    if isinstance(test := frame.verdict, With) and (whole := narrow(frame.but(verdict=None), test)):
        frame, test = whole.but(tests=whole.tests[:-1]), whole.tests[-1] if whole.tests else None
    if isinstance(test, Comparison) and isinstance(test.operand, Frame):
        if both := pair(frame.but(verdict=None, asked=""), test.operand):
            return both.but(tests=(test._replace(operand=None),))
        raise Senseless("it does not name two cells to compare")
    return frame.but(also=frame.also | {"difference"})


def _of_a_pair(frame: Frame, terms: Terms) -> tuple[Steps, Answer] | None:
    """`Which is higher, DETR or Ours?` and `DETR vs Ours` give the one ahead and the difference."""
    opened = (
        [] if compares_grades(frame) else [t for t in frame.tests if is_open(t) and t.relation in ORDER_OF]
    )
    if not (
        opened or frame.function == "difference" or ("difference" in frame.also and not frame.calculations)
    ):
        return None
    axis = frame.listed_axis
    if frame.function == "difference" and not opened:
        if frame.per and frame.per.quantity == "each" and axis:
            return steps_of(frame, terms), {"values": f"by_{frame.per.axis}"}
        if frame.places == 2 and not axis:
            return steps_of(frame, terms), {"difference": "result"}
    is_plain = frame.function in (None, "difference") and len(frame.tests) == len(opened) < 2
    is_two = len(frame.names(axis)) == 2
    require(axis and is_plain and (is_two or opened), "it does not name two cells to compare")
    terms.require_clear_names(frame, axis)
    terms.require_one(frame, across(axis))
    pick = Pick(ORDER_OF[opened[0].relation], opened[0].by) if opened else frame.pick or Pick("largest")
    steps = steps_of(Frame(frame.rows, frame.columns, pick=Pick(pick.order, pick.by, 1 + is_two)), terms)
    return (
        ((*steps, Aggregate("difference")), {axis: axis, "difference": "result"})
        if is_two
        else (steps, {axis: axis})
    )


def _of_cells(frame: Frame, terms: Terms) -> tuple[Steps, Answer]:
    one_row = frame.rows or any(
        isinstance(t, With) and t.frame.kind == "row" and not t.frame.plural for t in frame.tests
    )
    if frame.function == "amount":  # `how much`
        frame = frame.but(function="count" if frame.plural else None if one_row else "amount")
        require(frame.function != "amount", "it does not say how much of what")
    if frame.function == "count" and one_row and frame.columns and not (frame.cell_tests or frame.kind):
        frame = frame.but(function=None)  # `how many GFLOPs does DETR use`
    if (
        frame.is_one_cell
        and frame.pick
        and frame.pick.sorts
        and not (frame.function or frame.moves or (frame.asked and frame.is_line))
    ):
        frame = frame.but(function="place")
    frame = settled(frame)
    _require_a_question(frame, terms)
    steps = steps_of(frame, terms)
    return steps, _of_results(frame) or _of_places(frame, steps) or _of_a_set(frame, steps)


def _require_a_question(frame: Frame, terms: Terms) -> None:
    require(not (frame.is_one_cell and frame.function == "count"), "there is only one cell to count")
    if frame.is_bare:
        require(
            not (frame.asked and frame.is_line) or (frame.is_one_cell and frame.kind == "row"),
            "it asks nothing about them",
        )
        are_values = frame.plural and frame.kind in ("value", "cell") and frame.is_scoped
        has_column = frame.columns or len(terms.graph.data_columns) == 1
        require((frame.rows and has_column) or are_values, "it names no row and column that I can find")
        terms.require_clear_names(frame, *(() if frame.plural else ("row", "column")))
    elif frame.has_only("rows", "columns", "tests"):
        require(not frame.is_one_cell, "it asks nothing")
        left_out = [left_out_by(test) for test in frame.tests]
        drops_columns = all(other and other.is_bare and other.columns for other in left_out)
        require(not drops_columns or frame.kind == "column" or frame.rows, "it asks nothing")
        drops_rows = any(other and other.is_line and other.tests for other in left_out)
        only_denies = all(isinstance(test, Not) for test in frame.tests) and not drops_rows
        require(not only_denies or frame.kind or frame.asked or frame.columns, "it asks nothing")
    is_described = frame.kind != "row" and frame.tests and is_markup(*frame.tests)
    is_sized = frame.size in (None, 1, len(frame.rows)) or frame.per or frame.is_computed or is_described
    require(is_sized, f"I cannot tell what {frame.size} is for")


def _lists(*kinds: str) -> Answer:
    return {f"{kind}s": f"{kind}s" for kind in sorted(kinds)}


def _of_results(frame: Frame) -> Answer | None:
    if frame.per and frame.per.quantity == "each":
        line, by = across(frame.per.axis), f"by_{frame.per.axis}"
        return (
            {f"{line}s": f"{line}_{by}"} if frame.kind == line and not frame.is_computed else {"values": by}
        )
    match frame.calculations, frame.function:
        case [*_, ("distance", Frame(is_bare=True))], _ if frame.rows and frame.tests:
            return {"row": "row", "difference": "result"}
        case [*_, (operator, _)], _:
            return {"difference" if operator == "distance" else "value": "result"}
        case _, str(function) if function.startswith("count"):
            return {"count": "result"} | _lists(*frame.also & {"row", "column"})
        case _, str(function):
            return {"rank" if function == "place" else "value": "result"}
    if not frame.moves:
        return None
    require(all(len(ways) == 1 for ways, _ in frame.moves[:-1]), "it goes several ways at once")
    ways = frame.moves[-1][0]
    return {way: way for way in (ways if len(ways) > 1 else [frame.kind if frame.is_line else "value"])}


def _of_places(frame: Frame, steps: Steps) -> Answer | None:
    if frame.per and isinstance(counted := frame.per.quantity, Pick):
        line = across(frame.per.axis)
        if counted._replace(top=counted.top or frame.size).is_one and not frame.plural:
            return {line: line}
        return {f"{line}s": "rows" if line == "row" else "ranked_columns"}
    if not (pick := frame.pick):
        return None
    line = "column" if frame.is_one("row") or frame.kind == "column" else "row"
    if not pick.is_one:
        wants_values = frame.kind == "value" and frame.asked and "row" not in frame.also
        return _lists("value") if wants_values else {"ranking": "rows" if line == "row" else "ranked_columns"}
    if isinstance(steps[-1], Rank) and steps[-1].ties:
        return _lists("value" if frame.kind in ("cell", "value") and not frame.also else line)
    if frame.is_one("row") or frame.is_one("column"):
        is_a_number = frame.kind == "value" or (frame.asked == "what" and not frame.is_line)
        wanted, has_value = [line], (pick.order in ("largest", "smallest") or is_a_number) and not pick.near
    else:
        wanted, has_value = (
            ["row", "column"],
            not ({"row", "column"} <= frame.also or frame.is_line or frame.kind == "cell"),
        )
    return {name: name for name in (*wanted, *["value"] * (has_value or "value" in frame.also))}


def _of_a_set(frame: Frame, steps: Steps) -> Answer:
    is_where, own = {"row", "column"} <= frame.also | {frame.kind}, frame.cell_tests
    if frame.kind in ("header", "label") and frame.also:
        return _lists(*frame.also)
    if is_where and not frame.is_one("column"):
        return _lists("row", "column") if frame.plural else {"row": "row", "column": "column"}
    if isinstance(steps[-1], Move) or (
        frame.is_bare and (frame.is_one_cell or not (frame.columns or frame.plural))
    ):
        return {"value": "value"}
    is_of_rows = not frame.kind and (not is_markup(*own) or not (own or frame.columns))
    if not frame.is_bare and (frame.is_line or MISSING in own or frame.per or is_where or is_of_rows):
        line = "column" if frame.kind == "column" or (frame.kind != "row" and frame.is_one("row")) else "row"
        return _lists(line) | _lists(*frame.also & {"value"})
    return _lists("value") | _lists(*() if frame.is_bare else frame.also & {"row", "column"})
