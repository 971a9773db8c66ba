"""Reads an object as models write one: JSON, or what a reader takes for it in only one way.

Numbers stay text, so that no digit is lost.
"""

import json
import re
from collections.abc import Set
from enum import Enum
from typing import Any, NamedTuple

from .compare import Alternatives
from .normalise import without_markup

MAX_DEPTH = 100
MAX_CONTAINERS = 10_000
MAX_ITEMS = 200_000
# An object counts as this many values towards `MAX_ITEMS`, as it takes about that long.
_ITEMS_AN_OBJECT = 8

STRICT_JSON = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)

# Reading stays linear because no repeat backtracks, or runs past the next place where it could start.
_COMMENT = r"(?://|\#\s)(?:[^\n{}]++|\{[^\n{}]*+\})*+|/\*(?:[^*{}]++|\*(?!/))*+\*/"
_LATEX_SPACE = r"\\(?:[ ,;:!\\]|(?:q?quad|left|right|n)(?![a-z]))"
_GAP = rf"\s*+(?:(?:{_COMMENT}|{_LATEX_SPACE})\s*+)*+"
_IN_DOUBLE, _IN_SINGLE = r"""(?:[^"\\]++|\\[\s\S])*+""", r"(?:[^'\\\n]++|\\.)*+"
_STRING = (
    rf""""{_IN_DOUBLE}"|'{_IN_SINGLE}'|[“”„][^"“”„\n]*+["“”]|"[^"“”„\n]*+”|[‘’][^‘’\n]*+’"""
    r"""|\\"[^"\\\n]*+\\"|``[^`'\n]*+''|`[^`\n]++`"""
)
_OPEN_STRING = rf"""(?:"{_IN_DOUBLE}|'{_IN_SINGLE}|[“‘][^“”‘’\n]*+|\\"[^"\\\n]*+)\\?\Z"""
_COMMAND = r"\\(?!right\b|q?quad|n\b)[a-zA-Z]++(?:\{[^{}\n]*+\})?+"
_BARE_KEY = r"\\[a-z]++\{[^{}\n]*+\}|\*\*[^*{}\n]++\*\*|(?:[\w-]++|\\_)++"
_COLON = rf"{_GAP}[:：]{_GAP}"
_NAME = rf"(?:{_STRING}|{_BARE_KEY})"
_KEY = rf"(?P<key>{_NAME}){_COLON}"
# A value with no quotes that cannot run on into the next key, as a label could.
_LONE_TOKEN = r"(?:[-−]?+[0-9][0-9.]*+%?+|(?i:true|false|null|none))"
_BARE_PIECE = (
    rf"""[^\n,:"“”`{{}}\[\]()\\/\#<]++|/(?![/*])|\#(?!\s)|{_COMMAND}|\\[-+.%_&\#*]|\{{,\}}"""
    r"|\([^(){}\n]*+\)|\[[^\[\]{}\"\n]*+\]|<[^<>{}\n]*+>|<"
)
# Only where one value is due: in a list, `1,240` is two.
_THOUSANDS = r"(?<=[0-9]),(?=[0-9]{3}(?![0-9]))"
# How a label such as `(ii) no pretraining` starts, which is no tuple.
_NUMBERED = r"\(\w++\) ?[\w/]"
_END = r"(?=\Z|```)"


def _patterns(key: str, bare_piece: str, next_item: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """A container's next item, and that item where the text ends inside it.

    `next_item` is what may follow a value where the comma was left out.
    """
    scalar = rf"{_STRING}|{_LONE_TOKEN}(?=;?\s++{_NAME}:)|(?!['‘\[])(?:{bare_piece})++"
    # Asking for a separator after each value stops a stray quote from swallowing the prose that follows.
    item = (
        rf"{_GAP}(?:\\?(?P<closing>[\]}})])|{key}(?:(?:<(?=\[))?\\?(?!{_NUMBERED})(?P<opening>[\[({{])(?!,\}})"
        rf"|(?P<scalar>{scalar}){_GAP}(?:[,，]|(?=\\?[\]}})])|;?{_GAP}(?={next_item}))))"
    )
    return re.compile(item), re.compile(rf"{_GAP}{key}(?P<scalar>{_OPEN_STRING}|{scalar}|){_GAP}\\?{_END}")


_IN_OBJECT = _patterns(_KEY, f"{_BARE_PIECE}|{_THOUSANDS}", rf"(?P<next>{_NAME}){_COLON}")
_IN_LIST = _patterns("(?P<key>)", _BARE_PIECE, rf"(?<=\s)(?P<next>{_STRING})")
_CUT_KEY = re.compile(rf"{_GAP}(?P<key>{_OPEN_STRING}|{_STRING}|{_BARE_KEY}|){_GAP}\\?{_END}")
_NEXT_KEY = re.compile(rf"{_GAP}(?P<key>{_STRING}|(?:{_BARE_KEY})(?={_COLON}))")
_AFTER_CLOSING = re.compile(rf">?{_GAP}(?P<separator>,|(?=\{{))?")
_CLOSERS = {"{": "}", "[": "]", "(": ")"}

# After a letter, `^`, `_` or `$`, a brace is LaTeX's unless a quoted key follows.
_OBJECT = (
    rf"\{{(?:{_GAP}(?:(?:{_STRING})(?:{_COLON}| ?[= ] ?[\w\"\[])|(?:{_OPEN_STRING}|{_STRING}|)\s*+\Z)"
    rf"|(?<![a-zA-Z^_$]\{{){_GAP}(?:\}}|(?:{_BARE_KEY})(?:{_COLON}|\Z)))"
)
OBJECT_START = re.compile(rf"{_OBJECT}|\[(?=\s*+\\?{_OBJECT})")

_CONSTANTS = {"true": True, "false": False, "null": None, "none": None}
_WORDS = ("yes", "no", "n/a", "-", "–", "—", "nan", "infinity", "-infinity")
_DIGITS = r"(?:[0-9][0-9,]*+(?:\.[0-9]*+)?+|\.[0-9]++)(?:[eE][-+−]?[0-9]++)?+"
_PRINTED_NUMBER = re.compile(
    rf"[-+−–↑↓]?+ ?[$€£]?+{_DIGITS}(?: ?%)?+(?: ?(?:±|\+/-) ?{_DIGITS}%?+)?+ ?[kKMBGTx×↑↓*†‡⁻²³¹⁰⁴-⁹]{{0,3}}"
)
# A word with no quotes is a label only where one is asked for. `{"count": about four}` is not read.
_LABEL_KEYS = frozenset({"row", "rows", "column", "columns", "ranking", "values"})
_ELLIPSES = ("...", "…")
_BARE_PLACEHOLDER = re.compile(
    r"[?NXnx]|int(?:eger)?|number|float|str(?:ing)?|bool(?:ean)?|label|true(?: or | ?[/|] ?)false"
)
# A description such as `<the model's name>`. A label has capitals or digits far more often.
_DESCRIPTION = re.compile(r"<[a-z_' ]*?(?:label|number|integer|name|answer)[a-z_' ]*+>")
_PLACEHOLDER_WORD = re.compile(
    "labels?|numbers?|values?|rows?|columns?|count|name|answer|result|difference|cell|integer|int|float"
    "|string|str|text|boolean|bool|list|array|true|false|null|or|the|a|of|your|here|s|n|x"
)

_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|U(000[0-9a-fA-F]{5})|([\\/'\"bfnrt]))")
_CONTROLS = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t"}


class Blank(Enum):
    """What stands where a value should."""

    PLACEHOLDER = "the prompt's own, such as <label>"
    UNREADABLE = "no value in any spelling"


class Beginning(str):
    """The start of a value in which the text ends."""


class Ending(Enum):
    CLOSED = "closed"
    CUT = "well formed, but the text ends in it"
    BROKEN = "stops being well formed"
    TOO_BIG = "past a limit"


class Literal(NamedTuple):
    """An object, or a list of objects, as far as it could be read. Its keys are case-folded."""

    value: Any
    ending: Ending
    end: int
    """Where to look for the next one."""
    unclosed: frozenset[int] = frozenset()
    """The `id` of each list and object in it that did not close."""


class LiteralParser:
    """Reads objects out of one text, up to `MAX_ITEMS` values and brackets in all."""

    def __init__(self, text: str, asked: Set[str]) -> None:
        self._text = text
        self._asked = asked
        self._items_left = MAX_ITEMS

    def read(self, start: int) -> Literal:
        """What opens with the bracket at `start`."""
        text, position = self._text, start + 1
        self._items_left -= _ITEMS_AN_OBJECT
        root: Any = {} if text[start] == "{" else []
        # Each open container, with its closing bracket and the key that it stands under.
        stack: list[tuple[Any, str, str]] = [(root, _CLOSERS[text[start]], "")]
        containers, separated, first_unreadable, holds_later_object = 1, True, 0, False
        while True:
            container, closer, key = stack[-1]
            item = (_IN_OBJECT if closer == "}" else _IN_LIST)[0].match(text, position)
            self._items_left -= 1
            if self._items_left < 0 or len(stack) > MAX_DEPTH or containers > MAX_CONTAINERS:
                return Literal(root, Ending.TOO_BIG, position)
            if not item or not self._fits(item, closer, separated):
                break
            if item["closing"]:
                stack.pop()
                if not stack:
                    return Literal(root, Ending.CLOSED, item.end())
                after = _AFTER_CLOSING.match(text, item.end())
                assert after
                position, separated = after.end(), after["separator"] is not None
                continue
            key = self._key(item["key"]) if closer == "}" else key
            if opening := item["opening"]:
                value: Any = {} if opening == "{" else []
                stack.append((value, _CLOSERS[opening], key))
                containers += 1
                holds_later_object |= bool(first_unreadable)
            elif (value := self._scalar(item["scalar"], key)) is Blank.UNREADABLE:
                first_unreadable = first_unreadable or item.end()
            _put(container, key, value)
            position, separated = item.end(), True
        ending, end = self._last_item(container, key, position, separated)
        if holds_later_object:  # The unreadable value was prose, so a later object is not inside this one.
            ending, end = Ending.BROKEN, first_unreadable
        return Literal(root, ending, end, frozenset(id(container) for container, _, _ in stack))

    def _fits(self, item: re.Match[str], closer: str, separated: bool) -> bool:
        """Whether the item belongs in the open container. A comma may be missing before a clear key."""
        if item["closing"]:
            return item["closing"] == closer
        if closer != "}":
            return separated and (not item["next"] or _is_quoted(item["scalar"]))
        names_after_no_comma = (None if separated else item["key"], item["next"])
        return all(
            _is_quoted(name) or self._key(name) in self._asked for name in names_after_no_comma if name
        )

    def _last_item(self, container: Any, key: str, position: int, separated: bool) -> tuple[Ending, int]:
        """Adds the unfinished or unreadable item at which parsing stopped."""
        text, in_object = self._text, isinstance(container, dict)
        if (cut := (_IN_OBJECT if in_object else _IN_LIST)[1].match(text, position)) and (
            separated or not cut["scalar"]
        ):
            if in_object or cut["scalar"]:
                _put(container, self._key(cut["key"]) if in_object else key, _beginning(cut["scalar"]))
            return Ending.CUT, cut.end()
        if not in_object:
            container.append(Blank.UNREADABLE)
        elif (cut := _CUT_KEY.match(text, position)) and (separated or not cut["key"]):
            begun = _beginning(cut["key"]).casefold()
            for name in self._asked - container.keys():
                if cut["key"] and name.startswith(begun):
                    container[name] = Beginning()
            return Ending.CUT, cut.end()
        elif named := _NEXT_KEY.match(text, position):
            _put(container, self._key(named["key"]), Blank.UNREADABLE)
        return Ending.BROKEN, position

    def _key(self, token: str) -> str:
        key = (_unquote(token) if _is_quoted(token) else _unquote_if_any(without_markup(token))).casefold()
        return key if key in self._asked else key.replace("\\_", "_")

    def _scalar(self, token: str, key: str) -> Any:
        if _is_quoted(token):
            text = _unquote(token)
            return Blank.PLACEHOLDER if self._is_placeholder(text) else text
        token = without_markup(token.strip()).strip()
        if self._is_placeholder(token) or _BARE_PLACEHOLDER.fullmatch(token):
            return Blank.PLACEHOLDER
        if in_brackets := token[:1] + token[-1:] == "<>":
            token = token[1:-1].strip()
        if token.lower() in _CONSTANTS:
            return _CONSTANTS[token.lower()]
        if _PRINTED_NUMBER.fullmatch(token) or token.lower() in _WORDS:
            return token
        if token and (in_brackets or key in _LABEL_KEYS or _unquote_if_any(token) != token):
            return _unquote_if_any(token)
        return Blank.UNREADABLE

    def _is_placeholder(self, text: str) -> bool:
        if text[:1] + text[-1:] != "<>" or len(text) > 100:
            return text in _ELLIPSES
        inner = text[1:-1].strip().casefold()
        words = set(re.findall(r"[^\W\d_]+", inner))
        if not words or inner in _CONSTANTS or inner in _WORDS or _PRINTED_NUMBER.fullmatch(inner):
            return inner in _ELLIPSES
        return (
            bool(_DESCRIPTION.fullmatch(text))
            or inner in self._asked
            or all(map(_PLACEHOLDER_WORD.fullmatch, words))
        )


def _put(container: Any, key: str, value: Any) -> None:
    if isinstance(container, list):
        container.append(value)
    elif key not in container:
        container[key] = value
    elif isinstance(container[key], Alternatives):
        container[key].append(value)
    else:
        container[key] = Alternatives([container[key], value])


def _is_quoted(token: str) -> bool:
    return token.startswith(('"', "'", "“", "”", "„", "‘", "’", "`", '\\"')) and len(token) > 1


def _unquote_if_any(token: str) -> str:
    return _unquote(token) if _is_quoted(token) and token[-1] in "\"'”’" else token


def _beginning(token: str) -> Beginning:
    token = token.strip().strip("\\\"'“”‘’<")
    return Beginning(_ESCAPE.sub(_unescape, token))


def _unquote(string: str) -> str:
    text = string[2:-2] if string.startswith(('\\"', "``")) else string[1:-1]
    if "\\" not in text:
        return text
    text = _ESCAPE.sub(_unescape, text)
    # The round trip joins the surrogate pairs in which JSON writes rare characters.
    return (
        text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
    )


def _unescape(escape: re.Match[str]) -> str:
    if character := escape[4]:
        return _CONTROLS.get(character, character)
    return chr(int(escape[1] or escape[2] or escape[3], 16))
