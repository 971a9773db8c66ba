"""Arrow's batches as rows, in which an image's questions share one copy of it and of its docgraph."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa


def shared_rows(batch: pa.RecordBatch | pa.Table) -> Iterator[dict[str, Any]]:
    """What `to_pylist` gives, at a fraction of its cost where long values repeat."""
    return _rows(batch.column_names, batch.columns)


def _rows(names: list[str], columns: list[Any]) -> Iterator[dict[str, Any]]:
    return (dict(zip(names, row, strict=True)) for row in zip(*map(_values, columns), strict=True))


def _values(column: Any) -> list[Any]:
    if isinstance(column, pa.ChunkedArray):
        return [value for chunk in column.chunks for value in _values(chunk)]
    if pa.types.is_struct(column.type) and not column.null_count and column.type.num_fields:
        return list(_rows([field.name for field in column.type], column.flatten()))
    if column.type not in (pa.string(), pa.binary(), pa.large_string(), pa.large_binary()):
        return column.to_pylist()
    encoded = column.dictionary_encode(null_encoding="encode")
    return list(map(encoded.dictionary.to_pylist().__getitem__, encoded.indices.to_pylist()))
