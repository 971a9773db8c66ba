"""Reads a file of predictions, in any common format, as records of named fields."""

import io
import json
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ..errors import InputError
from .delimited import MAX_BYTES, MAX_ROWS_ABOVE_HEADER, PlacedRow, body_rows, decode, read_delimited
from .records import CUT_SHORT, NEEDED, Fields, Record, find_columns, is_used, make_record

MAX_CELLS = 10_000_000

_COMPRESSIONS = {".gz": "gzip", ".gzip": "gzip", ".bz2": "bz2", ".zst": "zstd"}
_EXCEL_CELL_LIMIT = 32_767
_NOT_SPACE = re.compile(r"\S")

PlacedFields = tuple[str, Fields]


class _Object(dict[str, Any]):
    """A JSON object that remembers its pairs, as a dict hides a repeated id."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.pairs = pairs


def read_predictions(file: Path) -> list[Record]:
    """Every record of the file, in its order."""
    codec = _COMPRESSIONS.get(file.suffix.lower())
    reader = _READERS.get((file.with_suffix("") if codec else file).suffix.lower())
    if not reader:
        raise InputError(
            f"{file}: the name of a predictions file ends in one of {', '.join(_READERS)}, "
            f"and then perhaps in {', '.join(_COMPRESSIONS)}"
        )
    with file.open("rb") as stored:
        try:
            if stored.peek(4).startswith(b"PAR1"):  # pandas' `.parquet.gzip` is compressed only inside.
                codec = None
            content = (pa.CompressedInputStream(stored, codec) if codec else stored).read(MAX_BYTES + 1)
            _check_size(len(content))
            records = [make_record(place, fields) for place, fields in reader(content)]
        except RecursionError as error:
            raise InputError(f"{file}: its JSON is nested too deeply") from error
        except (ValueError, OSError, pa.ArrowException) as error:
            raise InputError(f"{file}: {error}") from error
    if not records:
        raise InputError(f"{file} holds no predictions")
    return records


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"it holds over {MAX_BYTES >> 20} MB. Keep only the ids and the predictions")


def _read_json(content: bytes) -> Iterable[PlacedFields]:
    """One value or a series of them, so that either format may have either name."""
    text, decoder = decode(content), json.JSONDecoder(object_pairs_hook=_Object)
    values, end, line, counted = [], 0, 1, 0
    while start := _NOT_SPACE.search(text, end):
        line, counted = line + text.count("\n", counted, start.start()), start.start()
        try:
            value, end = decoder.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            raise InputError(f"it is not JSON. {error}") from error
        values.append((f"line {line}", value))
    if len(values) == 1:
        return _document(*values[0])
    return ((place, _fields(place, value)) for place, value in values)


def _document(place: str, value: Any) -> Iterable[PlacedFields]:
    """The layouts of JSON that hold a table. The names are those of pandas' `orient`."""
    if isinstance(value, list):  # records, values
        return ((f"item {number}", _fields(f"item {number}", item)) for number, item in enumerate(value, 1))
    if not isinstance(value, _Object):
        raise InputError("it holds neither a list of predictions nor an object")
    if isinstance(value.get("data"), list) and value.keys() & {"columns", "index"}:  # split
        rows = value["data"] if "columns" in value else [[cell] for cell in value["data"]]  # a series
        return _frame_rows(rows, value.get("index"), value.get("columns", ["prediction"]))
    columns = find_columns([*value, "index"])
    if columns and isinstance(value.get(columns.id, value.get(columns.prediction or "")), list | dict):
        return _by_column(value)  # columns
    if _is_record(value):
        return [(place, value.pairs)]
    lists = [item for item in value.values() if isinstance(item, list) and item and _is_record(item[0])]
    if len(lists) == 1:  # table, and an Inspect log
        return _document(place, lists[0])
    return ((f"key {number}", _keyed(*pair)) for number, pair in enumerate(value.pairs, 1))  # index


def _is_record(value: object) -> bool:
    return isinstance(value, dict) and find_columns(value) is not None


def _fields(place: str, value: object) -> Fields:
    if isinstance(value, list) and len(value) == 2:
        return [("id", value[0]), ("prediction", value[1])]
    if not isinstance(value, _Object):
        raise InputError(f"{place} is not an object with {NEEDED}")
    return value.pairs


def _keyed(key: str, value: object) -> Fields:
    """A key's value is its prediction, or a record. The key is the id, unless that record has one."""
    is_a_providers = isinstance(value, _Object) and value.keys() & {"object", "choices", "role"}
    if isinstance(value, _Object) and not is_a_providers and (columns := find_columns([*value, "index"])):
        if columns.id in value:
            return value.pairs
        if columns.prediction:
            return [("id", key), *value.pairs]
    return [("id", key), ("prediction", value)]


def _by_column(table: _Object) -> Iterator[PlacedFields]:
    """A list for each column, or an object by row label."""
    columns = {n: cells for n, cells in table.pairs if isinstance(cells, list | dict) and is_used(n)}
    # pandas would fill a gap with an empty reply, and keep one of two rows that share a label.
    if len({frozenset(cells) if isinstance(cells, dict) else len(cells) for cells in columns.values()}) > 1:
        raise InputError("its ids and its predictions differ in number")
    if any(len(getattr(cells, "pairs", cells)) > len(cells) for cells in columns.values()):
        raise InputError("a row's label is repeated")
    return _frame_rows(columns)


def _frame_rows(data: Any, labels: Any = None, names: Any = None) -> Iterator[PlacedFields]:
    """The rows of a data frame, which may keep its ids as their labels."""
    import pandas as pd  # It takes longer to import than most files take to read.

    if isinstance(data, list) and len({len(row) for row in data if isinstance(row, list)}) > 1:
        raise InputError("the rows of its data differ in length")
    try:
        frame = pd.DataFrame(data, labels, names, dtype=object)
    except TypeError as error:
        raise InputError(f"it is not a table as pandas writes one ({error})") from error
    has_ids = find_columns(frame.columns) is not None
    for number, (label, *row) in enumerate(frame.itertuples(name=None), 1):
        fields = list(zip(frame.columns, row, strict=True))
        yield f"item {number}", fields if has_ids else [("index", label), *fields]


def _read_parquet(content: bytes) -> Iterator[PlacedFields]:
    file = pq.ParquetFile(pa.BufferReader(content))
    names = [name.replace("__index_level_0__", "index") for name in file.schema_arrow.names]
    if not find_columns(names):
        raise InputError(f"it needs {NEEDED}, and has {names[:20]}")
    used = {
        stored: name for stored, name in zip(file.schema_arrow.names, names, strict=True) if is_used(name)
    }
    size = number = 0
    for batch in file.iter_batches(100, columns=list(used)):
        _check_size(size := size + batch.nbytes)
        for row in batch.to_pylist():
            yield f"row {(number := number + 1)}", [(used[name], value) for name, value in row.items()]


def _read_inspect_log(content: bytes) -> Iterator[PlacedFields]:
    try:
        from inspect_ai.log import read_eval_log
    except ImportError as error:
        raise InputError('an .eval log needs Inspect: pip install ".[inspect]" in a clone') from error
    try:
        log = read_eval_log(io.BytesIO(content), format="eval")
    except (zipfile.BadZipFile, KeyError) as error:
        raise InputError(f"it is not a readable Inspect log ({error})") from error
    for sample in log.samples or ():
        yield (
            f"epoch {sample.epoch}",
            list(sample.model_dump(include={"id", "epoch", "target", "output", "error"}).items()),
        )


def _read_delimited(content: bytes) -> Iterator[PlacedFields]:
    header, rows = read_delimited(decode(content), lambda cells: find_columns(_with_index(cells)), NEEDED)
    return _table(_with_index(header), rows)


def _with_index(header: list[str]) -> list[str]:
    """pandas writes the rows' labels in a first column with no name."""
    return ["index", *header[1:]] if header[:1] == [""] and not find_columns(header) else header


def _read_workbook(content: bytes) -> Iterator[PlacedFields]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            _check_size(sum(member.file_size for member in archive.infolist()))
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            sheets = {
                name: _rows(book.get_sheet_by_name(name, load_merged_cells=False))
                for name in book.sheet_names
            }
    except (zipfile.BadZipFile, CalamineError) as error:
        raise InputError(f"it is not a readable workbook ({error})") from error
    headers = {
        name: found[0]
        for name, rows in sheets.items()
        if (found := [n for n, row in enumerate(rows[: MAX_ROWS_ABOVE_HEADER + 1]) if find_columns(row)])
    }
    if len(headers) != 1:
        names = ", ".join(headers or sheets)
        raise InputError(f"one sheet must have a header with {NEEDED}, but {len(headers)} do ({names})")
    [(name, above)] = headers.items()
    body = islice(((f"row {number}", row) for number, row in enumerate(sheets[name], 1)), above + 1, None)
    for place, fields in _table(sheets[name][above], body_rows(sheets[name][above], body)):
        yield place, [(n, CUT_SHORT if len(str(cell)) == _EXCEL_CELL_LIMIT else cell) for n, cell in fields]


def _rows(sheet: Any) -> list[list[Any]]:
    if (sheet.total_height + 1) * (sheet.total_width + 1) > MAX_CELLS:
        raise InputError(
            f"the sheet {sheet.name} spans over {MAX_CELLS:,} cells: delete any stray ones far out"
        )
    return sheet.to_python(skip_empty_area=False)


def _table(header: Sequence[Any], rows: Iterable[PlacedRow]) -> Iterator[PlacedFields]:
    for place, row in rows:
        yield place, [(name, row[n] if n < len(row) else CUT_SHORT) for n, name in enumerate(header)]


_READERS: dict[str, Callable[[bytes], Iterable[PlacedFields]]] = {
    ".jsonl": _read_json,
    ".ndjson": _read_json,
    ".json": _read_json,
    ".csv": _read_delimited,
    ".tsv": _read_delimited,
    ".xlsx": _read_workbook,
    ".parquet": _read_parquet,
    ".eval": _read_inspect_log,
}
