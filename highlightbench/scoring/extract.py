"""Finds the answer in what a model said, in linear time. It sees the asked keys, and never the gold."""

import re
from collections.abc import Iterator, Set
from typing import Any, NamedTuple

from .compare import Alternatives, fold_keys
from .literals import MAX_DEPTH, OBJECT_START, STRICT_JSON, Beginning, Blank, Ending, Literal, LiteralParser
from .normalise import normalise

JsonObject = dict[str, Any]

# One object with nothing in it that could be a placeholder, and no list round it.
_ONE_PLAIN_OBJECT = re.compile(r"([^{\[]*+)\{[^{}<….]*+(?:\.(?!\.)[^{}<….]*+)*+\}[^{]*+")
_JOINS_ALTERNATIVES = re.compile(
    r"[\s`*$\\]*+(?:,|,?\s*+(?:or(?: maybe| perhaps| possibly)?|and|/))(?:[\s`*$\\]|json)*+", re.IGNORECASE
)
# A key that lacks one of its quotes, or has `=` for its colon. After a letter, a brace is LaTeX's.
_MISWRITTEN_KEY = re.compile(r"""\{(?<![a-zA-Z^_$]\{)\s*+(?:["'](\w++)\s*+:|(\w++)(?:["']\s*+:|\s*+=))""")
# GLM puts these round its answer, or round a value inside it.
_BOX_MARK = re.compile(r"<\|(?:begin|end)_of_box\|>")
_ENDS_WITH_A_KEY = re.compile(r"""["']\s?:\s?\[?\Z""")
_UP_TO_A_BRACE = re.compile(r"[^{}]*+")
_QUOTED_KEY = re.compile(r"""["'“‘]([^"'“”‘’\n]++)(?=["'”’]\s*+:)""")
# What may stand round an answer without being prose: fences, tags, a box, a heading.
_NOT_PROSE = re.compile(
    r"(?:<[^<>]*+>|\[\w*+\]|[^\w?]|_|json|python|boxed|text|left|right|final|answer)*+", re.IGNORECASE
)


class _Attempt(NamedTuple):
    result: JsonObject | str
    """The answer as it stands after this attempt, or why there is none."""
    start: int
    end: int


def extract(text: str, keys: Set[str]) -> JsonObject | str:
    """The last attempt at an object with `keys`, else the last other object, else why there is none.

    That is `empty`, `truncated` or `no_json`. Keys are case-folded.
    """
    # Most replies hold one plain JSON object, which the standard library reads several times faster.
    is_shallow = len(text) < MAX_DEPTH or text.count("[") < MAX_DEPTH
    if is_shallow and (plain := _ONE_PLAIN_OBJECT.fullmatch(text)):
        as_json = text if '"' in text or "\\" in text else text.replace("'", '"')
        try:
            answer, _ = STRICT_JSON.raw_decode(as_json, start := plain.end(1))
        except ValueError:
            pass
        else:
            if answer.keys() != keys:
                answer = fold_keys(answer)
            # With more colons than keys, one may be given twice, and only our parser sees that.
            if len(answer) == text.count(":", start, text.index("}", start)) > 0:
                return answer
    if "{" not in text:
        return "no_json" if text.strip() else "empty"
    search = _Search(text, keys)
    return search.attempts[-1].result if search.attempts else search.other or search.fallback


def opens_with_answer(text: str, keys: Set[str]) -> bool:
    """Whether the first thing said is the answer, and no later attempt takes it back."""
    search = _Search(text, keys)
    text, attempts = search.text, search.attempts
    if not attempts or not _NOT_PROSE.fullmatch(text, 0, attempts[0].start):
        return False
    first, last = attempts[0].result, attempts[-1].result
    if isinstance(first, str) or isinstance(last, str) or text.startswith("?", attempts[0].end):
        return False
    return all(_repeats(last[key], first[key], frozenset()) for key in keys)


def ends_with_answer(text: str, keys: Set[str]) -> bool:
    search = _Search(text, keys)
    return bool(search.attempts and _NOT_PROSE.fullmatch(search.text, search.attempts[-1].end))


class _Search:
    """Every attempt at the answer in a text, in order."""

    def __init__(self, text: str, keys: Set[str]) -> None:
        self.text = text = _BOX_MARK.sub("", text)
        self._keys, self._last_brace = keys, text.rfind("}")
        self.attempts: list[_Attempt] = []
        self.other: JsonObject | None = None
        self.fallback: JsonObject | str = "no_json"
        parser, position, after_broken = LiteralParser(text, keys), 0, False
        while opening := OBJECT_START.search(text, position):
            start = opening.start()
            literal = parser.read(start)
            if literal.ending is Ending.TOO_BIG:
                self._give_up(start)
                break
            end = literal.end
            if literal.ending is Ending.CLOSED:
                loop = text[position:end]
                while text.startswith(loop, end):  # A model that loops would use up the parser's limit.
                    end += len(loop)
            # An object that is the value of a broken object's key is no new attempt.
            if not (after_broken and _ENDS_WITH_A_KEY.search(text, max(position, start - 5), start)):
                self._note_attempt(literal, start, end)
            position, after_broken = end, literal.ending is Ending.BROKEN
        if self.attempts:
            self._note_miswritten_attempt()

    def _note_miswritten_attempt(self) -> None:
        """An attempt that is too broken to parse still cancels the draft before it."""
        for found in _MISWRITTEN_KEY.finditer(self.text, self.attempts[-1].end):
            if (found[1] or found[2]).casefold() in self._keys:
                reason = "no_json" if self._last_brace > found.start() else "truncated"
                self.attempts.append(_Attempt(reason, found.start(), len(self.text)))
                return

    def _note_attempt(self, literal: Literal, start: int, end: int) -> None:
        value, ending, _, unclosed = literal
        objects = list(self._objects(value))
        last = self.attempts[-1] if self.attempts else None
        draft = last.result if last and isinstance(last.result, dict) else None
        if ending is not Ending.CUT and not any(id(found) in unclosed for found in objects):
            objects = [found for found in objects if self._keys <= found.keys() and not self._is_echo(found)]
            if objects and not any(_has_blanks(found[key]) for found in objects for key in self._keys):
                if last and draft and _JOINS_ALTERNATIVES.fullmatch(self.text, last.end, start):
                    objects.insert(0, draft)
                self.attempts.append(_Attempt(self._merge_hedged(objects), start, end))
                return
        elif not objects and draft and isinstance(value, dict) and value.keys() & draft.keys():
            objects = [value]  # It starts as the draft did, with a key that was not asked for.
        if ending is Ending.BROKEN and self._names_a_key_later(end):
            objects.append(dict.fromkeys(self._keys, Blank.UNREADABLE))
        is_unfinished = ending is Ending.CUT or (ending is Ending.BROKEN and self._last_brace < end)
        if not objects:
            if is_unfinished:
                self.fallback = "truncated"
            elif ending is Ending.CLOSED:
                self._pass_over(value)
        elif draft and all(self._began_to_repeat(found, draft, unclosed) for found in objects):
            self.attempts.append(_Attempt(draft, start, end))
        else:
            self.attempts.append(_Attempt("truncated" if is_unfinished else "no_json", start, end))

    def _objects(self, value: Any) -> Iterator[JsonObject]:
        """The objects with an asked key: this one, the only thing in it, or the items of a list."""
        if isinstance(value, list):
            for item in value:
                yield from self._objects(item)
        elif isinstance(value, dict):
            is_wrapper = len(value) == 1 and not self._keys <= value.keys()
            if is_wrapper and (inner := list(self._objects(*value.values()))):
                yield from inner
            elif self._keys & value.keys():
                yield value

    def _is_echo(self, found: JsonObject) -> bool:
        leaves = [leaf for key in self._keys for leaf in _leaves(found[key])]
        return bool(leaves) and all(leaf is Blank.PLACEHOLDER for leaf in leaves)

    def _merge_hedged(self, objects: list[JsonObject]) -> JsonObject:
        """Answers in one list, or joined by `or`, become one that has several values for a key."""
        answer = {key: value for key, value in objects[-1].items() if not _has_blanks(value)}
        for key in self._keys:
            first = objects[0][key]
            if any(found[key] != first for found in objects[1:]):
                # A chain of `or` adds to one list, so that it does not nest ever deeper.
                answer[key] = first if isinstance(first, Alternatives) else Alternatives([first])
                answer[key].extend(found[key] for found in objects[1:])
        return answer

    def _began_to_repeat(self, found: JsonObject, draft: JsonObject, unclosed: frozenset[int]) -> bool:
        compared = found.keys() & self._keys or found.keys() & draft.keys()
        return all(_repeats(found[key], draft[key], unclosed) for key in compared)

    def _names_a_key_later(self, position: int) -> bool:
        rest = _UP_TO_A_BRACE.match(self.text, position)
        return rest is not None and any(key.casefold() in self._keys for key in _QUOTED_KEY.findall(rest[0]))

    def _pass_over(self, value: Any) -> None:
        while isinstance(value, list) and value:
            value = value[-1]
        if value == {}:
            self.fallback = value
        elif isinstance(value, dict) and not _has_blanks(value):
            self.other = value

    def _give_up(self, start: int) -> None:
        """What is past the limits may hold the last attempt, so no earlier one counts."""
        rest = self.text[start:].casefold()
        reason = "no_json" if "}" in rest else "truncated"
        if any(f"{key}{after}" in rest for key in self._keys for after in "\"'”’:\\ *") or not self.attempts:
            self.attempts.append(_Attempt(reason, start, len(self.text)))


def _repeats(value: Any, draft: Any, unclosed: frozenset[int]) -> bool:
    """Whether all that there is of `value` agrees with `draft`."""
    if value is Blank.PLACEHOLDER or (isinstance(value, Beginning) and not value):
        return True
    if isinstance(value, dict):
        return isinstance(draft, dict) and all(
            key in draft and _repeats(item, draft[key], unclosed) for key, item in value.items()
        )
    if isinstance(value, list):
        draft = draft if isinstance(draft, list) else [draft]
        is_open = id(value) in unclosed or Blank.PLACEHOLDER in value
        return (len(value) <= len(draft) if is_open else len(value) == len(draft)) and all(
            _repeats(item, earlier, unclosed) for item, earlier in zip(value, draft, strict=False)
        )
    if value is Blank.UNREADABLE or isinstance(draft, list | dict):
        return False
    if isinstance(value, Beginning):
        spellings = ["null", "none"] if draft is None else [str(draft)[: 2 * len(value)].casefold()]
        if any(spelling.startswith(value.casefold()) for spelling in spellings):
            return True
    return value == draft or (len(str(draft)) < 2000 and normalise(value) == normalise(draft))


def _leaves(value: Any) -> Iterator[Any]:
    pending = [value]
    while pending:
        value = pending.pop()
        if isinstance(value, list | dict):
            pending.extend(value.values() if isinstance(value, dict) else value)
        else:
            yield value


def _has_blanks(value: Any) -> bool:
    return type(value) is not str and any(isinstance(leaf, Blank | Beginning) for leaf in _leaves(value))
