"""The ways to take a question's mentions: `mean` may be a column or an operation, `A` a row or an article."""

import itertools
import math
import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field

from ...table import LEVEL_JOINER
from .lexicon import FUNCTION_WORDS, HIGHER_IS_BETTER, LOWER_IS_BETTER, SYMBOLS
from .linking import Mention
from .words import Token, concept_of, is_english, is_misspelled_english, misspelled_concept

_MAX_INTERPRETATIONS = 32
_MAX_DOUBTFUL_MENTIONS = 8
_LIKELY, _UNLIKELY = 0.82, 0.55
_KEPT_SIGNS = frozenset(",.?:;()<>=+")
_AXIS_NOUNS = {"row": "row", "column": "column", "col": "column"}
_UNITS = {"k": "K", "m": "M", "b": "B", "g": "G", "thousand": "K", "million": "M", "billion": "B"}
_WITHIN_A_NAME = frozenset({"of", "the", "version", "variant", "model", "(", ")", "/", "-", "in", "on", "for"})


@dataclass(frozen=True)
class Entity:
    """The rows or columns that some mentions name together: `AP on COCO`. Several, if they name no more."""

    indices: tuple[int, ...]
    typed: str
    # How many levels of the label were named in full.
    levels_named: int = 0


@dataclass(frozen=True)
class Stranger:
    """A word that is neither in the table nor in the lexicon: a `name`, a `metric`, `english` or `other`."""

    typed: str
    kind: str


@dataclass
class Interpretation:
    """A question as concepts, in which `R0`, `C1` and `X2` stand for its rows, columns and strangers."""

    prior: float
    concepts: list[str] = field(default_factory=list)
    rows: list[Entity] = field(default_factory=list)
    columns: list[Entity] = field(default_factory=list)
    strangers: list[Stranger] = field(default_factory=list)


def interpretations(tokens: Sequence[Token], mentions: Sequence[Mention]) -> Iterator[Interpretation]:
    """The likeliest first."""
    options = [sorted(_options(mention, tokens), key=lambda option: -option[1]) for mention in mentions]
    for doubtful in [choices for choices in options if len(choices) > 1][_MAX_DOUBTFUL_MENTIONS:]:
        del doubtful[1:]
    choices = sorted(itertools.product(*options), key=lambda choice: -math.prod(prior for _, prior in choice))
    for choice in choices[:_MAX_INTERPRETATIONS]:
        taken = [(mention, axis) for mention, (axis, _) in zip(mentions, choice, strict=True) if axis]
        yield _interpret(tokens, taken, math.prod(prior for _, prior in choice))


def _options(mention: Mention, tokens: Sequence[Token]) -> list[tuple[str | None, float]]:
    """Each axis that the mention may lie on, or None for taking it as plain words, with its prior."""
    before = [token.text for token in tokens[: mention.start] if token.text not in "\"'"][-1:] or [""]
    after = [token.text for token in tokens[mention.end :] if token.text not in "\"'"][:2] or [""]
    told = {_AXIS_NOUNS[word] for word in (before[0], after[0]) if word in _AXIS_NOUNS}
    axes = sorted({axis for (axis, _), quality in mention.targets.items() if quality > mention.quality - 0.03})
    if len(told) == 1 and told <= {axis for axis, _ in mention.targets} and "stub" not in axes:
        axes = list(told)
    own = [token for token in tokens[mention.start : mention.end] if token.is_word or token.is_number]
    is_exact = mention.is_whole
    is_plain = bool(own) and all(
        token.is_number or concept_of(token.text) or (not is_exact and misspelled_concept(token.text)) for token in own
    )
    if not is_plain or (is_exact and own[0].quoted):
        return [(axis, mention.quality**0.5) for axis in axes]
    if "stub" in axes:
        return [(None, 1.0)] if concept_of(own[0].text) in ("ROW", "ROWS", "LABEL") else [("stub", 1.0), (None, 0.9)]

    def is_capitalised(index: int) -> bool:
        return not tokens[index].typed.islower() and tokens[index].is_word and not _starts_sentence(tokens, index)

    is_grammar = all(token.text in FUNCTION_WORDS or token.is_number for token in own)
    beside_noun = bool(told & set(axes)) or (own[0].text == "our" and concept_of(after[0]) == "ROW")
    minds_case = any(is_capitalised(index) for index in range(len(tokens))) and own[0].typed.islower()
    has_meaning = any(_meaning(token).isupper() for token in own)
    is_typo = not all(token.is_number or concept_of(token.text) for token in own)
    as_operation = has_meaning and (minds_case or re.match(r"(of (the|all|its)|across|over)\b", " ".join(after)) is not None)
    as_operation |= after[0] in ("cell", "cells", "the", "me", "all", "only") and not has_meaning
    as_operation |= concept_of(after[0]) in ("ROW", "ROWS") or before[0] == "decimal"
    if is_capitalised(mention.start) or own[0].quoted or (is_exact and any(token.joined for token in own)):
        as_label, as_words = 1.0, _UNLIKELY
    elif beside_noun and before[0] != "which" and (is_exact or not (concept_of(own[0].text) or "").isupper()):
        as_label, as_words = 1.0, _LIKELY
    elif is_grammar or own[0].text == "our":
        as_label, as_words = 0.7, 1.0
    elif is_exact and before[0] in ("in", "on", "under", "for", "by") and own[0].text != "total":
        as_label, as_words = 1.0, _LIKELY
    elif as_operation or not (is_exact or (is_typo and not has_meaning)):
        as_label, as_words = _LIKELY, 1.0
    else:
        as_label, as_words = 1.0, _LIKELY
    return [*((axis, as_label) for axis in axes), (None, as_words)]


def _meaning(token: Token) -> str:
    return concept_of(token.text) or misspelled_concept(token.text) or ""


def _starts_sentence(tokens: Sequence[Token], index: int) -> bool:
    return index == 0 or tokens[index - 1].text in ".?!:\n" or tokens[index].typed == "I"


def _interpret(tokens: Sequence[Token], taken: Sequence[tuple[Mention, str]], prior: float) -> Interpretation:
    result = Interpretation(prior)
    stands_for: dict[int, tuple[int, str]] = {}
    for axis, letter, entities in (("row", "R", result.rows), ("column", "C", result.columns)):
        for indices, members in _clusters([mention for mention, on in taken if on == axis], axis, tokens):
            if indices not in [entity.indices for entity in entities]:
                typed = " ".join(_typed(tokens[member.start : member.end]) for member in members)
                entities.append(Entity(indices, typed, sum(m.is_whole for m in members) + typed.count(LEVEL_JOINER)))
            number = [entity.indices for entity in entities].index(indices)
            stands_for |= {mention.start: (mention.end, f"{letter}{number}") for mention in members}
    for mention, axis in taken:
        # `Under` a group is in it, and no step down.
        if axis == "row" and len(mention.targets) > 1 and mention.start and _meaning(tokens[mention.start - 1]) == "under":
            stands_for[mention.start - 1] = (mention.start, "in")
        if axis == "stub":
            is_plural = tokens[mention.end - 1].text.endswith("s")
            stands_for[mention.start] = (mention.end, "ROWS" if is_plural else "ROW")
    index = 0
    while index < len(tokens):
        index, concept = stands_for.get(index) or _concept_at(tokens, index, stands_for.keys(), result.strangers)
        is_repeat = concept[1:].isdigit() and concept[0] in "RC" and result.concepts[-1:] == [concept]
        if concept and not is_repeat:
            result.concepts += concept.split()
    return result


def _clusters(
    mentions: Sequence[Mention], axis: str, tokens: Sequence[Token]
) -> list[tuple[tuple[int, ...], list[Mention]]]:
    """Mentions that narrow each other, in any order of levels, and what each such cluster names."""

    def possible(mention: Mention) -> set[int]:
        return {index for on, index in mention.targets if on == axis}

    def surest(mention: Mention) -> set[int]:
        top = max(mention.targets[axis, index] for index in possible(mention))
        return {index for index in possible(mention) if mention.targets[axis, index] > top - 0.005}

    clusters: list[tuple[set[int], list[Mention]]] = []
    for mention in mentions:
        if clusters:
            indices, members = clusters[-1]
            shared = indices & surest(mention)
            between = {token.text for token in tokens[members[-1].end : mention.start]}
            is_finished = len(indices) == 1 and all(member.is_whole for member in (*members, mention))
            if not shared and between <= _WITHIN_A_NAME and not is_finished:
                shared = possible(mention).intersection(*map(possible, members))
            if shared:
                clusters[-1] = (shared, [*members, mention])
                continue
        clusters.append((surest(mention), [mention]))
    # In `A and B among the large ones`, a level that is said once holds for both.
    for indices, _ in clusters:
        for mention in mentions:
            if len(surest(mention)) > 1 and indices & surest(mention):
                indices.intersection_update(surest(mention))
    return [(tuple(sorted(indices)), members) for indices, members in clusters]


def _concept_at(
    tokens: Sequence[Token], index: int, mentioned: Container[int], strangers: list[Stranger]
) -> tuple[int, str]:
    """The concept of the token at an index, and the index after it."""
    token = tokens[index]
    following = tokens[index + 1] if index + 1 < len(tokens) and index + 1 not in mentioned else None
    if token.is_number:
        is_negative = index > 0 and tokens[index - 1].text == "-" and not token.spaced and not token.joined
        number = "-" * is_negative + token.text.replace(",", "")
        if following and following.text in ("st", "nd", "rd", "th") and following.joined and number.isdigit():
            return index + 2, f"NTH:{number}"
        if following and following.text in _UNITS:
            return index + 2, number + _UNITS[following.text]
        is_unit = following is not None and following.text in ("ms", "s", "x", "gb", "mb", "db", "sec", "seconds")
        return index + 1 + is_unit, number
    if token.text == "'s":
        return index + 1, "'s"
    if not token.is_word:
        is_shown = token.text in "-—" and (token.quoted or tokens[index - 1].text == "a")
        sign = token.text if token.text in _KEPT_SIGNS else SYMBOLS.get(token.text, "")
        return index + 1, "MISSING" if is_shown else sign
    if token.text in ("the", "a", "an"):
        return index + 1, ""
    is_written_as_name = token.quoted or (not token.typed.islower() and not _starts_sentence(tokens, index))
    is_shouted = not any(other.typed.islower() for other in tokens)
    concept = concept_of(token.text)
    if concept is None and (is_shouted or not is_written_as_name) and not (following and (following.joined or following.text == "'s")):
        concept = None if token.text in _METRICS else misspelled_concept(token.text)
    if concept is not None:
        return index + 1, "" if concept == "the" else concept
    end = index + 1
    while end < len(tokens) and end not in mentioned and (tokens[end].joined or _is_hyphen(tokens, end)):
        end += 1
    if token.text in _METRICS and (is_english(token.text) or len(token.text) > 6) and not token.quoted:
        kind = "metric"
    elif (is_written_as_name and not is_shouted) or token.text in _METRICS or any(t.is_number for t in tokens[index:end]):
        kind = "name"
    else:
        kind = "english" if is_english(token.text) or is_misspelled_english(token.text) else "other"
    strangers.append(Stranger(_typed(tokens[index:end]), kind))
    return end, f"X{len(strangers) - 1}"


_METRICS = LOWER_IS_BETTER | HIGHER_IS_BETTER


def _is_hyphen(tokens: Sequence[Token], index: int) -> bool:
    return tokens[index].text in "-_@" and index + 1 < len(tokens) and tokens[index + 1].joined and tokens[index + 1].is_number


def _typed(tokens: Sequence[Token]) -> str:
    return "".join(" " * token.spaced + token.typed for token in tokens).strip()
