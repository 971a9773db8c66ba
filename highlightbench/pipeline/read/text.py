"""A phrase's text. The glyph net reads the numbers that it is sure of, and RapidOCR's recogniser the rest."""

import re
import unicodedata
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

import numpy as np

from .glyphs import Glyphs, scaled
from .phrases import MARKS, Phrase
from .runtime import best_path, session

_DIRECTIONS = {"↑": "up", "▲": "up", "↓": "down", "▼": "down"}
_ARROW = re.compile(r" ?\( ?[↑↓▲▼] ?\)|[↑↓▲▼]")
_NUMERIC = re.compile(r"[-–—+±\d.,%()/ ↑↓▲▼*†‡<>~×]+[MBKG]?|N/A")
_LOOKALIKES = [set(family) for family in ("0Oo", "1l", "Il", "vV", "†‡t", "±士", "×x", "-–—一", "#井", "@0e")]
_CORRECTIONS = [
    (re.compile(r"(?<![\w.])–(?= ?\.?\d)|(?<=\d[eE])–"), "−"),
    (re.compile(r"(?<=\d)O(?=\d|\b)"), "0"),
    (re.compile(r"(?<=[A-Z])0(?=[A-Z])"), "O"),
    # Most sans-serif faces draw I and l alike.
    (re.compile(r"loU"), "IoU"),
    (re.compile(r"^\| ?(?=[^|]+$)|^([^|]+?) ?\|$"), r"\1"),
]
_USUAL_FORMS = str.maketrans("△∆✔√✘", "ΔΔ✓✓✗")
_DECIMAL_COMMA = re.compile(r"[-−+]?\d+,\d\d?%?( ?±.*)?")
_SURE = 0.8
_OCR_HEIGHT, _OCR_DIGIT_HEIGHT = 48, 26


def read_text(phrases: Sequence[Phrase], unit: float) -> tuple[str, str | None]:
    """A cell's text as printed, and the direction of its arrow, which the text leaves out."""
    lines = [line_text(phrase, unit) for phrase in phrases]
    signs = "".join(phrase.text + line for phrase, line in zip(phrases, lines, strict=True))
    text = " ".join(_ARROW.sub("", " ".join(lines)).split())
    for slip, correction in _CORRECTIONS:
        text = slip.sub(correction, text)
    return text, next((_DIRECTIONS[sign] for sign in signs if sign in _DIRECTIONS), None)


def with_usual_points(texts: list[str]) -> list[str]:
    """A blurred point can look like a comma, but a table writes all its decimals alike."""
    commas = sum(_DECIMAL_COMMA.fullmatch(text) is not None for text in texts)
    points = sum(re.match(r"[-−+]?\d+\.\d", text) is not None for text in texts)
    is_slip = points > 4 * commas
    return [text.replace(",", ".") if is_slip and _DECIMAL_COMMA.fullmatch(text) else text for text in texts]


def line_text(phrase: Phrase, unit: float) -> str:
    glyphs = phrase.glyphs
    is_sign = glyphs.text in MARKS or not glyphs.text.strip("-–— ↑↓▲▼")
    if is_sign or (_NUMERIC.fullmatch(glyphs.text) and glyphs.confidence > _SURE):
        return glyphs.text
    return _reconciled(glyphs, *_recognise(_without_arrows(phrase), unit))


def _reconciled(glyphs: Glyphs, text: str, confidence: float) -> str:
    """The recogniser knows more signs and words, but guesses at lookalikes and drops narrow letters."""
    is_surer = glyphs.confidence > (
        min(confidence, 0.5) if _NUMERIC.fullmatch(glyphs.text) else confidence + 0.3
    )
    if not text or (is_surer and not _ARROW.search(text)):
        return glyphs.text
    if len(text) > 1 and _NUMERIC.fullmatch(text):
        return text
    pieces = []
    for change, start, stop, first, last in SequenceMatcher(None, text, glyphs.text, False).get_opcodes():
        theirs, ours = text[start:stop], glyphs.text[first:last]
        is_sure = glyphs.peaks[first:last].min(initial=1) > 0.6
        if change == "insert":
            is_better = is_sure and (ours == " " or glyphs.confidence > 0.9)
        else:
            are_alike = (
                (theirs, ours) != ("o", "0")
                and len(theirs) == len(ours)
                and all(
                    any(set(pair) <= family for family in _LOOKALIKES)
                    for pair in zip(theirs, ours, strict=True)
                )
            )
            is_better = (is_sure and are_alike) or (
                len(theirs.strip()) == 1 and bool(_ARROW.fullmatch(ours.strip()))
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
