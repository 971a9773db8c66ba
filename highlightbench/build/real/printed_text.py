"""Comparing the letters and digits of a table typeset alone with those that its paper prints."""

import re
import unicodedata
from dataclasses import dataclass

# In a paper's text, each stands for a character that may be any or none: a symbol, whose slot in its font
# says nothing of its look, or part of a citation.
ANY_CHARACTER = "?"
ANY_TEXT = ANY_CHARACTER * 40
_CHARACTER = re.compile(r"\\([^/ ]+)/\S+ (.+?)(?: \(ligature (.*)\))?")
_TEXT_ENCODINGS = ("OT1", "T1", "LY1", "T2A", "T5", "OML")


def listed_character(item: str) -> str:
    """The letters and digits in one item of TeX's listing of a box."""
    match = _CHARACTER.fullmatch(item)
    if not match:
        return ""
    character = match[3] or match[2]
    if match[1] in _TEXT_ENCODINGS and character.isascii() and character.isalnum():
        return character.lower()
    is_punctuation = match[1] in ("OT1", "T1") and re.fullmatch(r"[-.,:;()\[\]/+=%]+", character)
    return "" if is_punctuation else ANY_CHARACTER * 2


@dataclass(frozen=True)
class PrintedText:
    """With `has_more`, other text lies among the table's own: a caption, page heads, a repeated header."""

    text: str
    has_more: bool = False

    def matches(self, alone: str) -> bool:
        # LaTeX's default fonts print ł as a stroke and an l.
        alone = re.sub(r"[^a-z0-9]", "", unicodedata.normalize("NFKD", alone).lower().replace("ł", "l"))
        places = {ANY_CHARACTER: (1 << len(alone)) - 1}
        for index, character in enumerate(alone):
            places[character] = places.get(character, 0) | 1 << index
        # Bit n is set if the paper's text so far can stand for the first n characters of `alone`.
        reached = 1
        for character in self.text * (1 + self.has_more):  # A page's header may be painted after its rows.
            skipped = reached if character == ANY_CHARACTER or self.has_more else 0
            reached = (reached & places.get(character, 0)) << 1 | skipped
        return bool(reached >> len(alone))
