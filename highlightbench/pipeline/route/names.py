"""Joins the labels that a question mentions into names: `the "AP" column under "COCO"` is one name."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .linking import Mention
from .words import METRICS, Token, corrected, is_english, is_known

_NOUNS = {
    "row": ("row", "group", "section", "block"),
    "column": ("column", "col", "accuracy", "rate"),
    "stub": (),
}
_BETWEEN_LEVELS = frozenset(
    {"+", "/", "(", '"', "the", "under", "of", "in", "on", "for", "at", "from", "with", "within"}
)
_COORDINATORS = ("and", "or", "nor", "vs", "versus")
_ASKING = ("which", "what", "each", "every", "any")


class Name(NamedTuple):
    """The tokens from `start` up to `end`, as rows, as columns, or as the `stub` above the labels."""

    start: int
    end: int
    axis: str
    lines: frozenset[int]
    # All that it may name, with those that it fits less well: the `large` of `BERT large`.
    possible: frozenset[int]
    # Its words may be everyday words instead: `likely` if they spell a whole label, or else `unlikely`.
    doubt: str = ""


def find_names(mentions: Sequence[Mention], tokens: Sequence[Token]) -> list[Name]:
    texts = [*(token.text for token in tokens), "", ""]
    chunks: list[list[Name]] = [[]]
    for mention in mentions:
        options = list(_options(mention, tokens, texts))
        joined = [
            both for first in chunks[-1] for second in options if (both := _joined(first, second, texts))
        ]
        chunks[len(chunks) - bool(joined) :] = [joined or options]
    # Of a row and a column with one name, `row` or `column` beside it says which is meant.
    longest = (max(options, key=lambda name: name.end - name.start) for options in chunks if options)
    spans = {name[:2] for name in longest}
    # The noun of `the group "A"` may be a part of another label too.
    spans -= {(a, b) for a, b in spans for start, end in spans - {(a, b)} if start <= a and b <= end}
    return _with_shared_levels([name for options in chunks for name in options if name[:2] in spans])


def _options(mention: Mention, tokens: Sequence[Token], texts: list[str]) -> Iterator[Name]:
    start, end, doubt = mention.start, mention.end, ""
    own = [token for token in tokens[start:end] if token.is_word or token.is_number]
    words = [t.text if mention.is_whole else corrected(t.text) for t in own if not t.is_number]
    is_compound = mention.is_whole and any(token.joined for token in own[1:])  # `top-1`
    if own and not (is_compound or words in (["our"], ["ours"]) or any(t.is_written_as_name for t in own)):
        if not mention.is_guess:
            doubt = "likely" * all(map(is_known, words))
        elif all(map(is_english, words)) and (any(map(is_known, words)) or not mention.is_whole):
            doubt = "unlikely" * METRICS.isdisjoint(word for word in words if not is_known(word))
    if start and texts[start - 1] == texts[end] == '"' and tokens[start].quoted:
        start, end = start - 1, end + 1
    # `Station 9` is not one of the stations that the table has.
    if not mention.is_whole and texts[mention.end].isdecimal() and own and own[-1].typed.istitle():
        return
    for axis, nouns in _NOUNS.items():
        targets = {index: quality for (on, index), quality in mention.targets.items() if on == axis}
        if (best := max(targets.values(), default=0)) >= mention.quality - 0.03:
            surest = frozenset(index for index in targets if targets[index] > best - 0.001)
            name = Name(start, end, axis, surest, frozenset(targets), doubt)
            # In `which COCO column`, the noun is what is asked for.
            if texts[end] in nouns and not (texts[start - 1] in _ASKING and len(surest) > 1) and not doubt:
                name = name._replace(end=end + 1)
            elif start and texts[start - 1] in nouns[:2] and texts[start - 2] not in _ASKING and not doubt:
                name = name._replace(start=start - 1)
            yield name


def _joined(first: Name, second: Name, texts: list[str]) -> Name | None:
    """Levels of one label, in either order."""
    between = texts[first.end : second.start]
    if first.axis != second.axis or not _BETWEEN_LEVELS.issuperset(between):
        return None
    shared = first.lines & second.lines
    if not shared and max(len(first.possible), len(second.possible)) > 1:
        shared = first.possible & second.possible
    is_coordinated = len(first.lines) > 1 < len(second.lines) and (
        texts[first.start - 1] in _COORDINATORS or texts[second.end] in _COORDINATORS
    )
    # In `the mean of Mean`, a word that may be a label adds nothing to the label beside it.
    adds_nothing = any(a.doubt and shared == b.lines for a, b in ((first, second), (second, first)))
    if not shared or is_coordinated or (adds_nothing and between):
        return None
    end = second.end + (texts[second.end] == ")" and "(" in between)
    return Name(first.start, end, first.axis, shared, shared, first.doubt if second.doubt else "")


def _with_shared_levels(names: list[Name]) -> list[Name]:
    """In `On COCO, is AP above AR?`, `COCO` only narrows the other names, and keeps no lines itself."""
    narrowed = list(names)

    def crossing(name: Name) -> list[int]:
        return [
            n
            for n, other in enumerate(narrowed)
            if other.axis == name.axis and other.lines & name.lines not in (set(), other.lines, name.lines)
        ]

    while crossings := {n: crossing(name) for n, name in enumerate(narrowed) if crossing(name)}:
        # The level that most others share gives way, and of two the outer, whose lines lie together.
        shared = max(
            crossings, key=lambda n: (len(crossings[n]), min(narrowed[n].lines) - max(narrowed[n].lines))
        )
        level = narrowed[shared]
        for n in crossings[shared]:
            narrowed[n] = narrowed[n]._replace(lines=narrowed[n].lines & level.lines, doubt="")
        narrowed[shared] = level._replace(lines=frozenset())
    return narrowed
