"""A docgraph as text for a terminal, as CSV, and as a web page. A cell's text stays text in each."""

import csv
import html
import io
import textwrap

from .docgraph import Cell, Docgraph
from .markups import GRADES

_ARROW_SIGNS = {None: "", "up": " ↑", "down": " ↓"}
_DOUBT = " (?)"
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "＝", "＋", "－", "＠")
_STYLE = (
    "table{border-collapse:collapse;font-family:sans-serif}td,th{border:1px solid #ccc;padding:.2em .6em}"
)


def to_text(graph: Docgraph) -> str:
    """Aligned columns, with `**bold**`, `__underline__`, `[highlight colour]`, `{text colour}` and arrows.

    The caption comes first. `^` leads a footnote mark, and `(?)` follows a text that is in doubt.
    """
    grid = [[_marked_text(cell) if cell else "" for cell in row] for row in _grid(graph)]
    # A section's heading runs across the table, so it widens no column.
    sized = [row for index, row in enumerate(grid) if index not in graph.sections]
    widths = [max((len(row[column]) for row in sized), default=0) for column in range(graph.column_count)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in grid]
    if graph.header_rows:
        lines.insert(graph.header_rows, "  ".join("-" * width for width in widths))
    return "\n".join(
        [*textwrap.wrap(graph.caption, max(80, *map(len, lines))), *[""] * bool(graph.caption), *lines]
    )


def to_csv(graph: Docgraph) -> str:
    """The texts, arrows and doubts, but no footnote marks. A merged cell's text is in its first position."""
    file = io.StringIO()
    csv.writer(file).writerows([_inert(cell) if cell else "" for cell in row] for row in _grid(graph))
    return file.getvalue()


def to_html(graph: Docgraph) -> str:
    """A page that shows the table with its spans and markups."""
    steps = {name: max(getattr(cell, name) for cell in graph.cells) for name in GRADES}
    rows = [
        "<tr>" + "".join(_html_cell(cell, index < graph.header_rows, steps) for cell in row if cell) + "</tr>"
        for index, row in enumerate(_grid(graph))
    ]
    head = ["<!doctype html>", '<meta charset="utf-8">', "<title>Table</title>", f"<style>{_STYLE}</style>"]
    caption = [f"<caption>{html.escape(graph.caption)}</caption>"] * bool(graph.caption)
    return "\n".join([*head, "<table>", *caption, *rows, "</table>", ""])


def _grid(graph: Docgraph) -> list[list[Cell | None]]:
    """Each cell at its first position, and None where a merged cell continues."""
    cells = (
        [graph.at(row, column) for column in range(graph.column_count)] for row in range(graph.row_count)
    )
    return [
        [cell if (cell.row, cell.column) == (row, column) else None for column, cell in enumerate(line)]
        for row, line in enumerate(cells)
    ]


def _marked_text(cell: Cell) -> str:
    text = f"__{cell.text}__" if cell.underline else cell.text
    text = (f"**{text}**" if cell.bold else text) + f"^{cell.note}" * bool(cell.note)
    text += _DOUBT * cell.doubtful + _ARROW_SIGNS[cell.arrow] + f" <weight {cell.weight}>" * bool(cell.weight)
    text += f" {{{cell.color}}}" if cell.color else ""
    fill = " ".join(str(part) for part in (cell.highlight, cell.shade) if part)
    return (text + f" [{fill}]" * bool(fill)).strip()


def _inert(cell: Cell) -> str:
    """Spreadsheets run a field such as `=1+1` or `+ dropout` as a formula, unless an apostrophe leads it."""
    text = (cell.text + _DOUBT * cell.doubtful + _ARROW_SIGNS[cell.arrow]).strip()
    is_harmless = text == "-" or (cell.number is not None and text == cell.text and "±" not in text)
    return f"'{text}" if text.startswith(_FORMULA_STARTS) and not is_harmless else text


def _html_cell(cell: Cell, is_header: bool, steps: dict[str, int]) -> str:
    """`steps` has the table's highest shade and weight."""
    strength = 5 + 55 * cell.shade // steps["shade"] if cell.shade else 35
    weight = 300 + 600 * (cell.weight - 1) // max(steps["weight"] - 1, 1)
    styles = {
        "font-weight": weight if cell.weight else "bold" if cell.bold else is_header and "normal",
        "text-decoration": cell.underline and "underline",
        "color": cell.color,
        "background": cell.highlight and f"color-mix(in srgb, {cell.highlight} {strength}%, white)",
    }
    attributes = {
        "rowspan": cell.row_span > 1 and cell.row_span,
        "colspan": cell.column_span > 1 and cell.column_span,
        "style": ";".join(f"{name}:{value}" for name, value in styles.items() if value),
        "title": ", ".join(f"{name} {getattr(cell, name)}" for name in steps if getattr(cell, name)),
    }
    tag = "th" if is_header else "td"
    opening = tag + "".join(f' {name}="{value}"' for name, value in attributes.items() if value)
    note = f"<sup>{html.escape(cell.note)}</sup>" * bool(cell.note)
    return (
        f"<{opening}>{html.escape(cell.text)}{note}{_DOUBT * cell.doubtful}{_ARROW_SIGNS[cell.arrow]}</{tag}>"
    )
