"""A table or figure as numbers, apart from the page, picture or LaTeX that shows it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal, NamedTuple

# Filters of the failure browser, by name.
Link = Mapping[str, str]

# Okabe and Ito's colours, which stay apart for colour-blind readers.
BLUE, ORANGE, RED, PINK, GRAY = "#0072b2", "#e69f00", "#d55e00", "#cc79a7", "#9aa3ad"
# The heatmap's colours at 0%, 50% and 100%.
HEAT = ("#e8825a", "#f7f4ee", "#5b9fcb")


@dataclass(frozen=True)
class Estimate:
    """A share of `n` questions, or a difference of two, with its 95% interval and the failures behind it."""

    value: float
    interval: tuple[float, float] | None
    n: int
    link: Link = field(default_factory=dict)

    @property
    def count(self) -> int:
        return round(self.value * self.n)

    def excludes(self, value: float) -> bool:
        return self.interval is not None and not self.interval[0] <= value <= self.interval[1]


class Column(NamedTuple):
    label: str
    group: str = ""


class Line(NamedTuple):
    labels: tuple[str, ...]
    cells: Sequence[Estimate | None]

    @property
    def n(self) -> int:
        return max(cell.n for cell in self.cells if cell)


@dataclass(frozen=True)
class Exhibit:
    """A grid of estimates. `name` is its file's stem. `colors` go with a stack's columns or bars' lines."""

    name: str
    kind: Literal["table", "differences", "heatmap", "bars", "stack"]
    title: str
    caption: str
    headers: tuple[str, ...]
    columns: Sequence[Column]
    lines: Sequence[Line]
    colors: Sequence[str] = ()

    def __bool__(self) -> bool:
        return any(cell for line in self.lines for cell in line.cells)

    @property
    def groups(self) -> list[tuple[str, int]]:
        """Each heading over the columns and how many it spans, if there are headings."""
        spans = [(name, len(list(run))) for name, run in groupby(column.group for column in self.columns)]
        return spans if any(name for name, _ in spans) else []

    @property
    def is_wide(self) -> bool:
        """Whether the columns are so many that their labels must be turned."""
        return self.kind == "heatmap" and len(self.columns) > 7

    def stands_out(self, estimate: Estimate) -> bool:
        return self.kind == "differences" and estimate.excludes(0)

    def interval(self, estimate: Estimate) -> str:
        return " to ".join(map(self.number, estimate.interval or ()))

    def number(self, value: float) -> str:
        return points(value) if self.kind == "differences" else f"{100 * value:.1f}"


def points(difference: float) -> str:
    return f"{100 * difference:+z.1f}".replace("-", "−")


def words(name: str) -> str:
    return name.replace("_", " ")


def heading(name: str) -> str:
    return words(name[:1].upper() + name[1:])


def whole(share: float) -> str:
    """A whole percent, but never 0 or 100 for a share that is neither."""
    return "<1" if 0 < share < 0.01 else ">99" if 0.99 < share < 1 else f"{100 * share:.0f}"
