"""Reads predictions as people save them: JSON Lines, JSON, CSV, TSV or a spreadsheet."""

import json
import math
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import InputError
from .delimited import (
    MAX_BYTES,
    MAX_ROWS_ABOVE_HEADER,
    PlacedRow,
    body_rows,
    column_name,
    read_delimited,
    read_text,
)

MAX_CELLS = 10_000_000

# `answer` is left out on purpose: it names the gold answer, which would score 100%.
_ID_NAMES = ("id", "question_id", "index")
_PREDICTION_NAMES = ("prediction", "predictions", "pred", "output", "model_output", "response", "completion")
_NEEDED = f"an id ({', '.join(_ID_NAMES)}) and a prediction ({', '.join(_PREDICTION_NAMES)})"
_EXCEL_CELL_LIMIT = 32_767
_NOT_SPACE = re.compile(r"\S")


class Record(NamedTuple):
    """`place` is where it stands in the file. `prediction` is None if the file has lost it."""

    place: str
    id: str
    prediction: str | None
    finish_reason: str


class _Columns(NamedTuple):
    id: int
    prediction: int
    finish_reason: int | None

    def record(self, place: str, cells: Sequence[Any]) -> Record:
        id, finish = (
            _text(cells[index]).strip() if index is not None and index < len(cells) else ""
            for index in (self.id, self.finish_reason)
        )
        prediction = _reply(place, cells[self.prediction]) if self.prediction < len(cells) else None
        return Record(place, id, prediction, finish.lower())


class _Object(dict[str, Any]):
    """A JSON object that remembers its pairs, as a dict hides a repeated id."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.pairs = pairs


def read_predictions(file: Path) -> list[Record]:
    """Every record of the file, in its order."""
    reader = _READERS.get(file.suffix.lower())
    if not reader:
        raise InputError(f"{file}: the name of a predictions file ends in one of {', '.join(_READERS)}")
    try:
        _check_size(file.stat().st_size)
        records = list(reader(file))
    except RecursionError as error:
        raise InputError(f"{file}: its JSON is nested too deeply") from error
    except ValueError as error:
        raise InputError(f"{file}: {error}") from error
    if not records:
        raise InputError(f"{file} holds no predictions")
    return records


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"it holds over {MAX_BYTES >> 20} MB. Keep only the ids and the predictions")


def _text(value: object) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float) and value.is_integer():  # Spreadsheets have no integers.
        return str(int(value))
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list | bool) else str(value)


def _reply(place: str, value: object) -> str:
    """Text from a prediction, which may be an object, or text inside a list of one or a chat message."""
    if isinstance(value, dict) and value.get("role") == "assistant" and "content" in value:
        return _reply(place, value["content"])
    if isinstance(value, dict) and value.get("type") == "text" and "text" in value:
        return _reply(place, value["text"])
    if isinstance(value, list) and any("{" in _text(item) for item in value):
        if len(value) > 1:
            raise InputError(f"{place} has a list of {len(value)} replies, where one is needed")
        return _reply(place, value[0])
    return _text(value)


def _find_columns(header: Iterable[object]) -> _Columns | None:
    names = [column_name(name) for name in header]
    id_name = next((name for name in _ID_NAMES if name in names), None)
    outputs = ["prediction"] if "prediction" in names else [n for n in _PREDICTION_NAMES if n in names]
    if not id_name or not outputs:
        return None
    if len(outputs) > 1:
        raise InputError(f"{' and '.join(outputs)} could each be the prediction: name one `prediction`")
    for name in (id_name, *outputs):
        if names.count(name) > 1:
            raise InputError(f"{names.count(name)} columns are called {name}")
    finish = names.index("finish_reason") if "finish_reason" in names else None
    return _Columns(names.index(id_name), names.index(outputs[0]), finish)


def _read_json(file: Path) -> Iterator[Record]:
    """One value or a series of them, so that either format may have either name."""
    text, decoder = read_text(file), json.JSONDecoder(object_pairs_hook=_Object)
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
    return (_json_record(place, value) for place, value in values)


def _document(place: str, value: Any) -> Iterator[Record]:
    if isinstance(value, list):
        return (_json_record(f"item {number}", item) for number, item in enumerate(value, 1))
    if not isinstance(value, _Object):
        raise InputError("it holds neither a list of predictions nor an object")
    if columns := _find_columns(name for name, _ in value.pairs):
        if isinstance(value.pairs[columns.id][1], list | dict):
            return _by_column([column for _, column in value.pairs], columns)
        return iter([_json_record(place, value)])
    lists = [item for item in value.values() if isinstance(item, list) and item and _is_record(item[0])]
    if len(lists) == 1:
        return _document(place, lists[0])
    return (_keyed_record(f"key {number}", *pair) for number, pair in enumerate(value.pairs, 1))


def _is_record(value: object) -> bool:
    return isinstance(value, dict) and _find_columns(value) is not None


def _json_record(place: str, value: object) -> Record:
    if not isinstance(value, _Object):
        raise InputError(f"{place} is not an object with {_NEEDED}")
    if not (columns := _find_columns(name for name, _ in value.pairs)):
        raise InputError(f"{place} needs {_NEEDED}, and has {list(value)[:20]}")
    return columns.record(place, [item for _, item in value.pairs])


def _keyed_record(place: str, id: str, value: object) -> Record:
    """An id's value is its prediction, or a record that holds it."""
    if isinstance(value, dict) and _is_record(record := _Object(list((value | {"id": id}).items()))):
        return _json_record(place, record)
    return Record(place, id.strip(), _reply(place, value), "")


def _by_column(values: list[Any], columns: _Columns) -> Iterator[Record]:
    """A list for each column, or an object by row label, which is what pandas writes."""
    labelled = [
        dict(enumerate(v)) if isinstance(v, list) else v if isinstance(v, dict) else {} for v in values
    ]
    if labelled[columns.id].keys() != labelled[columns.prediction].keys():
        raise InputError("its ids and its predictions differ in number")
    for number, label in enumerate(labelled[columns.id], 1):
        yield columns.record(f"item {number}", [column.get(label) for column in labelled])


def _read_delimited(file: Path) -> Iterator[Record]:
    return _table(*read_delimited(file, _find_columns, _NEEDED))


def _read_workbook(file: Path) -> Iterator[Record]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with zipfile.ZipFile(file) as archive:
            _check_size(sum(member.file_size for member in archive.infolist()))
        with CalamineWorkbook.from_path(file) as book:
            sheets = {
                name: _rows(book.get_sheet_by_name(name, load_merged_cells=False))
                for name in book.sheet_names
            }
    except (zipfile.BadZipFile, CalamineError) as error:
        raise InputError(f"it is not a readable workbook ({error})") from error
    headers = {
        name: found[0]
        for name, rows in sheets.items()
        if (found := [n for n, row in enumerate(rows[: MAX_ROWS_ABOVE_HEADER + 1]) if _find_columns(row)])
    }
    if len(headers) != 1:
        names = ", ".join(headers or sheets)
        raise InputError(f"one sheet must have a header with {_NEEDED}, but {len(headers)} do ({names})")
    [(name, above)] = headers.items()
    body = islice(((f"row {number}", row) for number, row in enumerate(sheets[name], 1)), above + 1, None)
    for record in _table(sheets[name][above], body_rows(sheets[name][above], body)):
        cut_off = len(record.prediction or "") == _EXCEL_CELL_LIMIT
        yield record._replace(prediction=None) if cut_off else record


def _rows(sheet: Any) -> list[list[Any]]:
    if (sheet.total_height + 1) * (sheet.total_width + 1) > MAX_CELLS:
        raise InputError(
            f"the sheet {sheet.name} spans over {MAX_CELLS:,} cells: delete any stray ones far out"
        )
    return sheet.to_python(skip_empty_area=False)


def _table(header: Sequence[Any], rows: Iterable[PlacedRow]) -> Iterator[Record]:
    columns = _find_columns(header)
    assert columns
    return (columns.record(place, row) for place, row in rows)


_READERS = {
    ".jsonl": _read_json,
    ".ndjson": _read_json,
    ".json": _read_json,
    ".csv": _read_delimited,
    ".tsv": _read_delimited,
    ".xlsx": _read_workbook,
}
