"""Tells two tables, one above the other, from one table with a gap or a heading in it."""

from itertools import pairwise

import numpy as np

from ...table import Box
from .phrases import Line, height_of
from .rules import Rules, Sheet
from .zones import Zone


def find_breaks(
    sheet: Sheet, zone: Zone, lines: list[Line], rows: list[Line], walls: list[Box]
) -> list[float]:
    """The heights at which one table ends and another begins, with no caption or paragraph between them."""
    steps = np.diff([height_of(row) for row in rows])
    has_results = [any(phrase.is_number for phrase in row[1:]) for row in rows]
    breaks, first = [], 0
    for index, (row, following) in enumerate(pairwise(rows), 1):
        top, bottom = height_of(row), height_of(following)
        uprights = sheet.down.within(row[0].left - 3 * sheet.unit, row[-1].right + 3 * sheet.unit)
        is_boxed = ((uprights[:, 2] < top) & (uprights[:, 3] > bottom)).any()
        head = height_of(rows[first])
        is_under_rule = Rules(zone.rules).parts(head - 2 * sheet.unit, head, rows[first][0].x)
        awaits_body = is_under_rule and index - first < 4 and not any(has_results[first:index])
        if any(top < box[1] < bottom for box in walls):
            first = index
        elif not (is_boxed or (awaits_body and has_results[index])):
            others = np.delete(steps, index - 1)[max(index - 5, 0) : index + 3]
            is_words = not any(phrase.is_value for phrase in following[1:])
            ends_results = sum(has_results[first:index]) > max(1, 0.8 * (index - first - 2))
            is_wide = len(following) > max(1, len(row) / 4)
            is_header = is_words and is_wide and ends_results and any(has_results[index : index + 5])
            texts = [height_of(line) for line in lines if top <= height_of(line) <= bottom]
            # The lines of wrapped cells lie between those of their neighbours, closer than rows can be.
            usual = max(float(np.median(others)), 1.8 * sheet.unit) if len(others) else np.inf
            if y := _break(texts, Rules(zone.rules).within(top, bottom), usual, is_header, sheet.unit):
                breaks.append(y)
                first = index
    return breaks


def _break(texts: list[float], rules: np.ndarray, usual: float, is_header: bool, unit: float) -> float | None:
    """Where two rows part, if they do. `texts` are their heights, and those of any lone texts between them.

    `usual` is the step between other rows, and `is_header` tells whether the second looks like a new header.
    """
    for foot, head in pairwise(rules):
        # One rule closes a table, and the next opens another.
        is_blank = not any(foot[0] < y < head[0] for y in texts)
        differs = head[0] - foot[0] > 1.3 * unit and abs(foot[2:] - head[2:]).max() > unit
        if is_blank and head[0] - foot[0] < 0.7 * unit and abs(foot[2:] - head[2:]).max() < unit:
            return None  # A double rule, within one table.
        if is_blank and (is_header or differs):
            return float(foot[0] + head[0]) / 2
    has_title = len(texts) > 2
    if is_header and has_title and len(rules) > 1:
        # A section with headers of its own has its heading close between two of the table's rules.
        is_section = rules[-1, 0] - rules[0, 0] < 3.5 * unit and np.ptp(rules[:, 2:], axis=0).max() < 3
        return None if is_section else texts[1]
    step = np.diff(texts).max()
    # A rule closes the table if the text beyond it is further off than a row would be.
    beyond = max(rules[0, 0] - texts[0], texts[-1] - rules[-1, 0]) if len(rules) and not has_title else 0
    is_apart = step > (1.15 * usual if has_title else usual + 1.3 * unit)
    if beyond > 1.3 * usual or (is_header and is_apart) or step > max(2.6 * usual, usual + 5 * unit):
        return float(np.mean(max(pairwise(sorted([*texts, *rules[:, 0]])), key=np.ptp)))
    return None
