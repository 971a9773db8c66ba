"""Runs a plan on a docgraph: the paper's P(A | I, c, Q)."""

import math
import operator
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise
from typing import Any

from .docgraph import Cell, Docgraph
from .plan import (
    COMPARISONS,
    DIRECTIONS,
    Aggregate,
    Check,
    Filter,
    Move,
    Plan,
    Rank,
    Ref,
    Select,
    Step,
    step_to_dict,
)
from .values import decimals_of, leading_number, plain_number

_COMPARE = dict(zip(COMPARISONS, (operator.gt, operator.lt, operator.ge, operator.le), strict=True))
# A mean with no stated rounding gets this many decimals more than its cells.
_EXTRA_MEAN_DECIMALS = 2


class Unanswerable(Exception):
    """The table gives this plan no answer, or more than one. The message says why."""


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
    machine = _Machine(graph)
    trace = []
    for step in plan.steps:
        getattr(machine, step.op)(step)
        trace.append(StepResult(step, tuple(machine.cells), machine.result))
    answer = {key: machine.read(reading) for key, reading in plan.answer.items()}
    evidence = dict.fromkeys([*machine.visited, *machine.cells])
    return Execution(answer, tuple(trace), tuple(dict.fromkeys(machine.caveats)), tuple(evidence))


def has_markup(cell: Cell, test: Filter) -> bool:
    """Whether a cell has the markup that a filter names."""
    found = getattr(cell, test.test)
    return found == test.argument if test.argument else bool(found)


@dataclass
class _Machine:
    graph: Docgraph
    cells: list[Cell] = field(default_factory=list)
    result: int | bool | str | None = None
    caveats: list[str] = field(default_factory=list)
    # Cells that the answer rests on though they are no longer selected, such as an anchor.
    visited: list[Cell] = field(default_factory=list)
    ranked: bool = False

    def select(self, step: Select) -> None:
        graph, self.ranked = self.graph, False
        rows = [_resolve(ref, graph.row_labels, "row") for ref in step.rows] or list(graph.data_rows)
        columns = [_resolve(ref, graph.column_labels, "column") for ref in step.columns]
        if step.group is not None:
            if step.group not in graph.groups:
                raise Unanswerable(f"no row group is called {step.group!r}")
            members = set(graph.groups[step.group])
            rows = [row for row in rows if row in members]
        if step.region == "data":
            self.cells = graph.block(rows, columns or graph.data_columns)
        elif step.region == "label":
            self.cells = list(dict.fromkeys(cell for row in rows for cell in graph.label_cells(row)))
        else:
            headers = (graph.header_cells(column) for column in columns or range(graph.column_count))
            self.cells = list(dict.fromkeys(cell for levels in headers for cell in levels))
        if step.rows and step.columns:
            self.visited += self.cells
            self._note_merged()

    def filter(self, step: Filter) -> None:
        if step.test in COMPARISONS:
            threshold = leading_number(step.argument or "") or 0
            compare = _COMPARE[step.test]
            self.cells = [
                cell for cell, n in self._numbers(self.cells) if compare(n, threshold) != step.negate
            ]
        else:
            self.cells = [cell for cell in self.cells if self._passes(cell, step) != step.negate]

    def _passes(self, cell: Cell, step: Filter) -> bool:
        if step.test == "missing":
            if cell.merged or not (cell.missing or any(map(str.isdigit, cell.text))):
                self.caveats.append(f"{cell.text!r} may or may not count as a value")
            return cell.missing
        if step.test == "equals":
            number = plain_number(step.argument or "")
            return cell.text == step.argument or (number is not None and cell.number == number)
        return has_markup(cell, step)

    def move(self, step: Move) -> None:
        self.visited += self.cells
        self._note_merged()
        if step.column is not None:
            rows = {cell.row for cell in self.cells}
            if len(rows) != 1:
                raise Unanswerable(f"expected cells of one row, but found {len(rows)} rows")
            column = _resolve(step.column, self.graph.column_labels, "column")
            self.cells = [self.graph.at(rows.pop(), column)]
        elif target := self._neighbor(step.direction or "", step.steps):
            self.cells = [target]
        else:
            raise Unanswerable(f"no data cell lies {step.steps} {step.direction} from there")

    def rank(self, step: Rank) -> None:
        ranked = self._ranked(self.cells, step.order)
        if len(ranked) < step.top:
            raise Unanswerable(f"needed {step.top} numbers to rank, but found {len(ranked)}")
        for (first, number), (second, following) in pairwise(ranked[: step.top + 1]):
            if number == following:
                raise Unanswerable(f"a tie: {self._describe(first)} and {self._describe(second)}")
        self.cells, self.ranked = [cell for cell, _ in ranked[: step.top]], True

    def aggregate(self, step: Aggregate) -> None:
        self._note_merged()
        if step.function == "count":
            self.result = len(self.cells)
            return
        numbers = [number for _, number in self._numbers(self.cells)]
        if not numbers or (step.function == "difference" and len(numbers) != 2):
            raise Unanswerable(f"cannot take the {step.function} of {len(numbers)} numbers")
        if len(numbers) < len(self.cells):
            self.caveats.append("cells with no number were left out")
        decimals = max(map(decimals_of, numbers))
        exact = sum(map(Fraction, numbers), Fraction())
        if step.function == "difference":
            exact = abs(Fraction(numbers[0]) - Fraction(numbers[1]))
        elif step.function == "mean":
            exact /= len(numbers)
            decimals += _EXTRA_MEAN_DECIMALS
        self.result = self._rounded(exact, decimals if step.decimals is None else step.decimals)

    def check(self, step: Check) -> None:
        if step.test == "any":
            self.result = bool(self.cells)
            return
        cell = self._only()
        numbers = dict(self._ranked(self.graph.block(self.graph.data_rows, [cell.column]), step.test))
        if cell not in numbers:
            raise Unanswerable(f"{self._describe(cell)} holds no number")
        first = next(iter(numbers.values()))
        leaders = [other for other, number in numbers.items() if number == first]
        if len(leaders) > 1:
            self.caveats.append("several cells share the first place")
        self.visited += leaders
        self.result = cell in leaders

    def read(self, reading: str) -> Any:
        if reading == "result":
            return self.result
        self._note_merged()
        if reading in DIRECTIONS:
            neighbor = self._neighbor(reading, 1)
            self.visited += [neighbor] if neighbor else []
            return self._value(neighbor) if neighbor else None
        if reading == "value":
            return self._value(self._only())
        if reading == "values":
            if any(cell.missing for cell in self.cells):
                self.caveats.append("cells with no value were left out")
            return [self._value(cell) for cell in self.cells if not cell.missing]
        if reading in ("row", "rows"):
            rows = dict.fromkeys(row for cell in self.cells for row in cell.rows)
            labels = self._labels(list(rows), self.graph.row_labels, "row")
        else:
            columns = list(dict.fromkeys(column for cell in self.cells for column in cell.columns))
            columns = sorted(columns) if reading == "columns" else columns
            labels = self._labels(columns, self.graph.column_labels, "column")
        if reading in ("rows", "columns"):
            return labels
        # After a rank of two and their difference, the row or column asked for is the first cell's.
        if not labels or (len(labels) > 1 and not (self.ranked and self.result is not None)):
            raise Unanswerable(f"expected one {reading}, but found {len(labels)}")
        return labels[0]

    def _only(self) -> Cell:
        if len(self.cells) != 1:
            raise Unanswerable(f"expected one cell, but found {len(self.cells)}")
        return self.cells[0]

    def _value(self, cell: Cell) -> str | None:
        if cell.number is None and not cell.missing and cell.column >= self.graph.label_columns:
            self.caveats.append(f"{cell.text!r} is not one plain number")
        return cell.value

    def _labels(self, indices: Sequence[int], labels: Mapping[int, str], noun: str) -> list[str]:
        uses = Counter(labels.values())
        if any(not labels.get(index) or uses[labels[index]] > 1 for index in indices):
            self.caveats.append(f"a {noun} has no label of its own")
        return [labels[index] or f"{noun} {index}" for index in indices if index in labels]

    def _numbers(self, cells: Sequence[Cell]) -> list[tuple[Cell, Decimal]]:
        numbered = []
        for cell in cells:
            number = cell.number
            if number is None and not cell.missing:
                self.caveats.append(f"{cell.text!r} is not one plain number")
                number = leading_number(cell.text)
            if number is not None:
                numbered.append((cell, number))
        return numbered

    def _ranked(self, cells: Sequence[Cell], order: str) -> list[tuple[Cell, Decimal]]:
        descending = order == "largest"
        if cells and order in ("best", "worst"):
            arrows = {self.graph.header_arrow(cell.column) for cell in cells}
            if arrows not in ({"up"}, {"down"}):
                raise Unanswerable("no header arrow says whether higher or lower is better")
            descending = (arrows == {"up"}) == (order == "best")
        return sorted(self._numbers(cells), key=operator.itemgetter(1), reverse=descending)

    def _neighbor(self, direction: str, steps: int) -> Cell | None:
        start, graph = self._only(), self.graph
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
            self.caveats.append("the way crosses a section heading or a merged cell")
        way = (
            graph.block(ahead[:steps], [start.column])
            if vertical
            else graph.block([start.row], ahead[:steps])
        )
        self._note_merged(way)
        return way[-1]

    def _rounded(self, exact: Fraction, decimals: int) -> str:
        scaled = abs(exact) * 10**decimals
        if scaled.denominator == 2:
            self.caveats.append("the result ends on a rounding half, and was rounded away from zero")
        units = math.floor(scaled + Fraction(1, 2))
        return f"{Decimal((exact < 0 < units, Decimal(units).as_tuple().digits, -decimals)):f}"

    def _note_merged(self, cells: Sequence[Cell] | None = None) -> None:
        if any(cell.merged for cell in (self.cells if cells is None else cells)):
            self.caveats.append("a merged cell belongs to several rows or columns")

    def _describe(self, cell: Cell) -> str:
        return f"{self.graph.row_labels.get(cell.row) or f'row {cell.row}'} ({cell.text})"


def _resolve(ref: Ref, labels: Mapping[int, str], noun: str) -> int:
    found = [index for index, label in labels.items() if ref in (index, label)]
    if len(found) != 1:
        raise Unanswerable(f"{len(found) or 'no'} {noun}s are called {ref!r}")
    return found[0]
