"""From typed text to tokens, and from a word to its senses in lexicon.toml, through inflections and typos."""

import re
import tomllib
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA
from spellchecker import SpellChecker

# Typography and contractions. Labels get the same treatment, so they still match.
_RESPELLINGS = [
    (re.compile(pattern, re.IGNORECASE), plain)
    for pattern, plain in {
        "[‘’´]": "'",
        "[“”„«»]": '"',
        "[−–‐‑‒]": "-",
        "[Δ∆]": "delta ",
        "[✔☑]": "✓",
        "[✘✕✖]": "✗",
        r"(?<=[\d%]) ?(±|\+/?-) ?\d*\.?\d+": "",
        r"\b(do|does|did|is|are|was|were|has|have|had|would|should|could)n'?t\b": r"\1 not",
        r"\bcan('?t|not)\b": "can not",
        r"\bwon't\b": "will not",
        r"\b(what|who|where|which|that|there|it|how)'s\b": r"\1 is",
    }.items()
]
_TOKEN = re.compile(
    r"[1-9][0-9]{0,2}(?:,[0-9]{3})+(?:\.[0-9]+)?|[0-9]+(?:\.[0-9]+)?|(?<!\w)\.[0-9]+"
    r"|[^\W\d_]+|(?<=\S)'(?:s|d|ll|m|re|ve)\b|(?<![^\W_])-|-(?![^\W_])|[^\s-]|\n"
)
_QUOTED = re.compile(r"""\"[^"\n]+"|(?<!\w)'[^'\n]+'(?!\w)""")
# An inflection, and what its stem ends in instead.
_ENDINGS = (
    *((end, "") for end in ("s", "es", "ed", "ing")),
    ("ies", "y"),
    ("ied", "y"),
    ("ed", "e"),
    ("ing", "e"),
)
# Rarer short entries of the dictionary are as likely to be typos: `colum`, `hight`.
_LEAST_USES = 100
_MAX_WORD_LETTERS = 20


class Token(NamedTuple):
    """A run of letters, a number or a sign. It is `joined` if it continues a word: the 50 of `ResNet-50`."""

    typed: str
    text: str
    before: str
    joined: bool
    quoted: bool
    starts_sentence: bool

    @property
    def is_number(self) -> bool:
        return self.text[-1] in "0123456789"

    @property
    def is_word(self) -> bool:
        return self.text[0].isalpha()

    @property
    def is_written_as_name(self) -> bool:
        is_capitalised = self.typed != self.typed.lower() and not self.starts_sentence and self.typed != "I"
        return self.quoted or is_capitalised


def tokenize(text: str) -> list[Token]:
    text = unicodedata.normalize("NFKD", text.replace("´", "'").replace("≠", "!="))
    text = "".join(character for character in text if unicodedata.category(character) not in ("Mn", "Cf"))
    for pattern, plain in _RESPELLINGS:
        text = pattern.sub(plain, text)
    quoted = {position for match in _QUOTED.finditer(text) for position in range(*match.span())}
    tokens: list[Token] = []
    end = 0
    for match in _TOKEN.finditer(text):
        start, typed = match.start(), match[0]
        joined = (
            typed[0].isalnum() and re.search(r"[^\W_][-_@]?\Z", text[max(0, start - 2) : start]) is not None
        )
        opens = not tokens or tokens[-1].text in ".?!:\n"
        tokens.append(Token(typed, typed.casefold(), text[end:start], joined, start in quoted, opens))
        end = match.end()
    return tokens


def as_typed(tokens: Sequence[Token]) -> str:
    return "".join(token.before + token.typed for token in tokens).lstrip(" -")


def _read_senses(written: dict[str, str]) -> dict[tuple[str, ...], list[str]]:
    senses = defaultdict(list)
    for sense, phrases in written.items():
        for phrase in phrases.split():
            words = [phrase] if phrase[0] in "'_" else [t.text for t in tokenize(phrase.replace("_", " "))]
            senses[tuple(words)].append(sense)
    return {**senses, ("\n",): ["stop"]}


_LEXICON = tomllib.loads(Path(__file__).with_name("lexicon.toml").read_text(encoding="utf-8"))
SENSES = _read_senses(_LEXICON["senses"])
LISTS: dict[str, list[str]] = {name: words.split() for name, words in _LEXICON["lists"].items()}
NEEDS = {sense: frozenset(words.split()) for sense, words in _LEXICON["needs"].items()}
FUNCTION_WORDS = frozenset(LISTS["function_words"])
_LINKS = frozenset(LISTS["links"])
METRICS = frozenset(LISTS["lower_is_better"] + LISTS["higher_is_better"])
SYNONYMS = {word: words.split()[0] for words in _LEXICON["labels"]["synonyms"] for word in words.split()}
_PREFIXES = {phrase[:length] for phrase in SENSES for length in range(1, len(phrase) + 1)}
_VOCABULARY = {word for phrase in SENSES for word in phrase} | {*LISTS["cardinals"], *LISTS["tens"]}


@cache
def _dictionary() -> SpellChecker:
    return SpellChecker()


def is_english(word: str) -> bool:
    least = _LEAST_USES if len(word) < 8 or word.endswith("est") else 1
    return word in _VOCABULARY or (len(word) > 2 and _dictionary()[word] >= least)


def is_misspelled_english(word: str) -> bool:
    return 5 < len(word) <= _MAX_WORD_LETTERS and any(map(is_english, _dictionary().edit_distance_1(word)))


def _stems(word: str) -> list[tuple[str, str]]:
    stems = [
        (word.removesuffix(end) + back, end[-1])
        for end, back in _ENDINGS
        if word.endswith(end) and word not in LISTS["uninflected"] and (end != "es" or word[-3:-2] in "sxhoz")
    ]
    stems += [(stem[:-1], end) for stem, end in stems if stem[-2:-1] == stem[-1:]]
    return [(stem, end) for stem, end in stems if len(stem) > 2 and stem not in FUNCTION_WORDS]


@lru_cache(maxsize=8192)
def forms_of(word: str) -> tuple[str, ...]:
    """The word and its stems, as far as the lexicon has them."""
    return tuple(form for form in dict.fromkeys([word, *dict(_stems(word))]) if form in _VOCABULARY)


@lru_cache(maxsize=8192)
def stem_of(word: str) -> tuple[str, str]:
    """An English word without its inflection, and that inflection."""
    return next(((stem, end) for stem, end in _stems(word) if is_english(stem)), (word, ""))


def senses_of(word: str) -> list[str]:
    return [sense for form in forms_of(word) for sense in SENSES.get((form,), ())]


def phrases_in(words: Sequence[str]) -> Iterator[tuple[int, int, list[str]]]:
    """Where the lexicon's phrases of several words stand, and their senses."""
    for start in range(len(words)):
        found: list[tuple[str, ...]] = [()]
        for end in range(start + 1, len(words) + 1):
            forms = forms_of(words[end - 1]) or (words[end - 1],)
            if not (found := [(*p, form) for p in found for form in forms if (*p, form) in _PREFIXES]):
                break
            if end > start + 1 and (senses := [sense for p in found for sense in SENSES.get(p, ())]):
                yield start, end, senses


def is_known(word: str) -> bool:
    return any(sense != "idle" for sense in senses_of(word))


def is_operation(word: str) -> bool:
    """Whether its likely sense can change an answer."""
    return any(sense[-1] != "?" and not _LINKS.issuperset(sense.split()) for sense in senses_of(word))


@cache
def _spellings() -> list[str]:
    """Every form that a typo may have been meant as, the commonest first."""
    stems = (stem for word in _VOCABULARY if word.isalpha() for stem in (word, word.removesuffix("e")))
    forms = {stem + end for stem in stems for end in ("s", "ed", "ing")} | _VOCABULARY
    known = [
        form
        for form in forms
        if forms_of(form) and (form in _dictionary() or "bold" in form or (form,) in SENSES)
    ]
    return sorted(known, key=lambda word: (-_dictionary()[word], word))


@lru_cache(maxsize=8192)
def corrected(word: str) -> str:
    """The word, or if it is not English, the word of the lexicon that was most likely meant."""
    if forms_of(word) or not 2 < len(word) <= _MAX_WORD_LETTERS or is_english(word) or word in METRICS:
        return word
    near = process.extract(
        word, _spellings(), scorer=OSA.distance, score_cutoff=1 + (len(word) > 6), limit=None
    )
    # A short word with one letter changed is as likely a name: `wer`, `fid`, `mnli`.
    slips = [
        (distance, not set(word) <= set(meant), not is_operation(meant), rank, meant)
        for meant, distance, rank in near
        if sorted(word) == sorted(meant) or (len(word) > 3 and word[0] == meant[0])
    ]
    return min(slips)[-1] if slips else word
