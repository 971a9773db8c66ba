"""Which rows are the header, and which of its cells authors mean as one."""

from itertools import groupby, pairwise

from .grid import SPELLING, DraftCell, Grid, reads_as_scale
from .left_out import UnusableTable

MAX_HEADER_ROWS = 5


def count_header_rows(grid: Grid) -> int:
    count = 1
    while count < grid.height and _continues_header(grid, count):
        count += 1
    if count > MAX_HEADER_ROWS or count == grid.height or not _reads_as_header(grid, count - 1):
        raise UnusableTable("its header cannot be told from its body")
    return count


def _continues_header(grid: Grid, row: int) -> bool:
    texts = grid.texts([row])
    if any(draft.rows.start < row for draft in texts):
        return True
    if len(texts) == 1 and len(texts[0].columns) > 1 and _holds_results(grid, row + 1):
        return False  # It heads the first section.
    headings = [draft for draft in grid.texts([row - 1]) if draft.columns.stop > 2]
    subdivides = any(len(grid.texts([row], draft.columns)) > 1 for draft in headings)
    only_words = len(texts) > 1 and all(draft.wordy for draft in texts)
    if grid.ruled_above(row):
        # Where every row is ruled off, a row of words with a label is as likely the first of the body.
        in_ruled_body = grid.at(row - 1, 0).filled and grid.at(row, 0).filled and grid.rule_follows(row + 1)
        return (subdivides or (only_words and not in_ruled_body)) and _is_set_apart(grid, row)
    second_line = grid.rule_follows(row) and not grid.at(row, 0).filled
    return subdivides or only_words or second_line or _is_above_first_rule(grid, row)


def _values(grid: Grid, row: int) -> list[DraftCell]:
    return [draft for draft in grid.texts([row], range(1, grid.width)) if draft.rows.start == row]


def _holds_results(grid: Grid, row: int) -> bool:
    values = _values(grid, row) if row < grid.height else []
    return 2 * sum(draft.numeric for draft in values) >= len(values) > 0


def _is_set_apart(grid: Grid, row: int) -> bool:
    """Whether a row under a rule still looks like a header: another rule follows, and it has no results."""
    names_row = grid.at(row - 1, 0).filled and grid.at(row, 0).filled
    numbers = [draft for draft in _values(grid, row) if draft.numeric]
    return grid.rule_follows(row) and not (
        names_row and _holds_results(grid, row) and not reads_as_scale(numbers)
    )


def _is_above_first_rule(grid: Grid, row: int) -> bool:
    first_rule = next((other for other in range(1, grid.height) if grid.ruled_above(other)), 0)
    return row < first_rule <= 3 and len(grid.texts([row])) > 1 and not _holds_results(grid, row)


def _reads_as_header(grid: Grid, row: int) -> bool:
    """Numbers head columns only above a rule, and only as settings such as 0.1, 0.5, 1.0."""
    if not _holds_results(grid, row):
        return True
    numbers = [draft for draft in _values(grid, row) if draft.numeric]
    decimals = [draft for draft in numbers if "." in draft.text]
    return grid.rule_follows(row) and len(numbers) > 1 and reads_as_scale(decimals)


def join_header(grid: Grid, header_rows: int, label_columns: int) -> None:
    data_columns = range(label_columns, grid.width)
    for draft in grid.texts(range(header_rows)):
        if len(draft.columns) > 1 and any(b.start - a.end > 1.5 * a.size for a, b in pairwise(draft.glyphs)):
            raise UnusableTable("several headers are spaced out within one cell")
        if draft.columns.start < label_columns < draft.columns.stop:
            draft.doubts[SPELLING] = "it may be a title or a header"
    for row in range(header_rows - 1):
        _join_headings_with_blanks(grid, row, data_columns)
    # A row with a heading over several columns is a level; any other only holds first lines.
    levels = [
        row
        for row in range(header_rows)
        if any(len(draft.columns) > 1 for draft in grid.texts([row], data_columns))
    ]
    for column in range(grid.width):
        for row in range(1, header_rows):
            upper, lower = grid.at(row - 1, column), grid.at(row, column)
            if upper is lower or upper.columns != lower.columns:
                continue
            if upper.filled and lower.filled:
                if grid.rule_above(row, column):
                    continue
                upper.doubts[SPELLING] = "its two lines may be one header or two levels"
                if row - 1 in levels and column in data_columns and len(upper.columns) == 1:
                    continue
            grid.join(range(upper.rows.start, lower.rows.stop), upper.columns)


def _join_headings_with_blanks(grid: Grid, row: int, columns: range) -> None:
    """A heading stands for its blanks too, if one short rule lies under them or the headers below repeat."""
    under_rules = [
        list(group) for rule, group in groupby(columns, lambda c: grid.rule_above(row + 1, c)) if rule
    ]
    for groups in ([] if grid.ruled_above(row + 1) else under_rules, _repeats(grid, row + 1, columns)):
        headings = [grid.texts([row], group) for group in groups]
        if all(len(found) == 1 for found in headings):
            for group, (heading,) in zip(groups, headings, strict=True):
                if len(heading.rows) == 1 and len(heading.columns) == 1:
                    grid.join(range(row, row + 1), range(group[0], group[-1] + 1))


def _repeats(grid: Grid, row: int, columns: range) -> list[list[int]]:
    """The columns in groups, if a header comes again at even steps, as in P R F1 P R F1."""
    texts = [grid.at(row, column).text for column in columns]
    first = next((text for text in texts if text and texts.count(text) > 1), None)
    starts = [column for column, text in zip(columns, texts, strict=True) if text == first]
    steps = {after - before for before, after in pairwise(starts)}
    return (
        [list(range(start, min(columns.stop, start + min(steps)))) for start in starts]
        if len(steps) == 1
        else []
    )
