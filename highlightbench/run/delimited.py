"""Reads CSV and its kin as people save them: any common delimiter, and a title above the header."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

from ..errors import InputError

MAX_BYTES = 512 * 2**20
MAX_ROWS_ABOVE_HEADER = 100

# Where a row stands in its file, and its cells.
PlacedRow = tuple[str, Sequence[Any]]


def decode(content: bytes) -> str:
    """A file in UTF-8, UTF-16 or UTF-32."""
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"line {line} is not UTF-8. Save the file in that encoding") from error


def column_name(cell: object) -> str:
    return _column_name(str(cell))


@lru_cache(maxsize=256)
def _column_name(text: str) -> str:
    return "_".join(text.casefold().replace("-", " ").split())


def id_text(cell: object) -> str:
    """An id as text. Spreadsheets and pandas turn whole numbers into floats."""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if cell is None else str(cell).strip()


def read_delimited(
    text: str, is_header: Callable[[list[str]], object], needed: str
) -> tuple[list[str], Iterator[PlacedRow]]:
    """The header and the rows below it. The delimiter is the one that splits some line into a header."""
    lines = io.StringIO(text, newline="").readlines()
    for above, line in enumerate(lines[: MAX_ROWS_ABOVE_HEADER + 1]):
        for delimiter in ",\t;|":
            options: dict[str, Any] = {"delimiter": delimiter, "skipinitialspace": f"{delimiter} " in line}
            header = next(csv.reader([line[:10_000].replace("\0", "")], **options), [])
            if is_header(header):
                return header, body_rows(header, _csv_rows(lines[above + 1 :], above + 2, options))
    first = next((line.strip() for line in lines if line.strip()), "")
    raise InputError(f"it needs a header with {needed}, and starts with {first[:200]!r}")


def body_rows(header: Sequence[Any], rows: Iterable[PlacedRow]) -> Iterator[PlacedRow]:
    for place, row in rows:
        filled = [index for index, cell in enumerate(row) if str(cell).strip()]
        if filled and filled[-1] >= len(header):
            raise InputError(f"{place} has more fields than the header: quote those that hold the delimiter")
        if filled and row != header:  # Files that were joined repeat their header.
            yield place, row


def _csv_rows(lines: list[str], first: int, options: dict[str, Any]) -> Iterator[PlacedRow]:
    rows, place = csv.reader(lines, strict=True, **options), f"line {first}"
    usual_limit = csv.field_size_limit(MAX_BYTES)
    try:
        for row in rows:
            yield place, row
            place = f"line {first + rows.line_num}"
    except csv.Error as error:
        raise InputError(f"the quotes from {place} on do not pair up ({error})") from error
    finally:
        csv.field_size_limit(usual_limit)
