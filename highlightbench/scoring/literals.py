"""Reads objects written in JSON or Python spelling. Numbers stay text, so that no digit is lost."""

import json
import re
from typing import Any

MAX_DEPTH = 100
MAX_CONTAINERS = 10_000
MAX_ITEMS = 200_000

STRING = r"""(?:"(?:[^"\\\n]++|\\.)*+"|'(?:[^'\\\n]++|\\.)*+')"""
_NUMBER = r"[-+]?+(?:(?:0|[1-9][0-9]*+)(?:\.[0-9]*+)?+|\.[0-9]++)(?:[eE][-+]?+[0-9]++)?+|NaN|-?Infinity"
_CONSTANTS = {"true": True, "True": True, "false": False, "False": False, "null": None, "None": None}
# Asking for a separator after each value stops a stray quote from swallowing the prose that follows.
_SEPARATOR = r"\s*+(?:,|(?=[\]})]))"
_ITEM = re.compile(
    rf"\s*+(?:({STRING}|[0-9]++)\s*+:\s*+)?+"
    rf"(?:({STRING}|{_NUMBER}|{'|'.join(_CONSTANTS)}){_SEPARATOR}|([\[{{(])|([\]}})])(\s*+,)?+)"
)
_CLOSERS = {"{": "}", "[": "]", "(": ")"}

_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|U(000[0-9a-fA-F]{5})|([\\/'\"bfnrt]))")
_CONTROLS = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t"}

STRICT_JSON = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)


class Reader:
    """Reads objects out of one text, up to `MAX_ITEMS` values and brackets in all."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._items_left = MAX_ITEMS
        self._failed: set[int] = set()
        self._too_big = range(0)

    @property
    def exhausted(self) -> bool:
        return self._items_left < 0

    def read(self, start: int, end: int) -> dict[str, Any] | None:
        """The object that fills `text[start:end]`, or None if that does not parse."""
        if start in self._failed or start in self._too_big:
            return None
        outer: list[tuple[Any, str, int]] = []
        container: Any = {}
        containers = 1
        closer, opened, position, separated = "}", start, start + 1, True
        while item := _ITEM.match(self._text, position, end):
            self._items_left -= 1
            key, scalar, opening, closing, comma = item.groups()
            position = item.end()
            if self._items_left < 0:
                break
            if closing:
                if key or closing != closer:
                    break
                if not outer:
                    return container if position == end else None
                container, closer, opened = outer.pop()
                separated = comma is not None
                continue
            if not separated or (key is None) == (closer == "}"):
                break
            if opening and (len(outer) + 1 >= MAX_DEPTH or (containers := containers + 1) > MAX_CONTAINERS):
                self._too_big = range(start, end)  # It may be sound, so no part of it is an answer.
                break
            value = _scalar(scalar) if scalar else {} if opening == "{" else []
            if key:
                container[str(_scalar(key))] = value
            else:
                container.append(value)
            if opening:
                outer.append((container, closer, opened))
                container, closer, opened = value, _CLOSERS[opening], position - 1
        # The objects that are still open would fail at the same place, and reading each would be quadratic.
        if outer:
            self._failed.update([opened], (position for _, _, position in outer))
        return None


def _scalar(string: str) -> Any:
    if string[0] not in "\"'":
        return _CONSTANTS.get(string, string)
    if "\\" not in string:
        return string[1:-1]
    text = _ESCAPE.sub(_unescape, string[1:-1])
    # The round trip joins the surrogate pairs in which JSON writes rare characters.
    return (
        text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
    )


def _unescape(escape: re.Match[str]) -> str:
    if character := escape[4]:
        return _CONTROLS.get(character, character)
    return chr(int(escape[0][2:], 16))
