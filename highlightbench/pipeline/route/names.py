"""Joins the labels that a question mentions into names: `the "AP" column under "COCO"` is one name."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .linking import Mention
from .words import FUNCTION_WORDS, Token, corrected, is_known, is_noun

_NOUNS = {
    "row": ("row", "group", "section", "block"),
    "column": ("column", "col", "accuracy", "rate"),
    "stub": (),
}
_BETWEEN_LEVELS = frozenset(
    ["+", "under", "of", "in", "on", "for", "at", "from", "with", "within", "the", "/", "(", '"']
)
_COORDINATORS = ("and", "or", "nor", "vs", "versus")


class Name(NamedTuple):
    """The tokens from `start` up to `end`, as rows or columns. Where it `is_sure`, they are nothing else."""

    start: int
    end: int
    axis: str
    indices: frozenset[int]
    # All that it may name, with those that it fits less well: the `large` of `BERT large`.
    possible: frozenset[int]
    cost: float
    is_sure: bool


def names(mentions: Sequence[Mention], tokens: Sequence[Token]) -> list[Name]:
    texts = [*(token.text for token in tokens), "", ""]
    chunks: list[list[Name]] = []
    for mention in mentions:
        options = list(_options(mention, tokens, texts))
        joined = [both for a in (chunks or [[]])[-1] for b in options if (both := _joined(a, b, texts))]
        if joined and joined[0].cost:
            chunks[-1] += joined
            chunks.append(options)
        else:
            chunks[-1 if joined else len(chunks) :] = [joined or options]
    return [name for options in chunks for name in options]


def _options(mention: Mention, tokens: Sequence[Token], texts: list[str]) -> Iterator[Name]:
    own = [token for token in tokens[mention.start : mention.end] if token.is_word or token.is_number]
    is_sure = any(token.is_written_as_name for token in own) and not own[0].typed.isupper() if own else False
    cost = 0.0
    if (
        own
        and all(
            token.is_number or is_known(token.text if mention.is_whole else corrected(token.text))
            for token in own
        )
        and not any(t.is_written_as_name for t in own)
    ):
        # Who gives one label its capital would do so with another.
        is_unlike = (
            len(own) == 1
            and own[0].typed.islower()
            and own[0].text != "our"
            and texts[mention.start - 1] != "'s"
            and any(token.is_written_as_name for token in tokens)
        )
        is_grammar = all(token.text in FUNCTION_WORDS or token.is_number for token in own)
        is_generic = not mention.is_whole or not own[-1].text.endswith(("s", "our")) or is_noun(own[-1].text)
        cost = (
            0.35
            if mention.is_whole and own[0].text in ("avg", "average") and mention.is_guess
            else 1.0
            if is_grammar or (mention.is_guess and is_generic)
            else 0.6 * bool(is_unlike)
        )
    start, end = mention.start, mention.end
    if texts[start - 1] == texts[end] == '"' and tokens[start].quoted and start:
        start, end, is_sure, cost = start - 1, end + 1, True, 0.0
    for axis, nouns in _NOUNS.items():
        targets = {index: quality for (on, index), quality in mention.targets.items() if on == axis}
        # `Station 9` is not one of the stations that the table has.
        is_another = (
            not mention.is_whole
            and mention.end < len(tokens)
            and tokens[mention.end].text.isdecimal()
            and own[-1].typed.istitle()
        )
        if (best := max(targets.values(), default=0)) and not is_another:
            surest = frozenset(index for index in targets if targets[index] > best - 0.001)
            doubt = float(best < mention.quality - 0.03)
            name = Name(
                start,
                end,
                axis,
                surest,
                frozenset(targets),
                doubt + cost * (axis != "stub" or mention.is_guess),
                is_sure,
            )
            # In `which COCO column`, the noun is what is asked for.
            is_asked = texts[start - 1] in ("which", "what", "each", "every", "any") and len(surest) > 1
            if texts[end] in nouns and not is_asked and not cost:
                name = name._replace(end=end + 1, is_sure=True)
            elif (
                start
                and texts[start - 1] in nouns[:2]
                and texts[start - 2] not in ("which", "what", "each", "every")
            ):
                name = name._replace(start=start - 1, is_sure=not cost)
            yield (
                name._replace(is_sure=True, cost=0.0)
                if axis == "stub"
                and mention.is_whole
                and (not mention.is_guess or own[-1].text.endswith("s"))
                else name
            )


def _joined(first: Name, second: Name, texts: list[str]) -> Name | None:
    """Levels of one label, in either order. In `COCO and VOC AP`, the grammar must share a level out."""
    if first.axis != second.axis or not _BETWEEN_LEVELS.issuperset(texts[first.end : second.start]):
        return None
    shared = first.indices & second.indices
    if not shared and max(len(first.possible), len(second.possible)) > 1:
        shared = first.possible & second.possible
    is_coordinated = len(first.indices) > 1 < len(second.indices) and (
        texts[first.start - 1] in _COORDINATORS or texts[second.end] in _COORDINATORS
    )
    if not shared or is_coordinated:
        return None
    cost = min(first.cost, second.cost) + max(first.cost, second.cost) ** 2 / 2
    return Name(
        first.start,
        second.end + (texts[second.end] == ")" and "(" in texts[first.end : second.start]),
        first.axis,
        shared,
        shared,
        cost,
        not cost,
    )
