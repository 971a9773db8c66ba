"""Builds the configs whose tables are invented."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

from tqdm import trange

from .diagnostic import diagnostic_tables
from .ladder.tables import table_in_order
from .recipe import SEED, TABLES
from .rows import Row
from .store import png_bytes, write_config
from .synthetic.counterfactual import counterfactual_tables
from .synthetic.tables import Table, synthetic_table

# 16 levels a channel: only the soft edges of glyphs change, and most images then fit a palette.
_LEVELS = [17 * round(level / 17) for level in range(256)] * 3

_MAKERS: dict[str, Callable[[str, int, int, set[str]], Iterable[Table]]] = {
    "synthetic": lambda split, seed, index, asked: [synthetic_table(split, seed, index, asked)],
    "counterfactual": lambda split, seed, index, asked: counterfactual_tables(seed, index, asked),
    "ladder": lambda split, seed, index, asked: [table_in_order(split, seed, index)],
    "diagnostic": lambda split, seed, index, asked: diagnostic_tables(seed, index, asked),
}


def build_config(
    config: str, folder: Path, seed: int = SEED, tables: Mapping[str, int] | None = None
) -> dict[str, dict[str, int]]:
    """Write a config with so many `tables` a split, the released numbers by default. Returns its counts."""
    return write_config(folder, config, config_rows(config, seed, tables))


def config_rows(
    config: str, seed: int = SEED, tables: Mapping[str, int] | None = None
) -> dict[str, Iterator[Row]]:
    """Each split's rows as they are stored. Read the splits in order: no question repeats an earlier one."""
    asked: set[str] = set()

    def rows(split: str, count: int) -> Iterator[Row]:
        for index in trange(count, desc=f"{config} {split}", unit="table", disable=None):
            for table in _MAKERS[config](split, seed, index, asked):
                asked.update(*(question.signatures for question in table.questions))
                exact = table.style and table.style.exact_colors
                yield from table.rows(png_bytes(table.image if exact else table.image.point(_LEVELS)))

    return {split: rows(split, count) for split, count in (tables or TABLES[config]).items()}
