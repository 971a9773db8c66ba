"""Draws examples from wordings: varies or spoils them, fills their slots, and takes their features."""

import re
from collections.abc import Container
from contextlib import suppress
from functools import cache
from random import Random
from typing import NamedTuple

from highlightbench.errors import InputError
from highlightbench.pipeline.route.answers import key_features, plan_of
from highlightbench.pipeline.route.compiler import Compiler
from highlightbench.pipeline.route.legend import MarkMention
from highlightbench.pipeline.route.linking import Mention
from highlightbench.pipeline.route.names import find_names
from highlightbench.pipeline.route.sentence import SLOTS_OF_A_KIND, Sentence
from highlightbench.pipeline.route.shorthand import REFUSE, Senseless
from highlightbench.pipeline.route.terms import Terms
from highlightbench.pipeline.route.words import (
    FUNCTION_WORDS,
    LISTS,
    METRICS,
    SENSES,
    is_english,
    senses_of,
    tokenize,
)
from highlightbench.table import Cell, Docgraph, Unanswerable

from .wordings import FOLDER, SLOT, Wording, draw, read_wordings

_IS_A_COUNT = (
    r"(max|min|best|worst|top|bottom|nth|up|down|left|right|round|-at|t-rows|t-columns"
    r"|count\S*( is)?( not)? [<>=]+) {}\b"
)
# Shorthand to which a leading condition or exclusion applies in only one way.
_CAN_BE_NARROWED = re.compile(
    r"C\d(?!.*(\(|R\d|\b(leads|is|up|down|left|right|around|place|headers|not C\d|row-at|to)\b))"
)
_THRESHOLD = re.compile(
    r"(?:(?<=above)|(?<=below)|(?<=over)|(?<=under)|(?<=than)|(?<=least)) N\d+(?=[?,]| and )"
)
_NARROWINGS = ("$among9, {}", "$among9, {}", "$except9, {}", "{}, $except9", "{} $except9", "{} ($except9)")
# Everyday words that tables also use as labels.
_LABEL_WORDS = re.split(
    ", ",
    "score, cost, mean, average, avg, total, rank, best, gap, count, size, value, result, number, max, sum,"
    " range, margin, overall, ratio, gain, time, return, baseline, ours, default, full, combined, top-1,"
    " top-5, top 1, top 5, top 3, mean rank, total cost, hit rate, no data, low, high, small, large, single,"
    " rest, test, 2019, 2024, 64, 0.01, latency, weight, points, wins, steps, min, median, position, price,"
    " speed, length, mean, average, avg, total, rank",
)
_NO_DECOYS = FUNCTION_WORDS | METRICS
_SMALL_TALK = read_wordings(FOLDER / "small_talk.txt")
_IDLE_WORDS = [
    word for chat in _SMALL_TALK for word in re.findall(" ([a-z]{4,})", chat.text) if not senses_of(word)
]
_IDLE_WORDS += [words[0] for words, senses in SENSES.items() if senses == ["idle"] and len(words) == 1]
_ANY_WORDS = [
    words[0] for words in SENSES if len(words) == 1 and words[0].isalpha() and words[0] not in _NO_DECOYS
]
_UNITS = ("%", "%", " %", " percent", " points", " pts")
_QUALIFIERS = "test held-out new old large small open early late hard easy public training clean long short"
# A row or column that no slot stands for.
_DECOY = 20
_HUES = ("red", "green", "blue", "yellow", "orange")


class Example(NamedTuple):
    features: list[list[str]]
    shorthand: list[str]


def draw_example(wording: Wording, rng: Random, trained: Container[str]) -> Example | None:
    """None if the wording has a word that the parser will not know."""
    text, shorthand = draw(_varied(wording, rng), rng)
    shorthand = re.sub(
        r"\b(up|down|left|right|max|min|best|worst|top|bottom)( nth)? 1\b(?!\.)", r"\1", shorthand
    )
    if rng.random() < 0.025 and (spoiled := _qualified(text, rng)) != text:
        text, shorthand = spoiled, REFUSE
    if rng.random() < 0.012 and (cut := _THRESHOLD.sub("", text, count=1)) != text:
        text, shorthand = cut, REFUSE
    if rng.random() < 0.15:
        text = text.rstrip("?.")
    if rng.random() < 0.05:
        text = re.sub(r",|\b(the|an?) ", lambda word: word[0] if rng.random() < 0.4 else "", text)
    values, spellings = _fill(text, shorthand, rng)
    names = [slot for slot in spellings if slot[0] in "RC"]
    linked = {spellings[slot]: (slot, 1.0) for slot in names}
    # With few other words, it is hardest to tell a label from the everyday word that it spells.
    column_chance = 0.3 if len(text) < 36 else 0.11
    for slot in names:
        chance, word = (
            rng.random(),
            rng.choice(rng.choice([_LABEL_WORDS, _LABEL_WORDS, _IDLE_WORDS, _ANY_WORDS])),
        )
        if chance < 0.012:  # a name that the table lacks
            absent = rng.choice([*rng.sample(_IDLE_WORDS, 3), f"{rng.choice(_IDLE_WORDS)} 7", "model 7"])
            spellings[slot], shorthand = absent, REFUSE
        elif chance < (column_chance if slot[0] == "C" else 0.06) and not re.search(
            rf"\b{word[:3]}", text + " ".join(linked), re.I
        ):
            spellings[slot], linked[word] = word, (slot, rng.choice([1.0, 0.9]))
    tokens = tokenize(SLOT.sub(lambda slot: spellings[slot[0]], text))
    typed = [token.typed for token in tokens]
    mentions = [
        _mention(start, start + len(words), *linked[name])
        for name, words in ((name, re.split("[ -]", name)) for name in linked)
        for start in range(len(typed))
        if typed[start : start + len(words)] == words
    ]
    if rng.random() < 0.15:
        taken = {n for mention in mentions for n in range(mention.start, mention.end)}
        mentions += _decoy(
            ["" if n in taken else word for n, word in enumerate(typed)], "C" in shorthand, rng
        )
    marked = {spellings[slot]: slot for slot in spellings if slot[0] == "M"}
    marks = [
        MarkMention(n, n + 1, (marked[t.typed], None)) for n, t in enumerate(tokens) if t.typed in marked
    ]
    found = find_names(sorted(mentions, key=lambda mention: mention.start), tokens)
    sentence = Sentence(
        tokens, [name for name in found if name.doubt or _DECOY not in name.lines], marks, trained
    )
    slots = {(slot[0], value): slot for slot, value in sentence.slots.items()}
    words = [
        slots.get(values.get(word, ("N", word)), "" if word in values else word) for word in shorthand.split()
    ]
    if sentence.unknown or "" in words or sentence.has_too_many_slots:
        return None
    keys = _keys(wording, rng) if rng.random() < 0.3 else {}
    features = [*sentence.features, key_features(keys)]
    if rng.random() < 0.5:  # so that the later slots are trained too
        order = rng.sample(range(1, SLOTS_OF_A_KIND + 1), SLOTS_OF_A_KIND)
        moved = {slot: f"{slot[0]}{order[int(slot[1:]) - 1]}" for slot in sentence.slots}
        *features, words = ([moved.get(part, part) for part in parts] for parts in (*features, words))
    return Example(features, words)


def _varied(wording: Wording, rng: Random) -> Wording:
    text, shorthand = wording
    is_simple = not re.search(r"[.?!:;] ", text) and len(text) < 110
    if is_simple and _CAN_BE_NARROWED.match(shorthand) and "$with" not in text and rng.random() < 0.12:
        form = rng.choice(_NARROWINGS)
        text = form.format(_uncapitalised(text).rstrip("?.")) + "?"
        shorthand = f"{'$among9' if '$among9' in form else '$except9'} {shorthand}"
    if rng.random() < 0.06:
        chat = rng.choice(_SMALL_TALK).text
        text = chat.replace("{}", text if chat.startswith("{}") else _uncapitalised(text))
    return Wording(text, shorthand)


def _qualified(text: str, rng: Random) -> str:
    """The question, narrowed by something that the table does not name."""
    word = rng.choice(_IDLE_WORDS if rng.random() < 0.4 else _QUALIFIERS.split())
    if rng.random() < 0.4:
        return re.sub(r"(?<= )(?=(models|methods|systems|datasets|benchmarks)\b)", f"{word} ", text, count=1)
    noun = rng.choice(
        ["split", "set", "data", "dataset", "benchmark", "task", "setting", "version", "models", "run"]
    )
    place = f"{rng.choice(['on', 'on', 'for', 'in', 'with'])} the {word} {noun}"
    return f"{text.rstrip('?.')} {place}?" if rng.random() < 0.7 else f"{place}, {_uncapitalised(text)}"


def _uncapitalised(text: str) -> str:
    return re.sub(r"\b[A-Z][a-z]+", lambda word: word[0].lower(), text)


def _fill(text: str, shorthand: str, rng: Random) -> tuple[dict[str, tuple[str, object]], dict[str, str]]:
    """Each slot's kind and value as a sentence will hold them, and its spelling."""
    values: dict[str, tuple[str, object]] = {}
    spellings = {}
    counts = rng.sample([2, 3, 4, 5], 4) if rng.random() < 0.85 else rng.sample(range(2, 11), 4)
    small = ["0", "1", "1"]
    for slot in dict.fromkeys(match[0] for match in SLOT.finditer(text)):
        kind, number = slot[0], int(slot[1:])
        if kind in "RCM":
            values[slot] = kind, (slot, None) if kind == "M" else (number,)
            spellings[slot] = f"Zq{kind.lower()}{chr(96 + number)}"
        elif kind == "H":
            values[slot] = kind, spellings.setdefault(slot, _HUES[number % len(_HUES)])
        elif counts and (kind == "O" or re.search(_IS_A_COUNT.format(slot), shorthand) or rng.random() < 0.1):
            count = counts.pop()
            forms = (
                [f"{count}th", LISTS["ordinals"][count - 1]]
                if kind == "O"
                else [str(count), LISTS["cardinals"][count]]
            )
            values[slot], spellings[slot] = ("N", str(count)), rng.choice(forms)
        else:
            value = f"{10 * number + 11}{rng.choice(['', '.5'])}"
            value = (
                rng.choice(small) if number == 1 and rng.random() < 0.08 and " 1" not in shorthand else value
            )
            has_unit = rng.random() < 0.07 and not re.search(rf"{slot} ?(%|p|t)", text)
            values[slot], spellings[slot] = ("N", value), value + rng.choice(_UNITS) * has_unit
    return values, spellings


def _mention(start: int, end: int, slot: str, quality: float) -> Mention:
    return Mention(start, end, {("row" if slot[0] == "R" else "column", int(slot[1:])): quality}, 5)


def _decoy(words: list[str], names_a_column: bool, rng: Random) -> list[Mention]:
    """An everyday word of the question that happens to be a label, or a part of one."""
    spans = [(n, n + length) for n in range(len(words)) for length in (1, 2) if n + length <= len(words)]
    whole = [(start, end) for start, end in spans if " ".join(words[start:end]).lower() in _LABEL_WORDS]
    if whole and names_a_column and rng.random() < 0.6:
        return [_mention(*rng.choice(whole), f"C{_DECOY}", 1.0)]
    numbers = [(n, n + 1) for n, word in enumerate(words) if word.isdecimal() or word in (*_HUES, "two")]
    if numbers and rng.random() < 0.4:
        return [_mention(*rng.choice(numbers), f"{rng.choice('CR')}{_DECOY}", rng.choice([1.0, 0.9]))]
    parts = [(n, n + 1) for n, w in enumerate(words) if w.isalpha() and is_english(w) and w not in _NO_DECOYS]
    return [_mention(*rng.choice(parts), f"{rng.choice('CR')}{_DECOY}", 0.9)] if parts else []


def _keys(wording: Wording, rng: Random) -> dict[str, str]:
    """The keys that a prompt might ask for: those of the answer, or some of them."""
    keys = _own_keys(wording)
    return dict.fromkeys(keys if len(keys) != 2 or rng.random() < 0.6 else [rng.choice(keys)], "")


@cache
def _own_keys(wording: Wording) -> list[str]:
    shorthand = draw(wording, Random(0)).shorthand.replace("O", "N")
    if shorthand == REFUSE:
        return [Random(wording.text).choice(["value", "row", "rows", "count", "present"])]
    slots = {f"{kind}{n}": (n,) for kind in "RC" for n in range(1, 10)}
    for n in range(1, 10):
        slots |= {f"N{n}": "2", f"H{n}": "red", f"M{n}": ("bold", None)}  # type: ignore[dict-item]
    with suppress(Senseless, Unanswerable, InputError):
        return list(plan_of(*Compiler(shorthand.split(), Terms(_TABLE, slots)).question(), {}).answer)
    return ["consistent"] if "is leads" in shorthand else []


_TABLE = Docgraph(
    (0, 0),
    1,
    1,
    tuple(
        Cell(
            row, column, text=f"{row}{column}" if row else f"cost speed {column}", arrow=None if row else "up"
        )
        for row in range(10)
        for column in range(10)
    ),
)
