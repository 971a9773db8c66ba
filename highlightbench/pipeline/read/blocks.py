"""A block: the text of one cell, and its place in the grid."""

from dataclasses import dataclass
from functools import cmp_to_key

from ...table import Box
from .boxes import bounds
from .phrases import Phrase


@dataclass(eq=False)
class Block:
    """`phrases` are its printed lines, from the top."""

    phrases: list[Phrase]
    columns: range
    rows: range = range(0)

    @property
    def box(self) -> Box:
        return bounds(phrase.box for phrase in self.phrases)

    @property
    def x(self) -> float:
        return self.phrases[0].x

    @property
    def y(self) -> float:
        return (self.phrases[0].y + self.phrases[-1].y) / 2

    @property
    def text(self) -> str:
        return " ".join(phrase.text for phrase in self.phrases)

    def absorb(self, other: "Block") -> None:
        self.phrases = sorted(self.phrases + other.phrases, key=cmp_to_key(_reading_order))
        self.columns = hull(self.columns, other.columns)


def _reading_order(first: Phrase, second: Phrase) -> int:
    is_level = first.top < second.y < first.bottom and second.top < first.y < second.bottom
    return first.left - second.left if is_level else 1 if first.y > second.y else -1


def overlap(first: range, second: range) -> bool:
    return first.start < second.stop and second.start < first.stop


def hull(first: range, second: range) -> range:
    return range(min(first.start, second.start), max(first.stop, second.stop))
