"""Random texts such as the cells of tables hold."""

import re
import string
from pydoc_data.topics import topics
from random import Random

from highlightbench.pipeline.read.glyphs import ALPHABET

_WORDS = sorted(set(re.findall(r"\b[a-z]{2,11}\b", " ".join(topics.values()))))
_LONE = (
    "-",
    "–",
    "—",
    "-",
    "–",
    "—",
    "N/A",
    "n/a",
    "NA",
    "✓",
    "✗",
    "×",
    "--",
    "OOM",
    "↑",
    "↓",
    "/",
    "*",
    "✓",
)
CALLIGRAPHIC = "𝒜ℬ𝒞𝒟ℰℱℱ𝒢ℋ𝒥𝒥𝒦ℒℒℳ𝒩𝒪𝒫ℛ𝒮𝒯𝒰𝒱𝒲𝒳𝒴"
_ITALIC = [chr(code) for code in range(ord("𝐴"), ord("𝑧") + 1) if chr(code).isalpha()]
_GREEK = "αβλμστργδεηθπφψξΔΔ𝛼𝛼𝛽𝛽𝜆𝜆𝜇𝜎𝜏𝜌𝛾𝛾𝛿𝛿𝛿𝜖𝜀𝜂𝜃𝜋𝜙𝜑𝜓𝜉"
# The net learns only that it does not know these.
_ACCENTED, _RARE = "éééèêëáàâäãíìïóôöõúüñçšžčøåÉÖÜ", "ΣΦΩΨΓΛΘζω⊕⊗∈∪∩°⋄♠♣♦★•←↔⇒∇∂€£"
_UNITS = ("%", "%", "%", "%", "M", "B", "K", "k", "G", "T", "x", "×", "s", "ms", " ms", "h", " %", "GB", "m")

# A run of text, and how it is set: "" in line, "^" raised or "_" lowered.
Run = tuple[str, str]


def phrase(random: Random) -> list[Run]:
    kind = random.choices([_value, _label, _formula, _lone, _noise], [54, 32, 6, 4, 4])[0]
    runs = kind(random)
    if kind is not _lone and random.random() < 0.2:
        arrow, space = random.choice("↑↓↑↓↑↓↑↓↑↓▲▼"), random.choice(["", " "])
        after = f"{space}({arrow})" if random.random() < 0.15 else space + arrow
        runs = [(arrow + space, ""), *runs] if random.random() < 0.15 else [*runs, (after, "")]
    return runs


def _digits(random: Random, count: int) -> str:
    return "".join(random.choices("0123456789011", k=count))


def _number(random: Random) -> str:
    whole = _digits(random, random.choice([1, 1, 1, 2, 2, 2, 2, 3, 4]))
    if random.random() < 0.11:
        whole = f"{whole[:3]},{_digits(random, 3)}"
    if random.random() < 0.2:
        return whole
    whole = random.choices([whole, "0", ""], [80, 17, 3])[0]
    point = "," if random.random() < 0.06 else "."
    whole = whole.replace(",", ".") if point == "," else whole
    return whole + point + _digits(random, random.choice([1, 1, 1, 2, 2, 3, 4]))


def _value(random: Random) -> list[Run]:
    sign = random.choices(["", "-", "–", "+", random.choice("<>~≈$≥≤")], [80, 6, 6, 5, 3])[0]
    text = sign + _number(random) + (random.choice(_UNITS) if random.random() < 0.2 else "")
    other, space = _number(random), random.choice(["", " "])
    if random.random() < 0.03:
        base = random.choice(["10", "10", "2", f"{other[:3]}{space}{random.choice('××·')}{space}10"])
        return [(base, ""), (random.choice(["", "–"]) + _digits(random, random.choice([1, 1, 2])), "^")]
    if random.random() < 0.01:
        return [(_note(random), "^"), (text, "")]
    endings = {
        ("", ""): 62,
        (f"{space}±{space}{other}", ""): 12,
        (f"±{other}", random.choice("__^")): 6,
        (
            f"{space}({random.choice(['', '', '+', '-', '–', '±', '↑', '↓'])}{other})",
            random.choice(["", "_"]),
        ): 6,
        (f"{space}/{space}{other}", ""): 3,
        (f" {other}", random.choice(["", "_"])): 3,
        (_note(random), "^"): 9,
        (random.choice([other, other[:1], f"+{other}", f"–{other}"]), random.choice("__^")): 4,
        (random.choice(["*", "**", "†", "‡"]), random.choice(["", "^"])): 4,
        (f"{random.choice('eeE')}{random.choice('-–+')}{_digits(random, random.randint(1, 2))}", ""): 3,
        (f"{space}{random.choice('×·')}{space}{other}", ""): 1,
    }
    return [(text, ""), random.choices(list(endings), list(endings.values()))[0]]


def _note(random: Random) -> str:
    """A footnote mark."""
    digit, letter = random.choice(string.digits), random.choice("abcdefg")
    forms = [digit, _digits(random, 2), letter, f"{digit},{random.randint(1, 9)}", f"{letter},{letter}"]
    forms += [f"({digit})", f"[{digit}]", f"{digit})"]
    return random.choices(forms, [12, 2, 5, 1, 1, 1, 1, 1])[0]


def _word(random: Random) -> str:
    word, capitals = (
        random.choice(_WORDS),
        "".join(random.choices(string.ascii_uppercase, k=random.randint(1, 4))),
    )
    number = _digits(random, random.randint(1, 3))
    forms = [word, word.title(), capitals, word[:4].title() + capitals, capitals + number, number]
    forms += [random.choice("mv#") + capitals, f"({word[:5]})", f"[{number}]", "(%)", word[:4].title() + "."]
    forms += [number + random.choice("oOoBbkKMxsdD"), word[:5].title() + random.choice(["", "v"]) + number]
    forms += ["".join(random.choices(string.ascii_letters + "IIlliooO", k=random.randint(2, 4)))]
    at = random.randrange(len(word))
    forms += [word[:at].title() + random.choice(_ACCENTED) + word[at + 1 :], word.upper()]
    forms += [word[:6].title() + number[:2] + random.choice(["", "", "B", "M", "k", "s"])]
    return random.choices(forms, [15, 22, 20, 8, 8, 5, 3, 3, 3, 2, 3, 5, 4, 7, 5, 4, 4])[0]


def _label(random: Random) -> list[Run]:
    text = _word(random)
    while random.random() < 0.45 and len(text) < 14:
        text += random.choice([" ", " ", " ", " ", "-", "-", "-", "/", "@", " + ", "_", "=", ", "]) + _word(
            random
        )
    script = random.choice([*"†*‡+–§", _note(random), _symbol(random), *[_word(random)[:5]] * 3])
    script *= random.random() < 0.2
    return [(text + "+" * (random.random() < 0.03), ""), (script, random.choice("^_"))]


def _symbol(random: Random) -> str:
    return random.choice(random.choices([_GREEK, CALLIGRAPHIC, _ITALIC, _RARE, "∞"], [35, 25, 28, 10, 2])[0])


def _formula(random: Random) -> list[Run]:
    """A header or a label with mathematics in it."""
    before = random.choices(["", _word(random) + " ", _symbol(random) + random.choice("&/-|")], [6, 3, 1])[0]
    script = random.choice(["", "", _symbol(random), _digits(random, 1), _word(random)[:4]])
    relation = f" {random.choice('==<<>≤')} {_number(random)[:4]}"
    after = random.choice(["", "", "", relation, relation, " " + _word(random), "(%)", "'"])
    power = _digits(random, 1) * (after == relation and random.random() < 0.3)
    return [(before + _symbol(random), ""), (script, random.choice("__^")), (after, ""), (power, "^")]


def _lone(random: Random) -> list[Run]:
    return [(random.choice(_LONE), "")]


def _noise(random: Random) -> list[Run]:
    return [("".join(random.choices(ALPHABET[2:], k=random.randint(1, 7))), "")]
