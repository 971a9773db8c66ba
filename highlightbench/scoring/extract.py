"""Finds the answer in a model's output, in time linear in its length. It never sees the gold."""

import json
import re
from typing import Any

from .literals import MAX_DEPTH, STRICT_JSON, STRING, Found, read_object

_OBJECT = rf"(?P<empty>(?:\{{\s*+\}})++)|(?P<object>\{{)(?=\s*+{STRING}\s*+:)"
# In prose, quotes and other braces mean nothing.
_IN_PROSE = re.compile(rf"(?=\{{)(?:{_OBJECT})")
# In an object that did not parse, braces are counted to find its end, but not those within its strings.
_IN_BROKEN_OBJECT = re.compile(
    rf"(?=[{{}}:,\[])(?:{_OBJECT}|(?P<open>\{{+(?=\{{)|\{{)|(?P<close>\}}++)"
    rf"|[:,\[]\s*+{STRING}(?=\s*+[,:\]}}]))"
)
_OPEN_STRING = r"""(?:"(?:[^"\\\n]++|\\.)*+|'(?:[^'\\\n]++|\\.)*+)\\?"""
_ENDS_IN_STRING = re.compile(rf"\s*+(?:{STRING}\s*+:\s*+)?+(?:{STRING}\s*+|{_OPEN_STRING})\Z")
_ENDS_IN_FIRST_KEY = re.compile(rf"\{{\s*+(?:{STRING}\s*+|{_OPEN_STRING})?\Z")
_NOT_AN_OBJECT = -1

_FENCED = re.compile(r"```(?:\w*+\n)?(.*)```|`(.*)`", re.DOTALL)


def final_text(prediction: object) -> str:
    """What the model said after it had finished thinking."""
    if not isinstance(prediction, str):
        prediction = _as_text(prediction)
    return prediction.rpartition("</think>")[2].strip()


def extract(text: str) -> dict[str, Any] | str:
    """The last outermost object that parses, or why there is none: `empty`, `truncated` or `no_json`."""
    if "<think>" in text:
        return "truncated"
    start = text.find("{")
    if start < 0:
        return "no_json" if text else "empty"
    # Most outputs hold one plain JSON object, which the standard library reads several times faster.
    if text.count("{") == 1 and text.count("[") < MAX_DEPTH:
        try:
            return STRICT_JSON.raw_decode(text, start)[0]
        except ValueError:
            pass
    return _scan(text)


def bare_values(text: str) -> list[Any]:
    """The readings of an output that is only a value: as text or a literal, with or without a full stop."""
    if fenced := _FENCED.fullmatch(text):
        text = fenced[1] or fenced[2] or ""
    readings: list[Any] = []
    for spelling in {text.strip(), text.strip().removesuffix(".")} - {""}:
        readings.append(spelling)
    wrapped, found = f'{{"": {text.strip().removesuffix(".")}}}', list[Found]()
    if read_object(wrapped, 0, found, []) == len(wrapped) and found and len(found[0][1]) == 1:
        readings.extend(found[0][1].values())
    return readings


def _scan(text: str) -> dict[str, Any] | str:
    found: list[Found] = []
    unclosed: list[int] = []
    position = 0
    while token := (_IN_BROKEN_OBJECT if unclosed else _IN_PROSE).search(text, position):
        start, position = token.span()
        kind = token.lastgroup
        if kind == "object":
            depth = len(unclosed)
            position = read_object(text, start, found, unclosed)
            if len(unclosed) > depth and _ENDS_IN_STRING.match(text, position):
                break
        elif kind == "empty":
            found.append((start, {}))
        elif kind == "open":
            unclosed += [_NOT_AN_OBJECT] * (position - start)
        elif kind == "close":
            del unclosed[start - position :]
    for start, answer in reversed(found):
        if not unclosed or start < unclosed[0]:
            return answer
    return "truncated" if unclosed or _ENDS_IN_FIRST_KEY.search(text) else "no_json"


def _as_text(prediction: object) -> str:
    if prediction is None:
        return ""
    if isinstance(prediction, bytes):
        return prediction.decode(errors="replace")
    try:
        if isinstance(prediction, dict):
            return json.dumps(prediction, default=str, skipkeys=True)
        return str(prediction)
    except Exception:  # A cycle, a huge integer, a broken __str__: a bad prediction never raises.
        return object.__repr__(prediction)
