"""Fresh rows for training."""

from collections.abc import Iterator

from datasets import IterableDataset

from ...errors import InputError
from ..rows import Row, table_rows
from .tables import SOURCE, synthetic_table

_MOST_SHARDS = 1024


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
    # `datasets` splits a list argument among workers. Declared features would have it encode and
    # decode the picture again for each of its rows.
    count = max(1, min(tables, _MOST_SHARDS))
    shards = [range(tables * n // count, tables * (n + 1) // count) for n in range(count)]
    return IterableDataset.from_generator(_rows, gen_kwargs={"shards": shards, "seed": int(seed)})


def _rows(shards: list[range], seed: int) -> Iterator[Row]:
    for shard in shards:
        for index in shard:
            table = synthetic_table("train", seed, index)
            yield from table_rows(table.image, table.graph, table.questions, table.id, SOURCE)
