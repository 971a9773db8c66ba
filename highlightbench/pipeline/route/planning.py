"""From a route and its slots to a plan that says all that the question does: the paper's f_plan and f_stb."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ...subtasks import Slots
from ...table import Aggregate, Check, Docgraph, Filter, Move, Plan, Rank, Select
from .assignment import Assignment, label_or_index
from .routes import Route
from .words import concept_of, tokenize

_OPPOSITES = {"largest": "smallest", "smallest": "largest", "best": "worst", "worst": "best"}
_READINGS = {"ROW": "row", "LABEL": "row", "BEST": "row", "who": "row", "ROWS": "rows", "COLUMN": "column", "COLUMNS": "columns", "VALUE": "value", "NUMBER": "value", "VALUES": "values"}  # fmt: skip


def stabilise(plan: Plan, route: Route, assignment: Assignment, slots: Slots, graph: Docgraph) -> Plan:
    """Add what a subtask's slots have no room for: more columns, further moves, a place other than the first."""
    cues = assignment.cues
    select, *steps = plan.steps
    assert isinstance(select, Select)
    keys = dict(route.keys)

    def refs(indices: Sequence[int]) -> tuple[str | int, ...]:
        return tuple(label_or_index(column, graph.column_labels) for column in indices)

    if assignment.anchor_column:
        select = replace(select, columns=refs(assignment.anchor_column.indices))
    elif len(assignment.column_indices) > 1:
        select = replace(select, columns=refs(assignment.column_indices))
    if "missing" in route.accounts_for and ("missing" in cues.signs or cues.has_value and not slots.marks):
        is_wanted = not cues.has_value or route.name == "cell_missingness"
        steps = [step for step in steps if step != Filter("missing")]
        steps.insert(0, Filter("missing", negate=not is_wanted))
    steps += [Move(direction, count) for direction, count in cues.moves[1:]]
    if cues.place and cues.place > 1 and steps and isinstance(ranking := steps[-1], Rank):
        steps.append(Rank(_OPPOSITES[ranking.order]))
    if assignment.anchor_column and steps and isinstance(steps[-1], Rank):
        steps.append(Move(column=slots.column))
    if route.name == "argmax_reasoning" and ("value" in cues.signs or not cues.signs & {"where", "which_column", "who"}):
        keys["value"] = "value"
    if route.name == "marker_counting" and cues.counted:
        # The DSL counts cells, so rows and columns are listed, and counted afterwards.
        steps, keys = steps[:-1], {"count": cues.counted}
    return Plan((select, *steps), keys)


def with_asked_keys(plan: Plan, asked: Sequence[str]) -> Plan | None:
    """The plan under the keys that the prompt asks for, or None if it cannot give them."""
    own = plan.answer
    gives_cells = not isinstance(plan.steps[-1], Aggregate | Check)
    readings = {key: own.get(key.casefold()) or _reading_named(key, own, gives_cells) for key in asked}
    spare = [reading for reading in own.values() if reading not in readings.values()]
    unknown = [key for key, reading in readings.items() if reading is None]
    is_mistyped = isinstance(plan.steps[-1], Check) and any(_reading_named(key, own, True) for key in unknown)
    if is_mistyped or (unknown and len(unknown) != len(spare)):
        return None
    named = iter(spare)
    return replace(plan, answer={key: reading or next(named) for key, reading in readings.items()}) if asked else plan


def _reading_named(key: str, own: Mapping[str, str], gives_cells: bool) -> str | None:
    """What a key of the user's own, such as `method` or `best_score`, asks for."""
    concepts = [concept_of(token.text) or "" for token in tokenize(key)]
    reading = next((_READINGS[concept] for concept in reversed(concepts) if concept in _READINGS), None)
    return reading if gives_cells or reading in own.values() else None
