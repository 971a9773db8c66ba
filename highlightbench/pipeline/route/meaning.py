"""What phrases mean: a frame describes some cells and what to do with them, and a test narrows cells down."""

from typing import Any, NamedTuple

LINES = ("row", "column")
# The rows or columns that each name stands for: `A and B` has two names, and `COCO` has one for several columns.
Names = tuple[frozenset[int], ...]
Calculations = tuple[tuple[str, "str | Frame"], ...]


class Mark(NamedTuple):
    """A markup. `red` may be either of two kinds until more is said. No kind at all is a missing value."""

    kinds: frozenset[str]
    value: str | None = None


class Comparison(NamedTuple):
    """`operand` is a number, a frame, or None while it is still to come. `margin` compares the distance."""

    relation: str
    by: str = "value"
    operand: "str | Frame | None" = None
    margin: "Comparison | None" = None
    # Whether its word, such as `above`, could also speak of a place.
    is_spatial: bool = False


class Pick(NamedTuple):
    """Places in an order. `top` and `bottom` are orders that the table's arrows settle."""

    order: str | None = None
    by: str = "value"
    top: int | None = None
    start: int | None = None
    sorts: bool = False
    # Goes by the distance from this.
    near: "str | Frame | None" = None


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


class Per(NamedTuple):
    """How many cells of a line must fit: `every`, `none`, or a pick or comparison of a function of them.

    With `each`, every line of `axis` gets an answer of its own.
    """

    quantity: str | Pick | Comparison
    function: "str | Calculations" = "count"
    axis: str | None = None


class Frame(NamedTuple):
    """Some cells. `kind` is what the phrase calls them, or their rows or columns, if it says."""

    rows: Names = ()
    columns: Names = ()
    tests: tuple[Test, ...] = ()
    pick: Pick | None = None
    # The directions and the number of steps of each move from those cells.
    moves: tuple[tuple[tuple[str, ...], int | None], ...] = ()
    per: Per | None = None
    function: str | None = None
    calculations: Calculations = ()
    # What a yes/no question says of the cells. `Join("and", ())` only says that there are some.
    verdict: Test | None = None

    kind: str | None = None
    plural: bool = False
    # `which` or `what`, if it is what the question asks for.
    asked: str | None = None
    # Whether the names are joined by `or`.
    either: bool = False
    # The determiner (`any`, `both`, `at least two`, `three`), until it is known what it ranges over.
    quantity: Per | None = None
    size: int | None = None
    # How it goes on from the last sentence: in the same `row`, or with `other` cells.
    refers: str | None = None
    # What else to give: `row`, `column`, `value` or `difference`.
    also: frozenset[str] = frozenset()
    decimals: int | None = None
    polarity: str | None = None

    @property
    def is_bare(self) -> bool:
        """Whether it at most names rows and columns."""
        return not any(self[2:9])

    @property
    def is_blank(self) -> bool:
        return not any(self[:9])

    @property
    def is_computed(self) -> bool:
        return bool(self.function or self.calculations or self.verdict)

    @property
    def is_line(self) -> bool:
        return self.kind in LINES

    def names(self, axis: str) -> Names:
        return self.rows if axis == "row" else self.columns

    def is_one(self, axis: str) -> bool:
        return [len(name) for name in self.names(axis)] == [1]

    def but(self, **changes: Any) -> "Frame":
        """`_replace`, in a third of its time."""
        values = list(self)
        for name, value in changes.items():
            values[_PLACES[name]] = value
        return tuple.__new__(Frame, values)


_PLACES = {name: place for place, name in enumerate(Frame._fields)}


def across(axis: str | None) -> str:
    return "row" if axis == "column" else "column"


def is_about_lines(test: Test, frame: Frame) -> bool:
    """Whether a test of the frame's cells looks at other cells of their row, and not at the cells themselves."""
    match test:
        case Not(inner):
            return is_about_lines(inner, frame)
        case Join(_, tests):
            return all(is_about_lines(inner, frame) for inner in tests)
        case With(other):
            differs = bool(other.columns and frame.columns != other.columns and not other.is_bare)
            return frame.is_line or other.is_line or differs
    return False
