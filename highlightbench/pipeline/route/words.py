"""From typed text to tokens, and from a token to its concept, through inflection and typos."""

import re
import string
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA
from spellchecker import SpellChecker

from .lexicon import CONCEPTS, NOT_INFLECTIONS

# Typography, abbreviations and idioms, as plain words. Labels get the same treatment, so they still match.
_SHORTHAND = (
    (r"[‘’`´]", "'"),
    (r"[“”„«»]", '"'),
    (r"[−–‐‑‒]", "-"),
    (r"[Δ∆]", "delta "),
    (r"[✔☑]", "✓"),
    (r"[✘✕✖]", "✗"),
    (r"(?<=[\d%]) ?(±|\+/?-) ?\d*\.?\d+", ""),
    (r"\b(state[ -]of[ -]the[ -]art|front[ -]?runners?|the crown|top dog)\b", "best"),
    (r"\b((first|top) (prize|honou?rs)|gold medal(l?ists?)?|(?<=takes |.wins )gold)\b", "best"),
    (r"\b(second to none|the upper hand|the cake|pole position|top of the (class|heap|pile))\b", "best"),
    (r"\b(half[ -](a[ -])?dozen)\b", "six"),
    (r"\bdozen\b", "twelve"),
    (r"\b(upper (extreme|end|bound(?= of the))|(all[ -]time|record) high)\b", "highest"),
    (r"\bas good as it gets\b", "best"),
    (r"\b(lower (extreme|end|bound(?= of the))|(all[ -]time|record) low|most modest)\b", "lowest"),
    (r"\bnext[ -]door\b|\bn/(s/e|e/s)/w\b|\bvon neumann\b", "adjacent"),
    (r"\b(squares?|jibes?|tall(y|ies)) with(?= the (header )?(arrow|numbers|values|data))", "agrees with"),
    (r"\b(sit|sits|sat) out\b", "skip"),
    (r"\b(first|second|third|next|last|final) (question|query|thing)\b", "question"),
    (r"^(underline|bold|embolden|shade|colou?r)(?= (the|every|all)\b)", "edit"),
    (r"\b(head|top|lead)(s|ed|ing)? the (field|pack|list|charts?|way)\b", "best"),
    (r"\b(br(ing|ought)\w* up the rear|(the )?wooden spoon)\b", "worst"),
    (r"\b(high|low)[ -](point|water ?mark)\b", r"\1est value"),
    (r"\b(makes? sense|holds? (up|true|water)|checks? out|stands? up)\b", "correct"),
    (r"\b(pass(ing)? (mark|grade|score)|cut[ -]off)\b", "cutoff"),
    (r"\b(measures?|match(es)?|squares?) (up|off)(?= (against|on|in|for)\b)", "compare"),
    (r"\b(error bars?|trade[ -]off)\b", "tradeoff"),
    (r"\b(hand|turn|send|sent)(s|ed|ing)? in(?= (an?|any|no|their|its)\b)", "report"),
    (r"\b(tell(ing)? (?:\w+ ){1,3})apart\b", r"\1"),
    (r"\b(its|four|all) edges\b", r"\1 sides"),
    (r"\bnot applicable\b|\bno[ -]shows?\b", "missing"),
    (r"\b(reviewer|referee|slide|page|chapter|appendix) #?\d+\b(?![.,]\d)", r"\1"),
    (r"\b(rock[ -]bottom|bottom(s|ed|ing)? out|most negative)\b", "lowest"),
    (r"\b((tops?|topped|max(es|ed)?) out|most positive)\b", "highest"),
    (r"\b(gold,? silver,? (and |& )?bronze|podium|medal(l?ist)?s)\b", "top 3"),
    (r"\b(winner|best|first|top \w+|champion) and (the )?runner[ -]?up\b", "top 2"),
    (r"\bbronze( medal(l?ist)?)\b", "third top"),
    (r"\brunner[ -]?up\b|\bsilver medal(l?ist)?\b", "second top"),
    (r"\b(some|any|what|that|this|a) (sort|kind|type) of\b|\bsort of\b|\bin order to\b", r"\1"),
    (r"\bfill in the blanks?\b|\blos(e|ing|t) (track|count|my place)\b", ""),
    (r"\bhead[ -]to[ -]head\b|\bside[ -]by[ -]side\b|\bface[ -]off\b", "versus"),
    (r"\bframe ?rate\b", "fps"),
    (r"\b(by|on|in) (sheer |raw |pure )size\b|\bby size\b", "by value"),
    (r"\bsize of the set\b", "count"),
    (r"\bhow large\b", "how big"),
    (r"\b(couple|pair) of\b", "couple"),
    (r"\bx(\d)\b(?= *([.,?]|$))", r"\1 times"),
    (r"\b(column|row)-?wise\b", r"which \1s"),
    (r"^(hi|hey|hello|dear) \w+,|^((one|a few) more( \w+){0,2}|(sanity|quick|spot) check)[.:,!]", ""),
    (r"\b(((best|kind|warm) )?(regards|wishes)|all the best|sincerely)(,? ?\w+)?[.!]?$", ""),
    (r"\bcolou?r[ -]?blind\b|\b(most|more than) (grateful|obliged|helpful|kind)\b", ""),
    (r"\b(row|column|cell|value|number|method|model|header)\(s\)", r"\1s"),
    (r"\bw/o\b", "without"),
    (r"\bw/(?= )", "with"),
    (r"\bn/a'?s?\b|\bn\.a\.", "na"),
    (r"\b(y/n|yes ?/ ?no|t/f|true ?/ ?false)\b", "yes or no"),
    (r"\bd\.p\b\.?", "dp"),
    (r"\b(e\.g|i\.e)\b\.?", ","),
    (r"\bvs\.", "vs"),
    (r"\b(no|nr)\.? of\b", "number of"),
    (r"\bcan'?t\b", "cannot"),
    (r"\b(do|does|did|is|are|was|were|has|have|had|would|should|could)n'?t\b", r"\1 not"),
    (r"\b(what|who|where|which|that|there|it|how)'s\b", r"\1 is"),
    (r"(?<=\w)'(d|ll|m|re|ve)\b", ""),
    (r"\b(un)-?(?=bold|highlight|underlin|shad|mark|colou?r)", "not "),
)
_TOKEN = re.compile(
    r"[1-9][0-9]{0,2}(?:,[0-9]{3})+(?:\.[0-9]+)?|[0-9]+(?:\.[0-9]+)?|(?<!\w)\.[0-9]+"
    r"|[^\W\d_]+|(?<=\S)'s\b|\S|\n"
)
_QUOTED = re.compile(r"""\"[^"\n]+"|(?<!\w)'[^'\n]+'(?!\w)""")
# An inflection, and what its stem ends in instead.
_ENDINGS = (
    *((end, "") for end in ("s", "es", "d", "ed", "ing", "ly")),
    ("ies", "y"),
    ("ied", "y"),
    ("ing", "e"),
)
# Rarer short entries of the dictionary are as likely to be typos: `colum`, `hight`.
_LEAST_USES = 100
_MAX_WORD_LETTERS = 20
_JARGON = ("bolded", "bolding", "boldfaced", "coloured", "colours", "neighbours", "neighbouring")


@dataclass(frozen=True)
class Token:
    """A run of letters, a number or a sign. It is `joined` if it continues a word: the 50 of `ResNet-50`."""

    typed: str
    text: str
    spaced: bool
    joined: bool
    quoted: bool
    starts_sentence: bool

    @property
    def is_number(self) -> bool:
        return self.text[-1] in string.digits

    @property
    def is_word(self) -> bool:
        return self.text[0].isalpha()

    @property
    def is_written_as_name(self) -> bool:
        is_capitalised = self.typed != self.typed.lower() and not self.starts_sentence and self.typed != "I"
        return self.quoted or is_capitalised


def tokenize(text: str) -> list[Token]:
    text = unicodedata.normalize("NFKD", text.replace("´", "'"))
    text = "".join(character for character in text if unicodedata.category(character) not in ("Mn", "Cf"))
    for pattern, spelled_out in _SHORTHAND:
        text = re.sub(pattern, spelled_out, text, flags=re.IGNORECASE)
    quoted = {position for match in _QUOTED.finditer(text) for position in range(*match.span())}
    tokens: list[Token] = []
    for match in _TOKEN.finditer(text):
        start, typed = match.start(), match[0]
        before = text[max(0, start - 2) : start]
        joined = typed[0].isalnum() and re.search(r"[^\W_][-_@]?\Z", before) is not None
        opens = not tokens or tokens[-1].text in ".?!:\n"
        tokens.append(Token(typed, typed.casefold(), not before[-1:].strip(), joined, start in quoted, opens))
    return tokens


def as_typed(tokens: Sequence[Token]) -> str:
    return "".join(" " * token.spaced + token.typed for token in tokens).strip()


@lru_cache(maxsize=4096)
def word_set(label: str) -> frozenset[str]:
    return frozenset(token.text for token in tokenize(label))


@cache
def _dictionary() -> SpellChecker:
    return SpellChecker()


def is_english(word: str) -> bool:
    return word in CONCEPTS or (
        len(word) > 2 and _dictionary()[word] >= (_LEAST_USES if len(word) < 8 or word.endswith("est") else 1)
    )


@lru_cache(maxsize=8192)
def concept_of(word: str) -> str | None:
    """The concept of a word or of its stem, if the lexicon has it."""
    if word in NOT_INFLECTIONS:
        return None
    stems = [word] + [word.removesuffix(end) + back for end, back in _ENDINGS if word.endswith(end)]
    stems += [stem[:-1] for stem in stems[1:] if stem[-2:-1] == stem[-1:]]
    return next(
        (CONCEPTS[stem] for stem in stems if stem in CONCEPTS and (stem == word or len(stem) > 2)), None
    )


@cache
def _spellings() -> list[str]:
    """Every form that a typo may have been meant as, the commonest first."""
    forms = {
        stem + end
        for word in CONCEPTS
        for stem in (word, word.removesuffix("e"))
        for end in ("s", "ed", "ing")
    }
    known = {form for form in forms if concept_of(form) and form in _dictionary()} | {*CONCEPTS, *_JARGON}
    return sorted(known, key=lambda word: (-_dictionary()[word], word))


@lru_cache(maxsize=8192)
def meaning_of(word: str) -> str | None:
    """The word's concept, or if it is not English, that of the word which was most likely meant."""
    if concept_of(word) or not 2 < len(word) <= _MAX_WORD_LETTERS or is_english(word):
        return concept_of(word)
    near = process.extract(
        word, _spellings(), scorer=OSA.distance, score_cutoff=1 + (len(word) > 5), limit=None
    )
    # A short word with one letter changed is as likely a name: `wer`, `fid`, `mnli`.
    slips = [
        (distance, not _only_slipped(word, meant), (concept_of(meant) or "").islower(), rank, meant)
        for meant, distance, rank in near
        if sorted(word) == sorted(meant)
        or (distance == 1 and (len(word) > 4 or (len(word) == 4 and word[0] == meant[0])))
        or (distance == 2 and (len(word) > 7 or (set(word) == set(meant) and word[0] == meant[0])))
    ]
    return concept_of(min(slips)[-1]) if slips else None


def _only_slipped(word: str, meant: str) -> bool:
    """Whether letters were only swapped, dropped or doubled, as fingers do most."""
    return set(word) <= set(meant)


def is_misspelled_english(word: str) -> bool:
    return 5 < len(word) <= _MAX_WORD_LETTERS and any(map(is_english, _dictionary().edit_distance_1(word)))
