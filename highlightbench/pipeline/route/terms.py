"""What a question's terms come to on one table: its names, its colours, its units and which way is better."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from ...table import Cell, Docgraph, Filter, Plan, Ref, Select, Step, Unanswerable, execute, has_markup
from ...table.markups import GRADES
from ...table.values import leading_number
from .words import LISTS, tokenize

Lines = tuple[int, ...]

_HEADER_UNIT = re.compile(r"[(\[]\s*([kKMBG])\s*[)\]]")
_CHOICES_SHOWN = 6


@dataclass
class Terms:
    """`slots` holds what `R1`, `N2` and the like stand for. `assumptions` gathers what the table settled."""

    graph: Docgraph
    slots: Mapping[str, Any]
    # Which way the question itself says is better.
    polarity: str = ""
    assumptions: list[str] = field(default_factory=list)

    def labels(self, axis: str) -> dict[int, str]:
        return self.graph.row_labels if axis == "row" else self.graph.column_labels

    def refs(self, axis: str, lines: Lines) -> tuple[Ref, ...]:
        labels = self.labels(axis)
        texts = list(labels.values())
        return tuple(labels[n] if labels[n] and texts.count(labels[n]) == 1 else n for n in lines)

    def select(self, rows: Lines, columns: Lines) -> Select:
        group = next(
            (name for name, members in self.graph.groups.items() if members == rows and rows[1:]), None
        )
        return Select("data", () if group else self.refs("row", rows), self.refs("column", columns), group)

    def within(self, axis: str, lines: Lines, negate: bool = False) -> Filter:
        return Filter(
            f"in_{axis}s", (self.select(lines, ()) if axis == "row" else self.select((), lines),), negate
        )

    def cells(self, steps: Sequence[Step]) -> tuple[Cell, ...]:
        return execute(Plan(tuple(steps), {"values": "values"}), self.graph).trace[-1].cells

    def too_many(self, axis: str, lines: Lines) -> Unanswerable:
        choices = ", ".join(repr(self.labels(axis)[n]) for n in lines[:_CHOICES_SHOWN])
        return Unanswerable(f"it fits several {axis}s: {choices}")

    def vagueness(self) -> str | None:
        """A name that fits several rows or columns, which may be why a plan found no single answer."""
        vague = [(slot, lines) for slot, lines in self.slots.items() if slot[0] in "RC" and len(lines) > 1]
        return next((str(self.too_many({"R": "row", "C": "column"}[slot[0]], n)) for slot, n in vague), None)

    def topic(self, name: str) -> Lines:
        """The columns that a word such as `fastest` speaks of. The topic's own name comes first."""
        for words in ([name], LISTS[name]):
            if found := tuple(n for n, label in self.labels("column").items() if _has_word(label, words)):
                return found
        raise Unanswerable(f"no column says anything of {name}")

    def painted(self, hue: str | None, rows: Lines, columns: Lines) -> Filter:
        """`The red cell` is a highlight or red text, whichever the table has."""
        self.assumptions.append("")
        kinds = [Filter("color", hue), Filter("highlight", hue)]
        named = self.graph.block(rows or self.labels("row"), columns or self.labels("column"))
        for cells in (named, self.graph.cells):
            match [kind for kind in kinds if any(has_markup(cell, kind) for cell in cells)]:
                case [kind]:
                    return kind
                case [_, _]:
                    raise Unanswerable(f"the table has {hue or 'coloured'} text and highlights: say which")
        return kinds[-1]

    def only_grade(self) -> str:
        grades = [name for name in GRADES if any(getattr(cell, name) for cell in self.graph.cells)]
        if len(grades) != 1:
            raise Unanswerable("'lighter' may speak of a cell's shade or of its type")
        return grades[0]

    def better(self, columns: Lines, default: str = "") -> str:
        """Which way is better in some columns: `up`, `down`, or as their `arrows` say."""
        graph, columns = self.graph, columns or self.graph.data_columns
        if self.polarity or all(map(graph.header_arrow, columns)):
            return self.polarity or "arrows"
        ways = {graph.header_arrow(n) or _better_by_name(graph.column_levels[n]) for n in columns}
        if len(ways) == 1 and (way := ways.pop()):
            better = "higher" if way == "up" else "lower"
            self.assumptions.append(f"with no arrow, {better} is taken to be better, by the name")
            return way
        if not default:
            raise Unanswerable("no arrow says which way is better: ask for the highest or the lowest")
        return default

    def number(self, written: str, columns: Lines) -> str:
        """A number in the column's own unit: `1.2B` is 1200 under `Params (M)`."""
        number, columns = leading_number(written), columns or self.graph.data_columns
        if number is None or not written[-1].isalpha():
            return written
        headers = [self.graph.column_labels[column] for column in columns]
        if all(f"({written[-1].lower()})" in header for header in headers):  # `14 m` under `Length (m)`
            return written[:-1]
        units = {match[1] if (match := _HEADER_UNIT.search(header)) else "" for header in headers}
        number /= leading_number(f"1{min(units)}") or 1
        cells = self.graph.block(self.graph.data_rows, columns)
        if len(units) > 1 or abs(number) > 100 * max(abs(leading_number(c.text) or Decimal()) for c in cells):
            raise Unanswerable(f"the table does not say in what unit to take {written}")
        return f"{number.normalize():f}"


def _has_word(label: str, words: Sequence[str]) -> bool:
    return any(token.text in words for token in tokenize(label))


def _better_by_name(levels: Sequence[str]) -> str | None:
    for level in reversed(levels):
        for way, name in (("down", "lower_is_better"), ("up", "higher_is_better")):
            if _has_word(level, LISTS[name]):
                return way
    return None
