"""A question's concepts as one string, from which each rule removes what it understands.

Patterns are regular expressions over whole concepts. Capitals are the lexicon's concepts, `R0`, `C0` and `X0`
are rows, columns and unknown words, `@mark` and the like are what earlier rules have left, and articles
are gone.
"""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

_SHORTHAND = {
    "<N>": r"-?[\d.]*\d[KMBG]?",  # a number
    "<K>": r"[1-9]\d?",  # a count of rows or steps
    "<R>": r"R\d+",
    "<C>": r"C\d+",
    "<RC>": r"[RC]\d+",
    "<X>": r"X\d+",
    "<W>": r"[^ .?;]+",  # any concept within a sentence
    "<HUE>": r"HUE:\w+",
    "<NTH>": r"NTH:\d+",
    "<THING>": r"(?:CELLS?|VALUES?|ones?)",
    "<EXTREME>": r"(?:LARGEST|SMALLEST|BEST|WORST)",
    "<THAN>": r"(?:MORE|LESS|BETTER|WORSE)",
    "<START>": r"(?<=[.?;:,(] )",  # of a clause
}
_ATOM = r"(?:\\.|\[[^\]]*\]|[^()\[\\])"
_LOOKAHEAD = re.compile(rf"(\(\?[=!])( (?:{_ATOM}|\((?:{_ATOM}|\({_ATOM}*\))*\))*)\)")

# Patterns, and what each is replaced by.
Rewrites = Sequence[tuple[str, str]]


class Scanner:
    def __init__(self, concepts: Iterable[str]) -> None:
        self.text = f" . {' '.join(concepts)} . "

    def has(self, *patterns: str) -> bool:
        return any(_compiled(pattern).search(self.text) for pattern in patterns)

    def find(self, pattern: str) -> list[re.Match[str]]:
        return list(_compiled(pattern).finditer(self.text))

    def take(self, *patterns: str, leaving: str = "") -> list[re.Match[str]]:
        """Replace the matches of each pattern in turn, and return them."""
        taken = []
        for pattern in patterns:
            if matches := self.find(pattern):
                self.text = re.sub(" {2,}", " ", _compiled(pattern).sub(leaving, self.text))
                taken += matches
        return taken

    def rewrite(self, rewrites: Rewrites) -> None:
        for pattern, replacement in rewrites:
            self.take(pattern, leaving=replacement)

    def replace(self, match: re.Match[str], *concepts: str) -> None:
        self.text = self.text.replace(f" {match[0]} ", " ".join(["", *concepts, ""]), 1)


@lru_cache(maxsize=2048)
def _compiled(pattern: str) -> re.Pattern[str]:
    """The pattern, made to match whole concepts only, also where it looks ahead or behind."""
    for name, meaning in _SHORTHAND.items():
        pattern = pattern.replace(name, meaning)
    pattern = re.sub(r"\(\?<[=!](?=[A-Za-z@])", r"\g<0> ", pattern)
    pattern = _LOOKAHEAD.sub(r"\1(?:\2)(?:(?<= )|(?= )))", pattern)
    return re.compile(rf"(?<= )(?:{pattern})(?= )")
