"""Wordings from the benchmark's own generator, on fresh tables and without its test-only wordings."""

from collections.abc import Iterator
from typing import Any

import highlightbench as hb
from highlightbench.pipeline.route import parse_prompt
from highlightbench.pipeline.route.legend import mark_mentions, read_legend
from highlightbench.pipeline.route.linking import LabelIndex
from highlightbench.pipeline.route.names import find_names
from highlightbench.pipeline.route.shorthand import CALCULATIONS, COMPARISONS
from highlightbench.pipeline.route.words import tokenize
from highlightbench.table import (
    Aggregate,
    AnyOf,
    Calculate,
    Check,
    Docgraph,
    Each,
    Filter,
    Move,
    Plan,
    Rank,
    Select,
    Steps,
)

from .wordings import Wording

_SEED = 4242
# The shorthand's word for each name of the DSL. Of two words for one name, the first is kept.
_SIGNS = {name: word for word, name in reversed((COMPARISONS | CALCULATIONS).items())}
_SIGNS |= {"largest": "max", "smallest": "min"}


def generated_wordings(tables: int) -> list[Wording]:
    """From `tables` of `synthetic`, and from the dials of the ladder that have questions of their own."""
    streams = [hb.generate(tables, _SEED)]
    streams += [hb.generate(tables // 3, _SEED, dial="depth", level=level) for level in range(2, 7)]
    streams += [
        hb.generate(tables // 4, _SEED, dial=d, level=n) for d in ("shades", "weights") for n in (1, 2, 3)
    ]
    streams += [
        hb.generate(tables // 4, _SEED, dial=d, level=1) for d in ("fill", "weight", "underline", "ink")
    ]
    return list(dict.fromkeys(filter(None, (_Writer(row).wording() for rows in streams for row in rows))))


class _Writer:
    """Puts slots in place of a row's names, colours and thresholds, and writes its plan in shorthand."""

    def __init__(self, row: dict[str, Any]) -> None:
        self._graph, self._plan = Docgraph.from_json(row["docgraph"]), Plan.from_json(row["plan"])
        self._tokens = tokenize(parse_prompt(row["question"]).question)
        self._slots: dict[tuple[str, Any], str] = {}

    def _slot(self, kind: str, value: Any) -> str:
        return self._slots.setdefault((kind, value), f"{kind}{1 + sum(k == kind for k, _ in self._slots)}")

    def _name(self, kind: str, label: Any) -> str:
        labels = self._graph.row_labels if kind == "R" else self._graph.column_labels
        return self._slot(kind, frozenset(n for n in labels if labels[n] == label))

    def wording(self) -> Wording | None:
        tokens, graph = self._tokens, self._graph
        marks = list(mark_mentions(tokens, read_legend(graph.caption)))
        spans = {m.start: (m.end, self._slot("M", m.mark[0])) for m in reversed(marks)}
        shorthand = [*self._steps(self._plan.steps), *self._asks()]
        for name in find_names(LabelIndex(graph).mentions(tokens), tokens):
            if not name.doubt and (slot := self._slots.get((name.axis[0].upper(), name.lines))):
                spans[name.start] = name.end, slot
        text, index = "", 0
        while index < len(tokens):
            token = tokens[index]
            own = self._slots.get(("H", token.text)) or self._slots.get(("N", token.text.replace(",", "")))
            index, word = spans.get(index, (index + 1, own or token.typed))
            text += token.before + word
        is_whole = all(slot in text for slot in self._slots.values())
        return Wording(text, " ".join(filter(None, shorthand))) if is_whole else None

    def _steps(self, steps: Steps) -> Iterator[str]:
        select, *rest = steps
        assert isinstance(select, Select)
        yield from (self._name("R", row) for row in select.rows)
        yield self._slot("R", frozenset(self._graph.groups[select.group])) if select.group else ""
        column = " ".join(self._name("C", column) for column in select.columns)
        # A chain's conditions name their own columns, and come before the column that is ranked or added.
        while rest and isinstance(test := rest[0], Filter) and test.column:
            yield from (self._name("C", test.column), self._step(rest.pop(0)))
        yield column if rest or not isinstance(steps[-1], Filter) or not steps[-1].column else ""
        yield f"{select.region}s" * (select.region != "data")
        if rest and isinstance(rest[-1], Check) and rest[-1].test == "any":
            yield f"is {self._step(rest[0])}"
        else:
            yield from map(self._step, rest[: 1 if "difference" in self._plan.answer else None])

    def _step(self, step: Any) -> str:
        by = "" if getattr(step, "by", "value") == "value" else f"{step.by} "
        match step:
            case AnyOf(conditions):
                return f"( {' or '.join(map(self._step, conditions))} )"
            case Filter(test, tuple(operand)) | Calculate(test, tuple(operand)):
                return f"{by}{_SIGNS[test]} ( {' '.join(filter(None, self._steps(operand)))} )"
            case Filter("above" | "below" | "equals" as test, str(number), negate):
                return f"{'not ' * negate}{_SIGNS[test]} {self._slot('N', number.replace(',', ''))}"
            case Filter("arrow", str(way), negate):
                return f"{'not ' * negate}arrow-{way}"
            case Filter(test, hue, negate):
                mark = self._slots.get(("M", test), test)
                return f"{'not ' * negate}{by}{mark}" + (f" {self._slot('H', hue)}" if hue else "")
            case Each(_, (inverted,)):
                return self._step(inverted)
            case Move(None, _, column):
                return self._name("C", column)
            case Move(direction, count):
                return f"{direction} {count}"
            case Rank(order, top):
                places = "" if top == 1 or "difference" in self._plan.answer else f" {top or 'sorted'}"
                return by + _SIGNS.get(order, order) + places
            case Check(order):
                return f"is leads {_SIGNS.get(order, order)}"
            case Aggregate(function, decimals):
                return function + ("" if decimals is None else f" round {decimals}")
        raise ValueError(f"no shorthand for {step}")

    def _asks(self) -> list[str]:
        readings = [reading for reading in self._plan.answer.values() if reading != "result"]
        if "difference" in self._plan.answer:
            return ["margin"]
        return {"row column": ["cell"], "up down left right": ["around"]}.get(" ".join(readings), readings)
