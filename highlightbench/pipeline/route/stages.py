"""Parses a question, and lets a plan through the gate only if no rival parse gives another answer."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace
from math import exp, inf

from ...errors import InputError
from ...table import Docgraph, Execution, Plan, Unanswerable, execute
from ...table.description import describe_plan
from ...table.plan import DIRECTIONS
from .chart import ROOT
from .cues import frames_from_cues
from .lattice import Lattice
from .legend import legend_readings, read_legend
from .linking import LabelIndex
from .meaning import Comparison, Frame
from .planning import Senseless, Terms, are_telling, plans, wants_verdict
from .prompt import Prompt
from .rules import grammar
from .words import Token, as_typed, is_english, tokenize

# The gate. The best parse needs a confidence of TAU, and those that cost up to DELTA more must agree.
TAU, DELTA = 0.3, 0.25
# A parse that makes sense may stand in for a cheaper one that does not, if it costs at most this much more.
_FALLBACK = 1.0
_UNLIKE_A_STEP = 1.3
MAX_SENTENCE_WORDS = 80

_WEAK = frozenset(
    [
        "Noun",
        "Which",
        "Where",
        "YesNo",
        "Own",
        "Someone",
        "And",
        "Both",
        "Place",
        "Step",
        "Sort",
        "Versus",
        "Text",
        "Grade",
        "Line",
        "Really",
        "Directly",
        "Correct",
        "Reported",
        "Distinct",
        "Difference",
        "HowMuch",
        "Lead",
        "Exactly",
    ]
)
_OF_THE_TABLE = {"Name", "Number", "Mark", "Except", "Noun", "Pick", "Function", "Polarity", "Decimals"}
_SMALL_TALK = ("i", "my", "we", "our", "sorry", "hi", "hello", "hey", "thanks", "the", "can")


@dataclass(frozen=True)
class Routing:
    """A plan with its outcome, or the `reason` why the question gets no answer."""

    plan: Plan | None = None
    execution: Execution | None = None
    reason: str | None = None
    caveats: tuple[str, ...] = ()
    cost: float = inf
    confidence: float = 0.0
    # How much more the cheapest other parse costs.
    margin: float = inf
    stage: int = 1
    # What kind of word was not understood, if any: a `name` or a `word`.
    unknown: str | None = None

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
        tokens = tokenize(prompt.question)
        lattice = self._lattice(tokens, frozenset())
        routing = self._route(lattice, prompt)
        if not routing.execution and 0 < len(kept := _without_small_talk(lattice)) < len(tokens):
            tokens, note = kept, f'the question is taken to be only "{as_typed(kept)}"'
            routing = self._route(self._lattice(tokens, frozenset()), prompt).noting(note)
        if routing.execution or routing.unknown or not are_telling(prompt.keys):
            return routing
        # The keys say what kind of answer is wanted, so the words that only say that may be passed over.
        # Only a question that asks for one value, or for yes or no, can turn on a direction.
        may_move = list(prompt.keys) == ["value"] or wants_verdict(prompt.keys)
        weak = (
            _WEAK
            | {"Quantity:any", "Quantity:all"}
            | (set() if may_move else {"Direction", "Side", "Around"})
        )
        if prompt.keys.keys() >= set(DIRECTIONS):
            weak |= {"Quantity", "Number:4", "Near", "Or"}
        retried = self._route(self._lattice(tokens, weak), prompt)
        if not retried.execution:
            retried = self._from_cues(self._lattice(tokens, frozenset()), prompt)
        return retried.noting(*routing.caveats, "") if retried.execution else routing

    def _from_cues(self, lattice: Lattice, prompt: Prompt) -> Routing:
        frames = sorted(frames_from_cues(lattice, prompt.keys.keys()).items(), key=lambda parse: parse[1])
        note = "the question was understood from its words and its keys, and not from its grammar"
        return replace(self._gate(frames, prompt, lattice), confidence=TAU).noting(note, *lattice.notes)

    def _route(self, lattice: Lattice, prompt: Prompt) -> Routing:
        if lattice.unknown:
            return _not_understood(lattice.tokens, lattice.unknown)
        if any(len(sentence) > MAX_SENTENCE_WORDS for sentence in _sentences(lattice.tokens)):
            return Routing(reason=f"a sentence may have at most {MAX_SENTENCE_WORDS} words and signs")
        terminals, ends = lattice.edges()
        has_claims = (
            not are_telling(prompt.keys)
            or wants_verdict(prompt.keys)
            or any(edge.meaning == "other" for edge in terminals)
        )
        chart = grammar(has_claims).parse(terminals)
        parses: dict[Frame, float] = {}
        for end, more in ends.items():
            for (frame, _), cost in chart.get((0, end), {}).get(ROOT, {}).items():
                parses[frame] = min(
                    cost + more + _UNLIKE_A_STEP * _is_like_a_step(frame), parses.get(frame, inf)
                )
        if not parses:
            reached = max(
                (int(end) for (start, end), span in chart.items() if not start and ROOT in span), default=0
            )
            rest = as_typed(lattice.tokens[reached:] or lattice.tokens)
            return Routing(reason=f"I cannot fit {rest!r} into a question about the table")
        routing = self._gate(sorted(parses.items(), key=lambda parse: parse[1]), prompt, lattice)
        strain = max(0, routing.cost - lattice.least_cost()) / len(list(_sentences(lattice.tokens)))
        if routing.plan and exp(-strain / 2) < TAU:
            return Routing(reason="I cannot put its words together with any confidence")
        return replace(routing, confidence=exp(-strain / 2)).noting(*lattice.notes)

    def _lattice(self, tokens: Sequence[Token], weak: Set[str]) -> Lattice:
        return Lattice(tokens, self._labels, self._graph, list(legend_readings(tokens, self._legend)), weak)

    def _gate(self, parses: list[tuple[Frame, float]], prompt: Prompt, lattice: Lattice) -> Routing:
        candidates: list[Routing] = []
        problem, margin = None, inf
        for frame, cost in parses:
            if cost > (candidates[0].cost + DELTA if candidates else parses[0][1] + _FALLBACK):
                margin = cost - candidates[0].cost if candidates else margin
                break
            try:
                found = list(self._candidates(frame, cost, prompt))
                for candidate in found:
                    if candidate.plan and (word := lattice.left_out_of(candidate.plan, self._graph)):
                        raise Senseless(f"I cannot tell what {word!r} is for")
                candidates += found
            except Senseless as error:
                problem = problem or str(error)
        if not candidates:
            return Routing(reason=problem)
        # Of parses that cost the same, one that the table can answer is the one that was meant.
        best = min(candidates, key=lambda candidate: (round(candidate.cost, 2), not candidate.execution))
        for rival in candidates:
            if (
                best.plan
                and best.execution
                and rival.plan
                and rival.execution
                and not _agree(rival.execution, best.execution)
            ):
                one, other = describe_plan(best.plan), describe_plan(rival.plan)
                return Routing(reason=f'it can mean two things: "{one}" or "{other}"')
        return replace(best, margin=margin)

    def _candidates(self, frame: Frame, cost: float, prompt: Prompt) -> Iterator[Routing]:
        terms = Terms(self._graph, frame.polarity, prompt.includes_anchor)
        try:
            made = plans(frame, terms, prompt.keys)
        except (Unanswerable, InputError) as error:
            yield Routing(reason=str(error), cost=cost)
            return
        for plan in made:
            routing = Routing(plan, cost=cost).noting(*dict.fromkeys(terms.assumptions))
            try:
                execution = execute(plan, self._graph)
                is_one = not frame.plural and (frame.kind or frame.columns)
                if execution.answer == {"values": []} and (is_one or frame.kind in ("header", "label")):
                    raise Unanswerable("no cell fits")
                yield replace(routing, execution=execution)
            except Unanswerable as error:
                yield replace(routing, reason=str(error))


def _is_like_a_step(frame: Frame) -> bool:
    """`The value above 44.8` is its neighbour, where `the values above 44.8` are all that are larger."""
    is_one = not (frame.plural or frame.is_line or frame.pick or frame.is_computed or frame.quantity)
    is_nameless = frame.kind or frame.asked or not frame.columns
    return bool(is_one and is_nameless) and any(
        isinstance(t, Comparison) and t.is_spatial for t in frame.tests
    )


def _agree(first: Execution, second: Execution) -> bool:
    """Whether they give the same, or end on the same result or cells, whatever they would read of them."""
    one, other = first.trace[-1], second.trace[-1]
    if one.result is not None or other.result is not None:
        return repr(one.result) == repr(other.result)
    return first.answer == second.answer or (
        one.cells == other.cells and ("up" in first.answer) == ("up" in second.answer)
    )


def _not_understood(tokens: Sequence[Token], unknown: list[int]) -> Routing:
    start, end = unknown[0], unknown[0] + 1
    while tokens[start].joined:
        start -= 1
    while end < len(tokens) and (tokens[end].joined or end in unknown):
        end += 1
    word = as_typed(tokens[start:end])
    if tokens[start].is_written_as_name or not is_english(tokens[start].text):
        return Routing(reason=f"the table has no row or column called {word!r}", unknown="name")
    return Routing(reason=f"I do not understand {word!r} here", unknown="word")


def _sentences(tokens: Sequence[Token]) -> Iterator[range]:
    start = 0
    for end, token in enumerate(tokens, 1):
        if (token.text in ".?!\n" and not token.quoted) or end == len(tokens):
            yield range(start, end)
            start = end


def _without_small_talk(lattice: Lattice) -> list[Token]:
    """Without the statements that only set the scene, and name nothing of the table."""
    tokens = lattice.tokens
    kept: list[Token] = []
    firm = {r.start for r in lattice.readings if not r.cost and _OF_THE_TABLE & dict(r.terminals).keys()}
    for span in _sentences(tokens):
        is_idle = (
            tokens[span[-1]].text != "?" and tokens[span[0]].text in _SMALL_TALK and firm.isdisjoint(span)
        )
        if not is_idle:
            kept += tokens[span.start : span.stop]
    return kept
