"""Reads wordings and their shared phrases, and draws a question and its shorthand from one."""

import lzma
import re
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple

FOLDER = Path(__file__).parent

SLOT = re.compile(r"\b([RCNHMO])(\d+)\b")
_PHRASE = re.compile(r"\$([a-z]+)\d?")
_CHOICE = re.compile(r"\{([^{}]*)\}")
_WEIGHT = re.compile(r"(\d+)x ")


class Wording(NamedTuple):
    text: str
    shorthand: str


def parse_line(line: str) -> Wording:
    text, _, shorthand = line.strip().partition(" => ")
    return Wording(text.strip(), shorthand.strip())


def read_wordings(path: Path) -> list[Wording]:
    with (lzma.open if path.suffix == ".xz" else open)(path, "rt", encoding="utf-8") as lines:  # type: ignore[operator]
        return [parse_line(line) for line in lines if line.strip() and not line.startswith("#")]


@cache
def phrases() -> dict[str, list[Wording]]:
    """Each phrase's lines, repeated by their weights."""
    found: dict[str, list[Wording]] = defaultdict(list)
    for text, shorthand in read_wordings(FOLDER / "phrases.txt"):
        if not shorthand and _PHRASE.fullmatch(text):
            lines = found[text[1:]]
        else:
            weight = _WEIGHT.match(text)
            lines += [Wording(text[weight.end() :] if weight else text, shorthand)] * int(
                weight[1] if weight else 1
            )
    return dict(found)


def draw(wording: Wording, rng: Random, slots: Counter[str] | None = None) -> Wording:
    """The wording with every choice made. Each phrase gets slots of its own."""
    slots = Counter() if slots is None else slots
    text, shorthand = wording
    while _CHOICE.search(text):
        text = _CHOICE.sub(lambda choice: rng.choice(choice[1].split("|")), text)
    renamed: dict[str, str] = {}
    drawn: dict[str, Wording] = {}

    def rename(slot: re.Match[str]) -> str:
        if slot[0] not in renamed:
            slots[slot[1]] += 1
            renamed[slot[0]] = f"{slot[1]}{slots[slot[1]]}"
        return renamed[slot[0]]

    def expand(phrase: re.Match[str]) -> Wording:
        if phrase[0] not in drawn:
            # Two markups of one question differ.
            taken = {
                other.shorthand[:4] for name, other in drawn.items() if "bold" in name and "bold" in phrase[1]
            }
            lines = [line for line in phrases()[phrase[1]] if line.shorthand[:4] not in taken]
            drawn[phrase[0]] = draw(rng.choice(lines), rng, slots)
        return drawn[phrase[0]]

    text, shorthand = SLOT.sub(rename, text), SLOT.sub(rename, shorthand)
    return Wording(
        _PHRASE.sub(lambda phrase: expand(phrase).text, text),
        _PHRASE.sub(lambda phrase: expand(phrase).shorthand, shorthand),
    )
