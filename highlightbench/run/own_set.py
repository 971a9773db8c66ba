"""A user's own questions: a folder of Parquet files, or of images with a metadata file."""

import io
import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ..errors import InputError
from ..images import open_image
from ..scoring.tally import Tally
from .arrow_rows import shared_rows
from .delimited import column_name, decode, id_text, read_delimited
from .own_splits import OwnSplit

MAX_ANSWER_CHARACTERS = 100_000


def read_own_set(
    folder: Path, split: str, check_images: bool = True, as_format_1: bool = False
) -> list[dict[str, Any]]:
    """Checked rows, each with its image file's bytes.

    `datasets` is not the reader here: it caches files by name, turns the id `007` into 7, and gives
    answers written as JSON objects one another's keys.
    Runs of format 1 were made without regard to the columns `question_id` and `split`.
    """
    own_split = OwnSplit(folder, split)
    images = _Images(check_images)
    rows: dict[str, dict[str, Any]] = {}
    for file in own_split.files:
        try:
            for place, record in _records(file):
                try:
                    row = _columns(record)
                    if not as_format_1:
                        if not own_split.holds(row):
                            continue
                        if "id" not in row and "question_id" in row:
                            row["id"] = id_text(row["question_id"])
                    _check_texts(row)
                    rows[f"{file}: {place}"] = row | {"image": images.of(row, file.parent)}
                except (ValueError, TypeError, OSError) as error:
                    raise InputError(f"{place}: {error}") from error
        except (InputError, pa.ArrowException) as error:
            raise InputError(f"{file}: {error}") from error
    own_split.finish()
    _check_references(rows)
    return list(rows.values())


class _Images:
    """Reads and checks each image once, however many rows have it."""

    def __init__(self, check: bool) -> None:
        self._check, self._seen = check, dict[bytes, bytes]()
        self._read = cache(lambda folder, name: (folder / name.replace("\\", "/")).read_bytes())

    def of(self, row: dict[str, Any], folder: Path) -> bytes:
        image = row.get("file_name") or row.get("image_file_name") or row.get("image")
        if isinstance(image, dict):
            image = image.get("bytes") or image.get("path")
        if not isinstance(image, str | bytes):
            raise InputError(f"it needs an 'image' or a 'file_name', and has the columns {list(row)}")
        file = self._read(folder, image) if isinstance(image, str) else image
        # Mending an image later would change the data, and so start a run again.
        if self._check and file not in self._seen:
            open_image(file)
        return self._seen.setdefault(file, file)


def _records(file: Path) -> Iterator[tuple[str, dict[str, Any] | str]]:
    """Where each record stands, and its columns or its line of JSON."""
    if file.suffix.lower() == ".parquet":
        with pq.ParquetFile(file) as table:
            records = (record for batch in table.iter_batches(100) for record in shared_rows(batch))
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


def _check_texts(row: dict[str, Any]) -> None:
    for name in ("question", "answer"):
        if not isinstance(row.get(name), str):
            raise InputError(f"it needs a text in the column {name!r}, and has the columns {list(row)}")
    if len(row["answer"]) > MAX_ANSWER_CHARACTERS:
        raise InputError(f"an answer may have at most {MAX_ANSWER_CHARACTERS:,} characters")


def _check_references(rows: dict[str, dict[str, Any]]) -> None:
    """A row that the scorer would refuse raises now, before a model spends time on it."""
    try:
        Tally().add([""] * len(rows), list(rows.values()))
    except (ValueError, TypeError):
        for place, row in rows.items():  # One at a time is slow, so it serves only to name the row.
            try:
                Tally().add([""], [row])
            except (ValueError, TypeError) as error:
                raise InputError(f"{place}: {str(error).removeprefix('reference 0: ')}") from error
        raise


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
