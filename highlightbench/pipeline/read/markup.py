"""How strongly each cell's pixels show each markup, judged against the rest of its table."""

import re
from dataclasses import dataclass

import numpy as np

from ...table.colors import color_name
from .blocks import Block
from .fills import highlights
from .layout import Layout
from .page import LUMA
from .phrases import Phrase
from .rules import Sheet
from .text import ARROW_SIGNS

_LEADING_NUMBER = re.compile(r"[^\w]{0,2}(\d[\d,]*\.\d+|\d[\d,]*(?!\w|-))")


@dataclass(frozen=True)
class Evidence:
    """A markup's score from 0 to 1, and the value that a cell takes if it has the markup."""

    score: float
    value: str | bool


def weigh_markups(sheet: Sheet, layout: Layout) -> dict[Block, dict[str, Evidence]]:
    printed = [block for block in layout.blocks if block.phrases]
    styles = {block: found for block in printed if len(found := _styles(block))}
    body = [block for block in styles if block.rows.start >= layout.header_rows]
    regular = _regular_weight([styles[block] for block in body or styles])
    inks = {block: _ink_color(sheet, block) for block in printed}
    by_contrast = sorted(body or printed, key=lambda block: -int(block.phrases[0].ink.max()))
    usual_ink = np.median([inks[block] for block in by_contrast[: 1 + len(by_contrast) * 2 // 3]], axis=0)
    colors = {
        block: _color(ink, usual_ink, sheet.page.fill(block.phrases[0].box), block in styles)
        for block, ink in inks.items()
    }
    colored = {
        block: inks[block] for block, color in colors.items() if color.score > 0.5 and color.value != "gray"
    }
    fills = highlights(sheet, layout, colored)
    evidence = {}
    for block in layout.blocks:
        bold = underline = 0.0
        if block in styles:
            weight, looks_bold, looks_underlined = np.median(styles[block], axis=0)
            bold = _sigmoid(25 * (weight - regular - 0.15) + 0.35 * np.clip(looks_bold, -8, 8))
            underline = _sigmoid(looks_underlined)
        strength, fill = fills[block]
        arrow = next((ARROW_SIGNS[sign] for sign in block.text if sign in ARROW_SIGNS), None)
        evidence[block] = {
            "highlight": Evidence(_ramp(strength), color_name(fill.tolist())),
            "underline": Evidence(underline, True),
            "bold": Evidence(bold, True),
            "color": colors.get(block, Evidence(0.0, "gray")),
            "arrow": Evidence(float(arrow is not None), arrow or "up"),
        }
    return evidence


def _sigmoid(logit: float) -> float:
    return float(0.5 + 0.5 * np.tanh(logit / 2))


def _ramp(strength: float) -> float:
    """A score that passes one half where a measure reaches its threshold, at a strength of 1."""
    return float(strength**3 / (1 + strength**3))


def _main_glyphs(phrase: Phrase) -> list[int]:
    """The glyphs whose look is the cell's: those of its first number, or else all its letters and digits."""
    number = _LEADING_NUMBER.match(phrase.text)
    indices = range(*number.span(1)) if number else range(len(phrase.text))
    return [index for index in indices if phrase.text[index].isalnum()]


def _styles(block: Block) -> np.ndarray:
    return block.phrases[0].glyphs.styles[_main_glyphs(block.phrases[0])]


def _regular_weight(styles: list[np.ndarray]) -> float:
    """The weight of the table's ordinary text, even where most cells are bold."""
    if not styles:
        return 0.0
    weights, looks_bold, _ = np.array([np.median(glyphs, axis=0) for glyphs in styles]).T
    light = weights[looks_bold < 0]
    if not len(light):
        return float(np.quantile(weights, 0.2)) - 0.1
    return float(np.median(light[light < np.quantile(light, 0.3) + 0.12]))


def _ink_color(sheet: Sheet, block: Block) -> np.ndarray:
    """The colour of a cell's text. Sums over its area undo antialiasing and JPEG's smearing of colour."""
    phrase, page = block.phrases[0], sheet.page
    left, top, right, bottom = phrase.box
    main = _main_glyphs(phrase)
    spans = [(left, right)]
    if main and not phrase.turned:
        reach = 0.4 * sheet.unit
        spans = [
            (max(round(x - reach), left), min(round(x + reach) + 1, right))
            for x in left + phrase.glyphs.x[main]
        ]
    chosen = np.zeros(right - left, bool)
    for start, stop in spans:
        chosen[start - left : max(stop - left, 0)] = True
    chosen |= not chosen.any()
    paper = page.fill(phrase.box)
    change = (page.rgb[top:bottom, left:right] - paper).sum(axis=0)[chosen]
    cover = sheet.text[top:bottom, left:right][:, chosen]
    is_light = change.sum(axis=0) @ LUMA > 0
    depth = float(cover.max()) / 255 * (255 - paper @ LUMA if is_light else paper @ LUMA)
    # Of a text in two colours, such as a name and its citation, the larger part counts.
    amounts = abs(change @ LUMA)
    hues = change[amounts >= amounts.mean()] / np.maximum(amounts[amounts >= amounts.mean(), None], 1)
    hue = change.sum(axis=0) / max(amounts.sum(), 1) if phrase.is_number else np.median(hues, axis=0)
    return np.clip(paper + hue * depth, 0, 255)


def _color(ink: np.ndarray, usual: np.ndarray, paper: np.ndarray, has_strokes: bool) -> Evidence:
    tint, usual_tint, paper_tint = (color - color.mean() for color in (ink, usual, paper))
    # In JPEG, black text keeps some of its paper's hue.
    borrowed = paper_tint * np.clip(tint @ paper_tint / (paper_tint @ paper_tint + 1), 0, 1)
    # Screens draw thin strokes with coloured fringes, which a lone dash does not average out.
    strength = min(np.ptp(tint - borrowed), np.ptp(tint - usual_tint)) / (40 if has_strokes else 110)
    is_pale = has_strokes and 70 < ink.mean() < 215
    paleness = abs(ink.mean() - usual.mean()) / 75 if is_pale else 0.0
    name = "gray" if strength < min(paleness, 0.6) else color_name(ink.tolist())
    return Evidence(_ramp(max(strength, paleness)), name)
