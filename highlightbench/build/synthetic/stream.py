"""Fresh rows for training."""

import os
from collections.abc import Iterator
from threading import Lock

from datasets import IterableDataset
from PIL import Image

from ...errors import InputError
from ..rows import FEATURES, Row, table_rows
from .tables import SOURCE, synthetic_table

_MOST_SHARDS = 1024

# `shuffle` reads shards from several threads, and typst's compiler serves one at a time. A DataLoader
# must not fork in the middle of a table either: its workers would wait for a thread that they lack.
_ONE_TABLE = Lock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_ONE_TABLE.acquire, after_in_parent=_ONE_TABLE.release, after_in_child=_ONE_TABLE.release
    )


def generate(tables: int = 1000, seed: int = 0) -> IterableDataset:
    """A stream of the rows of so many new tables, 10 or 11 rows a table, made as they are read.

    A seed always gives the same rows, and never a table or a wording that is kept for the test split.
    DataLoader workers and `split_dataset_by_node` share the tables out without repeats.
    """
    for name, value in (("tables", tables), ("seed", seed)):
        if not hasattr(value, "__index__"):
            raise InputError(f"{name} must be a whole number, not {value!r}")
    if tables < 0:
        raise InputError(f"tables must be 0 or more, not {tables}")
    # `datasets` splits a list argument among workers.
    count = max(1, min(tables, _MOST_SHARDS))
    shards = [range(tables * n // count, tables * (n + 1) // count) for n in range(count)]
    rows = IterableDataset.from_generator(_rows, gen_kwargs={"shards": shards, "seed": int(seed)})
    # Features declared on the generator would have the picture encoded and decoded again for each row.
    return rows.map(features=FEATURES)


def _rows(shards: list[range], seed: int) -> Iterator[Row]:
    for shard in shards:
        for index in shard:
            with _ONE_TABLE:
                table = synthetic_table("train", seed, index)
            for row in table_rows(table.image, table.graph, table.questions, table.id, SOURCE):
                yield row | {"image": _copy_on_write(table.image)}


def _copy_on_write(image: Image.Image) -> Image.Image:
    """An image that a row may change in place. True copies would make a shuffle buffer ten times larger."""
    view = image._new(image.im)
    view.readonly = 1
    return view
