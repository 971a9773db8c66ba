"""A split of the data in the forms that lmms-eval and VLMEvalKit read."""

import base64
import csv
import io
import re
from pathlib import Path
from typing import Any

import PIL.Image
import pyarrow as pa
import xxhash
import yaml
from datasets import Features, Image

from ..errors import InputError
from ..images import MAX_PIXELS, open_image
from ..loading import CONFIGS
from ..run.backend import Decoding
from ..run.questions import Questions, Row
from ..scoring.references import FIELDS
from . import lmms_hooks
from .files import Files
from .parquet import parquet_bytes

_LMMS_UTILS = f'''"""The task files call these. They need highlightbench, though none of its dependencies."""

from {lmms_hooks.__name__} import *  # noqa: F403
'''
# The places in a PNG file where Pillow looks for an orientation.
_MAY_TURN = (b"eXIf", b"Raw profile type exif", b"XML:com.adobe.xmp")
_LOWER_IS_BETTER = ("format_error", "failed", "failure/", "marker_hit/", "cause/")


def lmms_eval_task(questions: Questions) -> tuple[str, Files]:
    """The task's name, and a folder for `--include_path` that can be moved to another machine."""
    name = _name(questions).lower()
    data = _parquet(portable_rows(questions))
    data_path = f"data/{name}-{xxhash.xxh3_64_hexdigest(data)}.parquet"
    task = {
        "task": name,
        "dataset_path": "parquet",
        "dataset_kwargs": {"data_files": {"test": data_path}},
        "test_split": "test",
        "output_type": "generate_until",
        "doc_to_visual": _Function("doc_to_visual"),
        "doc_to_text": _Function("doc_to_text"),
        "doc_to_target": _Function("doc_to_target"),
        "process_results": _Function("process_results"),
        "lmms_eval_specific_kwargs": {"default": {"pre_prompt": "", "post_prompt": ""}},
        # By default lmms-eval stops at a blank line, and cuts thoughts out by rules of its own.
        "generation_kwargs": {"max_new_tokens": token_cap(questions), "temperature": 0, "do_sample": False}
        | {"until": []},
        "reasoning_tags": "none",
        "metric_list": [
            {
                "metric": metric,
                "aggregation": _Function("combined") if lmms_hooks.is_combined(metric) else "mean",
                "higher_is_better": not metric.startswith(_LOWER_IS_BETTER),
            }
            for metric in lmms_hooks.metric_names(questions.rows)
        ],
        "metadata": {"version": 1},
    }
    text = yaml.dump(task, Dumper=_TaskDumper, sort_keys=False)
    return name, {data_path: data, "utils.py": _LMMS_UTILS.encode(), f"{name}.yaml": text.encode()}


def vlmevalkit_table(questions: Questions) -> tuple[str, Files]:
    """The dataset's name in VLMEvalKit, and its TSV. The `id` column comes back with the predictions."""
    file = io.BytesIO()
    text = io.TextIOWrapper(file, "utf-8", newline="", write_through=True)
    writer = csv.writer(text, delimiter="\t", lineterminator="\n", quoting=csv.QUOTE_ALL)
    copied = ("question", "answer", "id", "family", "subtask")
    writer.writerow(["index", "image", "image_path", *copied])
    first_use: dict[bytes, int] = {}
    for index, row in enumerate(portable_rows(questions)):
        first = first_use.setdefault(row["image"], index)
        image = base64.b64encode(row["image"]).decode() if first == index else first
        # VLMEvalKit keeps a decoded image under this name for ever, so the name follows from the content.
        image_path = f"{xxhash.xxh3_128_hexdigest(row['image'])}.png"
        writer.writerow([index, image, image_path, *map(row.get, copied)])
    name = _name(questions)
    return name, {f"{name}.tsv": file.getvalue()}


def portable_rows(questions: Questions) -> list[Row]:
    """The rows with each image as a PNG that any reader sees as we do: upright, and on white."""
    if questions.config in CONFIGS:
        return questions.rows
    pngs: dict[bytes, bytes] = {}
    for row in questions.rows:
        if (file := row["image"]) not in pngs:
            try:
                pngs[file] = file if _is_plain_png(file) else _as_png(file)
            except InputError as error:
                raise InputError(f"row {row['id']} of {questions.config}: {error}") from error
    return [row | {"image": pngs[row["image"]]} for row in questions.rows]


def _is_plain_png(file: bytes) -> bool:
    """Whether it is whole, opaque and upright as it stands. Its checksums tell that without decoding it."""
    try:
        with PIL.Image.open(io.BytesIO(file), formats=["PNG"]) as image:
            is_opaque = image.mode in ("RGB", "P", "L") and not image.has_transparency_data
            fits = image.width * image.height <= MAX_PIXELS
            image.verify()
    except (OSError, SyntaxError, ValueError, PIL.Image.DecompressionBombError):
        return False
    return is_opaque and fits and not any(name in file for name in _MAY_TURN)


def _as_png(file: bytes) -> bytes:
    open_image(file).save(copy := io.BytesIO(), "PNG")
    return copy.getvalue()


def token_cap(questions: Questions) -> int:
    """The cap of our own runs against an endpoint, where nothing tells whether the model reasons."""
    return Decoding(longest_answer=questions.longest_answer).settings(may_reason=True)["max_new_tokens"]


def _name(questions: Questions) -> str:
    parts = ["HighlightBench", Path(questions.config).name, questions.split]
    parts += [value for values in questions.filters.values() for value in values]
    parts += [f"first{questions.limit}"] if questions.limit else []
    return re.sub(r"\W+", "_", "_".join(parts))


def _parquet(rows: list[Row]) -> bytes:
    table = pa.table({name: [row.get(name) for row in rows] for name in ("id", "question", *FIELDS)})
    features = Features({**Features.from_arrow_schema(table.schema), "image": Image(mode="RGB")})
    return parquet_bytes(rows, features)


class _Function(str):
    """The name of a function in the task's utils.py."""


class _TaskDumper(yaml.SafeDumper):
    def represent_function(self, name: Any) -> yaml.Node:
        return self.represent_scalar("!function", f"utils.{name}")


_TaskDumper.add_representer(_Function, _TaskDumper.represent_function)
