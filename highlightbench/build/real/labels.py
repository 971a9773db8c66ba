"""Which columns name the rows, and which rows a group's label stands for."""

import re
from collections import Counter
from itertools import groupby, pairwise

from ...scoring import normalise
from .grid import TEXT, DraftCell, Grid, reads_as_scale
from .left_out import UnusableTable

MAX_LABEL_COLUMNS = 4
# A whole number, or a decimal of one or two significant digits: 1,000, 20%, 0.005, but not 84.6.
_SETTING = re.compile(r"[\d,]+ ?[%kK]?|0?\.0*\d\d?|\d\.\d")


def join_labels(grid: Grid, data_rows: list[int]) -> int:
    """Joins each group's label with its blanks. Returns the fewest columns that best tell rows apart."""
    runs = _runs(data_rows)
    _check_first_column(grid, data_rows)
    count, fewest_unclear = 0, len(data_rows) + 1
    for column in range(min(MAX_LABEL_COLUMNS, grid.width - 1)):
        drafts = grid.texts(data_rows, [column])
        forced = (
            column == 0
            or is_straddled(grid, data_rows, column)
            or _only_numbers_rows(grid, data_rows, column)
        )
        if not forced:
            is_setting = fewest_unclear >= 0.4 * len(data_rows) and _holds_settings(grid, drafts)
            if not fewest_unclear or not (
                2 * sum(draft.wordy for draft in drafts) >= len(drafts) > 0 or is_setting
            ):
                break
        if column and count == column:
            for run in runs:
                _join_group_labels(grid, run, column - 1)
        unclear = sum(_count_unclear(grid, run, column + 1) for run in runs)
        if forced or unclear < fewest_unclear:
            count, fewest_unclear = column + 1, unclear
    return count


def is_straddled(grid: Grid, rows: list[int], column: int) -> bool:
    """Whether a cell reaches into a column from its left."""
    return any(draft.columns.start < column for draft in grid.block(rows, [column]))


def _runs(rows: list[int]) -> list[range]:
    """The stretches of rows between section headings."""
    runs = [[row for _, row in run] for _, run in groupby(enumerate(rows), lambda pair: pair[1] - pair[0])]
    return [range(run[0], run[-1] + 1) for run in runs]


def _check_first_column(grid: Grid, rows: list[int]) -> None:
    drafts = grid.texts(rows, [0])
    results = [
        draft
        for draft in drafts
        if draft.numeric and "." in draft.text and not _SETTING.fullmatch(draft.text)
    ]
    if 2 * len(results) >= len(drafts) > 0:
        raise UnusableTable("its first column holds results, and names no rows")


def _only_numbers_rows(grid: Grid, rows: list[int], column: int) -> bool:
    """Whether this column holds the names, and the one before it only counts: (1), (2), (3)."""
    counts = grid.texts(rows, [0])
    counted = all(re.fullmatch(rf"[(#]?{number}[.)]?", draft.text) for number, draft in enumerate(counts, 1))
    names = {draft.text for draft in grid.texts(rows, [1]) if draft.wordy}
    return column == 1 and counted and len(names) >= 0.8 * len(rows)


def _holds_settings(grid: Grid, drafts: list[DraftCell]) -> bool:
    """Whether numbers are a setting such as k: round, and repeated or in order beside each group's label."""
    numbers = [draft for draft in drafts if draft.numeric]
    if not numbers or not all(_SETTING.fullmatch(draft.text) for draft in numbers):
        return False
    counts = Counter(draft.text for draft in numbers for _ in draft.rows)
    repeated = sum(count for count in counts.values() if count > 1) >= 0.7 * counts.total()
    groups = groupby(numbers, lambda draft: grid.at(draft.rows.start, draft.columns.start - 1).text)
    return repeated or (len(numbers) > 2 and all(reads_as_scale(list(group)) for _, group in groups))


def _count_unclear(grid: Grid, run: range, columns: int) -> int:
    """How many rows have no name in the first columns, or that of a row above."""
    names = {tuple(normalise(draft.text) for draft in grid.block([row], range(columns))) for row in run}
    return len(run) - sum(any(part is not None for part in name) for name in names)


def _join_group_labels(grid: Grid, run: range, column: int) -> None:
    """A label stands for its blanks too: all those between two rules, or those down to the next label."""
    if all(draft.text in "✓✔✗✘×" for draft in grid.texts(run, [column])):
        return  # A blank under a tick is no tick.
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
        groups = [range(top, end) for top, end in pairwise([*(label.rows.start for label in labels), stop])]
        if len(labels) == 1 and (len(labels[0].rows) == 1 or len(starts) > 1):
            grid.join(rows, labels[0].columns)
        elif all(len(label.rows) > 1 for label in labels):
            continue  # The authors gave the spans.
        elif groups[0].start == start and all(len(group) > 1 for group in groups):
            for label, group in zip(labels, groups, strict=True):
                grid.join(group, label.columns)
        else:
            for draft in grid.block(rows, range(column, column + 2)):
                draft.doubts[TEXT] = "it is unclear which rows a group's label stands for"
