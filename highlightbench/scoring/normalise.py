"""Maps a label or a value to the key by which it is compared."""

import re
import unicodedata
from decimal import Decimal

Key = Decimal | str | None

# NFKC takes quadratic time on a run of combining marks.
MAX_NFKC_LENGTH = 2000

_PLAIN_NUMBER = re.compile(r"-?[0-9]++(?:\.[0-9]++)?+")
_NUMBER = re.compile(
    r"([-+]?+(?:(?:[1-9][0-9]{0,2}(?:,[0-9]{3})++|[0-9]++)(?:\.[0-9]*+)?+|\.[0-9]++)(?:e[-+]?[0-9]{1,9})?+)"
    r"%?(?:(?:±|\+/-)[0-9.,]++(?:e[-+]?[0-9]++)?%?)?"
)
_INVISIBLE = re.compile("[\u00ad\u200b-\u200d\u2060\ufe0e\ufe0f\ufeff]+")
_DASH = re.compile("[\u2010-\u2015\u2212\u2e3a\u2e3b]")
_ARROW = "[\u2190-\u21ff\u2794-\u27bf\u27f0-\u27ff\u2b05-\u2b0d▲▼▴▾]"
_ARROWS = re.compile(rf"\({_ARROW}++\)|{_ARROW}++")
_BOLD = re.compile(r"\*\*(.+?)\*\*|\A__(.+)__\Z")
# Matched against the reversed text, where a search for the end would take quadratic time.
_REVERSED_CITATIONS = re.compile(r"(?:\][0-9]++(?:[,;-][0-9]++)*+\[)++")
_WORDS = {"yes": "true", "no": "false", "n/a": None}


def normalise(value: object) -> Key:
    """None for a missing value, a Decimal for a number, else cleaned text (`true` or `false` for a boolean).

    Two labels or values are the same answer exactly when their keys are equal.
    """
    if value is None:
        return None
    text = str(value)
    if _PLAIN_NUMBER.fullmatch(text):
        return Decimal(text)
    text = _clean(text)
    if number := _NUMBER.fullmatch(text):
        return Decimal(number[1].replace(",", ""))
    return _WORDS.get(text, text) if text.strip("-") else None


def _clean(text: str) -> str:
    # A decoration is dropped only where something remains: a lone arrow is not a missing value.
    if not text.isascii():
        if len(text) <= MAX_NFKC_LENGTH:
            text = unicodedata.normalize("NFKC", text)
        text = "".join(_DASH.sub("-", _INVISIBLE.sub("", text)).split())
        text = _ARROWS.sub("", text) or text
    text = "".join(text.casefold().split())
    if "**" in text or "__" in text:
        text = "".join(filter(None, _BOLD.split(text)))
    if text.endswith("]") and (citations := _REVERSED_CITATIONS.match(text[::-1])):
        text = text[: -citations.end()] or text
    return text
