"""Maps a label or a value to the key by which it is compared."""

import json
import re
import unicodedata
from decimal import Decimal

Key = Decimal | str | None

# NFKC takes quadratic time on a run of combining marks, and no label is this long.
MAX_LABEL_LENGTH = 2000

_PLAIN_NUMBER = re.compile(r"-?[0-9]++(?:\.[0-9]++)?+")
_PLAIN_LABEL = re.compile(r"[a-zA-Z][-a-zA-Z0-9 ./+()]*+")
_NUMBER = re.compile(
    r"([-+]?+(?:(?:[1-9][0-9]{0,2}(?:,[0-9]{3})++|[0-9]++)(?:\.[0-9]*+)?+|\.[0-9]++)(?:e[-+]?[0-9]{1,9})?+)"
    r"%?(?:(?:±|\+/-)[0-9.,]++(?:e[-+]?[0-9]++)?%?)?"
)
_INVISIBLE = re.compile("[\u00ad\u200b-\u200d\u2060\ufe0e\ufe0f\ufeff]+")
_DASH = re.compile("[\u2010-\u2015\u2212\u2e3a\u2e3b]")
_ARROW = "[\u2190-\u21ff\u2794-\u27bf\u27f0-\u27ff\u2b05-\u2b0d▲▼▴▾]"
_ARROWS = re.compile(rf"\({_ARROW}++\)|{_ARROW}++")
_BOLD = re.compile(r"\*\*(.+?)\*\*|\A__(.+)__\Z|\A<[ub]>(.+)</[ub]>\Z")
# Matched against the reversed text, where a search for the end would take quadratic time.
_REVERSED_CITATIONS = re.compile(r"(?:\][0-9]++(?:[,;-][0-9]++)*+\[)++")
_RAISED_OR_LOWERED = re.compile("(?<=[0-9])(?:([⁺⁻]?[⁰¹²³⁴-⁹])|[₀-₉])")
_BRACED_POWER = re.compile(r"\^\{([-+]?[0-9]++)\}")
_RAISED_SIGN = re.compile(r"\^(?:\{([*†‡]++)\}|([*†‡]))")
_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")
_WORDS = {"yes": "true", "no": "false", "n/a": None}

# JSON reads the start of `\textbf` as a tab, and so on.
_EATEN_BACKSLASH = re.compile(r"\t(?=ext|imes|au|heta)|[\b]|\f|\r(?=ho|ight)")
_STYLED = re.compile(r"\\(?:text[a-z]{0,6}|math[a-z]{2,3}|underline|emph|boldsymbol|bm|boxed)\{([^{}]*+)\}")
_COMMAND = re.compile(r"\\([a-zA-Z]++|[^a-zA-Z])")
_SYMBOLS = {
    **{sign: sign for sign in "%_&#$*[](){}<>+-.|~`"},
    **dict.fromkeys(" ,;:!", " "),
    **{"pm": "±", "times": "×", "uparrow": "↑", "downarrow": "↓", "dagger": "†", "ddagger": "‡"},
    **{"ldots": "…", "dots": "…", "lambda": "λ", "Lambda": "Λ"},
    **{unicodedata.name(letter).split()[-1].lower(): letter for letter in "αβγδεζηθικμνξπρστυφχψω"},
    **{unicodedata.name(letter).split()[-1].title(): letter for letter in "ΓΔΘΞΠΣΦΨΩ"},
}
_MAY_HAVE_MARKUP = re.compile(r"[\\$*{\t\b\f\r]")
_MATH = re.compile(r"\$([^$]++)\$")
_SMALL_SPREAD = re.compile(r"_\{(\s*+±[^{}]*+)\}")
_BOLD_TOKEN = re.compile(r"\*\*([^*]++)\*\*")


def normalise(value: object) -> Key:
    """None for a missing value, a Decimal for a number, else cleaned text (`true` or `false` for a boolean).

    Two labels or values are the same answer exactly when their keys are equal.
    """
    if value is None:
        return None
    text = str(value)
    if _PLAIN_NUMBER.fullmatch(text):
        return Decimal(text)
    if _PLAIN_LABEL.fullmatch(text):
        text = text.lower().replace(" ", "")
        return _WORDS.get(text, text)
    text = _clean(text)
    if number := _NUMBER.fullmatch(text):
        return Decimal(number[1].replace(",", ""))
    return _WORDS.get(text, text) if text.strip("-") else None


def without_markup(text: str) -> str:
    """The text that LaTeX or Markdown would print for it."""
    if len(text) > MAX_LABEL_LENGTH or not _MAY_HAVE_MARKUP.search(text):
        return text
    text = _EATEN_BACKSLASH.sub(lambda control: json.dumps(control[0])[1:-1], text)
    text = _STYLED.sub(r"\1", _STYLED.sub(r"\1", _MATH.sub(r"\1", text.replace("{,}", ","))))
    text = _COMMAND.sub(lambda command: _SYMBOLS.get(command[1], command[0]), text)
    text = _BRACED_POWER.sub(r"^\1", _SMALL_SPREAD.sub(r"\1", text))
    text = _RAISED_SIGN.sub(r"\1\2", text)
    return bold[1] if (bold := _BOLD_TOKEN.fullmatch(text)) else text


def _clean(text: str) -> str:
    text = without_markup(text)
    # A decoration is dropped only where something remains: a lone arrow is not a missing value.
    if not text.isascii():
        if len(text) <= MAX_LABEL_LENGTH:
            # NFKC would make 102 of 10², so such a digit is marked first, as LaTeX marks it.
            text = _RAISED_OR_LOWERED.sub(lambda digit: ("^" if digit[1] else "_") + digit[0], text)
            text = unicodedata.normalize("NFKC", text)
        text = "".join(_DASH.sub("-", _INVISIBLE.sub("", text)).translate(_STRAIGHT_QUOTES).split())
        text = _ARROWS.sub("", text) or text
    text = "".join(text.casefold().split())
    if "**" in text or "__" in text or "</" in text:
        text = "".join(filter(None, _BOLD.split(text)))
    if len(text) > 2 and text[0] + text[-1] in ("<>", "``"):  # The prompt's brackets, or a code span.
        text = text[1:-1]
    if text.endswith("]") and (citations := _REVERSED_CITATIONS.match(text[::-1])):
        text = text[: -citations.end()] or text
    return text
