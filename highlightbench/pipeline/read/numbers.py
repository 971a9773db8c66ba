"""Numbers, read in the light of their column: its usual form, its decimal sign, its powers and notes."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from ...table.values import SUPERSCRIPTS
from .glyphs import Glyphs

_WELL_FORMED = re.compile(r"(\((?=.*\)))?[~≈<>≥≤$+\-–]*((0|[1-9]\d*)([.,]\d+)*|\.\d+)(\D.*)?")
_ONE_NUMBER = re.compile(
    r"[~≈<>≥≤$+\-–−]? ?[\d.,]*\d ?(%|[A-Za-z]{1,2}|×)?( ?(±|\() ?[-–−+]?[\d.,]*\d%?\)?)?"
)
_NOTE = re.compile(r"[*†‡]*(\w{1,2}(,\w{1,2})*\)?|[(\[]\w{1,2}[)\]])[*†‡]*")
_STARS = re.compile(r"(?P<before>[*†‡§¶]*) ?(?P<text>.*?) ?(?P<after>[*†‡§¶]*)")
_FIGURES = re.compile(r"\d[\d.,]*\d")
# 1,141 and 1.141 could each be about one or about a thousand.
_EITHER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_WITH_POINT = re.compile(r"\d+\.\d+|\d{1,3}(,\d{3})+\.\d+|\d{1,3}(,\d{3}){2,}")
_WITH_COMMA = re.compile(r"\d+,\d+|[1-9]\d{0,2}(\.\d{3})+,\d\d?|\d{1,3}(\.\d{3}){2,}")


@dataclass(frozen=True)
class Text:
    """What a cell says, as the fields of `Cell`."""

    text: str
    arrow: str | None = None
    note: str = ""
    doubtful: bool = False


def shape_of(text: str) -> str:
    """How a number is written: `0.0` for 7.5, and `00.0±0.0` for 84.6 ± 0.2."""
    return re.sub(r"\d", "0", re.sub(r"^[-–+]|[ ↑↓▲▼*†‡]", "", text))


def count_shapes(lines: Iterable[Glyphs]) -> Counter[str]:
    return Counter(shape_of(glyphs.text) for glyphs in lines if glyphs.confidence > 0.6)


def likeliest_number(
    readings: Mapping[str, float], shapes: Mapping[str, float], second_opinion: str = ""
) -> tuple[str, float]:
    """Weighs a phrase's readings by how often the cells around it are written so. Gives the best's share."""
    endings = {shape.lstrip("0") for shape in shapes}
    odds = {}
    for text, probability in readings.items():
        shape = shape_of(text)
        prior = shapes.get(shape, 0) + (0.5 if shape.lstrip("0") in endings else 0.03)
        prior *= 1 if _WELL_FORMED.fullmatch(text.lstrip("↑↓▲▼")) else 0.05
        odds[text] = probability * prior * (4 if text == second_opinion.replace(" ", "") else 1)
    best = max(odds, key=odds.__getitem__)
    # A hyphen and a minus sign say the same.
    agreeing = sum(odds[text] for text in odds if text.replace("–", "-") == best.replace("–", "-"))
    return best, agreeing / sum(odds.values())


def apart_from_scripts(glyphs: Glyphs) -> tuple[str, str] | None:
    """A number whose small characters must not run into it, and its footnote mark. None for other texts."""
    text, note = "", ""
    for place, run in groupby(zip(glyphs.text, glyphs.places, strict=True), key=lambda pair: pair[1]):
        part = "".join(character for character, _ in run)
        follows_number = _ONE_NUMBER.fullmatch(text.strip()) is not None
        if place == "^" and re.search(r"(^|[×·x] ?)10$", text.strip()) and re.fullmatch(r"[-–+]?\d+", part):
            is_power = text.strip() != "10" or not part.isdecimal()
            text, note = (text.strip() + raised(part), note) if is_power else (text, part)
        elif place == "^" and text[-1:].isdecimal() and part.isdecimal() and not follows_number:
            text += raised(part)
        elif place == "^" and (follows_number or not text) and _NOTE.fullmatch(part):
            note += part
        elif place == "_" and re.search(r"± ?[\d.]*$", text):  # A deviation is often small as a whole.
            text += part
        elif place != " " and text[-1:].isdecimal() and re.match(r"\.?\d", part):
            text += " " + part
        else:
            text += part
    is_number = re.fullmatch(r"[^A-Za-z]*\d[^A-Za-z]*[A-Za-z]{0,2}[^A-Za-z]*", text)
    return (text.strip(), note) if is_number and text != glyphs.text else None


def raised(text: str) -> str:
    return text.translate(str.maketrans({"–": "⁻", **SUPERSCRIPTS}))


def with_stars_as_note(cell: Text) -> Text:
    """A star or a dagger on a number is a footnote mark. On a name, it is part of what tells rows apart."""
    parts = _STARS.fullmatch(cell.text)
    if not parts or not _ONE_NUMBER.fullmatch(parts["text"]):
        return cell
    return replace(cell, text=parts["text"], note=parts["before"] + parts["after"] + cell.note)


def with_powers(column: Sequence[Text]) -> list[Text]:
    """Raised digits are exponents where a column is mostly powers of one base. On a lone 10 they may be."""
    bases = Counter(cell.text for cell in column if cell.note.isdecimal() and cell.text in ("2", "10"))
    bases["10"] += sum(re.search("10[⁰¹²³⁴-⁹⁻]", cell.text) is not None for cell in column)
    least = max(2, sum(bool(cell.text) for cell in column) / 2)
    cells = []
    for cell in column:
        if cell.note.isdecimal() and bases[cell.text] >= least:
            cell = replace(cell, text=cell.text + raised(cell.note), note="")
        cells.append(replace(cell, doubtful=True) if cell.note.isdecimal() and cell.text == "10" else cell)
    return cells


def with_decimal_points(columns: Sequence[Sequence[Text]]) -> list[list[Text]]:
    """Rewrites decimal commas as points. A column is judged by its own numbers, or else by the table's."""
    votes = [_decimal_signs(column) for column in columns]
    table = sum(votes, Counter[str]())
    # A blurred point can look like a comma, but a table writes nearly all its decimals alike.
    signs = {sign for sign in table if 4 * table[sign] >= table.total()}
    rewritten = []
    for column, own in zip(columns, votes, strict=True):
        is_settled = own.total() > 1 and own.most_common(1)[0][1] > 0.75 * own.total()
        sign = max(".,", key=(own if is_settled else table).__getitem__)
        # In a column with both 60.554 and 50,216, one sign is likely misread.
        either = {re.sub(r"\d", "", cell.text) for cell in column if _EITHER.fullmatch(cell.text)}
        is_open = not is_settled and (len(signs) > 1 or len(either) > 1)
        is_open |= sign == "," and table.total() == 1
        cells = [_with_point(cell, sign, is_open) for cell in column]
        if sign not in signs and sign == ",":  # Among decimal points, 11,12 may be a list.
            cells = [
                replace(new, doubtful=True) if new != old else new
                for old, new in zip(column, cells, strict=True)
            ]
        rewritten.append(cells)
    return rewritten


def _holds_figures(cell: Text) -> bool:
    """Whether a text is numbers and their signs, and no name, list or citation."""
    return not re.search(r"[A-Za-z]{3}|^[A-Za-z(\[{]|, ", cell.text)


def _decimal_signs(column: Sequence[Text]) -> Counter[str]:
    figures = (found for cell in column if _holds_figures(cell) for found in _FIGURES.findall(cell.text))
    clear = [found for found in figures if not _EITHER.fullmatch(found)]
    forms = {".": _WITH_POINT, ",": _WITH_COMMA}
    return Counter(sign for found in clear for sign, form in forms.items() if form.fullmatch(found))


def _with_point(cell: Text, sign: str, is_open: bool) -> Text:
    def rewritten(match: re.Match[str]) -> str:
        figures = match[0]
        if _EITHER.fullmatch(figures):
            return figures.translate(str.maketrans(".,", ",.")) if sign == "," else figures
        return figures.translate(str.maketrans(".,", ",.")) if _WITH_COMMA.fullmatch(figures) else figures

    if not _holds_figures(cell):
        return cell
    is_unclear = is_open and any(map(_EITHER.fullmatch, _FIGURES.findall(cell.text)))
    return replace(cell, text=_FIGURES.sub(rewritten, cell.text), doubtful=cell.doubtful or is_unclear)
