"""Every way to take a question's words, as the terminals that the chart parser starts from."""

from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from math import inf
from typing import Any, NamedTuple

from ...table import MARKUPS, Docgraph, Plan, walk
from ...table.colors import COLOR_NAMES
from .chart import Edge, Links
from .linking import LabelIndex
from .meaning import Comparison, Frame, Mark, Pick
from .names import Name, names
from .words import FUNCTION_WORDS, LISTS, SENSES, Token, as_typed, corrected, forms_of, is_known, tokenize

_PREFIXES = {phrase[:length] for phrase in SENSES for length in range(1, len(phrase) + 1)}
_NUMBERS = {word: n for n, word in enumerate(LISTS["cardinals"])} | {
    word: 10 * n for n, word in enumerate(LISTS["tens"], 2)
}
_UNITS = {"k": "k", "thousand": "k", "m": "M", "million": "M", "b": "B", "bn": "B", "billion": "B"}
_UNITS |= {"%": "%", "percent": "%", **dict.fromkeys(("point", "points", "pts", "pp"), " ")}
_PAINTS = frozenset({"highlight", "color"})
_MARKS = {name: Mark(frozenset({name})) for name in MARKUPS} | {
    **{hue: Mark(_PAINTS, hue) for hue in COLOR_NAMES},
    **{way: Mark(frozenset({"arrow"}), way) for way in ("up", "down")},
    "colored": Mark(_PAINTS),
    "marked": Mark(frozenset(MARKUPS)),
}
_PLURALS = (
    "ones",
    "those",
    "these",
    "them",
    "they",
    "others",
    "all",
    "any",
    "everything",
    "criteria",
    "data",
)
# What a word costs on its own where it is part of a phrase, or of a label.
_IN_A_PHRASE, _IN_A_LABEL = 0.7, 0.8
_PASSED_OVER = 0.6
_WAYS_KEPT = 4
# Stands for no link at all.
_NEXT = frozenset({"next"})


class Reading(NamedTuple):
    """The tokens from `start` up to `end`, as links followed by terminals."""

    start: int
    end: int
    links: Links
    terminals: tuple[tuple[str, Any], ...]
    cost: float


class Lattice:
    """`unknown` lists the tokens that have no reading. `notes` names labels that were only nearly found."""

    def __init__(
        self,
        tokens: Sequence[Token],
        labels: LabelIndex,
        graph: Docgraph,
        marks: Sequence[Reading],
        weak: Set[str] = frozenset(),
    ) -> None:
        mentions = labels.mentions(tokens)
        self.tokens = tokens
        self.notes = [mention.note for mention in mentions if mention.note]
        self._names = names(mentions, tokens)
        self.readings = _readings(tokens, self._names, graph, marks)
        self.readings += [
            r._replace(links=links, terminals=(), cost=r.cost + _PASSED_OVER)
            for r in self.readings
            if r.terminals
            and all(
                weak & {c, f"{c}:{m}"} and getattr(m, "kind", None) not in ("label", "header")
                for c, m in r.terminals
            )
            for links in (frozenset(), frozenset({"comma"}))
        ]
        covered = {index for reading in self.readings for index in range(reading.start, reading.end)}
        covered -= {
            n
            for r in self.readings
            if ("Unknown", "") in r.terminals and r.cost < 0.5
            for n in range(r.start, r.end)
        }
        self.unknown = [index for index in range(len(tokens)) if index not in covered]
        self._starting: dict[int, list[Reading]] = defaultdict(list)
        for reading in self.readings:
            self._starting[reading.start].append(reading)

    def left_out_of(self, plan: Plan, graph: Docgraph) -> str | None:
        """A name in the question that plays no part in the plan."""
        used = set()
        for step in walk(plan.steps):
            for field in ("rows", "columns", "column", "to"):
                refs = getattr(step, field, None)
                used |= set(refs) if isinstance(refs, tuple) else {refs}
            used |= set(graph.groups.get(getattr(step, "group", None) or "", ()))
        labels = {"row": graph.row_labels, "column": graph.column_labels}
        names = [name for name in self._names if name.axis != "stub"]
        found = [
            name for name in names if any(n in used or labels[name.axis][n] in used for n in name.possible)
        ]
        for name in names:
            if name.is_sure and not any(other.start < name.end and name.start < other.end for other in found):
                return as_typed(self.tokens[name.start : name.end])
        return None

    def least_cost(self) -> float:
        """What the likeliest senses of the words cost, with no regard to grammar."""
        costs = {len(self.tokens): 0.0}
        for start in reversed(range(len(self.tokens))):
            costs[start] = min((r.cost + costs[r.end] for r in self._starting[start]), default=inf)
        return costs[0]

    def edges(self) -> tuple[list[Edge], dict[float, float]]:
        """The terminals, each with the links before it, and the cost of ending the question at each node."""
        found, length, starting = self.readings, len(self.tokens), self._starting
        stops = {reading.start for reading in found if "stop" in reading.links}
        terminals: list[Edge] = []
        ends: dict[float, float] = {}
        for node in sorted({0, *(reading.end for reading in found if reading.terminals)}):
            # The ways to get from the node to each later token over words that are links or nothing.
            ways: dict[int, dict[Links, float]] = defaultdict(
                dict, {node: {frozenset(() if node else ["stop"]): 0.0}}
            )
            for index in range(node, length):
                for before, cost in sorted(ways[index].items(), key=lambda way: way[1])[:_WAYS_KEPT]:
                    for reading in starting[index]:
                        links, total = _after(before, reading.links), cost + reading.cost
                        if links is None:
                            continue
                        if reading.terminals and not _can_follow(links, *reading.terminals[0]):
                            continue
                        total += 0.5 * ("auxiliary" in reading.links and before == {"comma"})
                        if not reading.terminals:
                            ways[reading.end][links] = min(total, ways[reading.end].get(links, total))
                        # A word that stands for several terminals gets nodes of its own between them.
                        inner = [
                            index + (len(terminals) + n + 1) / 1e6 for n in range(len(reading.terminals) - 1)
                        ]
                        for n, (category, meaning) in enumerate(reading.terminals):
                            start, end = [node, *inner][n], [*inner, reading.end][n]
                            terminals.append(
                                Edge(
                                    start,
                                    end,
                                    category,
                                    meaning,
                                    links if links and not n else _NEXT,
                                    0 if n else total,
                                    sum(stop < index for stop in stops),
                                )
                            )
            if costs := [cost for links, cost in ways[length].items() if not _dangles(links)]:
                ends[node] = min(costs)
        return terminals, ends


def _readings(
    tokens: Sequence[Token], labelled: list[Name], graph: Docgraph, marks: Sequence[Reading]
) -> list[Reading]:
    minds_case = any(token.typed.islower() for token in tokens)
    extra = [0.0] * len(tokens)
    named = [_named(name, tokens) for name in labelled]
    linked = {index for name in labelled if name.cost < 0.3 for index in range(name.start, name.end)}
    spelled = [
        t.text if t.is_written_as_name or n in linked else corrected(t.text) for n, t in enumerate(tokens)
    ]
    words = [*_numbers(tokens), *_senses(spelled, graph)]
    for reading in (*named, *marks):
        if reading.cost < 0.3:
            extra[reading.start : reading.end] = [_IN_A_LABEL] * (reading.end - reading.start)
    sure = {index for name in labelled if name.is_sure for index in range(name.start, name.end)}
    for index, token in enumerate(tokens):
        # A name that the table lacks must not pass for the everyday word that it spells.
        is_name = minds_case and token.is_written_as_name and token.typed.istitle() and len(token.text) > 1
        if index in sure or (is_name and token.text not in FUNCTION_WORDS):
            extra[index] = 99
    phrased = {
        index
        for word in words
        if word.end - word.start > 1 and word.cost < 0.5 and "whose" not in word.links
        for index in range(word.start, word.end)
    }
    costed = (
        word._replace(
            cost=word.cost
            + max(extra[word.start : word.end])
            + _IN_A_PHRASE * (word.end - word.start == 1 and word.start in phrased)
        )
        for word in words
    )
    # With no column named, a noun that stands where one would is a name that the table lacks.
    names_a_column = any(name.axis == "column" for name in labelled)
    slots = {
        w.end
        for w in words
        if not names_a_column
        and (w.links & {"in", "of"} or {"Pick", "Function", "Most"} & dict(w.terminals).keys())
    }
    # So is a verb that says what the question is about: `who proposed ...`.
    verbs = {n + 1 for n, word in enumerate(spelled) if word in ("who", "whom")}
    slots |= {end + 1 for end in slots if spelled[end : end + 1] == ["the"]}
    found = [
        w
        for w in costed
        if w.cost < 99
        and not (
            "idle" in w.links
            and (
                w.start in verbs or (w.start in slots and not spelled[w.start].endswith(("ing", "ed", "ly")))
            )
        )
    ] + [*named, *marks]
    return found + list(_positions(found, graph))


def _senses(words: Sequence[str], graph: Docgraph) -> Iterator[Reading]:
    for start in range(len(words)):
        phrases: list[tuple[str, ...]] = [()]
        for end in range(start + 1, len(words) + 1):
            word = words[end - 1]
            phrases = [
                (*p, form) for p in phrases for form in forms_of(word) or (word,) if (*p, form) in _PREFIXES
            ]
            if not phrases:
                break
            for sense in dict.fromkeys(sense for phrase in phrases for sense in SENSES.get(phrase, ())):
                links = sense.links
                if words[start].endswith("ing") and links & {"verb", "has", "be"}:
                    links = links - {"verb", "has", "be"} | {"with"}
                if "ask" in links and words[start].endswith("s") and words[start] not in ("focus",):
                    continue
                if end == start + 1 and word in LISTS["auxiliaries"]:
                    links |= {"auxiliary"}
                terminals = tuple(_terminal(written, word, graph) for written in sense.terminals)
                if all(meaning is not None for _, meaning in terminals):
                    yield Reading(start, end, links, terminals, sense.cost)
        if words[start] in LISTS["auxiliaries"]:
            yield Reading(start, start + 1, frozenset({"opens"}), (("YesNo", ""),), 0.0)


def _terminal(written: str, word: str, graph: Docgraph) -> tuple[str, Any]:
    category, *values = written.split(":")
    value = values[0] if values else ""
    match category:
        case "Noun" if word.endswith(("ed", "ing")) and (word,) not in SENSES and not value.endswith("s"):
            return category, None
        case "Noun":
            plural = value.endswith("s") or word in _PLURALS or (_is_plural(word))
            return category, Frame(
                kind=value.removesuffix("s"), plural=plural, size=1 if word == "one" else None
            )
        case "Mark":
            return category, _MARKS[value]
        case "Relation" | "Preposition":
            return category, Comparison(value, [*values, "value"][1], is_spatial=category == "Preposition")
        case "Pick":
            return category, Pick(*values)  # type: ignore[arg-type]
        case "Topic":
            words = {n: {token.text for token in tokenize(label)} for n, label in graph.column_labels.items()}
            # A column with the topic's own name is the one that is meant.
            fitting = (
                [n for n in words if words[n] & set(names)]
                for names in (LISTS[value][:2] if value == "cost" else (), LISTS[value])
            )
            columns = next(filter(None, fitting), None)
            return "Name", columns and Frame(columns=(frozenset(columns),))
    return category, value


def _is_plural(word: str) -> bool:
    return word.endswith("s") and not word.endswith(("ss", "us", "is", "whos"))


def _numbers(tokens: Sequence[Token]) -> Iterator[Reading]:
    texts = [*(token.text for token in tokens), "", ""]
    for start, token in enumerate(tokens):
        end = start + 1
        if token.is_number and not (
            token.joined and tokens[start - 1].text.isalpha() and not is_known(texts[start - 1])
        ):
            number = token.text.replace(",", "")
        elif token.text in _NUMBERS:
            units = _NUMBERS.get(texts[end], 0) if token.text in LISTS["tens"] else 0
            number, end = str(_NUMBERS[token.text] + units), end + bool(units)
        else:
            continue
        if texts[end] in ("st", "nd", "rd", "th") and number.isdecimal():
            yield Reading(start, end + 1, frozenset(), (("Ordinal", number),), 0.0)
            continue
        if start and texts[start - 1] in ("-", "$") and not token.before:
            start, number = start - 1, texts[start - 1].strip("$") + number
        yield Reading(start, end, frozenset(), (("Number", number),), 0.1 * (token.text == "one"))
        if texts[end] in _UNITS:
            yield Reading(start, end + 1, frozenset(), (("Number", number + _UNITS[texts[end]]),), 0.0)


def _named(name: Name, tokens: Sequence[Token]) -> Reading:
    if name.axis == "stub":
        noun = Frame(kind="row", plural=_is_plural(tokens[name.end - 1].text))
        return Reading(name.start, name.end, frozenset(), (("Noun", noun),), name.cost)
    frame = Frame(rows=(name.indices,), kind="row") if name.axis == "row" else Frame(columns=(name.indices,))
    return Reading(name.start, name.end, frozenset(), (("Name", frame),), name.cost)


def _positions(found: Sequence[Reading], graph: Docgraph) -> Iterator[Reading]:
    """`the last row`, `column 3`, `the first two rows`"""
    starting = defaultdict(list)
    for reading in found:
        if len(reading.terminals) == 1 and reading.terminals[0][0] in ("Ordinal", "Last", "Number", "Noun"):
            starting[reading.start].append(reading)
    runs = [[a, b] for readings in list(starting.values()) for a in readings for b in starting[a.end]]
    runs += [[*two, third] for two in runs for third in starting[two[-1].end]]
    for run in runs:
        parts = dict(reading.terminals[0] for reading in run)
        noun, count = parts.get("Noun"), parts.get("Number", "1")
        if noun is None or not noun.is_line or not count.isdecimal():
            continue
        lines = graph.data_rows if noun.kind == "row" else graph.data_columns
        slices = {
            "Noun Number": slice(int(count) - 1, int(count)),
            "Ordinal Noun": slice(int(parts.get("Ordinal", 1)) - 1, int(parts.get("Ordinal", 1))),
            "Last Noun": slice(-1, None),
            "Last Number Noun": slice(-int(count), None),
            "Ordinal Number Noun": slice(int(count) * (parts.get("Ordinal") == "1")),
        }
        if len(parts) == len(run) and (chosen := lines[slices.get(" ".join(parts), slice(0))]):
            frame = Frame(kind="row" * (noun.kind == "row"), plural=len(chosen) > 1).named(
                noun.kind, (frozenset(chosen),)
            )
            cost = sum(reading.cost for reading in run) + (1.0 if len(run) > 2 or "Number" in parts else 0.3)
            yield Reading(run[0].start, run[-1].end, frozenset(), (("Name", frame),), cost)


def _can_follow(links: Links, category: str, meaning: Any) -> bool:
    if links in ({"only"}, {"only", "in"}):
        return False
    if category in ("Not", "No") and "speaker" in links:
        return False  # `I do not need` denies nothing of the table.
    if "over" in links:
        is_one = (
            category in ("Noun", "Name")
            and not meaning.plural
            and not any(len(name) > 1 for name in meaning.rows)
        )
        return category in ("Quantity", "Name", "Noun", "Mark", "Number", "Own") and not is_one
    # `Under` a column or a group is in it. Under a cell is a step down.
    return (
        "under" not in links
        or category in ("Which", "Quantity", "Both", "Neither")
        or (category == "Name" and not meaning.is_one("row"))
    )


def _dangles(links: Links) -> bool:
    """Whether no clause can end on these links: `the cell under`, `the longest name`."""
    return bool(links & {"under", "over"}) or links == {"ask"}


def _after(before: Links, added: Links) -> Links | None:
    """The links after one more word, or None if it cannot have that sense here."""
    opens = bool(before) and before <= {"stop", "comma"}
    if added == {"opens"}:
        return before if opens else None
    if "auxiliary" in added and before == {"stop"}:
        return None
    if "stop" in added or "comma" in added:
        return None if _dangles(before) else added | (before & {"stop"})
    if (
        added & {"ask", "has", "be", "verb", "whose", "rel"}
        and before & {"the", "a", "s"}
        and not before & {"rel", "pronoun"}
    ):
        return None
    if "only" in added and before and before.isdisjoint(("ask", "among", "stop", "comma", "the", "pronoun")):
        return None  # `have only bold cells` says more than `have bold cells`.
    if not added - {"idle"}:
        # An article before a word that says nothing went with that word.
        return before - {"the", "a"} if added else before
    if (added & {"rel", "whose"} and before <= {"stop", "in", "of"} and "stop" in before) or (
        "ask" in added and "rel" in before
    ):
        return None
    links = before | added - {"auxiliary", "be"}
    if added & {"be", "has", "do"}:
        links |= {"verb"}
    return links - {"verb"} if links & {"rel", "whose", "ask"} else links


def mark_of(words: Sequence[str]) -> tuple[Mark | None, set[int]]:
    """The one markup that some words name together, and where they stand."""
    marks = {
        place: _MARKS[sense.terminals[0].removeprefix("Mark:")]
        for place, word in enumerate(words)
        for form in forms_of(word)
        for sense in SENSES.get((form,), ())
        if len(sense.terminals) == 1 and sense.terminals[0].startswith("Mark:")
    }
    kinds = frozenset(MARKUPS).intersection(*(mark.kinds for mark in marks.values()))
    value = next((mark.value for mark in marks.values() if mark.value), None)
    return Mark(kinds, value) if 0 < len(kinds) < 3 else None, set(marks)
