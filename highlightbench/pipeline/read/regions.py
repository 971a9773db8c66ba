"""The parts of a page that may be tables, and their captions."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from math import ceil
from typing import NamedTuple

import numpy as np

from ...table import Box
from .boxes import bounds
from .breaks import find_breaks
from .captions import is_note, is_wordy
from .margins import is_prose, is_sliver, table_lines
from .passages import Passage, box_of, find_passages, text_of, width_of
from .phrases import Line, Phrase, height_of, level_lines
from .rules import Rules, Sheet
from .scan import legibility
from .zones import Zone, find_zones

# A caption with no "Table 1" has at most this many lines.
_LONGEST_TITLE = 4


@dataclass(eq=False)
class Region:
    """`lines` and `rules` are the table's own."""

    lines: list[Line]
    rules: np.ndarray
    captions: list[Passage] = field(default_factory=list)

    @property
    def box(self) -> Box:
        return bounds([box_of(self.lines), *self.rules[:, [2, 0, 3, 1]].tolist()])

    @property
    def kind(self) -> str | None:
        return next((passage.kind for passage in self.captions if passage.kind), None)


class _Offer(NamedTuple):
    """A passage that may be a region's caption."""

    region: Region
    passage: Passage
    is_below: bool
    gap: int


def find_regions(sheet: Sheet, lines: list[Line]) -> tuple[list[Region], list[Passage]]:
    """The regions in reading order, and the text that belongs to none of them."""
    regions, passages = [], []
    phrases = [phrase for line in lines for phrase in line]
    for zone in find_zones(sheet, phrases):
        lines = [line for line in level_lines(zone.phrases, sheet.unit) if not is_sliver(sheet, line)]
        found = _regions(sheet, zone, lines)
        taken = {phrase for region in found for line in region.lines for phrase in line}
        passages += find_passages(sheet, zone, [line for line in lines if taken.isdisjoint(line)])
        regions += found
    _give_captions(regions, passages, sheet.unit)
    captions = {passage for region in regions for passage in region.captions}
    rest = [passage for passage in passages if passage not in captions]
    for caption in (passage for passage in rest if passage.kind == "table"):
        walls = [other.box for other in passages if other.kind or is_wordy(text_of(other.lines[0]))]
        regions += _beside(caption, walls + [region.box for region in regions], phrases, sheet.unit)
    return regions, rest


def _beside(caption: Passage, walls: list[Box], phrases: list[Phrase], unit: float) -> list[Region]:
    """Whatever is printed between a caption and the next text: a table on its side, or in very small type."""
    left, top, right, bottom = caption.box
    walls = [box for box in walls if box[0] < right and box[2] > left]
    left, _, right, _ = bounds(walls) if walls[1:] else (0, 0, max(phrase.right for phrase in phrases), 0)
    above = max((box[3] for box in walls if box[3] <= top), default=0)
    below = min((box[1] for box in walls if box[1] >= bottom), default=np.inf)
    sides = (
        [phrase for phrase in phrases if left < phrase.x < right and low < phrase.y < high]
        for low, high in ((above, top), (bottom, below))
    )
    printed = max(sides, key=len)
    return [Region(level_lines(printed, unit), np.zeros((0, 4), int), [caption])] if len(printed) > 3 else []


def _regions(sheet: Sheet, zone: Zone, lines: list[Line]) -> list[Region]:
    passages = find_passages(sheet, zone, lines)
    rows = [
        passage.lines[0]
        for passage in passages
        if not passage.kind and not passage.lines[1:] and not is_prose(sheet, passage.lines[0])
    ]
    walls = [passage.box for passage in passages if _is_wall(zone, passage, rows, sheet.unit)]
    lines = [line for line in lines if not any(box[1] <= height_of(line) <= box[3] for box in walls)]
    rows = [line for line in lines if not is_prose(sheet, line) or _is_crowded_row(zone, line, sheet.unit)]
    cuts = sorted([(box[1] + box[3]) / 2 for box in walls] + find_breaks(sheet, zone, lines, rows, walls))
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
    left, top, right, bottom = box = box_of([line])
    return (
        bottom - top < unit
        and 0 < 0.6 * _frame(zone, box, unit) < right - left
        and not is_wordy(text_of(line))
    )


def _is_wall(zone: Zone, passage: Passage, rows: list[Line], unit: float) -> bool:
    """Whether a passage cannot be part of a table, as a wrapped cell or a section's heading can."""
    if passage.kind or not any(is_wordy(text_of(line)) for line in passage.lines):
        return bool(passage.kind)
    left, top, right, bottom = passage.box
    if any(top < height_of(row) < bottom + unit and row[0].left > right and row[-1].is_value for row in rows):
        return False
    neighbours = sorted(rows, key=lambda row: max(top - height_of(row), height_of(row) - bottom))[:4]
    width = max(map(width_of, neighbours), default=0)
    if _frame(zone, passage.box, unit):
        return len(passage.lines) > 2 and right - left > 0.85 * width
    return right - left > (0.85 * width if passage.lines[1:] else width + 2 * unit)


def _region(sheet: Sheet, rules: np.ndarray, lines: list[Line], rows: list[Line]) -> list[Region]:
    """The rows, with the lone texts and the rules that go with them. Empty if no table is left."""
    left, top, right, bottom = box_of(rows)
    reach = 1.5 * np.median(np.diff([height_of(row) for row in rows])) + sheet.unit
    rules = rules[(rules[:, 2] < right) & (rules[:, 3] > left)]
    marks = sorted([*(height_of(line) for line in lines), *rules[:, 0]])
    for y in marks:
        bottom = ceil(y) if bottom < y < bottom + reach else bottom
    for y in reversed(marks):
        top = int(y) if top - reach < y < top else top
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
    _, top, _, bottom = box_of(own)
    return [Region(own, rules[(top - reach <= rules[:, 0]) & (rules[:, 0] <= bottom + reach)])]


def _give_captions(regions: list[Region], passages: list[Passage], unit: float) -> None:
    """Gives each region its numbered caption and its notes, or else the short texts next to it."""
    offers = [offer for region in regions for offer in _offers(region, regions, passages)]
    offers = sorted((o for o in offers if o.gap < (7 if o.passage.kind else 4) * unit), key=lambda o: o.gap)
    # A paper has all its tables' captions on one side, which tells whose a caption between two tables is.
    votes = Counter(offer.is_below for offer in offers if offer.passage.kind == "table")
    is_usually_below = {
        "table": max(votes, key=votes.__getitem__, default=False),
        "figure": True,
        None: False,
    }
    offers.sort(key=lambda o: (o.passage.kind != "table", o.is_below != is_usually_below[o.passage.kind]))
    given: set[Passage] = set()
    for region, passage, is_below, gap in offers:
        start = text_of(passage.lines[0])
        if region.kind:
            is_own = not passage.kind and is_below and gap < 2 * unit and is_note(start)
        elif passage.kind:
            is_own = is_below or not start.upper().startswith("FIG")
        else:
            is_own = (
                len(passage.lines) <= _LONGEST_TITLE
                and any(map(str.isalpha, start))
                and legibility(passage.lines) > 0.3
            )
        if is_own and passage not in given:
            given.add(passage)
            region.captions = sorted([*region.captions, passage], key=lambda passage: passage.box[1])


def _offers(region: Region, regions: list[Region], passages: list[Passage]) -> Iterator[_Offer]:
    """The passage next to a region on either side, and a numbered caption just beyond a short one."""
    left, top, right, bottom = region.box
    others: list[Region | Passage] = [*regions, *passages]
    for is_below in (False, True):
        gaps = {
            other: box[1] - bottom if is_below else top - box[3]
            for other in others
            if (box := other.box)[0] < right and box[2] > left and other is not region
            if (box[1] + box[3] > top + bottom) == is_below
        }
        for index, other in enumerate(sorted(gaps, key=gaps.__getitem__)[:2]):
            if isinstance(other, Region) or (index and not other.kind):
                break
            yield _Offer(region, other, is_below, gaps[other])
            if other.kind or len(other.lines) > 2:
                break
