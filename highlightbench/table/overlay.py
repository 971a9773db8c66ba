"""Pictures of a docgraph on its image, to check a reading or to show the cells that an answer used."""

from collections.abc import Iterable

from PIL import Image, ImageDraw, ImageFont

from .docgraph import Box, Cell, Docgraph

_HEADER, _LABEL, _DATA, _MARKED = "#7b3fbf", "#0a8a6a", "#4d8fd6", "#d81b1b"
_FADE = 0.6


def draw_docgraph(image: Image.Image, graph: Docgraph) -> Image.Image:
    """Outlines of headers (purple), labels (green) and data (blue), with a red tag that names each markup.

    A tag holds B for bold, U for underline, H: and C: with the colour of a highlight and of text, the
    arrow's direction, S and W with the step of a shade and a weight, ^ with a footnote mark, and ? for doubt.
    """
    picture = image.convert("RGB")
    draw = ImageDraw.Draw(picture)
    boxes = {cell: _box_on(picture, graph, cell) for cell in graph.cells}
    heights = sorted(bottom - top for _, top, _, bottom in boxes.values())
    font = ImageFont.load_default(max(8, 0.3 * heights[len(heights) // 2]))
    for cell, box in boxes.items():
        is_label = cell.column < graph.label_columns or cell.row in graph.sections
        draw.rectangle(
            box, outline=_HEADER if cell.row < graph.header_rows else _LABEL if is_label else _DATA
        )
    for cell, (left, top, _, _) in boxes.items():
        if tag := _tag(cell):
            draw.rectangle(draw.textbbox((left + 1, top + 1), tag, font, "lt"), fill="white")
            draw.text((left + 1, top + 1), tag, _MARKED, font, "lt")
    return picture


def draw_cells(image: Image.Image, graph: Docgraph, cells: Iterable[Cell]) -> Image.Image:
    """The image faded, but for these cells of its docgraph, which are framed in red."""
    image = image.convert("RGB")
    picture = Image.blend(image, Image.new("RGB", image.size, "white"), _FADE)
    boxes = [_box_on(image, graph, cell) for cell in cells]
    for box in boxes:
        picture.paste(image.crop(box), box)
    draw = ImageDraw.Draw(picture)
    for box in boxes:
        draw.rectangle(box, outline=_MARKED, width=max(2, max(image.size) // 500))
    return picture


def _box_on(image: Image.Image, graph: Docgraph, cell: Cell) -> Box:
    """The cell's box on an image that may be a scaled copy of the one that was read."""
    across, down = image.width / max(graph.size[0], 1), image.height / max(graph.size[1], 1)
    left, top, right, bottom = cell.box
    return round(left * across), round(top * down), round(right * across), round(bottom * down)


def _tag(cell: Cell) -> str:
    parts = (
        cell.bold and "B",
        cell.underline and "U",
        cell.highlight and f"H:{cell.highlight}",
        cell.color and f"C:{cell.color}",
        cell.arrow,
        cell.shade and f"S{cell.shade}",
        cell.weight and f"W{cell.weight}",
        cell.note and f"^{cell.note}",
        cell.doubtful and "?",
    )
    return " ".join(part for part in parts if part)
