"""The DSL (the paper's c): a plan is steps over a selection of cells, and what to read at the end."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, ClassVar, get_args

from ..errors import InputError
from .colors import COLOR_NAMES
from .docgraph import ARROWS, MARKUPS
from .values import leading_number

REGIONS = ("data", "header", "label")
DIRECTIONS = ("up", "down", "left", "right")
ORDERS = ("largest", "smallest", "best", "worst")
COMPARISONS = ("above", "below", "at_least", "at_most")
FUNCTIONS = ("count", "sum", "mean", "difference")
READINGS = ("value", "values", "row", "rows", "column", "columns", "result", *DIRECTIONS)
MAX_STEPS = 64
MAX_DECIMALS = 12

# A row or column, by its full label or by its position in the grid.
Ref = str | int

_SHADES = {"highlight": COLOR_NAMES, "color": COLOR_NAMES, "arrow": ARROWS}


def _require(condition: object, problem: str) -> None:
    if not condition:
        raise InputError(f"invalid plan: {problem}")


def _require_choice(name: str, value: object, choices: tuple[str | None, ...]) -> None:
    _require(value in choices, f"{name} is one of {choices}, not {value!r}")


def _is_ref(value: object) -> bool:
    return type(value) in (str, int)


def _is_count(value: object, least: int = 1) -> bool:
    return type(value) is int and value >= least


@dataclass(frozen=True)
class Select:
    """Start from a region's cells, narrowed to some rows, columns or a row group."""

    op: ClassVar = "select"
    region: str = "data"
    rows: tuple[Ref, ...] = ()
    columns: tuple[Ref, ...] = ()
    group: str | None = None

    def __post_init__(self) -> None:
        _require_choice("region", self.region, REGIONS)
        for refs in (self.rows, self.columns):
            _require(
                isinstance(refs, tuple) and all(map(_is_ref, refs)), "rows and columns are lists of labels"
            )
        _require(isinstance(self.group, str | None), "group is a label")


@dataclass(frozen=True)
class Filter:
    """Keep the cells that pass a test, or with `negate` those that fail it.

    The test is a markup (its argument, if any, is a colour name or an arrow's direction), `marked`
    (any markup), `missing`, `equals`, or a comparison with the number in the argument.
    """

    op: ClassVar = "filter"
    test: str
    argument: str | None = None
    negate: bool = False

    def __post_init__(self) -> None:
        _require_choice("test", self.test, (*MARKUPS, "marked", "missing", "equals", *COMPARISONS))
        _require(isinstance(self.negate, bool), "negate is true or false")
        if self.test in COMPARISONS:
            is_number = isinstance(self.argument, str) and leading_number(self.argument) is not None
            _require(is_number, f"{self.test} needs a number, written as a string")
        elif self.test == "equals":
            _require(isinstance(self.argument, str), "equals needs a string")
        else:
            _require_choice(
                f"the argument of {self.test}", self.argument, (None, *_SHADES.get(self.test, ()))
            )


@dataclass(frozen=True)
class Move:
    """Go some steps from the one selected cell, or along the one selected row to a column."""

    op: ClassVar = "move"
    direction: str | None = None
    steps: int = 1
    column: Ref | None = None

    def __post_init__(self) -> None:
        _require_choice("direction", self.direction, (None, *DIRECTIONS))
        _require(_is_count(self.steps), "steps is a whole number of 1 or more")
        _require(
            self.column is None if self.direction else _is_ref(self.column),
            "move takes either a direction or a column",
        )


@dataclass(frozen=True)
class Rank:
    """Keep the first `top` cells by their numbers. `best` and `worst` follow the header's arrow."""

    op: ClassVar = "rank"
    order: str
    top: int = 1

    def __post_init__(self) -> None:
        _require_choice("order", self.order, ORDERS)
        _require(_is_count(self.top), "top is a whole number of 1 or more")


@dataclass(frozen=True)
class Aggregate:
    """Set the result to the count, sum or mean of the selection, or the distance between its two cells."""

    op: ClassVar = "aggregate"
    function: str
    decimals: int | None = None

    def __post_init__(self) -> None:
        _require_choice("function", self.function, FUNCTIONS)
        in_range = self.decimals is None or (_is_count(self.decimals, 0) and self.decimals <= MAX_DECIMALS)
        _require(in_range, f"decimals runs from 0 to {MAX_DECIMALS}")


@dataclass(frozen=True)
class Check:
    """Set the result to whether `any` cell is selected, or the one cell leads its column."""

    op: ClassVar = "check"
    test: str

    def __post_init__(self) -> None:
        _require_choice("test", self.test, ("any", *ORDERS))


Step = Select | Filter | Move | Rank | Aggregate | Check

_OPERATORS = {operator.op: operator for operator in get_args(Step)}


def step_to_dict(step: Step) -> dict[str, Any]:
    """A step as JSON holds it, without the arguments that have their default."""
    given = {f.name: getattr(step, f.name) for f in fields(step) if getattr(step, f.name) != f.default}
    return {"op": step.op} | {name: list(v) if isinstance(v, tuple) else v for name, v in given.items()}


def _step_from_dict(step: Any) -> Step:
    _require(isinstance(step, Mapping), "a step is an object")
    _require_choice("op", step.get("op"), tuple(_OPERATORS))
    given = {name: tuple(v) if isinstance(v, list) else v for name, v in step.items() if name != "op"}
    try:
        return _OPERATORS[step["op"]](**given)
    except TypeError as error:
        raise InputError(f"invalid plan: {error}") from error


@dataclass(frozen=True)
class Plan:
    """Steps to run, and for each key of the answer what to read from the outcome."""

    steps: tuple[Step, ...]
    answer: Mapping[str, str]

    def __post_init__(self) -> None:
        _require(0 < len(self.steps) <= MAX_STEPS, f"a plan has from 1 to {MAX_STEPS} steps")
        _require(isinstance(self.steps[0], Select), "the first step is a select")
        _require(isinstance(self.answer, Mapping) and self.answer, "answer maps each key to a reading")
        for reading in self.answer.values():
            _require_choice("a reading", reading, READINGS)
        has_result = isinstance(self.steps[-1], Aggregate | Check)
        _require(
            has_result or "result" not in self.answer.values(), "a result needs a last aggregate or check"
        )

    @property
    def markups(self) -> frozenset[str]:
        """The markups that the answer depends on."""
        used: set[str] = set()
        for step in self.steps:
            match step:
                case Filter(test="marked"):
                    used.update(MARKUPS)
                case Filter(test=test) if test in MARKUPS:
                    used.add(test)
                case Rank(order="best" | "worst") | Check(test="best" | "worst"):
                    used.add("arrow")
        return frozenset(used)

    def to_dict(self) -> dict[str, Any]:
        return {"steps": [step_to_dict(step) for step in self.steps], "answer": dict(self.answer)}

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), ensure_ascii=False)

    @classmethod
    def from_dict(cls, plan: Any) -> "Plan":
        _require(
            isinstance(plan, Mapping) and isinstance(plan.get("steps"), list), "it needs a list of steps"
        )
        return cls(tuple(map(_step_from_dict, plan["steps"])), plan.get("answer"))

    @classmethod
    def from_json(cls, text: str) -> "Plan":
        try:
            plan = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"invalid plan: {error}") from error
        return cls.from_dict(plan)
