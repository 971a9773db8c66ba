"""What a caption, a note and running text look like."""

import re

_NUMBER = r" ?(?P<number>[A-Z]?\.?[\dlO]+(\.\d+)*[a-z]?|[IVXLl]+)"
# "Table 2 shows" starts a sentence, and no caption.
_LABEL = re.compile(
    r"((Supplementary|Extended Data|Appendix) )?"
    r"((?P<table>Tab[lI1]?(e|elle|eau|a|ella|ela)?|TAB(LE)?)|Fig(ure)?|FIG(URE)?|Algorithm|Listing)\.?"
    + _NUMBER
    + r"( ?[:.|–—-]( |$|[A-Z])|$| [A-Z])"
)
_WORD = re.compile(r"\b[A-Z]?[a-z]+\b")
_NOTE = re.compile(r"(Notes?|Sources?|Abbreviations)[:.]|[*†‡]")


def caption_kind(text: str) -> str | None:
    """Whether a line starts the numbered caption of a `table`, or of a `figure` or the like."""
    label = _LABEL.match(text)
    return None if not label else "table" if label["table"] else "figure"


def caption_number(text: str) -> int | None:
    label = _LABEL.match(text)
    return int(label["number"]) if label and label["number"].isdecimal() else None


def is_wordy(text: str) -> bool:
    """Whether a text reads as part of a sentence."""
    words = _WORD.findall(text)
    return len(words) >= 5 and sum(map(len, words)) > 0.5 * len(text)


def is_note(text: str) -> bool:
    return _NOTE.match(text) is not None


def run_together(lines: list[str]) -> str:
    """Printed lines as one text, with the words that were broken at their ends mended."""
    return re.sub(r"(?<=[a-z])-\n(?=[a-z])", "", "\n".join(lines)).replace("-\n", "-").replace("\n", " ")
