"""A chart parser for grammar.txt. It keeps each distinct meaning of each span, with its least cost."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import cache
from itertools import product
from math import inf
from typing import Any, NamedTuple

# What a whole question is. Only spans that start at the first word can be one.
ROOT = "Query"
# A span keeps this many meanings of each category, none costlier than its best by more than the slack.
_BEAM, _SLACK = 8, 1.2
# Within a sentence, a phrase may cost this much more than the likeliest senses of its words.
_MOST_STRAIN = 2.2
# A phrase seldom runs over a comma, unless its rule expects one.
_OVER_A_COMMA = 1.0

Links = frozenset[str]
# The cost of each meaning, with the links that come before it, by category.
Span = dict[str, dict[tuple[Any, Links], float]]


class Edge(NamedTuple):
    """A terminal. It starts where the one before it ends, and so takes in the links between them."""

    start: float
    end: float
    category: str
    meaning: Any
    links: Links
    cost: float
    sentence: int


class _Symbol(NamedTuple):
    category: str
    needs: tuple[Links, ...]
    forbids: Links


@dataclass(eq=False)
class _Prefix:
    """The rules that begin with the same symbols: how they go on, and those that end here."""

    following: dict[_Symbol, "_Prefix"] = field(default_factory=dict)
    ending: list[tuple[str, Callable[..., Any], list[Any], float]] = field(default_factory=list)


class Grammar:
    """Rules whose categories are among the `unwanted` are left out."""

    def __init__(self, text: str, actions: Mapping[str, Callable[..., Any]], unwanted: Set[str]) -> None:
        self._start = _Prefix()
        self._unary: list[tuple[str, _Prefix]] = []
        for line in filter(None, (line.partition("#")[0].strip() for line in text.splitlines())):
            category, _, rest = line.partition(" -> ")
            pattern, call = (part.split() for part in rest.split("=>"))
            cost = float(call.pop()) if call[-1][0] in "+-" else 0.0
            for chosen in product(*map(_symbols, pattern)) if category not in unwanted else ():
                symbols = {f"${n}": symbol for n, symbol in enumerate(chosen, 1) if symbol}
                places = {name: place for place, name in enumerate(symbols)}
                arguments = [places.get(word) if word[0] == "$" else word for word in call[1:]]
                prefix = self._start if len(symbols) > 1 else _Prefix()
                if len(symbols) == 1:
                    self._unary += [(symbol.category, prefix) for symbol in symbols.values()]
                for symbol in symbols.values():
                    prefix = prefix.following.setdefault(symbol, _Prefix())
                prefix.ending.append((category, actions[call[0]], arguments, cost))

    def parse(self, edges: Sequence[Edge]) -> dict[tuple[float, float], Span]:
        """All that each span can mean."""
        chart: dict[tuple[float, float], Span] = defaultdict(lambda: defaultdict(dict))
        floor, sentences = {0.0: 0.0}, {0.0: 0}
        openings: dict[int, float] = {}
        for edge in sorted(edges, key=lambda edge: edge.start):
            _add(chart[edge.start, edge.end], edge.category, edge.meaning, edge.links, edge.cost)
            floor[edge.end] = min(floor.get(edge.end, inf), floor.get(edge.start, inf) + edge.cost)
            openings.setdefault(sentences.setdefault(edge.end, edge.sentence), edge.start)
        nodes = sorted(node for node in floor if floor[node] < inf)
        # The rules under way over each span, with their meanings, links and cost so far.
        waiting: dict[tuple[float, float], dict[_Prefix, list[tuple[tuple, Links, float]]]] = {}
        for end in nodes[1:]:
            # Only the question so far runs over the end of a sentence.
            inner = [node for node in nodes if openings[sentences[end]] <= node < end]
            for start in dict.fromkeys([*reversed(inner), 0]):
                span, begun = chart[start, end], waiting.setdefault((start, end), defaultdict(list))
                limit = floor[end] - floor[start] + _MOST_STRAIN * (1 + sentences[end] * (not start))
                for middle in (node for node in inner if node > start and chart[node, end]):
                    for prefix, partials in waiting.get((start, middle), {}).items():
                        for longer, meaning, _, more in _continuations(prefix, chart[middle, end], False):
                            for meanings, links, cost in partials:
                                if cost + more <= limit:
                                    _finish(longer, (*meanings, meaning), links, cost + more, span, start)
                                    if longer.following:
                                        begun[longer].append(((*meanings, meaning), links, cost + more))
                self._close(span, start)
                for prefix, meaning, links, cost in _continuations(self._start, span, True):
                    begun[prefix].append(((meaning,), links, cost))
        return chart

    def _close(self, span: Span, start: float) -> None:
        """Apply the rules of one symbol, once and in their order, and keep the cheapest meanings."""
        for category, rule in self._unary if span else ():
            if category in span:
                for prefix, meaning, links, cost in _continuations(
                    rule, {category: _cheapest(span[category])}, True
                ):
                    _finish(prefix, (meaning,), links, cost, span, start)
        span.update({category: _cheapest(found) for category, found in span.items()})


def _symbols(written: str) -> list[_Symbol | None]:
    """`of|in:Set` needs one of those links before it, and `!than:Set` stands after no such link."""
    *conditions, categories = written.rstrip("?").split(":")
    needs = tuple(frozenset(part.split("|")) for part in conditions if part[0] != "!")
    forbids = frozenset(link for part in conditions if part[0] == "!" for link in part[1:].split("|"))
    return [
        *(_Symbol(name, needs, forbids) for name in categories.split("|")),
        *[None] * written.endswith("?"),
    ]


@cache
def _fitting(prefix: _Prefix, category: str, links: Links, is_first: bool) -> list[tuple[_Prefix, float]]:
    """How the rules go on with a phrase that stands after these links, and at what cost."""
    fitting = []
    for symbol, longer in prefix.following.items():
        unexpected = frozenset() if is_first else links.difference(*symbol.needs)
        is_barred = any(map(links.isdisjoint, symbol.needs)) or symbol.forbids & links or "stop" in unexpected
        if symbol.category == category and not is_barred:
            fitting.append((longer, _OVER_A_COMMA * ("comma" in unexpected)))
    return fitting


@cache
def _categories(prefix: _Prefix) -> list[str]:
    return list(dict.fromkeys(symbol.category for symbol in prefix.following))


def _continuations(prefix: _Prefix, span: Span, is_first: bool) -> list[tuple[_Prefix, Any, Links, float]]:
    return [
        (longer, meaning, links, cost + more)
        for category in _categories(prefix)
        if category in span
        for (meaning, links), cost in span[category].items()
        for longer, more in _fitting(prefix, category, links, is_first)
    ]


def _finish(prefix: _Prefix, meanings: tuple, links: Links, cost: float, span: Span, start: float) -> None:
    for category, action, arguments, more in prefix.ending:
        if category != ROOT or not start:
            meaning = action(*[meanings[given] if type(given) is int else given for given in arguments])
            if meaning is not None:
                _add(span, category, meaning, links, cost + more)


def _add(span: Span, category: str, meaning: Any, links: Links, cost: float) -> None:
    found = span[category]
    if found.setdefault((meaning, links), cost) > cost:
        found[meaning, links] = cost


def _cheapest(found: dict[tuple[Any, Links], float]) -> dict[tuple[Any, Links], float]:
    if len(found) <= _BEAM and max(found.values()) <= min(found.values()) + _SLACK:
        return found
    ranked = sorted(found.items(), key=lambda item: item[1])[:_BEAM]
    return {key: cost for key, cost in ranked if cost <= ranked[0][1] + _SLACK}
