"""A table written as text, with its markups in braces."""

import re

from .docgraph import Cell, Docgraph
from .markups import GRADES, MARKUP_KINDS

_LEGEND = (
    "Here is a table as text, one row a line, with | between cells. Notes in {braces} say how the cell "
    "before them is printed (highlight, underline, bold, coloured text, arrow) and are not part of its "
    "value. A merged cell is written once, and {merged} stands for its other positions."
)
_GRADES_LEGEND = "A shade or a weight is a step of background or of type, and 1 is the lightest."
_BAR = re.compile(r"(?<!\\)\|")
_SPAN = re.compile(r"spans (\d{1,6}) (row|column)s(?=[^{]*\}$)")


def table_as_text(graph: Docgraph) -> str:
    legend = [_LEGEND, f"Columns of row labels, on the left: {graph.label_columns}."]
    if any(getattr(cell, grade) for cell in graph.cells for grade in GRADES):
        legend.append(_GRADES_LEGEND)
    caption = [f"Caption: {graph.caption}"] if graph.caption else []
    return "\n".join([" ".join(legend), "", *table_lines(graph), *caption])


def table_lines(graph: Docgraph) -> list[str]:
    lines = [
        "| " + " | ".join(_cell_text(graph, row, column) for column in range(graph.column_count)) + " |"
        for row in range(graph.row_count)
    ]
    if graph.header_rows:
        lines.insert(graph.header_rows, "|" + " --- |" * graph.column_count)
    return lines


def _cell_text(graph: Docgraph, row: int, column: int) -> str:
    cell = graph.at(row, column)
    if (cell.row, cell.column) != (row, column):
        return "{merged}"
    text = " ".join(cell.text.split()).replace("|", "\\|")
    notes = _notes(cell)
    return f"{text} {{{', '.join(notes)}}}".lstrip() if notes else text


def _notes(cell: Cell) -> list[str]:
    notes = {
        kind.note.format(getattr(cell, name)): getattr(cell, name) for name, kind in MARKUP_KINDS.items()
    }
    notes |= {f"{grade} {getattr(cell, grade)}": getattr(cell, grade) for grade in GRADES}
    notes |= {
        f"spans {cell.row_span} rows": cell.row_span > 1,
        f"spans {cell.column_span} columns": cell.column_span > 1,
    }
    return [note for note, applies in notes.items() if applies]


def table_from_lines(lines: list[str], label_columns: int, caption: str = "") -> Docgraph:
    """The table that `table_lines` wrote, without its markups or boxes."""
    grid = [[text.strip() for text in _BAR.split(line)[1:-1]] for line in lines]
    header_rows = next((row for row, texts in enumerate(grid) if set(texts) == {"---"}), 0)
    if header_rows:
        del grid[header_rows]
    cells = []
    for row, texts in enumerate(grid):
        for column, text in enumerate(texts):
            if text != "{merged}":
                spans = {noun: int(count) for count, noun in _SPAN.findall(text)}
                text = (text.rpartition("{")[0].rstrip() if spans else text).replace("\\|", "|")
                cells.append(Cell(row, column, spans.get("row", 1), spans.get("column", 1), text))
    return Docgraph((0, 0), header_rows, label_columns, tuple(cells), caption)
