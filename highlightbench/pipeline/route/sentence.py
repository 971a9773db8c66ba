"""A question as the parser sees it: each word as its features, with slots in place of names and numbers."""

from collections.abc import Container, Sequence
from functools import lru_cache
from typing import Any

from .legend import MarkMention
from .names import Name
from .words import (
    FUNCTION_WORDS,
    LISTS,
    METRICS,
    NEEDS,
    Token,
    as_typed,
    corrected,
    is_known,
    phrases_in,
    senses_of,
    stem_of,
)

SLOTS_OF_A_KIND = 8

_NUMBERS = {word: n for n, word in enumerate(LISTS["cardinals"])}
_NUMBERS |= {word: 10 * n for n, word in enumerate(LISTS["tens"], 2)}
_UNITS = {"k": "k", "thousand": "k", "m": "M", "million": "M", "b": "B", "bn": "B", "billion": "B"}
# These often count what the question names anyway: `the two rows`, `its four neighbours`.
_SMALL = ("0", "1", "2", "3", "4")
_SIZES = (("max", "order:largest"), ("min", "order:smallest"))
_BEFORE_A_THRESHOLD = ("than", "above", "over", "below", "under", "within", "exactly", "most", "<", ">")


class Sentence:
    """`features` has a list for each word, and `slots` says what `R1`, `N1` and the like stand for.

    `needs` has, for each phrase that can change the answer, the words of the shorthand that account for it.
    `unknown` lists the tokens that are neither in the lexicon nor among the parser's `trained` features, and
    `strange` the words that the lexicon gives no meaning.
    """

    def __init__(
        self, tokens: Sequence[Token], names: list[Name], marks: list[MarkMention], trained: Container[str]
    ) -> None:
        self.tokens, self._trained = tokens, trained
        self.features: list[list[str]] = []
        self.slots: dict[str, Any] = {}
        self.needs: list[tuple[str, frozenset[str]]] = []
        self.unknown: list[int] = []
        self.strange: list[str] = []
        sure = {n for name in names if not name.doubt for n in range(name.start, name.end)}
        self._words = ["" if n in sure else self._spelled(token) for n, token in enumerate(tokens)]
        self._phrases: dict[int, list[str]] = {}
        for start, end, senses in sorted(phrases_in(self._words), key=lambda found: found[1] - found[0]):
            self._phrases |= dict.fromkeys(range(start, end), senses)
        self._senses = {
            s for n, word in enumerate(self._words) for s in self._phrases.get(n) or senses_of(word)
        }
        start = 0
        while start < len(tokens):
            here = [name for name in names if name.start == start]
            mark = next((mark for mark in marks if mark.start == start), None)
            before, first = len(self.features), tokens[start]
            start = self._mark(mark) if mark else self._name(here) if here else self._word(start)
            self.features[before] += ["joined"] * first.joined

    @property
    def has_too_many_slots(self) -> bool:
        return any(int(slot[1:]) > SLOTS_OF_A_KIND for slot in self.slots)

    def unaccounted_in(self, shorthand: Sequence[str]) -> str | None:
        """A phrase that can change the answer, and has no part in a shorthand. `COCO` has one in its `AR`."""
        names = {slot: {(slot[0], n) for n in lines} for slot, lines in self.slots.items() if slot[0] in "RC"}
        outer = (slot for slot in names for word in shorthand if word in names and names[word] < names[slot])
        used = {*shorthand, *outer}
        # In `the winner, with the highest value`, both phrases speak of one order.
        if any(word in used and sense in self._senses for word, sense in _SIZES):
            used.add("best")
        return next((typed for typed, words in self.needs if used.isdisjoint(words)), None)

    def _spelled(self, token: Token) -> str:
        return (
            token.text if token.is_written_as_name or self._is_trained(token.text) else corrected(token.text)
        )

    def _is_trained(self, word: str) -> bool:
        return f"={stem_of(word)[0]}" in self._trained and word not in METRICS

    def _slot(self, kind: str, value: Any) -> str:
        own = {held: slot for slot, held in self.slots.items() if slot[0] == kind}
        self.slots[slot := own.get(value, f"{kind}{len(own) + 1}")] = value
        return slot

    def _need(self, start: int, end: int, *words: str) -> None:
        self.needs.append((as_typed(self.tokens[start:end]), frozenset(words)))

    def _mark(self, mention: MarkMention) -> int:
        self.features.append(["mark", slot := self._slot("M", mention.mark)])
        self._need(mention.start, mention.end, slot)
        return mention.end

    def _name(self, options: Sequence[Name]) -> int:
        start, end, doubt = options[0].start, options[0].end, options[0].doubt
        names = [name for name in options if name.axis != "stub" and name.lines]
        slots = [self._slot(name.axis[0].upper(), tuple(sorted(name.lines))) for name in names]
        features = [*slots, *(f"name:{name.axis}" for name in names)]
        is_a_noun = all(sense.startswith(("noun", "idle")) for sense in senses_of(self._words[end - 1]))
        # The header of the labels is a word for rows, and a level that other names took up says no more.
        if not names and (options[0].axis != "stub" or not doubt or is_a_noun):
            plural = stem_of(self.tokens[end - 1].text)[1] == "s"
            self.features.append([*word_features("model" + "s" * plural if options[0].lines else "table")])
        elif not doubt:
            self.features.append(features)
            self._need(start, end, *slots)
        else:
            needs, unknown, before = len(self.needs), len(self.unknown), len(self.features)
            while start < end:
                start = self._word(start)
            for word in self.features[before:]:
                word += [*features, doubt] if names else ["noun", "noun:row"]
            self.needs[needs:] = [(typed, words | {*slots}) for typed, words in self.needs[needs:]]
            if names and self.unknown[unknown:]:  # They are no everyday words after all.
                self.features[before:] = [features]
                self._need(options[0].start, end, *slots)
            del self.unknown[unknown:]
            return start
        return end

    def _word(self, index: int) -> int:
        token, word = self.tokens[index], self._words[index] or self.tokens[index].text
        phrase, senses = self._phrases.get(index, []), senses_of(word)
        before = self.tokens[index - 1].text if index else ""
        if before != "nearest" and (number := _number(self.tokens, index)):
            end, value, form = number
            self.features.append([slot := self._slot("N", value), form, *_split(phrase)])
            self.features[-1] += [f"={value}"] * (value in _SMALL) + ["spelled"] * token.is_word
            is_small = value in (("1",) if form == "ordinal" else _SMALL)
            is_a_threshold = not token.is_word and before in _BEFORE_A_THRESHOLD
            may_be_idle = (is_small and not is_a_threshold) or before in ("table", "all")
            if not (phrase or may_be_idle):
                self._need(index, end, slot)
            return end
        if hue := next((sense.removeprefix("hue:") for sense in senses if sense.startswith("hue:")), None):
            self.features.append([slot := self._slot("H", hue), "hue", *_split(phrase)])
            if not phrase and hue != "gray":
                self._need(index, index + 1, slot)
            return index + 1
        # A name that the table lacks must not pass for the everyday word that it spells.
        is_name = token.is_written_as_name and token.typed.istitle() and word[1:] and word != "table"
        if (is_name and word not in FUNCTION_WORDS) or not (senses or phrase or self._is_trained(word)):
            self.unknown.append(index)
        self.features.append([*word_features(word), *_split(phrase), *["phrase"] * bool(phrase)])
        self.strange += [token.typed] * (token.is_word and not (phrase or is_known(word)))
        needed = [NEEDS.get(sense.rstrip("?")) for sense in phrase or senses]
        is_rhetorical = (
            word == "not" and before and self.tokens[index - 1].starts_sentence
        )  # `Isn't it bold?`
        if needed and all(needed) and not is_rhetorical:
            self._need(index, index + 1, *(word for words in needed for word in words or ()))
        return index + 1


@lru_cache(maxsize=8192)
def word_features(word: str) -> tuple[str, ...]:
    stem, ending = stem_of(word)
    return (f"={stem}", *[f"-{ending}"] * bool(ending), *_split(senses_of(word)))


def _split(senses: Sequence[str]) -> list[str]:
    """`not mark:bold?` gives `not?`, `mark?` and `mark:bold?`."""
    features = []
    for sense in senses:
        for levels in (part.split(":") for part in sense.rstrip("?").split()):
            features += [":".join(levels[: n + 1]) + "?" * sense.endswith("?") for n in range(len(levels))]
    return features


def _number(tokens: Sequence[Token], start: int) -> tuple[int, str, str] | None:
    """Where a number that starts here ends, its value, and whether it is whole, a decimal or an ordinal."""
    texts, end, sign = [*(token.text for token in tokens[start : start + 3]), "", ""], 1, ""
    if texts[0] == "-" and texts[1][-1:].isdigit() and not tokens[start + 1].before:
        sign, end = texts.pop(0), 2
    if texts[0][-1] in "0123456789":
        value = sign + texts[0].replace(",", "")
    elif texts[0] in LISTS["ordinals"]:
        return start + 1, str(LISTS["ordinals"].index(texts[0]) + 1), "ordinal"
    elif texts[0] in _NUMBERS:
        units = _NUMBERS.get(texts[1], 0) if texts[0] in LISTS["tens"] else 0
        value, end, texts = str(_NUMBERS[texts[0]] + units), end + bool(units), texts[bool(units) :]
    else:
        return None
    if texts[1] in ("st", "nd", "rd", "th") and value.isdecimal():
        return start + end + 1, value, "ordinal"
    unit = _UNITS.get(texts[1], "")
    return start + end + bool(unit), value + unit, "whole" if value.isdecimal() and not unit else "decimal"
