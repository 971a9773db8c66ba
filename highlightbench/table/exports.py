"""A docgraph as text for a terminal, as CSV, and as a web page. A cell's text stays text in each."""

import csv
import html
import io

from .docgraph import Cell, Docgraph

_ARROW_SIGNS = {None: "", "up": " ↑", "down": " ↓"}
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "＝", "＋", "－", "＠")
_STYLE = (
    "table{border-collapse:collapse;font-family:sans-serif}td,th{border:1px solid #ccc;padding:.2em .6em}"
)


def to_text(graph: Docgraph) -> str:
    """Aligned columns, with `**bold**`, `__underline__`, `[highlight colour]`, `{text colour}` and arrows."""
    grid = [[_marked_text(cell) if cell else "" for cell in row] for row in _grid(graph)]
    # A section's heading runs across the table, so it widens no column.
    sized = [row for index, row in enumerate(grid) if index not in graph.sections]
    widths = [max((len(row[column]) for row in sized), default=0) for column in range(graph.column_count)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in grid]
    if graph.header_rows:
        lines.insert(graph.header_rows, "  ".join("-" * width for width in widths))
    return "\n".join(lines)


def to_csv(graph: Docgraph) -> str:
    """The texts and arrows. A merged cell's text is in its first position."""
    file = io.StringIO()
    csv.writer(file).writerows([_inert(cell) if cell else "" for cell in row] for row in _grid(graph))
    return file.getvalue()


def to_html(graph: Docgraph) -> str:
    """A page that shows the table with its spans and markups."""
    rows = [
        "<tr>" + "".join(_html_cell(cell, index < graph.header_rows) for cell in row if cell) + "</tr>"
        for index, row in enumerate(_grid(graph))
    ]
    head = ["<!doctype html>", '<meta charset="utf-8">', "<title>Table</title>", f"<style>{_STYLE}</style>"]
    return "\n".join([*head, "<table>", *rows, "</table>", ""])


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
    text = (f"**{text}**" if cell.bold else text) + _ARROW_SIGNS[cell.arrow]
    text += f" {{{cell.color}}}" if cell.color else ""
    return (text + (f" [{cell.highlight}]" if cell.highlight else "")).strip()


def _inert(cell: Cell) -> str:
    """Spreadsheets run a field such as `=1+1` or `+ dropout` as a formula, unless an apostrophe leads it."""
    text = (cell.text + _ARROW_SIGNS[cell.arrow]).strip()
    is_harmless = text == "-" or (cell.number is not None and not cell.arrow and "±" not in text)
    return f"'{text}" if text.startswith(_FORMULA_STARTS) and not is_harmless else text


def _html_cell(cell: Cell, is_header: bool) -> str:
    styles = {
        "font-weight": "bold" if cell.bold else is_header and "normal",
        "text-decoration": cell.underline and "underline",
        "color": cell.color,
        "background": cell.highlight and f"color-mix(in srgb, {cell.highlight} 35%, white)",
    }
    attributes = {
        "rowspan": cell.row_span > 1 and cell.row_span,
        "colspan": cell.column_span > 1 and cell.column_span,
        "style": ";".join(f"{name}:{value}" for name, value in styles.items() if value),
    }
    tag = "th" if is_header else "td"
    opening = tag + "".join(f' {name}="{value}"' for name, value in attributes.items() if value)
    return f"<{opening}>{html.escape(cell.text + _ARROW_SIGNS[cell.arrow])}</{tag}>"
