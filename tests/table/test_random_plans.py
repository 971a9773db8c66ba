"""Random nested plans, against a second calculation on plain lists that shares no code with the executor."""

import operator
import statistics
from fractions import Fraction
from random import Random

import pytest

from highlightbench.table import Cell, Docgraph, Plan, Unanswerable, execute

ROWS, COLUMNS = "abcdef", "WXYZ"
COMPARISONS = {"above": operator.gt, "below": operator.lt, "at_least": operator.ge, "at_most": operator.le}
FUNCTIONS = {
    "sum": sum,
    "mean": statistics.mean,
    "median": statistics.median,
    "min": min,
    "max": max,
    "range": lambda numbers: max(numbers) - min(numbers),
}
CALCULATIONS = {"plus": operator.add, "minus": operator.sub, "times": operator.mul}


class Case:
    """A random table. Each method draws part of a plan, and gives it with what it should come to."""

    def __init__(self, seed):
        self.rng = rng = Random(seed)
        self.places = [(row, column) for row in ROWS for column in COLUMNS]
        texts = {place: f"{rng.randint(-40, 99) / 10:.1f}" for place in self.places}
        self.numbers = {place: Fraction(text) for place, text in texts.items()}
        self.looks = {
            place: {"bold": rng.random() < 0.5, "underline": rng.random() < 0.4, "shade": rng.randint(1, 3)}
            for place in self.places
        }
        cells = [Cell(0, n, text=column) for n, column in enumerate(COLUMNS, 1)]
        cells += [Cell(n, 0, text=row) for n, row in enumerate(ROWS, 1)]
        for (row, column), looks in self.looks.items():
            position = ROWS.index(row) + 1, COLUMNS.index(column) + 1
            cells.append(Cell(*position, text=texts[row, column], highlight="blue", **looks))
        self.graph = Docgraph((0, 0), 1, 1, tuple(cells))

    def condition(self, depth):
        rng, negate = self.rng, self.rng.random() < 0.3
        kind = rng.choice(["mark", "shade", *(["compare", "in_rows", "any_of", "all_of"] if depth else [])])
        if kind.endswith("_of"):
            parts, join = [self.condition(depth - 1) for _ in range(2)], any if kind == "any_of" else all
            kept = {p for p in self.places if join(p in part for _, part in parts) != negate}
            return {"op": kind, "conditions": [step for step, _ in parts], "negate": negate}, kept
        if kind == "mark":
            step = {"test": rng.choice(["bold", "underline"])}
            passing = {p for p in self.places if self.looks[p][step["test"]]}
        elif kind == "in_rows":
            steps, others = self.selection(depth - 1)
            step = {"test": kind, "argument": steps}
            passing = {p for p in self.places if p[0] in {row for row, _ in others}}
        elif kind == "shade":
            test, (row, column) = rng.choice(list(COMPARISONS)), rng.choice(self.places)
            named = [{"op": "select", "rows": [row], "columns": [column]}]
            step, limit = {"test": test, "by": kind, "argument": named}, self.looks[row, column][kind]
            passing = {p for p in self.places if COMPARISONS[test](self.looks[p][kind], limit)}
        else:
            test, (steps, limit) = rng.choice(list(COMPARISONS)), self.amount(depth - 1)
            step = {"test": test, "argument": steps}
            passing = {p for p in self.places if COMPARISONS[test](self.numbers[p], limit)}
        other = rng.choice([None, rng.choice(COLUMNS)])
        kept = {p for p in self.places if ((p[0], other or p[1]) in passing) != negate}
        return {"op": "filter", "negate": negate, "column": other, **step}, kept

    def selection(self, depth):
        rng = self.rng
        columns = sorted(rng.sample(COLUMNS, rng.randint(1, 4)))
        steps, places = [{"op": "select", "columns": columns}], {p for p in self.places if p[1] in columns}
        for kind in rng.choices(
            ["filter", "filter", "along", "rank", "lead", "crowded"], k=rng.randint(0, 2)
        ):
            order, end = rng.choice([("largest", max), ("smallest", min)])
            rank = {"op": "rank", "order": order, "ties": True}
            if kind == "filter":
                step, kept = self.condition(depth)
            elif kind == "along":
                step = {"op": "along", "line": "row", "to": [rng.choice(COLUMNS)]}
                places = kept = {(row, step["to"][0]) for row, _ in places}
            elif kind == "rank":
                first = end(self.numbers[p] for p in needed(places))
                step, kept = rank, {p for p in places if self.numbers[p] == first}
            elif kind == "lead":
                step = {"op": "each", "line": "column", "steps": [rank]}
                firsts = {c: end(self.numbers[p] for p in places if p[1] == c) for _, c in places}
                kept = {p for p in places if self.numbers[p] == firsts[p[1]]}
            else:
                count = {"op": "aggregate", "function": "count"}
                several = {"op": "compare", "test": "at_least", "operand": "2"}
                step = {"op": "each", "line": "row", "steps": [count, several]}
                kept = {p for p in places if sum(row == p[0] for row, _ in places) >= 2}
            steps, places = [*steps, step], places & kept
        return steps, places

    def amount(self, depth):
        steps, places = self.selection(depth)
        function = self.rng.choice(list(FUNCTIONS))
        steps.append({"op": "aggregate", "function": function})
        number = FUNCTIONS[function]([self.numbers[p] for p in needed(places)])
        if depth and self.rng.random() < 0.4:
            function, (operand, other) = self.rng.choice(list(CALCULATIONS)), self.amount(depth - 1)
            steps.append({"op": "calculate", "function": function, "operand": operand})
            number = CALCULATIONS[function](number, other)
        return steps, number

    def run(self, steps, reading):
        plan = Plan.from_dict({"steps": steps, "answer": {"key": reading}})
        assert Plan.from_json(plan.to_json()) == plan
        return execute(plan, self.graph)


class NoCells(Exception):
    pass


def needed(places):
    if not places:
        raise NoCells
    return places


def drawn(part):
    found = []
    for case in map(Case, range(1000)):
        try:
            found.append((case, *part(case, 2)))
        except NoCells:
            continue
    assert len(found) > 700
    return found


def test_selections_are_the_same_cells():
    for case, steps, places in drawn(Case.selection):
        cells = case.run(steps, "values").trace[-1].cells
        assert sorted((ROWS[c.row - 1], COLUMNS[c.column - 1]) for c in cells) == sorted(places), steps
        if not places:
            with pytest.raises(Unanswerable):
                case.run([*steps, {"op": "aggregate", "function": "mean"}], "result")


def test_amounts_are_the_same_number():
    for case, steps, number in drawn(Case.amount):
        steps[-1]["decimals"] = 9
        given = Fraction(case.run(steps, "result").answer["key"])
        assert abs(given - number) <= Fraction(1, 2 * 10**9), steps
