"""Lays a docgraph out on whole pixels and has typst draw it.

The layout leaves room for every cell to be bold, so no markup moves any other cell.
"""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from importlib.util import find_spec
from io import BytesIO
from itertools import accumulate
from pathlib import Path
from typing import Any

import typst
from PIL import Image

from ...table import Box, Cell, Docgraph
from .palette import STRIPE
from .style import Style

_INK = "#000"
_ARROW_GLYPHS = {"up": "↑", "down": "↓"}
_ARROW_GAP = 0.2
_SMALL = 0.78
_CHARACTERS = "".join(map(chr, range(32, 127))) + "±−–—↑↓Δ"


@dataclass(frozen=True)
class _Run:
    words: str
    face: str
    size: float
    width: float


def typeset(graph: Docgraph, style: Style) -> tuple[Image.Image, Docgraph]:
    """The table's picture, and its docgraph with the size and every box filled in."""
    xs, ys = _column_edges(graph, style), _row_edges(graph, style)
    size = (xs[-1] + xs[0], ys[-1] + ys[0])
    cells = tuple(
        replace(c, box=(xs[c.column], ys[c.row], xs[c.column + c.column_span], ys[c.row + c.row_span]))
        for c in graph.cells
    )
    graph = replace(graph, size=size, cells=cells)
    boxes = [*_fills(graph, style, xs, ys), *((*box, _INK) for box in _rules(graph, style, xs, ys))]
    runs: list[tuple[Any, ...]] = []
    for cell in cells:
        _write(cell, graph, style, boxes, runs)
    png = _compiler().compile(
        format="png", ppi=72, sys_inputs=_job(style.typeface, size, boxes=boxes, runs=runs)
    )
    assert isinstance(png, bytes)
    return Image.open(BytesIO(png)).convert("RGB"), graph


def _job(typeface: str, size: tuple[int, int], **content: Any) -> dict[str, str]:
    job = {"typeface": typeface, "width": size[0], "height": size[1], "boxes": [], "runs": []}
    return {"job": json.dumps(job | content)}


@cache
def _fonts() -> typst.Fonts:
    # Found without importing matplotlib, which takes longer than ten tables.
    matplotlib = find_spec("matplotlib")
    assert matplotlib and matplotlib.origin
    return typst.Fonts(
        include_system_fonts=False, font_paths=[Path(matplotlib.origin).parent / "mpl-data/fonts/ttf"]
    )


@cache
def _compiler(measure: tuple[str, str] | None = None) -> typst.Compiler:
    inputs = {}
    if measure:
        inputs = _job(measure[0], (1, 1), measure={"face": measure[1], "characters": list(_CHARACTERS)})
    source = Path(__file__).with_name("table.typ")
    return typst.Compiler(source, font_paths=_fonts(), ignore_system_fonts=True, sys_inputs=inputs)


@cache
def _advances(typeface: str, face: str) -> dict[str, float]:
    widths = json.loads(_compiler((typeface, face)).query("<widths>", field="value", one=True))
    return dict(zip(_CHARACTERS, widths, strict=True))


def _run(words: str, face: str, style: Style, scale: float = 1) -> _Run:
    advances = _advances(style.typeface, face)
    return _Run(words, face, style.size * scale, style.size * scale * sum(map(advances.__getitem__, words)))


def _text_runs(cell: Cell, face: str, style: Style) -> list[_Run]:
    if style.small_spreads and "±" in cell.text:
        number, sign, spread = cell.text.partition("±")
        return [_run(number, face, style), _run(sign + spread, face, style, _SMALL)]
    return [_run(cell.text, face, style)] if cell.text else []


def _arrow_width(cell: Cell, style: Style) -> float:
    return (
        _run(_ARROW_GLYPHS[cell.arrow], "regular", style).width + _ARROW_GAP * style.size if cell.arrow else 0
    )


def _column_edges(graph: Docgraph, style: Style) -> list[int]:
    widths = [0] * graph.column_count
    for cell in sorted(graph.cells, key=lambda cell: cell.column_span):
        needed = sum(run.width for run in _text_runs(cell, "bold", style)) + _arrow_width(cell, style)
        lacking = needed + 2 * style.padding * style.size - sum(widths[column] for column in cell.columns)
        for column in cell.columns:
            widths[column] += max(0, math.ceil(lacking / cell.column_span))
    return list(accumulate(widths, initial=round(style.margin * style.size)))


def _row_edges(graph: Docgraph, style: Style) -> list[int]:
    heights = [style.row_height + 0.12 * (row < graph.header_rows) for row in range(graph.row_count)]
    return list(
        accumulate((round(h * style.size) for h in heights), initial=round(style.margin * style.size))
    )


def _fills(graph: Docgraph, style: Style, xs: list[int], ys: list[int]) -> Iterator[tuple[Any, ...]]:
    if style.header_tint:
        yield (xs[0], ys[0], xs[-1], ys[graph.header_rows], style.header_tint)
    if style.striped:
        yield from ((xs[0], ys[row], xs[-1], ys[row + 1], STRIPE) for row in graph.data_rows[1::2])
    yield from (
        (*cell.box, style.colors["highlight"][cell.highlight]) for cell in graph.cells if cell.highlight
    )


def _rules(graph: Docgraph, style: Style, xs: list[int], ys: list[int]) -> Iterator[Box]:
    thin = 1 + (style.size >= 30)
    thick = thin + (style.rules in ("booktabs", "partial"))
    left, right, top, bottom = xs[0], xs[-1], ys[0], ys[-1]
    yield from [(left, top - thick + thin, right, top + thin), (left, bottom, right, bottom + thick)]
    if style.rules in ("grid", "horizontal"):
        yield from ((cell.box[0], cell.box[1], cell.box[2], cell.box[1] + thin) for cell in graph.cells)
    else:
        group_starts = [
            cell.row for cell in graph.cells if cell.row_span > 1 and cell.row > graph.header_rows
        ]
        ruled = {graph.header_rows, *graph.sections, *group_starts}
        yield from ((left, ys[row], right, ys[row] + thin) for row in sorted(ruled))
        trim = round(0.3 * style.size) if style.rules == "booktabs" else 0
        for cell in graph.block(range(graph.header_rows - 1), graph.data_columns):
            if cell.column_span > 1:
                yield (cell.box[0] + trim, cell.box[3], cell.box[2] - trim, cell.box[3] + thin)
    if style.rules == "grid":
        yield from ((cell.box[0], cell.box[1], cell.box[0] + thin, cell.box[3]) for cell in graph.cells)
        yield (right, top, right + thin, bottom + thin)
    elif style.rules == "partial":
        starts = {graph.label_columns}
        if graph.header_rows > 1:
            starts |= {cell.column for cell in graph.block([0], graph.data_columns)}
        yield from (
            (c.box[0], c.box[1], c.box[0] + thin, c.box[3]) for c in graph.cells if c.column in starts
        )


def _write(cell: Cell, graph: Docgraph, style: Style, boxes: list[Any], runs: list[Any]) -> None:
    """Add a cell's text, underline and arrow to the drawing."""
    section = cell.row in graph.sections
    text = _text_runs(cell, "bold" if cell.bold else "italic" if section else "regular", style)
    text_width = sum(run.width for run in text)
    left, top, right, bottom = cell.box
    padding = style.padding * style.size
    slack = right - left - 2 * padding - text_width - _arrow_width(cell, style)
    if cell.column < graph.label_columns and not (section and style.centered_sections):
        slack = 0
    elif style.align == "center" or cell.column_span > 1:
        slack /= 2
    x = left + padding + slack
    baseline = round((top + bottom) / 2 + 0.31 * style.size)
    ink = style.colors["color"][cell.color] if cell.color else _INK
    if cell.underline:
        line = baseline + round(0.13 * style.size)
        boxes.append((round(x), line, round(x + text_width), line + 1 + (style.size >= 28), ink))
    for run in text:
        runs.append((x, baseline, run.face, run.size, ink, run.words))
        x += run.width
    if cell.arrow:
        runs.append(
            (x + _ARROW_GAP * style.size, baseline, "regular", style.size, ink, _ARROW_GLYPHS[cell.arrow])
        )
