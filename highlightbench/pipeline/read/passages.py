"""Paragraphs and captions: the lines of a page that run on from each other."""

from dataclasses import dataclass
from itertools import pairwise

from ...table import Box
from .boxes import bounds
from .captions import caption_kind, is_wordy
from .margins import is_prose
from .phrases import Line, height_of
from .rules import Rules, Sheet
from .zones import Zone


@dataclass(eq=False)
class Passage:
    """Lines of text that follow each other closely. `kind` is table or figure for a numbered caption."""

    lines: list[Line]
    kind: str | None = None

    @property
    def box(self) -> Box:
        return box_of(self.lines)


def box_of(lines: list[Line]) -> Box:
    return bounds(phrase.box for line in lines for phrase in line)


def text_of(line: Line) -> str:
    return " ".join(phrase.text for phrase in line)


def width_of(line: Line) -> int:
    return line[-1].right - line[0].left


def find_passages(sheet: Sheet, zone: Zone, lines: list[Line]) -> list[Passage]:
    passages: list[Passage] = []
    for line in lines:
        is_row = sum(phrase.is_value for phrase in line) > max(2, len(line) / 2)
        kind = None if is_row else caption_kind(text_of(line))
        if passages and _runs_on(sheet, zone, passages[-1], line, kind):
            passages[-1].lines.append(line)
        else:
            passages.append(Passage([line], kind))
    return passages


def _runs_on(sheet: Sheet, zone: Zone, passage: Passage, line: Line, kind: str | None) -> bool:
    last, unit = passage.lines[-1], sheet.unit
    above, y = height_of(last), height_of(line)
    size = max(unit, (box_of([last])[3] - box_of([last])[1]) / 1.45)
    pitch = above - height_of(passage.lines[-2]) + 0.35 * unit if passage.lines[1:] else 2.45 * size
    is_under = line[0].left < last[-1].right and last[0].left < line[-1].right
    if y - above > pitch or not is_under or Rules(zone.rules).parts(above, y, line[0].x):
        return False
    # A line of a paragraph may happen to start with "Table 2."
    if kind:
        return is_wordy(text_of(last)) and not passage.kind and text_of(last)[-1] not in ".!?"
    gaps = [after.left - before.right for before, after in pairwise(line)]
    # Justified text may have spaces as wide as a table's gutters, but its lines end together.
    widest = max(gaps, default=0) / size
    is_justified = abs(line[-1].right - last[-1].right) < 0.4 * unit and widest < 3.5
    is_spaced = widest < 1.3 and len(text_of(line).split()) > 1.5 * len(line)
    is_loose = (is_justified or widest < 1.3) and is_wordy(text_of(line))
    is_flush = is_justified and widest < 2 and abs(line[0].left - last[0].left) < 0.4 * unit
    is_text = is_prose(sheet, line) or is_loose or ((is_spaced or is_flush) and is_wordy(text_of(last)))
    has_begun = (
        passage.kind
        or passage.lines[1:]
        or is_prose(sheet, last)
        or (is_justified and is_wordy(text_of(last)) and is_prose(sheet, line))
    )
    is_unfinished = width_of(last) > 0.8 * width_of(line) or len(text_of(last)) < 12
    return is_text and is_unfinished and bool(has_begun)
