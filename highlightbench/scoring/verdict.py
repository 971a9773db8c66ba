"""Judges one prediction against one gold answer."""

import json
import reprlib
from collections.abc import Mapping
from functools import lru_cache, partial
from typing import Any, NamedTuple

from .compare import fold_keys, same
from .extract import extract, opens_with_answer
from .lenient import lone_values
from .literals import MAX_CONTAINERS, MAX_DEPTH, STRICT_JSON, Ending, LiteralParser
from .replies import LENGTH, MAY_HIDE_A_REPLY, REFUSAL, NotAReply, read_reply
from .thinking import without_thinking

FORMAT_ERRORS = ("empty", "no_json", "truncated", "wrong_keys")
# It rises whenever a verdict changes. Scores that do not state it are of version 1.
SCORING_VERSION = 2
REASONS = ("correct", "wrong", *FORMAT_ERRORS)


class Verdict(NamedTuple):
    correct: bool
    reason: str
    """One of `REASONS`."""
    answer: dict[str, Any] | None
    """The extracted object, with its keys case-folded and its numbers as the text that was written."""
    lenient: bool
    """Correct, or the right value alone or under another name where one key is asked for."""

    def __bool__(self) -> bool:
        return self.correct


# Half the cost of calling the class, for the two verdicts that nearly every reply gets.
_make_verdict = partial(tuple.__new__, Verdict)


def judge(prediction: object, answer: str | Mapping[str, Any]) -> Verdict:
    """Judge a model's reply, bare or in a wrapper, against a gold JSON object.

    What a model writes never raises. A bad `answer`, a failed request and an unknown wrapper do.
    """
    gold = _parse_gold(answer) if type(answer) is str else read_gold(answer)
    keys = gold.keys()
    if type(prediction) is str and not MAY_HIDE_A_REPLY.match(prediction):
        written, cut_off = prediction, False
    else:
        written, finish_reason, failure = read_reply(prediction, keys)
        if failure is not None:
            raise NotAReply(
                f"its request failed ({failure}), which is no wrong answer: "
                "ask again, or leave it out together with its reference"
            )
        # A filter that stops a reply midway cuts it off as the cap does.
        cut_off = finish_reason == LENGTH or (finish_reason == REFUSAL and "{" in written)
    text = without_thinking(written)
    if text is None or (cut_off and not opens_with_answer(text, keys)):
        return Verdict(False, "truncated", None, False)
    found = extract(text, keys)
    if found == gold:
        return _make_verdict((True, "correct", found, True))
    if isinstance(found, str):
        return Verdict(False, found, None, found == "no_json" and _has_the_value(text, [], gold))
    if not keys <= found.keys():
        renamed = list(found.values()) if len(found) == 1 else []
        return Verdict(False, "wrong_keys", found, _has_the_value(text, renamed, gold))
    for key, value in gold.items():
        if not same(found[key], value, key):
            return _make_verdict((False, "wrong", found, False))
    return Verdict(True, "correct", found, True)


def read_gold(answer: str | Mapping[str, Any]) -> dict[str, Any]:
    """The gold object with its keys case-folded. It is cached, so callers must not change it."""
    if isinstance(answer, str):
        return _parse_gold(answer)
    if isinstance(answer, Mapping):
        return _parse_gold(json.dumps(dict(answer)))
    raise TypeError(_not_gold(answer))


@lru_cache(maxsize=4096)
def _parse_gold(answer: str) -> dict[str, Any]:
    try:
        parsed, end = STRICT_JSON.raw_decode(stripped := answer.strip())
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{_not_gold(answer)} ({error})") from None
    if not parsed or type(parsed) is not dict or end < len(stripped):
        raise ValueError(_not_gold(answer))
    if (
        len(answer) > 2 * MAX_DEPTH
        and LiteralParser(answer, set()).read(answer.index("{")).ending is Ending.TOO_BIG
    ):
        raise ValueError(
            f"a gold answer may be at most {MAX_DEPTH} deep and hold {MAX_CONTAINERS:,} lists and objects"
        )
    gold = fold_keys(parsed)
    if gold is not parsed and len(gold) < len(parsed):
        raise ValueError(f"keys ignore case, so those of a gold answer must differ by more: {list(parsed)}")
    return gold


def _not_gold(answer: object) -> str:
    return f'a gold answer must be a JSON object with a key, like {{"count": 3}}, not {reprlib.repr(answer)}'


def _has_the_value(text: str, renamed: list[Any], gold: dict[str, Any]) -> bool:
    if len(gold) > 1:
        return False
    [(key, value)] = gold.items()
    return any(same(candidate, value, key) for candidate in (*renamed, *lone_values(text, key)))
