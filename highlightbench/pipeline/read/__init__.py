"""Pixels to docgraph: the paper's P(z | I, M)."""

from .page import NoTableError
from .reading import Reading
from .tables import SeveralTablesError, read, read_table, read_tables

__all__ = ["NoTableError", "Reading", "SeveralTablesError", "read", "read_table", "read_tables"]
