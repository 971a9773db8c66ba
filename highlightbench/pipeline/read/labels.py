"""Which leading columns name the rows: the fewest that best tell the rows of a section apart."""

import re
from bisect import bisect
from collections import Counter
from itertools import groupby

from ...scoring import normalise
from ...table.values import is_missing, leading_number
from .blocks import Block
from .spans import Spanner

_MOST_LABELS = 4
# A whole number, or a decimal of one or two significant digits: 1,000, 20%, 0.005, but not 84.6.
_SETTING = re.compile(r"[\d,]+ ?[%kK]?|0?\.0*\d\d?|\d\.\d|\d(\.\d)?e[-–]\d+")


def count_labels(spanner: Spanner, sections: list[int]) -> int:
    """Also stretches the labels of groups, which are all but the last, over their rows."""
    rows = [row for row in range(len(spanner.heights)) if row not in sections]
    count, fewest = 0, len(rows) + 1
    for column in range(min(_MOST_LABELS, len(spanner.columns) - 1)):
        body = [block for block in spanner.blocks if block.rows.start not in sections]
        cells = sorted((block for block in body if column in block.columns), key=lambda block: block.y)
        words = [block for block in cells if not (block.phrases[0].is_number or is_missing(block.text))]
        is_straddled = any(block.columns.start < column for block in words)
        is_forced = column == 0 or is_straddled or (column == 1 and _follow_serials(body, words, len(rows)))
        # A label of two lines beside three rows names only one of them too few.
        is_sparse = len(
            {row for block in body if block.columns.start < column for row in block.rows}
        ) < 0.75 * len(rows)
        is_setting = (is_sparse or fewest >= 0.4 * len(rows)) and _holds_settings(body, cells)
        if not is_forced and not (fewest and (2 * len(words) >= len(cells) > 0 or is_setting)):
            break
        if column and count == column:
            spanner.span(column - 1, names_groups=True)
        spanner.span_floating(column)
        unclear = _count_unclear(spanner.blocks, rows, sections, column + 1)
        if is_forced or unclear < fewest:
            count, fewest = column + 1, unclear
    return count


def _follow_serials(body: list[Block], words: list[Block], rows: int) -> bool:
    """Whether some words are the rows' names, and the first column only counts: (1), (2), (3)."""
    counts = sorted((block for block in body if block.columns.start == 0), key=lambda block: block.y)
    is_counted = all(
        re.fullmatch(rf"[(#]?({n}|{chr(96 + n)})[.)]?", block.text) for n, block in enumerate(counts, 1)
    )
    return is_counted and len({block.text for block in words}) >= 0.8 * rows


def _holds_settings(body: list[Block], cells: list[Block]) -> bool:
    """Whether numbers are a setting such as k: round, and repeated or in order beside each group's label."""
    numbers = [block for block in cells if block.phrases[0].is_number]
    if not numbers or not all(_SETTING.fullmatch(block.text) for block in numbers):
        return False
    counts = Counter(block.text for block in numbers for _ in block.rows)
    if sum(count for count in counts.values() if count > 1) >= 0.7 * counts.total():
        return True
    groups = {
        row: block.text
        for block in body
        if block.columns.stop == cells[0].columns.start
        for row in block.rows
    }
    is_sparse = len(groups) < 0.75 * len(numbers)
    runs = (
        [leading_number(block.text) or 0 for block in run]
        for _, run in groupby(numbers, lambda block: groups.get(block.rows.start))
    )
    return len(numbers) > 2 and (is_sparse or all(run in (sorted(run), sorted(run)[::-1]) for run in runs))


def _count_unclear(blocks: list[Block], rows: list[int], sections: list[int], columns: int) -> int:
    """How many rows have no name in the first columns, or that of a row above."""
    names: dict[int, set[tuple[int, str]]] = {row: set() for row in rows}
    for block in blocks:
        if block.columns.start < columns and (name := normalise(block.text)) is not None:
            for row in names.keys() & block.rows:
                names[row].add((block.columns.start, str(name)))
    return len(rows) - len({(bisect(sections, row), frozenset(name)) for row, name in names.items() if name})
