"""The dataset card's pictures. None of them shows a test table."""

import json
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import matplotlib
import numpy as np
import typst
from PIL import Image, ImageOps

from highlightbench.build.ladder.tables import ladder_table
from highlightbench.build.recipe import SEED
from highlightbench.build.store import png_bytes
from highlightbench.build.synthetic.counterfactual import counterfactual_tables
from highlightbench.dials import DIALS, LEVELS
from highlightbench.integrations.release import cards_folder
from highlightbench.run.questions import Row
from highlightbench.subtasks import PAPER_SUBTASKS
from highlightbench.table import Cell, Docgraph, Step

# The overview's questions, all on one table of `validation`.
OVERVIEW_IDS = [f"synthetic-validation-0-0018-{number}" for number in ("08", "06", "02")]
STRIP_TABLE = 2
LADDER_TABLE = 4  # At the easy rungs, most others have only one mark.
# The pixels of a rung's frame in cards/ladder.typ, and how much larger a piece of a table may be.
FRAME = (252, 104)
_OVERSIZE = 1.2


def choose_examples(validation: list[Row]) -> dict[str, Row]:
    """For each subtask, a question on the smallest table not yet shown, about a markup if one is."""
    examples: dict[str, Row] = {}
    for name in PAPER_SUBTASKS:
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
    return pictures | {"overview": _overview(validation), "counterfactual": _strip(), "ladder": _ladder()}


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


def _ladder() -> bytes:
    images, dials = {}, []
    for name, dial in DIALS.items():
        rungs: list[dict[str, Any]] = []
        for level, words in zip(LEVELS, dial.levels, strict=True):
            table = ladder_table("train", SEED, name, level, LADDER_TABLE)
            if name == "depth":
                steps = max((question.plan.steps[1:] for question in table.questions), key=len)
                rungs.append({"words": words, "steps": list(map(_step_word, steps))})
                continue
            piece = table.image if name == "size" else _telling_piece(table.image, table.graph)
            images[f"{name}-{level}"] = png_bytes(piece)
            rungs.append(
                {"words": f"{words} steps" if words.isdigit() else words, "file": f"{name}-{level}.png"}
            )
        dials.append({"name": name, "rungs": rungs})
    return _typeset("ladder.typ", images, dials)


def _step_word(step: Step) -> str:
    word = next(
        (getattr(step, name) for name in ("test", "order", "function") if hasattr(step, name)), "look up"
    )
    return f"not {word}" if getattr(step, "negate", False) else word


def _telling_piece(image: Image.Image, graph: Docgraph) -> Image.Image:
    """A frame's worth of whole data cells, where they look most unlike each other."""

    def cells_from(corner: Cell) -> list[Cell]:
        right, bottom = (start + _OVERSIZE * side for start, side in zip(corner.box, FRAME, strict=False))
        after = (cell for cell in graph.data_cells if cell.row >= corner.row and cell.column >= corner.column)
        return [cell for cell in after if cell.box[2] <= right and cell.box[3] <= bottom]

    def merit(cells: list[Cell]) -> tuple[int, int, int]:
        looks = {(cell.marked, cell.shade, cell.weight) for cell in cells}
        return (
            min(len(looks), 2),
            len(cells) + len(looks),
            -abs(2 * sum(cell.marked for cell in cells) - len(cells)),
        )

    cells = max(map(cells_from, graph.data_cells), key=merit)
    # The rules on its edges stay out.
    piece = ImageOps.crop(image.crop((*cells[0].box[:2], *cells[-1].box[2:])), 2)
    frame = Image.new("RGB", (max(FRAME[0], piece.width), max(FRAME[1], piece.height)), "white")
    frame.paste(piece, ((frame.width - piece.width) // 2, (frame.height - piece.height) // 2))
    return frame


def _typeset(layout: str, images: dict[str, bytes], content: Any) -> bytes:
    with TemporaryDirectory() as folder:
        for name, png in images.items():
            Path(folder, f"{name}.png").write_bytes(png)
        source = Path(folder, layout)
        source.write_bytes((cards_folder() / layout).read_bytes())
        inputs = {"content": json.dumps(content)}
        page = typst.compile(
            source,
            format="png",
            ppi=144,
            sys_inputs=inputs,
            ignore_system_fonts=True,
            font_paths=[Path(matplotlib.get_data_path(), "fonts")],
        )
    assert isinstance(page, bytes)
    return png_bytes(_with_few_colors(Image.open(BytesIO(page)).convert("RGB")))


def _with_few_colors(image: Image.Image) -> Image.Image:
    """At most 256. The commonest stay exact, or the faintest fills would be rounded away."""
    pixels = np.asarray(image)
    codes = pixels @ np.array([1 << 16, 1 << 8, 1])
    colors, counts = np.unique(codes, return_counts=True)
    is_common = np.isin(codes, colors[np.argsort(counts)[-128:]])
    rounded = image.quantize(128, Image.Quantize.MAXCOVERAGE).convert("RGB")
    return Image.fromarray(np.where(is_common[..., None], pixels, np.asarray(rounded)))
