"""Reads one object written in JSON or Python spelling. Numbers stay text, so that no digit is lost."""

import json
import re
from typing import Any

MAX_DEPTH = 100

STRING = r"""(?:"(?:[^"\\\n]++|\\.)*+"|'(?:[^'\\\n]++|\\.)*+')"""
_NUMBER = r"[-+]?+(?:(?:0|[1-9][0-9]*+)(?:\.[0-9]*+)?+|\.[0-9]++)(?:[eE][-+]?+[0-9]++)?+|NaN|-?Infinity"
_CONSTANTS = {"true": True, "True": True, "false": False, "False": False, "null": None, "None": None}
# Asking for a separator after each value stops a stray quote from swallowing the prose that follows.
_SEPARATOR = r"\s*+(?:,|(?=[\]})]))"
_ITEM = re.compile(
    rf"\s*+(?:({STRING})\s*+:\s*+)?+"
    rf"(?:({STRING}|{_NUMBER}|{'|'.join(_CONSTANTS)}){_SEPARATOR}|([\[{{(])|([\]}})])(\s*+,)?+)"
)
_CLOSERS = {"{": "}", "[": "]", "(": ")"}

_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|U(000[0-9a-fA-F]{5})|([\\/'\"bfnrt]))")
_CONTROLS = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t"}

STRICT_JSON = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)

Found = tuple[int, dict[str, Any]]


def read_object(text: str, start: int, found: list[Found], unclosed: list[int]) -> int:
    """Read the object that opens at `start`, and return the position at which reading stopped.

    If it parses, it is appended to `found` with its position. If not, the objects completed inside
    it are, and the positions of the braces left open are appended to `unclosed`.
    """
    outer: list[tuple[Any, str, int, int]] = []
    container: Any = {}
    closer, opened, found_before = "}", start, len(found)
    position, separated = start + 1, True
    while item := _ITEM.match(text, position):
        key, scalar, opening, closing, comma = item.groups()
        if closing:
            if key or closing != closer:
                break
            if closer == "}":
                found[found_before:] = [(opened, container)]
            if not outer:
                return item.end(4)
            container, closer, opened, found_before = outer.pop()
            separated = comma is not None
        else:
            if not separated or (key is None) == (closer == "}"):
                break
            if scalar:
                value = _unquote(scalar) if scalar[0] in "\"'" else _CONSTANTS.get(scalar, scalar)
            elif len(outer) + 1 < MAX_DEPTH:
                value = {} if opening == "{" else []
            else:
                break
            if key:
                container[_unquote(key)] = value
            else:
                container.append(value)
            if opening:
                outer.append((container, closer, opened, found_before))
                container, closer = value, _CLOSERS[opening]
                opened, found_before = item.start(3), len(found)
        position = item.end()
    for _, outer_closer, outer_opened, _ in outer:
        if outer_closer == "}":
            unclosed.append(outer_opened)
    if closer == "}":
        unclosed.append(opened)
    return position


def _unquote(string: str) -> str:
    if "\\" not in string:
        return string[1:-1]
    # The round trip joins the surrogate pairs in which JSON writes rare characters.
    units = _ESCAPE.sub(_unescape, string[1:-1]).encode("utf-16", "surrogatepass")
    return units.decode("utf-16", "surrogatepass")


def _unescape(escape: re.Match[str]) -> str:
    if character := escape[4]:
        return _CONTROLS.get(character, character)
    return chr(int(escape[0][2:], 16))
