"""Turns a shorthand into steps of the DSL, from left to right, starting from all data cells.

`C1 < N1 C2 best` keeps the cells of column C1 below N1, goes along their rows to C2, and keeps the best.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Any

from ...table import MARKUPS, Unanswerable
from ...table import plan as dsl
from ...table.markups import GRADES
from ...table.plan import Aggregate, Along, Calculate, Check, Compare, Each, Filter, Rank, Select, Step, Steps
from .shorthand import ASKS, CALCULATIONS, COMPARISONS, FUNCTIONS, ORDERS, Shorthand, kind_of, require
from .terms import Lines, Terms

# What may follow `( C1 bold or C2 bold )`, which keeps whole rows.
_OF_WHOLE_ROWS = ("", "(", ")", "not", "or", "any", "none", "all", "across", "row", "rows", "count-rows")


@dataclass
class Chain:
    """Steps, with what is known of their cells before they run. No rows or columns means all of them."""

    steps: list[Step] = field(default_factory=list)
    rows: Lines = ()
    columns: Lines = ()
    is_vague: bool = False  # a name fits several columns, as `AP` does `COCO / AP` and `VOC / AP`
    is_narrowed: bool = False  # by anything but names
    within: str = ""  # `row` or `column`, if it runs once for each
    numbers: Each | None = None  # the step that put a number in the place of each row or column
    order: str = ""  # the shorthand's word for its last ranking
    decimals: int | None = None  # of its last number

    def ends_in(self, *operators: type) -> bool:
        return bool(self.steps) and isinstance(self.steps[-1], operators)

    def add(self, *steps: Step) -> None:
        self.steps, self.is_narrowed = [*self.steps, *steps], True

    def select(self, **changes: Any) -> None:
        require(self.steps and isinstance(self.steps[0], Select))
        self.steps[0] = replace(self.steps[0], **changes)

    def branch(self, **changes: Any) -> "Chain":
        """A sub-plan that starts from this chain's cells."""
        return replace(self, steps=[], is_narrowed=True, **changes)


class Compiler:
    """Unless `includes_anchor`, a cell or row that others are compared with is not among the answers."""

    def __init__(self, shorthand: Sequence[str], terms: Terms, includes_anchor: bool = False) -> None:
        self.words, self.terms, self.includes_anchor = Shorthand(shorthand, terms), terms, includes_anchor
        self.compared: list[int] = []
        self.left_out: list[Step] = []

    def question(self) -> tuple[Chain, list[str]]:
        """The steps, and what is asked of their outcome."""
        polarity = self.words.take("higher-better", "lower-better")
        self.terms.polarity = polarity and ("up" if polarity == "higher-better" else "down")
        chain, asks = self.chain(Chain([Select()])), list(filter(None, self.words))
        require(set(asks) <= set(ASKS))
        return chain, asks

    def chain(self, chain: Chain) -> Chain:
        while (word := self.words[0]) not in ("", ")", "or", *ASKS):
            require(not chain.ends_in(Check, Compare))
            if chain.ends_in(*dsl.RESULTS) or word in (*CALCULATIONS, "round"):
                self.calculation(chain)
            elif (axis := kind_of(word)) in ("row", "column"):
                self.names(chain, axis or "")
            elif not self.movement(chain):
                self.step(chain)
        return chain

    def up_to_bracket(self, chain: Chain) -> Chain:
        require(self.chain(chain).steps and self.words.take(")"))
        return chain

    def names(self, chain: Chain, axis: str) -> None:
        """Rows that are named narrow the cells. Columns that are named are reached along the rows."""
        names = []
        while kind_of(self.words[0]) == axis:
            names.append(self.words.name()[1])
        names = [
            name for name in names if not any({*other} < {*name} for other in names)
        ]  # `COCO` and its `AR`
        lines = tuple(dict.fromkeys(line for name in names for line in name))
        if axis == "row":
            if chain.is_narrowed or chain.rows:
                chain.add(self.terms.within(axis, lines))
            else:
                chain.steps[0] = self.terms.select(lines, chain.columns)
            chain.rows = lines
            return
        if not chain.is_narrowed:
            chain.select(columns=self.terms.refs(axis, lines))
        elif lines != chain.columns or chain.numbers:
            chain.add(Along("row", self.terms.refs(axis, lines)))
        chain.columns, chain.is_vague, chain.numbers = lines, any(name[1:] for name in names), None

    def movement(self, chain: Chain) -> bool:
        if word := self.words.take("headers", "labels"):
            if chain.steps[1:]:
                lines = tuple(chain.steps)
                chain.steps = [Select(rows=lines) if word == "labels" else Select(columns=lines)]
            chain.select(region=word[:-1])
        elif word := self.words.take(*dsl.DIRECTIONS):
            chain.add(dsl.Move(word, self.words.whole_number() if kind_of(self.words[0]) == "number" else 1))
            chain.rows, chain.columns = ((), chain.columns) if word in ("up", "down") else (chain.rows, ())
        elif word := self.words.take("across"):
            chain.add(Along("row"))
            chain.columns, chain.is_vague, chain.numbers = (), False, None
        elif word := self.words.take("to"):
            chain.rows, chain.numbers = () if self.words.take("all") else self.words.name()[1], None
            chain.add(Along("column", self.terms.refs("row", chain.rows)))
        return bool(word)

    def step(self, chain: Chain) -> None:
        by, since = self.measure(), len(self.compared)
        if self.words[0] in ORDERS:
            chain.add(self.rank(chain, by))
        elif word := self.words.take(*FUNCTIONS):
            self.need_one_column(chain, word.startswith("count"))
            chain.add(Aggregate(FUNCTIONS[word], by=by))
        elif by != "value":
            chain.add(*self.comparison(chain, by))
        elif word := self.words.take("byrow", "bycolumn"):
            self.words.need("(")
            inner = self.up_to_bracket(chain.branch(within=word[2:]))
            if word == "byrow" and len(chain.columns) == 1 and inner.ends_in(Check, Aggregate):
                chain.add(Along("row"))  # One cell is nothing to count or add up.
                chain.columns = ()
            chain.add(*self.without_compared(chain, since), each := Each(word[2:], tuple(inner.steps)))
            chain.columns = chain.columns if inner.ends_in(*dsl.RESULTS) else inner.columns
            chain.is_vague, chain.numbers = False, each if inner.ends_in(Aggregate, Calculate) else None
        elif self.words.take("place"):
            ahead = {"largest": ">", "smallest": "<", "best": "better", "worst": "worse"}[self.order(chain)]
            self.words.appendleft(ahead)
            chain.add(*self.test(chain), Aggregate("count"), Calculate("plus", "1"))
        elif word := self.words.take("any", "none"):
            chain.add(Check("any", word == "none"))
        elif word := self.words.take("is", "all"):
            test = self.test(chain, negate=word == "all", is_verdict=True)
            chain.add(*self.without_compared(chain, since) * (word == "all"))
            self.verdict(chain, test, of_all=word == "all")
        elif self.words[0] == "not" and kind_of(self.words[1]) == "row" and not chain.is_narrowed:
            chain.steps += self.test(chain)  # The rows are still whole, so a column can join the select.
            self.left_out.append(chain.steps[-1])
        else:
            self.words.take("in")
            chain.add(*self.test(chain))

    def verdict(self, chain: Chain, test: list[Step], of_all: bool) -> None:
        """Whether all the cells pass a test, which is then negated, or whether the one cell does."""
        if chain.steps and isinstance(chain.steps[0], Select):
            cells, passing = (len(self.terms.cells(steps)) for steps in (chain.steps, chain.steps + test))
            if not cells or not (of_all or passing in (0, cells)):
                raise Unanswerable(f"it speaks of {'some cells' if of_all else 'one cell'}, but {cells} fit")
        match test:
            case [Filter(order, None, negate, None, "value")] if order in dsl.ORDERS and not of_all:
                chain.add(Check(order, negate))
            case _:
                chain.add(*test, Check("any", negate=of_all))

    def measure(self) -> str:
        word = self.words.take(*GRADES, "grade")
        return self.terms.only_grade() if word == "grade" else word or "value"

    def need_one_column(self, chain: Chain, unless: bool = False) -> None:
        if chain.is_vague and not (unless or chain.within or len(chain.rows) == 1 or "cell" in self.words):
            raise self.terms.too_many("column", chain.columns)

    def order(self, chain: Chain) -> str:
        self.need_one_column(chain)
        chain.order = word = self.words.need(*ORDERS)
        is_good, default = word in ("max", "best", "top"), "up" * (word in ("top", "bottom"))
        is_by_size = word in ("max", "min") or (chain.numbers and not _keeps_direction(chain.numbers))
        require(
            not is_by_size or word not in ("best", "worst"), "I cannot tell whether more of that is better"
        )
        way = "up" if is_by_size else self.terms.better(chain.columns, default)
        return (
            ("worst", "best")[is_good]
            if way == "arrows"
            else ("smallest", "largest")[is_good == (way == "up")]
        )

    def rank(self, chain: Chain, by: str) -> Rank:
        order = self.order(chain)
        if self.words.take("nth"):
            return Rank(order, place := self.words.whole_number(), by, start=place)
        if self.words.take("sorted"):
            return Rank(order, None, by, ties=by == "value")
        if kind_of(self.words[0]) == "number":
            return Rank(order, self.words.whole_number(), by)
        # Many cells may have the darkest shade, and a plural asks for all that share the first place.
        is_plural = self.words[0].startswith(("rows", "columns", "cells", "count"))
        return Rank(order, 1, by, ties=is_plural or by != "value")

    def test(self, chain: Chain, negate: bool = False, is_verdict: bool = False) -> list[Step]:
        """Steps that keep some of the cells."""
        if self.words.take("not"):
            return self.test(chain, not negate, is_verdict)
        if kind_of(word := self.words[0]) in ("row", "column"):
            return [self.terms.within(*self.words.name(), negate)]
        if word in (*COMPARISONS, *GRADES, "grade", "leads"):
            return self.comparison(chain, self.measure(), negate, is_verdict)
        if word in ("(", "apart"):
            since = len(self.compared)
            step = self.alternatives(chain, negate) if word == "(" else self.distance(chain, negate)
            may_pass_itself = not is_verdict and (negate or word == "apart")
            return [*self.without_compared(chain, since) * may_pass_itself, step]
        markups = (*MARKUPS, "marked", "missing", "painted", "arrow-up", "arrow-down")
        name, value = self.words.value("mark") or self.words.need(*markups).partition("-")[::2]
        value = value or self.words.value("hue")
        markup = (
            self.terms.painted(value, chain.rows, chain.columns) if name == "painted" else Filter(name, value)
        )
        return [replace(markup, negate=negate)]

    def comparison(self, chain: Chain, by: str, negate: bool = False, is_verdict: bool = False) -> list[Step]:
        """A test of the cells' values, shades or weights."""
        if self.words.take("inverted"):
            return [Each("column", (Filter("inverted", None, negate, by=by),))]
        require(not (chain.numbers and self.words[0] == "leads"))
        if self.words.take("leads"):
            if (rank := self.rank(chain.branch(is_vague=False), by)).top == 1 and not self.left_out:
                return [Filter(rank.order, None, negate, by=by)]
            leaders = Each("column", (replace(rank, ties=rank.top == 1),))
            return [Filter("in", (Along("column"), *self.left_out, leaders), negate)]
        test = self.relation(chain)
        self.need_one_column(chain, by != "value" or test == "equals")
        operand, line = self.operand(chain, by, per_column=True)
        steps: list[Step] = [Filter(test, operand, negate, by=by)]
        is_cell = line != "row" and not isinstance(operand[-1], (str, Rank, *dsl.RESULTS))
        is_kept = self.includes_anchor or is_verdict or len(chain.rows) == 1
        if is_cell and not is_kept and negate != (test in ("equals", "at_least", "at_most")):
            steps.append(Filter("in", operand, negate=True))
        return [Each(line, tuple(steps))] if line else steps

    def relation(self, chain: Chain) -> str:
        test = COMPARISONS[self.words.need(*COMPARISONS)]
        if test not in ("better", "worse") or (way := self.terms.better(chain.columns)) == "arrows":
            return test
        return "above" if (way == "up") == (test == "better") else "below"

    def alternatives(self, chain: Chain, negate: bool) -> Step:
        branches: list[Chain] = []
        while self.words.take("or" if branches else "("):
            branches.append(self.chain(chain.branch()))
        self.words.need(")")
        if not chain.columns and any(branch.columns for branch in branches):
            require(kind_of(self.words[0]) or self.words[0] in _OF_WHOLE_ROWS)
        conditions = tuple(map(_as_condition, branches))
        return dsl.AnyOf(conditions, negate) if negate or conditions[1:] else conditions[0]

    def distance(self, chain: Chain, negate: bool) -> Step:
        """Tests each cell's distance from an operand, or puts that distance in the cell's place."""
        self.words.need("apart")
        each = Each("row", (Calculate("distance", self.operand(chain, per_column=True)[0]),))
        if self.words[0] in COMPARISONS:
            each = Each("row", (*each.steps, Compare(self.relation(chain), self.operand(chain)[0], negate)))
        require(
            not chain.numbers
            and (each.steps[1:] or (len(chain.columns) == 1 and self.words[0] in ORDERS[:2]))
        )
        chain.numbers = None if each.steps[1:] else each
        return each if len(chain.columns) == 1 else Each("column", (each,))

    def without_compared(self, chain: Chain, since: int) -> list[Step]:
        rows = tuple(dict.fromkeys(self.compared[since:]))
        is_kept = not rows or chain.within or len(chain.rows) == 1
        return [] if is_kept else [self.terms.within("row", rows, negate=True)]

    def operand(self, chain: Chain, by: str = "value", per_column: bool = False) -> tuple[str | Steps, str]:
        """A number or a sub-plan, and the kind of line, if any, in which it must be found anew."""
        if number := self.words.value("number"):
            return self.terms.number(number, chain.columns), ""
        inner = Chain([self.terms.select((), chain.columns)], (), chain.columns)
        if not self.words.take("("):
            axis, lines = self.words.name()
            if lines[1:]:
                raise self.terms.too_many(axis, lines)
            named = self.terms.select(lines, chain.columns) if axis == "row" else self.terms.select((), lines)
            if chain.numbers:  # the same number, of the line that is named
                require(chain.numbers.line == axis)
                return (named, *chain.numbers.steps), ""
            if axis == "column":
                return (Along("row", named.columns),), "row"
            self.compared += lines
            inner.steps, per_column = [named], not chain.ends_in(*dsl.RESULTS)
        elif self.words.take("these"):
            return _as_number(self.up_to_bracket(chain.branch()), by), ""
        elif (
            kind_of(self.words[0]) == "column" and self.words[1] in CALCULATIONS
        ):  # `( C2 * 2 )`, of the same row
            return tuple(self.up_to_bracket(chain.branch()).steps), "row"
        elif self.words.take("table") or "column" in map(
            kind_of, takewhile(lambda word: word != ")", self.words)
        ):
            return _as_number(self.up_to_bracket(Chain([Select()])), by), ""
        else:
            _as_number(self.up_to_bracket(inner), by)
        first, *rest = inner.steps
        if len(chain.columns) == 1 or chain.numbers or not (per_column or chain.within == "column"):
            return (first, *rest), ""
        assert isinstance(first, Select)
        rows = self.terms.graph.groups[first.group] if first.group else first.rows
        return (Along("column", rows), *rest), "column"

    def calculation(self, chain: Chain) -> None:
        if word := self.words.take(*CALCULATIONS):
            self.need_one_column(chain)
            operand = self.operand(chain)[0]
            if isinstance(operand[0], str | Select):
                _as_number(chain)
            chain.add(Calculate(CALCULATIONS[word], operand), *[Calculate("times", "-1")] * (word == "fall"))
        elif self.words.take("round"):
            chain.decimals = self.words.whole_number(least=0)
            if self.words[0] not in ("", *ASKS):
                chain.steps, chain.decimals = rounded(chain.steps, chain.decimals), None
        else:
            negate = "not" in (self.words.take("is"), self.words.take("not"))
            chain.add(Compare(self.relation(chain), self.operand(chain)[0], negate))


def rounded(steps: Sequence[Step], decimals: int) -> list[Step]:
    match steps:
        case [*before, Aggregate() | Calculate() as last]:
            return [*before, replace(last, decimals=decimals)]
        case [*before, Each(line, inner)]:
            return [*before, Each(line, tuple(rounded(inner, decimals)))]
    return [*steps, Calculate("plus", "0", decimals)]


def _as_number(chain: Chain, by: str = "value") -> Steps:
    """The highest value is one number, even where two cells hold it."""
    match chain.steps[-1:]:
        case [Rank("largest" | "smallest" as order, 1, "value")] if by == "value":
            chain.steps[-1] = Aggregate("max" if order == "largest" else "min")
    return tuple(chain.steps)


def _keeps_direction(each: Each) -> bool:
    """A mean is better in the same direction as its terms. A count or a gap is not."""
    return getattr(each.steps[-1], "function", "") in ("sum", "mean", "median", "min", "max")


def _as_condition(branch: Chain) -> dsl.Condition:
    require(branch.steps and not branch.ends_in(*dsl.RESULTS))
    match branch.steps:
        case [Filter() | dsl.AnyOf() as condition]:
            return condition
        case [Along("row", [str(column)]), Filter(argument=None | str() | [Select(), *_]) as test]:
            return replace(test, column=column)
    leaves_its_cells = any(isinstance(step, Along) for step in branch.steps)
    return Filter("in_rows" if leaves_its_cells else "in", tuple(branch.steps))
