"""The shorthand that the parser writes, as words to be taken one by one. docs/router.md defines it."""

import re
from collections import deque
from collections.abc import Iterable
from typing import Any

from ...table import Unanswerable
from .terms import Lines, Terms

REFUSE = "refuse"
ASKS = ("value", "values", "row", "rows", "column", "columns", "cell", "cells", "around", "margin")
ORDERS = ("max", "min", "best", "worst", "top", "bottom")
# The DSL's names for the rest.
COMPARISONS = {">": "above", "<": "below", ">=": "at_least", "<=": "at_most", "=": "equals"}
COMPARISONS |= {"better": "better", "worse": "worse"}
FUNCTIONS = {name: name for name in ("count", "sum", "mean", "median", "range", "difference")}
FUNCTIONS |= {"count-rows": "count_rows", "count-columns": "count_columns", "distinct": "count_distinct"}
CALCULATIONS = {"+": "plus", "-": "minus", "*": "times", "/": "divided_by", "gap": "distance"}
CALCULATIONS |= {"percent": "percent_of", "change": "percent_change", "fall": "percent_change"}

_KINDS = re.compile(
    r"(?P<row>R\d|row-at|first-rows|last-rows)|(?P<number>N\d|[\d.]+)|(?P<hue>H\d)|(?P<mark>M\d)"
    r"|(?P<column>C\d|column-at|first-columns|last-columns|speed|cost)"
)


class Senseless(Exception):
    """The shorthand asks for nothing that makes sense, so another parse may be the one that was meant."""


def require(condition: object, problem: str = "I cannot put its words together") -> None:
    if not condition:
        raise Senseless(problem)


def kind_of(word: str) -> str | None:
    """`row`, `column`, `number`, `hue` or `mark`, if the word names one."""
    return match.lastgroup if (match := _KINDS.fullmatch(word)) else None


class Shorthand(deque[str]):
    """Two empty words follow the last, so that it is safe to look ahead."""

    def __init__(self, words: Iterable[str], terms: Terms) -> None:
        super().__init__([*words, "", ""])
        self.terms = terms

    def take(self, *words: str) -> str:
        return self.popleft() if self[0] in words else ""

    def need(self, *words: str) -> str:
        require(self[0] in words)
        return self.popleft()

    def value(self, kind: str) -> Any:
        """What the next word stands for, if it is of that kind."""
        return self.terms.slots.get(self[0], self.popleft()) if kind_of(self[0]) == kind else None

    def whole_number(self, least: int = 1) -> int:
        written = self.value("number") or ""
        require(written.isdecimal() and int(written) >= least)
        return int(written)

    def name(self) -> tuple[str, Lines]:
        """The axis and the lines of the next name."""
        require((axis := kind_of(self[0]) or "") in ("row", "column"))
        if topic := self.take("speed", "cost"):
            return axis, self.terms.topic(topic)
        if not isinstance(word := self.value(axis), str):
            return axis, word
        lines = tuple(self.terms.labels(axis))
        if (place := len(lines) if self.take("last") else self.whole_number()) > len(lines):
            raise Unanswerable(f"the table has only {len(lines)} {axis}s")
        ends = {"first": lines[:place], "last": lines[-place:]}
        return axis, ends.get(word.split("-")[0], lines[place - 1 : place])
