"""Rows with images as a Parquet file that holds each image about once."""

from collections.abc import Mapping, Sequence
from io import BytesIO
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from datasets import Features

_GROUP_ROWS = 100


def parquet_bytes(rows: Sequence[Mapping[str, Any]], features: Features) -> bytes:
    """A row's `image` is a file's bytes. Columns that the features lack are left out."""
    file, schema = BytesIO(), features.arrow_schema
    # An image's rows share one dictionary entry, as long as the dictionary may grow.
    with pq.ParquetWriter(file, schema, dictionary_pagesize_limit=1 << 28, write_page_index=True) as writer:
        for start in range(0, len(rows), _GROUP_ROWS):
            group = rows[start : start + _GROUP_ROWS]
            stored = [{**row, "image": {"bytes": row["image"], "path": None}} for row in group]
            writer.write_table(pa.Table.from_pylist(stored, schema))
    return file.getvalue()
