"""The evidence that a question holds, and the scanner by which rules take it from the question's concepts."""

import re
from dataclasses import dataclass, field
from functools import cache

from ...table import Filter

_SHORTHAND = {
    "<N>": r"-?[\d.]*\d[KMBG]?",
    "<K>": r"[1-9]\d?",
    "<R>": r"R\d+",
    "<C>": r"C\d+",
    "<X>": r"X\d+",
    "<W>": r"[^ .?;]+",
    "<HUE>": r"HUE:\w+",
    "<NTH>": r"NTH:\d+",
    "<THING>": r"(?:CELLS?|VALUES?|ones?)",
    "<EXTREME>": r"(?:LARGEST|SMALLEST|BEST|WORST)",
    "<START>": r"(?<=[.?;:,(] )",
}
_ATOM = r"(?:\\.|\[[^\]]*\]|[^()\[\\])"
_LOOKAHEAD = re.compile(rf"(\(\?[=!])( (?:{_ATOM}|\((?:{_ATOM}|\({_ATOM}*\))*\))*)\)")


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


class Scanner:
    """A question's concepts as one string, from which each rule removes what it understands."""

    def __init__(self, concepts: list[str]) -> None:
        self.text = f" . {' '.join(concepts)} . "

    def has(self, pattern: str) -> bool:
        return _compiled(pattern).search(self.text) is not None

    def find(self, pattern: str) -> list[re.Match[str]]:
        return list(_compiled(pattern).finditer(self.text))

    def take(self, pattern: str, leaving: str = "") -> list[re.Match[str]]:
        """Replace each match, which spans whole concepts, and return them."""
        matches = self.find(pattern)
        if matches:
            self.text = re.sub(" {2,}", " ", _compiled(pattern).sub(leaving, self.text))
        return matches


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    """The pattern, made to match whole concepts only, also where it looks ahead or behind."""
    for name, meaning in _SHORTHAND.items():
        pattern = pattern.replace(name, meaning)
    pattern = re.sub(r"\(\?<[=!](?=[A-Za-z@])", r"\g<0> ", pattern)
    pattern = _LOOKAHEAD.sub(r"\1(?:\2)(?:(?<= )|(?= )))", pattern)
    return re.compile(rf"(?<= )(?:{pattern})(?= )")
