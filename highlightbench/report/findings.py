"""Claims about where a run fails, for data that cannot say why."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ..scoring.replies import MISSING
from ..subtasks import SUBTASKS
from .accuracy import asks, names_in
from .claims import NOTABLE_RATE, Finding
from .exhibit import interval_points, points, whole_percent, words
from .results import Case, JudgedRun, failed, is_usable, share, shortfall

_FORMAT_FAULTS = {
    "empty": "an empty reply",
    "no_json": "a reply with no JSON object",
    "truncated": "an unfinished reply",
    "wrong_keys": "JSON that lacks a key that was asked for",
}


def unusable(cases: Sequence[Case]) -> list[Case]:
    return [case for case in cases if not is_usable(case) and case.answer.finish_reason != MISSING]


def format_claim(result: JudgedRun) -> str:
    return "It declines to answer." if result.is_pipeline else "It gives replies that hold no usable answer."


def format_faults(result: JudgedRun, cases: Sequence[Case]) -> str:
    """Sentences, each after a space, on what is wrong with the unusable replies among these."""
    if not (cases := unusable(cases)):
        return ""
    if result.is_pipeline:
        return " Its traces say why it declines."
    [(reason, _)] = Counter(case.verdict.reason for case in cases).most_common(1)
    ends = Counter(case.answer.reply.finish_reason for case in cases)
    counts = {
        "The right value is in {:,}, bare or under another key.": sum(case.verdict.lenient for case in cases),
        "The token cap cut off {:,}.": ends["length"],
        "It refused {:,}.": ends["refusal"],
    }
    details = "".join(f" {sentence.format(count)}" for sentence, count in counts.items() if count)
    return f" The commonest fault is {_FORMAT_FAULTS[reason]}.{details}"


def bad_format(result: JudgedRun) -> Iterator[Finding]:
    answered = [case for case in result.cases if case.answer.finish_reason != MISSING]
    if rate := share(answered, lambda case: not is_usable(case)):
        yield Finding(
            result.number,
            "format",
            format_claim(result),
            f"That is {rate.count:,} of {rate.n:,} replies, "
            f"or {points(rate.value)}% ({interval_points(rate)})." + format_faults(result, answered),
            rate,
            rate.count / len(result.cases),
            unusable(answered),
            NOTABLE_RATE,
        )


def weak_places(result: JudgedRun) -> Iterator[Finding]:
    """Each subtask and markup against the other questions."""
    markups = [name for name in names_in([result], "markup") if name != "none"]
    for name in markups:
        named = "several markups at once" if name == "several" else name
        claim = f"It does worse on questions about {named}."
        yield from _weak(result, f"markup/{name}", claim, result.where(markup=name))
    if len(markups) > 1:
        marked = [case for case in result.cases if case.markup in markups]
        yield from _weak(result, "markup", "It does worse on questions that depend on markup.", marked)
    for name in names_in([result], "subtask", SUBTASKS):
        claim = f"It does worse at {words(name)}{f' ({asks(name)})' if asks(name) else ''}."
        yield from _weak(result, f"subtask/{name}", claim, result.where(subtask=name))


def _weak(result: JudgedRun, topic: str, claim: str, cases: Sequence[Case]) -> Iterator[Finding]:
    inside = {case.row["id"] for case in cases}
    if gap := shortfall(cases, [case for case in result.cases if case.row["id"] not in inside]):
        wrong, lost = failed(cases), gap.value * len(cases) / len(result.cases)
        right = 1 - len(wrong) / len(cases)
        evidence = (
            f"It gets {len(cases) - len(wrong):,} of {len(cases):,} right ({whole_percent(right)}%), against "
            f"{whole_percent(round(right + gap.value, 9))}% of the others. "
            f"The gap costs {points(lost)} points."
        )
        yield Finding(result.number, topic, claim, evidence, gap, lost, wrong)
