"""The docgraph, and the DSL that runs on it."""

from .docgraph import ARROWS, LEVEL_JOINER, MARKUPS, Box, Cell, Docgraph
from .executor import Execution, Unanswerable, execute, has_markup
from .plan import Aggregate, Check, Filter, Move, Plan, Rank, Ref, Select, Step

__all__ = [
    "ARROWS",
    "LEVEL_JOINER",
    "MARKUPS",
    "Aggregate",
    "Box",
    "Cell",
    "Check",
    "Docgraph",
    "Execution",
    "Filter",
    "Move",
    "Plan",
    "Rank",
    "Ref",
    "Select",
    "Step",
    "Unanswerable",
    "execute",
    "has_markup",
]
