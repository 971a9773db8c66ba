"""Turns slots into the words of a question."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from random import Random

from ..table import LEVEL_JOINER, Docgraph, Filter, Ref
from ..table.markups import MARKUP_KINDS
from .slots import Slots
from .subtask import Subtask

REPLY_LEAD = "Reply with JSON only: "

_UNITS = {"data": "data cell", "header": "header", "label": "row label"}
_COMPARED = {"above": ("above", "greater than", "higher than"), "below": ("below", "less than", "lower than")}
_EXTREMES = {"largest": ("largest", "highest"), "smallest": ("smallest", "lowest"), "best": ("best",)}
_FUNCTIONS = {"sum": ("sum", "total"), "mean": ("mean", "average")}
_RELATIONS = {"up": "above", "down": "below", "left": "to the left of", "right": "to the right of"}
_MOVEMENTS = {"up": "up", "down": "down", "left": "to the left", "right": "to the right"}
_COUNTS = {1: "one", 2: "two", 3: "three", 4: "four", 5: "five"}
_PLACEHOLDERS = {
    "count": "<integer>",
    "value": "<number>",
    "difference": "<number>",
    "values": "[<number>, ...]",
    **dict.fromkeys(["row", "column"], "<label>"),
    **dict.fromkeys(["rows", "columns", "ranking"], "[<label>, ...]"),
    **dict.fromkeys(["present", "missing", "consistent"], "<true or false>"),
    **dict.fromkeys(_RELATIONS, "<number or null>"),
}


@dataclass(frozen=True)
class Phrases:
    """The fields that wordings use. Each is drawn once, so a word that a wording repeats stays the same."""

    slots: Slots
    graph: Docgraph
    rng: Random

    def __getitem__(self, field: str) -> str:
        return getattr(self, field)

    @property
    def unit(self) -> str:
        return _UNITS[self.slots.region]

    @property
    def units(self) -> str:
        return f"{self.unit}s"

    @cached_property
    def marked(self) -> str:
        """What follows "is": `underlined`, `both bold and highlighted in green`."""
        marks = [self._mark(mark) for mark in self.slots.marks]
        return marks[0] if len(marks) == 1 else "both " + " and ".join(marks)

    @property
    def only(self) -> str:
        return f"Consider only the data cells that are {self.marked}. " if self.slots.marks else ""

    @property
    def among(self) -> str:
        return f" (counting only cells that are {self.marked})" if self.slots.marks else ""

    @cached_property
    def column(self) -> str:
        return self._line("column", self.slots.column, "under")

    @cached_property
    def row(self) -> str:
        return self._line("row", self.slots.rows[0], "of")

    @cached_property
    def other_row(self) -> str:
        return self._line("row", self.slots.rows[1], "of")

    @property
    def cell(self) -> str:
        if self.slots.region == "label":
            return f'the row label "{self.slots.rows[0]}"'
        return self.rng.choice(
            [f"the cell in {self.row} and {self.column}", f"the cell for {self.row} in {self.column}"]
        )

    @property
    def scope(self) -> str:
        slots = self.slots
        places = [self.row] if slots.rows else []
        places += [self.column] if slots.column is not None else []
        group = f' for the rows of the group "{slots.group}"' if slots.group else ""
        return "".join(f" in {place}" for place in places) + group

    @property
    def terms(self) -> str:
        return f"the values{self.scope}" + (f" that are {self.marked}" if self.slots.marks else "")

    @property
    def number(self) -> str:
        return str(self.slots.number)

    @property
    def compared(self) -> str:
        return f"{self.rng.choice(_COMPARED[str(self.slots.comparison)])} {self.number}"

    @cached_property
    def extreme(self) -> str:
        return self.rng.choice(_EXTREMES[str(self.slots.order)])

    @property
    def top(self) -> str:
        return self.rng.choice([str(self.slots.top), _COUNTS[self.slots.top or 1]])

    @property
    def function(self) -> str:
        return self.rng.choice(_FUNCTIONS[str(self.slots.function)])

    @property
    def precision(self) -> str:
        decimals = self.slots.decimals
        return f"{decimals} decimal place{'s' * (decimals != 1)}" if decimals else "the nearest whole number"

    @property
    def way(self) -> str:
        distance = self.rng.choice(["directly", "immediately"]) if self.slots.steps == 1 else self._distance()
        return f"{distance} {_RELATIONS[str(self.slots.direction)]}"

    @property
    def movement(self) -> str:
        return f"{self._distance()} {_MOVEMENTS[str(self.slots.direction)]}"

    def _distance(self) -> str:
        noun = self.rng.choice(["cell", "row" if self.slots.direction in ("up", "down") else "column"])
        return f"{_COUNTS[self.slots.steps]} {noun}{'s' * (self.slots.steps != 1)}"

    def _mark(self, mark: Filter) -> str:
        kind = MARKUP_KINDS[mark.test]
        return self.rng.choice(kind.wordings_with_value if mark.argument else kind.wordings).format(
            mark.argument
        )

    def _line(self, noun: str, label: Ref | None, preposition: str) -> str:
        every_levels = (self.graph.row_levels if noun == "row" else self.graph.column_levels).values()
        levels = next(levels for levels in every_levels if LEVEL_JOINER.join(levels) == label)
        forms = [f'the "{label}" {noun}', f'{noun} "{label}"']
        if len(levels) == 2:
            forms.append(f'the "{levels[1]}" {noun} {preposition} "{levels[0]}"')
        return self.rng.choice(forms)


def phrase(subtask: Subtask, wording: str, slots: Slots, graph: Docgraph, rng: Random, striped: bool) -> str:
    """The whole prompt: the question, the conventions that its answer rests on, and the keys."""
    question = wording.format_map(Phrases(slots, graph, rng))
    notes = " ".join(_notes(subtask, slots, graph, striped))
    placeholders = _PLACEHOLDERS | ({"values": "[<label>, ...]"} if slots.region == "label" else {})
    reply = ", ".join(f'"{key}": {placeholders[key]}' for key in subtask.keys)
    return "\n".join(filter(None, [question, notes, f"{REPLY_LEAD}{{{reply}}}"]))


def _notes(subtask: Subtask, slots: Slots, graph: Docgraph, striped: bool) -> Iterator[str]:
    """Notes follow from the table's layout and the question, never from the answer."""
    readings = set(subtask.keys.values())
    if subtask.note:
        yield subtask.note
    if slots.order == "best":
        yield "The arrow in the header shows which direction is better."
    if any(mark.test == "highlight" for mark in slots.marks):
        yield "A highlight is a colored or gray background" + ", other than the row stripes" * striped + "."
    if subtask.family == "aggregation_comparison" and any("±" in cell.text for cell in graph.data_cells):
        yield "Ignore any ± part."
    if graph.label_columns > 1 and not (slots.rows and slots.column and len(readings) == 1):
        yield f"The first {graph.label_columns} columns hold row labels."
    if readings & {"row", "rows"} and any(len(levels) > 1 for levels in graph.row_levels.values()):
        parts = ["its section heading"] * graph.sections_in_labels
        parts.append("its labels from left to right" if graph.label_columns > 1 else "its own label")
        yield f'Name a row by {", then ".join(parts)}, joined with "{LEVEL_JOINER}".'
    if readings & {"column", "columns"} and any(len(levels) > 1 for levels in graph.column_levels.values()):
        yield f'Name a column by all its headers from top to bottom, joined with "{LEVEL_JOINER}".'
