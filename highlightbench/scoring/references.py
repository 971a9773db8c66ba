"""Turns the shapes in which references come into columns, leaving images undecoded."""

from collections.abc import Iterable, Mapping, Set
from itertools import repeat
from typing import Any

FIELDS = ("answer", "family", "subtask", "markup", "variant", "table_id", "image_id", "marked_values", "plan")


def as_list(values: Any, name: str) -> list[Any]:
    if isinstance(values, str | bytes | Mapping | Set) or not isinstance(values, Iterable):
        raise TypeError(f"{name} must be a list with one item a question, not {type(values).__name__}")
    # The items of a tensor are tensors, which count as different even where their numbers are equal.
    return values.tolist() if hasattr(values, "tolist") else list(values)


def as_columns(references: Any) -> tuple[dict[str, list[Any]], bool]:
    """A list for each of `FIELDS`, with None for what is not given, and whether any reference was a row."""
    if hasattr(references, "select_columns") and not isinstance(references, Mapping):
        references = _without_images(references)
    if isinstance(references, Mapping):
        return _from_batch(references), True
    references = as_list(references, "references")
    if all(isinstance(reference, str) for reference in references):
        return _from_batch({"answer": references}), False
    rows = [row if type(row) is dict else _as_row(row) for row in references]
    columns = {field: list(map(dict.get, rows, repeat(field))) for field in FIELDS}
    if None in columns["answer"]:
        for index, row in enumerate(rows):
            if "answer" not in row:
                raise ValueError(f'reference {index} is a row with no "answer"; it has {list(row)}')
    return columns, True


def _as_row(reference: Any) -> dict[str, Any]:
    if isinstance(reference, Mapping):
        return {key: reference[key] if key in FIELDS else None for key in reference}  # It may decode lazily.
    return {"answer": reference}


def _without_images(dataset: Any) -> Any:
    """A `datasets.Dataset` as a batch, or a streamed one as rows."""
    if dataset.column_names is None:
        return dataset
    if "answer" not in dataset.column_names:
        raise ValueError(f'the references have no "answer" column; they have {dataset.column_names}')
    fields = [field for field in FIELDS if field in dataset.column_names]
    dataset = dataset.with_format(None).select_columns(fields)
    return dataset[:] if hasattr(dataset, "__len__") else dataset


def _from_batch(batch: Mapping[str, Any]) -> dict[str, list[Any]]:
    if "answer" not in batch or isinstance(batch["answer"], str):
        raise TypeError(
            "references must be a list of answers or of rows, a batch or one split of a dataset, "
            f"not a mapping with the keys {list(batch)}"
        )
    given = {field: as_list(batch[field], f'"{field}"') for field in FIELDS if field in batch}
    rows = len(given["answer"])
    if "marked_values" in given:
        given["marked_values"] = _by_row(given["marked_values"], rows)
    for field, column in given.items():
        if len(column) != rows:
            raise ValueError(f'the batch has {rows} answers, but {len(column)} items in "{field}"')
    return {field: given.get(field, [None] * rows) for field in FIELDS}


def _by_row(lists: list[Any], rows: int) -> list[Any]:
    """PyTorch's DataLoader turns a column of lists round: it gives a tuple for each place in them."""
    if all(isinstance(item, tuple | list) and len(item) == rows for item in lists) and (
        len(lists) != rows or all(isinstance(item, tuple) for item in lists)
    ):
        return [[item[row] for item in lists] for row in range(rows)]
    return lists
