"""A grid's header, labels, sections and data, and the cells whose part in it the eye could mistake."""

import re
from dataclasses import dataclass
from itertools import pairwise

from ...table import MARKUPS, Docgraph
from .grid import TEXT, Grid
from .header import count_header_rows, join_header
from .labels import is_straddled, join_labels
from .left_out import UnusableTable


@dataclass(frozen=True)
class Layout:
    grid: Grid
    header_rows: int
    label_columns: int
    data_rows: list[int]

    @property
    def data_columns(self) -> range:
        return range(self.label_columns, self.grid.width)

    def has_own_label(self, row: int) -> bool:
        return any(len(draft.rows) == 1 for draft in self.grid.texts([row], range(self.label_columns)))


def lay_out(grid: Grid) -> Layout:
    _join_split_values(grid)
    grid = grid.without_spacers()
    if grid.height < 3 or grid.width < 2:
        raise UnusableTable("it has fewer than three rows or two columns")
    if sum(draft.numeric for draft in grid.texts(range(1, grid.height), range(1, grid.width))) < 2:
        raise UnusableTable("it holds few numbers")
    header_rows = count_header_rows(grid)
    sections = [row for row in range(header_rows, grid.height) if _is_section(grid, row, header_rows)]
    data_rows = [row for row in range(header_rows, grid.height) if row not in sections]
    if len(data_rows) < 2:
        raise UnusableTable("it has fewer than two rows of data")
    for row in sections:
        if not grid.join(range(row, row + 1), range(grid.width)):
            raise UnusableTable("a heading stands beside a group's label")
    layout = Layout(grid, header_rows, join_labels(grid, data_rows), data_rows)
    join_header(grid, header_rows, layout.label_columns)
    _check_body(layout)
    return layout


def _join_split_values(grid: Grid) -> None:
    """Authors align `84.6 ± 0.2` by giving each part a column."""
    for column in reversed(range(1, grid.width - 1)):
        pairs = [(grid.at(row, column), grid.at(row, column + 1)) for row in range(grid.height)]
        filled = [(left, right) for left, right in pairs if left is not right and right.filled]
        if filled and all(
            re.search(r"±$|\d\.$", left.text) or right.text[0] == "±" for left, right in filled
        ):
            for left, right in pairs:
                columns = range(left.columns.start, right.columns.stop)
                grid.join(left.rows, columns, "" if left.text.endswith(".") else " ")


def _is_section(grid: Grid, row: int, header_rows: int) -> bool:
    heading, *others = grid.texts([row])
    if others or len(heading.rows) > 1 or heading.numeric:
        return False
    styled = heading.fill or re.search("Bold|Medi|Ital|Caps", heading.glyphs[0].font)
    apart = row == header_rows or grid.rule_above(row, heading.columns.start) or grid.rule_follows(row)
    if not (len(heading.columns) > 1 or styled or apart):
        raise UnusableTable(
            f"“{heading.text}” may be a heading, a row with no values, or a label's second line"
        )
    return True


def _check_body(layout: Layout) -> None:
    grid, rows, columns = layout.grid, layout.data_rows, layout.data_columns
    of_numbers = [
        c for c in columns if 2 * sum(draft.numeric for draft in grid.texts(rows, [c])) >= len(rows)
    ]
    header = [grid.at(layout.header_rows - 1, column).text for column in columns]
    if 3 * sum(draft.numeric for draft in grid.texts(rows, columns)) < len(grid.texts(rows, columns)):
        raise UnusableTable("it holds few numbers")
    if is_straddled(grid, rows, layout.label_columns):
        raise UnusableTable("a cell lies across both labels and data")
    for row in rows:
        values = grid.texts([row], of_numbers)
        varied = len({draft.text for draft in values}) > 1 or any(len(draft.columns) > 1 for draft in values)
        if (varied and all(draft.wordy for draft in values)) or header == [
            grid.at(row, c).text for c in columns
        ]:
            raise UnusableTable("it has a second header in its body")
        if not grid.texts([row], columns):
            raise UnusableTable("a row has labels and nothing else, and is no section's heading")
    if 3 * sum(not layout.has_own_label(row) for row in rows) > len(rows):
        raise UnusableTable("many of its rows have no label of their own")
    if not all(grid.texts(range(layout.header_rows), [column]) for column in of_numbers):
        raise UnusableTable("a column of numbers has no header")
    for column in range(min(of_numbers, default=grid.width), max(of_numbers, default=0)):
        names = {draft.text for draft in grid.texts(rows, [column]) if draft.wordy}
        if len(names) == len(rows) and grid.at(layout.header_rows - 1, column).text in (
            "",
            grid.at(0, 0).text,
        ):
            raise UnusableTable("it is two tables side by side")


def doubt_roles(layout: Layout, graph: Docgraph) -> None:
    grid, rows = layout.grid, layout.data_rows

    def doubt(rows: list[int], columns: range, aspects: list[str], reason: str) -> None:
        for cell in graph.block(rows, columns):
            marks = [markup for markup in MARKUPS if getattr(cell, markup)]
            grid.at(cell.row, cell.column).doubts |= dict.fromkeys(aspects + marks, reason)

    for column in layout.data_columns:  # As a model's backbone, right after its name.
        drafts = grid.texts(rows, [column])
        if 2 * sum(draft.wordy for draft in drafts) < len(drafts):
            break
        doubt(rows, range(column, column + 1), [TEXT], "it may be a label or a data cell")
    for column in layout.data_columns:
        headers = graph.header_cells(column)
        if not headers or headers[-1].column_span > 1:
            doubt(rows, range(column, column + 1), [TEXT], "its column has no header of its own")
    unnamed = [row for row in rows if not layout.has_own_label(row)]
    doubt(unnamed, layout.data_columns, [TEXT], "its row has no label of its own")
    first_rule = next(
        (row for row in range(layout.header_rows, grid.height) if grid.rule_follows(row - 1)), 0
    )
    if first_rule <= layout.header_rows + 2:
        above = [row for row in rows if row < first_rule]
        doubt(above, range(grid.width), [TEXT], "its row lies above the header's rule, and may be a header")
    for draft in grid.texts(rows, range(layout.label_columns)):
        if draft.text.count("(") > draft.text.count(")") or re.search(r"\w[,-]$", draft.text):
            near = [row for row in rows if abs(row - draft.rows.start) <= 1]
            doubt(near, draft.columns, [TEXT], "a label may run on over several rows")
    if graph.sections_in_labels:
        unheaded = [row for row in rows if graph.section_of(row) is None]
        doubt(
            unheaded, range(layout.label_columns), [TEXT], "its row lies above every section, and may repeat"
        )
    _doubt_sections(layout, graph)


def _doubt_sections(layout: Layout, graph: Docgraph) -> None:
    """A heading may or may not reach past a rule, or over the headings that follow it at once."""
    grid = layout.grid
    ruled_throughout = all(grid.ruled_above(row) for row in layout.data_rows)
    for start, stop in pairwise([*graph.sections, grid.height]):
        if not ruled_throughout and any(grid.ruled_above(row) for row in range(start + 2, stop)):
            grid.at(start, 0).doubts[TEXT] = "it is unclear which rows a heading stands for"
        if stop == start + 1 < grid.height:
            for row in graph.sections:
                grid.at(row, 0).doubts[TEXT] = "its headings have several levels"
