"""From what a question means to the steps of a plan, on one table."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from ...table import (
    Aggregate,
    AllOf,
    Along,
    AnyOf,
    Calculate,
    Check,
    Compare,
    Condition,
    Docgraph,
    Each,
    Filter,
    Move,
    Rank,
    Ref,
    Select,
    Step,
    Steps,
    Unanswerable,
    has_markup,
)
from ...table.markups import GRADES
from ...table.values import leading_number
from .compose import ORDER_OF
from .frames import cell_tests, is_markup, restrict
from .meaning import (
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
from .words import LISTS, tokenize

_HEADER_UNIT = re.compile(r"[(\[]\s*([kKMBG])\s*[)\]]")
_CHOICES_SHOWN = 6


class Senseless(Exception):
    """The parse asks for nothing that makes sense, so another parse may be the one that was meant."""


def require(condition: object, problem: str) -> None:
    if not condition:
        raise Senseless(problem)


@dataclass
class Planner:
    """`assumptions` gathers what the table had to settle, because the question does not say."""

    graph: Docgraph
    polarity: str | None = None
    # Whether a cell that others are compared with may be among them.
    includes_anchor: bool = False
    assumptions: list[str] = field(default_factory=list)

    def steps(self, frame: Frame, outer: Frame | None = None) -> Steps:
        """The steps that select a frame's cells and compute what it asks for."""
        frame = self.settled(frame, outer)
        per = frame.per
        if per and per.quantity == "each":
            start, *narrowing = self._cells(
                frame.but(tests=tuple(t for t in frame.tests if is_about_lines(t, frame)), per=None)
            )
            inner = (*self._filters(frame.but(tests=tuple(cell_tests(frame)))), *self._outcome(frame))
            require(frame.pick or frame.function, "it does not say what to give for each")
            return (start, *narrowing, Each(per.axis or "", inner))
        if per:
            return (*self._lines_by_count(frame, per), *self._outcome(frame.but(pick=None)))
        return (
            *self._cells(frame.but(rows=()) if frame.function == "place" else frame),
            *self._outcome(frame),
        )

    def settled(self, frame: Frame, outer: Frame | None = None) -> Frame:
        """The frame with what it leaves unsaid taken from the frames within it and around it."""
        require(frame.kind != "group", "I cannot answer by group")
        require(
            not frame.quantity or isinstance(frame.quantity.quantity, str) or frame.verdict,
            "it does not say what to count in",
        )
        require(
            MISSING not in frame.tests
            or not (frame.pick or any(isinstance(t, Comparison) for t in frame.tests)),
            "a missing value has no size",
        )
        if frame.size and frame.pick and not frame.pick.top:
            frame = frame.but(pick=frame.pick._replace(top=frame.size), size=None)
        compared = [
            test for test in _flat(cell_tests(frame)) if isinstance(test, Comparison) and test.by == "value"
        ]
        operands = [
            o
            for o in (
                frame.pick and frame.pick.near,
                *(t.operand for t in compared),
                *(o for _, o in frame.calculations),
            )
            if isinstance(o, Frame)
        ]
        if not frame.columns and (
            compared or operands or frame.pick or frame.function not in (None, "count")
        ):
            lenders = [o for o in operands if o.columns]
            if frame.kind in ("row", None) and not frame.per:
                lenders += [t.frame for t in frame.tests if isinstance(t, With) and t.frame.columns]
            lenders = lenders or (
                [outer] if outer and any(test.relation != "equals" for test in compared) else []
            )
            if len({lender.columns for lender in lenders}) == 1:
                frame = frame.but(columns=lenders[0].columns)
        if (
            not frame.rows
            and frame.calculations
            and frame.is_one("column")
            and not (frame.tests or frame.pick or frame.function)
        ):
            frame = frame.but(rows=next((o.rows for o in operands if o.rows and o.columns), ()))
        frame = _with_quantity_settled(frame)
        if frame.pick and _leads_each_column(frame):
            frame = frame.but(tests=(*frame.tests, frame.pick), pick=None)
        # `Among these rows, the cost of the best one` is the cost of the best among them.
        picked = [
            t
            for t in frame.tests
            if isinstance(t, With) and t.how == "with" and t.frame.pick and is_about_lines(t, frame)
        ]
        if len(picked) == 1 and not frame.pick:
            others = tuple(t for t in frame.tests if t != picked[0] and is_about_lines(t, frame))
            inner = restrict(picked[0].frame, Frame(rows=frame.rows))
            require(inner, "the rows that it names do not go together")
            assert inner
            frame = frame.but(
                rows=(), tests=(With(inner.but(tests=inner.tests + others)), *cell_tests(frame))
            )
        return frame

    def _cells(self, frame: Frame) -> Steps:
        region = (
            frame.kind if frame.kind in ("header", "label") and (frame.tests or frame.verdict) else "data"
        )
        axis = across(frame.kind)
        if (
            frame.is_line
            and len(frame.names(axis)) > 1
            and not frame.either
            and frame.tests
            and not (frame.pick or frame.function not in (None, "count") or any(map(is_open, frame.tests)))
        ):
            return self._lines_by_count(frame, Per("every", axis=axis))
        select = self._select(frame, region or "data")
        match frame.tests:
            case [With(inner, "with"), *others] if (
                inner.kind == "row"
                and not frame.rows
                and not inner.is_bare
                and frame.kind != "row"
                and region == "data"
            ):
                # The rows keep their order, and a row that is spoken of as one must be one.
                steps = self.steps(inner, frame)
                is_one = (
                    not inner.plural
                    and (inner.size or 1) == 1
                    and not (inner.pick and (inner.pick.top or 1) > (inner.pick.start or 1))
                    and frame.is_one("column")
                    and not frame.function
                )
                reach = Move(column=select.columns[0]) if is_one else Along("row", select.columns)  # type: ignore[arg-type]
                return (*steps, reach, *self._filters(frame.but(tests=tuple(others))))
        return (select, *self._filters(frame))

    def _select(self, frame: Frame, region: str = "data") -> Select:
        rows = _union(frame.rows)
        group = next(
            (name for name, members in self.graph.groups.items() if list(members) == rows and len(rows) > 1),
            None,
        )
        return Select(
            region,
            () if group else self._refs(rows, "row"),
            self._refs(_union(frame.columns), "column"),
            group,
        )

    def _refs(self, indices: Iterable[int], axis: str) -> tuple[Ref, ...]:
        labels = self.graph.row_labels if axis == "row" else self.graph.column_labels
        texts = list(labels.values())
        return tuple(labels[n] if labels[n] and texts.count(labels[n]) == 1 else n for n in indices)

    def _filters(self, frame: Frame) -> Steps:
        # Headers and labels are no data cells, so leaving them out changes nothing.
        is_audit = any(isinstance(t, Comparison) and t.by != "value" and t.operand for t in frame.tests)
        tests = [
            t
            for t in frame.tests
            if not (
                isinstance(t, Not)
                and isinstance(t.test, With)
                and t.test.frame.is_blank
                and not t.test.frame.quantity
            )
            and not (is_audit and is_open(t))
        ]
        conditions = (self.condition(test, frame) for test in tests)
        return tuple(
            part
            for c in conditions
            for part in (c.conditions if isinstance(c, AllOf) and not c.negate else (c,))
        )

    def _lines_by_count(self, frame: Frame, per: Per) -> Steps:
        """The lines in which every cell, none, or so many of them pass."""
        line, quantity = across(per.axis), per.quantity
        own = cell_tests(frame.but(kind=None)) if frame.is_line else cell_tests(frame)
        own = [
            t for t in own if not (isinstance(t, Not) and isinstance(t.test, With) and t.test.how == "except")
        ]
        start = (
            self._select(frame),
            *self._filters(frame.but(tests=tuple(t for t in frame.tests if t not in own), kind=line)),
        )
        conditions = self._filters(frame.but(tests=tuple(own), kind=None))
        require(conditions or per.function != "count", "it does not say what to count")
        require(not frame.pick, "it asks for two orders at once")
        if quantity in ("every", "none"):
            failing = AllOf(conditions, negate=quantity == "every")  # type: ignore[arg-type]
            return (*start, Each(line, (failing, Check("any", negate=True))))
        require(
            per.function != "difference" or len(_union(frame.names(per.axis or ""))) == 2,
            "a difference takes two",
        )
        measure: Steps
        if isinstance(per.function, str):
            measure = (*conditions, Aggregate(per.function.split()[0]))
        else:
            measure = tuple(
                Calculate(how, o if isinstance(o, str) else (Along("row", self._select(o).columns),))
                for how, o in per.function
            )
        if isinstance(quantity, Comparison):
            other = quantity.operand
            require(
                other and (isinstance(other, str) or (other.is_bare and other.is_one(line))),
                "it does not say what to compare with",
            )
            limit = (
                other
                if isinstance(other, str)
                else (self._select(frame.but(**{f"{line}s": other.names(line)})), *measure)
            )  # type: ignore[union-attr]
            require(quantity.relation not in ("better", "worse"), "a count is not better or worse")
            return (*start, Each(line, (*measure, Compare(quantity.relation, limit))))
        assert isinstance(quantity, Pick)
        is_directed = per.function in ("mean", "sum", "median")
        require(is_directed or quantity.order not in ("best", "worst"), "a count is not best or worst")
        order = (
            self._order(quantity, frame)
            if is_directed
            else {"top": "largest", "bottom": "smallest"}.get(quantity.order or "", quantity.order)
        )
        top = quantity.top or frame.size or 1
        return (
            *start,
            Each(line, measure),
            Rank(order or "", top, ties=frame.plural and top == 1, start=quantity.start or 1),
        )

    def _outcome(self, frame: Frame) -> Steps:
        steps: list[Step] = []
        function, _, by = (frame.function or "").partition(" ")
        if frame.pick and (near := frame.pick.near):
            self.require_one(frame, "column")
            if isinstance(near, Frame) and not near.is_computed:
                steps.append(
                    Filter(
                        "in_rows", self.steps(near.but(columns=near.columns or frame.columns)), negate=True
                    )
                )
            steps += [
                Filter("missing", negate=True),
                Each("row", (Calculate("distance", self._operand(near, frame.but(pick=None))),)),
            ]
        if frame.pick and function != "place":
            steps.append(self._rank(frame.pick, frame))
        if frame.moves:
            require(
                not (frame.kind == "row" and frame.columns) and not frame.is_blank,
                "a row lies above no value",
            )
            if frame.kind == "row" and frame.is_one("row"):
                steps.append(Along("row", self._refs(self.graph.data_columns[:1], "column")))
            steps += [Move(ways[0], count or 1) for ways, count in frame.moves if len(ways) == 1]
        if function == "place":
            self.require_one(frame, "column")
            own = frame.but(function=None, tests=(), pick=None)
            better = "below" if self._order(frame.pick or Pick("top"), frame) == "smallest" else "above"
            better = "better" if self._order(frame.pick or Pick("top"), frame) == "best" else better
            return (Filter(better, self.steps(own)), Aggregate("count"), Calculate("plus", "1"))
        if function == "count":
            is_one_each = not frame.is_line or (frame.is_one(across(frame.kind)) and not frame.per)
            counts_values = (
                frame.kind in ("value", None)
                and not frame.per
                and (
                    frame.is_bare
                    or not frame.tests
                    or any(isinstance(t, Not) and is_markup(t) for t in frame.tests)
                    and frame.kind == "value"
                )
            )
            steps += [Filter("missing", negate=True)] * counts_values
            steps.append(Aggregate("count" if is_one_each else f"count_{frame.kind}s"))
        elif function:
            require(
                frame.columns or frame.rows or frame.tests or frame.kind or frame.per or by,
                "it does not say which cells are meant",
            )
            require(
                not (frame.is_one("row") and frame.is_one("column"))
                and not (
                    frame.pick and (frame.pick.top or 1) == (frame.pick.start or 1) and not frame.pick.sorts
                ),
                f"one cell has no {function}",
            )
            self._require_clear_columns(frame)
            steps.append(Aggregate(function, by=by or "value"))
        for operator, other in frame.calculations:
            require(function or frame.pick or frame.tests or frame.rows, "it does not say what to start from")
            steps.append(Calculate(operator, self._operand(other, frame)))
        return tuple(steps)

    def _rank(self, pick: Pick, frame: Frame) -> Rank:
        require(pick.order != "correct", "it does not say what should be correct")
        require(pick.order or pick.by == "value", "it does not say which way to sort")
        is_scoped = (
            frame.columns or frame.rows or frame.tests or frame.per or len(self.graph.data_columns) == 1
        )
        require(
            is_scoped or (pick.order in ("largest", "smallest") and not pick.sorts and frame.kind),
            "it names no column that I can find",
        )
        self._require_clear_columns(frame)
        require(not (frame.is_one("row") and frame.is_one("column")), "one cell has no order")
        require(
            pick.by == "value" or any(getattr(cell, self._grade(pick.by)) for cell in self.graph.cells),
            f"the table has no steps of {pick.by}",
        )
        top = pick.top or (None if pick.sorts else 1)
        require(
            (top or 0) <= len(self.graph.data_rows) * len(_union(frame.columns) or self.graph.data_columns),
            f"there are not {top} places",
        )
        ties = pick.by != "value" and top == 1 or (top == 1 and frame.plural and frame.kind == "row")
        return Rank(self._order(pick, frame), top, self._grade(pick.by), bool(ties), pick.start or 1)

    def _order(self, pick: Pick, frame: Frame) -> str:
        if pick.order in ("largest", "smallest"):
            return pick.order
        is_good = pick.order in (None, "best", "top", "correct")
        way = self._better(frame, default=None if pick.order in ("best", "worst", "correct") else "up")
        return (
            ("best" if is_good else "worst")
            if way == "arrows"
            else "largest"
            if is_good == (way == "up")
            else "smallest"
        )

    def _better(self, frame: Frame, default: str | None = None) -> str:
        """Which way is better in the frame's columns: `up`, `down`, or as their `arrows` say."""
        columns = _union(frame.columns) or self.graph.data_columns
        if self.polarity or all(map(self.graph.header_arrow, columns)):
            return self.polarity or "arrows"
        ways = {self.graph.header_arrow(n) or _better_by_name(self.graph.column_levels[n]) for n in columns}
        if len(ways) == 1 and (way := ways.pop()):
            self.assumptions.append(
                f"with no arrow, {'higher' if way == 'up' else 'lower'} is taken to be better, by the name"
            )
            return way
        if default is None:
            raise Unanswerable(
                "no arrow says whether higher or lower is better: ask for the highest or the lowest"
            )
        return default

    def _grade(self, by: str) -> str:
        if by != "grade":
            return by
        graded = [name for name in GRADES if any(getattr(cell, name) for cell in self.graph.cells)]
        if len(graded) != 1:
            raise Unanswerable("'lighter' may speak of a cell's shade or of its type")
        return graded[0]

    def condition(self, test: Test, frame: Frame, negate: bool = False) -> Condition:
        """The filter that keeps those of the frame's cells that pass."""
        match test:
            case Not(inner):
                return self.condition(inner, frame, not negate)
            case Join(word, tests):
                parts = tuple(self.condition(inner, frame, negate) for inner in tests)
                return parts[0] if len(parts) == 1 else (AllOf if (word == "and") != negate else AnyOf)(parts)
            case Mark():
                return replace(self._markup(test, frame), negate=negate)
            case Pick(order, by, top, _, sorts, None) if (top or 1) == 1 and not sorts and order:
                return Filter(self._order(test, frame), negate=negate, by=self._grade(by))
            case Pick():
                return self._tie(With(Frame(pick=test, columns=frame.columns)), frame, negate)
            case Comparison():
                return self._comparison(test, frame, negate)
        return self._tie(test, frame, negate)

    def _markup(self, mark: Mark, frame: Frame) -> Filter:
        if len(mark.kinds) != 2:
            return Filter(
                "missing" if mark == MISSING else "marked" if len(mark.kinds) > 2 else min(mark.kinds),
                mark.value,
            )
        # `The red cell` is a highlight or red text, whichever the table has.
        graph, kinds = self.graph, [Filter(kind, mark.value) for kind in sorted(mark.kinds)]
        near = graph.block(_union(frame.rows) or graph.data_rows, _union(frame.columns) or graph.data_columns)
        found = next(
            filter(
                None,
                ([k for k in kinds if any(has_markup(c, k) for c in cells)] for cells in (near, graph.cells)),
            ),
            kinds[1:],
        )
        if len(found) > 1:
            raise Unanswerable(
                f"the table has both {mark.value or 'coloured'} text and {mark.value or 'coloured'} highlights: say which"
            )
        self.assumptions.append("")
        return found[0]

    def _tie(self, test: With, frame: Frame, negate: bool) -> Condition:
        other = test.frame
        if other.is_bare and test.how == "except":
            axis = "rows" if not other.columns else "columns" if not other.rows else ""
            return Filter(f"in_{axis}".strip("_"), (self._select(other),), negate)
        is_of_cells = test.how == "except" and not other.is_line and other.per
        if (
            is_of_cells
            or not is_about_lines(test, frame)
            or (test.how == "except" and not other.is_line and not other.columns and frame.columns)
        ):
            if other.pick or other.per:
                own_row = other.per and other.per.axis == "row"
                same_place = other.but(
                    columns=other.columns or (() if own_row else frame.columns),
                    plural=True,
                    kind="row" if not other.per else other.kind,
                )
                return Filter("in", self.steps(same_place), negate)
            parts = [
                self.condition(inner, other.but(columns=other.columns or frame.columns))
                for inner in other.tests
            ]
            if (other.rows, other.columns) not in (
                (frame.rows, frame.columns),
                ((), frame.columns),
                ((), ()),
            ):
                parts.append(Filter("in", (self._select(other),)))
            require(parts, "it does not say which cells are meant")
            return (
                self.condition(Join("and", other.tests), frame, negate)
                if len(parts) == len(other.tests)
                else AllOf(tuple(parts), negate)
            )
        line = (
            "column"
            if "column" in (frame.kind, other.kind)
            and other.kind != "row"
            or (frame.kind == "column" and other.rows)
            else "row"
        )
        other = self.settled(other.but(kind=line), frame)
        if (
            line == "row"
            and other.is_one("column")
            and not (other.rows or other.pick or other.per)
            and other.tests
            and not any(is_about_lines(t, other.but(kind=None)) for t in other.tests)
        ):
            inner = self.condition(Join("and", other.tests), other.but(kind=None), negate)
            return (
                inner
                if other.columns == frame.columns
                else _in_column(inner, self._refs(other.columns[0], "column")[0])
            )
        return Filter(f"in_{line}s", self.steps(other, frame), negate)

    def _comparison(self, test: Comparison, frame: Frame, negate: bool) -> Condition:
        other, by = test.operand, self._grade(test.by)
        require(other is not None, "it does not say what to compare with")
        if (
            by == "value"
            and frame.kind == "row"
            and not frame.columns
            and isinstance(other, Frame)
            and other.columns
        ):
            return self._tie(With(Frame(columns=other.columns, tests=(test,))), frame, negate)
        if by == "value":
            self._require_clear_columns(frame)
        if isinstance(other, Frame) and len(other.rows) > 1 and other.is_bare:
            each = tuple(
                test._replace(operand=other.but(rows=(name,), plural=False, quantity=None))
                for name in other.rows
            )
            is_none = other.quantity == Per("none")
            return self.condition(
                Join("or" if other.either or is_none else "and", each), frame, negate != is_none
            )
        relation = test.relation
        if relation in ("better", "worse") and (way := self._better(frame)) != "arrows":
            relation = "above" if (way == "up") == (relation == "better") else "below"
        if (
            isinstance(other, Frame)
            and other.tests
            and other.is_blank is False
            and _is_any_cell(other)
            and by != "value"
        ):
            require(frame.kind == "column" and relation == other.tests[0].relation, "I cannot compare those")  # type: ignore[union-attr]
            return Filter("in", (Each("column", (Filter("inverted", by=by),)),), negate)
        line = self._shared_line(other, frame, by)
        if line and isinstance(other, Frame):
            lines = self._refs(_union(other.names(across(line))), across(line))
            inner = other.but(per=None, **{f"{across(line)}s": ()}, kind=None)
            operand: str | Steps = (
                Along(line, lines),
                *self._filters(inner),
                *self._outcome(inner.but(per=Per("each"))),
            )
        else:
            operand = self._operand(other or "", frame, by)
        parts: list[Condition] = []
        if relation != "near":
            parts.append(Filter(relation, operand, negate and not test.margin, by=by))
        if test.margin:
            require(
                not line and not isinstance(operand, str) or relation == "near" and not line,
                "I cannot measure that margin",
            )
            gap = (
                Calculate("distance", operand),
                Compare(test.margin.relation, self._number(str(test.margin.operand), frame)),
            )
            near = Filter("in", (Filter("missing", negate=True), Each("row", gap)))
            self.require_one(frame, "column")
            parts = [AllOf((*parts, near), negate)]
        condition: Condition = Filter("in", (Each(line, tuple(parts)),)) if line else parts[0]
        could_be_itself = (relation in ("equals", "at_least", "at_most", "near")) != negate
        if (
            isinstance(other, Frame)
            and could_be_itself
            and not self.includes_anchor
            and not other.is_computed
            and not frame.verdict
            and not frame.is_one("row")
            and (other.rows or other.is_line)
        ):
            anchor = Filter(
                "in" if by != "value" else "in_rows",
                self.steps(other.but(columns=other.columns or frame.columns)),
                negate=True,
            )
            return AllOf((condition, anchor))
        if (
            relation == "equals"
            and isinstance(other, str)
            and not negate
            and not frame.verdict
            and not any(
                cell.number == leading_number(str(operand))
                for cell in self.graph.block(
                    self.graph.data_rows, _union(frame.columns) or self.graph.data_columns
                )
            )
        ):
            raise Senseless(f"no cell holds {other}")
        return condition

    def _shared_line(self, other: str | Frame | None, frame: Frame, by: str) -> str | None:
        """The line in which each cell finds its own operand: `above the mean` in each of several columns."""
        if not isinstance(other, Frame):
            return None
        if (
            other.per
            and other.per.axis == "row"
            or (other.is_bare and other.columns and not other.rows and not frame.is_one("row"))
        ):
            return "row"
        if other.columns or frame.is_one("column") or len(self.graph.data_columns) == 1:
            return None
        if other.tests and not other.is_line and not other.is_computed:
            return None
        is_spread = frame.columns or frame.per or frame.kind != "row" or other.per
        require(is_spread, "it names no column that I can find")
        return "column"

    def _operand(self, other: str | Frame, frame: Frame, by: str = "value") -> str | Steps:
        if isinstance(other, str):
            return self._number(other, frame)
        asked_of = other
        if (
            other.kind == "row"
            and not other.is_bare
            and not other.function
            and frame.columns
            and (other.columns or not other.pick)
            and other.columns != frame.columns
        ):
            other = Frame(
                columns=frame.columns,
                tests=(With(other.but(calculations=())),),
                calculations=other.calculations,
            )
        other = other.but(
            columns=other.columns or (frame.columns if by == "value" or other.is_line else ()), per=None
        )
        if other.is_bare and not other.rows:
            other = other.but(
                rows=frame.rows, tests=tuple(t for t in frame.tests if is_about_lines(t, frame))
            )
        if frame.pick and other.pick and frame.calculations:
            # `The highest minus the lowest` are picked among the same rows.
            shared = tuple(
                t for t in frame.tests if not (isinstance(t, Comparison) and t.operand == asked_of)
            )
            require(
                not other.tests and not other.rows or shared or frame.rows,
                "it is unclear which rows are meant",
            )
            other = other.but(rows=other.rows or frame.rows, tests=other.tests or shared)
        if other.is_bare:
            self.require_one(other, "row")
            self.require_one(other, "column")
        return self.steps(other)

    def _number(self, written: str, frame: Frame) -> str:
        """A number in the column's own unit: `1.2B` is 1200 under `Params (M)`."""
        number = leading_number(written)
        require(number is not None, f"{written} is no number")
        assert number is not None
        if not written[-1].isalpha():
            return written.rstrip("% ")
        columns = _union(frame.columns) or self.graph.data_columns
        units = {
            match[1] if (match := _HEADER_UNIT.search(self.graph.column_labels[n])) else "" for n in columns
        }
        number /= leading_number(f"1{min(units)}") or 1
        numbers = [
            abs(leading_number(cell.text) or 0) for cell in self.graph.block(self.graph.data_rows, columns)
        ]
        if len(units) > 1 or abs(number) > 100 * max(numbers, default=0):
            raise Unanswerable(f"the table does not say in what unit to take {written}")
        return f"{number.normalize():f}"

    def require_one(self, frame: Frame, axis: str) -> None:
        labels = self.graph.row_labels if axis == "row" else self.graph.column_labels
        named = _union(frame.names(axis)) or list(labels)
        require(frame.names(axis) or len(named) == 1, f"it names no {axis} that I can find")
        if len(named) > 1:
            raise Unanswerable(
                f"it fits several {axis}s: {', '.join(repr(labels[n]) for n in named[:_CHOICES_SHOWN])}"
            )

    def _require_clear_columns(self, frame: Frame) -> None:
        """`AP` beside `COCO / AP` and `VOC / AP` does not say which numbers are meant."""
        if not (frame.per or frame.kind == "column" or frame.is_one("row")):
            for name in frame.columns:
                self.require_one(Frame(columns=(name,)), "column")


def is_open(test: Test) -> bool:
    return isinstance(test, Comparison) and test.operand is None and test.relation in ORDER_OF


def _is_any_cell(frame: Frame) -> bool:
    return len(frame.tests) == 1 and is_open(frame.tests[0])


def _with_quantity_settled(frame: Frame) -> Frame:
    """`In every column` asks for an answer in each, or says where a row must pass, or says nothing."""
    per = frame.per
    if per and per.quantity == "own":
        per = per._replace(quantity="each")
    if not per or per.quantity not in ("all", "every", "each"):
        return frame
    is_of_lines = frame.kind == across(per.axis) or (frame.verdict and frame.names(across(per.axis)))
    reduces = frame.pick or frame.function not in (None, "count") or (frame.function and not is_of_lines)
    if frame.is_one(per.axis or ""):
        return frame.but(per=None)
    if (
        per.quantity == "each"
        and (reduces or frame.function)
        and not frame.verdict
        or (per.quantity == "every" and reduces and not is_of_lines)
    ):
        return frame.but(per=per._replace(quantity="each"))
    if is_of_lines and (not frame.pick or per.quantity != "all" or frame.pick.order in ("best", "worst")):
        return frame.but(per=per._replace(quantity="every"))
    require(per.quantity == "all", "it does not say what to give for each")
    return frame.but(per=None)


def _leads_each_column(frame: Frame) -> bool:
    """In `the columns where DETR is best`, the pick is no choice among DETR's cells."""
    assert frame.pick
    if (frame.pick.top or 1) > 1 or frame.pick.sorts:
        return False
    if frame.per:
        return frame.per.quantity != "each" and frame.per.axis == "column"
    is_narrowed = frame.tests or frame.rows
    return bool(
        frame.kind == "column"
        and is_narrowed
        and (frame.plural or frame.function or frame.pick.order in ("best", "worst", "correct"))
    )


def _flat(tests: Iterable[Test]) -> Iterable[Test]:
    for test in tests:
        yield from (
            _flat(test.tests if isinstance(test, Join) else test) if isinstance(test, Join | Not) else [test]
        )


def _in_column(condition: Condition, column: Ref) -> Condition:
    if isinstance(condition, Filter):
        return replace(condition, column=column)
    return replace(condition, conditions=tuple(_in_column(inner, column) for inner in condition.conditions))


def _union(names: Names) -> list[int]:
    return list(dict.fromkeys(index for name in names for index in sorted(name)))


def _better_by_name(levels: Sequence[str]) -> str | None:
    for level in reversed(levels):
        words = {token.text for token in tokenize(level)}
        for way, name in (("down", "lower_is_better"), ("up", "higher_is_better")):
            if words.intersection(LISTS[name]):
                return way
    return None
