"""What a diagnosis could claim: each cause, and each markup under a cause."""

from collections import Counter
from collections.abc import Iterator, Sequence

from .claims import NOTABLE_RATE, Finding
from .diagnosis import RUNG_CAUSES, Cause, Diagnosis, TracedQuestion
from .exhibit import heading, interval_points, points
from .findings import format_claim, format_faults
from .results import Case, failed, is_correct, is_usable, shortfall


def findings(diagnosis: Diagnosis) -> Iterator[Finding]:
    for name in diagnosis.causes:
        yield _cause(diagnosis, name)
    if diagnosis.text:
        return
    for markup in diagnosis.markups:
        # A question on several markups could blame one for another's fault.
        if alone := [one for one in diagnosis.traced if one.question.markups == {markup}]:
            yield _markup_not_seen(diagnosis, markup, alone)
            rest = [one for one in diagnosis.traced if markup not in one.question.markups]
            yield from _markup_not_applied(diagnosis, markup, alone, rest)
            yield from _markup_not_answered(diagnosis, markup, alone, rest)


def hidden_faults(diagnosis: Diagnosis) -> str:
    """A question that is wrong with all the help cannot show what else went wrong in it."""
    reasoning = diagnosis.estimates.get("reasoning")
    if not reasoning or reasoning.value <= 0.5:
        return ""
    return "Most questions are wrong even with all the help, so a failure to see or read may be hidden."


def _failures_behind(traced: Sequence[TracedQuestion], cause: str) -> list[Case]:
    """The first failed reply of each question that counts towards a cause, or against it."""
    return [failed(one.cases)[0] for one in traced if one.share(cause)]


def _counts(traced: Sequence[TracedQuestion], name: str, cause: Cause) -> str:
    signs = Counter(one.share(name) > 0 for one in traced if one.share(name))
    against = f", and {signs[False]:,} went the other way" if signs[False] else ""
    return f"{signs[True]:,} of {len(traced):,} questions are {cause.mended}{against}."


def _cause(diagnosis: Diagnosis, name: str) -> Finding:
    cause, lost, traced = diagnosis.causes[name], diagnosis.estimates[name], diagnosis.traced
    evidence = f"{heading(cause.label)} costs {points(lost.value)} points ({interval_points(lost)}). "
    evidence += _counts(traced, name, cause)
    if name == "reasoning" and (caveat := hidden_faults(diagnosis)):
        evidence += f" {caveat}"
    if name == "format":
        evidence += format_faults(diagnosis.result, [c for one in traced for c in one.cases])
    floor = NOTABLE_RATE if name in ("reasoning", "format") else 0
    run = diagnosis.result.number
    claim = format_claim(diagnosis.result) if name == "format" else cause.claim
    return Finding(run, cause.label, claim, evidence, lost, lost.value, _failures_behind(traced, name), floor)


def _markup_not_seen(diagnosis: Diagnosis, markup: str, alone: Sequence[TracedQuestion]) -> Finding:
    lost = diagnosis.lost_on(alone)["seeing"]
    return Finding(
        diagnosis.result.number,
        f"seeing/{markup}",
        f"It fails to see {markup}.",
        f"Where only {markup} matters, seeing costs {points(lost.value)} points ({interval_points(lost)}). "
        + _counts(alone, "seeing", RUNG_CAUSES["seeing"]),
        lost,
        lost.value * len(alone) / len(diagnosis.traced),
        _failures_behind(alone, "seeing"),
    )


def _markup_not_applied(
    diagnosis: Diagnosis, markup: str, alone: Sequence[TracedQuestion], rest: Sequence[TracedQuestion]
) -> Iterator[Finding]:
    """A markup that it fails to apply, though it is told where the marks are."""
    if "reasoning" not in diagnosis.causes:
        return
    cases, others = ([one.cases[-1] for one in side if is_usable(one.cases[-1])] for side in (alone, rest))
    if gap := shortfall(cases, others):
        wrong = failed(cases)
        yield Finding(
            diagnosis.result.number,
            f"reasoning/{markup}",
            f"It reasons worse with {markup} than in other questions.",
            f"With all the help, {len(wrong):,} of {len(cases):,} usable replies are wrong where only "
            f"{markup} matters, and {len(failed(others)):,} of {len(others):,} where it does not.",
            gap,
            gap.value * len(cases) / len(diagnosis.traced),
            wrong,
        )


def _markup_not_answered(
    diagnosis: Diagnosis, markup: str, alone: Sequence[TracedQuestion], rest: Sequence[TracedQuestion]
) -> Iterator[Finding]:
    """A model that misses a markup may say so in words, or decline, and that counts as format."""
    cases, others = ([one.cases[0] for one in side] for side in (alone, rest))
    if gap := shortfall(cases, others, is_usable):
        spoiled = [one for one in alone if not is_usable(one.cases[0])]
        yield Finding(
            diagnosis.result.number,
            f"format/{markup}",
            f"It gives no usable answer more often where {markup} matters.",
            f"That is {len(spoiled):,} of {len(cases):,} replies, against "
            f"{sum(not is_usable(case) for case in others):,} of {len(others):,} others. Told where the "
            f"marks are, it gets {sum(is_correct(one.cases[1]) for one in spoiled):,} of them right.",
            gap,
            gap.value * len(cases) / len(diagnosis.traced),
            [one.cases[0] for one in spoiled],
        )
