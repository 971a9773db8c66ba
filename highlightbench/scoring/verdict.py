"""Judges one prediction against one gold answer."""

import json
import reprlib
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from .compare import fold_keys, same
from .extract import bare_values, extract, final_text
from .literals import MAX_CONTAINERS, MAX_DEPTH, STRICT_JSON
from .replies import read_reply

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
    """Correct, or the right value bare or under another name where one key is asked for."""

    def __bool__(self) -> bool:
        return self.correct


def judge(prediction: object, answer: str | Mapping[str, Any]) -> Verdict:
    """Judge a model's raw output against a gold JSON object. Only a bad `answer` raises."""
    gold = read_gold(answer)
    text = final_text(read_reply(prediction, gold.keys()).text)
    found = extract(text)
    if isinstance(found, str):
        lenient = found == "no_json" and len(gold) == 1 and _any_is_the_value(bare_values(text), gold)
        return Verdict(False, found, None, lenient)
    found = fold_keys(found)
    if not gold.keys() <= found.keys():
        lenient = len(gold) == len(found) == 1 and _any_is_the_value(list(found.values()), gold)
        return Verdict(False, "wrong_keys", found, lenient)
    for key, value in gold.items():
        if not same(found[key], value, key):
            return Verdict(False, "wrong", found, False)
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
        parsed = STRICT_JSON.decode(answer)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{_not_gold(answer)} ({error})") from None
    if not parsed or not isinstance(parsed, dict):
        raise ValueError(_not_gold(answer))
    if len(answer) > 2 * MAX_DEPTH and isinstance(extract(answer), str):
        raise ValueError(
            f"a gold answer may be at most {MAX_DEPTH} deep and hold {MAX_CONTAINERS:,} lists and objects"
        )
    gold = fold_keys(parsed)
    if len(gold) < len(parsed):
        raise ValueError(f"keys ignore case, so those of a gold answer must differ by more: {list(parsed)}")
    return gold


def _not_gold(answer: object) -> str:
    return f'a gold answer must be a JSON object with a key, like {{"count": 3}}, not {reprlib.repr(answer)}'


def _any_is_the_value(candidates: list[Any], gold: dict[str, Any]) -> bool:
    [(key, value)] = gold.items()
    return any(same(candidate, value, key) for candidate in candidates)
