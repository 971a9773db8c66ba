"""Sentences that only set the scene, whose words would pass for cues: `The summary is missing. Who wins?`"""

from collections.abc import Iterator, Sequence

from .lexicon import METRICS, ROW_NAMES
from .linking import LabelIndex
from .rules.scanner import Scanner
from .words import Token, is_english, meaning_of

_LEAST_WORDS = 3
_LIKELY_LABELS = (METRICS | ROW_NAMES) - {"time", "top"}
_MARKUPS = ("BOLD", "UNDERLINE", "HIGHLIGHT", "FILL", "ARROW", "COLOR", "MARKED", "HUE")
_STATEMENT = "<START>(?:the|a|an|i|im|my|we|our|this|there|it|not|he|she|they|<X>)|<W> (?:BE|DO)"
# What narrows the question or says how to answer it.
_INSTRUCTIONS = (
    "<START>(?:BE|DO|can|could|would|what|which|who|how|where|why|please|if)",
    "only|IGNORE|decimal|round|BETTER|means|COUNT as|care|interested|restrict|focus|consider",
    "(?:need|want|like|after|for|is) (?:the|a|an|its|their) (?:<W> )?UNSUPPORTED",
    "(?:need|want|like) (?:the|to know|to see|to find)|look for",
    "<X> (?:ROWS?|COLUMNS?|GROUP)|(?:ROW|COLUMN|GROUP) (?:called )?<X> [.,]",
    "UNSUPPORTED (?:<THING>|ROWS?|TEXT)|<THING> (?:BE|in) UNSUPPORTED",
)
_POINTS_BACK = "them|those|these|their|such|(?:BE|DO|compute|calculate|give|give me) (?:it|that)"
_REFERENTS = "<THING>|ROWS?|COLUMNS?|UNSUPPORTED|MISSING|SUM|MEAN|COUNT|DIFFERENCE|<EXTREME>"


def without_background(tokens: Sequence[Token], labels: LabelIndex) -> list[Token]:
    """The tokens of the sentences that the question cannot do without."""
    sentences = list(_sentences(tokens))
    if len(sentences) < 2:
        return list(tokens)
    kept = [sentence for sentence in sentences if not _is_background(sentence, labels)]
    rest = [token for sentence in kept for token in sentence]
    dropped = [token for sentence in sentences if sentence not in kept for token in sentence]
    is_pointed_to = _scanner(rest).has(_POINTS_BACK) and _scanner(dropped).has(_REFERENTS)
    return rest if rest and _markups(dropped) <= _markups(rest) and not is_pointed_to else list(tokens)


def _sentences(tokens: Sequence[Token]) -> Iterator[Sequence[Token]]:
    start = 0
    for end, token in enumerate(tokens, 1):
        if end == len(tokens) or (token.text in ".?!:;\n" and tokens[end].spaced):
            yield tokens[start:end]
            start = end


def _is_background(sentence: Sequence[Token], labels: LabelIndex) -> bool:
    words = [token for token in sentence if token.is_word]
    if len(words) < _LEAST_WORDS or sentence[-1].text == "?" or any(map(_may_be_a_label, sentence)):
        return False
    if any(mention.is_whole for mention in labels.mentions(sentence)):
        return False
    scanner = _scanner(sentence)
    is_heading = sentence[-1].text == ":" and not scanner.has(r"[A-Z]{3,}(?::\w+)?")
    is_statement = scanner.has(_STATEMENT) or words[0].text.endswith("ing")
    return (is_heading or is_statement) and not scanner.has(*_INSTRUCTIONS)


def _may_be_a_label(token: Token) -> bool:
    is_foreign = token.is_word and not (meaning_of(token.text) or is_english(token.text))
    return token.is_number or token.is_written_as_name or is_foreign or token.text in _LIKELY_LABELS


def _scanner(tokens: Sequence[Token]) -> Scanner:
    concepts = (meaning_of(token.text) or "X0" if token.is_word else token.text for token in tokens)
    return Scanner(" ".join(concepts).split())


def _markups(tokens: Sequence[Token]) -> set[str]:
    return {concept for concept in _scanner(tokens).text.split() if concept.startswith(_MARKUPS)}
