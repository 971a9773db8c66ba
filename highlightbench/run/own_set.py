"""A user's own questions: a folder of Parquet files, or of images with a metadata file."""

import io
import json
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ..errors import InputError
from ..images import open_image
from ..scoring import score
from .delimited import column_name, decode, id_text, read_delimited

MAX_ANSWER_CHARACTERS = 100_000
_METADATA = ("metadata.jsonl", "metadata.csv", "metadata.parquet")
# The words by which `datasets` tells a file's split.
_SPLIT_WORDS = {
    "train": {"train", "training"},
    "validation": {"validation", "valid", "val", "dev"},
    "test": {"test", "testing", "eval", "evaluation"},
}


def read_own_set(folder: Path, split: str, as_format_1: bool = False) -> Iterator[dict[str, Any]]:
    """Checked rows, each with its image file's bytes.

    `datasets` is not the reader here: it caches files by name, turns the id `007` into 7, and gives
    answers written as JSON objects one another's keys.

    Runs of format 1 were made without regard to the columns `question_id` and `split`.
    """
    opened: set[int] = set()
    splits: set[str] = set()
    files, files_split = _files_of(folder, split)
    for file in files:
        try:
            for place, record in _records(file):
                try:
                    row = _columns(record)
                    if not as_format_1:
                        splits.add(its_split := _split_named(id_text(row.get("split"))) or files_split)
                        if its_split not in ("", _split_named(split)):
                            continue
                        if "id" not in row and "question_id" in row:
                            row["id"] = id_text(row["question_id"])
                    row = _checked(row, file.parent)
                    # Mending an image later would change the data, and so start the run again.
                    if hash(row["image"]) not in opened:
                        open_image(row["image"])
                        opened.add(hash(row["image"]))
                except (ValueError, TypeError, OSError) as error:
                    raise InputError(f"{place}: {error}") from error
                yield row
        except (InputError, pa.ArrowException) as error:
            raise InputError(f"{file}: {error}") from error
    if "" in splits and len(splits) > 1:
        raise InputError(f"some rows of {folder} have a `split` and others have none: give each row one")
    if splits and not opened:
        raise InputError(f"{folder} has no {split} split: give --split {' or '.join(sorted(splits))}")


def _split_named(word: str) -> str:
    word = unicodedata.normalize("NFKC", word).lower().rstrip(".")
    return next((name for name, words in _SPLIT_WORDS.items() if word in words), word)


def _files_of(folder: Path, split: str) -> tuple[list[Path], str]:
    """The files to read and, if they are named for another split, that one. A `split` column overrules it."""
    visible = [
        path
        for path in sorted(folder.rglob("*"))
        if not any(part.startswith((".", "__")) for part in path.relative_to(folder).parts)
    ]
    files = [path for path in visible if path.name.lower() in _METADATA]
    files = files or [path for path in visible if path.suffix.lower() == ".parquet" and path.is_file()]
    if not files:
        raise InputError(f"{folder} has no Parquet files, and no metadata.jsonl or metadata.csv")

    def named(words: set[str]) -> list[Path]:
        return [f for f in files if words & set(re.findall("[a-z]+", str(f.relative_to(folder)).lower()))]

    words = _SPLIT_WORDS.get(split, {split.lower()})
    chosen = named(words)
    # What stands before the split's word names the set, as in `synthetic-test-` and `counterfactual-test-`.
    split_word = re.compile("|".join(map(re.escape, words)))
    stems = {split_word.split(str(file.relative_to(folder)).lower())[0] for file in chosen}
    # `datasets` saves a table as `train`, whatever its column says.
    others = [] if chosen else [name for name, words in _SPLIT_WORDS.items() if named(words)]
    if len(others) > 1:
        raise InputError(f"{folder} has no {split} split: give --split {' or '.join(others)}")
    chosen = chosen or files
    parents = {file.parent for file in chosen}
    if len(stems) > 1 or len(parents) > 1 or (len(chosen) > 1 and chosen[0].name.lower() in _METADATA):
        names = ", ".join(str(file.relative_to(folder)) for file in chosen[:5])
        raise InputError(f"{folder} holds several sets ({names}): name a folder that holds one")
    return chosen, others[0] if others else ""


def _records(file: Path) -> Iterator[tuple[str, dict[str, Any] | str]]:
    """Where each record stands, and its columns or its line of JSON."""
    if file.suffix.lower() == ".parquet":
        with pq.ParquetFile(file) as table:
            records = (record for batch in table.iter_batches(100) for record in batch.to_pylist())
            yield from ((f"row {number}", record) for number, record in enumerate(records, 1))
    elif file.suffix.lower() == ".csv":
        header, rows = read_delimited(decode(file.read_bytes()), _is_header, "file_name, question and answer")
        yield from ((place, dict(zip(header, cells, strict=False))) for place, cells in rows)
    else:
        lines = enumerate(io.StringIO(decode(file.read_bytes()), newline=""), 1)
        yield from ((f"line {number}", line) for number, line in lines if line.strip())


def _is_header(cells: list[str]) -> bool:
    names = [column_name(cell) for cell in cells]
    return names.count("question") == names.count("answer") == 1


def _columns(record: dict[str, Any] | str) -> dict[str, Any]:
    if isinstance(record, str):
        record = _parse(record)
    return {column_name(name): value for name, value in record.items() if value not in (None, "")}


def _checked(row: dict[str, Any], folder: Path) -> dict[str, Any]:
    for name in ("question", "answer"):
        if not isinstance(row.get(name), str):
            raise InputError(f"it needs a text in the column {name!r}, and has the columns {list(row)}")
    if len(row["answer"]) > MAX_ANSWER_CHARACTERS:
        raise InputError(f"an answer may have at most {MAX_ANSWER_CHARACTERS:,} characters")
    score([""], [row])  # A bad reference raises now, before a model spends time on it.
    image = row.get("file_name") or row.get("image_file_name") or row.get("image")
    if isinstance(image, dict):
        image = image.get("bytes") or image.get("path")
    if not isinstance(image, str | bytes):
        raise InputError(f"it needs an 'image' or a 'file_name', and has the columns {list(row)}")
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
