"""Pixels to docgraph: the paper's P(z | I, M)."""

from .page import NoTableError
from .reading import Reading, read, read_table

__all__ = ["NoTableError", "Reading", "read", "read_table"]
