"""Fresh rows stored as Parquet: chats for supervised fine-tuning, and the Hub's `train` splits."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from io import BytesIO
from itertools import groupby
from math import ceil
from operator import itemgetter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from datasets import Features, IterableDataset, List, Value
from huggingface_hub import DatasetCard, DatasetCardData
from loky import cpu_count
from tqdm import trange

from ..build.rows import FEATURES, Row, validate_row
from ..build.stream import generate
from ..errors import InputError
from ..run.workers import process_pool
from .chats import as_chat
from .parquet import parquet_bytes

MOST_TABLES = 100_000
_TABLES_A_FILE = 100
_MOST_WORKERS = 8
_TURNS = List({"role": Value("string"), "content": Value("string")})
# `answer` is for the reward and the metric. `docgraph` and `plan` would give it away.
_KEPT = ("id", "image", "answer", "family", "subtask", "variant", "table_id", "markup")
_CHAT_FEATURES = Features({name: FEATURES[name] for name in _KEPT} | {"prompt": _TURNS, "completion": _TURNS})


@dataclass(frozen=True)
class FreshRows:
    """The arguments of `generate`."""

    tables: int
    seed: int = 0
    dial: Sequence[str] | None = None
    level: Sequence[int] | None = None

    def __post_init__(self) -> None:
        if not 1 <= self.tables <= MOST_TABLES:
            raise InputError(
                f"a stored set has 1 to {MOST_TABLES:,} tables, not {self.tables:,}: hb.generate streams more"
            )
        self.rows()  # It refuses a bad dial or level before any worker starts.

    def rows(self) -> IterableDataset:
        return generate(**asdict(self))

    def __str__(self) -> str:
        options = (f"{name}={value!r}" for name, value in asdict(self).items() if value is not None)
        return f"highlightbench.generate({', '.join(options)})"


@dataclass(frozen=True)
class ParquetPart:
    """One Parquet file. Its name holds a hash, as `datasets` would serve old rows under an old name."""

    name: str
    content: bytes
    rows: int


def write_chats(folder: Path, fresh: FreshRows, rationale: bool = False) -> tuple[list[str], int]:
    """Writes a folder that `datasets.load_dataset` takes, whole or not at all. Returns its files and rows."""
    if folder.is_symlink() or (folder.exists() and (not folder.is_dir() or any(folder.iterdir()))):
        raise InputError(f"{folder} is not an empty folder, and was left alone: give another --out")
    (folder / "data").mkdir(parents=True)
    names, rows = [], 0
    try:
        with TemporaryDirectory(dir=folder, prefix=".writing-") as scratch:
            for part in _parts(fresh, partial(_chat_row, rationale=rationale), _CHAT_FEATURES):
                Path(scratch, part.name).write_bytes(part.content)
                names.append(f"data/{part.name}")
                rows += part.rows
            for name in names:
                Path(scratch, Path(name).name).replace(folder / name)
    except BaseException:
        (folder / "data").rmdir()
        raise
    config = {"config_name": "default", "data_files": [{"split": "train", "path": names}]}
    metadata = DatasetCardData(license="cc-by-4.0", configs=[config])
    text = f"The rows of `{fresh}`, as chats{' with rationales' * rationale} for TRL's `SFTTrainer`."
    DatasetCard(f"---\n{metadata.to_yaml()}\n---\n\n# HighlightBench for training\n\n{text}\n").save(
        folder / "README.md"
    )
    return [*names, "README.md"], rows


def train_split(fresh: FreshRows) -> list[ParquetPart]:
    """The rows with the benchmark's own features, each checked as a released row is."""
    return list(_parts(fresh, _checked_row, FEATURES))


def _chat_row(row: Row, rationale: bool) -> Row:
    return {name: row[name] for name in _KEPT} | as_chat(row, rationale)


def _checked_row(row: Row) -> Row:
    validate_row(row)
    return row


def _parts(fresh: FreshRows, convert: Callable[[Row], Row], features: Features) -> Iterator[ParquetPart]:
    """The files in order. They are the same for any number of workers."""
    count = ceil(fresh.tables / _TABLES_A_FILE)
    make = partial(_part, fresh, convert, features, count)
    if count == 1:  # Starting a worker takes longer than a few tables do.
        yield make(0)
        return
    pool: Any = process_pool(min(count, cpu_count(), _MOST_WORKERS))
    try:
        futures = [pool.submit(make, index) for index in range(count)]
        for _ in trange(count, desc="Drawing tables", unit="file", disable=None):
            yield futures.pop(0).result()
    finally:
        pool.shutdown(kill_workers=True)  # After Ctrl-C, the files under way would take a minute more.


def _part(
    fresh: FreshRows, convert: Callable[[Row], Row], features: Features, count: int, index: int
) -> ParquetPart:
    rows: list[Row] = []
    for _, same_image in groupby(fresh.rows().shard(count, index), itemgetter("image_id")):
        table = list(same_image)
        table[0]["image"].save(png := BytesIO(), "PNG")
        image = {"image": png.getvalue()}
        rows += (convert(row | image) for row in table)
    content = parquet_bytes(rows, features)
    return ParquetPart(
        f"train-{index:04d}-{hashlib.sha256(content).hexdigest()[:12]}.parquet", content, len(rows)
    )
