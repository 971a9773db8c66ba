"""What a caption or a note looks like."""

import re

from .glyphs import Glyphs

_NUMBER = r" ?(?P<number>[A-Z]?\.?[\dlO]+(\.\d+)*[a-z]?|[IVXLl]+)"
# "Table 2 shows" starts a sentence, and no caption.
_LABEL = re.compile(
    r"((Supplementary|Extended Data|Appendix) )?"
    r"((?P<table>Tab[lI1]?(e|elle|eau|a|ella|ela)?|TAB(LE)?)|Fig(ure)?|FIG(URE)?|Algorithm|Listing)\.?"
    + _NUMBER
    + r"( ?[:.|–—-]( |$|[A-Z])|$| [A-Z])"
)
_NOTE = re.compile(r"(Notes?|Sources?|Abbreviations)[:.]|[*†‡]")


def caption_kind(text: str) -> str | None:
    """Whether a line starts the numbered caption of a `table`, or of a `figure` or the like."""
    label = _LABEL.match(text)
    return None if not label else "table" if label["table"] else "figure"


def caption_number(text: str) -> int | None:
    label = _LABEL.match(text)
    return int(label["number"]) if label and label["number"].isdecimal() else None


def is_note(glyphs: Glyphs) -> bool:
    return _NOTE.match(glyphs.text) is not None


def run_together(lines: list[str]) -> str:
    """Printed lines as one text, with the words that were broken at their ends mended."""
    return re.sub(r"(?<=[a-z])-\n(?=[a-z])", "", "\n".join(lines)).replace("-\n", "-").replace("\n", " ")
