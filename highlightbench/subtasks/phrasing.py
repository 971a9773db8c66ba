"""Turns slots into the words of a question."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from random import Random

from ..table import LEVEL_JOINER, Aggregate, Calculate, Docgraph, Filter, Move, Rank, Ref, Select, Step
from ..table.markups import GRADE_KINDS, MARKUP_KINDS, Grade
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
# By whether one markup is enough, and whether the first and the second are negated.
_JOINED: dict[tuple[bool, ...], tuple[str, str]] = {
    (False, False, False): ("both ", " and "),
    (False, False, True): ("", " but not "),
    (False, True, True): ("neither ", " nor "),
    (True, False, False): ("", " or "),
}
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
        """What follows "is": `underlined`, `both bold and underlined`, `bold but not underlined`."""
        first, *others = (self._mark(mark) for mark in self.slots.marks)
        if not others:
            return first
        opening, joiner = _JOINED[self.slots.any_mark, *(mark.negate for mark in self.slots.marks[:2])]
        return opening + joiner.join([first, *others]) + ", or both" * self.slots.any_mark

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
    def rows(self) -> str:
        *others, last = (f'"{row}"' for row in self.slots.rows)
        return f"{', '.join(others)} and {last}"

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

    @property
    def grade(self) -> str:
        return self._grade.noun

    @property
    def more(self) -> str:
        return self._grade.more

    @property
    def grade_end(self) -> str:
        return self._grade.most if self.slots.order == "largest" else "lightest"

    @property
    def graded(self) -> str:
        """What stands before a cell: `the same font weight as`, `a darker background shade than`."""
        if self.slots.comparison == "equals":
            return f"the same {self.grade} as"
        return f"a {self.more if self.slots.comparison == 'above' else 'lighter'} {self.grade} than"

    @property
    def itself(self) -> str:
        return " Include that cell itself." if self.slots.comparison == "equals" else ""

    @property
    def chain(self) -> str:
        return " ".join(self._operation(step, not place) for place, step in enumerate(self.slots.chain))

    @property
    def _grade(self) -> Grade:
        return GRADE_KINDS[str(self.slots.grade)]

    def _operation(self, step: Step, first: bool) -> str:
        """One step of a chain, as a sentence."""
        choose = self.rng.choice
        match step:
            case Filter(test=test, argument=number):
                is_mark = test in MARKUP_KINDS
                condition = self._mark(step) if is_mark else f"{choose(_COMPARED[test])} {number}"
                verbs = (
                    ["Take the rows", "Start with the rows"]
                    if first
                    else ["Then keep only the rows", "Of the rows left, keep those"]
                )
                verb = choose(
                    ["Then leave out the rows", "Of the rows left, drop those"] if step.negate else verbs
                )
                return f"{verb} whose value in {self._line('column', step.column, 'under')} is {condition}."
            case Rank(order=order):
                verb, extreme = choose(["find", "take"]), choose(_EXTREMES[order])
                return f"Among the rows left, {verb} the {extreme} value in {self.column}."
            case Move(column=column):
                verb = choose(["Go along its row to", "In the same row, move to"])
                return f"{verb} the value in {self._line('column', column, 'under')}."
            case Aggregate():
                return f"For the rows left, {choose(['add up', 'sum'])} the values in {self.column}."
            case Calculate(function=function, operand=[Select(rows=[str(row)], columns=[str(column)])]):
                cell = f"{self._line('row', row, 'of')} in {self._line('column', column, 'under')}"
                return (
                    f"{'From that, subtract' if function == 'minus' else 'To that, add'} the value of {cell}."
                )
        raise ValueError(f"a chain has no words for {step}")

    def _distance(self) -> str:
        noun = self.rng.choice(["cell", "row" if self.slots.direction in ("up", "down") else "column"])
        return f"{_COUNTS[self.slots.steps]} {noun}{'s' * (self.slots.steps != 1)}"

    def _mark(self, mark: Filter) -> str:
        if meaning := dict(self.slots.meanings).get(mark.test):
            return meaning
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


def phrase(
    subtask: Subtask,
    wording: str,
    slots: Slots,
    graph: Docgraph,
    rng: Random,
    striped: bool,
    definitions: Mapping[str, str] | None = None,
) -> str:
    """The whole prompt: the question, the conventions that its answer rests on, and the keys.

    `definitions` says, for a markup or a grade, what counts as one in this table.
    """
    question = wording.format_map(Phrases(slots, graph, rng))
    notes = " ".join(_notes(subtask, slots, graph, striped, definitions or {}))
    placeholders = _PLACEHOLDERS | ({"values": "[<label>, ...]"} if slots.region == "label" else {})
    reply = ", ".join(f'"{key}": {placeholders[key]}' for key in subtask.keys)
    return "\n".join(filter(None, [question, notes, f"{REPLY_LEAD}{{{reply}}}"]))


def _notes(
    subtask: Subtask, slots: Slots, graph: Docgraph, striped: bool, definitions: Mapping[str, str]
) -> Iterator[str]:
    """Notes follow from the table's layout and the question, never from the answer."""
    readings = set(subtask.keys.values())
    if subtask.note:
        yield subtask.note
    if slots.order == "best":
        yield "The arrow in the header shows which direction is better."
    if slots.meanings:
        yield "The caption says how such values are marked."
    else:
        highlight = "A highlight is a colored or gray background" + ", other than the row stripes" * striped
        named = subtask.plan(slots).markups
        yield from (
            text for name, text in {"highlight": f"{highlight}.", **definitions}.items() if name in named
        )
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
