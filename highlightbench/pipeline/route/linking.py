"""Finds where a question names rows and columns: in full, in part, abbreviated, mistyped or misread."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations, product

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA, Prefix

from ...table.docgraph import LEVEL_JOINER, Docgraph
from .words import (
    FUNCTION_WORDS,
    METRICS,
    SYNONYMS,
    Token,
    as_typed,
    is_english,
    is_known,
    is_misspelled_english,
    is_operation,
    tokenize,
)

# How sure each kind of match is. A mention keeps its surest kind, so `BERT` does not also name `BERT-large`.
_FULL, _VERBATIM, _EXACT, _UNSIGNED, _UNBRACKETED, _PART = 1.0, 0.998, 0.99, 0.98, 0.97, 0.9
_MISREAD, _ABBREVIATED, _MISTYPED = 0.996, 0.95, 0.88

# Signs that tell labels apart: `Ours+`, `BERT*`.
_SIGNS = frozenset("+±*†‡✓✗")
_BRACKETED = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_LOOKALIKES = str.maketrans("olisbz±√⋆∗_|", "011582+✓**-1", "/.,:;()[]{}'\"")
# These make another name of a short one: `CER`, `EER`.
_FAINT_LOOKALIKES = str.maketrans("cfvh", "etu8")
_MAX_LOOSE_WORDS = 16
_MOST_QUOTES = 16
_LEAST_LIKENESS = 70
# `English to German` is `En-De`, and `tokens per second` is `Tokens/s`.
_LINKS = ("to", "into", "per", "and")
_TERM_ENDS = ("match", "rate", "rank", "gain", "distance")
_GROUP_NOUNS = ("group", "section", "block")
_WITHIN = {("row", "of"), ("row", "under"), ("column", "of"), ("column", "under"), ("under",), ("of",)}

# An axis (`row`, `column`, or `stub` for the header above the row labels) and a position on it.
Target = tuple[str, int]
Words = tuple[str, ...]


@dataclass(frozen=True)
class Mention:
    """The tokens from `start` up to `end`, and how surely they name each target."""

    start: int
    end: int
    targets: dict[Target, float]
    # Letters of the label that were matched.
    length: int
    note: str = ""

    @property
    def quality(self) -> float:
        return max(self.targets.values())

    @property
    def worth(self) -> float:
        """Of mentions that overlap, the longer and surer wins, and one wins over its two halves."""
        return self.length * self.quality**3 - 0.3

    @property
    def is_guess(self) -> bool:
        return self.quality <= _ABBREVIATED

    @property
    def is_whole(self) -> bool:
        """Whether it names a whole level of a label, and not only a part."""
        return self.quality > _PART


class LabelIndex:
    """Every name that a table's rows and columns go by."""

    def __init__(self, graph: Docgraph, was_read: bool = False) -> None:
        # Each run of a label's levels, as the tokens that it has in a question.
        self._verbatim: dict[Words, dict[Target, float]] = defaultdict(dict)
        self._printed: dict[Words, str] = {}
        for target, label, quality in _runs_of_levels(graph, was_read):
            if texts := _quoted_texts(label):
                self._verbatim[texts][target] = max(quality, self._verbatim[texts].get(target, 0))
                self._printed[texts] = label
        self._looks: dict[str, list[Words]] = defaultdict(list)
        for texts in self._verbatim if was_read else ():
            self._looks[_look(texts)].append(texts)
        levels = [(target, level) for target, label in _labels(graph) for level in label]
        self._names: dict[Words, dict[Target, float]] = defaultdict(dict)
        for target, level in levels:
            for words, quality in _names_of(level):
                self._names[words][target] = max(quality, self._names[words].get(target, 0))
        self._by_spelling = self._names_by("".join)
        self._by_look = self._names_by(_look)
        self._by_first_word = self._names_by(lambda words: words[0])
        self._spellings = list(self._by_spelling)
        # A name may be spelled out, or split into more words than it has.
        self._most_words = min(_MAX_LOOSE_WORDS, 3 + max(map(len, self._names), default=0))
        printed = (token for _, level in levels for token in tokenize(level))
        self._acronyms = {t.text for t in printed if t.typed[1:].isupper() and (t.text,) in self._names}
        self._first_words_like = lru_cache(maxsize=1024)(self._find_first_words)

    def _names_by(self, key: Callable[[Words], str]) -> dict[str, list[Words]]:
        names = defaultdict(list)
        for words in self._names:
            names[key(words)].append(words)
        return dict(names)

    def mentions(self, tokens: Sequence[Token]) -> list[Mention]:
        """The mentions that cover most of the question without overlapping."""
        loose = {(mention.start, mention.end): mention for mention in self._loose_mentions(tokens)}
        ending_at = defaultdict(list)
        for mention in (*loose.values(), *self._verbatim_mentions(tokens, loose)):
            ending_at[mention.end].append(mention)
        best: list[tuple[float, list[Mention]]] = [(0, [])]
        for end in range(1, len(tokens) + 1):
            options = [(best[m.start][0] + m.worth, [*best[m.start][1], m]) for m in ending_at[end]]
            best.append(max([best[-1], *options], key=lambda option: option[0]))
        found = _whole_words(best[-1][1], tokens)
        for quoted in list(self._quoted_mentions(tokens, found)):
            found = [m for m in found if m.end <= quoted.start or m.start >= quoted.end] + [quoted]
        return sorted(found, key=lambda mention: mention.start)

    def _quoted_mentions(self, tokens: Sequence[Token], found: Sequence[Mention]) -> Iterator[Mention]:
        """A label in quotes is that label, whatever it holds: other labels, everyday words or more quotes."""
        texts = tuple(token.text for token in tokens)
        for start, end, label in self._quotations(texts):
            if self._is_printed(label):
                yield self._as_printed(label, texts, start, end)
                continue
            inside = [mention for mention in found if start <= mention.start < end and mention.is_whole]
            covered = {index for mention in inside for index in range(mention.start, mention.end)}
            is_found = all(n in covered or not _counts(tokens[n]) for n in range(start, end)) and (
                inside and set.intersection(*(set(mention.targets) for mention in inside))
            )
            if (_look(label) in self._looks or not is_found) and (nearest := self._nearest(label)):
                mention = self._as_printed(nearest, texts, start, end)
                surest = {
                    target: _MISREAD for target, sure in mention.targets.items() if sure == mention.quality
                }
                note = f'"{as_typed(tokens[start:end])}" is taken to be {self._printed[nearest]!r}'
                yield replace(mention, targets=surest, note=note)

    def _quotations(self, texts: Words) -> list[tuple[int, int, Words]]:
        """What stands in quotes, and where. The `"AP" column under "COCO"` is one label, `COCO / AP`."""
        marks = [index for index, text in enumerate(texts) if text == '"']
        quotations: list[tuple[int, int, Words]] = []
        while marks[1:]:
            start = marks[0] + 1
            end = max(
                (end for end in marks[1:_MOST_QUOTES] if texts[start:end] in self._verbatim), default=marks[1]
            )
            marks, label = [mark for mark in marks if mark > end], texts[start:end]
            for _, last, inner in quotations[-1:]:
                both = (*label, "/", *inner)
                if texts[last + 1 : start - 1] in _WITHIN and (
                    both in self._verbatim or _look(both) in self._looks
                ):
                    start, label = quotations.pop()[0], both
            quotations.append((start, end, label))
        return quotations

    def _nearest(self, texts: Words) -> Words | None:
        """The one label that these may have been misread as. `ViT-B` is no misreading of `ViT-L`."""
        likeness = {
            other: fuzz.ratio(_look(texts), look) for look in self._looks for other in self._looks[look]
        }
        best = max(likeness.values(), default=0)
        nearest, *others = [other for other in likeness if likeness[other] == best] or [()]
        ours, theirs = tuple({*texts} - {*nearest}), tuple({*nearest} - {*texts})
        is_another = best < 100 and _details(ours) and _details(theirs) and "".join(ours + theirs).isascii()
        return None if others or best < _LEAST_LIKENESS or is_another else nearest

    def _is_printed(self, label: Words) -> bool:
        return label in self._verbatim and max(self._verbatim[label].values()) >= _VERBATIM

    def _as_printed(self, label: Words, texts: Words, start: int, end: int) -> Mention:
        """A line's full label names it alone, though it may also be a level of other labels."""
        targets = dict.fromkeys(self._misread(label), _MISREAD) | self._verbatim[label]
        if not set(_GROUP_NOUNS).isdisjoint(texts[max(start - 2, 0) : start] + texts[end : end + 2]):
            targets = {target: min(quality, _VERBATIM) for target, quality in targets.items()}
        return Mention(start, end, targets, len("".join(label)))

    def _loose_mentions(self, tokens: Sequence[Token]) -> Iterator[Mention]:
        kept = [index for index, token in enumerate(tokens) if _counts(token)]
        for first, start in enumerate(kept):
            words: Words = ()
            for last in kept[first : first + self._most_words]:
                if words and tokens[last - 1].text in '?\n"':
                    break
                words += (tokens[last].text,)
                if mention := self._match(words, start, last + 1):
                    yield mention

    def _verbatim_mentions(
        self, tokens: Sequence[Token], loose: Mapping[tuple[int, int], Mention]
    ) -> Iterator[Mention]:
        """Labels with their signs, which may be all that tells them apart: `SCOUTER−`, `△ANLS`."""
        texts = tuple(token.text for token in tokens)
        for start, length in product(range(len(texts)), set(map(len, self._verbatim))):
            span, end = texts[start : start + length], start + length
            ends_a_word = end == len(texts) or (end < len(texts) and not tokens[end].joined)
            # A label that is all signs, such as `%`, is a name only in quotes.
            if ends_a_word and self._is_printed(span) and any(map(_counts, tokens[start:end])):
                mention = self._as_printed(span, texts, start, end)
                targets = loose[start, end].targets if (start, end) in loose else {}
                yield replace(mention, targets=targets | mention.targets)

    def _misread(self, texts: Words) -> Iterator[Target]:
        """Where a level that is printed several times was read differently: `Dice` here and `Dlce` there."""
        words = tuple(text for text in texts if text[-1].isalnum() or text in _SIGNS)
        spelling = "".join(words)
        for name in self._by_look.get(_look(words), ()):
            if "".join(name) != spelling and len(spelling) > 2:
                yield from (target for target, quality in self._names[name].items() if quality == _EXACT)

    def _match(self, words: Words, start: int, end: int) -> Mention | None:
        targets: dict[Target, float] = {}
        length = 0
        for name, likeness in self._alike(words):
            # Letters that a typo adds are no part of the label.
            length = max(
                length, min(len("".join(words)), len("".join(name if likeness == _MISTYPED else words)))
            )
            for target, quality in self._names[name].items():
                targets[target] = max(targets.get(target, 0), quality * likeness)
        return Mention(start, end, targets, length) if targets else None

    def _alike(self, words: Words) -> Iterator[tuple[Words, float]]:
        spelling = "".join(words)
        for name in self._by_spelling.get(spelling, ()):
            yield name, 1.0
        if all(word in FUNCTION_WORDS for word in words):
            return
        if len(words) > 2 and words[-2] in _LINKS:
            yield from (
                (name, likeness * _ABBREVIATED)
                for name, likeness in self._alike((*words[:-2], words[-1]))
                if len(name) > 1
            )
        if (initials := _initials(words)) in self._acronyms and self._by_first_word.keys().isdisjoint(
            words[-1:]
        ):
            yield (initials,), _ABBREVIATED
        for name in self._by_look.get(_look(words), ()):
            if len(spelling) > 1 and not (spelling.isdigit() and "".join(name).isalpha()):
                yield name, _MISREAD
        for first_word in self._first_words_like(words[0]):
            for name in self._by_first_word[first_word]:
                if len(name) == len(words) and all(map(_same_word, words, name)):
                    yield name, _ABBREVIATED
        if (
            len(spelling) > 3
            and spelling not in self._by_spelling
            and not {words[0], words[-1]} & FUNCTION_WORDS
        ):
            slips = 1 + (len(spelling) > 8)
            for near, _, _ in process.extract(
                spelling, self._spellings, scorer=OSA.distance, score_cutoff=slips, limit=None
            ):
                yield from ((name, _MISTYPED) for name in self._by_spelling[near] if _is_slip(words, name))

    def _find_first_words(self, word: str) -> list[str]:
        return [first for first in self._by_first_word if _same_word(word, first)]


def _labels(graph: Docgraph) -> Iterator[tuple[Target, Words]]:
    """The levels of each line's label, and the name of its group."""
    for column in range(graph.label_columns):
        yield ("stub", column), tuple(cell.text for cell in graph.header_cells(column))
    yield from ((("column", column), levels) for column, levels in graph.column_levels.items())
    yield from ((("row", row), levels) for row, levels in graph.row_levels.items())
    yield from ((("row", row), (group,)) for group, rows in graph.groups.items() for row in rows)


def _runs_of_levels(graph: Docgraph, was_read: bool) -> Iterator[tuple[Target, str, float]]:
    full: dict[str, dict[int, str]] = {"stub": {}, "row": graph.row_labels, "column": graph.column_labels}
    labels = list(_labels(graph))
    for (axis, index), levels in labels:
        for start, end in combinations(range(len(levels) + 1), 2):
            run = LEVEL_JOINER.join(levels[start:end])
            yield (axis, index), run, _FULL if run == full[axis].get(index) else _VERBATIM
    # A title above the first rule is read as the caption.
    for column, label in graph.column_labels.items() if was_read and 0 < len(graph.caption) < 80 else ():
        yield ("column", column), graph.caption + LEVEL_JOINER + label, _PART
    # The reader may have ended a heading's span too soon, and left the lines beside it with no heading.
    for axes, step in product((("row",), ("stub", "column")), (1, -1)) if was_read else ():
        headed: Words = ()
        for target, levels in [label for label in labels[::step] if label[0][0] in axes]:
            if len(levels) >= len(headed):
                headed = levels
            elif levels and LEVEL_JOINER.join(levels) == full[target[0]].get(target[1]):
                yield target, LEVEL_JOINER.join(headed[: -len(levels)] + levels), _PART


@lru_cache(maxsize=4096)
def _quoted_texts(label: str) -> Words:
    return tuple(token.text for token in tokenize(f'"{label}"')[1:-1])


def _counts(token: Token) -> bool:
    return token.is_word or token.is_number or token.text in _SIGNS


def _words_of(text: str) -> Words:
    return tuple(token.text for token in tokenize(text) if _counts(token))


@lru_cache(maxsize=4096)
def _names_of(level: str) -> list[tuple[Words, float]]:
    """The word sequences by which one level of a label may be called."""

    def unsigned(words: Words) -> Words:
        return tuple(word for word in words if word not in _SIGNS)

    whole, core = _words_of(level), _words_of(_BRACKETED.sub(" ", level))
    names = [
        (whole, _EXACT),
        (unsigned(whole), _UNSIGNED),
        (core, _UNBRACKETED),
        (unsigned(core), _UNBRACKETED - 0.01),
    ]
    # `SwiftNet` has the part `swift`.
    humps = unsigned(_words_of(re.sub(r"(?<=[a-z]{3})(?=[A-Z])", " ", level)))[:_MAX_LOOSE_WORDS]
    parts = [humps[start:end] for start in range(len(humps)) for end in range(start + 1, len(humps) + 1)]
    parts += [(humps[0], last) for last in humps[2:]]
    if len(core) > 1 and all(word.isalpha() for word in core):
        initials = "".join(word[0] for word in core)
        parts += [] if is_english(initials) else [(initials,)]
    for part in parts:
        has_letters = any(word.isalpha() for word in part) and len("".join(part)) > 1
        if has_letters and part[-1] not in FUNCTION_WORDS - {"a", "i"} and not set(part) <= FUNCTION_WORDS:
            names.append((part, _PART))
    return [(words, quality) for words, quality in names if words]


def _initials(words: Words) -> str:
    """`wer` for `word error rate`. Everyday words such as `all rows` spell nothing."""
    words = (
        tuple(word for word in words if word not in ("of", "to", "the"))
        if words[0] not in FUNCTION_WORDS and words[-1] not in FUNCTION_WORDS
        else ()
    )
    is_term = 1 < len(words) < 6 and all(is_english(word) and word not in FUNCTION_WORDS for word in words)
    if (
        is_term
        and not {"row", "column"} & set(words)
        and (words[-1] in _TERM_ENDS or not is_known(words[-1]))
    ):
        return "".join(word[0] for word in words)
    return ""


@lru_cache(maxsize=8192)
def _look(words: Words) -> str:
    """The same for spellings that OCR confuses."""
    look = "".join(words).replace("rn", "m").replace("vv", "w").replace("cl", "d").replace("△", "delta")
    look = look.translate(_LOOKALIKES)
    return look.translate(_FAINT_LOOKALIKES) if len(look) > 4 else look


@lru_cache(maxsize=65536)
def _same_word(typed: str, printed: str) -> bool:
    """Whether one word is the other, its plural, its synonym or its abbreviation."""
    if SYNONYMS.get(typed, typed) == SYNONYMS.get(printed, printed):
        return True
    short, long = sorted((typed, printed), key=len)
    if len(short) < 3 or short[0] != long[0] or not short.isalpha():
        return False
    if long in (short + "s", short + "es", short[:-1] + "ies"):
        return True
    if is_english(typed) and _stem(typed) == _stem(printed):
        return not is_operation(typed)
    if is_known(typed) or (
        long == typed and not (is_english(typed) or (len(typed) > 7 and is_misspelled_english(typed)))
    ):
        return False
    letters = iter(long)
    is_skeleton = not set(short[1:]) & set("aeiou") and all(letter in letters for letter in short)
    is_start = (
        long.startswith(short)
        and len(long) > len(short) + 1
        and (short == typed or len(short) > 3 or not is_english(short))
    )
    is_cognate = (
        Prefix.similarity(short, long) >= max(6, len(short) - 2) and is_english(short) and is_english(long)
    )
    return (
        is_start
        or is_cognate
        or (is_skeleton and (typed in METRICS or (short == typed and is_english(long))))
    )


def _stem(word: str) -> str:
    """`Fully tuned` is `Full tuning`."""
    return re.sub(r"(?<=\w{3})(ing|ed|e|(?<=l)y|ly)$", "", word)


def _details(words: Words) -> list[str]:
    """The numbers and short words, in which one letter makes another name."""
    return [word for word in words if word[-1].isalnum() and (len(word) < 3 or not word.isalpha())]


def _is_slip(typed: Words, printed: Words) -> bool:
    """Whether two near spellings are one name. `ViT-B` is not `ViT-L`, nor is `test` `text`."""
    both_english = all(
        is_english(word) and (len(word) < 6 or is_known(word)) for word in set(typed) ^ set(printed)
    )
    is_near = typed[0][0] == printed[0][0] or OSA.distance("".join(typed), "".join(printed)) == 1
    return is_near and _details(typed) == _details(printed) and not both_english and len("".join(printed)) > 3


def _whole_words(mentions: list[Mention], tokens: Sequence[Token]) -> list[Mention]:
    """Without the mentions that are a piece of some other name, as `AP` is of `AP75`."""
    covered = {index for mention in mentions for index in range(mention.start, mention.end)}

    def is_foreign(index: int) -> bool:
        text = tokens[index].text
        return index not in covered and not (
            text in ("wise", "based") or (len(text) > 1 and is_operation(text))
        )

    def is_piece(mention: Mention) -> bool:
        before = mention.start - 1 - (not tokens[mention.start - 1].text.isalnum() and mention.start > 1)
        after = next(
            (i for i in (mention.end, mention.end + 1) if i < len(tokens) and _counts(tokens[i])), None
        )
        if (
            tokens[mention.start].joined
            and is_foreign(before)
            and not (tokens[before].is_number and not tokens[before].joined)
        ):
            return True
        return after is not None and tokens[after].joined and is_foreign(after)

    return [mention for mention in mentions if not is_piece(mention)]
