"""The table's lines, told from underlines and from strokes of text, and lifted off the page."""

from dataclasses import dataclass

import cv2
import numpy as np

from .page import Page
from .shapes import extents, rectangle, runs

_FAINTEST_RULE = 14
_FAINTEST_TEXT = 30
# In digit heights: longer than an em dash, and taller than a bracket.
_SHORTEST_ACROSS, _SHORTEST_DOWN = 2.2, 1.6
_LONGEST_STROKE = 10
# In smaller print, the two pixels beside a rule may hold a decimal point.
_FINE_UNIT = 10


@dataclass(frozen=True)
class Rules:
    """Parallel lines. Each row of `lines` has a line's two faces, then its two ends."""

    lines: np.ndarray

    def within(self, low: float, high: float) -> np.ndarray:
        middles = (self.lines[:, 0] + self.lines[:, 1]) / 2
        return self.lines[(low <= middles) & (middles <= high)]

    def crossing(self, low: float, high: float, at: float) -> np.ndarray:
        """The lines that a step from `low` to `high` crosses, at this point along them."""
        lines = self.within(low, high)
        return lines[(lines[:, 2] <= at) & (at <= lines[:, 3])]

    def parts(self, low: float, high: float, at: float) -> bool:
        return len(self.crossing(low, high, at)) > 0

    def share(self, low: float, high: float, start: int, stop: int) -> float:
        """How much of the stretch from `start` to `stop` has a line between `low` and `high`."""
        ruled = np.zeros(max(stop - start, 1), bool)
        for _, _, first, last in self.within(low, high):
            ruled[max(first - start, 0) : max(last - start, 0)] = True
        return float(ruled.mean())


@dataclass(frozen=True)
class Sheet:
    """A page taken apart. `text` is its ink without rules; `mask` marks that, less long underlines."""

    page: Page
    text: np.ndarray
    mask: np.ndarray
    across: Rules
    down: Rules
    underlines: Rules

    @property
    def unit(self) -> float:
        return self.page.unit


def lift_rules(page: Page) -> Sheet:
    ink, unit = page.ink, page.unit
    across, across_ink = _solid_lines(ink, _SHORTEST_ACROSS * unit)
    down, down_ink = _solid_lines(cv2.transpose(ink), _SHORTEST_DOWN * unit)
    across = [line for line in across if not _is_stroke(ink, line, _LONGEST_STROKE * unit)]
    down = [line for line in down if not _is_stroke(ink.T, line, 4 * unit)]
    unruled = cv2.subtract(ink, across_ink)
    down = [line for line in down if not _is_arrow_or_bracket(unruled, line, unit)]
    down = [line for line in down if _is_upright_rule(line, down, across, unit)]
    text = ink.copy()
    for line in down:
        _erase(text.T, down_ink, line)
    for line in down if unit > _FINE_UNIT else []:
        _erase_fringes(text.T, line, unit)
    underlined = text.copy()
    for line in across:
        _erase(text, across_ink, line)
    for line in across if unit > _FINE_UNIT else []:
        if line[3] - line[2] > _LONGEST_STROKE * unit:
            _erase_fringes(text, line, unit)
    strongest = cv2.dilate(text, rectangle(1.5 * unit, unit))
    # JPEG leaves ripples beside strong ink, even that of a rule.
    mask = (text > _FAINTEST_TEXT) & (text > strongest // 3) & (text > cv2.dilate(ink, rectangle(9, 9)) // 5)
    rules, underlines, uprights = [], [], _rules(down)
    for line in across:
        if _is_underline(mask, line, uprights, unit):
            area = np.s_[line[0] : line[1], line[2] : line[3]]
            text[area] = underlined[area]
            underlines.append(line)
        else:
            rules.append(line)
    parts = extents(mask)
    rules += _lift_dashed(text, mask, parts, unit, is_upright=False)
    down += _lift_dashed(text.T, mask.T, parts[:, [1, 0, 3, 2]], unit, is_upright=True)
    return Sheet(page, text, mask, _rules(rules), _rules(down), _rules(underlines))


def _rules(lines: list[list[int]]) -> Rules:
    return Rules(np.array(lines, int).reshape(-1, 4))


def _solid_lines(ink: np.ndarray, shortest: float) -> tuple[list[list[int]], np.ndarray]:
    """Runs of even ink along the rows, joined where they lie side by side, and the ink that they explain."""
    even = cv2.morphologyEx(ink, cv2.MORPH_OPEN, rectangle(shortest, 1))
    lines: list[list[int]] = []
    previous: list[list[int]] = []
    for y in np.flatnonzero(even.max(axis=1) >= _FAINTEST_RULE).tolist():
        current = []
        explained = even[y] >= 0.7 * ink[y] - 8
        for start, stop in runs(even[y] >= _FAINTEST_RULE).tolist():
            if np.count_nonzero(explained[start:stop]) < 0.75 * (stop - start):
                continue
            beside = (old for old in previous if old[1] == y and abs(old[2] - start) + abs(old[3] - stop) < 7)
            if line := next(beside, None):
                line[1:] = y + 1, min(line[2], start), max(line[3], stop)
            else:
                lines.append(line := [y, y + 1, start, stop])
            current.append(line)
        previous = current
    return lines, even


def _is_stroke(ink: np.ndarray, line: list[int], longest: float) -> bool:
    """Whether a short line is only serifs that run together, or a ripple beside text."""
    low, high, start, stop = line
    if stop - start > longest:
        return False
    level = max(0.6 * np.median(ink[low:high, start:stop].max(axis=0)), 50)
    # Other rules may meet its ends.
    start, stop = start + 3, max(stop - 3, start + 4)
    for near, far in ((low - 1, low - 2), (high, high + 1)):
        side, beyond = (ink[np.clip(y, 0, len(ink) - 1), start:stop] for y in (near, far))
        if 0.15 < np.mean(side > level) < 0.97 and (beyond > 0.5 * level).any():
            return True
    return False


def _is_arrow_or_bracket(ink: np.ndarray, line: list[int], unit: float) -> bool:
    low, high, start, stop = line
    if stop - start > 2.6 * unit:
        return False
    sides = ink[start:stop, max(low - 2, 0) : low], ink[start:stop, high : high + 2]
    left, right = (side.max(axis=1, initial=0) > 60 for side in sides)
    # The pale edge of a bracket's stem is even, and passes for a line.
    is_bracket = np.median(np.hstack(sides).max(axis=1, initial=0)) / 2 > ink[start:stop, low:high].max()
    return bool((left & right).sum() > 1 or is_bracket)


def _is_upright_rule(line: list[int], down: list[list[int]], across: list[list[int]], unit: float) -> bool:
    """A short upright line is a tall glyph, unless it continues another or stands between two rules."""
    low, high, start, stop = line
    if (
        stop - start > 2.6 * unit
        or sum(other[3] - other[2] for other in down if abs(other[0] - low) <= 1) > 4.5 * unit
    ):
        return True
    passing = [rule for rule in across if rule[2] - 2 <= low and high <= rule[3] + 2]
    return any(rule[0] - 1 <= end <= rule[1] + 1 for rule in passing for end in (start, stop)) or all(
        any(abs(rule[0] - end) < 0.8 * unit for rule in passing) for end in (start, stop)
    )


def _erase(text: np.ndarray, even: np.ndarray, line: list[int]) -> None:
    area = np.s_[line[0] : line[1], line[2] : line[3]]
    rest = text[area].astype(int) - even[area]
    text[area] = np.where(rest > 60, rest, 0)


def _erase_fringes(text: np.ndarray, line: list[int], unit: float) -> None:
    """Scanning or scaling leaves a ragged pixel or two along a rule: faint, or longer than a letter."""
    low, high, start, stop = line
    along = slice(max(start - 2, 0), stop + 2)
    for rows, beyond in ((slice(max(low - 2, 0), low + 1), low - 3), (slice(high - 1, high + 2), high + 2)):
        fringe = text[rows, along]
        if fringe.any():
            inked = np.ascontiguousarray(fringe > _FAINTEST_RULE).view(np.uint8)
            is_long = cv2.morphologyEx(inked, cv2.MORPH_OPEN, rectangle(1.5 * unit, 1)).view(bool)
            # The bar of a T that touches the rule is no fringe.
            near = text[beyond : beyond + 1, along] if 0 <= beyond < len(text) else np.zeros_like(fringe)
            is_clear = cv2.dilate(np.ascontiguousarray(near), rectangle(unit, 1))[0] <= _FAINTEST_TEXT
            fringe[is_clear & (is_long | (fringe.max(axis=0) < 90))] = 0


def _is_underline(mask: np.ndarray, line: list[int], down: Rules, unit: float) -> bool:
    """An underline lies close under text, and is no longer than that text."""
    top, _, left, right = line
    above = mask[max(top - round(1.3 * unit), 0) : top, left:right]
    if not above[-round(0.7 * unit) - 1 :].any():
        return False
    # The short rule under a header keeps clear of the tails of its letters, and is far from its baseline.
    inks = above.sum(axis=1)[-2::-1]
    if (
        inks.any()
        and 1 + (inks > 0).argmax() > 0.28 * unit
        and 1 + (inks > 0.3 * inks.max()).argmax() > 0.62 * unit
    ):
        return False
    blanks = runs(~above.any(axis=0))
    if right - left > 12 * unit and (np.diff(blanks) > 0.8 * unit).sum() > 2:
        return False
    for start, stop in blanks:
        if stop - start > unit * (0.7 if start == 0 or stop == right - left else 1.3):
            return False
    return not (down.parts(left - 1, left + 2, top) or down.parts(right - 2, right + 1, top))


def _lift_dashed(
    text: np.ndarray, mask: np.ndarray, parts: np.ndarray, unit: float, is_upright: bool
) -> list[list[int]]:
    """Finds and erases rows of thin dashes or dots. An upright dash is shorter than a 1 or an l."""
    longest, fewest = (0.9, 4) if is_upright else (1.3, 8)
    thin = parts[(parts[:, 3] <= max(2, 0.2 * unit)) & (parts[:, 2] < longest * unit)]
    lines = []
    for y in np.flatnonzero(np.bincount(thin[:, 1], minlength=1) >= fewest).tolist():
        dashes = thin[abs(thin[:, 1] - y) <= 1]
        dashes = dashes[np.argsort(dashes[:, 0])]
        breaks = (
            np.flatnonzero(
                dashes[1:, 0] - dashes[:-1, 0] - dashes[:-1, 2] > np.maximum(0.9 * unit, dashes[:-1, 2] + 1)
            )
            + 1
        )
        chains = [chain for chain in np.split(dashes, breaks) if len(chain) >= 4]
        low, high = max(y - 1, 0), int((dashes[:, 1] + dashes[:, 3]).max())
        if sum(map(len, chains)) >= max(fewest, 0.6 * len(dashes)):
            start, stop = int(dashes[0, 0]), int(dashes[-1, 0] + dashes[-1, 2])
            # The thin strokes of a column's digits line up too, but have the rest of each digit beside them.
            beside = [low - 2, low - 1, high, high + 1] if is_upright else [low - 2]
            if mask[np.clip(beside, 0, len(mask) - 1), start:stop].mean() < (0.01 if is_upright else 0.08):
                text[low:high, start:stop] = mask[low:high, start:stop] = False
                apart = np.flatnonzero(dashes[1:, 0] - dashes[:-1, 0] > 3 * unit) + 1
                lines += [[low, high, run[0, 0], run[-1, 0] + run[-1, 2]] for run in np.split(dashes, apart)]
    return lines
