"""The 21 subtasks, one file a family."""

from . import aggregation, consistency, grounding, relations, retrieval
from .slots import Slots
from .subtask import Subtask

_FAMILIES = (grounding, retrieval, relations, aggregation, consistency)

FAMILIES: tuple[str, ...] = tuple(family.FAMILY for family in _FAMILIES)
SUBTASKS: dict[str, Subtask] = {subtask.name: subtask for family in _FAMILIES for subtask in family.SUBTASKS}
PAPER_SUBTASKS = {name: subtask for name, subtask in SUBTASKS.items() if subtask.in_paper}

__all__ = ["FAMILIES", "PAPER_SUBTASKS", "SUBTASKS", "Slots", "Subtask"]
