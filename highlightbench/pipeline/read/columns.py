"""Columns, from the gutters that most lines leave."""

from bisect import bisect
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from .phrases import Line, Phrase, cut, height_of, joined, spaces
from .rules import Sheet


@dataclass(frozen=True)
class Columns:
    """The left and right end of the text that each column has to itself, and the borders between columns."""

    lefts: list[int]
    rights: list[int]
    borders: list[float]

    def __len__(self) -> int:
        return len(self.lefts)

    def under(self, phrase: Phrase) -> range:
        """The columns that a phrase overlaps, or those beside it if it stands in a gutter."""
        first, stop = bisect(self.rights, phrase.left), bisect(self.lefts, phrase.right - 1)
        if first < stop:
            return range(first, stop)
        return range(max(first - 1, 0), min(first + 1, len(self)))

    def owned(self, lines: list[Line]) -> list[dict[int, Phrase]]:
        """For each column, the phrase that it has to itself in each line."""
        owned: list[dict[int, Phrase]] = [{} for _ in self.lefts]
        for index, line in enumerate(lines):
            for phrase in line:
                if len(under := self.under(phrase)) == 1:
                    owned[under[0]][index] = phrase
        return owned


def find_columns(sheet: Sheet, lines: list[Line]) -> tuple[Columns, list[Line]]:
    """The columns, and the lines with one phrase to a cell."""
    columns = _from_cuts(sheet, lines, _gutters(lines, sheet.unit))
    columns = _without_phantoms(sheet, lines, columns)
    gutters = [left - right for right, left in zip(columns.rights, columns.lefts[1:], strict=False)]
    widest_space = min(0.7 * min(gutters, default=0), 1.6 * sheet.unit)

    def same_cell(before: Phrase, after: Phrase) -> bool:
        if sheet.down.parts(before.right, after.left, after.y):
            return False
        first, second = columns.under(before), columns.under(after)
        return first == second or (after.left - before.right < widest_space and first[-1] >= second[0] - 1)

    return columns, [joined(sheet, line, same_cell) for line in lines]


def part_crowded(sheet: Sheet, columns: Columns, line: Line) -> Line:
    """Cuts phrases where neighbouring cells of a full row run together."""
    if sum(len(columns.under(phrase)) for phrase in line) < 0.6 * len(columns) or len(line) == 1:
        return line
    parts = []
    for phrase in line:
        under = columns.under(phrase)
        blanks = spaces(sheet, phrase).tolist() if len(under) > 1 else []
        chosen = []
        for column in under[:-1]:
            low, high = columns.rights[column] - 1, columns.lefts[column + 1] + 1
            if fitting := [(start, stop) for start, stop in blanks if start < high and stop > low]:
                chosen.append(max(fitting, key=lambda blank: blank[1] - blank[0]))
        parts += cut(sheet, phrase, list(set(chosen)))
    return parts


def _gutters(lines: list[Line], unit: float) -> list[float]:
    """The valleys in the count of lines with ink, where as many lines part as run across."""
    boxes = np.array([(phrase.left, phrase.right) for line in lines for phrase in line])
    gaps = np.array([(a.right, b.left) for line in lines for a, b in pairwise(line)]).reshape(-1, 2)
    edges = np.unique(boxes)
    counts = np.searchsorted(np.sort(boxes[:, 0]), edges, "right") - np.searchsorted(
        np.sort(boxes[:, 1]), edges, "right"
    )
    changes = np.diff(counts, prepend=-1) != 0
    edges, counts = edges[changes], counts[changes]
    cuts = []
    for index in np.flatnonzero((counts[1:-1] < counts[:-2]) & (counts[1:-1] < counts[2:])) + 1:
        low, high = edges[index], edges[index + 1]
        across = boxes[(boxes[:, 0] < high) & (boxes[:, 1] > low)]
        parting = gaps[(gaps[:, 0] <= low) & (gaps[:, 1] >= high)]
        if len(across):
            reach = across[:, 0].min() - unit, across[:, 1].max() + unit
            parting = parting[(parting[:, 0] > reach[0]) & (parting[:, 1] < reach[1])]
        if len(parting) >= counts[index]:
            cuts.append((low + high) / 2)
    return cuts


def _from_cuts(sheet: Sheet, lines: list[Line], cuts: list[float]) -> Columns:
    owned: dict[int, list[Phrase]] = {}
    of_full_lines: dict[int, list[Phrase]] = {}
    most = max(map(len, lines))
    for line in lines:
        for phrase in line:
            if (slot := bisect(cuts, phrase.left)) == bisect(cuts, phrase.right):
                owned.setdefault(slot, []).append(phrase)
                if slot and len(line) > 0.6 * most:
                    of_full_lines.setdefault(slot, []).append(phrase)
    # The headers of several columns stand in emptier lines, and would make a column seem wider than it is.
    groups = [of_full_lines.get(slot, owned[slot]) for slot in sorted(owned)]
    lefts = [min(phrase.left for phrase in group) for group in groups]
    rights = [max(phrase.right for phrase in group) for group in groups]
    return _with_borders(sheet, lefts, rights)


def _with_borders(sheet: Sheet, lefts: list[int], rights: list[int]) -> Columns:
    borders = []
    for right, left in zip(rights, lefts[1:], strict=False):
        rules = sheet.down.within(right, left)
        borders.append(float(rules[:, :2].mean()) if len(rules) else (right + left) / 2)
    return Columns(lefts, rights, borders)


def _without_phantoms(sheet: Sheet, lines: list[Line], columns: Columns) -> Columns:
    """Drops columns made by a text that spans a gutter, and joins those that are two parts of one."""
    first_data = next((i for i, line in enumerate(lines) if i and any(p.is_value for p in line[1:])), 1)
    lefts, rights, owned = list(columns.lefts), list(columns.rights), columns.owned(lines)
    for index in range(len(owned) - 2, 0, -1):
        company = owned[index - 1].keys() | owned[index + 1].keys()
        if (
            len(owned[index]) <= len(lines) / 4 + 1
            and not any(
                (line in company and len(lines[line]) > 0.6 * len(owned))
                or (line >= first_data and line in company)
                for line in owned[index]
            )
            and not _is_stray_header(owned[index], owned[index + 1], first_data)
        ):
            del lefts[index], rights[index], owned[index]
    index = 0
    while index + 1 < len(owned):
        before, after = owned[index : index + 2]
        gap = rights[index], lefts[index + 1]
        is_ruled = sum(sheet.down.parts(*gap, height_of(line)) for line in lines) > len(lines) / 3
        if not is_ruled and _are_one(before, after, (gap[1] - gap[0]) / sheet.unit, first_data):
            owned[index : index + 2] = [after | before]
            del lefts[index + 1], rights[index]
        else:
            index += 1
    return _with_borders(sheet, lefts, rights)


def _is_stray_header(before: dict[int, Phrase], after: dict[int, Phrase], first_data: int) -> bool:
    """Whether one column has only a header and the other only values, as when they are aligned differently."""
    return bool(before and after) and max(before) < first_data <= min(after)


def _are_one(before: dict[int, Phrase], after: dict[int, Phrase], gap: float, first_data: int) -> bool:
    if _is_stray_header(before, after, first_data):
        return True
    shared = before.keys() & after.keys()
    if _is_stray_header(after, before, first_data) or gap > 1.5 or any(line < first_data for line in shared):
        return _is_stray_header(after, before, first_data) and gap < 1.5
    hangs_on = [after[line].text[0] in "±(/[↑↓▲▼%" or before[line].text[-1] in "±/↑↓▲▼$" for line in shared]
    is_wordy = [not (after[line].is_value or before[line].is_value) for line in shared]
    return bool(shared) and (np.mean(hangs_on) > 0.6 or (gap > 0.7 and len(shared) <= 2 and all(is_wordy)))
