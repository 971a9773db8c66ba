"""Where the header ends, and which columns each of its texts stands over."""

import re
from collections import Counter
from itertools import product
from statistics import fmean

import numpy as np

from ...table.values import is_missing
from .blocks import Block, hull, overlap
from .columns import Columns, part_crowded
from .phrases import Line, Phrase, height_of
from .rules import Sheet


def count_header_lines(sheet: Sheet, columns: Columns, lines: list[Line]) -> int:
    owned = columns.owned(lines)
    numeric = [
        column
        for column in owned[1:]
        if np.mean([phrase.is_value for index, phrase in column.items() if index >= len(lines) // 3] or 0)
        > 0.6
    ]

    def holds_data(index: int) -> bool:
        values = [column[index].is_value for column in numeric if index in column]
        return sum(values) > len(values) / 2 and len(values) >= min(2, len(numeric))

    def names_every_column(count: int) -> bool:
        named = [min(column, default=0) < count for column in numeric or owned[1:]]
        return sum(named) >= 0.75 * len(named)

    def is_like_next(index: int) -> bool:
        """Whether a line's numbers are written as those further down are."""
        alike = [
            _shape(column[index]) in {_shape(phrase) for line, phrase in column.items() if line > index}
            for column in numeric
            if index in column and not is_missing(column[index].text)
        ]
        return sum(alike) > 0.7 * len(alike)

    def is_divided(count: int) -> bool:
        return count < len(lines) and _is_divided(sheet, columns, lines[count - 1], lines[count])

    def has_decimals(index: int) -> bool:
        values = [phrase.text for phrase in lines[index] if phrase.is_number]
        return "." in lines[index][-1].text or (
            is_missing(lines[index][-1].text) and 2 * sum("." in value for value in values) > len(values)
        )

    if numeric and holds_data(0) and is_like_next(0) and "." in lines[0][-1].text and not is_divided(1):
        return 0
    data = next((index for index in range(1, len(lines)) if holds_data(index)), None)
    for count in range(1, (data or min(len(lines) - 1, 4)) + 1):
        if is_divided(count) and names_every_column(count):
            # A section's heading may have its rule under it, as those further down have.
            sections = [index for index, line in enumerate(lines) if len(line) == 1 and index in owned[0]]
            is_section = (
                count - 1 in sections[:-1] and min(owned[0]) < count - 1 and is_divided(sections[-1] + 1)
            )
            return count - is_section
    if data is None:
        return 1
    # Under headers that name every column, a line of numbers with its own label is a row.
    is_flat = all(len(columns.under(phrase)) == 1 for phrase in lines[data - 1])
    if is_flat and data in owned[0] and all(data - 1 in column for column in numeric) and numeric[1:]:
        return data
    # So it is under a rule, if some of those headers are as close as words and were taken for one.
    crowded = [part_crowded(sheet, columns, line, 2) for line in lines[:data]]
    if data in owned[0] and has_decimals(data) and is_divided(data) and all(columns.owned(crowded)):
        return data
    # Numbers can head columns too: years, sizes, thresholds.
    for count in range(data + 1, min(data + 3, len(lines))):
        are_results = is_like_next(count - 1) and (names_every_column(count - 1) or has_decimals(count - 1))
        if are_results and (count - 1 in owned[0] or has_decimals(count - 1)):
            break
        if is_divided(count):
            return count
    if not names_every_column(data) and not is_like_next(data) and data + 1 < len(lines):
        return data + 1
    while data > 1 and len(lines[data - 1]) == 1 and names_every_column(data - 1):
        under = columns.under(lines[data - 1][0])
        above, y, below = (height_of(line) for line in lines[data - 2 : data + 1])
        is_wrapped = lines[data - 1][0].text[0] in "([" or y - above < 0.85 * (below - y)
        if len(under) == 1 and is_wrapped:
            break
        data -= 1
    return data


def _shape(phrase: Phrase) -> str:
    return re.sub(r"\d", "0", re.sub(r"^[-–+]?\d+|[ ↑↓]", "", phrase.text))


def _is_divided(sheet: Sheet, columns: Columns, above: Line, below: Line) -> bool:
    """Whether a rule or a change of fill runs across the table between two lines."""
    if sheet.across.share(height_of(above), height_of(below), columns.lefts[0], columns.rights[-1]) > 0.97:
        return True
    fills = [np.median([sheet.page.fill(phrase.box) for phrase in line], axis=0) for line in (above, below)]
    return bool(abs(fills[0] - fills[1]).max() > 8)


def header_blocks(sheet: Sheet, columns: Columns, lines: list[Line], label_columns: int) -> list[Block]:
    """The header's cells, in as many rows as its deepest column has levels."""
    levels = _levels(sheet, columns, lines)
    for index in range(len(levels) - 2, -1, -1):
        _widen(sheet, columns, levels, index, label_columns)
    # In a line of headings over several columns, a text over one column is a heading too.
    data = [[block for block in level if block.columns.start >= label_columns] for level in levels]
    headings = [
        block
        for level in data
        if any(len(other.columns) > 1 for other in level)
        for block in level
        if len(block.columns) == 1 and block.text[-1] != "-"
    ]
    blocks: list[Block] = []
    for level in levels:
        for block in level:
            above = [other for other in blocks if overlap(other.columns, block.columns)]
            is_same = above and above[-1].columns == block.columns and not _is_ruled(sheet, above[-1], block)
            if is_same and (above[-1] not in headings or block.text[0] in "([" or block.text[0].islower()):
                above[-1].absorb(block)
            else:
                row = max((other.rows.stop for other in above), default=0)
                block.rows = range(row, row + 1)
                blocks.append(block)
    depth = max((block.rows.stop for block in blocks), default=0)
    for block in blocks:
        lower = (other.rows.start for other in blocks if overlap(other.columns, block.columns))
        block.rows = range(
            block.rows.start, min((row for row in lower if row > block.rows.start), default=depth)
        )
    return blocks


def _levels(sheet: Sheet, columns: Columns, lines: list[Line]) -> list[list[Block]]:
    """The lines' texts. Those nearly level, as a wrapped header and a heading may be, are one level."""
    levels: list[list[Block]] = []
    for line in lines:
        level = [Block([phrase], columns.under(phrase)) for phrase in line]
        above = levels[-1] if levels and line is not lines[-1] else []
        is_beside = above and height_of(line) - min(block.y for block in above) < 0.7 * sheet.unit
        if is_beside and not any(overlap(a.columns, b.columns) for a, b in product(above, level)):
            level = sorted(levels.pop() + level, key=lambda block: block.x)
        levels.append(level)
    return levels


def _is_ruled(sheet: Sheet, above: Block, below: Block) -> bool:
    return sheet.across.parts(above.phrases[-1].y, below.y, below.x)


def _widen(sheet: Sheet, columns: Columns, levels: list[list[Block]], index: int, labels: int) -> None:
    """Gives each text of an upper line the run of columns on which it is best aligned."""
    level, lower = levels[index], levels[index + 1 :]
    y = min(block.y for block in level)
    beneath = [block for line in lower for block in line if block.y - y > 1.25 * sheet.unit]
    beside = [block for line in lower for block in line if block not in beneath]
    beside += [block for line in levels[:index] for block in line if y - block.y < sheet.unit]
    free = {column for block in beneath for column in block.columns}
    free -= {column for block in beside for column in block.columns}
    parents = [block for block in level if free.issuperset(block.columns)]
    if not parents:
        return
    free -= {column for block in level if block not in parents for column in block.columns}
    names = Counter(block.text for block in lower[-1] if block.text[0] not in "([")
    is_grouped = max(names.values(), default=0) > 1 or any(len(block.columns) > 1 for block in parents)
    # Where the corner's text is on the upper line, a header on the lower one alone has a heading above it.
    is_grouped |= any(block.columns.stop <= labels for block in level if block not in parents)
    # So it has where the other headers stand between the two lines.
    is_grouped |= any(block.y > y and block.columns.start >= labels for block in beside)
    is_grouped |= 2 <= sum(block.columns.start >= labels for block in parents) <= (len(columns) - labels) / 2

    options = [_options(sheet, columns, block, level, beneath, free, labels, is_grouped) for block in parents]
    choices = [choice for side in range(3) for choice in _choices(options, side)]
    if choices:
        for block, span in zip(parents, max(choices, key=lambda choice: choice[0])[1], strict=True):
            block.columns = span
        _trim_to_twins(columns, parents, beneath)


def _trim_to_twins(columns: Columns, parents: list[Block], beneath: list[Block]) -> None:
    """A column at the edge, such as an average, is no part of a group that repeats another without it."""

    def names(span: range) -> list[str]:
        return [block.text for block in beneath if overlap(span, block.columns)]

    def off_centre(block: Block, span: range) -> float:
        return abs(block.x - (columns.lefts[span[0]] + columns.rights[span[-1]]) / 2)

    for block, edge in ((parents[0], slice(1, None)), (parents[-1], slice(-1))):
        span = block.columns[edge]
        has_twin = any(other is not block and names(other.columns) == names(span) for other in parents)
        if len(span) > 1 and has_twin and off_centre(block, span) < off_centre(block, block.columns):
            block.columns = span


def _choices(options: list[dict[range, np.ndarray]], side: int) -> list[tuple[float, list[range]]]:
    """For each last column, the best spans that do not overlap, if all the texts are aligned alike."""
    best: dict[int, tuple[float, list[range]]] = {0: (0.0, [])}
    for merits in options:
        extended: dict[int, tuple[float, list[range]]] = {}
        for (span, merit), (stop, (score, spans)) in product(merits.items(), best.items()):
            if stop <= span.start and score + merit[side] > extended.get(span.stop, (-np.inf,))[0]:
                extended[span.stop] = score + merit[side], [*spans, span]
        best = extended
    return list(best.values())


def _options(
    sheet: Sheet,
    columns: Columns,
    block: Block,
    level: list[Block],
    beneath: list[Block],
    free: set[int],
    labels: int,
    is_grouped: bool,
) -> dict[range, np.ndarray]:
    """The runs of columns that a text may head, each with its merit if the text is centred, left or right."""
    phrase, unit = block.phrases[0], sheet.unit
    child = next(other for other in beneath if overlap(other.columns, block.columns))
    rules = sheet.across.crossing(phrase.y, child.y, phrase.x)
    start, stop = (rules[0, 2], rules[0, 3]) if len(rules) else (-np.inf, np.inf)
    is_corner = block.columns.stop <= labels

    def may_cover(column: int) -> bool:
        left, middle, right = np.linspace(columns.lefts[column], columns.rights[column], 7)[2:5]
        is_walled = sheet.down.parts(min(middle, phrase.x), max(middle, phrase.x), phrase.y)
        return column in free and start < right and left < stop and not is_walled

    first, last = block.columns[0], block.columns[-1]
    while first > 0 and may_cover(first - 1):
        first -= 1
    while last + 1 < len(columns) and may_cover(last + 1):
        last += 1
    is_open_above = (
        fmean([sheet.down.parts(x - 1, x + 1, child.y) for x in columns.borders[first:last]] or [0]) > 0.5
    )
    is_wrapped = child.text[0] in "([" or (child.text[0].islower() and not is_grouped) or is_corner
    worth = 3.0 if len(rules) or is_open_above else 1.4 if is_grouped and not is_wrapped else 0.0
    # A rule under this text alone, or a wall beside it, shows how far it reaches.
    has_own_rule = sum(start < other.x < stop for other in level) == 1 and columns.rights[0] < start
    walls = [
        sheet.down.parts(columns.rights[n], columns.lefts[n + 1], phrase.y) for n in range(len(columns) - 1)
    ]
    sides = [None, *walls, None][first], [*walls, None][last]
    is_walled_in = any(sides) and False not in sides and child.text[0] not in "(["
    edges = [columns.lefts[0], *columns.borders, columns.rights[-1]]
    children = [other for other in beneath if abs(other.y - child.y) < 0.5 * unit]
    options = {}
    for low, high in product(range(first, block.columns.start + 1), range(block.columns[-1], last + 1)):
        span, left, right = range(low, high + 1), columns.lefts[low], columns.rights[high]
        # A header may be wider than the numbers of its column.
        ends = [x for other in children if overlap(span, other.columns) for x in other.box[::2]] + [
            left,
            right,
        ]
        centres = (left + right) / 2, (edges[low] + edges[high + 1]) / 2, (min(ends) + max(ends)) / 2
        off_centre = min(abs(phrase.x - centre) for centre in centres)
        misses = np.array([off_centre, abs(phrase.left - left), abs(phrase.right - right)]) / unit
        cuts_a_child = any(
            overlap(span, other.columns) and hull(span, other.columns) != span for other in beneath
        )
        names = [
            other.text for other in children if overlap(span, other.columns) and other.text[0] not in "(["
        ]
        repeats = len(names) - len(set(names))
        is_whole, is_centred = (low, high) == (first, last), misses[0] < 1
        # Only a text in the very middle stands over both labels and data.
        if low < labels <= high and span != block.columns:
            misses += (0 if is_centred else np.inf, np.inf, np.inf)
        own = high + 1 - (low if is_corner else max(low, labels))
        gain = worth * (own - 1 - repeats) + min(worth, 1) * (own > 1)
        gain += is_whole * (10 * (has_own_rule and not repeats) + 2 * (is_walled_in and is_centred))
        options[span] = gain - misses - (0, 0.5, 0.5) - 5 * cuts_a_child
    return options
