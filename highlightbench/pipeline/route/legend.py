"""Marks whose meaning the caption gives. After `Bold: reproduced by us.`, those words name bold cells."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from rapidfuzz import fuzz

from .lattice import Reading, mark_of
from .meaning import Mark
from .words import FUNCTION_WORDS, Token, is_operation, tokenize

# The words that tie a mark to its meaning.
_FRAMING = frozenset(
    [
        "value",
        "result",
        "number",
        "cell",
        "entry",
        "entrie",
        "mark",
        "denote",
        "indicate",
        "show",
        "mean",
        "represent",
        "text",
        "font",
    ]
)
_ALIKE = 85


def read_legend(caption: str) -> list[tuple[Mark, list[str]]]:
    """Each mark that a sentence of the caption explains, with the words that carry its meaning."""
    legend = []
    for _, tokens in groupby(tokenize(caption), lambda token: token.text in ".;:" and token.text != ":"):
        words = [token.text for token in tokens]
        mark, places = mark_of(words)
        if "table" in words[:1]:
            places |= {0, 1}
        meaning = [
            w
            for n, w in enumerate(words)
            if n not in places and _carries_meaning(w) and w.removesuffix("s") not in _FRAMING
        ]
        # `Bold marks the best result` must not make `best` mean bold.
        if mark and any(not is_operation(word) for word in meaning):
            legend.append((mark, meaning))
    return legend


def legend_readings(tokens: Sequence[Token], legend: Sequence[tuple[Mark, list[str]]]) -> Iterator[Reading]:
    """Where the question has a meaning's words in a row. It may leave out a first one, such as a verb."""
    content = [(index, token.text) for index, token in enumerate(tokens) if _carries_meaning(token.text)]
    for mark, meaning in legend:
        for words in (meaning, meaning[1:]) if len(meaning) > 2 else (meaning,):
            for first in range(len(content) - len(words) + 1):
                run = content[first : first + len(words)]
                if (
                    fuzz.ratio(" ".join(_stem(word) for _, word in run), " ".join(map(_stem, words)))
                    >= _ALIKE
                ):
                    yield Reading(run[0][0], run[-1][0] + 1, frozenset(), (("Mark", mark),), 0.0)


def _carries_meaning(word: str) -> bool:
    return word[0].isalnum() and (word not in FUNCTION_WORDS or word in ("not", "no", "without"))


def _stem(word: str) -> str:
    return word.removesuffix("ing").removesuffix("s").removesuffix("d").removesuffix("e")
