"""Lays a docgraph out on whole pixels and has typst draw it.

The layout leaves room for every cell to be bold, so no markup moves any other cell.
"""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.util import find_spec
from io import BytesIO
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
import typst
from PIL import Image, ImageColor

from ...table import Box, Cell, Docgraph
from .palette import STRIPE
from .style import Face, Style

_INK = "#000"
_ARROW_GLYPHS = {"up": "↑", "down": "↓"}
_ARROW_GAP = 0.2
_SMALL = 0.78
_CAPTION_LEADING = 1.25
_COVERAGES = 16
_COVERAGE = [round((255 - gray) / 255 * (_COVERAGES - 1)) for gray in range(256)]
_CHARACTERS = "".join(map(chr, range(32, 127))) + "±−–—↑↓Δ"


@dataclass(frozen=True)
class _TextRun:
    words: str
    face: Face
    size: float
    width: float


@dataclass
class _Drawing:
    """Each box is left, top, right, bottom and a colour. Each run is as table.typ takes it."""

    typeface: str
    size: tuple[int, int]
    fills: list[tuple[Any, ...]]
    rules: list[tuple[Any, ...]]
    underlines: list[tuple[Any, ...]] = field(default_factory=list)
    runs: list[tuple[Any, ...]] = field(default_factory=list)
    # The boxes of the cells whose ink is not black.
    inks: list[tuple[Any, ...]] = field(default_factory=list)


def typeset(graph: Docgraph, style: Style, marked: bool = True) -> tuple[Image.Image, Docgraph]:
    """The table's picture, and its docgraph with the size and every box filled in.

    Unless `marked`, the picture leaves every markup out, and each cell keeps its box.
    """
    xs, ys = _column_edges(graph, style), _row_edges(graph, style)
    caption = _wrapped(graph.caption, xs[-1] - xs[0], style)
    leading = round(_CAPTION_LEADING * style.size)
    caption_height = len(caption) * leading + round(0.6 * style.size) if caption else 0
    size = (xs[-1] + xs[0], ys[-1] + ys[0] + caption_height)
    caption_top = ys[0] if style.caption_above else ys[-1] + caption_height - len(caption) * leading
    ys = [y + caption_height * style.caption_above for y in ys]
    cells = tuple(
        replace(c, box=(xs[c.column], ys[c.row], xs[c.column + c.column_span], ys[c.row + c.row_span]))
        for c in graph.cells
    )
    graph = replace(graph, size=size, cells=cells)
    shown = graph if marked else graph.unmarked()
    rules = [(*box, _INK) for box in _rules(shown, style, xs, ys)]
    drawing = _Drawing(style.typeface, size, list(_fills(shown, style, xs, ys)), rules)
    for cell in shown.cells:
        _write(cell, shown, style, drawing)
    for number, line in enumerate(caption):
        baseline = caption_top + number * leading + round(0.85 * style.size)
        drawing.runs.append((xs[0], baseline, "regular", style.size, _INK, line))
    if style.exact_colors:
        return _paint(drawing), graph
    return _compile(drawing, [*drawing.fills, *drawing.rules, *drawing.underlines], drawing.runs), graph


def _compile(drawing: _Drawing, boxes: list[Any], runs: list[Any]) -> Image.Image:
    job = _job(drawing.typeface, drawing.size, boxes=boxes, runs=runs)
    png = _compiler().compile(format="png", ppi=72, sys_inputs=job)
    assert isinstance(png, bytes)
    return Image.open(BytesIO(png)).convert("RGB")


def _paint(drawing: _Drawing) -> Image.Image:
    """The picture with every fill and ink exact, and only the coverage of glyphs' edges rounded.

    Rounding the colours instead would make files as small, but would wipe faint marks out.
    """
    black = _compile(drawing, [], [(*run[:4], _INK, run[5]) for run in drawing.runs])
    coverage = np.array(black.getchannel(0).point(_COVERAGE))
    # typst drops a box that is under half a pixel high.
    for left, top, right, bottom, _ in drawing.underlines:
        line = coverage[top : math.ceil(bottom), left:right]
        np.maximum(line, round(min(1, bottom - top) * (_COVERAGES - 1)), out=line)
    papers, paper = _color_map(drawing.size, "#fff", [*drawing.fills, *drawing.rules])
    inks, ink = _color_map(drawing.size, _INK, drawing.inks)
    shares = np.linspace(0, 1, _COVERAGES)[:, None]
    blends = papers[:, None, None] * (1 - shares) + inks[None, :, None] * shares
    colors = blends.round().astype(np.uint8).reshape(-1, 3)
    return Image.fromarray(colors.take((paper * len(inks) + ink) * _COVERAGES + coverage, axis=0))


def _color_map(size: tuple[int, int], ground: str, boxes: list[Any]) -> tuple[np.ndarray, np.ndarray]:
    """The colours of boxes laid over a ground, and which of them each pixel has."""
    numbers = {ground: 0}
    pixels = np.zeros(size[::-1], np.uint16)
    for left, top, right, bottom, color in boxes:
        pixels[top:bottom, left:right] = numbers.setdefault(color, len(numbers))
    return np.array(list(map(ImageColor.getrgb, numbers))), pixels


def _wrapped(text: str, width: int, style: Style) -> list[str]:
    lines: list[str] = []
    for word in text.split():
        if lines and _text_run(f"{lines[-1]} {word}", "regular", style).width <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def _job(typeface: str, size: tuple[int, int], **content: Any) -> dict[str, str]:
    job = {"typeface": typeface, "width": size[0], "height": size[1], "boxes": [], "runs": []}
    return {"job": json.dumps(job | content)}


@cache
def _fonts() -> typst.Fonts:
    # Found without importing matplotlib, which takes longer than ten tables.
    folders = [_package_folder("matplotlib") / "mpl-data/fonts/ttf", _package_folder("fontpkg_roboto")]
    return typst.Fonts(include_system_fonts=False, font_paths=[*folders])


def _package_folder(name: str) -> Path:
    package = find_spec(name)
    assert package and package.origin, f"{name} is not installed"
    return Path(package.origin).parent


@cache
def _compiler(measure: tuple[str, Face] | None = None) -> typst.Compiler:
    inputs = {}
    if measure:
        inputs = _job(measure[0], (1, 1), measure={"face": measure[1], "characters": list(_CHARACTERS)})
    source = Path(__file__).with_name("table.typ")
    return typst.Compiler(source, font_paths=_fonts(), ignore_system_fonts=True, sys_inputs=inputs)


@cache
def _advances(typeface: str, face: Face) -> dict[str, float]:
    widths = json.loads(_compiler((typeface, face)).query("<widths>", field="value", one=True))
    return dict(zip(_CHARACTERS, widths, strict=True))


def _text_run(words: str, face: Face, style: Style, scale: float = 1) -> _TextRun:
    advances = _advances(style.typeface, face)
    return _TextRun(
        words, face, style.size * scale, style.size * scale * sum(map(advances.__getitem__, words))
    )


def _text_runs(cell: Cell, face: Face, style: Style) -> list[_TextRun]:
    if style.small_spreads and "±" in cell.text:
        number, sign, spread = cell.text.partition("±")
        return [_text_run(number, face, style), _text_run(sign + spread, face, style, _SMALL)]
    return [_text_run(cell.text, face, style)] if cell.text else []


def _arrow_width(cell: Cell, style: Style) -> float:
    return (
        _text_run(_ARROW_GLYPHS[cell.arrow], "regular", style).width + _ARROW_GAP * style.size
        if cell.arrow
        else 0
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
    for cell in graph.cells:
        if cell.shade:
            yield (*cell.box, style.shades[cell.shade - 1])
        elif cell.highlight:
            yield (*cell.box, style.colors["highlight"][cell.highlight])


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


def _write(cell: Cell, graph: Docgraph, style: Style, drawing: _Drawing) -> None:
    """Add a cell's text, underline and arrow to the drawing."""
    section = cell.row in graph.sections
    face = style.bold if cell.bold else "italic" if section else "regular"
    text = _text_runs(cell, style.weights[cell.weight - 1] if cell.weight else face, style)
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
    if cell.color:
        drawing.inks.append((*cell.box, ink))
    if cell.underline:
        line, thickness = baseline + round(0.13 * style.size), style.underline or 1 + (style.size >= 28)
        drawing.underlines.append((round(x), line, round(x + text_width), line + thickness, ink))
    for run in text:
        drawing.runs.append((x, baseline, run.face, run.size, ink, run.words))
        x += run.width
    if cell.arrow:
        drawing.runs.append(
            (x + _ARROW_GAP * style.size, baseline, "regular", style.size, ink, _ARROW_GLYPHS[cell.arrow])
        )
