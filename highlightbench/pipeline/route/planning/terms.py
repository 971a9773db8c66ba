"""What a question's terms come to on one table: its names, its colours, its units and which way is better."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from ....table import Cell, Docgraph, Filter, Ref, Select, Unanswerable, has_markup
from ....table.markups import GRADES
from ....table.values import leading_number
from ..meaning import MISSING, Frame, Mark, Names, Pick
from ..words import LISTS, tokenize

_HEADER_UNIT = re.compile(r"[(\[]\s*([kKMBG])\s*[)\]]")
_CHOICES_SHOWN = 6


class Senseless(Exception):
    """The parse asks for nothing that makes sense, so another parse may be the one that was meant."""


def require(condition: object, problem: str) -> None:
    if not condition:
        raise Senseless(problem)


def union(names: Names) -> list[int]:
    return list(dict.fromkeys(index for name in names for index in sorted(name)))


@dataclass
class Terms:
    """`assumptions` gathers what the table had to settle. One that needs no caveat is empty."""

    graph: Docgraph
    polarity: str | None = None
    # Whether a cell that others are compared with may be among them.
    includes_anchor: bool = False
    assumptions: list[str] = field(default_factory=list)

    def labels(self, axis: str) -> dict[int, str]:
        return self.graph.row_labels if axis == "row" else self.graph.column_labels

    def lines(self, frame: Frame, axis: str) -> list[int]:
        return union(frame.names(axis)) or list(self.labels(axis))

    def cells(self, frame: Frame) -> list[Cell]:
        return self.graph.block(self.lines(frame, "row"), self.lines(frame, "column"))

    def refs(self, frame: Frame, axis: str) -> tuple[Ref, ...]:
        labels = self.labels(axis)
        texts = list(labels.values())
        return tuple(
            labels[n] if labels[n] and texts.count(labels[n]) == 1 else n for n in union(frame.names(axis))
        )

    def select(self, frame: Frame, region: str = "data") -> Select:
        rows = tuple(union(frame.rows))
        group = next(
            (name for name, members in self.graph.groups.items() if members == rows and rows[1:]), None
        )
        return Select(region, () if group else self.refs(frame, "row"), self.refs(frame, "column"), group)

    def require_one(self, frame: Frame, axis: str) -> None:
        if len(lines := self.lines(frame, axis)) > 1:
            require(frame.names(axis), f"it names no {axis} that I can find")
            choices = ", ".join(repr(self.labels(axis)[n]) for n in lines[:_CHOICES_SHOWN])
            raise Unanswerable(f"it fits several {axis}s: {choices}")

    def require_clear_names(self, frame: Frame, *axes: str) -> None:
        for axis in axes:
            for name in frame.names(axis):
                self.require_one(frame.named(axis, (name,)), axis)

    def require_clear_columns(self, frame: Frame) -> None:
        """`AP` beside `COCO / AP` and `VOC / AP` does not say which numbers are meant."""
        if not (frame.per or frame.kind == "column" or frame.is_one("row")):
            self.require_clear_names(frame, "column")

    def markup(self, mark: Mark, frame: Frame) -> Filter:
        """`The red cell` is a highlight or red text, whichever the table has."""
        if len(mark.kinds) != 2:
            return Filter(
                "missing" if mark == MISSING else "marked" if len(mark.kinds) > 2 else min(mark.kinds),
                mark.value,
            )
        self.assumptions.append("")
        kinds = [Filter(kind, mark.value) for kind in sorted(mark.kinds)]
        for cells in (self.cells(frame), self.graph.cells):
            match [kind for kind in kinds if any(has_markup(cell, kind) for cell in cells)]:
                case [kind]:
                    return kind
                case [_, _]:
                    raise Unanswerable(
                        f"the table has {mark.value or 'coloured'} text and highlights: say which"
                    )
        return kinds[-1]

    def grade(self, by: str) -> str:
        graded = [by] if by != "grade" else self.grades()
        if len(graded) != 1:
            raise Unanswerable("'lighter' may speak of a cell's shade or of its type")
        return graded[0]

    def grades(self) -> list[str]:
        return [name for name in GRADES if any(getattr(cell, name) for cell in self.graph.cells)]

    def order(self, pick: Pick, frame: Frame) -> str:
        if pick.order in ("largest", "smallest"):
            return pick.order
        is_good = pick.order in (None, "best", "top", "correct")
        way = self.better(frame, default=None if pick.order in ("best", "worst", "correct") else "up")
        return {"arrows": ("worst", "best"), "up": ("smallest", "largest"), "down": ("largest", "smallest")}[
            way
        ][is_good]

    def better(self, frame: Frame, default: str | None = None) -> str:
        """Which way is better in the frame's columns: `up`, `down`, or as their `arrows` say."""
        graph, columns = self.graph, self.lines(frame, "column")
        if self.polarity or all(map(graph.header_arrow, columns)):
            return self.polarity or "arrows"
        ways = {graph.header_arrow(n) or _better_by_name(graph.column_levels[n]) for n in columns}
        if len(ways) == 1 and (way := ways.pop()):
            better = "higher" if way == "up" else "lower"
            self.assumptions.append(f"with no arrow, {better} is taken to be better, by the name")
            return way
        if default is None:
            raise Unanswerable(
                "no arrow says whether higher or lower is better: ask for the highest or the lowest"
            )
        return default

    def number(self, written: str, frame: Frame) -> str:
        """A number in the column's own unit: `1.2B` is 1200 under `Params (M)`."""
        number = leading_number(written)
        if number is None or not written[-1].isalpha():
            return written.rstrip("% ")
        headers = (self.graph.column_labels[column] for column in self.lines(frame, "column"))
        units = {match[1] if (match := _HEADER_UNIT.search(header)) else "" for header in headers}
        number /= leading_number(f"1{min(units)}") or 1
        largest = max(abs(leading_number(cell.text) or Decimal()) for cell in self.cells(frame.but(rows=())))
        if len(units) > 1 or abs(number) > 100 * largest:
            raise Unanswerable(f"the table does not say in what unit to take {written}")
        return f"{number.normalize():f}"


def _better_by_name(levels: Sequence[str]) -> str | None:
    for level in reversed(levels):
        for way, name in (("down", "lower_is_better"), ("up", "higher_is_better")):
            if any(token.text in LISTS[name] for token in tokenize(level)):
                return way
    return None
