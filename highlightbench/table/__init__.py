"""The docgraph, and the DSL that runs on it."""

from .docgraph import ARROWS, LEVEL_JOINER, MARKUPS, Box, Cell, Docgraph

__all__ = ["ARROWS", "LEVEL_JOINER", "MARKUPS", "Box", "Cell", "Docgraph"]
