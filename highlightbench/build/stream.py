"""Fresh rows for training."""

import os
from collections.abc import Collection, Iterable, Iterator
from threading import Lock

from datasets import IterableDataset
from PIL import Image

from ..dials import DIALS, LEVELS
from ..errors import InputError
from .ladder.tables import RUNG_ORDER, ladder_table
from .rows import FEATURES, Row
from .synthetic.tables import Table, synthetic_table

_MOST_SHARDS = 1024

_Rungs = tuple[tuple[str, int], ...]

# `shuffle` reads shards from several threads, and typst's compiler serves one at a time. A DataLoader
# must not fork in the middle of a table either: its workers would wait for a thread that they lack.
_ONE_TABLE = Lock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_ONE_TABLE.acquire, after_in_parent=_ONE_TABLE.release, after_in_child=_ONE_TABLE.release
    )


def generate(
    tables: int = 1000,
    seed: int = 0,
    *,
    dial: str | Iterable[str] | None = None,
    level: int | Iterable[int] | None = None,
) -> IterableDataset:
    """A stream of the rows of so many new tables, made as they are read.

    The tables are as in `synthetic`, with 10 or 11 rows each. With a `dial` and a `level` they are of that
    rung of the ladder, with 1 or 5 each. Either may be a list, or be left out to mean all. The rungs take
    turns.

    A seed always gives the same rows, and never a table or a wording that is kept for the test split.
    DataLoader workers and `split_dataset_by_node` share the tables out without repeats.
    """
    for name, value in (("tables", tables), ("seed", seed)):
        if not hasattr(value, "__index__"):
            raise InputError(f"{name} must be a whole number, not {value!r}")
    if tables < 0:
        raise InputError(f"tables must be 0 or more, not {tables}")
    dials, levels = _chosen("dial", dial, DIALS), _chosen("level", level, LEVELS)
    rungs = tuple(rung for rung in RUNG_ORDER if rung[0] in dials and rung[1] in levels)
    if dial is None and level is None:
        rungs = ()
    # `datasets` splits a list argument among workers.
    count = max(1, min(tables, _MOST_SHARDS))
    shards = [range(tables * n // count, tables * (n + 1) // count) for n in range(count)]
    rows = IterableDataset.from_generator(
        _rows, gen_kwargs={"shards": shards, "seed": int(seed), "rungs": rungs}
    )
    # Features declared on the generator would have the picture encoded and decoded again for each row.
    return rows.map(features=FEATURES)


def _chosen(name: str, given: object, choices: Collection[object]) -> list[object]:
    if given is None:
        return list(choices)
    chosen = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not chosen or any(one not in tuple(choices) for one in chosen):
        raise InputError(f"{name} is one or more of {', '.join(map(str, choices))}, not {given!r}")
    return chosen


def _table(seed: int, index: int, rungs: _Rungs) -> Table:
    if not rungs:
        return synthetic_table("train", seed, index)
    return ladder_table("train", seed, *rungs[index % len(rungs)], index // len(rungs))


def _rows(shards: list[range], seed: int, rungs: _Rungs) -> Iterator[Row]:
    for shard in shards:
        for index in shard:
            with _ONE_TABLE:
                table = _table(seed, index, rungs)
            for row in table.rows(table.image):
                yield row | {"image": _copy_on_write(table.image)}


def _copy_on_write(image: Image.Image) -> Image.Image:
    """An image that a row may change in place. True copies would make a shuffle buffer ten times larger."""
    view = image._new(image.im)
    view.readonly = 1
    return view
