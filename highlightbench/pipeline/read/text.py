"""A phrase's text. The glyph net reads the numbers that it is sure of, and RapidOCR's recogniser the rest."""

import re
import unicodedata
from difflib import SequenceMatcher
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

import numpy as np

from .glyphs import scaled
from .phrases import MARKS, Phrase
from .runtime import best_path, session

ARROW_SIGNS = {"↑": "up", "▲": "up", "↓": "down", "▼": "down"}
_ARROW = re.compile(r" ?\( ?[↑↓▲▼] ?\)|[↑↓▲▼]")
_NUMERIC = re.compile(r"[-–—+±\d.,%()/ ↑↓▲▼*†‡<>~×]+[MBKG]?|N/A")
_LOOKALIKES = [set(family) for family in ("0Oo", "1Il", "†‡t+*", "±+士", "×x", "-–—一")]
_USUAL_FORMS = str.maketrans("△∆✔√✘", "ΔΔ✓✓✗")
_SURE = 0.8
_OCR_HEIGHT, _OCR_DIGIT_HEIGHT = 48, 26


def phrase_text(phrase: Phrase, unit: float) -> str:
    """The text as printed, without its arrow."""
    seen = phrase.text
    is_plain = _NUMERIC.fullmatch(seen) is not None
    if not (seen in MARKS or not seen.strip("-–— ↑↓▲▼") or (is_plain and phrase.glyphs.confidence > _SURE)):
        seen = _better(phrase, *_recognise(_without_arrows(phrase), unit))
    text = " ".join(_ARROW.sub("", seen).split())
    return re.sub(r"(?<![\w.])–(?= ?\.?\d)|(?<=\d[eE])–", "−", text)


def _better(phrase: Phrase, text: str, confidence: float) -> str:
    """The recogniser's text, but for the signs that the glyph net tells apart better."""
    glyphs = phrase.glyphs
    if not text or (_NUMERIC.fullmatch(glyphs.text) and glyphs.confidence > min(confidence, 0.5)):
        return glyphs.text
    letters = list(text)
    for change, start, stop, first, last in SequenceMatcher(None, text, glyphs.text, False).get_opcodes():
        if change != "replace":
            continue
        for index, other in zip(range(start, stop), range(first, last), strict=False):
            pair = {text[index], glyphs.text[other]}
            if glyphs.peaks[other] > _SURE and any(pair <= family for family in _LOOKALIKES):
                letters[index] = glyphs.text[other]
            elif glyphs.text[other] in ARROW_SIGNS:
                letters[index] = ""
    return "".join(letters)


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
