"""Marks whose meaning the caption gives. After `Bold: reproduced by us.`, those words name bold cells."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from rapidfuzz import fuzz

from ...table import ARROWS, MARKUPS
from .words import FUNCTION_WORDS, LISTS, Token, is_operation, phrases_in, senses_of, stem_of, tokenize

_ALIKE = 85

# A markup, or `painted` for a fill or a text colour, and its colour or direction if that is said.
Mark = tuple[str, str | None]


class MarkMention(NamedTuple):
    start: int
    end: int
    mark: Mark


def read_legend(caption: str) -> list[tuple[Mark, list[str]]]:
    """Each mark that a sentence of the caption explains, with the words that carry its meaning."""
    legend = []
    for _, tokens in groupby(tokenize(caption), lambda token: token.text in ".;"):
        words = [token.text for token in tokens]
        words = words[2:] if words[0] == "table" else words
        said = {word: [s.split(":")[1] for s in senses_of(word) if _is_a_mark(s)] for word in words}
        meaning = [
            w for w in words if not said[w] and _carries_meaning(w) and stem_of(w)[0] not in LISTS["legend"]
        ]
        mark = _one_mark({name for names in said.values() for name in names})
        # `Bold marks the best result` must not make `best` mean bold.
        senses = [s for w in meaning for s in senses_of(w)] + [
            s for *_, own in phrases_in(words) for s in own
        ]
        is_a_place = any("order:" in sense and sense[-1] != "?" for sense in senses)
        if mark and not (is_a_place or all(map(is_operation, meaning))):
            legend.append((mark, meaning))
    return legend


def mark_mentions(tokens: Sequence[Token], legend: Sequence[tuple[Mark, list[str]]]) -> Iterator[MarkMention]:
    """Where the question has a meaning's words in a row. It may leave out a first one, such as a verb."""
    content = [(index, token.text) for index, token in enumerate(tokens) if _carries_meaning(token.text)]
    for mark, meaning in legend:
        for words in (meaning, meaning[1:]) if len(meaning) > 2 else (meaning,):
            for first in range(len(content) - len(words) + 1):
                places, run = zip(*content[first : first + len(words)], strict=True)
                if fuzz.ratio(_stemmed(run), _stemmed(words)) >= _ALIKE:
                    yield MarkMention(places[0], places[-1] + 1, mark)


def _is_a_mark(sense: str) -> bool:
    return sense.startswith(("mark:", "hue:")) and sense.replace(":", "").isalpha()


def _one_mark(names: set[str]) -> Mark | None:
    kinds = {"arrow" if name in ARROWS else name for name in names} & {*MARKUPS}
    value = min(names - {*MARKUPS, "marked", "colored"}, default=None)
    if not kinds and (value or "colored" in names):
        return "painted", value
    return (kinds.pop(), value) if len(kinds) == 1 else None


def _carries_meaning(word: str) -> bool:
    return word[0].isalnum() and (word not in FUNCTION_WORDS or word in ("not", "no", "without"))


def _stemmed(words: Sequence[str]) -> str:
    return " ".join(stem_of(word)[0] for word in words)
