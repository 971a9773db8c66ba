"""Runs a plan on a docgraph: the paper's P(A | I, c, Q)."""

import operator
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from itertools import groupby, pairwise
from typing import Any

from . import quantity
from .docgraph import Cell, Docgraph
from .plan import (
    COMPARISONS,
    COUNTS,
    DIRECTIONS,
    MEMBERSHIPS,
    ORDERS,
    RESULTS,
    Aggregate,
    AllOf,
    Along,
    AnyOf,
    Calculate,
    Check,
    Compare,
    Condition,
    Each,
    Filter,
    Move,
    Plan,
    Rank,
    Ref,
    Select,
    Step,
    Steps,
    is_sub_plan,
    step_to_dict,
)
from .quantity import Quantity
from .values import leading_number, plain_number

# Each cell that a step takes in or leaves counts once. Nested `each` steps multiply them.
MAX_CELL_VISITS = 2_000_000

_COMPARE = {
    "above": operator.gt,
    "below": operator.lt,
    "at_least": operator.ge,
    "at_most": operator.le,
    "equals": operator.eq,
}

_Number = Decimal | Fraction | int
_Result = Quantity | int | bool | None


class Unanswerable(Exception):
    """The table gives this plan no answer, or more than one. The message says why."""


class _NoNumber(Unanswerable):
    """There is no number to work with, which within an `each` only drops that row or column."""


@dataclass(frozen=True)
class _Computed(Cell):
    """The number that an `each` gave for a row (its column is -1) or for a column (its row is -1)."""

    result: Quantity | int = 0


@dataclass(frozen=True)
class StepResult:
    step: Step
    cells: tuple[Cell, ...]
    result: int | bool | str | None

    def to_dict(self) -> dict[str, Any]:
        positions = [[cell.row, cell.column] for cell in self.cells]
        return {"step": step_to_dict(self.step), "cells": positions, "result": self.result}


@dataclass(frozen=True)
class Execution:
    """An answer and how it came about.

    `caveats` names each judgement that a careful reader might have made otherwise. A user still
    gets the answer; a benchmark question with any caveat is not asked.
    """

    answer: dict[str, Any]
    trace: tuple[StepResult, ...]
    caveats: tuple[str, ...]
    evidence: tuple[Cell, ...]


def execute(plan: Plan, graph: Docgraph) -> Execution:
    """Run the plan, or raise `Unanswerable`."""
    notes = _Notes()
    machine = _Machine(graph, notes)
    trace = []
    for step in plan.steps:
        machine.run(step)
        trace.append(StepResult(step, tuple(machine.cells), _printed(machine.result)))
    answer = {key: machine.read(reading) for key, reading in plan.answer.items()}
    evidence = [cell for cell in _unique([*notes.visited, *machine.cells]) if not isinstance(cell, _Computed)]
    notes.doubt(evidence)
    return Execution(answer, tuple(trace), tuple(dict.fromkeys(notes.caveats)), tuple(evidence))


def has_markup(cell: Cell, test: Filter) -> bool:
    """Whether a cell has the markup that a filter names."""
    found = getattr(cell, test.test)
    return found == test.argument if test.argument else bool(found)


@dataclass
class _Notes:
    """What a plan and its sub-plans gather together."""

    caveats: list[str] = field(default_factory=list)
    # Cells that the answer rests on though they are no longer selected, such as an anchor.
    visited: list[Cell] = field(default_factory=list)
    visits: int = 0

    def doubt(self, cells: Iterable[Cell]) -> None:
        self.caveats += (f"the reader is unsure of {cell.text!r}" for cell in cells if cell.doubtful)

    def merged(self, cells: Iterable[Cell]) -> None:
        if any(cell.merged for cell in cells):
            self.caveats.append("a merged cell belongs to several rows or columns")

    def count_visits(self, cells: int) -> None:
        self.visits += cells + 10
        if self.visits > MAX_CELL_VISITS:
            raise Unanswerable(f"the plan would visit more than {MAX_CELL_VISITS:,} cells")


@dataclass
class _Machine:
    """The state of one plan or sub-plan. Each operator is the method of its name."""

    graph: Docgraph
    notes: _Notes
    cells: list[Cell] = field(default_factory=list)
    result: _Result = None
    # Whether the last step set the result.
    has_result: bool = False
    ranked: bool = False

    def run(self, step: Step) -> None:
        before = len(self.cells)
        getattr(self, step.op)(step)
        self.has_result = isinstance(step, RESULTS)
        self.notes.count_visits(before + len(self.cells))

    def _sub_plan(self, steps: Steps, cells: list[Cell]) -> "_Machine":
        machine = _Machine(self.graph, self.notes, cells)
        for step in steps:
            machine.run(step)
        self.notes.visited += machine.cells
        return machine

    def select(self, step: Select) -> None:
        graph, self.ranked = self.graph, False
        rows = self._lines(step.rows, "row") if step.rows else graph.data_rows
        columns = self._lines(step.columns, "column") if step.columns else None
        if step.group is not None:
            if step.group not in graph.groups:
                raise Unanswerable(f"no row group is called {step.group!r}")
            members = set(graph.groups[step.group])
            rows = [row for row in rows if row in members]
        if step.region == "data":
            self.cells = graph.block(rows, graph.data_columns if columns is None else columns)
        elif step.region == "label":
            self.cells = _unique(cell for row in rows for cell in graph.label_cells(row))
        else:
            headers = map(graph.header_cells, range(graph.column_count) if columns is None else columns)
            self.cells = _unique(cell for levels in headers for cell in levels)
        if step.rows and step.columns:
            self.notes.visited += self.cells
            self.notes.merged(self.cells)

    def filter(self, step: Condition) -> None:
        verdicts = self._verdicts(step, self.cells)
        self.cells = [cell for cell, passes in zip(self.cells, verdicts, strict=True) if passes]

    any_of = all_of = filter

    def _verdicts(self, step: Condition, cells: list[Cell]) -> list[bool]:
        """Whether each cell passes. One with nothing to compare fails a comparison, negated or not."""
        if isinstance(step, AnyOf | AllOf):
            join = any if isinstance(step, AnyOf) else all
            parts = [self._verdicts(condition, cells) for condition in step.conditions]
            return [join(verdicts) != step.negate for verdicts in zip(*parts, strict=True)]
        if step.column is None:
            return [verdict is not None and verdict != step.negate for verdict in self._test(step, cells)]
        column = _resolve(step.column, self.graph.column_labels, "column")
        rows = [row for row in dict.fromkeys(cell.row for cell in cells) if row in self.graph.row_labels]
        tested = [self.graph.at(row, column) for row in rows]
        self.notes.merged([*cells, *tested])
        verdicts = zip(tested, self._test(step, tested), strict=True)
        passed = [cell for cell, verdict in verdicts if verdict is not None and verdict != step.negate]
        self.notes.visited += passed
        passed_rows = {row for cell in passed for row in cell.rows}
        return [cell.row in passed_rows for cell in cells]

    def _test(self, step: Filter, cells: list[Cell]) -> Sequence[bool | None]:
        test, argument = step.test, step.argument or ""
        if test == "missing":
            self.notes.doubt(cells)
            for cell in cells:
                if cell.merged or not (cell.missing or any(map(str.isdigit, cell.text))):
                    self.notes.caveats.append(f"{cell.text!r} may or may not count as a value")
            return [cell.missing for cell in cells]
        if test == "equals" and step.by == "value" and isinstance(argument, str):
            self.notes.doubt(cells)
            number = plain_number(argument)
            return [cell.text == argument or (number is not None and cell.number == number) for cell in cells]
        if test in COMPARISONS or test == "equals":
            if not cells:
                return []
            limit = self._operand(argument, cells, step.by).exact
            measures = [(cell, self._measure(cell, step.by)) for cell in cells]
            return [None if n is None else self._compares(test, n, limit, [cell]) for cell, n in measures]
        if test in MEMBERSHIPS:
            assert not isinstance(argument, str)
            members = self._sub_plan(argument, cells).cells
            places = {place for member in members for place in _places(member, test)}
            return [not places.isdisjoint(_places(cell, test)) for cell in cells]
        if test in ORDERS:
            return self._lead(cells, test, step.by)
        if test == "inverted":
            return self._inverted(cells, step.by)
        return [has_markup(cell, step) for cell in cells]

    def _compares(self, test: str, number: _Number, limit: _Number, cells: Sequence[Cell]) -> bool:
        if test in ("better", "worse"):
            test = "above" if self._higher_is_better(cells) == (test == "better") else "below"
        return _COMPARE[test](number, limit)

    def _lead(self, cells: list[Cell], order: str, by: str) -> list[bool | None]:
        """Whether each cell comes first in its whole column."""
        firsts = {}
        for column in dict.fromkeys(cell.column for cell in cells):
            if ranked := self._ranked(self.graph.block(self.graph.data_rows, [column]), order, by):
                firsts[column] = ranked[0][1]
                leaders = [cell for cell, number in ranked if number == firsts[column]]
                self.notes.visited += leaders
                if len(leaders) > 1 and by == "value":
                    self.notes.caveats.append("several cells share the first place")
        measures = [(cell, self._measure(cell, by)) for cell in cells]
        return [None if n is None or c.column not in firsts else n == firsts[c.column] for c, n in measures]

    def _inverted(self, cells: list[Cell], by: str) -> list[bool | None]:
        grades = dict(self._measures(cells, by))
        largest_at = {grades[cell]: n for cell, n in self._ranked(list(grades), "smallest")}
        numbers = dict(self._measures(list(grades)))
        return [
            any(grade < grades[cell] and largest > numbers[cell] for grade, largest in largest_at.items())
            if cell in numbers
            else None
            for cell in cells
        ]

    def move(self, step: Move) -> None:
        self.notes.visited += self.cells
        self.notes.merged(self.cells)
        if step.column is not None:
            rows = {cell.row for cell in self.cells}
            if len(rows) != 1 or min(rows) < 0:
                raise Unanswerable(f"expected cells of one row, but found {len(rows - {-1})} rows")
            column = _resolve(step.column, self.graph.column_labels, "column")
            self.cells = [self.graph.at(rows.pop(), column)]
        elif target := self._neighbor(step.direction or "", step.steps):
            self.cells = [target]
        else:
            raise Unanswerable(f"no data cell lies {step.steps} {step.direction} from there")

    def along(self, step: Along) -> None:
        graph, lines = self.graph, self._lines_of(self.cells, step.line)
        self.notes.visited += self.cells
        self.notes.merged(self.cells)
        if step.line == "row":
            self.cells = graph.block(lines, self._lines(step.to, "column") if step.to else graph.data_columns)
        else:
            self.cells = graph.block(self._lines(step.to, "row") if step.to else graph.data_rows, lines)

    def rank(self, step: Rank) -> None:
        ranked = self._ranked(self.cells, step.order, step.by)
        if step.ties:
            places = [[cell for cell, _ in equal] for _, equal in groupby(ranked, operator.itemgetter(1))]
        else:
            places = [[cell] for cell, _ in ranked]
        if len(places) < (needed := step.top or step.start):
            failure = Unanswerable if places else _NoNumber
            raise failure(f"needed {needed} numbers to rank, but found {len(places)}")
        kept = places[step.start - 1 : step.top]
        if not step.ties:
            for (first, number), (second, following) in pairwise(ranked[: step.top and step.top + 1]):
                if number == following:
                    raise Unanswerable(f"a tie: {self._describe(first)} and {self._describe(second)}")
        elif len(kept) > 1 and any(len(place) > 1 for place in kept):
            self.notes.caveats.append("cells that tie stand in the table's order")
        self.cells, self.ranked = [cell for place in kept for cell in place], True

    def each(self, step: Each) -> None:
        self.notes.merged(self.cells)
        lines: dict[int, list[Cell]] = {line: [] for line in self._lines_of(self.cells, step.line)}
        for cell in self.cells:
            for line in getattr(cell, f"{step.line}s"):
                if line in lines:
                    lines[line].append(cell)
        kept: list[Cell] = []
        for line, cells in lines.items():
            try:
                inner = self._sub_plan(step.steps, cells)
            except _NoNumber:
                self.notes.caveats.append(f"a {step.line} with no number was left out")
                continue
            if not inner.has_result:
                kept += inner.cells
            elif isinstance(inner.result, bool):
                kept += cells if inner.result else []
            else:
                row, column = (line, -1) if step.line == "row" else (-1, line)
                kept.append(inner._as_cell(row, column, step.steps[-1]))
        self.cells, self.ranked = _unique(kept), False

    def _as_cell(self, row: int, column: int, last: Step) -> Cell:
        assert self.result is not None
        # A mean is better in the same direction as its terms. A count or a gap is not.
        directed = isinstance(last, Aggregate) and last.function in ("sum", "mean", "median", "min", "max")
        arrows = set(map(self._arrow, self.cells)) if directed else set()
        arrow = arrows.pop() if len(arrows) == 1 else None
        return _Computed(row, column, text=str(self.result), arrow=arrow, result=self.result)

    def aggregate(self, step: Aggregate) -> None:
        self.notes.merged(self.cells)
        if step.function in COUNTS:
            self.result = len(self._counted(step))
            return
        terms = [_quantity(cell, number) for cell, number in self._measures(self.cells)]
        if not terms or (step.function == "difference" and len(terms) != 2):
            failure = _NoNumber if len(terms) < 2 else Unanswerable
            raise failure(f"cannot take the {step.function} of {len(terms)} numbers")
        if len(terms) < len(self.cells):
            self.notes.caveats.append("cells with no number were left out")
        self._set_number(quantity.aggregate(step.function, terms), step.decimals)

    def _counted(self, step: Aggregate) -> Sequence[Any] | set[Any]:
        if step.function == "count":
            return self.cells
        if step.function == "count_distinct":
            return {measure for _, measure in self._measures(self.cells, step.by)}
        return self._lines_of(self.cells, "row" if step.function == "count_rows" else "column")

    def calculate(self, step: Calculate) -> None:
        left, right = self._number(), self._operand(step.operand, self.cells)
        try:
            self._set_number(quantity.calculate(step.function, left, right), step.decimals)
        except ZeroDivisionError:
            raise Unanswerable("cannot divide by zero") from None

    def _set_number(self, number: Quantity, decimals: int | None) -> None:
        """Later steps work with the exact number, unless the decimals are stated."""
        if decimals is not None:
            number = Quantity(Fraction(self._given(Quantity(number.exact, decimals))), decimals)
        self.result = number

    def compare(self, step: Compare) -> None:
        left, right = self._number(), self._operand(step.operand, self.cells)
        self.result = self._compares(step.test, left.exact, right.exact, self.cells) != step.negate

    def check(self, step: Check) -> None:
        if step.test == "any":
            self.result = bool(self.cells) != step.negate
            return
        cell = self._only()
        (leads,) = self._lead([cell], step.test, "value")
        if leads is None or cell.row not in self.graph.row_labels:
            raise _NoNumber(f"{self._describe(cell)} holds no number")
        self.result = leads != step.negate

    def read(self, reading: str) -> Any:
        if reading == "result":
            return self._given(self.result)
        self.notes.merged(self.cells)
        if reading in DIRECTIONS:
            neighbor = self._neighbor(reading, 1)
            self.notes.visited += [neighbor] if neighbor else []
            return self._value(neighbor) if neighbor else None
        if reading == "value":
            return self._value(self._only())
        if reading == "values":
            if any(cell.missing for cell in self.cells):
                self.notes.caveats.append("cells with no value were left out")
            return [self._value(cell) for cell in self.cells if not cell.missing]
        if "by_" in reading:
            what, _, line = reading.rpartition("by_")
            keys = self._labels(self._lines_of(self.cells, line), line)
            if not len(keys) == len(set(keys)) == len(self.cells):
                raise Unanswerable(f"expected one cell for each {line}")
            alone = (_Machine(self.graph, self.notes, [cell]) for cell in self.cells)
            return {key: one.read(what.strip("_") or "value") for key, one in zip(keys, alone, strict=True)}
        line = "row" if "row" in reading else "column"
        indices = list(dict.fromkeys(index for cell in self.cells for index in getattr(cell, f"{line}s")))
        labels = self._labels(sorted(indices) if reading == "columns" else indices, line)
        if reading not in ("row", "column"):
            return labels
        # After a rank of two and their difference, the row or column asked for is the first cell's.
        if not labels or (len(labels) > 1 and not (self.ranked and self.result is not None)):
            raise Unanswerable(f"expected one {reading}, but found {len(labels)}")
        return labels[0]

    def _given(self, result: _Result) -> Any:
        if isinstance(result, Quantity) and result.on_a_half:
            self.notes.caveats.append("the result ends on a rounding half, and was rounded away from zero")
        return _printed(result)

    def _only(self) -> Cell:
        if len(self.cells) != 1:
            failure = Unanswerable if self.cells else _NoNumber
            raise failure(f"expected one cell, but found {len(self.cells)}")
        return self.cells[0]

    def _value(self, cell: Cell) -> str | int | None:
        if isinstance(cell, _Computed):
            return self._given(cell.result)
        if cell.number is None and not cell.missing and cell.column >= self.graph.label_columns:
            self.notes.caveats.append(f"{cell.text!r} is not one plain number")
        return cell.value

    def _labels(self, indices: Sequence[int], line: str) -> list[str]:
        labels = self._labels_of(line)
        uses = Counter(labels.values())
        if any(not labels.get(index) or uses[labels[index]] > 1 for index in indices):
            self.notes.caveats.append(f"a {line} has no label of its own")
        cells_of = self.graph.label_cells if line == "row" else self.graph.header_cells
        self.notes.doubt(cell for index in indices if index in labels for cell in cells_of(index))
        return [labels[index] or f"{line} {index}" for index in indices if index in labels]

    def _labels_of(self, line: str) -> Mapping[int, str]:
        return self.graph.row_labels if line == "row" else self.graph.column_labels

    def _lines(self, named: tuple[Any, ...], line: str) -> Sequence[int]:
        """The rows or columns that labels name, or that a sub-plan's cells lie in."""
        if is_sub_plan(named):
            return self._lines_of(self._sub_plan(named, self.cells).cells, line)
        return [_resolve(ref, self._labels_of(line), line) for ref in named]

    def _lines_of(self, cells: Sequence[Cell], line: str) -> list[int]:
        labels, spans = self._labels_of(line), map(operator.attrgetter(f"{line}s"), cells)
        return list(dict.fromkeys(index for span in spans for index in span if index in labels))

    def _operand(self, operand: str | Steps, cells: list[Cell], by: str = "value") -> Quantity:
        if isinstance(operand, str):
            return Quantity.of(leading_number(operand) or 0)
        inner = self._sub_plan(operand, cells)
        if by == "shade" and not inner.has_result:
            self._note_hues([*cells, *inner.cells])
        return inner._number(by)

    def _number(self, by: str = "value") -> Quantity:
        """The last result, or else the measure of the one selected cell."""
        if self.has_result:
            if isinstance(self.result, bool) or self.result is None:
                raise Unanswerable("expected a number, but found true or false")
            return self.result if isinstance(self.result, Quantity) else Quantity.of(self.result)
        cell = self._only()
        self.notes.merged([cell])
        if (measure := self._measure(cell, by)) is None:
            raise _NoNumber(f"{self._describe(cell)} holds no {'number' if by == 'value' else by}")
        return _quantity(cell, measure)

    def _measure(self, cell: Cell, by: str) -> _Number | None:
        """A cell's number or grade. An empty cell has no weight, and one with no fill has no shade."""
        if by == "shade":
            return cell.grade(by) or None
        if by != "value":
            return cell.grade(by) if cell.text else None
        if isinstance(cell, _Computed):
            return cell.result.exact if isinstance(cell.result, Quantity) else cell.result
        if cell.doubtful:
            self.notes.doubt([cell])
        number = cell.number
        if number is None and not cell.missing:
            self.notes.caveats.append(f"{cell.text!r} is not one plain number")
            return leading_number(cell.text)
        return number

    def _measures(self, cells: Sequence[Cell], by: str = "value") -> list[tuple[Cell, _Number]]:
        if by == "shade":
            self._note_hues(cells)
        return [(cell, measure) for cell in cells if (measure := self._measure(cell, by)) is not None]

    def _note_hues(self, cells: Sequence[Cell]) -> None:
        if len({cell.highlight for cell in cells} - {None}) > 1:
            self.notes.caveats.append("fills of different colours were compared by their shades")

    def _ranked(self, cells: Sequence[Cell], order: str, by: str = "value") -> list[tuple[Cell, _Number]]:
        descending = order == "largest"
        if cells and order in ("best", "worst"):
            descending = self._higher_is_better(cells) == (order == "best")
        return sorted(self._measures(cells, by), key=operator.itemgetter(1), reverse=descending)

    def _arrow(self, cell: Cell) -> str | None:
        return cell.arrow if isinstance(cell, _Computed) else self.graph.header_arrow(cell.column)

    def _higher_is_better(self, cells: Sequence[Cell]) -> bool:
        one_a_column = {(c.column, c.arrow if c.column < 0 else None): c for c in cells}.values()
        arrows = set(map(self._arrow, one_a_column))
        if arrows not in ({"up"}, {"down"}):
            raise Unanswerable("no header arrow says whether higher or lower is better")
        return arrows == {"up"}

    def _neighbor(self, direction: str, steps: int) -> Cell | None:
        start, graph = self._only(), self.graph
        if isinstance(start, _Computed):
            raise Unanswerable("a computed number has no neighbours")
        vertical = direction in ("up", "down")
        line, span = (graph.data_rows, start.rows) if vertical else (graph.data_columns, start.columns)
        if direction in ("up", "left"):
            ahead = [index for index in reversed(line) if index < span[0]]
        else:
            ahead = [index for index in line if index > span[-1]]
        if len(ahead) < steps:
            return None
        index = ahead[steps - 1]
        if abs(index - span[0]) != steps:
            self.notes.caveats.append("the way crosses a section heading or a merged cell")
        way = (
            graph.block(ahead[:steps], [start.column])
            if vertical
            else graph.block([start.row], ahead[:steps])
        )
        self.notes.merged(way)
        return way[-1]

    def _describe(self, cell: Cell) -> str:
        if cell.row < 0:
            return f"{self.graph.column_labels[cell.column]} ({cell.text})"
        return f"{self.graph.row_labels.get(cell.row) or f'row {cell.row}'} ({cell.text})"


def _unique(cells: Iterable[Cell]) -> list[Cell]:
    return list({(cell.row, cell.column): cell for cell in cells}.values())


def _places(cell: Cell, membership: str) -> Iterable[object]:
    if membership == "in":
        return [(cell.row, cell.column)]
    return cell.rows if membership == "in_rows" else cell.columns


def _quantity(cell: Cell, measure: _Number) -> Quantity:
    if isinstance(cell, _Computed) and isinstance(cell.result, Quantity):
        return cell.result
    assert not isinstance(measure, Fraction)
    return Quantity.of(measure)


def _printed(result: _Result) -> int | bool | str | None:
    return str(result) if isinstance(result, Quantity) else result


def _resolve(ref: Ref, labels: Mapping[int, str], noun: str) -> int:
    found = [index for index, label in labels.items() if ref in (index, label)]
    if len(found) != 1:
        raise Unanswerable(f"{len(found) or 'no'} {noun}s are called {ref!r}")
    return found[0]
