"""Cuts a page into zones: columns of text, in each of which one thing follows another from the top."""

from dataclasses import dataclass
from statistics import fmean

import numpy as np

from .captions import caption_kind, is_wordy
from .phrases import Phrase, level_lines
from .rules import Sheet


@dataclass(frozen=True)
class Zone:
    """`rules` are the long ones that run across, as in `Rules.lines`."""

    phrases: list[Phrase]
    rules: np.ndarray

    def part(self, left: float, top: float, right: float, bottom: float) -> "Zone":
        y, x = self.rules[:, :2].mean(axis=1), self.rules[:, 2:].mean(axis=1)
        return Zone(
            [phrase for phrase in self.phrases if left <= phrase.x < right and top <= phrase.y < bottom],
            self.rules[(left <= x) & (x < right) & (top <= y) & (y < bottom)],
        )


def find_zones(sheet: Sheet, phrases: list[Phrase]) -> list[Zone]:
    """The zones in reading order."""
    zones, pending = [], [Zone(phrases, _long_rules(sheet))]
    while pending:
        zone = pending.pop()
        if gutter := _tallest_gutter(zone, sheet.unit):
            x, top, bottom = gutter
            far = np.inf
            boxes = (
                (-far, bottom, far, far),
                (x, top, far, bottom),
                (-far, top, x, bottom),
                (-far, -far, far, top),
            )
            pending += [zone.part(*box) for box in boxes]
        elif zone.phrases:
            zones.append(zone)
    return zones


def _long_rules(sheet: Sheet) -> np.ndarray:
    """The pieces of a rule that upright ones interrupt are joined."""
    rules: list[list[int]] = []
    for line in sorted(sheet.across.lines.tolist(), key=lambda line: line[2]):
        reach = 0.5 * sheet.unit
        pieces = (
            rule for rule in rules if rule[0] <= line[1] and line[0] <= rule[1] and line[2] < rule[3] + reach
        )
        if rule := next(pieces, None):
            rule[3] = max(rule[3], line[3])
        else:
            rules.append(line)
    long = sorted(rule for rule in rules if rule[3] - rule[2] > 7 * sheet.unit)
    return np.array(long, int).reshape(-1, 4)


def _tallest_gutter(zone: Zone, unit: float) -> tuple[float, float, float] | None:
    """The middle, top and bottom of a blank strip that has unrelated things on its two sides."""
    boxes = np.array([phrase.box for phrase in zone.phrases] + zone.rules[:, [2, 0, 3, 1]].tolist())
    if not zone.phrases:
        return None
    is_edge = [is_wordy(phrase.text) or caption_kind(phrase.text) is not None for phrase in zone.phrases]
    strips = set()
    for left, top, right, bottom in boxes[is_edge + [True] * len(zone.rules)].tolist():
        for x in (left - 0.5 * unit, right + 0.5 * unit):
            blocking = boxes[(boxes[:, 0] < x + 0.3 * unit) & (boxes[:, 2] > x - 0.3 * unit)]
            middles, y = (blocking[:, 1] + blocking[:, 3]) / 2, (top + bottom) / 2
            start = blocking[middles <= y, 3].max(initial=0)
            stop = blocking[middles > y, 1].min(initial=boxes[:, 3].max() + 1)
            beside = boxes[(boxes[:, 3] > start) & (boxes[:, 1] < stop)]
            before, after = beside[beside[:, 2] < x, 2], beside[beside[:, 0] > x, 0]
            if len(before) > 1 and len(after) > 1 and stop - start > 3 * unit:
                strips.add(((before.max() + after.min()) / 2, start, stop))
    tallest_first = sorted(strips, key=lambda strip: (strip[1] - strip[2], strip))
    return next((strip for strip in tallest_first if _is_gutter(zone, *strip, unit)), None)


def _is_gutter(zone: Zone, x: float, top: float, bottom: float, unit: float) -> bool:
    """Whether a strip parts columns of a page, rather than of a table."""
    left, right = zone.part(-np.inf, top, x, bottom), zone.part(x, top, np.inf, bottom)
    if not (left.phrases and right.phrases):
        return False
    # Of each line on either side, the phrase that faces the other side.
    facing = (
        [line[-1] for line in level_lines(left.phrases, unit)],
        [line[0] for line in level_lines(right.phrases, unit)],
    )
    if all(any(caption_kind(phrase.text) for phrase in side.phrases) for side in (left, right)):
        return True
    crossing = zone.rules[(zone.rules[:, 2] < x) & (x < zone.rules[:, 3])]
    above, below = crossing[crossing[:, 1] == top], crossing[crossing[:, 0] == bottom]
    is_closed = len(above) > 0 and len(below) > 0 and abs(above[0, 2:] - below[0, 2:]).max() < unit
    frames = [_has_frame(side.rules, unit) for side in (left, right)]
    are_results = not any(frames) and fmean(phrase.is_value for phrase in right.phrases) > 0.8
    if (is_closed and bottom - top < 45 * unit) or (len(crossing) and are_results):
        return False
    if all(frames) and sum(not phrase.is_value for phrase in facing[1]) > 0.7 * len(facing[1]):
        return True
    shares = []
    for ours, theirs, side in zip(facing, facing[::-1], (left, right), strict=True):
        # The cells of a table's row share a baseline, which neighbours on a page do only by chance.
        cells = np.array([phrase.y for phrase in theirs if not is_wordy(phrase.text)])
        is_paired = [bool((abs(cells - phrase.y) < 0.25 * unit).any()) for phrase in ours]
        prose = [paired for phrase, paired in zip(ours, is_paired, strict=True) if is_wordy(phrase.text)]
        is_flowing = len(prose) >= max(3, 0.25 * len(ours)) or len(prose) > 8
        has_caption = any(caption_kind(phrase.text) for phrase in side.phrases)
        shares.append(fmean(is_paired))
        if (is_flowing and prose.count(False) >= max(3, 0.4 * len(prose))) or (
            has_caption and sum(is_wordy(phrase.text) for phrase in theirs) > 1
        ):
            return True
    return any(frames) and max(shares) < 0.65 and min(map(len, facing)) > 2


def _has_frame(rules: np.ndarray, unit: float) -> bool:
    """Whether two rules with the same ends have room for rows between them."""
    are_alike = abs(rules[:, None, 2:] - rules[:, 2:]).max(axis=2) < unit
    return bool((are_alike & (rules[:, None, 0] - rules[:, 0] > 3 * unit)).any())
