"""The ways to take a question's mentions: `mean` may be a column or an operation, `A` a row or an article."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...table import LEVEL_JOINER
from .concepts import Stranger, concepts_of
from .lexicon import FUNCTION_WORDS
from .linking import Mention
from .words import Token, as_typed, concept_of, is_english, meaning_of

_MAX_INTERPRETATIONS = 32
_MAX_DOUBTFUL_MENTIONS = 8
_LIKELY, _POSSIBLE, _UNLIKELY = 0.82, 0.7, 0.55
_AXIS_NOUNS = {"row": "row", "column": "column", "col": "column"}
_WITHIN_A_NAME = {"of", "the", "version", "variant", "model", "(", ")", "/", "-", "in", "on", "for"}


@dataclass(frozen=True)
class Entity:
    """The rows or columns that some mentions name together: `AP on COCO`. Several, if they name no more."""

    indices: tuple[int, ...]
    typed: str
    # How many levels of the label were named in full.
    levels_named: int = 0


@dataclass(frozen=True)
class Interpretation:
    """A question as concepts, in which `R0`, `C1` and `X2` stand for its rows, columns and strangers."""

    prior: float
    concepts: list[str]
    rows: list[Entity]
    columns: list[Entity]
    strangers: list[Stranger]
    # Who puts one label in quotes would do so with another.
    quotes_labels: bool
    # And who writes whole sentences would give a label its capital.
    is_formal: bool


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
    before = next((t.text for t in reversed(tokens[: mention.start]) if t.text not in "\"'"), "")
    after = [*(t.text for t in tokens[mention.end : mention.end + 4] if t.text not in "\"'"), "", ""]
    own = [token for token in tokens[mention.start : mention.end] if token.is_word or token.is_number]
    axes = sorted(
        {axis for (axis, _), quality in mention.targets.items() if quality > mention.quality - 0.03}
    )
    told = {_AXIS_NOUNS[word] for word in (before, after[0]) if word in _AXIS_NOUNS}
    if len(told) == 1 and told <= {axis for axis, _ in mention.targets} and "stub" not in axes:
        axes = list(told)
    understand = concept_of if mention.is_whole else meaning_of
    is_plain = own and all(token.is_number or understand(token.text) for token in own)
    if before in ("which", "what") and not mention.is_whole and concept_of(after[0]) in ("ROWS", "COLUMNS"):
        as_label, as_words = _LIKELY, 1.0
    elif not is_plain or (mention.is_whole and own[0].quoted):
        # An everyday word that only resembles a label may be just that word.
        may_be_words = mention.is_guess and all(is_english(t.text) and not t.is_written_as_name for t in own)
        return [*((axis, mention.quality**0.5) for axis in axes), *[(None, _UNLIKELY)] * may_be_words]
    elif "stub" in axes:
        is_row_noun = concept_of(own[0].text) in ("ROW", "ROWS", "LABEL")
        return [(None, 1.0)] if is_row_noun else [("stub", 1.0), (None, 0.9)]
    elif own[0].is_written_as_name or (mention.is_whole and any(token.joined for token in own)):
        as_label, as_words = 1.0, _UNLIKELY
    else:
        minds_case = own[0].typed.islower() and any(token.is_written_as_name for token in tokens)
        as_label, as_words = _priors(own, mention.is_whole, before, after, bool(told & set(axes)), minds_case)
    return [*((axis, as_label) for axis in axes), (None, as_words)]


def _priors(
    own: list[Token], is_whole: bool, before: str, after: list[str], is_told: bool, minds_case: bool
) -> tuple[float, float]:
    """How likely everyday words are meant as a label, and how likely as words, by their neighbours."""
    label_first, words_first = (1.0, _LIKELY), (_LIKELY, 1.0)
    first, noun = own[0].text, concept_of(after[0])
    is_operation = any((meaning_of(token.text) or "").isupper() for token in own)
    if (is_told and before != "which" and (is_whole or not is_operation)) or (first, noun) == ("our", "ROW"):
        return label_first
    if first == "our" or all(token.text in FUNCTION_WORDS or token.is_number for token in own):
        return _POSSIBLE, 1.0
    if is_whole and before in ("in", "on", "under", "for", "by") and first != "total":
        return label_first
    if is_whole and sum(token.text not in FUNCTION_WORDS for token in own) > 1 and not after[0].isdigit():
        return label_first
    if is_whole and before == "'s" and not after[0].isalnum():
        return label_first
    if noun in ("ROW", "ROWS") or before == "decimal":
        return words_first
    if is_operation:
        takes_cells = after[0] in ("across", "over") or (
            after[0] == "of" and after[1] in ("the", "all", "its")
        )
        return label_first if is_whole and not (minds_case or takes_cells) else words_first
    is_typo = not all(token.is_number or concept_of(token.text) for token in own)
    is_verb_or_adjective = after[0] in ("cell", "cells", "the", "me", "all", "only", "each", "every", "which")
    return label_first if (is_whole or is_typo) and not is_verb_or_adjective else words_first


def _interpret(tokens: Sequence[Token], taken: Sequence[tuple[Mention, str]], prior: float) -> Interpretation:
    stands_for: dict[int, tuple[int, str]] = {}
    entities: dict[str, dict[tuple[int, ...], Entity]] = {"row": {}, "column": {}}
    for axis, named in entities.items():
        for indices, members in _clusters([mention for mention, on in taken if on == axis], axis, tokens):
            typed = " ".join(as_typed(tokens[member.start : member.end]) for member in members)
            levels = sum(member.is_whole for member in members) + typed.count(LEVEL_JOINER)
            named.setdefault(indices, Entity(indices, typed, levels))
            placeholder = f"{axis[0].upper()}{list(named).index(indices)}"
            stands_for |= {member.start: (member.end, placeholder) for member in members}
    for mention, axis in taken:
        before = tokens[mention.start - 1].text if mention.start else ""
        if axis == "stub":
            is_plural = tokens[mention.end - 1].text.endswith("s")
            stands_for[mention.start] = (mention.end, "ROWS" if is_plural else "ROW")
        elif axis == "row" and len(mention.targets) > 1:
            # Under a group is in it, and no step down.
            under = mention.start - 1 - (before == "the")
            if under >= 0 and meaning_of(tokens[under].text) == "under":
                stands_for[under] = (mention.start, "in")
    concepts, strangers = concepts_of(tokens, stands_for)
    rows, columns = (list(named.values()) for named in entities.values())
    quotes_labels = any(tokens[mention.start].quoted for mention, _ in taken)
    is_formal = bool(tokens) and tokens[0].typed.istitle() and any(t.text in ".?" for t in tokens[-2:])
    return Interpretation(prior, concepts, rows, columns, strangers, quotes_labels, is_formal)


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
            is_finished = len(indices) == 1 and members[-1].is_whole and mention.is_whole
            if not shared and between <= _WITHIN_A_NAME and not is_finished:
                shared = possible(mention).intersection(*map(possible, members))
            if shared:
                clusters[-1] = (shared, [*members, mention])
                continue
        clusters.append((surest(mention), [mention]))
    # In `A and B among the large ones`, a level that is said once holds for both.
    levels = dict.fromkeys(frozenset(surest(mention)) for mention in mentions)
    for (indices, _), level in itertools.product(clusters, levels):
        if len(level) > 1 and indices & level:
            indices.intersection_update(level)
    return [(_surest_of(indices, members, axis), members) for indices, members in clusters]


def _surest_of(indices: set[int], members: list[Mention], axis: str) -> tuple[int, ...]:
    """A misread level counts as the level itself, unless the label that is spelled right fits as well."""
    sureness = {index: sum(member.targets[axis, index] for member in members) for index in indices}
    return tuple(sorted(index for index in indices if sureness[index] == max(sureness.values())))
