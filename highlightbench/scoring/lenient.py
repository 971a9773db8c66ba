"""Finds a lone value in a reply that has no object, for `exact_match_lenient`."""

import re
from typing import Any

from .literals import Blank, Ending, LiteralParser

_LONGEST = 10_000
_FENCED = re.compile(r"```(?:\w*+\n)?(.*)```|`(.*)`", re.DOTALL)
_MARKED = re.compile(
    r"\\boxed\{(?P<box>(?:[^{}]++|\{[^{}]*+\})*+)\}"
    r"|<answer>(?P<tags>(?:[^<]++|<(?!/?answer>))*+)</answer>"
    r"|<\|begin_of_box\|>(?P<glm>[^<]*+)<\|end_of_box\|>"
    r"|\banswer(?:\*\*)?+(?:\s*+[:：]|\s++is\b:?+)(?:\*\*(?=\s))?+\s*+(?=(?P<line>[^\n]*+))",
    re.IGNORECASE,
)
_ANOTHER_CHOICE = re.compile(r"[\s$]*+(?:,|,?\s*+(?:or|and))[\s$]*+", re.IGNORECASE)
_SENTENCE_END = re.compile(r"[.!]\s++(?=[A-Z])|,? (?:because|since)\b")
_END_OF_TURN = re.compile(r"<(?:\|(?:im_end|end|endoftext|eot_id|return)\||/s|eos|end_of_\w++|turn\|)>")


def lone_values(text: str, key: str) -> list[Any]:
    """The readings of the value that the reply marks last as its answer, or else of the whole reply."""
    text = _END_OF_TURN.sub("", text).strip()
    marked = list(_MARKED.finditer(text[-_LONGEST:]))
    if not marked:
        return _readings(text, key) if len(text) <= _LONGEST else []
    last = marked[-1]
    if len(marked) > 1 and _ANOTHER_CHOICE.fullmatch(last.string, marked[-2].end(), last.start()):
        return []
    value = last[last.lastindex or 0].strip()
    spellings = {value, _SENTENCE_END.split(value)[0]} if last["line"] else {value}
    return [reading for spelling in spellings for reading in _readings(spelling, key)]


def _readings(text: str, key: str) -> list[Any]:
    """The text as a string and as a parsed value, with and without its full stop."""
    if fenced := _FENCED.fullmatch(text):
        text = (fenced[1] or fenced[2] or "").strip()
    unstopped = text.removesuffix(".")
    readings: list[Any] = [spelling for spelling in {text, unstopped} if spelling]
    wrapped = f'{{"": {unstopped}}}'
    literal = LiteralParser(wrapped, {key}).read(0)
    if literal.ending is Ending.CLOSED and literal.end == len(wrapped) and len(literal.value) == 1:
        readings += [value for value in literal.value.values() if not isinstance(value, Blank)]
    return readings
