"""Splits what a model loses on the `diagnostic` config into five causes. docs/diagnosis.md has the method."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from itertools import pairwise, product
from math import fsum, prod
from typing import Any, NamedTuple

from .intervals import Cluster, difference_interval, mean, rate_interval
from .verdict import FORMAT_ERRORS

RUNGS = ("image", "told", "clean", "typed")
CAUSES = ("seeing", "lure", "reading", "reasoning", "format")
# The five intervals are read together, so each is at 99% and all five hold at 95%.
CONFIDENCE = 1 - 0.05 / len(CAUSES)
RIGHT, WRONG, UNUSABLE = "R", "W", "U"

# The words of a plan that name markups. A test holds these to `Plan.markups`.
_PLAIN_MARKUPS = ("highlight", "underline", "bold", "color", "arrow")
_MARKUP_WORDS: dict[str, tuple[str, ...]] = {
    **{name: (name,) for name in (*_PLAIN_MARKUPS, "shade", "weight")},
    **dict.fromkeys(("best", "worst", "better", "worse"), ("arrow",)),
    "marked": _PLAIN_MARKUPS,
}


class RungReply(NamedTuple):
    """A judged reply at one rung. `table` and `plan` together name its question."""

    table: str | None
    plan: str | None
    markup: str | None
    rung: str
    reason: str


class QuestionOutcomes(NamedTuple):
    """A question's outcome at each rung, such as "WRRR".

    A question that was answered more than once stands once for each combination, with weights that add to 1.
    """

    table: str
    plan: str
    markups: frozenset[str]
    outcomes: str
    weight: float = 1


def outcome(reason: str) -> str:
    return RIGHT if reason == "correct" else UNUSABLE if reason in FORMAT_ERRORS else WRONG


@lru_cache(maxsize=4096)
def markups_of(markup: str | None, plan: str | None) -> frozenset[str]:
    """The markups that a row's question depends on."""
    if markup != "several":
        return frozenset() if markup in (None, "", "none") else frozenset([str(markup)])
    found: set[str] = set()

    def collect(step: dict[str, Any]) -> None:
        for argument in ("test", "order", "by"):
            if "op" in step and isinstance(word := step.get(argument), str):
                found.update(_MARKUP_WORDS.get(word, ()))

    try:
        json.loads(plan or "null", object_hook=collect)
    except (ValueError, RecursionError):
        raise ValueError(f"the plan of a diagnostic row must be JSON, not {plan!r:.80}") from None
    return frozenset(found)


def join_rungs(replies: Mapping[RungReply, int]) -> list[QuestionOutcomes]:
    """The questions that were answered at every rung, or at every rung down to the lowest that was asked.

    There are none if most questions lack a rung, as in a random sample of rows.
    """
    asked = {reply.rung for reply in replies}
    rungs = RUNGS[: next((i for i, rung in enumerate(RUNGS) if rung not in asked), len(RUNGS))]
    found: dict[tuple[str, str, str], dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for (table, plan, markup, rung, reason), count in replies.items():
        if table is not None and plan is not None:
            found[table, plan, markup or ""][rung][outcome(reason)] += count
    whole = sorted(key for key, by_rung in found.items() if all(rung in by_rung for rung in rungs))
    if len(rungs) < 2 or 2 * len(whole) < len(found):
        return []
    questions = []
    for table, plan, markup in whole:
        counts = [found[table, plan, markup][rung] for rung in rungs]
        for outcomes in product(*map(sorted, counts)):
            weight = prod(count[one] / count.total() for count, one in zip(counts, outcomes, strict=True))
            questions.append(
                QuestionOutcomes(table, plan, markups_of(markup, plan), "".join(outcomes), weight)
            )
    return questions


def losses(questions: Sequence[QuestionOutcomes]) -> dict[str, list[Cluster]]:
    """For each cause that these rungs can show, what each table loses and its number of questions."""
    weights: dict[str, float] = defaultdict(float)
    for question in questions:
        weights[question.outcomes] += question.weight
    shares = _shares(weights)
    by_table = defaultdict(list)
    for question in questions:
        by_table[question.table].append(question)
    rungs = len(questions[0].outcomes)
    return {
        cause: [
            (fsum(q.weight * shares[q.outcomes][index] for q in asked), round(fsum(q.weight for q in asked)))
            for asked in by_table.values()
        ]
        for index, cause in enumerate(CAUSES)
        if rungs == len(RUNGS) or index < rungs - 1 or cause == "format"
    }


def cause_interval(
    cause: str, clusters: Sequence[Cluster], confidence: float = CONFIDENCE
) -> tuple[float, float]:
    if cause in ("reasoning", "format") and 0 <= mean(clusters) <= 1:
        return rate_interval(clusters, confidence)
    return difference_interval(clusters, confidence)


def diagnosis_scores(replies: Mapping[RungReply, int]) -> dict[str, float]:
    """`rung/...` and `cause/...`. Where there are causes, the rungs are scored on the same questions."""
    questions = join_rungs(replies)
    right, asked = Counter[str](), Counter[str]()
    for reply, count in replies.items():
        right[reply.rung] += count * (reply.reason == "correct")
        asked[reply.rung] += count
    scores = {f"rung/{rung}": right[rung] / asked[rung] for rung in RUNGS if asked[rung]}
    if not questions:
        return scores
    total = round(fsum(question.weight for question in questions))
    for index, rung in enumerate(RUNGS[: len(questions[0].outcomes)]):
        scores[f"rung/{rung}"] = fsum(q.weight for q in questions if q.outcomes[index] == RIGHT) / total
    scores["n_diagnosed"] = total
    estimates = [(cause, cause, clusters) for cause, clusters in losses(questions).items()]
    for markup in sorted({markup for question in questions for markup in question.markups}):
        clusters = losses([question for question in questions if markup in question.markups])["seeing"]
        estimates.append((f"seeing/{markup}", "seeing", clusters))
    for name, cause, clusters in estimates:
        scores[f"cause/{name}"] = mean(clusters)
        scores[f"cause/{name}/ci_low"], scores[f"cause/{name}/ci_high"] = cause_interval(cause, clusters)
    return scores


def _shares(weights: Mapping[str, float]) -> dict[str, Sequence[float]]:
    """What a question adds to each cause, for each pattern of outcomes.

    "WURR" could be seeing or lure, since its unusable reply hides a step. It is split like the average of
    "WWRR" and "WRRR", the usable patterns that agree with it elsewhere. The deviations of those from their
    average are then scaled up, so that the intervals widen for what was imputed.
    """
    own = {outcomes: own_share(outcomes) for outcomes in weights}
    shares = dict(own)
    for gapped in sorted(
        outcomes for outcomes in weights if UNUSABLE in outcomes and outcomes[0] != UNUSABLE
    ):
        alike = [other for other in weights if UNUSABLE not in other and _agree(gapped, other)]
        known = fsum(weights[other] for other in alike)
        if 2 * known < weights[gapped]:  # Too few usable questions to estimate the split from.
            continue
        shares[gapped] = usual = [
            fsum(weights[other] * own[other][index] for other in alike) / known
            for index in range(len(CAUSES))
        ]
        for other in alike:
            shares[other] = [
                share + weights[gapped] / known * (its - average)
                for share, its, average in zip(shares[other], own[other], usual, strict=True)
            ]
    return shares


def _agree(gapped: Iterable[str], other: Iterable[str]) -> bool:
    return all(one in (UNUSABLE, two) for one, two in zip(gapped, other, strict=True))


@cache
def own_share(outcomes: str) -> Sequence[float]:
    """The gain of each step between usable replies, a wrong last rung, and the rest as format."""
    share = [0.0] * len(CAUSES)
    if outcomes[0] != UNUSABLE:
        for index, step in enumerate(pairwise(outcomes)):
            share[index] = 0 if UNUSABLE in step else (step[1] == RIGHT) - (step[0] == RIGHT)
        share[CAUSES.index("reasoning")] = outcomes[-1] == WRONG
    share[-1] = (outcomes[0] != RIGHT) - sum(share)
    return share
