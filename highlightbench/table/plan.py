"""The DSL (the paper's c): a plan is steps over a selection of cells, and what to read at the end.

Each operator is one class. Its fields give its validation and its JSON schema, and with its docstring they
describe it to a language model.
"""

import json
from collections.abc import Iterator, Mapping
from dataclasses import field, fields
from functools import cache
from typing import Annotated, Any, Literal

from pydantic import (
    ConfigDict,
    Field,
    GetPydanticSchema,
    StrictBool,
    StrictInt,
    StrictStr,
    TypeAdapter,
    ValidationError,
)
from pydantic.dataclasses import dataclass
from pydantic_core import core_schema

from ..errors import InputError
from .markups import GRADES, MARKUP_KINDS, MARKUPS
from .values import leading_number

REGIONS = ("data", "header", "label")
DIRECTIONS = ("up", "down", "left", "right")
LINES = ("row", "column")
ORDERS = ("largest", "smallest", "best", "worst")
COMPARISONS = ("above", "below", "at_least", "at_most", "better", "worse")
# The orders and comparisons whose direction a header's arrow gives.
BY_HEADER_ARROW = frozenset({"best", "worst", "better", "worse"})
MEMBERSHIPS = ("in", "in_rows", "in_columns")
COUNTS = ("count", "count_rows", "count_columns", "count_distinct")
FUNCTIONS = (*COUNTS, "sum", "mean", "median", "min", "max", "range", "difference")
CALCULATIONS = ("plus", "minus", "times", "divided_by", "distance", "percent_of", "percent_change")
READINGS = (
    *("value", "values", "row", "rows", "column", "columns", "ranked_columns", "by_row", "by_column"),
    *("row_by_column", "column_by_row", "result", *DIRECTIONS),
)
MAX_STEPS = 64  # with those of all sub-plans
MAX_DEPTH = 8
MAX_DECIMALS = 12

_CONFIG = ConfigDict(extra="forbid", defer_build=True)
_TOO_DEEP = f"sub-plans and conditions nest at most {MAX_DEPTH} deep"


def _one_of(*choices: str) -> GetPydanticSchema:
    return GetPydanticSchema(lambda *_: core_schema.literal_schema(list(choices)))


# A row or column, by its full label or by its position in the grid.
Ref = StrictStr | StrictInt
# A sub-plan. If it starts with a select it starts afresh, and otherwise from the cells selected so far.
Steps = Annotated[tuple["Step", ...], Field(min_length=1, max_length=MAX_STEPS)]
# Trying a union's members twice at each level would take exponential time.
_IN_TURN = Field(union_mode="left_to_right")
_Lines = Annotated[tuple[Ref, ...] | Steps, _IN_TURN]
_Value = Annotated[StrictStr | Steps, _IN_TURN]
_Line = Annotated[str, _one_of(*LINES)]
_Measure = Annotated[str, _one_of("value", *GRADES)]
_Count = Annotated[StrictInt, Field(ge=1)]
_Decimals = Annotated[StrictInt, Field(ge=0, le=MAX_DECIMALS)]


def _invalid(error: ValidationError) -> InputError:
    if any(found["type"].startswith("recursion") for found in error.errors()):
        return InputError(f"invalid plan: {_TOO_DEEP}")
    # Of a union's members, the one that got furthest is the one that was meant.
    found = max(error.errors(), key=lambda found: len(found["loc"]))
    if isinstance(cause := found.get("ctx", {}).get("error"), InputError):
        return cause
    place = ".".join(str(part) for part in found["loc"] if str(part).isidentifier() or type(part) is int)
    return InputError(f"invalid plan: {place[:200]}: {found['msg']}, but found {found['input']!r:.80}")


def _require(condition: object, problem: str) -> None:
    if not condition:
        raise InputError(f"invalid plan: {problem}")


class _Checked(type):
    """Makes a constructor raise `InputError` where pydantic finds a fault."""

    def __call__(cls, *arguments: Any, **named: Any) -> Any:
        try:
            return super().__call__(*arguments, **named)
        except ValidationError as error:
            raise _invalid(error) from None


@dataclass(frozen=True, config=_CONFIG)
class Select(metaclass=_Checked):
    """Start from a region's cells, narrowed to some rows, columns or a row group.

    `rows` and `columns` are labels, or a sub-plan whose cells' rows or columns are meant.
    """

    region: Annotated[str, _one_of(*REGIONS)] = "data"
    rows: _Lines = ()
    columns: _Lines = ()
    group: StrictStr | None = None
    op: Literal["select"] = field(default="select", kw_only=True, repr=False)


@dataclass(frozen=True, config=_CONFIG)
class Filter(metaclass=_Checked):
    """Keep the cells that pass a test, or with `negate` those that fail it.

    A markup's argument, if any, is a colour name or an arrow's direction. `marked` is any markup. `equals`
    and the comparisons take a number as a string, or a sub-plan that gives one. `in`, `in_rows` and
    `in_columns` take a sub-plan that gives cells. An order keeps the cells that lead their whole column.
    `inverted` keeps those with a higher grade than a selected cell with a larger value. `by` compares grades
    in place of values. With `column`, the test is put to that column's cell in the same row.
    """

    test: Annotated[
        str,
        _one_of(*MARKUPS, "marked", "missing", "equals", *COMPARISONS, *MEMBERSHIPS, *ORDERS, "inverted"),
    ]
    argument: _Value | None = None
    negate: StrictBool = False
    column: Ref | None = None
    by: _Measure = "value"
    op: Literal["filter"] = field(default="filter", kw_only=True, repr=False)

    def __post_init__(self) -> None:
        test, argument = self.test, self.argument
        if test in COMPARISONS or (test == "equals" and self.by != "value"):
            _require(_gives_number(argument), f"{test} needs a number, written as a string, or a sub-plan")
        elif test == "equals":
            _require(argument is not None, "equals needs a string or a sub-plan")
        elif test in MEMBERSHIPS:
            _require(isinstance(argument, tuple), f"{test} needs a sub-plan")
        else:
            choices = (None, *(MARKUP_KINDS[test].values if test in MARKUPS else ()))
            _require(argument in choices, f"the argument of {test} is one of {choices}, not {argument!r}")
        if self.by == "value":
            _require(test != "inverted", f"inverted needs by, one of {GRADES}")
        else:
            graded = ("equals", "above", "below", "at_least", "at_most", "largest", "smallest", "inverted")
            _require(test in graded, f"only {graded} can go by {self.by}")


_Conditions = Annotated[tuple["Condition", ...], Field(min_length=1, max_length=MAX_STEPS)]


@dataclass(frozen=True, config=_CONFIG)
class AnyOf(metaclass=_Checked):
    """Keep the cells that pass at least one of the conditions, or with `negate` those that pass none."""

    conditions: _Conditions
    negate: StrictBool = False
    op: Literal["any_of"] = field(default="any_of", kw_only=True, repr=False)


@dataclass(frozen=True, config=_CONFIG)
class AllOf(metaclass=_Checked):
    """Keep the cells that pass all of the conditions, or with `negate` the others."""

    conditions: _Conditions
    negate: StrictBool = False
    op: Literal["all_of"] = field(default="all_of", kw_only=True, repr=False)


@dataclass(frozen=True, config=_CONFIG)
class Move(metaclass=_Checked):
    """Go some steps from the one selected cell, or along the one selected row to a column."""

    direction: Annotated[str, _one_of(*DIRECTIONS)] | None = None
    steps: _Count = 1
    column: Ref | None = None
    op: Literal["move"] = field(default="move", kw_only=True, repr=False)

    def __post_init__(self) -> None:
        _require(
            (self.column is None) != (self.direction is None), "move takes either a direction or a column"
        )


@dataclass(frozen=True, config=_CONFIG)
class Along(metaclass=_Checked):
    """Go along each selected row to the columns in `to`, or along each selected column to the rows in `to`.

    With no `to`, select those rows or columns whole.
    """

    line: _Line
    to: _Lines = ()
    op: Literal["along"] = field(default="along", kw_only=True, repr=False)


@dataclass(frozen=True, config=_CONFIG)
class Rank(metaclass=_Checked):
    """Order the cells, and keep the places from `start` to `top`, or to the end if `top` is null.

    `best` and `worst` follow the header's arrow. With `ties`, equal cells share a place and are all kept.
    """

    order: Annotated[str, _one_of(*ORDERS)]
    top: _Count | None = 1
    by: _Measure = "value"
    ties: StrictBool = False
    start: _Count = 1
    op: Literal["rank"] = field(default="rank", kw_only=True, repr=False)

    def __post_init__(self) -> None:
        _require(self.top is None or self.start <= self.top, "start is at most top")
        _require(self.by == "value" or self.order in ("largest", "smallest"), "no grade is best or worst")


@dataclass(frozen=True, config=_CONFIG)
class Each(metaclass=_Checked):
    """Run a sub-plan on the selected cells of each row or column in turn.

    If it gives cells, keep those. If it gives true or false, keep the rows or columns where it is true. If it
    gives a number, each row or column becomes one cell that holds it.
    """

    line: _Line
    steps: Steps
    op: Literal["each"] = field(default="each", kw_only=True, repr=False)


@dataclass(frozen=True, config=_CONFIG)
class Aggregate(metaclass=_Checked):
    """Set the result to a function of the selection. `difference` is the distance between its two cells.

    With `by`, `count_distinct` counts grades.
    """

    function: Annotated[str, _one_of(*FUNCTIONS)]
    decimals: _Decimals | None = None
    by: _Measure = "value"
    op: Literal["aggregate"] = field(default="aggregate", kw_only=True, repr=False)

    def __post_init__(self) -> None:
        _require(self.by == "value" or self.function == "count_distinct", "only count_distinct takes by")


@dataclass(frozen=True, config=_CONFIG)
class Calculate(metaclass=_Checked):
    """Combine the last result, or else the one selected cell, with a number or a sub-plan's value."""

    function: Annotated[str, _one_of(*CALCULATIONS)]
    operand: _Value
    decimals: _Decimals | None = None
    op: Literal["calculate"] = field(default="calculate", kw_only=True, repr=False)

    def __post_init__(self) -> None:
        _require(_gives_number(self.operand), "an operand is a number, written as a string, or a sub-plan")


@dataclass(frozen=True, config=_CONFIG)
class Compare(metaclass=_Checked):
    """Set the result to whether the last result, or else the one selected cell, passes a comparison."""

    test: Annotated[str, _one_of("equals", *COMPARISONS)]
    operand: _Value
    negate: StrictBool = False
    op: Literal["compare"] = field(default="compare", kw_only=True, repr=False)

    def __post_init__(self) -> None:
        _require(_gives_number(self.operand), "an operand is a number, written as a string, or a sub-plan")


@dataclass(frozen=True, config=_CONFIG)
class Check(metaclass=_Checked):
    """Set the result to whether `any` cell is selected, or the one cell leads its column."""

    test: Annotated[str, _one_of("any", *ORDERS)]
    negate: StrictBool = False
    op: Literal["check"] = field(default="check", kw_only=True, repr=False)


Condition = Annotated[Filter | AnyOf | AllOf, Field(discriminator="op")]
Step = Annotated[
    Select | Filter | AnyOf | AllOf | Move | Along | Rank | Each | Aggregate | Calculate | Compare | Check,
    Field(discriminator="op"),
]
# The operators that set a result. The others change the selection.
RESULTS = (Aggregate, Calculate, Compare, Check)


def _gives_number(value: str | Steps | None) -> bool:
    return isinstance(value, tuple) or (value is not None and leading_number(value) is not None)


def is_sub_plan(value: object) -> bool:
    return isinstance(value, tuple) and bool(value) and not isinstance(value[0], str | int)


def walk(steps: Steps, depth: int = 1) -> Iterator[Step]:
    """Each step, followed by the steps and conditions within it."""
    _require(depth <= MAX_DEPTH, _TOO_DEEP)
    for step in steps:
        yield step
        for value in vars(step).values():
            if is_sub_plan(value):
                yield from walk(value, depth + 1)


@cache
def _defaults(operator: type) -> dict[str, Any]:
    return {f.name: f.default for f in fields(operator) if f.name != "op"}


def step_to_dict(step: Step) -> dict[str, Any]:
    """A step as JSON holds it, without the arguments that have their default."""
    written: dict[str, Any] = {"op": step.op}
    for name, default in _defaults(type(step)).items():
        value = getattr(step, name)
        if is_sub_plan(value):
            written[name] = [step_to_dict(inner) for inner in value]
        elif value != default:
            written[name] = list(value) if isinstance(value, tuple) else value
    return written


@dataclass(frozen=True, config=_CONFIG)
class Plan(metaclass=_Checked):
    """Steps to run, and for each key of the answer what to read from the outcome."""

    steps: Steps
    answer: Annotated[Mapping[StrictStr, Annotated[str, _one_of(*READINGS)]], Field(min_length=1)]

    def __post_init__(self) -> None:
        _require(isinstance(self.steps[0], Select), "the first step is a select")
        for count, _ in enumerate(walk(self.steps), 1):
            _require(count <= MAX_STEPS, f"a plan has at most {MAX_STEPS} steps, with those of its sub-plans")
        _require(
            isinstance(self.steps[-1], RESULTS) or "result" not in self.answer.values(),
            "a result needs a last aggregate, calculate, compare or check",
        )

    @property
    def markups(self) -> frozenset[str]:
        """The markups and graded marks that the answer depends on."""
        used: set[str] = set()
        for step in walk(self.steps):
            for word in (getattr(step, name, None) for name in ("test", "order", "by")):
                if word in MARKUPS or word in GRADES:
                    used.add(word)
                elif word in BY_HEADER_ARROW:
                    used.add("arrow")
                elif word == "marked":
                    used.update(MARKUPS)
        return frozenset(used)

    def to_dict(self) -> dict[str, Any]:
        return {"steps": [step_to_dict(step) for step in self.steps], "answer": dict(self.answer)}

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), ensure_ascii=False)

    @classmethod
    def from_dict(cls, plan: Any) -> "Plan":
        try:
            return _adapter().validate_python(plan)
        except ValidationError as error:
            raise _invalid(error) from None

    @classmethod
    def from_json(cls, text: str) -> "Plan":
        try:
            plan = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"invalid plan: {error}") from error
        return cls.from_dict(plan)

    @classmethod
    def json_schema(cls) -> dict[str, Any]:
        """The JSON schema of a plan."""
        schema = _adapter().json_schema()
        for definition in schema["$defs"].values():
            if "op" in definition["properties"]:
                definition["required"] = ["op", *definition.get("required", ())]
        return schema


@cache
def _adapter() -> TypeAdapter[Plan]:
    return TypeAdapter(Plan)
