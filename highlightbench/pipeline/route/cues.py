"""The evidence that a question holds."""

from dataclasses import dataclass, field

from ...table import Filter

# The share of its score that a question loses by a doubt.
FATAL, SERIOUS, NOTABLE, SLIGHT = 0.9, 0.6, 0.25, 0.03


@dataclass(frozen=True)
class Mark:
    """A markup that a question names. `either` if its words fit both a highlight and coloured text."""

    test: Filter
    either: bool = False


@dataclass
class Cues:
    """`signs` are the kinds of evidence that routes must account for; the other fields hold their details."""

    signs: set[str] = field(default_factory=set)
    region: str = "data"
    marks: list[Mark] = field(default_factory=list)
    # Each comparison, or a word of merit such as `better`, with its number.
    thresholds: list[tuple[str, str]] = field(default_factory=list)
    numbers: list[str] = field(default_factory=list)
    moves: list[tuple[str, int]] = field(default_factory=list)
    # One of the DSL's orders, or `top` or `bottom`, which follow an arrow if there is one.
    order: str | None = None
    # What the question says is better: `up` or `down`.
    polarity: str | None = None
    # One of the lexicon's topics.
    topic: str | None = None
    top: int | None = None
    place: int | None = None
    function: str | None = None
    decimals: int | None = None
    # `rows` or `columns`, if those are counted and not cells.
    counted: str | None = None
    has_value: bool = False
    # Rows and columns named by position: from 1, or from -1 for the last.
    positions: list[tuple[str, int]] = field(default_factory=list)
    left_out: list[int] = field(default_factory=list)
    # Of two named columns, the one in which the row is looked for.
    anchor_column: int | None = None
    # What no route can account for: how much it costs, and what to tell the user.
    doubts: list[tuple[float, str]] = field(default_factory=list)
