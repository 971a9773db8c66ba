"""The rows that a run answers, with a fingerprint of the data that they came from."""

import json
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import xxhash

from ..errors import InputError
from ..loading import CONFIGS, DEFAULT_CONFIG, load_dataset, refuse_train
from .selection import Filters, filter_rows, limit_rows, tidy_filters

Row = dict[str, Any]


@dataclass(frozen=True)
class Questions:
    """`rows` have the dataset's columns. A row's `image` is a file's bytes, for `images.open_image`."""

    config: str
    split: str
    limit: int | None
    rows: list[Row]
    # These four cover the whole split, so that they do not depend on which rows are selected.
    split_rows: int
    fingerprint: str
    longest_answer: int
    first_row: Row = field(repr=False)
    filters: Filters = field(default_factory=dict)
    filtered_rows: int | None = None
    spread: bool = False

    def select(
        self, limit: int | None = None, filters: Filters | None = None, spread: bool = False
    ) -> "Questions":
        """The rows of a whole split that pass the filters, up to the limit. See `selection.limit_rows`."""
        filters = tidy_filters(filters or {})
        rows = filter_rows(self.rows, filters, f"{self.config}/{self.split}")
        return replace(
            self,
            rows=rows if limit is None else limit_rows(rows, limit, spread),
            limit=limit,
            filters=filters,
            filtered_rows=len(rows) if filters else None,
            spread=spread and limit is not None,
        )

    def describe(self) -> dict[str, Any]:
        """The `data` of a run's run.json."""
        optional = {name: getattr(self, name) for name in ("filters", "filtered_rows", "spread")}
        return {
            "config": self.config,
            "split": self.split,
            "limit": self.limit,
            "rows": len(self.rows),
            "split_rows": self.split_rows,
            "fingerprint": self.fingerprint,
            **{name: value for name, value in optional.items() if value},
        }


def load_questions(
    config: str = DEFAULT_CONFIG,
    split: str = "test",
    limit: int | None = None,
    filters: Filters | None = None,
    *,
    check_images: bool = True,
) -> Questions:
    """One of the benchmark's configs, or the user's own set in a folder.

    `filters` keeps rows by their columns, as in `{"markup": ["bold"]}`, and `limit` the first of those.
    `check_images` decodes each image of an own set, which is worth its time only if a model will see them.
    """
    if config in CONFIGS:
        return _gather(_benchmark_rows(config, split), config, split).select(limit, filters)
    if not Path(config).is_dir():
        raise InputError(f"{config} is neither a folder nor one of the configs {', '.join(CONFIGS)}")
    from .own_set import read_own_set

    folder = Path(config).resolve()
    return _gather(read_own_set(folder, split, check_images), str(folder), split).select(limit, filters)


def load_as_format_1(config: str, split: str, answered: str) -> Questions | None:
    """The split as 0.1 read it, with no `question_id` or `split` column, if it is what a run answered."""
    if config in CONFIGS or not Path(config).is_dir():
        questions = load_questions(config, split)
    else:
        from .own_set import read_own_set

        rows = read_own_set(Path(config), split, check_images=False, as_format_1=True)
        questions = _gather(rows, config, split)
    return questions if questions.fingerprint == answered else None


def fingerprint(value: object) -> str:
    return xxhash.xxh3_64_hexdigest(json.dumps(value, sort_keys=True, default=str).encode())


def image_hash(file: bytes) -> str:
    return xxhash.xxh3_128_hexdigest(file)


def _benchmark_rows(config: str, split: str) -> Iterator[Row]:
    refuse_train(split)
    from .arrow_rows import shared_rows

    splits = load_dataset(config)
    if split not in splits:
        raise InputError(f"{config} has no {split} split, only {' and '.join(splits)}")
    for batch in splits[split].with_format("arrow").iter(100):
        for row in shared_rows(batch):
            yield row | {"image": row["image"]["bytes"]}


def _gather(source: Iterable[Mapping[str, Any]], config: str, split: str) -> Questions:
    rows: list[Row] = []
    # Each image's hash, and the one copy that its rows share.
    hashed = cache(lambda file: (image_hash(file), file))
    # An image's rows are mostly adjacent, and repeat its long docgraph.
    framed = lru_cache(8)(lambda part: f"{len(part)}:{part}".encode(errors="surrogatepass"))
    ids: set[str] = set()
    digest = xxhash.xxh3_64()
    longest = 0
    for number, given in enumerate(source):
        row = dict(given)
        image_id, row["image"] = hashed(given["image"])
        row["id"] = str(number if row.get("id") is None else row["id"])
        if row["id"] in ids:
            raise InputError(f"two rows of {config} have the id {row['id']!r}")
        ids.add(row["id"])
        for part in (row["id"], image_id, row["question"], row["answer"], str(row.get("docgraph"))):
            digest.update(framed(part))
        longest = max(longest, len(row["answer"].encode(errors="surrogatepass")))
        if isinstance(row.get("docgraph"), str):  # An image's rows need only one copy.
            row["docgraph"] = sys.intern(row["docgraph"])
        for name in ("image_id", "table_id"):
            row[name] = str(row.get(name) or row.get("image_id") or image_id)
        rows.append(row)
    if not rows:
        raise InputError(f"the {split} split of {config} has no rows")
    return Questions(config, split, None, rows, len(rows), digest.hexdigest(), longest, rows[0])
