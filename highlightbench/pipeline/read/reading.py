"""Reads the cells of a table that is laid out."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from PIL import Image

from ...table import Cell, Docgraph
from .layout import Layout
from .markup import Evidence, weigh_markups
from .scan import Scan
from .text import read_texts

Position = tuple[int, int]


@dataclass(frozen=True)
class Reading:
    """A docgraph, and the evidence for each markup of each cell, by the cell's row and column.

    A score runs from 0 to 1, and the graph has the markups that reach 0.5. `likeliest` holds the value that
    each markup would have: a colour, a direction, or True. The cells' boxes are in the pixels of `image`.
    """

    graph: Docgraph
    evidence: Mapping[Position, Mapping[str, float]]
    likeliest: Mapping[Position, Mapping[str, Any]]
    image: Image.Image | None = field(default=None, compare=False, repr=False)

    def with_markup(self, cell: Cell, markup: str, present: bool = True) -> "Reading":
        """The reading with one markup of one cell set or cleared."""
        position = cell.row, cell.column
        change = {markup: self.likeliest[position][markup] if present else getattr(Cell, markup)}
        cells = (
            replace(old, **change) if (old.row, old.column) == position else old for old in self.graph.cells
        )
        return replace(self, graph=replace(self.graph, cells=tuple(cells)))


def read_cells(scan: Scan, layout: Layout, caption: str) -> Reading:
    picture, sheet = scan.picture, scan.sheet
    cells, scores, likeliest = [], {}, {}
    texts = read_texts(layout, sheet.unit)
    for block, looks in weigh_markups(sheet, layout).items():
        text = texts[block]
        evidence = looks.evidence | {"arrow": Evidence(float(text.arrow is not None), text.arrow or "up")}
        position = block.rows.start, block.columns.start
        scores[position] = {markup: found.score for markup, found in evidence.items()}
        values: dict[str, Any] = {markup: found.value for markup, found in evidence.items()}
        likeliest[position] = values

        left, top, right, bottom = sheet.page.on_image(layout.box(block))
        box = max(left, 0), max(top, 0), min(right, picture.width), min(bottom, picture.height)
        marks = {markup: value for markup, value in values.items() if evidence[markup].score >= 0.5}
        marks |= {"shade": looks.shade, "weight": looks.weight, "note": text.note, "doubtful": text.doubtful}
        cells.append(Cell(*position, len(block.rows), len(block.columns), text.text, box, **marks))
    graph = Docgraph(picture.size, layout.header_rows, layout.label_columns, tuple(cells), caption)
    return Reading(graph, scores, likeliest, picture)
