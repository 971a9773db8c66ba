"""What phrases mean: a frame describes some cells and what to do with them, and a test narrows cells down."""

from collections.abc import Iterator
from typing import Any, NamedTuple, TypeGuard

ORDER_OF = {"above": "largest", "below": "smallest", "better": "best", "worse": "worst"}

# The rows or columns that each name stands for. `A and B` is two names, and `COCO` is one for several.
Names = tuple[frozenset[int], ...]
Calculations = tuple[tuple[str, "Operand"], ...]
# The directions of each move, and its number of steps if that is said.
Moves = tuple[tuple[tuple[str, ...], int | None], ...]


class Mark(NamedTuple):
    """A markup. `red` may be either of two kinds until more is said. No kind at all is a missing value."""

    kinds: frozenset[str]
    value: str | None = None


class Comparison(NamedTuple):
    """`operand` is None while it is still to come. `margin` compares the distance from it."""

    relation: str
    by: str = "value"
    operand: "Operand | None" = None
    margin: "Comparison | None" = None
    # Whether its word, such as `above`, could also speak of a place.
    is_spatial: bool = False
    # Whether the operand came first: `the rows that DETR beats`.
    is_reversed: bool = False


class Pick(NamedTuple):
    """Places in an order, of values or of distances from `near`. The table settles what `top` is."""

    order: str | None = None
    by: str = "value"
    top: int | None = None
    start: int | None = None
    sorts: bool = False
    near: "Operand | None" = None

    @property
    def is_one(self) -> bool:
        return (self.top or (0 if self.sorts else 1)) == (self.start or 1)


class With(NamedTuple):
    """Being tied to other cells: as those cells, or by sharing their row or column.

    `how` is `except` for cells that are left out, and `after` for a pick that is made before anything else.
    """

    frame: "Frame"
    how: str = "with"


class Not(NamedTuple):
    test: "Test"


class Join(NamedTuple):
    word: str
    tests: tuple["Test", ...]


Test = Mark | Comparison | Pick | With | Not | Join
MISSING = Mark(frozenset())
# A yes/no question with this verdict only asks whether there are such cells.
EXISTS = Join("and", ())
CORRECT = Pick("correct")


class Per(NamedTuple):
    """How many of a line's cells must fit: `every`, `none`, or a pick or comparison of a function of them.

    With `each`, every line of `axis` gets an answer of its own.
    """

    quantity: str | Pick | Comparison
    function: str | Calculations = "count"
    axis: str = ""


class Frame(NamedTuple):
    """Some cells. The first fields say which, and what to compute. The rest say how they were spoken of."""

    rows: Names = ()
    columns: Names = ()
    tests: tuple[Test, ...] = ()
    pick: Pick | None = None
    moves: Moves = ()
    per: Per | None = None
    function: str | None = None
    calculations: Calculations = ()
    # What a yes/no question says of the cells.
    verdict: Test | None = None

    # The phrase's noun: `cell`, `value`, `row`, `column`, `header`, `label` or `group`.
    kind: str = ""
    plural: bool = False
    # `which` or `what`, if it is what the question asks for.
    asked: str = ""
    # Whether the names are joined by `or`.
    either: bool = False
    # The determiner (`any`, `every`, `at least two`), until it is known what it ranges over.
    quantity: Per | None = None
    size: int | None = None
    # How it goes on from what was said before: as `it`, in the same `row`, or with `other` cells.
    refers: str = ""
    # Whether it is a claim with no word that makes it a question.
    is_stated: bool = False
    # What else to give: `row`, `column`, `value` or `difference`.
    also: frozenset[str] = frozenset()
    decimals: int | None = None
    polarity: str | None = None

    def has_only(self, *fields: str) -> bool:
        """Whether it says no more of which cells, or of what to compute, than these fields do."""
        return not any(
            value and name not in fields for name, value in zip(self._fields[:9], self, strict=False)
        )

    @property
    def is_bare(self) -> bool:
        """Whether it at most names rows and columns."""
        return not any(self[2:9])

    @property
    def is_blank(self) -> bool:
        return not any(self[:9])

    @property
    def is_scoped(self) -> bool:
        return bool(self.rows or self.columns or self.tests)

    @property
    def is_computed(self) -> bool:
        return bool(self.function or self.calculations or self.verdict)

    @property
    def is_line(self) -> bool:
        return self.kind in ("row", "column")

    @property
    def is_one_cell(self) -> bool:
        return self.is_one("row") and self.is_one("column")

    @property
    def listed_axis(self) -> str:
        """The axis on which it has several names, if any."""
        return "row" if len(self.rows) > 1 else "column" if len(self.columns) > 1 else ""

    @property
    def determiner(self) -> str | Pick | Comparison | None:
        return self.quantity.quantity if self.quantity else None

    @property
    def places(self) -> int:
        """How many places its pick keeps, or would with its size."""
        return (self.pick and self.pick.top) or self.size or 1

    @property
    def cell_tests(self) -> tuple[Test, ...]:
        return tuple(test for test in self.tests if not is_about_lines(test, self))

    @property
    def line_tests(self) -> tuple[Test, ...]:
        return tuple(test for test in self.tests if is_about_lines(test, self))

    def names(self, axis: str) -> Names:
        return self.rows if axis == "row" else self.columns

    def named(self, axis: str, names: Names) -> "Frame":
        return self.but(rows=names) if axis == "row" else self.but(columns=names)

    def is_one(self, axis: str) -> bool:
        names = self.names(axis)
        return len(names) == 1 and len(names[0]) == 1

    def adding(self, test: Test) -> "Frame":
        return self if test in self.tests else self.but(tests=(*self.tests, test))

    def but(self, **changes: Any) -> "Frame":
        """`_replace`, in a third of its time."""
        values = list(self)
        for name, value in changes.items():
            values[_PLACES[name]] = value
        return tuple.__new__(Frame, values)


_PLACES = {name: place for place, name in enumerate(Frame._fields)}
Operand = str | Frame


def across(axis: str) -> str:
    return "row" if axis == "column" else "column"


def leaves(*tests: Test) -> Iterator[Test]:
    """The tests within any `and`, `or` and `not`."""
    for test in tests:
        yield from (
            leaves(*test.tests)
            if isinstance(test, Join)
            else leaves(test.test)
            if isinstance(test, Not)
            else [test]
        )


def comparisons(*tests: Test) -> list[Comparison]:
    return [test for test in leaves(*tests) if isinstance(test, Comparison)]


def has_with(test: Test) -> bool:
    return any(isinstance(leaf, With) for leaf in leaves(test))


def is_markup(*tests: Test) -> bool:
    return all(isinstance(leaf, Mark) and leaf != MISSING for leaf in leaves(*tests))


def is_open(test: Test) -> TypeGuard[Comparison]:
    """Whether it is a comparison that names nothing to compare with, as in `which is higher`."""
    return isinstance(test, Comparison) and test.operand is None


def left_out_by(test: Test) -> Frame | None:
    return (
        test.test.frame
        if isinstance(test, Not) and isinstance(test.test, With) and test.test.how == "except"
        else None
    )


def is_about_lines(test: Test, frame: Frame) -> bool:
    """Whether a test looks at other cells of the row or column, and not at the frame's cells themselves."""
    for leaf in leaves(test):
        if not isinstance(leaf, With):
            return False
        other = leaf.frame
        if not (
            frame.is_line or other.is_line or (other.columns not in ((), frame.columns) and not other.is_bare)
        ):
            return False
    return True
