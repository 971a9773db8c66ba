"""Makes a subtask's plan say all that the question does, under the keys it asks for: the paper's f_stb."""

from collections.abc import Sequence
from dataclasses import replace

from ...errors import InputError
from ...table import Aggregate, Check, Docgraph, Filter, Move, Plan, Rank, Select
from .assignment import Assignment, refs
from .routes import Route
from .words import concept_of, tokenize

_VERDICTS = ("present", "missing", "consistent")
_OPPOSITES = {"largest": "smallest", "smallest": "largest", "best": "worst", "worst": "best"}
# What a key of the user's own, such as `method` or `best_score`, asks for.
_READINGS = {
    **{concept: concept.lower() for concept in ("ROW", "ROWS", "COLUMN", "COLUMNS", "VALUE", "VALUES")},
    **{"LABEL": "row", "BEST": "row", "who": "row", "NUMBER": "value"},
}


def stabilise(plan: Plan, route: Route, assignment: Assignment, graph: Docgraph) -> Plan:
    """Add what slots have no room for: more columns, further moves, a place other than the first."""
    cues, keys = assignment.cues, dict(route.keys)
    select, *steps = plan.steps
    assert isinstance(select, Select)
    columns = refs(assignment.column_indices, graph.column_labels)
    if assignment.anchor_column:
        select = replace(select, columns=refs(assignment.anchor_column.indices, graph.column_labels))
    elif len(columns) > 1:
        select = replace(select, columns=columns)
    if "missing" in cues.signs and "missing" in route.accounts_for and route.name != "cell_missingness":
        steps = [Filter("missing", negate=cues.has_value), *(s for s in steps if s != Filter("missing"))]
    steps += [Move(direction, count) for direction, count in cues.moves[1:]]
    if steps and isinstance(ranking := steps[-1], Rank):
        # The second best is the worse of the best two.
        steps += [Rank(_OPPOSITES[ranking.order])] if (cues.place or 1) > 1 else []
        steps += [Move(column=columns[0])] if assignment.anchor_column else []
    asks_for_place = cues.signs & {"where", "which_column", "who"}
    if route.name == "argmax_reasoning" and ("value" in cues.signs or not asks_for_place):
        keys["value"] = "value"
    if route.name == "marker_counting" and cues.counted:
        # The DSL counts cells, so rows and columns are listed, and counted afterwards.
        steps, keys = steps[:-1], {"count": cues.counted}
    return Plan((select, *steps), keys)


def with_asked_keys(plan: Plan, asked: Sequence[str]) -> Plan:
    """Keys that say nothing, such as `answer`, take the plan's own readings in turn."""
    own, last = plan.answer, plan.steps[-1]
    readings: dict[str, str | None] = {}
    for key in asked:
        named = _reading_named(key)
        is_readable = named in own.values() or not isinstance(last, Aggregate | Check)
        readings[key] = own.get(key.casefold()) or (named if is_readable else None)
    spare = [reading for reading in own.values() if reading not in readings.values()]
    unknown = [key for key, reading in readings.items() if reading is None]
    is_mistyped = isinstance(last, Check) and any(_reading_named(key) or key in _VERDICTS for key in unknown)
    if is_mistyped or (unknown and len(unknown) != len(spare)):
        raise InputError(f"this question has no answer with the keys {', '.join(asked)}")
    return replace(plan, answer={key: reading or spare.pop(0) for key, reading in readings.items()} or own)


def _reading_named(key: str) -> str | None:
    concepts = [concept_of(token.text) or "" for token in tokenize(key)]
    return next((_READINGS[concept] for concept in reversed(concepts) if concept in _READINGS), None)
