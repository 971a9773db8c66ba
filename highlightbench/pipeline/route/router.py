"""Parses a question, and lets an answer through the gate only if the parser is sure of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ...errors import InputError
from ...table import Docgraph, Execution, Plan, Unanswerable, execute
from ...table.description import describe_plan
from .answers import key_features, plan_of
from .compiler import Compiler
from .legend import mark_mentions, read_legend
from .linking import LabelIndex
from .names import find_names
from .parser import load_parser
from .prompt import Prompt
from .sentence import SLOTS_OF_A_KIND, Sentence
from .shorthand import REFUSE, Senseless, require
from .terms import Terms
from .words import LISTS, Token, as_typed, is_english, tokenize

# The gate. The parses of an answer need a probability of TAU together, and a lead of DELTA over any other.
TAU, DELTA = 0.9, 0.85
MAX_WORDS = 250


@dataclass(frozen=True)
class Routing:
    """A plan with its outcome, or the `reason` why the question gets no answer."""

    plan: Plan | None = None
    execution: Execution | None = None
    reason: str | None = None
    caveats: tuple[str, ...] = ()
    confidence: float = 0.0
    # How much likelier it is than the next answer.
    margin: float = 0.0
    stage: int = 1
    # Whether the question has a name that the table lacks.
    lacks_name: bool = False

    def noting(self, *caveats: str) -> "Routing":
        """The same, as stage 2 settled it."""
        return replace(self, caveats=(*self.caveats, *filter(None, caveats)), stage=2) if caveats else self


class Router:
    """Routes questions about one table. If it `was_read` from pixels, its labels may be misread."""

    def __init__(self, graph: Docgraph, was_read: bool = False) -> None:
        self._graph, self._labels, self._legend = (
            graph,
            LabelIndex(graph, was_read),
            read_legend(graph.caption),
        )

    def route(self, prompt: Prompt) -> Routing:
        tokens = tokenize(prompt.question.lower() if prompt.question.isupper() else prompt.question)
        if not 0 < len(tokens) <= MAX_WORDS:
            return Routing(reason=f"a question has from 1 to {MAX_WORDS} words and signs")
        routing = self._route(tokens, prompt)
        if not routing.plan:
            kept = [
                t for sentence in _sentences(tokens) if not self._is_small_talk(sentence) for t in sentence
            ]
            if 0 < len(kept) < len(tokens):
                return self._route(kept, prompt).noting(
                    f'the question is taken to be only "{as_typed(kept)}"'
                )
        return routing

    def _sentence(self, tokens: Sequence[Token]) -> tuple[Sentence, list[str]]:
        mentions = self._labels.mentions(tokens)
        names, marks = find_names(mentions, tokens), list(mark_mentions(tokens, self._legend))
        return Sentence(tokens, names, marks, load_parser().features), [m.note for m in mentions if m.note]

    def _is_small_talk(self, tokens: Sequence[Token]) -> bool:
        """Whether it is a statement that only sets the scene, and names nothing of the table."""
        is_chatty = tokens[-1].text != "?" and tokens[0].text in LISTS["small_talk"]
        return is_chatty and not self._sentence(tokens)[0].needs

    def _route(self, tokens: Sequence[Token], prompt: Prompt) -> Routing:
        sentence, notes = self._sentence(tokens)
        if sentence.unknown:
            return _not_understood(tokens, sentence.unknown)
        if sentence.has_too_many_slots:
            return Routing(reason=f"a question may name at most {SLOTS_OF_A_KIND} rows, columns or numbers")
        rivals: list[Routing] = []
        for shorthand, chance in load_parser().parses([*sentence.features, key_features(prompt.keys)]):
            routing = self._planned(shorthand, sentence, prompt)
            same = next((n for n, rival in enumerate(rivals) if _agree(rival, routing)), len(rivals))
            rivals += [routing] * (same == len(rivals))
            rivals[same] = replace(rivals[same], confidence=rivals[same].confidence + chance)
        return _gate(rivals).noting(*notes)

    def _planned(self, shorthand: Sequence[str], sentence: Sentence, prompt: Prompt) -> Routing:
        if list(shorthand) == [REFUSE]:
            return Routing(reason=_why_refused(sentence.strange))
        terms, plan = Terms(self._graph, sentence.slots), None
        try:
            unused = sentence.unaccounted_in(shorthand)
            require(not unused, f"I cannot tell what {unused!r} is for")
            chain, asks = Compiler(shorthand, terms, prompt.includes_anchor).question()
            plan = plan_of(chain, asks, prompt.keys)
            routing = Routing(plan, execution := execute(plan, self._graph))
            if [] in execution.answer.values() and not asks[0].endswith("s"):
                raise Unanswerable("no cell fits")
        except (Senseless, InputError) as error:
            return Routing(reason=str(error))
        except Unanswerable as error:
            routing = Routing(plan, reason=terms.vagueness() or str(error))
        return routing.noting(*dict.fromkeys(terms.assumptions))


def _gate(rivals: list[Routing]) -> Routing:
    best, *others = sorted(rivals, key=lambda rival: -rival.confidence) or [Routing()]
    second = next((other for other in others if other.plan), Routing())
    best = replace(best, margin=best.confidence - second.confidence)
    if (best.reason and not best.plan) or (best.confidence >= TAU and best.margin >= DELTA):
        return best
    readings = " or ".join(f'"{describe_plan(rival.plan)}"' for rival in (best, second) if rival.plan)
    reason = f"I am not sure whether it means {readings}" if readings else "I cannot put its words together"
    return Routing(reason=reason, confidence=best.confidence, margin=best.margin)


def _agree(first: Routing, second: Routing) -> bool:
    """Whether they give the same, or end on the same result or cells, whatever they would read of them."""
    if not (first.execution and second.execution):
        return (first.reason, bool(first.plan)) == (second.reason, bool(second.plan))
    one, other = first.execution.answer, second.execution.answer
    ends = first.execution.trace[-1], second.execution.trace[-1]
    if ends[0].result is not None or ends[1].result is not None:
        return repr(ends[0].result) == repr(ends[1].result) and one.get("row") == other.get(
            "row", one.get("row")
        )
    return one == other or (ends[0].cells == ends[1].cells and _lines_of(one) >= _lines_of(other))


def _lines_of(answer: dict) -> set[str]:
    return {key.removesuffix("s") for key in answer}


def _why_refused(strange: Sequence[str]) -> str:
    words = f", or I do not understand {', '.join(map(repr, strange))} here" if strange else ""
    return f"it is no question that I can answer from this table{words}"


def _not_understood(tokens: Sequence[Token], unknown: list[int]) -> Routing:
    start, end = unknown[0], unknown[0] + 1
    while tokens[start].joined:
        start -= 1
    while end < len(tokens) and (tokens[end].joined or end in unknown):
        end += 1
    word = as_typed(tokens[start:end])
    if tokens[start].is_written_as_name or not is_english(tokens[start].text):
        return Routing(reason=f"the table has no row or column called {word!r}", lacks_name=True)
    return Routing(reason=f"I do not understand {word!r} here")


def _sentences(tokens: Sequence[Token]) -> Iterator[Sequence[Token]]:
    start = 0
    for end, token in enumerate(tokens, 1):
        if (token.text in ".?!\n" and not token.quoted) or end == len(tokens):
            yield tokens[start:end]
            start = end
