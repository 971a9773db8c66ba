"""A user's own questions: a folder of Parquet files, or of images with a metadata file."""

import csv
import json
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ..errors import InputError
from ..images import open_image
from ..scoring import score

MAX_ANSWER_CHARACTERS = 100_000
_METADATA = ("metadata.jsonl", "metadata.csv", "metadata.parquet")
# The words by which `datasets` tells a file's split.
_SPLIT_WORDS = {
    "train": {"train", "training"},
    "validation": {"validation", "valid", "val", "dev"},
    "test": {"test", "testing", "eval", "evaluation"},
}


def read_own_set(folder: Path, split: str) -> Iterator[dict[str, Any]]:
    """Checked rows, each with its image file's bytes.

    `datasets` is not the reader here: it caches files by name, turns the id `007` into 7, and gives
    answers written as JSON objects one another's keys.
    """
    opened: set[int] = set()
    for file in _files_of(folder, split):
        try:
            for number, record in enumerate(_records(file), 1):
                try:
                    row = _row(record, file.parent)
                    # Mending an image later would change the data, and so start the run again.
                    if hash(row["image"]) not in opened:
                        open_image(row["image"])
                        opened.add(hash(row["image"]))
                except (ValueError, TypeError, OSError) as error:
                    raise InputError(f"{file}, row {number}: {error}") from error
                yield row
        except UnicodeDecodeError as error:
            raise InputError(f"{file} is not UTF-8: save it again in that encoding") from error
        except (pa.ArrowException, csv.Error) as error:
            raise InputError(f"cannot read {file}: {error}") from error


def _files_of(folder: Path, split: str) -> list[Path]:
    visible = [
        path
        for path in sorted(folder.rglob("*"))
        if not any(part.startswith((".", "__")) for part in path.relative_to(folder).parts)
    ]
    files = [path for path in visible if path.name in _METADATA]
    files = files or [path for path in visible if path.suffix == ".parquet" and path.is_file()]
    if not files:
        raise InputError(f"{folder} has no Parquet files, and no metadata.jsonl or metadata.csv")

    def named(words: set[str]) -> list[Path]:
        return [f for f in files if words & set(re.findall("[a-z]+", str(f.relative_to(folder)).lower()))]

    chosen = named(_SPLIT_WORDS.get(split, {split.lower()}))
    if not chosen:
        splits = [name for name, words in _SPLIT_WORDS.items() if named(words)]
        if splits:
            raise InputError(f"{folder} has no {split} split: give --split {' or '.join(splits)}")
        chosen = files
    if len({file.parent for file in chosen}) > 1 or (len(chosen) > 1 and chosen[0].name in _METADATA):
        names = ", ".join(str(file.relative_to(folder)) for file in chosen[:5])
        raise InputError(f"{folder} holds several sets ({names}): name a folder that holds one")
    return chosen


def _records(file: Path) -> Iterator[dict[str, Any] | str]:
    if file.suffix == ".parquet":
        with pq.ParquetFile(file) as table:
            for batch in table.iter_batches(100):
                yield from batch.to_pylist()
        return
    with file.open(encoding="utf-8-sig", newline="") as lines:
        if file.suffix == ".jsonl":
            yield from filter(str.strip, lines)
            return
        header = lines.readline()
        options: dict[str, Any] = {"delimiter": max(",;\t", key=header.count), "skipinitialspace": True}
        for record in csv.DictReader(chain([header], lines), strict=True, **options):
            if any(str(value or "").strip() for value in record.values()):
                yield record


def _row(record: dict[str, Any] | str, folder: Path) -> dict[str, Any]:
    if isinstance(record, str):
        record = _parse(record)
    if None in record:
        raise InputError("it has more fields than the header: quote those that hold commas")
    row = {name.strip().lower(): value for name, value in record.items() if value not in (None, "")}
    for name in ("question", "answer"):
        if not isinstance(row.get(name), str):
            raise InputError(f"it needs a text in the column {name!r}, and has the columns {list(record)}")
    if len(row["answer"]) > MAX_ANSWER_CHARACTERS:
        raise InputError(f"an answer may have at most {MAX_ANSWER_CHARACTERS:,} characters")
    score([""], [row])  # A bad reference raises now, before a model spends time on it.
    image = row.get("file_name") or row.get("image_file_name") or row.get("image")
    if isinstance(image, dict):
        image = image.get("bytes") or image.get("path")
    if not isinstance(image, str | bytes):
        raise InputError(f"it needs an 'image' or a 'file_name', and has the columns {list(record)}")
    if isinstance(image, str):
        image = (folder / image.replace("\\", "/")).read_bytes()
    return row | {"image": image}


def _parse(line: str) -> dict[str, Any]:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is not JSON ({error})") from error
    if not isinstance(record, dict):
        raise InputError("it is not a JSON object")
    for name in ("answer", "docgraph", "plan"):
        if isinstance(record.get(name), dict):
            record[name] = json.dumps(record[name], ensure_ascii=False)
    return record
