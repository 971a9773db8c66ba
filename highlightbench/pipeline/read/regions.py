"""The parts of a page that may be tables, and their captions."""

from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from ...table import Box
from .captions import caption_kind, is_note
from .margins import is_prose, is_sliver, table_lines
from .phrases import Line, Phrase, bounds, height_of, level_lines
from .rules import Rules, Sheet
from .zones import Zone, find_zones, is_wordy

# A caption with no "Table 1" has at most this many lines.
_LONGEST_TITLE = 4


@dataclass(eq=False)
class Passage:
    """Lines of text that follow each other closely. `kind` is table or figure for a numbered caption."""

    lines: list[Line]
    kind: str | None = None

    @property
    def box(self) -> Box:
        return _box(self.lines)


@dataclass(eq=False)
class Region:
    """`lines` and `rules` are the table's own."""

    lines: list[Line]
    rules: np.ndarray
    captions: list[Passage] = field(default_factory=list)

    @property
    def box(self) -> Box:
        return bounds([_box(self.lines), *self.rules[:, [2, 0, 3, 1]].tolist()])

    @property
    def kind(self) -> str | None:
        return next((passage.kind for passage in self.captions if passage.kind), None)


def find_regions(sheet: Sheet, lines: list[Line]) -> tuple[list[Region], list[Passage]]:
    """The regions in reading order, and the text that belongs to none of them."""
    regions, passages = [], []
    phrases = [phrase for line in lines for phrase in line]
    for zone in find_zones(sheet, phrases):
        lines = [line for line in level_lines(zone.phrases, sheet.unit) if not is_sliver(sheet, line)]
        found = _regions(sheet, zone, lines)
        taken = {phrase for region in found for line in region.lines for phrase in line}
        passages += _passages(sheet, zone, [line for line in lines if taken.isdisjoint(line)])
        regions += found
    _give_captions(regions, passages, sheet.unit)
    captions = {passage for region in regions for passage in region.captions}
    rest = [passage for passage in passages if passage not in captions]
    for caption in (passage for passage in rest if passage.kind == "table"):
        walls = [passage for passage in passages if passage.kind or is_wordy(_text(passage.lines[0]))]
        regions += _beside(caption, [other.box for other in (*regions, *walls)], phrases, sheet.unit)
    return regions, rest


def _beside(caption: Passage, walls: list[Box], phrases: list[Phrase], unit: float) -> list[Region]:
    """Whatever is printed between a caption and the next text: a table on its side, or in very small type."""
    left, top, right, bottom = caption.box
    walls = [box for box in walls if box[0] < right and box[2] > left]
    left, _, right, _ = bounds(walls) if walls[1:] else (0, 0, np.inf, 0)
    above = max((box[3] for box in walls if box[3] <= top), default=0)
    below = min((box[1] for box in walls if box[1] >= bottom), default=np.inf)
    sides = (
        [phrase for phrase in phrases if left < phrase.x < right and low < phrase.y < high]
        for low, high in ((above, top), (bottom, below))
    )
    printed = max(sides, key=len)
    return [Region(level_lines(printed, unit), np.zeros((0, 4), int), [caption])] if len(printed) > 3 else []


def _box(lines: list[Line]) -> Box:
    return bounds(phrase.box for line in lines for phrase in line)


def _text(line: Line) -> str:
    return " ".join(phrase.text for phrase in line)


def _width(line: Line) -> int:
    return line[-1].right - line[0].left


def _passages(sheet: Sheet, zone: Zone, lines: list[Line]) -> list[Passage]:
    passages: list[Passage] = []
    for line in lines:
        kind = caption_kind(_text(line))
        if passages and _runs_on(sheet, zone, passages[-1], line, kind):
            passages[-1].lines.append(line)
        else:
            passages.append(Passage([line], kind))
    return passages


def _runs_on(sheet: Sheet, zone: Zone, passage: Passage, line: Line, kind: str | None) -> bool:
    last, unit = passage.lines[-1], sheet.unit
    above, y = height_of(last), height_of(line)
    size = max(unit, (_box([last])[3] - _box([last])[1]) / 1.45)
    pitch = above - height_of(passage.lines[-2]) + 0.35 * unit if passage.lines[1:] else 2.45 * size
    is_under = line[0].left < last[-1].right and last[0].left < line[-1].right
    if y - above > pitch or not is_under or Rules(zone.rules).parts(above, y, line[0].x):
        return False
    # A line of a paragraph may happen to start with "Table 2."
    if kind:
        return is_wordy(_text(last)) and not passage.kind and _text(last)[-1] not in ".!?"
    gaps = [after.left - before.right for before, after in pairwise(line)]
    # Justified text may have spaces as wide as a table's gutters, but its lines end together.
    widest = max(gaps, default=0) / size
    is_justified = abs(line[-1].right - last[-1].right) < 0.4 * unit and widest < 3.5
    is_spaced = widest < 1.3 and len(_text(line).split()) > 1.5 * len(line)
    is_loose = (is_justified or widest < 1.3) and is_wordy(_text(line))
    is_flush = is_justified and widest < 2 and abs(line[0].left - last[0].left) < 0.4 * unit
    is_text = is_prose(sheet, line) or is_loose or ((is_spaced or is_flush) and is_wordy(_text(last)))
    has_begun = (
        passage.kind
        or passage.lines[1:]
        or is_prose(sheet, last)
        or (is_justified and is_wordy(_text(last)) and is_prose(sheet, line))
    )
    is_unfinished = _width(last) > 0.8 * _width(line) or len(_text(last)) < 12
    return is_text and is_unfinished and bool(has_begun)


def _regions(sheet: Sheet, zone: Zone, lines: list[Line]) -> list[Region]:
    passages = _passages(sheet, zone, lines)
    rows = [
        passage.lines[0]
        for passage in passages
        if not passage.kind and not passage.lines[1:] and not is_prose(sheet, passage.lines[0])
    ]
    walls = [passage.box for passage in passages if _is_wall(zone, passage, rows, sheet.unit)]
    lines = [line for line in lines if not any(box[1] <= height_of(line) <= box[3] for box in walls)]
    rows = [line for line in lines if not is_prose(sheet, line) or _is_crowded_row(zone, line, sheet.unit)]
    cuts = sorted([(box[1] + box[3]) / 2 for box in walls] + _breaks(sheet, zone, lines, rows, walls))
    regions = []
    for top, bottom in pairwise([-np.inf, *cuts, np.inf]):
        own = [row for row in rows if top < height_of(row) < bottom]
        if len(own) > 1:
            near = [line for line in lines if top < height_of(line) < bottom]
            regions += _region(sheet, zone.part(-np.inf, top, np.inf, bottom).rules, near, own)
    return regions


def _frame(zone: Zone, box: Box, unit: float) -> int:
    """The length of two like rules, one above a box and one below it, or 0."""
    left, top, right, bottom = box
    rules = zone.rules[(zone.rules[:, 2] < left + unit) & (zone.rules[:, 3] > right - unit)]
    above, below = rules[rules[:, 0] <= top + 2], rules[rules[:, 1] >= bottom - 2]
    is_framed = len(above) and len(below) and abs(above[-1, 2:] - below[0, 2:]).max() < unit
    return int(above[-1, 3] - above[-1, 2]) if is_framed else 0


def _is_crowded_row(zone: Zone, line: Line, unit: float) -> bool:
    """In type much smaller than the page's, a row's cells run together."""
    left, top, right, bottom = box = _box([line])
    return (
        bottom - top < unit and 0 < 0.6 * _frame(zone, box, unit) < right - left and not is_wordy(_text(line))
    )


def _is_wall(zone: Zone, passage: Passage, rows: list[Line], unit: float) -> bool:
    """Whether a passage cannot be part of a table, as a wrapped cell or a section's heading can."""
    if passage.kind or not any(is_wordy(_text(line)) for line in passage.lines):
        return bool(passage.kind)
    left, top, right, bottom = passage.box
    neighbours = sorted(rows, key=lambda row: max(top - height_of(row), height_of(row) - bottom))[:4]
    width = max(map(_width, neighbours), default=0)
    if _frame(zone, passage.box, unit):
        return len(passage.lines) > 2 and right - left > 0.85 * width
    return right - left > (0.85 * width if passage.lines[1:] else width + 2 * unit)


def _breaks(sheet: Sheet, zone: Zone, lines: list[Line], rows: list[Line], walls: list[Box]) -> list[float]:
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
            is_header = len(following) > max(1, len(row) / 4) and not any(
                cell.is_value for cell in following[1:]
            )
            is_header &= sum(has_results[first:index]) > 1 and any(has_results[index : index + 5])
            texts = [height_of(line) for line in lines if top <= height_of(line) <= bottom]
            usual = float(np.median(others)) if len(others) else np.inf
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
        if is_blank and (is_header or differs):
            return float(foot[0] + head[0]) / 2
    has_title = len(texts) > 2
    if is_header and has_title and len(rules) > 1:
        return texts[1]
    step = np.diff(texts).max()
    # A rule closes the table if the text beyond it is further off than a row would be.
    beyond = max(rules[0, 0] - texts[0], texts[-1] - rules[-1, 0]) if len(rules) and not has_title else 0
    is_apart = step > (1.15 * usual if has_title else usual + 1.3 * unit)
    if beyond > 1.3 * usual or (is_header and is_apart) or step > max(2.6 * usual, usual + 5 * unit):
        return float(np.mean(max(pairwise(sorted([*texts, *rules[:, 0]])), key=np.ptp)))
    return None


def _region(sheet: Sheet, rules: np.ndarray, lines: list[Line], rows: list[Line]) -> list[Region]:
    """The rows, with the lone texts and the rules that go with them. Empty if no table is left."""
    left, top, right, bottom = _box(rows)
    reach = 1.5 * np.median(np.diff([height_of(row) for row in rows])) + sheet.unit
    rules = rules[(rules[:, 2] < right) & (rules[:, 3] > left)]
    marks = sorted([*(height_of(line) for line in lines), *rules[:, 0]])
    for y in marks:
        bottom = y if bottom < y < bottom + reach else bottom
    for y in reversed(marks):
        top = y if top - reach < y < top else top
    rules = rules[(top <= rules[:, 0]) & (rules[:, 0] <= bottom)]
    near = [line for line in lines if top <= height_of(line) <= bottom]
    own = table_lines(replace(sheet, across=Rules(rules)), near)
    crowded = [row for row in rows if is_prose(sheet, row)]
    if crowded[1:]:
        own = [
            line
            for line in near
            if rules[:, 0].min(initial=top) <= height_of(line) <= rules[:, 0].max(initial=0)
        ]
    is_turned = np.mean([phrase.turned for line in own for phrase in line] or 0) > 0.45
    if len(own) < 2 or is_turned:
        return []
    _, top, _, bottom = _box(own)
    return [Region(own, rules[(top - reach <= rules[:, 0]) & (rules[:, 0] <= bottom + reach)])]


def _give_captions(regions: list[Region], passages: list[Passage], unit: float) -> None:
    """Gives each region its numbered caption and its notes, or else the short texts next to it."""
    pairs = [
        (gap, side, region, passage)
        for region in regions
        for side, (gap, passage) in _neighbours(region, regions, passages).items()
        if gap < (7 if passage.kind else 4) * unit
    ]
    pairs.sort(key=lambda pair: pair[0])
    # A paper has all its tables' captions on one side, which tells whose a caption between two tables is.
    usual = max(
        (-1, 1),
        key=lambda side: sum(
            1 - gap / (70 * unit) for gap, at, _, passage in pairs if at == side and passage.kind == "table"
        ),
    )
    pairs.sort(
        key=lambda pair: (pair[3].kind != "table", pair[1] != {"table": usual, None: -1}.get(pair[3].kind, 1))
    )
    given: set[Passage] = set()
    for gap, side, region, passage in pairs:
        if passage.kind:
            is_own = not region.kind and (
                passage.kind == "table" or side == 1 or "Fig" not in _text(passage.lines[0])
            )
        else:
            is_title = not region.kind and len(passage.lines) <= _LONGEST_TITLE
            is_own = is_title or (side == 1 and gap < 2 * unit and is_note(passage.lines[0][0].glyphs))
        if is_own and passage not in given:
            given.add(passage)
            region.captions = sorted([*region.captions, passage], key=lambda passage: passage.box[1])


def _neighbours(
    region: Region, regions: list[Region], passages: list[Passage]
) -> dict[int, tuple[int, Passage]]:
    """The passage just above (-1) and just below (1), and its distance. A numbered one may be the next but one."""
    left, top, right, bottom = region.box
    found = {}
    for side in (-1, 1):
        others: list[Region | Passage] = [*regions, *passages]
        gaps = {
            other: top - box[3] if side < 0 else box[1] - bottom
            for other in others
            if (box := other.box)[0] < right and box[2] > left and other is not region
            if (box[1] + box[3] - top - bottom) * side > 0
        }
        nearest = sorted(gaps, key=gaps.__getitem__)[:2]
        if nearest and isinstance(first := nearest[0], Passage):
            last = nearest[-1]
            is_passed = isinstance(last, Passage) and last.kind and not first.kind and len(first.lines) < 3
            found[side] = (
                (gaps[last], last) if is_passed and isinstance(last, Passage) else (gaps[first], first)
            )
    return found
