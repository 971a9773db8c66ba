"""Which rows of a split a run takes: filters by column, and a limit that keeps related rows together."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import chain, zip_longest
from typing import Any, TypeVar

from ..errors import InputError
from ..scoring import RUNGS, VARIANTS

T = TypeVar("T")
RowT = TypeVar("RowT", bound=Mapping[str, Any])

FILTER_COLUMNS = ("family", "subtask", "markup", "variant")
# For each column, the values of the rows to keep.
Filters = Mapping[str, Sequence[str]]


def tidy_filters(filters: Filters) -> dict[str, list[str]]:
    """One spelling for filters that keep the same rows, since a run records them."""
    if unknown := [column for column in filters if column not in FILTER_COLUMNS]:
        raise InputError(f"rows are filtered by {', '.join(FILTER_COLUMNS)}, not by {unknown[0]!r}")
    return {
        column: [values] if isinstance(values, str) else sorted(set(values))
        for column in FILTER_COLUMNS
        if (values := filters.get(column))
    }


def values_in(rows: Iterable[Mapping[str, Any]], column: str) -> set[str]:
    return {str(row[column]) for row in rows if row.get(column) not in (None, "")}


def check_filters(rows: Sequence[Mapping[str, Any]], filters: Filters, data: str) -> None:
    """Refuses a value that no row has, which is most often a slip of the keyboard."""
    for column, wanted in filters.items():
        present = values_in(rows, column)
        if absent := [value for value in wanted if value not in present]:
            known = f"it has {', '.join(sorted(present)[:60])}" if present else "it has none"
            raise InputError(f"{data} has no {column} {absent[0]!r}: {known}")


def passes(row: Mapping[str, Any], filters: Filters) -> bool:
    return all(str(row.get(column)) in wanted for column, wanted in filters.items())


def filter_rows(rows: Sequence[RowT], filters: Filters, data: str) -> list[RowT]:
    check_filters(rows, filters, data)
    kept = [row for row in rows if passes(row, filters)]
    if not kept:
        raise InputError(f"no row of {data} has {filters_in_words(filters)}")
    return kept


def filters_in_words(filters: Filters) -> str:
    return " and ".join(f"{column} {' or '.join(values)}" for column, values in filters.items())


def limit_rows(rows: Sequence[RowT], limit: int, spread: bool = False) -> list[RowT]:
    """The first `limit` rows, or with `spread` a sample from all over, in the rows' own order.

    The rungs of a diagnostic question stay together, and with `spread` so does a counterfactual table. The
    limit is rounded down to such units, but to at least one. A higher limit only adds rows.
    """
    if limit < 1:
        raise InputError(f"the limit must be 1 or more, not {limit}")

    def unit_of(number: int) -> Hashable:
        row = rows[number]
        if row.get("variant") in RUNGS and row.get("plan"):
            return row["table_id"], str(row["plan"])
        return row["table_id"] if spread and row.get("variant") in VARIANTS else number

    units = list(_grouped(range(len(rows)), unit_of).values())
    if spread:
        # Intervals narrow with the number of tables, and a reach needs every level of its dial.
        tables = _grouped(units, lambda unit: rows[unit[0]]["table_id"])
        # Each table starts at another of its questions, as they may stand in the order of their subtasks.
        units = _in_turn([*of[n % len(of) :], *of[: n % len(of)]] for n, of in enumerate(tables.values()))
        variants = _grouped(units, lambda unit: str(rows[unit[0]].get("variant")))
        units = _in_turn(variants[variant] for variant in sorted(variants))
    kept = list(units[0])
    for unit in units[1:]:
        if len(kept) + len(unit) > limit:
            break
        kept += unit
    return [rows[number] for number in sorted(kept)]


def _grouped(items: Iterable[T], key: Callable[[T], Hashable]) -> dict[Any, list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def _in_turn(groups: Iterable[Sequence[T]]) -> list[T]:
    """The first of each group, then the second of each, and so on."""
    return [item for item in chain.from_iterable(zip_longest(*groups)) if item is not None]
