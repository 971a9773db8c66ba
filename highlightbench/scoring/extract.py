"""Finds the answer in a model's output, in time linear in its length. It never sees the gold."""

import json
import re
from typing import Any

from .literals import MAX_DEPTH, STRICT_JSON, STRING, Reader

_OPEN_STRING = r"""(?:"(?:[^"\\\n]++|\\.)*+|'(?:[^'\\\n]++|\\.)*+)\\?\Z"""
# A quote starts a string only where a key or a value can stand, so apostrophes and stray quotes hide nothing.
_MAYBE_STRING = rf"(?:\s*+(?:{STRING}(?=\s*+(?:[,:\]}})]|\Z))|{_OPEN_STRING}))?+"
_UP_TO_A_BRACE = rf"(?:[^{{}}:,\[(]++|[:,\[(]++{_MAYBE_STRING})*+"
# `whole` takes an object with no braces inside in one step.
_OBJECT = rf"(?P<object>\{{)\s*+(?:\}}(?P<empty>)|{STRING}(?=\s*+:){_UP_TO_A_BRACE}(?P<whole>\}})?)"
_IN_PROSE = re.compile(_OBJECT)
_ENDS_IN_FIRST_KEY = re.compile(rf"\{{\s*+(?:{STRING}\s*+|{_OPEN_STRING})?\Z")
_OPEN = rf"{_ENDS_IN_FIRST_KEY.pattern}|(?:\{{[^{{}}\"']*+(?=\{{))++|\{{"
_IN_OBJECT = re.compile(rf"{_UP_TO_A_BRACE}(?:{_OBJECT}|(?P<open>{_OPEN})|(?P<close>\}}))")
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
    if text.count("{") + text.count("[") <= MAX_DEPTH:
        try:
            answer, end = STRICT_JSON.raw_decode(text, start)
            if text.find("{", end) < 0:
                return answer
        except ValueError:
            pass
    spans, unfinished = _closed_spans(text)
    reader = Reader(text)
    # An object closes after those inside it, so the last to close is an outermost one.
    for start, end in reversed(spans):
        if (answer := reader.read(start, end)) is not None:
            return answer
        if reader.exhausted:
            break
    return "truncated" if unfinished or _ENDS_IN_FIRST_KEY.search(text) else "no_json"


def bare_values(text: str) -> list[Any]:
    """The readings of an output that is only a value: as text or a literal, with or without a full stop."""
    if fenced := _FENCED.fullmatch(text):
        text = (fenced[1] or fenced[2] or "").strip()
    unstopped = text.removesuffix(".")
    readings = [spelling for spelling in {text, unstopped} if spelling]
    wrapped = f'{{"": {unstopped}}}'
    literal = Reader(wrapped).read(0, len(wrapped))
    return [*readings, literal[""]] if literal and len(literal) == 1 else readings


def _closed_spans(text: str) -> tuple[list[tuple[int, int]], bool]:
    """The braces that open like an object and close, in closing order, and whether one never closes."""
    spans: list[tuple[int, int]] = []
    unclosed: list[int] = []
    position = 0
    while token := _IN_OBJECT.match(text, position) if unclosed else _IN_PROSE.search(text, position):
        position, kind = token.end(), token.lastgroup
        if kind == "close":
            if (start := unclosed.pop()) != _NOT_AN_OBJECT:
                spans.append((start, position))
        elif kind == "object":
            unclosed.append(token.start("object"))
        elif kind == "open":
            unclosed += [_NOT_AN_OBJECT] * token["open"].count("{")
        else:
            spans.append((token.start("object"), position))
    if unclosed:
        spans = [span for span in spans if span[0] < unclosed[0]]
    return spans, bool(unclosed)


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
