"""What a plan reads at its end, and under which keys: the benchmark's own, or a prompt's."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ...table import MARKUPS, Aggregate, Along, Calculate, Check, Compare, Each, Filter, Move, Plan, Rank
from ...table.plan import DIRECTIONS, ORDERS, RESULTS, walk
from .compiler import Chain, rounded
from .shorthand import require
from .words import senses_of, tokenize

# Each key that a prompt asks for, with the placeholder that it shows, such as `<true or false>`.
Keys = Mapping[str, str]
Answer = dict[str, str]

_VERDICTS = ("present", "missing", "consistent")
_PARTS = {"cell": ["row", "column"], "cells": ["rows", "columns"], "around": list(DIRECTIONS)}
_READINGS = {"ranking": "rows", "who": "row", "name": "row", "names": "rows", "winner": "row"}
_READINGS |= {word: word for word in (*DIRECTIONS, "count", "difference")}


def kind_of_key(key: str, shown: str) -> str | None:
    """What a key such as `method` or `best_score` asks for. `answer` may be anything."""
    if key in _VERDICTS or "true" in shown or "bool" in shown:
        return key if key in _VERDICTS else "present"
    for word in (token.text for token in reversed(tokenize(key))):
        nouns = [noun for noun in ("column", "row", "value") if f"noun:{noun}" in senses_of(word)]
        if kind := _READINGS.get(word) or (nouns and nouns[0] + "s" * word.endswith("s")):
            return kind + "s" * (shown.startswith("[") and kind in ("row", "column", "value"))
    return None


def key_features(keys: Keys) -> list[str]:
    """The keys tell the parser what kind of answer is wanted."""
    return ["keys", *(f"key:{kind}" for key, shown in keys.items() if (kind := kind_of_key(key, shown)))]


def plan_of(chain: Chain, asks: Sequence[str], keys: Keys) -> Plan:
    kinds = {key: kind_of_key(key, shown) for key, shown in keys.items()}
    if chain.ends_in(Check, Compare):
        require(not asks and len(keys) < 2 and {*kinds.values()} <= {None, *_VERDICTS}, "it asks yes or no")
        return _verdict(chain, next(iter(keys), None))
    require(not {*kinds.values()} & {*_VERDICTS}, "it is no yes/no question")
    answer = _of_a_pair(chain, asks)
    if chain.decimals is not None:
        chain.steps = rounded(chain.steps, chain.decimals)
    answer = answer or (_of_a_number(chain, asks) if chain.ends_in(*RESULTS) else _of_cells(chain, asks))
    return Plan(tuple(chain.steps), _under_keys(answer, kinds) if keys else answer)


def _verdict(chain: Chain, key: str | None) -> Plan:
    steps, is_one_cell = tuple(chain.steps), len(chain.rows) == len(chain.columns) == 1
    match steps:
        # The key says whether the value is missing, though the question may ask whether it is there.
        case [select, Filter("missing", column=None), Check()] if is_one_cell and key in (None, "missing"):
            return Plan((select, Filter("missing"), Check("any")), {"missing": "result"})
    tests = {getattr(step, "test", None) or getattr(step, "order", "") for step in walk(steps)}
    is_of_marks = tests <= {*MARKUPS, *ORDERS, "equals", "any", ""} and not tests.isdisjoint(MARKUPS)
    is_plain = is_of_marks and not any(getattr(step, "negate", False) for step in steps)
    usual = "answer" if not is_plain else "present" if tests.isdisjoint(ORDERS) else "consistent"
    return Plan(steps, {key or usual: "result"})


def _of_a_pair(chain: Chain, asks: Sequence[str]) -> Answer | None:
    """`Which is higher, DETR or Ours?` and `DETR vs Ours` give the one ahead and the difference."""
    axis = "column" if len(chain.rows) == 1 else "row"
    is_two_cells = len(chain.steps) == 2 and sorted((len(chain.rows), len(chain.columns))) == [1, 2]
    match chain.steps[-1]:
        case Rank(top=1, by="value") as rank if "margin" in asks or (is_two_cells and list(asks) == [axis]):
            chain.steps[-1:] = replace(rank, top=2), Aggregate("difference")
        case Aggregate("difference") as difference if is_two_cells and not asks:
            chain.steps[-1:] = Rank("largest", 2), difference
        case _:
            require("margin" not in asks, "it does not name two cells to compare")
            return None
    return {axis: axis, "difference": "result"}


def _of_a_number(chain: Chain, asks: Sequence[str]) -> Answer:
    function = getattr(chain.steps[-1], "function", "")
    if function.startswith("count"):
        require({*asks} <= {"rows", "columns", "values"})
        return {"count": "result"} | {ask: ask for ask in asks}
    require({*asks} <= {"value"})
    is_a_rank = chain.steps[-2:] == [Aggregate("count"), Calculate("plus", "1")]
    return {
        "rank" if is_a_rank else "difference" if function in ("difference", "distance") else "value": "result"
    }


def _of_cells(chain: Chain, asks: Sequence[str]) -> Answer:
    last, wanted = chain.steps[-1], [part for ask in asks for part in _PARTS.get(ask, [ask])]
    require(
        asks and (chain.rows or chain.columns or chain.steps[1:] or asks[0][-1] == "s"), "it asks nothing"
    )
    singulars = [part.removesuffix("s") for part in wanted]
    if isinstance(last, Each) and isinstance(last.steps[-1], Rank | Aggregate | Calculate):
        line = "row" if last.line == "column" else "column"
        require(singulars[0] == "value" or not chain.numbers)
        return (
            {"values": f"by_{last.line}"}
            if singulars[0] == "value"
            else {f"{line}s": f"{line}_by_{last.line}"}
        )
    if isinstance(last, Rank) and last.top != last.start:
        require("around" not in asks)
        lists = {"row": "rows", "column": "ranked_columns", "value": "values"}
        return {"values" if part == "value" else "ranking": lists[part] for part in reversed(singulars)}
    if isinstance(last, Rank) and not (last.ties or "around" in asks):
        # The one cell that a ranking keeps is given with its place, and a largest or smallest with its value.
        places = (
            ["row"] if len(chain.columns) == 1 else ["column"] if len(chain.rows) == 1 else ["row", "column"]
        )
        value = ["value"] * (len(places) == 1 and chain.order in ("max", "min"))
        return {part: part for part in (singulars if chain.numbers else [*places, *singulars, *value])}
    # `Which row is above 50?` is rightly answered by two.
    is_one = chain.ends_in(Rank, Move, Along) or not chain.steps[1:] or {"cell", "around"} & {*asks}
    return {part: part for part in (wanted if is_one else [f"{part}s" for part in singulars])}


def _under_keys(answer: Answer, kinds: Mapping[str, str | None]) -> Answer:
    """Keys that say nothing take the question's own readings in turn."""
    own = list(answer.values())
    is_of_cells = not any(reading == "result" or "by_" in reading for reading in own)
    readings: dict[str, str | None] = {}
    for key, kind in kinds.items():
        if kind in ("value", "values", "difference") and "result" in own and "count" not in answer:
            kind = "result"
        fits = kind in own or (is_of_cells and kind not in ("count", "difference"))
        readings[key] = answer.get(key.casefold()) or (kind if fits else None)
    spare = [reading for reading in own if reading not in readings.values()]
    unknown = [key for key, reading in readings.items() if reading is None]
    is_settled = len(unknown) in (0, len(spare)) and not any(kinds[key] for key in unknown)
    require(is_settled, f"it has no answer with the keys {', '.join(kinds)}")
    return {key: reading or spare.pop(0) for key, reading in readings.items()}
