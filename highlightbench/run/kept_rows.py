"""The copy of its rows that a run keeps, so that it can be scored and reported once its data is gone.

Images are too large to copy into every run, so only their hashes are kept.
"""

import gzip
import json
import zlib
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from ..errors import InputError
from .questions import Row, image_hash


def pack_rows(rows: Iterable[Row]) -> bytes:
    # A docgraph is most of a row, and too long for gzip to see that an image's rows repeat it.
    docgraphs: dict[str, int] = {}
    packed, hash_of = [], cache(image_hash)
    for row in rows:
        kept = row | {"image": row["image"] and hash_of(row["image"])}
        if isinstance(row.get("docgraph"), str):
            kept["docgraph"] = docgraphs.setdefault(row["docgraph"], len(docgraphs))
        packed.append(kept)
    # A user's set may have further columns, such as dates, which no score reads.
    content = json.dumps({"rows": packed, "docgraphs": list(docgraphs)}, default=str)
    return gzip.compress(content.encode(), compresslevel=3, mtime=0)


def unpack_rows(file: Path) -> tuple[list[Row], list[str | None]]:
    """The rows, with None for each image, and the hash of each image."""
    try:
        content = json.loads(gzip.decompress(file.read_bytes()))
        rows, hashes = content["rows"], [row["image"] for row in content["rows"]]
        for row in rows:
            row["image"] = None
            if isinstance(row.get("docgraph"), int):
                row["docgraph"] = content["docgraphs"][row["docgraph"]]
    except (gzip.BadGzipFile, zlib.error, EOFError, ValueError, LookupError, TypeError) as error:
        raise InputError(f"{file} is damaged ({error}): delete it, and the run uses its data") from error
    return rows, hashes


def with_images(rows: Sequence[Row], hashes: Sequence[str | None], data: Iterable[Row]) -> list[Row]:
    """The rows with those of their images that the data still has, under any id."""
    images: dict[str | None, bytes] = {image_hash(file): file for file in {row["image"] for row in data}}
    return [row | {"image": images.get(hash)} for row, hash in zip(rows, hashes, strict=True)]
