"""A table or figure as numbers, apart from the page, picture or LaTeX that shows it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import Literal, NamedTuple

# Filters of the case browser, by name.
Link = Mapping[str, str]

# Okabe and Ito's colours, which stay apart for colour-blind readers.
BLUE, ORANGE, RED, PINK, GREEN, GRAY = "#0072b2", "#e69f00", "#d55e00", "#cc79a7", "#009e73", "#9aa3ad"
LINE_COLORS = (BLUE, RED, GREEN, ORANGE, PINK, "#56b4e9", "#000000", GRAY)
# The heatmap's colours at 0%, 50% and 100%.
HEAT = ("#e8825a", "#f7f4ee", "#5b9fcb")


@dataclass(frozen=True)
class Estimate:
    """A share of `n` questions, or a difference of two, and the failures behind it.

    `bounds` gives its interval at any confidence, and `interval` is the one that is shown.
    """

    value: float
    n: int
    bounds: Callable[[float], tuple[float, float]] | None = None
    link: Link = field(default_factory=dict)
    confidence: float = 0.95

    @cached_property
    def interval(self) -> tuple[float, float] | None:
        return self.bounds(self.confidence) if self.bounds else None

    @property
    def count(self) -> int:
        return round(self.value * self.n)

    def exceeds(self, floor: float, confidence: float) -> bool:
        return self.value > floor and self.bounds is not None and self.bounds(confidence)[0] > floor

    def differs_from_zero(self, confidence: float) -> bool:
        low, high = self.bounds(confidence) if self.bounds else (0, 0)
        return low > 0 or high < 0


class Column(NamedTuple):
    label: str
    group: str = ""
    # What the label means, and a file that pictures it.
    about: str = ""
    image: bytes | None = None
    # Where a thumbnail shows the image at full size, in pixels from its centre.
    close_up: tuple[int, int] | None = None


class Line(NamedTuple):
    labels: tuple[str, ...]
    cells: Sequence[Estimate | None]

    @property
    def n(self) -> int:
        return max(cell.n for cell in self.cells if cell)


@dataclass(frozen=True)
class Exhibit:
    """A grid of estimates. `name` is its file's stem. `colors` go with a stack's columns, or the lines."""

    name: str
    kind: Literal["table", "differences", "heatmap", "bars", "stack", "losses", "levels", "steps"]
    title: str
    caption: str
    headers: tuple[str, ...]
    columns: Sequence[Column]
    lines: Sequence[Line]
    colors: Sequence[str] = ()
    # Set where a difference is put in bold if it passes the page's test.
    tested_at: float | None = None

    def __bool__(self) -> bool:
        return any(cell for line in self.lines for cell in line.cells)

    @property
    def groups(self) -> list[tuple[str, int]]:
        """Each heading over the columns and how many it spans, if there are headings."""
        spans = [(name, len(list(run))) for name, run in groupby(column.group for column in self.columns)]
        return spans if any(name for name, _ in spans) else []

    @property
    def is_chart(self) -> bool:
        """Whether the page shows its figure. It shows the others as tables of numbers."""
        return self.kind not in ("table", "differences", "heatmap")

    @property
    def is_wide(self) -> bool:
        """Whether the columns are so many that their labels must be turned."""
        return self.kind == "heatmap" and len(self.columns) > 7

    @property
    def unit(self) -> str:
        return " points" if self.kind in ("differences", "losses") else "%"

    def stands_out(self, estimate: Estimate) -> bool:
        return self.tested_at is not None and estimate.differs_from_zero(self.tested_at)

    def interval(self, estimate: Estimate) -> str:
        return " to ".join(map(self.number, estimate.interval or ()))

    def number(self, value: float) -> str:
        return signed(value) if self.kind == "differences" else points(value)

    def hint(self, estimate: Estimate) -> str:
        interval = f" (interval {self.interval(estimate)})" if estimate.interval else ""
        return f"{self.number(estimate.value)}{self.unit} on {estimate.n:,} questions{interval}"


def points(share: float) -> str:
    return f"{100 * share:z.1f}".replace("-", "−")


def signed(difference: float) -> str:
    return f"{100 * difference:+z.1f}".replace("-", "−")


def interval_points(estimate: Estimate) -> str:
    return " to ".join(map(points, estimate.interval or ()))


def words(name: str) -> str:
    return name.replace("_", " ")


def heading(name: str) -> str:
    return words(name[:1].upper() + name[1:])


def whole_percent(share: float) -> str:
    """A whole percent, but never 0 or 100 for a share that is neither."""
    return "<1" if 0 < share < 0.01 else ">99" if 0.99 < share < 1 else f"{100 * share:.0f}"
