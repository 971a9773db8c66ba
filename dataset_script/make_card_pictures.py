"""The dataset card's pictures. None of them shows a test table."""

import json
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import typst
from PIL import Image

from highlightbench.build.recipe import SEED
from highlightbench.build.store import png_bytes
from highlightbench.build.synthetic.counterfactual import counterfactual_tables
from highlightbench.integrations.release import cards_folder
from highlightbench.run.questions import Row
from highlightbench.subtasks import SUBTASKS

# The overview's questions, all on one table of `validation`.
OVERVIEW_IDS = [f"synthetic-validation-0-0018-{number}" for number in ("08", "06", "02")]
STRIP_TABLE = 2


def choose_examples(validation: list[Row]) -> dict[str, Row]:
    """For each subtask, a question on the smallest table not yet shown, about a markup if one is."""
    examples: dict[str, Row] = {}
    for name in SUBTASKS:
        shown = {row["image_id"] for row in examples.values()}
        examples[name] = min(
            (row for row in validation if row["subtask"] == name),
            key=lambda row: (
                row["markup"] == "none",
                row["image_id"] in shown,
                row["docgraph"].count('"text"'),
            ),
        )
    return examples


def draw_pictures(validation: list[Row]) -> dict[str, bytes]:
    """PNG files by name. Each subtask's is the dataset's own image, unchanged."""
    pictures = {name: row["image"] for name, row in choose_examples(validation).items()}
    return pictures | {"overview": _overview(validation), "counterfactual": _strip()}


def _overview(validation: list[Row]) -> bytes:
    by_id = {row["id"]: row for row in validation}
    rows = [by_id[id] for id in OVERVIEW_IDS]
    questions = [
        {"subtask": row["subtask"], "text": row["question"].splitlines()[0], "answer": row["answer"]}
        for row in rows
    ]
    return _typeset("overview.typ", {"table": rows[0]["image"]}, questions)


def _strip() -> bytes:
    tables = list(counterfactual_tables(SEED + 1, STRIP_TABLE))
    question = tables[0].questions[-1]
    asked = {"text": question.text.splitlines()[0], "answer": json.dumps(question.answer, ensure_ascii=False)}
    return _typeset("counterfactual.typ", {table.variant: png_bytes(table.image) for table in tables}, asked)


def _typeset(layout: str, images: dict[str, bytes], content: Any) -> bytes:
    with TemporaryDirectory() as folder:
        for name, png in images.items():
            Path(folder, f"{name}.png").write_bytes(png)
        source = Path(folder, layout)
        source.write_bytes((cards_folder() / layout).read_bytes())
        inputs = {"content": json.dumps(content)}
        page = typst.compile(source, format="png", ppi=144, sys_inputs=inputs, ignore_system_fonts=True)
    assert isinstance(page, bytes)
    return png_bytes(
        Image.open(BytesIO(page)).convert("RGB").quantize(255, Image.Quantize.MAXCOVERAGE).convert("RGB")
    )
