"""Decides whether a question has exactly one right answer that a careful person can read off the image."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from random import Random
from typing import Any, TypeGuard

from ..scoring import normalise
from ..table import (
    MARKUPS,
    AnyOf,
    Cell,
    Check,
    Docgraph,
    Execution,
    Filter,
    Move,
    Plan,
    Ref,
    Select,
    Step,
    Unanswerable,
    execute,
    has_markup,
)
from ..table.markups import MARKUP_KINDS

_MOST_PLACEMENTS = 30


@dataclass(frozen=True)
class Scene:
    """A table, and what its picture shows that a docgraph cannot say.

    `doubts` maps a cell's (row, column) to what is unclear to the eye there: a markup's name (is the
    cell marked so?), `color_name` (what is its colour called?), `text`, or `spelling` (a label that a
    question can name, but that has no one spelling as an answer). `definitions` has a sentence for each
    markup or grade that a question must explain, such as a bold that is only a medium weight.
    """

    graph: Docgraph
    striped: bool = False
    doubts: Mapping[tuple[int, int], frozenset[str]] = field(default_factory=dict)
    definitions: Mapping[str, str] = field(default_factory=dict)
    # The verdict on each plan so far. A poser draws the same unfair plan many times, and judging it is slow.
    objections: dict[object, str | None] = field(default_factory=dict, init=False, repr=False, compare=False)

    def doubted(self, cells: Iterable[Cell], aspects: Iterable[str]) -> bool:
        aspects = set(aspects)
        return any(aspects & self.doubts.get((cell.row, cell.column), frozenset()) for cell in cells)

    def is_clear_label(self, noun: str, label: Ref, aspects: Iterable[str]) -> bool:
        """Whether a row's or column's label is undoubted, and like no other once normalised."""
        key = normalise(label)
        namesakes = self._label_cells[noun].get(key, [])
        return key is not None and len(namesakes) == 1 and not self.doubted(namesakes[0], aspects)

    @cached_property
    def _label_cells(self) -> dict[str, dict[object, list[list[Cell]]]]:
        graph = self.graph
        found: dict[str, dict[object, list[list[Cell]]]] = {"row": {}, "column": {}}
        for row, label in graph.row_labels.items():
            heading = [
                cell for start, cell in graph.sections.items() if start < row and graph.sections_in_labels
            ]
            found["row"].setdefault(normalise(label), []).append(heading[-1:] + graph.label_cells(row))
        for column, label in graph.column_labels.items():
            found["column"].setdefault(normalise(label), []).append(graph.header_cells(column))
        return found


def fair_answer(plan: Plan, scene: Scene) -> Execution:
    """The plan's outcome, or `Unanswerable` with the reason why the question may not be asked."""
    execution, key = execute(plan, scene.graph), (plan.steps, *plan.answer.values())
    if key not in scene.objections:
        scene.objections[key] = next(_objections(plan, execution, scene), None)
    if objection := scene.objections[key]:
        raise Unanswerable(objection)
    return execution


def _objections(plan: Plan, execution: Execution, scene: Scene) -> Iterator[str]:
    yield from execution.caveats
    graph, scope = scene.graph, execution.trace[0].cells
    select = plan.steps[0]
    assert isinstance(select, Select)
    marks = [step for step in plan.steps if _is_plain_mark(step)]

    reached = [step.column for step in plan.steps if isinstance(step, Move) and step.column is not None]
    for noun, lines in (("row", select.rows), ("column", (*select.columns, *reached))):
        named = [label for label in lines if isinstance(label, str | int)]
        if not all(scene.is_clear_label(noun, label, ["text"]) for label in named) or not all(
            scene.is_clear_label(noun, label, ["text", "spelling"])
            for label in _answered(plan, execution, noun)
        ):
            yield f"a {noun}'s label is empty, unclear or the same as another"
    if select.group and not _is_one_clear_group(select.group, scene):
        yield "the row group is unclear"

    aspects = [mark.test for mark in marks] + [
        "color_name" for mark in marks if mark.argument and mark.test != "arrow"
    ]
    # Markups narrow down which cells are read, unless the marked one is then checked against the rest.
    narrowed = marks and not isinstance(plan.steps[-1], Check)
    read = [cell for result in execution.trace[1 if narrowed else 0 :] for cell in result.cells]
    if scene.doubted(scope, aspects) or scene.doubted([*execution.evidence, *read], ["text"]):
        yield "a cell that matters is unclear to the eye"
    if any(cell.missing and all(has_markup(cell, mark) for mark in marks) for cell in scope if marks):
        yield "a marked cell has no value"
    if Filter("color") in marks and any(cell.color == "gray" for cell in scope):
        yield "gray text may or may not count as coloured"
    if select.region == "label" and (
        graph.label_columns != 1
        or any(has_markup(c, mark) for c in graph.sections.values() for mark in marks)
    ):
        yield "it is unclear which cells count as row labels"
    if "values" in plan.answer.values() and scene.doubted(execution.evidence, ["spelling"]):
        yield "a listed label has no one spelling"
    if "arrow" in plan.markups and select.region == "data":
        headers = [cell for column in {cell.column for cell in scope} for cell in graph.header_cells(column)]
        if scene.doubted(headers, ["arrow"]):
            yield "a header's arrow is unclear"

    if "value" in plan.answer.values() and None in execution.answer.values():
        yield "the cell asked for has no value"
    # What a plan asks about in other ways: under a negation, in another column, or by its grade.
    others = plan.markups - {mark.test for mark in marks} - {"arrow"}
    if (marks or others) and [] in execution.answer.values():
        yield "nothing has the markup"
    for mark in marks:
        if all(
            _answer_on(other, plan) in (None, execution.answer) for other in _placements(mark, scope, graph)
        ):
            yield f"the answer is the same wherever the {mark.test} is"
    for name in sorted(others):
        if all(_answer_on(other, plan) in (None, execution.answer) for other in _scatterings(name, graph)):
            yield f"the answer is the same wherever the {name} is"


def _is_plain_mark(step: Step) -> TypeGuard[Filter]:
    return isinstance(step, Filter) and step.test in MARKUPS and step.column is None and not step.negate


def has_idle_filter(plan: Plan, graph: Docgraph) -> bool:
    """Whether the answer stays the same with one of the plan's conditions left out."""
    answer = _answer_on(graph, plan)
    return any(
        _answer_on(graph, Plan(plan.steps[:place] + plan.steps[place + 1 :], plan.answer)) == answer
        for place, step in enumerate(plan.steps)
        if isinstance(step, Filter | AnyOf)
    )


def _answered(plan: Plan, execution: Execution, noun: str) -> Iterator[str]:
    for key, reading in plan.answer.items():
        if reading in (noun, f"{noun}s"):
            found = execution.answer[key]
            yield from found if isinstance(found, list) else [found]


def _is_one_clear_group(name: str, scene: Scene) -> bool:
    graph = scene.graph
    headings = [*graph.sections.values(), *graph.block(graph.data_rows, range(graph.label_columns))]
    namesakes = [cell for cell in headings if normalise(cell.text) == normalise(name)]
    return len(namesakes) == 1 and not scene.doubted(namesakes, ["text"])


def _placements(mark: Filter, scope: tuple[Cell, ...], graph: Docgraph) -> Iterator[Docgraph]:
    """The table with the markup removed from a cell in scope, moved to another, or added."""
    kind = MARKUP_KINDS[mark.test]
    off: dict[str, Any] = {mark.test: kind.absent}
    on: dict[str, Any] = {mark.test: mark.argument or next(iter(kind.values), True)}
    marked = [cell for cell in scope if has_markup(cell, mark)]
    plain = [cell for cell in scope if cell not in marked and not cell.missing]
    # Big numbers first, since they are the likeliest to change a maximum.
    plain.sort(key=lambda cell: -(cell.number or 0))
    changes = [{cell: off} for cell in marked[:1]]
    changes += [{cell: on} | dict.fromkeys(marked[:1], off) for cell in plain[:_MOST_PLACEMENTS]]
    changes += [{cell: off} for cell in marked[1:_MOST_PLACEMENTS]]
    for change in changes:
        yield graph.with_marks(change)


def _scatterings(name: str, graph: Docgraph) -> Iterator[Docgraph]:
    """The table with a markup or a grade drawn anew for each data cell, from those that it has."""
    rng, found = Random(0), [getattr(cell, name) for cell in graph.data_cells]
    for _ in range(_MOST_PLACEMENTS):
        yield graph.with_marks({cell: {name: rng.choice(found)} for cell in graph.data_cells})


def _answer_on(graph: Docgraph, plan: Plan) -> dict | None:
    try:
        return execute(plan, graph).answer
    except Unanswerable:
        return None
