"""A plan in plain words, so that a user can see what was computed."""

from .markups import GRADE_KINDS, MARKUP_KINDS
from .plan import (
    ORDERS,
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
    Select,
    Step,
    Steps,
    is_sub_plan,
)

_REGIONS = {"data": "cells", "header": "headers", "label": "row labels"}
_TESTS = {
    "equals": "equal to",
    "better": "better than",
    "worse": "worse than",
    "in": "among",
    "in_rows": "in the rows of",
    "in_columns": "in the columns of",
}
_FUNCTIONS = {
    "count": "count them",
    "count_rows": "count their rows",
    "count_columns": "count their columns",
    "min": "take the smallest value",
    "max": "take the largest value",
}
_CALCULATIONS = {
    "plus": "add",
    "minus": "subtract",
    "times": "multiply by",
    "divided_by": "divide by",
    "distance": "take the distance to",
    "percent_of": "take that as a percentage of",
    "percent_change": "take the change in percent from",
}


def describe_plan(plan: Plan) -> str:
    """One line: `take the cells in column "AP"; keep the largest; give the row and the value`."""
    readings = [reading.replace("_", " ") for reading in plan.answer.values() if reading != "result"]
    readings = [f"values {reading}" if reading.startswith("by ") else reading for reading in readings]
    ending = ["give the " + " and the ".join(readings)] if readings else []
    return "; ".join([*map(describe_step, plan.steps), *ending])


def describe_step(step: Step) -> str:
    """An instruction in lower case, with its sub-plans in brackets."""
    match step:
        case Select(region, rows, columns, group):
            places = [_lines("row", rows), _lines("column", columns), group and f'the group "{group}"']
            within = "".join(f" in {place}" for place in places if place)
            return f"take {'the' if within else 'all'} {_REGIONS[region]}{within}"
        case Filter(column=None) | AnyOf() | AllOf():
            return f"keep those that are {_condition(step)}"
        case Filter():
            return f"keep the rows that are {_condition(step)}"
        case Move(None, _, column):
            return f"go along its row to {_lines('column', (column,))}"
        case Move(direction, steps):
            return f"go {steps} {direction}"
        case Along(line, to):
            across = "column" if line == "row" else "row"
            return f"go along their {line}s to {_lines(across, to)}" if to else f"take their whole {line}s"
        case Rank():
            return _ranking(step)
        case Each(line, steps):
            return f"in each {line}, {_sub_plan(steps)}"
        case Aggregate("count_distinct", _, by):
            return f"count their distinct {GRADE_KINDS[by].noun if by in GRADE_KINDS else by}s"
        case Aggregate(function, decimals):
            return _FUNCTIONS.get(function, f"take their {function}") + _rounding(decimals)
        case Calculate(function, operand, decimals):
            return f"{_CALCULATIONS[function]} {_operand(operand)}{_rounding(decimals)}"
        case Compare(test, operand, negate):
            return f"say whether it is {'not ' * negate}{_relation(test)} {_operand(operand)}"
        case Check("any", negate):
            return f"say whether {'none' if negate else 'any'} is left"
        case Check(test, negate):
            return f"say whether it is {'not ' * negate}the {test} of its column"


def _condition(step: Condition) -> str:
    if isinstance(step, AnyOf | AllOf):
        joined = (" or " if isinstance(step, AnyOf) else " and ").join(map(_condition, step.conditions))
        return f"{'not ' * step.negate}({joined})"
    test, argument = step.test, step.argument
    if kind := MARKUP_KINDS.get(test):
        words = kind.wordings_with_value[0].format(argument) if argument else kind.wordings[0]
    elif test in ORDERS:
        words = f"the {_order(test, step.by)} of their column"
    elif test == "inverted":
        words = f"{GRADE_KINDS[step.by].more} than a cell with a larger value"
    else:
        words = f"{_relation(test, step.by)} {_operand(argument)}" if argument else test
    place = "" if step.column is None else f" in {_lines('column', (step.column,))}"
    return f"{'not ' * step.negate}{words}{place}"


def _relation(test: str, by: str = "value") -> str:
    words = _TESTS.get(test, test.replace("_", " "))
    return f"in {GRADE_KINDS[by].noun} {words}" if by in GRADE_KINDS else words


def _order(order: str, by: str) -> str:
    return order if by == "value" else GRADE_KINDS[by].most if order == "largest" else "lightest"


def _ranking(step: Rank) -> str:
    order, ties = _order(step.order, step.by), ", with ties" * step.ties
    if step.top == 1:
        return f"keep the {order}{ties}"
    if step.start == 1:
        return f"keep the {step.top} {order}{ties}" if step.top else f"order them from the {order}{ties}"
    places = f"place {step.top}" if step.start == step.top else f"places {step.start} to {step.top or 'last'}"
    return f"keep {places} from the {order}{ties}"


def _lines(line: str, named: tuple) -> str:
    if is_sub_plan(named):
        return f"the {line}s of {_sub_plan(named)}"
    listed = ", ".join(f'"{ref}"' if isinstance(ref, str) else str(ref) for ref in named)
    return listed and f"{line}{'s' * (len(named) > 1)} {listed}"


def _operand(operand: str | Steps) -> str:
    return operand if isinstance(operand, str) else _sub_plan(operand)


def _sub_plan(steps: Steps) -> str:
    return f"({'; '.join(map(describe_step, steps)).removeprefix('take ')})"


def _rounding(decimals: int | None) -> str:
    return "" if decimals is None else f", to {decimals} decimal{'s' * (decimals != 1)}"
