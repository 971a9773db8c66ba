"""A phrase's text. The glyph net reads what it is sure of, and RapidOCR's recogniser the rest."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

import numpy as np

from .blocks import Block
from .glyphs import Glyphs, scaled
from .layout import Layout
from .numbers import (
    Text,
    apart_from_scripts,
    count_shapes,
    likeliest_number,
    raised,
    shape_of,
    with_decimal_points,
    with_powers,
    with_stars_as_note,
)
from .page import SMALL_UNIT
from .phrases import MARKS, Phrase
from .runtime import best_path, session
from .shapes import runs

_DIRECTIONS = {"↑": "up", "▲": "up", "↓": "down", "▼": "down"}
_ARROW = re.compile(r" ?\( ?[↑↓▲▼] ?\)|[↑↓▲▼]")
_NUMERIC = re.compile(r"[-–—+±\d.,%()/ ↑↓▲▼*†‡<>~×]+[MBKG]?|N/A")
_LOOKALIKES = [
    set(family) for family in ("0Oo", "1l", "Il", "vV", "†‡t", "±士", "×x", "-–—一_", "#井", "@0e")
]
_LOOKALIKES += [{letter, letter.upper()} for letter in "csuwxz"]
# An unknown character, or one that only a knowledge of words tells from its lookalike: GPT-4o, Table 1.
_NEEDS_CONTEXT = re.compile(r"\?|\b\d0\b(?![].])|\bl\b|[a-z]1\b")
_CORRECTIONS = [
    (re.compile(r"(?<![\w.])–(?= ?\.?\d)|(?<=\d[eE])–"), "−"),
    (re.compile(r"(?<=\d)O(?=\d)|(?<=\b\d)O\b|(?<=\d\d)O\b"), "0"),
    (re.compile(r"(?<=[A-Z\[])0(?=[A-Z])"), "O"),
    # Most sans-serif faces draw I and l alike.
    (re.compile(r"\b([wW][./]) ?0\b(?!-)"), r"\1o"),
    (
        re.compile(r"l(?=oU)|(?<=[A-Z]{2})l(?=[A-Z])|(?<=[A-Z])l(?=[A-Z]{2})|\bl(?=[A-Z]{2}|[mn][a-z]{2})"),
        "I",
    ),
    (re.compile(r"(?<=^Table )l\b|\bl(?=[eE][-–−]\d)"), "1"),
    (re.compile(r"(?<=[a-z]{2})l(?=n[cdfpt]|mag)"), "I"),
    (re.compile(r"(?<=[A-Za-z])[–—]$"), "−"),
    (re.compile(r"^\|+ | \|+$"), ""),
    (re.compile(r"^\| ?(?=[^|]+$)|^([^|]+?) ?\|$"), r"\1"),
]
_USUAL_FORMS = str.maketrans("△∆✔√✘’‘′", "ΔΔ✓✓✗'''")
_SURE, _LIKELY, _PLAIN, _CERTAIN = 0.8, 0.9, 0.95, 0.97
_LONGEST_PLAIN = 30
# In digit heights.
_NARROWEST_SPACE = 0.36
_OCR_HEIGHT, _OCR_DIGIT_HEIGHT = 48, 26


def read_texts(layout: Layout, unit: float) -> dict[Block, Text]:
    """Each cell's text as printed, but for its arrow, its footnote mark and its decimal sign."""
    texts = {}
    columns: dict[int, list[Block]] = {}
    for block in layout.blocks:
        if block.rows.start >= layout.header_rows and len(block.columns) == 1:
            columns.setdefault(block.columns.start, []).append(block)
        else:
            texts[block] = _as_name(_cell_text(block.phrases, unit, None), layout.is_data(block))
    numbers = {
        column: [block.phrases[0].glyphs for block in blocks if block.phrases and block.phrases[0].is_number]
        for column, blocks in columns.items()
    }
    in_table = count_shapes(glyphs for lines in numbers.values() for glyphs in lines)
    read = []
    for column, blocks in columns.items():
        in_column = count_shapes(numbers[column])
        is_numeric = 2 * len(numbers[column]) >= sum(bool(block.phrases) for block in blocks)
        cells = []
        for block in blocks:
            own = count_shapes(phrase.glyphs for phrase in block.phrases[:1])
            # The other cells of the table count for less than those of the column.
            shapes = {
                shape: (in_column - own)[shape] + count / len(columns) / 4
                for shape, count in (in_table - own).items()
            }
            cell = _cell_text(block.phrases, unit, shapes if is_numeric else None)
            cells.append(with_stars_as_note(cell) if layout.is_data(block) else _as_name(cell, False))
        read.append(with_powers(cells))
    for blocks, cells in zip(columns.values(), with_decimal_points(read), strict=True):
        texts |= zip(blocks, cells, strict=True)
    return texts


def _as_name(cell: Text, is_data: bool) -> Text:
    """In a header or a label, raised digits may be all that tells two names apart: 1.25 and 1.25²."""
    return (
        cell
        if is_data or not cell.note.isdecimal()
        else replace(cell, text=cell.text + raised(cell.note), note="")
    )


def _cell_text(phrases: Sequence[Phrase], unit: float, shapes: Mapping[str, float] | None) -> Text:
    lines = [line_text(phrase, unit, shapes) for phrase in phrases]
    signs = "".join(phrase.text + line.text for phrase, line in zip(phrases, lines, strict=True))
    # An arrow may be all that parts a number from its change: 46↓8.
    text = re.sub(r"(?<=\d)(?=[↑↓▲▼]\.?\d)", " ", " ".join(line.text for line in lines))
    text = corrected(" ".join(_ARROW.sub("", text).split()))
    arrow = next((_DIRECTIONS[sign] for sign in signs if sign in _DIRECTIONS), None)
    return Text(text, arrow, "".join(line.note for line in lines), any(line.doubtful for line in lines))


def corrected(text: str) -> str:
    """The text with the usual slips of the recognisers mended."""
    for slip, correction in _CORRECTIONS:
        text = slip.sub(correction, text)
    return text


def line_text(phrase: Phrase, unit: float, shapes: Mapping[str, float] | None = None) -> Text:
    """In a column of numbers, `shapes` counts the ways in which the others are written."""
    glyphs = phrase.glyphs
    if glyphs.text in MARKS or not glyphs.text.strip("-–— ↑↓▲▼"):
        return Text(glyphs.text)
    if glyphs.text in ("0", "O") and shapes is None and phrase.bottom - phrase.top < 0.8 * unit:
        return Text("o")
    if glyphs.text[0] == "±":  # A deviation on a line of its own is not written as the column's numbers are.
        shapes = None
    if parted := apart_from_scripts(glyphs):
        # The recogniser would run the small characters into the number.
        return Text(parted[0], note=parted[1], doubtful=bool(glyphs.peaks[phrase.main_glyphs].min() < _SURE))
    is_numeric = _NUMERIC.fullmatch(glyphs.text) is not None
    may_be_number = is_numeric or (shapes and re.search(r"\d", glyphs.text))
    if not may_be_number and _is_plain(phrase, unit):
        return Text(_with_powers_raised(glyphs.text, glyphs))
    is_usual = shapes is None or shape_of(glyphs.text) in shapes
    if is_numeric and is_usual and glyphs.confidence > (_SURE if shapes is None else _CERTAIN):
        return Text(glyphs.text)
    readings = glyphs.readings() if may_be_number else {}
    if readings:
        number, share = likeliest_number(readings, shapes or {})
        if share > _CERTAIN and _NUMERIC.fullmatch(number):
            return Text(_spaced_like(number, glyphs.text), doubtful=_is_odd(number, shapes, unit))
    text, confidence = _recognise(_without_arrows(phrase), unit)
    if "±" in glyphs.text and "+" not in glyphs.text:  # The recogniser loses the bar of a small ±.
        text = text.replace("+", "±")
    is_foreign = confidence > _SURE and not _NUMERIC.fullmatch(text) and glyphs.confidence < _SURE
    if readings and not is_foreign:
        number, share = likeliest_number(readings, shapes or {}, text)
        if _NUMERIC.fullmatch(number):
            is_doubtful = share < _LIKELY or _is_odd(number, shapes, unit)
            return Text(_spaced_like(number, glyphs.text), doubtful=is_doubtful)
    is_doubtful = max(confidence, glyphs.confidence) < 0.5 and text != glyphs.text
    # A word among numbers written alike is more often a number that was misread.
    is_doubtful |= bool(shapes) and not is_usual and unit < SMALL_UNIT and text != glyphs.text
    return Text(_with_powers_raised(_reconciled(glyphs, text, confidence), glyphs), doubtful=is_doubtful)


def _is_plain(phrase: Phrase, unit: float) -> bool:
    """Whether the glyph net is sure of a short text, and has passed over no stretch of its ink."""
    glyphs = phrase.glyphs
    if glyphs.confidence < _PLAIN or len(glyphs.text) > _LONGEST_PLAIN or _NEEDS_CONTEXT.search(glyphs.text):
        return False
    steps = np.diff([-0.5 * unit, *glyphs.x, phrase.ink.shape[1] + 0.5 * unit])
    return bool(steps.max() < 2 * unit) and not _lacks_a_space(phrase, unit)


def _lacks_a_space(phrase: Phrase, unit: float) -> bool:
    """Whether a word's space parts two glyphs that the net has run together, as in `Liet al.`"""
    blanks = runs(phrase.ink.max(axis=0) < 0.4 * phrase.ink.max())
    middles = blanks[blanks[:, 1] - blanks[:, 0] > _NARROWEST_SPACE * unit].mean(axis=1)
    pairs = [phrase.text[index - 1 : index + 1] for index in np.searchsorted(phrase.glyphs.x + 1, middles)]
    # A 1 has room on both sides.
    return any(len(pair) == 2 and not re.search(r" |1\W|[\W\d]1|1\d", pair) for pair in pairs)


def _is_odd(number: str, shapes: Mapping[str, float] | None, unit: float) -> bool:
    """Whether small print may have lost a point, as it is written like no other number of its table."""
    endings = {shape.lstrip("0") for shape in shapes or {}}
    return unit < SMALL_UNIT and bool(endings) and shape_of(number).lstrip("0") not in endings


def _spaced_like(text: str, spaced: str) -> str:
    """A text that has no spaces, with those of another reading of it."""
    changes = SequenceMatcher(None, text, spaced, False).get_opcodes()
    return "".join(
        " " if spaced[first:last] == " " and start == stop else text[start:stop]
        for _, start, stop, first, last in changes
    )


def _with_powers_raised(text: str, glyphs: Glyphs) -> str:
    """Keeps raised digits, as of R², ResNet-50² or MSE (10⁻³), from joining what is before them."""
    for run in re.finditer(r"(?<= )\^+", glyphs.places):
        base, power = glyphs.text[run.start() - 1], glyphs.text[slice(*run.span())]
        if (base.isalnum() or base == ".") and re.fullmatch(r"[-–]?\d+", power):
            printed = re.escape(base) + " ?" + re.sub("[-–]", "[-–−]", power) + r"(?!.*\d)"
            text = re.sub(printed, base + raised(power), text)
    return text


def _reconciled(glyphs: Glyphs, text: str, confidence: float) -> str:
    """The recogniser knows more signs and words, but guesses at lookalikes and drops narrow letters."""
    is_surer = glyphs.confidence > (
        min(confidence, 0.5) if _NUMERIC.fullmatch(glyphs.text) else confidence + 0.3
    )
    if not text or (is_surer and not _ARROW.search(text) and "?" not in glyphs.text):
        return glyphs.text
    if len(text) > 1 and _NUMERIC.fullmatch(text):
        return text
    pieces = []
    for change, start, stop, first, last in SequenceMatcher(None, text, glyphs.text, False).get_opcodes():
        theirs, ours = text[start:stop], glyphs.text[first:last]
        is_sure = glyphs.peaks[first:last].min(initial=1) > (0.8 if "†" in ours else 0.6)
        if change == "insert":
            is_better = (
                is_sure
                and "?" not in ours
                and (ours == " " or ours.strip() in "†‡" or glyphs.confidence > 0.9)
            )
        else:
            are_alike = (
                (theirs, ours) != ("o", "0")
                and theirs != "@"
                and not (theirs == "1" and confidence > _CERTAIN)
                and (glyphs.places[first:last].isspace() or ours in "†‡±")
                and len(theirs) == len(ours)
                and all(
                    any(set(pair) <= family for family in _LOOKALIKES)
                    for pair in zip(theirs, ours, strict=True)
                )
            )
            is_better = (
                (is_sure and are_alike)
                or (theirs, ours) == ("0", "o")
                or (len(theirs.strip()) == 1 and bool(_ARROW.fullmatch(ours.strip())))
            )
        pieces.append(ours if is_better else theirs)
    return "".join(pieces)


def _without_arrows(phrase: Phrase) -> np.ndarray:
    """The ink less an arrow at either end, which the recogniser takes for a 1 or a T."""
    ink, text = phrase.ink, phrase.text
    x = np.clip(phrase.glyphs.x.round().astype(int) + 1, 0, ink.shape[1] - 1)
    profile = ink.sum(axis=0)

    def gap(before: int, after: int) -> int:
        """The middle of the emptiest pixel columns between two glyphs."""
        between = profile[x[before] : x[after] + 1]
        return int(x[before] + np.median(np.flatnonzero(between <= between.min() + 30)))

    start, stop = 0, ink.shape[1]
    for arrow in _ARROW.finditer(text):
        before, after = text[: arrow.start()].rstrip(), text[arrow.end() :].lstrip()
        if before and not after:
            stop = gap(len(before) - 1, arrow.start() + arrow[0].startswith(" ")) + 1
        elif after and not before:
            start = gap(arrow.end() - 1, len(text) - len(after))
    return ink[:, start:stop] if start < stop else ink


def _recognise(ink: np.ndarray, unit: float) -> tuple[str, float]:
    line = scaled(ink, _OCR_DIGIT_HEIGHT / unit, _OCR_HEIGHT)
    line = np.pad(line.astype(np.float32) / max(line.max(), 1), ((0, 0), (8, 8 + -line.shape[1] % 8)))
    picture = np.broadcast_to(1 - 2 * line, (1, 3, *line.shape))
    classes, _, peaks = best_path(session(_model()).run(None, {"x": picture})[0][0])
    text = unicodedata.normalize("NFKC", "".join(_alphabet()[index] for index in classes))
    return text.translate(_USUAL_FORMS).strip(), float(peaks.min(initial=1))


@cache
def _model() -> Path:
    return Path(str(distribution("rapidocr").locate_file("rapidocr/models/PP-OCRv6_rec_small.onnx")))


@cache
def _alphabet() -> list[str]:
    return ["", *session(_model()).get_modelmeta().custom_metadata_map["character"].splitlines(), " "]
