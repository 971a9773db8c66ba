"""Which rows are headers and sections, which columns are labels, and which cells authors mean as one."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import groupby, pairwise

from ...scoring import normalise
from ...table import MARKUPS, Cell
from ...table.values import leading_number
from .grid import SPELLING, TEXT, Grid, Slot
from .left_out import UnusableTable

MAX_HEADER_ROWS = 5
MAX_LABEL_COLUMNS = 4


@dataclass(frozen=True)
class Layout:
    grid: Grid
    header_rows: int
    label_columns: int
    data_rows: list[int]


def lay_out(grid: Grid) -> Layout:
    _join_split_values(grid)
    grid = grid.without_spacers()
    if grid.height < 3 or grid.width < 2:
        raise UnusableTable("it has fewer than three rows or two columns")
    header_rows = _count_header_rows(grid)
    sections = [row for row in range(header_rows, grid.height) if _is_section(grid, row, header_rows)]
    data_rows = [row for row in range(header_rows, grid.height) if row not in sections]
    if len(data_rows) < 2:
        raise UnusableTable("it has fewer than two rows of data")
    for row in sections:
        if not grid.join(range(row, row + 1), range(grid.width)):
            raise UnusableTable("a heading stands beside a group's label")
    runs = _runs(data_rows)
    label_columns = _join_labels(grid, runs)
    _join_header(grid, header_rows, label_columns)
    _check_body(grid, header_rows, data_rows, label_columns)
    return Layout(grid, header_rows, label_columns, data_rows)


def doubt_descriptions(layout: Layout, cells: list[Cell]) -> None:
    """Columns of words right after the labels, as a model's backbone, may be taken for labels or for data."""
    grid = layout.grid
    for column in range(layout.label_columns, grid.width):
        slots = grid.texts(layout.data_rows, [column])
        if 2 * sum(slot.wordy for slot in slots) < len(slots):
            return
        for cell in cells:
            if cell.column == column and cell.row >= layout.header_rows:
                marks = [markup for markup in MARKUPS if getattr(cell, markup)]
                grid.at(cell.row, column).doubts |= dict.fromkeys(marks, "it may be a label or a data cell")


def _join_split_values(grid: Grid) -> None:
    """Authors align `84.6 ± 0.2` by giving each part a column."""
    for column in reversed(range(1, grid.width - 1)):
        pairs = [(grid.at(row, column), grid.at(row, column + 1)) for row in range(grid.height)]
        pairs = [(left, right) for left, right in pairs if left is not right and right.filled]
        if pairs and all(re.search(r"[±.]$", left.text) or right.text[0] == "±" for left, right in pairs):
            for row in range(grid.height):
                left, right = grid.at(row, column), grid.at(row, column + 1)
                columns = range(left.columns.start, right.columns.stop)
                grid.join(left.rows, columns, "" if left.text.endswith(".") else " ")


def _share_of_numbers(grid: Grid, row: int) -> float:
    own = [slot for slot in grid.texts([row], range(1, grid.width)) if slot.rows.start == row]
    return sum(slot.numeric for slot in own) / len(own) if own else 0


def _count_header_rows(grid: Grid) -> int:
    """The header goes on while it subdivides a heading or holds only words, and ends at a rule."""
    has_numbers = any(_share_of_numbers(grid, row) for row in range(2, grid.height))
    count = 1
    while count < grid.height:
        above, row = grid.texts([count - 1]), grid.texts([count])
        crossed = any(slot.rows.start < count for slot in row)
        subdivided = any(
            len(grid.texts([count], slot.columns)) > 1
            for slot in above
            if slot.columns.stop > 2 and slot.wordy
        ) and (not grid.ruled_above(count) or _is_set_apart(grid, count))
        only_words = len(row) > 1 and has_numbers and all(slot.wordy for slot in row)
        second_line = (
            not grid.ruled_above(count) and _rule_follows(grid, count) and not grid.at(count, 0).filled
        )
        unruled_words = only_words and (not grid.ruled_above(count) or _is_set_apart(grid, count))
        if not (crossed or subdivided or unruled_words or second_line or _is_unruled_header(grid, count)):
            break
        count += 1
    if count > MAX_HEADER_ROWS or count == grid.height:
        raise UnusableTable("its header cannot be told from its body")
    ruled = any(grid.rule_above(count, column) for column in range(grid.width))
    decimals = [slot for slot in grid.texts([count - 1]) if slot.numeric and "." in slot.text]
    if (not ruled and _share_of_numbers(grid, count - 1) > 0) or (decimals and not _reads_as_scale(decimals)):
        raise UnusableTable("its header cannot be told from its body")
    return count


def _rule_follows(grid: Grid, row: int) -> bool:
    return row + 1 < grid.height and any(grid.rule_above(row + 1, column) for column in range(grid.width))


def _is_set_apart(grid: Grid, row: int) -> bool:
    """Whether a row under a rule still looks like a header: a rule follows, and it names no row."""
    corner_used = grid.at(row - 1, 0).filled and grid.at(row, 0).filled and grid.at(row, 0).rows.start == row
    return _rule_follows(grid, row) and (
        not corner_used or _share_of_numbers(grid, row) < 0.5 or _whole(grid, row)
    )


def _whole(grid: Grid, row: int) -> bool:
    numbers = [slot for slot in grid.texts([row], range(1, grid.width)) if slot.numeric]
    return _reads_as_scale(numbers)


def _is_unruled_header(grid: Grid, row: int) -> bool:
    """Whether a row lies above the table's first rule, and is mostly words."""
    first_rule = next((row for row in range(1, grid.height) if grid.ruled_above(row)), 0)
    return row < first_rule <= 3 and len(grid.texts([row])) > 1 and _share_of_numbers(grid, row) < 0.5


def _reads_as_scale(numbers: list[Slot]) -> bool:
    """Whether numbers are settings, as 0.1, 0.5, 1.0, rather than results: they repeat or run in order."""
    values = [leading_number(slot.text) or 0 for slot in numbers]
    distinct = list(dict.fromkeys(values))
    return distinct in (sorted(distinct), sorted(distinct, reverse=True)) or 2 * len(distinct) <= len(values)


def _is_section(grid: Grid, row: int, header_rows: int) -> bool:
    texts = [slot for slot in grid.texts([row]) if len(slot.rows) == 1]
    if len(texts) != 1 or len(grid.texts([row])) > 1 or texts[0].numeric:
        return False
    (heading,) = texts
    styled = heading.fill or all(re.search("Bold|Medi|Ital|Caps", glyph.font) for glyph in heading.glyphs[:1])
    apart = row == header_rows or grid.rule_above(row, heading.columns.start) or _rule_follows(grid, row)
    if not (len(heading.columns) > 1 or styled or apart):
        raise UnusableTable(
            f"“{heading.text}” may be a heading, a row with no values, or a label's second line"
        )
    return True


def _runs(rows: list[int]) -> list[range]:
    """The stretches of rows between section headings."""
    stretches = [
        [row for _, row in run] for _, run in groupby(enumerate(rows), lambda pair: pair[1] - pair[0])
    ]
    return [range(stretch[0], stretch[-1] + 1) for stretch in stretches]


def _join_labels(grid: Grid, runs: list[range]) -> int:
    """Joins each group's label with its blanks. Returns the fewest columns that tell the rows apart."""
    words, rows = 1, [row for run in runs for row in run]
    for column in range(min(MAX_LABEL_COLUMNS, grid.width - 1)):
        slots = grid.texts(rows, [column])
        if column and not (_can_label(column, slots) or _straddled(grid, rows, column)):
            break
        words = column + 1
        if _tells_rows_apart(grid, runs, words) and not (
            _counts_rows(slots) or _straddled(grid, rows, words)
        ):
            return words
        if column + 2 < grid.width:
            for run in runs:
                _join_group_labels(grid, run, column)
    return words


def _straddled(grid: Grid, rows: list[int], column: int) -> bool:
    """Whether a cell reaches into a column from its left."""
    return any(slot.columns.start < column for slot in grid.block(rows, [column]))


def _can_label(column: int, slots: list[Slot]) -> bool:
    """Words can, and so can numbers that are a setting: they come again in each group."""
    own = [slot for slot in slots if slot.columns.start == column]
    if 2 * sum(slot.wordy for slot in own) >= len(own) > 0:
        return True
    counts = Counter(slot.text for slot in own)
    settings = sum(count for count in counts.values() if count > 1) + sum(len(s.rows) > 1 for s in own)
    return settings >= 0.7 * len(own) > 0 and len(counts) > 1


def _counts_rows(slots: list[Slot]) -> bool:
    """Whether a column only numbers the rows, as (1), (2), (3)."""
    return all(re.fullmatch(rf"[(#]?{number}[.)]?", slot.text) for number, slot in enumerate(slots, 1))


def _tells_rows_apart(grid: Grid, runs: list[range], columns: int) -> bool:
    for run in runs:
        names = [tuple(normalise(slot.text) for slot in grid.texts([row], range(columns))) for row in run]
        if len(set(names)) < len(names) or not all(grid.at(row, 0).filled for row in run if columns == 1):
            return False
    return True


def _join_group_labels(grid: Grid, run: range, column: int) -> None:
    """A label stands for its blanks too: all those between two rules, or those down to the next label."""
    starts = [
        row
        for row in run
        if row == run.start
        or (grid.rule_above(row, column) and grid.at(row, column) is not grid.at(row - 1, column))
        or (column and grid.at(row, column - 1) is not grid.at(row - 1, column - 1))
    ]
    for start, stop in pairwise([*starts, run.stop]):
        rows = range(start, stop)
        labels = grid.texts(rows, [column])
        if all(grid.at(row, column).filled for row in rows) or not labels:
            continue
        if len(labels) == 1:
            grid.join(rows, labels[0].columns)
            continue
        groups = [range(top, end) for top, end in pairwise([*(label.rows.start for label in labels), stop])]
        if groups[0].start == start and all(len(group) > 1 for group in groups):
            for label, group in zip(labels, groups, strict=True):
                grid.join(group, label.columns)
        else:
            for slot in grid.block(rows, [column]):
                slot.doubts[TEXT] = "it is unclear which rows a group's label stands for"


def _join_header(grid: Grid, header_rows: int, label_columns: int) -> None:
    data_columns = range(label_columns, grid.width)
    for row in range(header_rows - 1):
        _join_headings_with_blanks(grid, row, data_columns)
    # A row with a heading over several columns is a level; any other only holds first lines.
    levels = [
        row for row in range(header_rows) if any(len(s.columns) > 1 for s in grid.texts([row], data_columns))
    ]
    for column in range(grid.width):
        for row in range(1, header_rows):
            upper, lower = grid.at(row - 1, column), grid.at(row, column)
            if upper is lower or upper.columns != lower.columns:
                continue
            two_texts = upper.filled and lower.filled
            if two_texts:
                upper.doubts[SPELLING] = "its two lines may be one header or two levels"
            parted = grid.rule_above(row, column) or (upper.rows[-1] in levels and column >= label_columns)
            if not (two_texts and parted and len(upper.columns) == 1) and not (
                two_texts and grid.rule_above(row, column)
            ):
                grid.join(range(upper.rows.start, lower.rows.stop), upper.columns)


def _join_headings_with_blanks(grid: Grid, row: int, columns: range) -> None:
    """A heading stands for its blanks too, if one short rule lies under them or the headers below repeat."""
    by_rule = [list(group) for rule, group in groupby(columns, lambda c: grid.rule_above(row + 1, c)) if rule]
    below = [grid.at(row + 1, column).text for column in columns]
    by_repeat: list[list[int]] = []
    first = next((text for text in below if text and below.count(text) > 1), None)
    starts = [column for column, text in zip(columns, below, strict=True) if text == first]
    if starts and len({after - before for before, after in pairwise(starts)}) == 1:
        by_repeat = [list(range(start, min(columns.stop, start + starts[1] - starts[0]))) for start in starts]
    for groups in (by_rule, by_repeat):
        headings = [grid.texts([row], group) for group in groups]
        if all(len(found) == 1 for found in headings) and not (
            groups is by_rule and grid.ruled_above(row + 1)
        ):
            for group, (heading,) in zip(groups, headings, strict=True):
                if len(heading.rows) == 1 and len(heading.columns) == 1:
                    grid.join(range(row, row + 1), range(group[0], group[-1] + 1))


def _check_body(grid: Grid, header_rows: int, data_rows: list[int], label_columns: int) -> None:
    columns = range(label_columns, grid.width)
    of_numbers = [
        c for c in columns if 2 * sum(s.numeric for s in grid.texts(data_rows, [c])) >= len(data_rows)
    ]
    header = [grid.at(header_rows - 1, column).text for column in columns]
    if _straddled(grid, data_rows, label_columns):
        raise UnusableTable("a cell lies across both labels and data")
    unnamed = 0
    for row in data_rows:
        values = grid.texts([row], of_numbers)
        all_words = (
            len(values) > 0 and all(slot.wordy for slot in values) and len({s.text for s in values}) > 1
        )
        if all_words or header == [grid.at(row, column).text for column in columns]:
            raise UnusableTable("it has a second header in its body")
        if not grid.texts([row], columns):
            raise UnusableTable("a row has labels and nothing else, and is no section's heading")
        unnamed += grid.at(row, label_columns - 1).rows.start < row or not grid.texts(
            [row], range(label_columns)
        )
    if 3 * unnamed > len(data_rows):
        raise UnusableTable("many of its rows have no label of their own")
    if not all(grid.texts(range(header_rows), [column]) for column in of_numbers):
        raise UnusableTable("a column of numbers has no header")
