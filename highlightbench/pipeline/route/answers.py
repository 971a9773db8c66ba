"""From a whole question's meaning to its plans: what to read at the end, and under which keys."""

from collections.abc import Mapping
from dataclasses import replace

from ...table import Aggregate, Calculate, Check, Compare, Filter, Move, Plan, Rank, Steps
from .compose import EXISTS, ORDER_OF, pair
from .frames import cell_tests, is_markup, narrow, restrict
from .meaning import MISSING, Comparison, Frame, Join, Not, Pick, Test, With, across
from .planning import Planner, is_open, require
from .words import SENSES, forms_of, tokenize

_VERDICT_KEYS = ("present", "missing", "consistent")
_KEY_READINGS = {"ranking": "rows", "who": "row", "name": "row", "names": "rows", "winner": "row"}
_KEY_READINGS |= {way: way for way in ("up", "down", "left", "right")}


def plans(frame: Frame, planner: Planner, keys: Mapping[str, str]) -> list[Plan]:
    """One plan, or two that must agree. `keys` maps each key that the prompt asks for to its placeholder."""
    if "difference" in frame.also and frame.pick and max(len(frame.rows), len(frame.columns)) < 2:
        frame = frame.but(also=frame.also - {"difference"} | {"value"})  # `the lowest, and how much is it?`
    if "difference" in frame.also or "difference" in keys:
        frame = _as_pair(frame)
    if frame.verdict:
        is_one_cell = frame.is_one("row") and bool(frame.columns)
        require(frame.refers != "stated" or wants_verdict(keys) or is_one_cell, "it asks nothing")
        require(
            len(keys) < 2 and not any(_reading_named(key) or key == "count" for key in keys),
            "it asks for more than yes or no",
        )
        return _verdicts(frame, planner, next(iter(keys), None))
    require(not wants_verdict(keys), "it is no yes/no question")
    steps, answer = _listing(frame, planner, set(keys))
    if frame.decimals is not None:
        if not isinstance(steps[-1], Aggregate | Calculate):
            require(list(answer.values()) == ["value"], "there is no number to round")
            steps, answer = (*steps, Aggregate("max")), {"value": "result"}
        steps = (*steps[:-1], replace(steps[-1], decimals=frame.decimals))  # type: ignore[type-var,call-arg]
    return [Plan(steps, _under_keys(answer, keys, isinstance(steps[-1], Aggregate | Calculate)))]


def _as_pair(frame: Frame) -> Frame:
    """`Does DETR beat Ours, and by how much?` compares the two."""
    if isinstance(test := frame.verdict, With):
        frame = narrow(frame.but(verdict=None), test) or frame
        test = frame.tests[-1] if frame.tests else None
        frame = frame.but(tests=frame.tests[:-1])
    if isinstance(test, Comparison) and isinstance(test.operand, Frame):
        both = pair(frame.but(verdict=None, asked=None), test.operand)
        require(both, "it does not name two cells to compare")
        return (both or frame).but(tests=(test._replace(operand=None),))
    return frame.but(also=frame.also | {"difference"})


def _listing(frame: Frame, planner: Planner, keys: set[str]) -> tuple[Steps, dict[str, str]]:
    opened = [test for test in frame.tests if isinstance(test, Comparison) and is_open(test)]
    axis = next((axis for axis in ("row", "column") if len(frame.names(axis)) > 1), None)
    if any(isinstance(test, Comparison) and test.by != "value" and test.operand for test in frame.tests):
        opened = []
    if opened or frame.function == "difference" or ("difference" in frame.also and not frame.calculations):
        if frame.per and frame.per.quantity == "each" and not opened:
            return planner.steps(frame), {"values": f"by_{frame.per.axis}"}
        require(
            axis and frame.function in (None, "difference") and len(frame.tests) == len(opened) < 2,
            "it does not name two cells to compare",
        )
        assert axis
        for name in frame.names(axis):
            planner.require_one(frame.but(**{f"{axis}s": (name,)}), axis)
        planner.require_one(frame, across(axis))
        order = ORDER_OF[opened[0].relation] if opened else frame.pick.order if frame.pick else "largest"
        is_two = len(frame.names(axis)) == 2
        require(is_two or opened, "a difference takes two")
        both = frame.but(
            tests=(),
            function=None,
            calculations=(),
            pick=Pick(order, opened[0].by if opened else "value", 1 + is_two),
            kind=None,
            size=None,
            per=None,
        )
        if not is_two:
            return planner.steps(both), {axis: axis}
        return (*planner.steps(both), Aggregate("difference")), {axis: axis, "difference": "result"}
    is_one_cell = frame.is_one("row") and frame.is_one("column")
    is_of_one_row = frame.rows or any(
        isinstance(t, With) and t.frame.kind == "row" and not t.frame.plural for t in frame.tests
    )
    if (
        frame.function == "count"
        and is_of_one_row
        and frame.columns
        and not cell_tests(frame)
        and frame.kind is None
    ):
        frame = frame.but(function=None)  # `how many GFLOPs does DETR use`
    require(not (is_one_cell and frame.function == "count"), "there is only one cell to count")
    require(
        frame.kind
        or frame.asked
        or frame.is_computed
        or frame.columns
        or frame.pick
        or not frame.tests
        or any(
            not isinstance(t, Not)
            or (isinstance(t.test, With) and t.test.frame.is_line and t.test.frame.tests)
            for t in frame.tests
        ),
        "it asks nothing",
    )
    if is_one_cell and frame.pick and frame.pick.sorts and not frame.function:
        frame = frame.but(function="place")
    frame = planner.settled(frame)
    require(
        not frame.size
        or frame.size == 1
        or frame.per
        or frame.is_computed
        or (frame.kind != "row" and frame.tests and all(map(is_markup, frame.tests)))
        or len(frame.rows) == frame.size,
        f"I cannot tell what {frame.size} is for",
    )
    if frame.is_bare:
        require(not (frame.asked and frame.kind == "column"), "it asks nothing about the columns")
        require(
            frame.rows
            and frame.columns
            or (frame.plural and frame.kind in ("value", "cell") and not frame.is_blank)
            or len(planner.graph.data_columns) == 1
            and frame.rows,
            "it names no row and column that I can find",
        )
        if not frame.plural:
            for axis in ("row", "column"):
                for name in frame.names(axis):
                    planner.require_one(frame.but(**{f"{axis}s": (name,)}), axis)
    require(
        not (is_one_cell and frame.tests and not frame.is_computed and not frame.moves), "it asks nothing"
    )
    require(
        frame.is_computed
        or frame.pick
        or not frame.tests
        or not all(
            isinstance(t, Not) and isinstance(t.test, With) and t.test.frame.is_bare and t.test.frame.columns
            for t in frame.tests
        )
        or frame.kind == "column"
        or frame.rows,
        "it asks nothing",
    )
    steps = planner.steps(frame)
    return steps, _readings(frame, steps, keys)


def _readings(frame: Frame, steps: Steps, keys: set[str]) -> dict[str, str]:
    """The keys of the benchmark's own questions, wherever the question is like one of them."""
    pick, per = frame.pick, frame.per
    if per and per.quantity == "each":
        line = across(per.axis)
        return (
            {f"{line}s": f"{line}_by_{per.axis}"}
            if frame.kind == line and not frame.function
            else {"values": f"by_{per.axis}"}
        )
    if frame.calculations and frame.calculations[-1][0] == "distance":
        other = frame.calculations[-1][1]
        is_pair = frame.rows and frame.tests and isinstance(other, Frame) and other.is_bare
        return {"row": "row", "difference": "result"} if is_pair else {"difference": "result"}
    if frame.function or frame.calculations:
        key = {"count": "count", "place": "rank"}.get((frame.function or "").split("_")[0], "value")
        lines = {f"{kind}s": f"{kind}s" for kind in sorted(frame.also & {"row", "column"}) if key == "count"}
        return {"value" if frame.calculations else key: "result", **lines}
    if frame.moves:
        ways = frame.moves[-1][0]
        require(all(len(earlier) == 1 for earlier, _ in frame.moves[:-1]), "it goes several ways at once")
        return (
            {way: way for way in ways}
            if len(ways) > 1
            else {frame.kind: frame.kind}
            if frame.is_line and frame.kind
            else {"value": "value"}
        )
    line = frame.kind if frame.is_line else "row"
    assert line
    if per and isinstance(per.quantity, Pick):
        pick = per.quantity._replace(top=per.quantity.top or frame.size)
        line = across(per.axis)
        return (
            {line: line}
            if (pick.top or 1) == (pick.start or 1) and not frame.plural
            else {f"{line}s": "rows" if line == "row" else "ranked_columns"}
        )
    is_where = {"row", "column"} <= frame.also | {frame.kind}
    if pick:
        line = "column" if frame.is_one("row") else line
        if (pick.top or (0 if pick.sorts else 1)) != (pick.start or 1):
            if frame.kind == "value" and frame.asked and "row" not in frame.also:
                return {"values": "values"}
            return {"ranking": "rows" if line == "row" else "ranked_columns"}
        if isinstance(steps[-1], Rank) and steps[-1].ties:
            return (
                {"values": "values"}
                if frame.kind in ("cell", "value") and not frame.also
                else {f"{line}s": f"{line}s"}
            )
        if (
            not frame.columns
            and not frame.rows
            and is_where
            or (not frame.is_one("column") and not frame.is_one("row"))
        ):
            return {"row": "row", "column": "column"} | (
                {"value": "value"}
                if "value" in frame.also or not (is_where or frame.is_line or frame.kind == "cell")
                else {}
            )
        if pick.near:
            return {"row": "row"}
        is_merit = pick.order not in ("largest", "smallest")
        return {line: line} | (
            {}
            if is_merit
            and (frame.is_line or frame.asked != "what")
            and frame.kind != "value"
            and "value" not in frame.also
            else {"value": "value"}
        )
    own = cell_tests(frame)
    if frame.kind in ("header", "label") and frame.also:
        return {f"{kind}s": f"{kind}s" for kind in sorted(frame.also)}
    if is_where and not frame.is_one("column"):
        return {"rows": "rows", "columns": "columns"} if frame.plural else {"row": "row", "column": "column"}
    if frame.is_bare or (isinstance(steps[-1], Move)):
        return (
            {"value": "value"}
            if isinstance(steps[-1], Move)
            or len(frame.rows) == len(frame.columns) == 1
            and frame.is_one("row")
            and frame.is_one("column")
            or not frame.columns
            and not frame.plural
            else {"values": "values"}
        )
    is_of_rows = (
        MISSING in own
        or per
        or is_where
        or (frame.kind is None and (not all(map(is_markup, own)) or (not own and not frame.columns)))
    )
    if frame.is_line or is_of_rows:
        line = "column" if frame.kind != "row" and frame.is_one("row") else line
        return {f"{line}s": f"{line}s"} | ({"values": "values"} if "value" in frame.also else {})
    return {"values": "values"} | {f"{kind}s": f"{kind}s" for kind in sorted(frame.also & {"row", "column"})}


def _verdicts(frame: Frame, planner: Planner, key: str | None) -> list[Plan]:
    test, subject = frame.verdict, frame.but(verdict=None)
    assert test is not None
    quantity = frame.quantity.quantity if frame.quantity else None
    if max(len(frame.rows), len(frame.columns)) > 1 and not frame.either:
        quantity = quantity or "all"
    require(not subject.is_blank or quantity or subject.kind, "it does not say which cell is meant")
    if frame.is_computed and subject.is_computed:
        negate = isinstance(test, Not)
        test = test.test if isinstance(test, Not) else test
        require(
            isinstance(test, Comparison) and not test.margin and test.operand,
            "I cannot check that of a number",
        )
        assert isinstance(test, Comparison)
        subject = planner.settled(
            subject.but(columns=subject.columns or getattr(test.operand, "columns", ()))
        )
        check = planner.condition(test, subject.but(verdict=test))
        require(isinstance(check, Filter) and check.test != "in", "I cannot check that of a number")
        return [
            Plan(
                (*planner.steps(subject), Compare(check.test, check.argument, negate)),
                {key or "answer": "result"},
            )
        ]  # type: ignore[union-attr,arg-type]
    if (
        isinstance(test, With)
        and subject.is_bare
        and test.frame.tests
        and not any(test.frame[3:9])
        and not (test.frame.quantity or test.frame.is_line)
    ):
        # `Is DETR [bold in AP]` is about one cell.
        cell = restrict(subject.but(kind=None), test.frame.but(tests=()))
        if cell and cell.is_one("row") and cell.is_one("column"):
            subject, test = (
                cell,
                test.frame.tests[0] if len(test.frame.tests) == 1 else Join("and", test.frame.tests),
            )
    inner = test.test if isinstance(test, Not) else test
    if (
        isinstance(inner, With)
        and not inner.frame.is_line
        and not inner.frame.quantity
        and not inner.frame.per
        and not subject.columns
        and not (subject.is_line and (subject.tests or subject.pick))
    ):
        subject = subject.but(columns=inner.frame.columns if inner.frame.is_one("column") else ())
    if not subject.columns and isinstance(inner, Comparison) and isinstance(inner.operand, Frame):
        subject = subject.but(columns=inner.operand.columns)
    if (
        subject.is_bare
        and subject.is_one("row")
        and not subject.columns
        and subject.kind == "row"
        and is_markup(test)
        and not quantity
    ):
        subject = subject.but(kind="label", verdict=test)
        planner.assumptions.append("no column is named, so the row's label was looked at")
    if (
        isinstance(inner, With)
        and inner.frame.pick
        and not any(inner.frame[:3:2])
        and not inner.frame.per
        and not inner.frame.size
        and inner.frame.columns in ((), subject.columns)
    ):
        test = Not(inner.frame.pick) if isinstance(test, Not) else inner.frame.pick
    for axis in ("row", "column"):
        if subject.rows and subject.columns and not subject.plural and not quantity and not subject.per:
            for name in subject.names(axis):
                planner.require_one(subject.but(**{f"{axis}s": (name,)}), axis)
    is_about_value = test in (MISSING, Not(MISSING)) or (test == EXISTS and subject.tests == (MISSING,))
    if is_about_value and subject.is_one("row") and key in (None, "missing"):
        key, test = "missing", EXISTS if test == EXISTS else MISSING
    answer = {key or _verdict_key(subject, test): "result"}
    if (
        subject.per
        and not subject.pick
        or (
            isinstance(inner, With)
            and subject.is_line
            and (inner.frame.per or inner.frame.quantity or len(inner.frame.columns) > 1)
        )
    ):
        # The test is of whole lines, so it is put as a question about which lines pass.
        whole = subject.but(
            kind=across(subject.per.axis) if subject.per else subject.kind, verdict=None, quantity=None
        )
        lines = narrow(whole, inner)
        require(lines, "I cannot check that")
        assert lines
        bare = whole.but(
            per=None,
            tests=tuple(t for t in whole.tests if t not in cell_tests(whole)),
            columns=() if whole.kind == "row" else whole.columns,
            rows=whole.rows if whole.kind == "row" else (),
        )
        start, passing = (
            planner.steps(bare),
            Filter(f"in_{whole.kind}s", planner.steps(lines), isinstance(test, Not)),
        )
        failing = replace(passing, negate=not passing.negate)
    else:
        subject = planner.settled(subject.but(verdict=test))
        start = planner.steps(subject)
        if (
            isinstance(test, Pick)
            and (test.top or 1) == 1
            and test.by == "value"
            and not quantity
            and not subject.plural
        ):
            order = planner.condition(test, subject)
            return [Plan((*start, Check(order.test)), answer)]  # type: ignore[union-attr]
        if test == EXISTS:
            if isinstance(quantity, Comparison):
                counted = planner.steps(subject.but(function="count", quantity=None))
                return [Plan((*counted, Compare(quantity.relation, str(quantity.operand))), answer)]
            return [Plan((*start, Check("any", quantity == "none")), answer)]
        passing = planner.condition(test, subject)
        failing = planner.condition(test, subject, negate=True)
    require(not isinstance(quantity, Comparison | Pick), "I cannot check that count")
    some = Plan((*start, passing, Check("any", quantity == "none")), answer)
    every = Plan((*start, failing, Check("any", negate=True)), answer)
    if (
        quantity in ("any", "none")
        or subject.either
        or (subject.is_one("row") and subject.is_one("column") and subject.is_bare)
        or (
            subject.but(verdict=None).is_bare
            and subject.is_one("row")
            and (subject.is_one("column") or subject.kind == "label")
        )
    ):
        return [some]
    # With no determiner, `is the bold value above 40` has an answer only if any and all agree.
    return [every] if quantity or subject.plural else [some, every]


def _verdict_key(subject: Frame, test: Test) -> str:
    other = (
        test.frame
        if isinstance(test, With)
        else Frame(pick=test)
        if isinstance(test, Pick)
        else Frame(tests=(test,))
    )
    tests = [t for t in (*subject.tests, *other.tests) if t != EXISTS]
    tests = [t for t in tests if not (isinstance(t, Comparison) and t.relation == "equals")]
    if not tests or not all(is_markup(t) and not isinstance(t, Not) for t in tests):
        return "answer"
    return "consistent" if subject.pick or other.pick else "present"


def _under_keys(answer: dict[str, str], keys: Mapping[str, str], has_result: bool) -> dict[str, str]:
    """Keys that say nothing, such as `answer`, take the question's own readings in turn."""
    readings: dict[str, str | None] = {}
    for key, shown in keys.items():
        named = _reading_named(key)
        if named and shown.startswith("[") and not named.endswith("s"):
            named += "s"
        if (
            has_result
            and named in ("value", "values")
            and "result" in answer.values()
            and "count" not in answer
        ):
            named = "result"
        is_readable = named in answer.values() or (
            not has_result and not any("by_" in r for r in answer.values())
        )
        readings[key] = answer.get(key.casefold()) or (named if is_readable else None)
    spare = [reading for reading in answer.values() if reading not in readings.values()]
    unknown = [key for key, reading in readings.items() if reading is None]
    fits = len(unknown) in (0, len(spare)) and not any(
        _reading_named(key) or key in ("count", "difference") for key in unknown
    )
    require(fits, f"it has no answer with the keys {', '.join(keys)}")
    return {key: reading or spare.pop(0) for key, reading in readings.items()} or answer


def wants_verdict(keys: Mapping[str, str]) -> bool:
    return any(key in _VERDICT_KEYS or "true" in shown or "bool" in shown for key, shown in keys.items())


def are_telling(keys: Mapping[str, str]) -> bool:
    """Whether the keys say what kind of answer is wanted."""
    return bool(keys) and all(
        key in (*_VERDICT_KEYS, "count", "difference") or _reading_named(key) for key in keys
    )


def _reading_named(key: str) -> str | None:
    """What a key such as `method` or `best_score` asks for."""
    for token in reversed(tokenize(key)):
        senses = (
            sense for form in forms_of(token.text) for sense in SENSES.get((form,), ()) if not sense.cost
        )
        nouns = {terminal for sense in senses for terminal in sense.terminals} & {
            "Noun:row",
            "Noun:column",
            "Noun:value",
        }
        if token.text in _KEY_READINGS or nouns:
            return _KEY_READINGS.get(token.text) or min(nouns).removeprefix(
                "Noun:"
            ) + "s" * token.text.endswith("s")
    return None
