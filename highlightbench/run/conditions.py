"""What a model is shown with a question: the image, the gold table as text, or nothing."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from typing import Any

from PIL import Image

from ..errors import InputError
from ..images import open_image
from ..loading import CONDITIONS
from ..table.docgraph import Docgraph
from ..table.text import table_as_text
from .backend import QUESTION_SLOT, Group


def make_groups(rows: Sequence[Mapping[str, Any]], condition: str, max_pixels: int | None) -> list[Group]:
    """The rows' prompts, gathered by the content of their image, wherever the rows stand."""
    if condition not in CONDITIONS:
        raise InputError(f"the condition is one of {', '.join(CONDITIONS)}, not {condition!r}")
    shown = "docgraph" if condition == "text" else "image"
    prompts: dict[Any, dict[str, str]] = defaultdict(dict)
    for row in rows:
        if not row.get(shown):
            raise InputError(f"the {condition} condition needs a {shown}, which row {row['id']} lacks")
        prompts[row[shown]][row["id"]] = prompt_of(row, condition)
    if condition == "image":
        return [Group(asked, partial(_load, image, max_pixels)) for image, asked in prompts.items()]
    return [Group(asked) for asked in prompts.values()]


def prompt_of(row: Mapping[str, Any], condition: str) -> str:
    if condition != "text":
        return row["question"]
    try:
        return f"{_as_text(row['docgraph'])}\n\n{row['question']}"
    except (ValueError, TypeError) as error:
        raise InputError(f"the docgraph of row {row['id']} is not valid: {error}") from error


def fill_template(settings: Mapping[str, Any], prompt: str) -> str:
    """The prompt in the run's template, where no other braces have a meaning."""
    return settings.get("prompt_template", QUESTION_SLOT).replace(QUESTION_SLOT, prompt)


@lru_cache(64)
def _as_text(docgraph: str) -> str:
    return table_as_text(Docgraph.from_json(docgraph))


def _load(file: bytes, max_pixels: int | None) -> Image.Image:
    image = open_image(file)
    if max_pixels is None or image.width * image.height <= max_pixels:
        return image
    scale = math.sqrt(max_pixels / (image.width * image.height))
    size = max(1, int(image.width * scale)), max(1, int(image.height * scale))
    return image.resize(size, Image.Resampling.LANCZOS)
