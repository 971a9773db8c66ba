"""Columns, from the gutters that most lines leave."""

import re
from bisect import bisect
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from .boxes import blanks_in
from .phrases import MARKS, Line, Phrase, cut, height_of, joined, spaces
from .rules import Sheet

# In digit heights: the space of a typewriter face, or one beside a mathematical sign.
_WIDE_SPACE = 1.5
_CITATION = re.compile(r"\[+\d+\]+")
# A decimal at the end of a name, which no sign joins to it.
_LAST_RESULT = re.compile(r"(?<=[A-Za-z\d\])✓✗*†]) [-–]?\d*\.\d+%?( ?± ?[\d.]+)?$")
# The phrases that lie between two gutters, by line.
_Strip = dict[int, list[Phrase]]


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
    lines = _parted_at_rivers(sheet, lines)
    first_data = next((i for i, line in enumerate(lines) if i and any(cell.is_value for cell in line[1:])), 1)
    strips = _without_phantoms(sheet, _strips(lines, _gutters(sheet, lines)), lines, first_data)
    columns = _columns(sheet, _mended(sheet, strips, lines, first_data))
    gutters = [left - right for right, left in zip(columns.rights, columns.lefts[1:], strict=False)]
    widest_space = min(0.7 * min(gutters, default=0), _WIDE_SPACE * sheet.unit)

    def same_cell(before: Phrase, after: Phrase) -> bool:
        if sheet.down.parts(before.right, after.left, after.y):
            return False
        first, second = columns.under(before), columns.under(after)
        return first == second or (after.left - before.right < widest_space and first[-1] >= second[0] - 1)

    return columns, [joined(sheet, line, same_cell) for line in lines]


def _parted_at_rivers(sheet: Sheet, lines: list[Line]) -> list[Line]:
    """Cuts a result from the text before it, if the space between them runs down from the header."""
    results = {
        phrase: spaces(sheet, phrase) for line in lines for phrase in line if _LAST_RESULT.search(phrase.text)
    }
    if not results:
        return lines
    inked = np.zeros((len(lines), sheet.mask.shape[1]), bool)
    for row, line in zip(inked, lines, strict=True):
        for phrase in line:
            row[phrase.left : phrase.right] = True
            for start, stop in spaces(sheet, phrase):
                row[start:stop] = False
    are_headers = np.array([not any(re.search(r"\d\.\d", phrase.text) for phrase in line) for line in lines])

    def parted(phrase: Phrase) -> Line:
        found = _LAST_RESULT.search(phrase.text)
        if not found or not len(blanks := results[phrase]):
            return [phrase]
        x = phrase.left + phrase.glyphs.x[found.start()]
        start, stop = blanks[abs(blanks.mean(axis=1) - x).argmin()]
        crosses = inked[:, start + inked[:, start:stop].sum(axis=0).argmin()]
        parts = (
            inked[:, phrase.left : start].any(axis=1) & inked[:, stop : phrase.right].any(axis=1) & ~crosses
        )
        is_river = (parts & are_headers).any() and parts.sum() > 4 * crosses.sum()
        return cut(sheet, phrase, [(start, stop)]) if is_river else [phrase]

    return [[part for phrase in line for part in parted(phrase)] for line in lines]


def part_crowded(sheet: Sheet, columns: Columns, line: Line, fewest: int) -> Line:
    """Cuts the phrases that have a space in each gutter under them, if that makes `fewest` cells or more."""
    parts = []
    for phrase in line:
        under = columns.under(phrase)
        blanks = spaces(sheet, phrase).tolist() if len(under) >= fewest and " " in phrase.text else []
        chosen = _widest_in_gutters(columns, under, blanks)
        # In a run of headers, the widest may all but touch its neighbour.
        if 2 <= len(chosen) == len(under) - 2:
            chosen = _widest_in_gutters(columns, under, blanks + blanks_in(sheet, phrase.box, 0.15).tolist())
        is_crowded = len(chosen) + 1 >= max(fewest, len(under) - (len(under) > 4))
        pieces = cut(sheet, phrase, list(chosen)) if is_crowded else [phrase]
        # A text that spans columns may have its spaces over the gutters by chance.
        fits = [piece.is_value or _is_aligned(columns, piece, 2 * sheet.unit) for piece in pieces]
        runs_on = any(piece.text[-1] in ",{(" for piece in pieces)
        runs_on |= len(pieces) == 2 and pieces[1].text[0] in ("[" if pieces[0].is_value else "([")
        parts += pieces if np.mean(fits) > 0.6 and not runs_on else [phrase]
    return parts


def _widest_in_gutters(columns: Columns, under: range, blanks: list[list[int]]) -> set[tuple[int, int]]:
    chosen = set()
    for column in under[:-1]:
        low, high = columns.rights[column] - 1, columns.lefts[column + 1] + 1
        if fitting := [(start, stop) for start, stop in blanks if start < high and stop > low]:
            chosen.add(max(fitting, key=lambda blank: blank[1] - blank[0]))
    return chosen


def part_upper_headers(sheet: Sheet, columns: Columns, line: Line, lower: list[Line]) -> Line:
    """Cuts a text over several columns if it is really their tightly set headers, or their first lines."""
    below = {column: phrase for other in lower for phrase in other for column in columns.under(phrase)}
    named = {under[0] for phrase in line if len(under := columns.under(phrase)) == 1}
    parts = []
    for phrase in line:
        under = columns.under(phrase)
        # One heading would not tell apart columns whose own headers are all the same.
        children = {below[column] for column in under if column in below}
        if not children or (len(children) == len(under) > 1 and len({child.text for child in children}) == 1):
            parts += part_crowded(sheet, columns, [phrase], 2)
            continue
        has_like_neighbour = len(named) > 1 and not named.isdisjoint((under.start - 1, under.stop))
        pieces = (
            part_crowded(sheet, columns, [phrase], 2) if has_like_neighbour or len(under) > 2 else [phrase]
        )
        is_ruled = sheet.across.parts(phrase.y, phrase.y + 1.5 * sheet.unit, phrase.x)
        is_apart = not is_ruled and all(_is_aligned(columns, piece, sheet.unit) for piece in pieces)
        parts += pieces if is_apart else [phrase]
    return parts


def _is_aligned(columns: Columns, phrase: Phrase, unit: float) -> bool:
    column, *others = columns.under(phrase)
    left, right = phrase.left - columns.lefts[column], phrase.right - columns.rights[column]
    return not others and min(abs(left), abs(right), abs(left + right) / 2) < 0.25 * unit


def _gutters(sheet: Sheet, lines: list[Line]) -> list[float]:
    """The valleys in the count of lines with ink, where as many lines part as run across."""
    boxes = np.array([(phrase.left, phrase.right) for line in lines for phrase in line])
    # A label between two rows parts from the cells of both.
    rows = [
        sorted(line + following, key=lambda phrase: phrase.left)
        for line, following in pairwise(lines)
        if len(line) == 1 or (len(following) == 1 and following[0].right < line[0].left)
        if height_of(following) - height_of(line) < 1.3 * sheet.unit
    ]
    gaps = np.array([(a.right, b.left) for line in lines + rows for a, b in pairwise(line)]).reshape(-1, 2)
    edges = np.unique(boxes)
    started, ended = (np.searchsorted(np.sort(side), edges, "right") for side in boxes.T)
    changes = np.diff(started - ended, prepend=-1) != 0
    edges, counts = edges[changes], (started - ended)[changes]
    cuts = []
    valleys = np.flatnonzero((counts[1:-1] < counts[:-2]) & (counts[1:-1] < counts[2:])) + 1
    numbers = boxes[[phrase.is_number for line in lines for phrase in line]]
    for index in valleys:
        low, high = edges[index], edges[index + 1]
        across = boxes[(boxes[:, 0] < high) & (boxes[:, 1] > low)]
        parting = gaps[(gaps[:, 0] <= low) & (gaps[:, 1] >= high)]
        deeper = edges[valleys[counts[valleys] < counts[index]]]
        is_deepest = ~((parting[:, :1] <= deeper) & (deeper < parting[:, 1:])).any(axis=1)
        # Where numbers run across, the wide gaps beside the dashes of their column belong to a deeper valley.
        if ((numbers[:, 0] < high) & (numbers[:, 1] > low)).sum() > 1:
            parting = parting[is_deepest]
        if len(across) and is_deepest.sum() < 0.6 * len(lines):
            reach = across[:, 0].min() - sheet.unit, across[:, 1].max() + sheet.unit
            parting = parting[(parting[:, 0] > reach[0]) & (parting[:, 1] < reach[1])]
        # Beside the label of a group, the other rows of the group begin after the gutter.
        indented = sum(abs(line[0].left - high) < 0.3 * sheet.unit for line in lines)
        indented *= len(parting) > 1 or any(line[0].turned and line[0].right < high for line in lines)
        if len(parting) + indented >= counts[index] or _is_ruled(sheet, lines, low, high):
            cuts.append((low + high) / 2)
    return cuts


def _is_ruled(sheet: Sheet, lines: list[Line], left: float, right: float) -> bool:
    rules = sheet.down.within(left, right)
    return (rules[:, 3] - rules[:, 2]).sum() > 0.4 * (height_of(lines[-1]) - height_of(lines[0]))


def _strips(lines: list[Line], cuts: list[float]) -> list[_Strip]:
    strips: dict[int, _Strip] = {}
    for index, line in enumerate(lines):
        for phrase in line:
            if (slot := bisect(cuts, phrase.left)) == bisect(cuts, phrase.right):
                strips.setdefault(slot, {}).setdefault(index, []).append(phrase)
    return [strips[slot] for slot in sorted(strips)]


def _without_phantoms(sheet: Sheet, strips: list[_Strip], lines: list[Line], first_data: int) -> list[_Strip]:
    """Drops the strips made by a few texts that stand in a gutter, over the columns on both sides."""
    strips = list(strips)
    for index in range(len(strips) - 2, 0, -1):
        beside = strips[index - 1].keys() | strips[index + 1].keys()
        # A cell between two rows has the cells of both beside it.
        company = strips[index].keys() & beside | {
            line
            for line in strips[index]
            if line > first_data and {line - 1, line + 1} <= beside
            if height_of(lines[line + 1]) - height_of(lines[line - 1]) < 2.6 * sheet.unit
        }
        is_column = any(line >= first_data or len(lines[line]) > 0.6 * len(strips) for line in company)
        is_column |= bool(company) and sum(line >= first_data for line in strips[index]) > 1
        # Justified text leaves wide spaces in a few of its lines, where the others run on.
        own = [phrase for row in strips[index].values() for phrase in row]
        is_run_over = any(row[0] is not lines[line][0] for line, row in strips[index].items()) and any(
            other.left < own[0].left < other.right for line in lines[first_data:] for other in line
        )
        if is_run_over and min(strips[index]) >= first_data and not any(phrase.is_number for phrase in own):
            is_column = False
        is_few = len(strips[index]) <= len(lines) / 4 + 1 or not company
        if is_few and not is_column and not _is_stray_header(strips[index], strips[index + 1], first_data):
            del strips[index]
    return strips


def _mended(sheet: Sheet, strips: list[_Strip], lines: list[Line], first_data: int) -> list[_Strip]:
    """Joins the strips that are parts of one column."""
    mended = strips[:1]
    for after in strips[1:]:
        before = mended[-1]
        gutter = max(row[-1].right for row in before.values()), min(row[0].left for row in after.values())
        if _is_ruled(sheet, lines, *gutter) or not _are_one(sheet, before, after, lines, first_data):
            mended.append(after)
        else:
            mended[-1] = {line: before.get(line, []) + after.get(line, []) for line in before | after}
    return mended


def _is_stray_header(header: _Strip, values: _Strip, first_data: int) -> bool:
    """Whether one strip has only a header and the other only values, as when they are aligned differently."""
    return max(header) < first_data <= min(values)


def _are_one(sheet: Sheet, before: _Strip, after: _Strip, lines: list[Line], first_data: int) -> bool:
    start, stop = min(row[0].left for row in before.values()), max(row[-1].right for row in after.values())
    pairs = {
        line: (first, second)
        for line in before | after
        for first, second in pairwise(lines[line])
        if (first is before.get(line, [None])[-1] and second.right <= stop)
        or (second is after.get(line, [None])[0] and first.left >= start)
    }
    if not pairs:
        return _is_stray_header(before, after, first_data) or _is_stray_header(after, before, first_data)
    if any(a.turned or b.turned or sheet.down.parts(a.right, b.left, a.y) for a, b in pairs.values()):
        return False
    if min(after) >= first_data and all(_CITATION.fullmatch(row[0].text) for row in after.values()):
        return True
    # Columns of ticks are narrow, and seldom have one in the same row.
    ticks = [[row[0] for line, row in strip.items() if line >= first_data] for strip in (before, after)]
    if all(ticks) and all(phrase.text in MARKS for phrase in ticks[0] + ticks[1]):
        return False
    # Labels that stand beside the labels of their groups may be as close to them as words are.
    own = [row[0] for line, row in after.items() if line >= first_data and row[0] is lines[line][0]]
    if len(own) > max(2, len(after) / 2) and np.ptp([phrase.left for phrase in own]) < 0.3 * sheet.unit:
        return False
    gaps = [(second.left - first.right) / sheet.unit for first, second in pairs.values()]
    if max(gaps) < _WIDE_SPACE and len(pairs) < 0.45 * sum(len(line) > 1 for line in lines):
        return True
    if max(min(before), min(after)) < first_data:
        return False
    # Justified text in a narrow column leaves wide spaces.
    is_wordy = not any(phrase.is_value for row in after.values() for phrase in row)
    if (
        is_wordy
        and min(before) < first_data <= min(after)
        and len(after) < 0.6 * len(before)
        and before.keys() >= after.keys()
    ):
        return True
    hang_on = np.mean(
        [
            second.text[0] in "±(/[%"
            or first.text[-1] in "/$,"
            or (re.search(r"\d ?×$", first.text) is not None and " " in first.text)
            for first, second in pairs.values()
        ]
    )
    are_words = np.mean([not second.is_value for _, second in pairs.values()])
    return bool((hang_on > 0.6 and min(gaps) < _WIDE_SPACE) or (are_words > 0.6 and max(gaps) < 1.1))


def _columns(sheet: Sheet, strips: list[_Strip]) -> Columns:
    # The headers of several columns stand in emptier lines, and would make a column seem wider than it is.
    filled = Counter(line for strip in strips for line in strip)
    lefts: list[int] = []
    rights: list[int] = []
    for strip in strips:
        rows = [row for line, row in strip.items() if lefts and filled[line] > 0.6 * len(strips)]
        lefts.append(min(row[0].left for row in rows or strip.values()))
        rights.append(max(row[-1].right for row in rows or strip.values()))
    borders = []
    for right, left in zip(rights, lefts[1:], strict=False):
        rules = sheet.down.within(right, left)
        borders.append(float(rules[:, :2].mean()) if len(rules) else (right + left) / 2)
    return Columns(lefts, rights, borders)
