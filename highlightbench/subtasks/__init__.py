"""The subtasks: one file a family, and one each for graded marks and for chains."""

from . import aggregation, chains, consistency, graded, grounding, relations, retrieval
from .slots import Slots
from .subtask import Subtask

_FAMILIES = (grounding, retrieval, relations, aggregation, consistency)

FAMILIES: tuple[str, ...] = tuple(family.FAMILY for family in _FAMILIES)
_DECLARED = [subtask for module in (*_FAMILIES, graded, chains) for subtask in module.SUBTASKS]
SUBTASKS: dict[str, Subtask] = {
    subtask.name: subtask for family in FAMILIES for subtask in _DECLARED if subtask.family == family
}
PAPER_SUBTASKS = {name: subtask for name, subtask in SUBTASKS.items() if subtask.in_paper}

__all__ = ["FAMILIES", "PAPER_SUBTASKS", "SUBTASKS", "Slots", "Subtask"]
