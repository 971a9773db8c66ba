"""Phrases drawn in many typefaces, as screens, rasterisers and JPEG leave them."""

import math
import re
import unicodedata
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random

import cv2
import numpy as np
from fontTools.ttLib import TTFont
from PIL import Image, ImageFont

from highlightbench.pipeline.read.glyphs import ALPHABET, DIGIT_HEIGHT, scaled

from .phrases import CALLIGRAPHIC, Run, phrase

# Lato, Caladea, Cantarell, PT Serif and Cabin are left out, so that benchmarks can try unseen typefaces.
_FAMILIES = re.compile(
    r"Carlito|Charis SIL|Comic Neue|DejaVu (Sans|Serif|Sans Mono)|EB Garamond|Free(Mono|Sans|Serif)|Inter"
    r"|JetBrains Mono|Latin Modern (Roman|Sans|Mono|Roman Demi|Roman Caps)|Liberation .*"
    r"|Linux (Biolinum|Libertine) O"
    r"|Noto (Sans|Serif)|Open Sans|PT (Mono|Sans)|Roboto( Condensed| Slab)?|STIXGeneral|Vollkorn"
    r"|TeX Gyre (Adventor|Bonum|Cursor|Heros|Pagella|Schola|Termes)"
)
_COMMON = re.compile(r"Latin Modern Roman$|Termes|Liberation S|Libertine|DejaVu Sans$")
_SYMBOLS = re.compile(r"Latin Modern Math|STIX Math|DejaVu Sans")
_OTHER_SHAPES = {"–": "−−–", "*": "**∗⋆", "✓": "✓✓✔√", "✗": "✗✘", "Δ": "ΔΔ△", "~": "~∼", "'": "'’′"}
_LARGE = 64
_SCRIPT_SIZES = (38, 42, 45, 48, 52)
_FILTERS = (Image.Resampling.BOX,) * 3 + (
    Image.Resampling.LANCZOS,
    Image.Resampling.BICUBIC,
    Image.Resampling.BILINEAR,
)
_HINTED = (7, 8, 8, 9, 9, 10, 10, 11, 12, 13, 14, 15, 16, 18, 21)


@dataclass(frozen=True, eq=False)
class Face:
    path: Path
    family: str
    # 1 or 0, and a half for a medium face.
    bold: float
    italic: bool
    characters: frozenset[int]


@dataclass(frozen=True)
class Line:
    """Ink as the net sees it, and for each of its pixel columns the weight, bold and underline (or NaN).

    `places` has, for each character, 0 if it is set in line, 1 if raised and 2 if lowered or small.
    """

    ink: np.ndarray
    text: str
    places: list[int]
    styles: np.ndarray


class Typesetter:
    def __init__(self, font_folders: list[Path]) -> None:
        self.faces, self.symbols = [], []
        # No OpenType font has the shapes of TeX's calligraphic capitals.
        path = next(path for folder in font_folders for path in folder.rglob("lmsy10.pfb"))
        self.calligraphic = Face(path, "", 0, True, frozenset())
        for path in sorted(path for folder in font_folders for path in folder.rglob("*.[ot]tf")):
            family, style = map(str, ImageFont.truetype(path).getname())
            wanted, has_symbols = _FAMILIES.fullmatch(family), _SYMBOLS.fullmatch(family)
            if (wanted or has_symbols) and not re.search("Thin|Extra ?Light|^[56] |12 Bold$", style):
                characters = frozenset(TTFont(path, lazy=True).getBestCmap())
                italic = bool(re.search("Italic|Oblique", style))
                is_bold = bool(re.search("[Bb]old|Black", style)) or "Demi" in family
                face = Face(path, family, 0.5 if "Medium" in style else is_bold, italic, characters)
                self.faces += (
                    [face] * bool(wanted) * (1 if italic else 8) * (3 if _COMMON.search(family) else 1)
                )
                self.symbols += [face] * bool(has_symbols and not italic) * (5 if "Modern" in family else 1)

    def line(self, random: Random) -> Line:
        face, runs = random.choice(self.faces), phrase(random)
        size = random.choice(_HINTED) if random.random() < 0.3 else _LARGE
        ink, styles = self._draw(random, face, size, runs)
        digit_height = len(_glyph(face, size, "8")[0])
        if size == _LARGE:
            low, high = (4.6, 8) if random.random() < 0.42 else (7.5, 26)
            shrink = math.exp(random.uniform(math.log(low), math.log(high))) / digit_height
            shape = round(ink.shape[1] * shrink * random.uniform(0.88, 1.12)), round(len(ink) * shrink)
            if (kernel := random.choice(_FILTERS)) == Image.Resampling.BOX:
                ink = cv2.resize(ink, shape, interpolation=cv2.INTER_AREA)
            else:
                ink = np.asarray(Image.fromarray(ink).resize(shape, kernel))
            digit_height *= shrink
        ink = _degrade(random, ink, digit_height)
        left, top, width, height = cv2.boundingRect((ink > 0.35 * ink.max()).astype(np.uint8))
        left, top, full_width = max(left - 1, 0), max(top - 1, 0), ink.shape[1]
        ink = ink[top : top + height + 2, left : left + width + 2]
        line = scaled(ink, DIGIT_HEIGHT / digit_height * random.lognormvariate(0, 0.1))
        columns = np.linspace(left, left + ink.shape[1], line.shape[1], endpoint=False) / full_width
        text = "".join(_as_read(character) for run, _ in runs for character in run)
        places = [
            ("", "^", "_").index(place) * (character not in " *†‡")
            for run, place in runs
            for character in run
        ]
        line = np.roll(line, random.randint(-1, 1), 0)
        return Line(line, text, places, styles[(columns * len(styles)).astype(int)])

    def _draw(self, random: Random, face: Face, size: int, runs: list[Run]) -> tuple[np.ndarray, np.ndarray]:
        width = size * (2 * sum(len(text) for text, _ in runs) + 3)
        ink, styles = np.zeros((2 * size, width), np.uint8), np.full((width, 3), np.nan, np.float32)
        baseline, x = round(size * random.uniform(1.2, 1.35)), size * random.uniform(0.5, 0.7)
        space, tracking = random.uniform(0.65, 1.35), size * random.uniform(-0.03, 0.025)
        ends, has_small_capitals = [x], size == _LARGE and random.random() < 0.06
        for text, place in runs:
            small = max(6, round(random.choice(_SCRIPT_SIZES) * size / _LARGE)) if place else size
            drop = random.uniform(0.12, 0.25) if small > 0.72 * size or random.random() < 0.5 else 0
            shift = round(size * {"": 0, "^": -random.uniform(0.27, 0.44), "_": drop}[place])
            for character in text:
                is_small = has_small_capitals and "a" <= character <= "z" and not place
                drawn = (round(0.78 * size), character.upper()) if is_small else (small, character)
                glyph, left, top, advance = self._shape(random, face, *drawn)
                left, top = max(0, round(x + left)), max(0, baseline + top + shift)
                area = ink[top : top + len(glyph), left : left + glyph.shape[1]]
                np.maximum(area, glyph[: len(area)], out=area)
                if (character.isalnum() or character in ".,") and not place:
                    styles[max(round(x) - size // 10, 0) : round(x + advance) + size // 10] = (
                        _weight(face),
                        face.bold,
                        0,
                    )
                x += advance * space if character == " " else advance + tracking
            ends.append(x)
            if random.random() < 0.3:
                face = random.choice([other for other in self.faces if other.family == face.family])
        if random.random() < 0.22:
            start, end = round(ends[0]), round(random.choice(ends[1:]))
            _underline(random, ink[:, start:end], baseline, size)
            styles[max(start - size // 10, 0) : end, 2] += 1
        return ink[:, : round(x) + size], styles[: round(x) + size]

    def _shape(
        self, random: Random, face: Face, size: int, character: str
    ) -> tuple[np.ndarray, int, int, float]:
        """A character's glyph. Signs often come from another font, as mathematics or as a fallback."""
        if character in CALLIGRAPHIC and size > max(_HINTED) and random.random() < 0.8:
            return _glyph(self.calligraphic, size, _as_read(character))
        drawn = random.choice(_OTHER_SHAPES.get(character, character))
        if ord(drawn) not in face.characters or (drawn in "↑↓±×−" and random.random() < 0.4):
            face = random.choice([other for other in self.symbols if ord(drawn) in other.characters])
        if drawn in "↑↓" and size == _LARGE:
            size = random.choice([48, 64, 64, 64, 76])
        return _glyph(face, size, drawn)


def _as_read(character: str) -> str:
    """A letter of mathematics is read as the plain one."""
    plain = unicodedata.normalize("NFKC", character)
    return plain if len(plain) == 1 and plain in ALPHABET else "?"


def _underline(random: Random, ink: np.ndarray, baseline: int, size: int) -> None:
    top = baseline + max(
        1, round(size * random.choice([random.uniform(0.05, 0.17), random.uniform(0.1, 0.38)]))
    )
    rule = ink[top : top + max(1, round(size * random.uniform(0.03, 0.09)))]
    line = np.full(rule.shape[1], random.choice([255, 255, 255, 140]), np.uint8)
    if random.random() < 0.3:  # Browsers break the line around commas and tails.
        line[
            np.convolve(rule.max(axis=0) > 80, np.ones(size // 6 | 1), "full")[size // 12 :][: len(line)] > 0
        ] = 0
    np.maximum(rule, line, out=rule)


def _degrade(random: Random, ink: np.ndarray, digit_height: float) -> np.ndarray:
    cover = (ink.astype(np.float32) / 255) ** random.lognormvariate(0, 0.15)
    # Small print that is also blurred, pale and compressed cannot be read, and teaches only guessing.
    harm = 1 if digit_height > 7 else 0.5
    if random.random() < 0.2 * harm:
        cover = cv2.GaussianBlur(cover, (3, 3), random.uniform(0.3, 0.65))
    contrast = random.choices([1, random.uniform(0.8, 1), random.uniform(0.28, 0.8)], [55, 22, 23 * harm])[0]
    paper = random.choice([255, 255, random.randint(190, 250)])
    gray = (paper * (1 - contrast * cover) + 0.5).astype(np.uint8)
    if random.random() < 0.35:
        quality = round(95 - harm * random.uniform(0, 40))
        file = cv2.imencode(".jpg", gray, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
        gray = cv2.imdecode(file, cv2.IMREAD_GRAYSCALE)
        paper += random.choice([0, 0, 0, -6, 4])
    return (255 * (1 - gray / paper).clip(0, 1)).astype(np.uint8)


@cache
def _font(face: Face, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(face.path, size, layout_engine=ImageFont.Layout.BASIC)


@cache
def _glyph(face: Face, size: int, character: str) -> tuple[np.ndarray, int, int, float]:
    """A glyph's pixels, their offset from its origin, and its advance."""
    mask, (left, top) = _font(face, size).getmask2(character, "L", anchor="ls")
    pixels = np.frombuffer(bytes(mask), np.uint8).reshape(mask.size[::-1])
    return pixels, left, top, _font(face, size).getlength(character)


@cache
def _weight(face: Face) -> float:
    """The logarithm of a face's mean stroke width, in tenths of its digits' height."""
    glyphs = [np.pad(_glyph(face, 160, character)[0] / 255, 2) for character in "0123456789aenrsAEMT"]
    area = sum(glyph.sum() for glyph in glyphs)
    outline = sum(np.hypot(*np.gradient(glyph)).sum() for glyph in glyphs)
    return math.log(20 * area / outline / len(_glyph(face, 160, "8")[0]))
