"""From a question's tokens to its concepts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from .lexicon import FUNCTION_WORDS, METRICS, SYMBOLS
from .words import Token, as_typed, concept_of, is_english, is_misspelled_english, meaning_of

_KEPT_SIGNS = frozenset(",.?:;()<>=+") | {"'s"}
_SCALES = {"k": "K", "m": "M", "b": "B", "g": "G", "thousand": "K", "million": "M", "billion": "B"}
_PREPOSITIONS = ("in", "on", "for", "of", "under", "by", "vs", "than", "/")
_QUOTABLE = ("MISSING", "BOLD", "UNDERLINE", "HIGHLIGHT")
_UNITS = ("ms", "s", "x", "gb", "mb", "db", "sec", "seconds")


@dataclass(frozen=True)
class Stranger:
    """A word that is neither in the table nor in the lexicon: a `name`, a `metric`, `english` or `other`."""

    typed: str
    kind: str

    @property
    def is_modifier(self) -> bool:
        return self.kind == "english" and self.typed.lower().endswith(("ly", "ing", "ed"))


def concepts_of(
    tokens: Sequence[Token], stands_for: Mapping[int, tuple[int, str]]
) -> tuple[list[str], list[Stranger]]:
    """`stands_for` gives, at a mention's first token, where it ends and its placeholder."""
    concepts: list[str] = []
    strangers: list[Stranger] = []
    minds_case = any(token.typed.islower() for token in tokens)
    index = 0
    while index < len(tokens):
        token, end = tokens[index], index + 1
        following = tokens[end] if end < len(tokens) and end not in stands_for else None
        previous = tokens[index - 1].text if index else ""
        is_name = minds_case and token.is_written_as_name
        if index in stands_for:
            end, concept = stands_for[index]
            concept = "" if concepts[-1:] == [concept] else concept
        elif token.is_number:
            concept, has_suffix = _number(token, previous, following)
            end += has_suffix
        elif not token.is_word:
            concept = _sign(token, previous)
        elif known := _word(token, previous, tokens[end : end + 2] if following else (), is_name):
            concept = "" if known in ("the", "a", "an") else known
        else:
            while end < len(tokens) and end not in stands_for and _continues_name(tokens[end : end + 2]):
                end += 1
            concept = f"X{len(strangers)}"
            strangers.append(Stranger(as_typed(tokens[index:end]), _kind(tokens[index:end], is_name)))
        if _is_compound_number(tokens, index, concepts, concept):
            concept = str(int(concepts.pop()) + int(concept))
        concepts += concept.split()
        index = end
    return concepts, strangers


def _is_compound_number(tokens: Sequence[Token], index: int, concepts: list[str], concept: str) -> bool:
    """`Seventy-two`."""
    is_unit = tokens[index].is_word and len(concept) == 1 and concept.isdecimal()
    after_tens = any(token.text.endswith("ty") for token in tokens[max(0, index - 2) : index])
    return is_unit and after_tens and "".join(concepts[-1:]).isdecimal() and tokens[index].joined


def _number(token: Token, previous: str, following: Token | None) -> tuple[str, bool]:
    """The concept, and whether the next token is part of it."""
    is_negative = previous == "-" and not token.spaced and not token.joined
    number = "-" * is_negative + token.text.replace(",", "")
    suffix = following.text if following else ""
    if suffix in ("st", "nd", "rd", "th") and number.isdecimal():
        return f"NTH:{number}", True
    return number + _SCALES.get(suffix, ""), suffix in _SCALES or suffix in _UNITS


def _sign(token: Token, previous: str) -> str:
    if token.text in "-—" and (token.quoted or previous == "a"):
        return "MISSING"
    return token.text if token.text in _KEPT_SIGNS else SYMBOLS.get(token.text, "")


def _word(token: Token, previous: str, ahead: Sequence[Token], is_name: bool) -> str | None:
    """The word's concept, unless it is written as a name or stands where one would."""
    concept, following = concept_of(token.text), ahead[0].text if ahead else ""
    if token.quoted and token.typed != token.text and token.text not in FUNCTION_WORDS:
        return concept if concept in _QUOTABLE or "HUE" in (concept or "") else None
    is_numbered = (
        bool(ahead) and _continues_name(ahead) and (following == "@" or token.text in METRICS - {"top"})
    )
    if concept or is_numbered:
        return None if is_numbered else concept
    if is_name or token.text in METRICS or following == "'s" or (ahead and ahead[0].joined):
        return None
    meant = meaning_of(token.text)
    is_idle = (
        meant is not None
        and meant not in FUNCTION_WORDS
        and (meant.islower() or meant in ("TABLE", "COLUMN"))
    )
    beside_noun = {previous, following} & {"row", "column", "label"}
    if (beside_noun and (is_idle or len(token.text) < 5)) or (
        is_idle and meant != "COLUMN" and previous in _PREPOSITIONS
    ):
        return None
    return meant


def _continues_name(ahead: Sequence[Token]) -> bool:
    return ahead[0].joined or (ahead[0].text in "-_@" and ahead[-1].joined and ahead[-1].is_number)


def _kind(tokens: Sequence[Token], is_name: bool) -> str:
    word = tokens[0].text
    if word in METRICS:
        return "metric" if (is_english(word) or len(word) > 6) and not tokens[0].quoted else "name"
    if is_name or any(token.is_number for token in tokens):
        return "name"
    return "english" if is_english(word) or is_misspelled_english(word) else "other"
