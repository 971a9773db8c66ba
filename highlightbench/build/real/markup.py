"""A cell's markups, from its fonts, colours, rules and fills, and the doubts that the eye would have."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from ...table import Cell
from ...table.colors import color_name, is_easily_named
from ...table.values import is_missing, plain_number
from .grid import COLOR_NAME, SPELLING, TEXT, DraftCell, Grid
from .left_out import UnusableTable
from .page import RGB, Glyph, Page, Shape

_ARROWS = {"↑": "up", "↓": "down"}
_ARROW_LIKE = re.compile("[→←⇑⇓↗↘▲▼△▽▴▾⬆⬇➚➘↕⇈⇊]")
_WITH_DEVIATION = re.compile(r"[-−]?[\d.]+%?\([±+−↑↓-]?[\d.]+%?\)")
_THICKEST_RULE = 2.5
# Differences from white or black, out of 255, under which a colour is not there, and is hard to see.
_NO_FILL, _FAINT_FILL = 3, 12
_BLACK_TEXT, _NEAR_BLACK_TEXT = 25, 90
_BROWN = 200
_LEGIBLE_CONTRAST = 45


def read_fills(page: Page, drafts: Sequence[DraftCell]) -> None:
    """Sets each cell's background, and takes away the glyphs that cannot be seen on it."""
    shapes = [*page.rules, *(shape for cell in page.cells for shape in cell.shapes)]
    fills = sorted(filter(_is_fill, shapes), key=lambda shape: shape.order)
    left, top, right, bottom = np.array([fill.rect for fill in fills]).reshape(-1, 4).T

    def uppermost(x: float, y: float) -> Shape | None:
        if not fills:
            return None
        found = np.flatnonzero((left <= x) & (x <= right) & (top <= y) & (y <= bottom))
        return fills[found[-1]] if len(found) else None

    for draft in drafts:
        under = {glyph: uppermost(*glyph.ink.centre) for glyph in draft.glyphs}
        for glyph in draft.glyphs:
            x, margin = glyph.ink.centre[0], glyph.ink.height / 5
            over = (uppermost(x, glyph.ink.top + margin), uppermost(x, glyph.ink.bottom - margin))
            if any(fill and fill.order > glyph.order for fill in over):
                raise UnusableTable("a background is painted over some of its text")
        contrasts = {glyph: _contrast(glyph.rgb, fill) for glyph, fill in under.items()}
        draft.glyphs = [glyph for glyph in draft.glyphs if contrasts[glyph] > _NO_FILL]
        if any(contrasts[glyph] < _LEGIBLE_CONTRAST for glyph in draft.glyphs):
            draft.doubts[TEXT] = "its text is too faint on its background"
        behind = [under[glyph] for glyph in draft.glyphs] or [uppermost(*draft.rect.centre)]
        colors = [fill.rgb if fill and 255 - min(fill.rgb) > _NO_FILL else None for fill in behind]
        draft.fill = max(colors, key=colors.count)
        if len(set(colors)) > 1:
            draft.doubts["highlight"] = "only part of the cell has a background"
        elif len({shape.rgb for shape in draft.shapes if _is_fill(shape)}) > 1:
            draft.doubts[COLOR_NAME] = "it has one background on another"


def _is_fill(shape: Shape) -> bool:
    return (
        shape.plain
        and shape.rect.height > _THICKEST_RULE
        and (shape.rect.width > 1.5 or shape.rgb != (0, 0, 0))
    )


def _contrast(rgb: RGB, fill: Shape | None) -> int:
    return max(abs(ink - paper) for ink, paper in zip(rgb, fill.rgb if fill else (255,) * 3, strict=True))


def clear_decoration(grid: Grid, header_rows: int, data_rows: Sequence[int], label_columns: int) -> bool:
    """Takes away backgrounds that single nothing out, as a header's tint. Returns whether it is striped."""
    header = grid.texts(range(header_rows), range(label_columns, grid.width))
    body = grid.texts(data_rows, range(label_columns, grid.width))
    _clear_tint(grid, grid.texts(data_rows), range(grid.height))
    if {draft.fill for draft in header} != {
        draft.fill for draft in body
    }:  # Else its columns are highlighted.
        _clear_tint(grid, header, range(header_rows))
    by_column = {(draft.columns.start, draft.fill) for draft in body}
    if all(draft.fill for draft in body) and len(by_column) <= grid.width - label_columns:
        for draft in body:
            draft.doubts["highlight"] = "every column has a background"
    fills = [_row_fill(grid, row, label_columns) for row in data_rows]
    colors = sorted(set(fills), key=fills.count, reverse=True)[:2]
    shaded = [fill for fill in fills if fill in colors and fill]
    changes = sum(above != below for above, below in pairwise(fills))
    if len(shaded) >= 2 and changes >= 0.7 * (len(fills) - 1) and len(shaded) >= len(fills) // 2 - 1:
        # With few rows, stripes cannot be told from each second row being the authors' method.
        for draft in _clear(grid, range(header_rows, grid.height), set(colors)):
            if len(shaded) < 4 or changes < len(fills) - 1:
                draft.doubts["highlight"] = "its background may be a stripe"
        return True
    if changes >= 2 and len(shaded) >= 0.4 * len(fills):
        for draft in grid.block(data_rows, range(grid.width)):
            if draft.fill in shaded:
                draft.doubts["highlight"] = "its background may only set groups of rows apart"
    return False


def _clear_tint(grid: Grid, drafts: list[DraftCell], rows: range) -> None:
    if len(fills := {draft.fill for draft in drafts}) == 1:
        _clear(grid, rows, fills)


def _row_fill(grid: Grid, row: int, label_columns: int) -> RGB | None:
    """The background of most of a row, if its label has it too."""
    fills = [draft.fill for draft in grid.block([row], range(label_columns - 1, grid.width))]
    return fills[0] if fills.count(fills[0]) > 0.7 * len(fills) else None


def _clear(grid: Grid, rows: range, colors: set[RGB | None]) -> list[DraftCell]:
    cleared = [draft for draft in grid.block(rows, range(grid.width)) if draft.fill and draft.fill in colors]
    for draft in cleared:
        draft.fill = None
    return cleared


def marked_cell(draft: DraftCell) -> Cell:
    """The draft as a cell with its markups, and no box yet. Adds to the draft's doubts."""
    glyphs = _deciding_glyphs(draft)
    underlines = [shape for shape in draft.shapes if any(_underlines(shape, glyph) for glyph in draft.glyphs)]
    _doubt_drawings(draft, underlines)
    bold = _on_all(draft, glyphs, "bold", lambda glyph: glyph.bold)
    underline = _on_all(
        draft, glyphs, "underline", lambda g: any(_underlines(shape, g) for shape in underlines)
    )
    if bold and not any(glyph.character.isalnum() and "Mono" not in glyph.font for glyph in glyphs):
        draft.doubts["bold"] = "bold cannot be seen on a symbol or in typewriter type"
    text, arrow = _split_arrow(draft)
    position = (draft.rows.start, draft.columns.start, len(draft.rows), len(draft.columns))
    highlight, color = _highlight(draft), _text_color(draft, glyphs)
    return Cell(
        *position, text, bold=bold, underline=underline, highlight=highlight, color=color, arrow=arrow
    )


def _deciding_glyphs(draft: DraftCell) -> list[Glyph]:
    """The glyphs whose look is the cell's: of `84.6 ± 0.2` the value's digits, of a label its words."""
    characters = "".join(glyph.character for glyph in draft.glyphs)
    if plain_number(re.sub("[↑↓]", "", draft.text)) is not None:
        characters = characters.partition("±")[0]
    elif _WITH_DEVIATION.fullmatch(characters):
        characters = characters.partition("(")[0]
    else:
        characters = re.sub(r"(?<=.)\[\d+\]", lambda citation: " " * len(citation[0]), characters)
    words = [glyph for glyph, character in zip(draft.glyphs, characters, strict=False) if character.isalnum()]
    return words or draft.glyphs


def _on_all(draft: DraftCell, glyphs: list[Glyph], markup: str, has: Callable[[Glyph], bool]) -> bool:
    """Whether most deciding glyphs have a markup. A doubt, if they disagree or only the others have it."""
    count = sum(map(has, glyphs))
    if count < len(glyphs) and any(map(has, draft.glyphs)):
        draft.doubts[markup] = f"only part of the cell has the markup `{markup}`"
    return count * 2 > len(glyphs)


def _underlines(shape: Shape, glyph: Glyph) -> bool:
    rect = shape.rect
    drop = (rect.centre[1] - glyph.baseline) / glyph.size
    level = rect.height <= min(_THICKEST_RULE, rect.width) and not glyph.turned
    return level and 0 < drop < 0.75 and rect.left <= glyph.ink.centre[0] <= rect.right


def _doubt_drawings(draft: DraftCell, underlines: list[Shape]) -> None:
    """Boxes, fractions, strokes and drawings change what a cell says in ways that no docgraph holds."""
    for shape in draft.shapes:
        rect = shape.rect
        column_rule = rect.width <= _THICKEST_RULE and rect.height > 0.9 * _line_height(draft)
        near_underline = any(abs(line.rect.top - rect.top) < 0.1 for line in underlines)
        if not (shape.plain and (_is_fill(shape) or column_rule or near_underline)):
            draft.doubts |= dict.fromkeys([TEXT, "underline"], "it holds a line or a drawing")
    for line in underlines:
        below = [glyph for glyph in draft.glyphs if 0 < glyph.ink.top - line.rect.top < 0.35 * glyph.size]
        if any(line.rect.left < glyph.ink.centre[0] < line.rect.right for glyph in below):
            draft.doubts |= dict.fromkeys([TEXT, "underline"], "it holds a fraction")


def _line_height(draft: DraftCell) -> float:
    return max((glyph.size for glyph in draft.glyphs), default=0)


def _highlight(draft: DraftCell) -> str | None:
    if not draft.fill:
        return None
    if 255 - min(draft.fill) < _FAINT_FILL:
        draft.doubts["highlight"] = "its background is too faint to be sure of"
    if not _has_one_name(draft.fill):
        draft.doubts[COLOR_NAME] = "its background's colour has no one name"
    return color_name(draft.fill)


def _text_color(draft: DraftCell, glyphs: list[Glyph]) -> str | None:
    if not _on_all(draft, glyphs, "color", lambda glyph: max(glyph.rgb) > _BLACK_TEXT):
        return None
    colors = [glyph.rgb for glyph in glyphs]
    rgb = max(colors, key=colors.count)
    if min(rgb) > 255 - _FAINT_FILL:
        draft.doubts["color"] = "its text is white"
        return None
    if max(rgb) < _NEAR_BLACK_TEXT or not any(glyph.character.isalnum() for glyph in glyphs):
        draft.doubts["color"] = "its text is nearly black, or too thin to show a colour"
    if not _has_one_name(rgb) or len(set(colors)) > 1:
        draft.doubts[COLOR_NAME] = "its text's colour has no one name"
    return color_name(rgb)


def _has_one_name(rgb: RGB) -> bool:
    """Hue alone would call brown orange, olive yellow, and near-black anything."""
    darkest = _BROWN if color_name(rgb) in ("orange", "yellow") else _NEAR_BLACK_TEXT
    return is_easily_named(rgb) and max(rgb) >= darkest


def _split_arrow(draft: DraftCell) -> tuple[str, str | None]:
    directions = {_ARROWS[character] for character in draft.text if character in _ARROWS}
    text = " ".join(re.sub(r"\( ?[↑↓]+ ?\)|[↑↓]", " ", draft.text).split())
    text = re.sub(r"(?<=\() | (?=[),])", "", text) if directions else text
    if len(directions) > 1 or _ARROW_LIKE.search(text):
        draft.doubts["arrow"] = "it has arrows both ways, or a shape that may be an arrow"
    if directions and re.search(r"[,/]\)|\([,/]", text):
        draft.doubts[SPELLING] = "it has no one spelling without its arrow"
    if directions and is_missing(text):
        draft.doubts[TEXT] = "it holds an arrow and no value"
    return text, directions.pop() if len(directions) == 1 else None
