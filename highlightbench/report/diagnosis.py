"""Why a run fails: from the rungs of the `diagnostic` config, or more coarsely from a run given text."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

from ..scoring import CAUSES, RUNGS
from ..scoring.causes import (
    CONFIDENCE,
    Question,
    Reply,
    cause_interval,
    join_rungs,
    losses,
    markups_of,
    outcome,
    own_share,
)
from ..scoring.intervals import mean
from ..subtasks import FAMILIES
from .accuracy import ALL_MARKUPS, HEADERS, family_label, names_in
from .claims import NOTABLE_RATE, Finding
from .exhibit import BLUE, GRAY, GREEN, ORANGE, PINK, Column, Estimate, Exhibit, Line, heading, points, span
from .findings import format_claim, format_faults
from .names import changed_settings
from .results import Case, Result, failed, is_correct, is_usable, paired, share, shortfall


class Cause(NamedTuple):
    """`mended` is what is true of the questions that count towards it."""

    label: str
    claim: str
    mended: str
    color: str


_FORMAT = Cause("format", "", "spoiled by an unusable reply", GRAY)
RUNG_CAUSES = {
    "seeing": Cause("seeing", "It fails to see markup.", "mended by saying where the marks are", BLUE),
    "lure": Cause("lure", "Markup lures it to wrong answers.", "mended by not drawing the marks", PINK),
    "reading": Cause("reading", "It misreads the table.", "mended by typing the table out", GREEN),
    "reasoning": Cause("reasoning", "It fails to reason.", "wrong even with all the help", ORANGE),
    "format": _FORMAT,
}
# Text takes away seeing, lure and reading in one step, which stands where the first of them would.
TEXT_CAUSES = {
    "seeing": Cause("perception", "It does worse from the image than from text.", "mended by text", BLUE),
    "reasoning": Cause("reasoning", "It fails to reason.", "wrong from text too", ORANGE),
    "format": _FORMAT,
}
RUNGS_EXPLAINED = {
    "image": "the marked table and the question",
    "told": "the same image, and the question says which cells are marked",
    "clean": "told, with the table drawn without markup",
    "typed": "clean, with the table also given as text",
}
_INTERVALS = "Intervals are at 99% each, so that a run's causes hold together at 95%."


class Traced(NamedTuple):
    """A question and its reply at each rung."""

    question: Question
    cases: tuple[Case, ...]

    def share(self, cause: str) -> float:
        return own_share(self.question.outcomes)[CAUSES.index(cause)]


@dataclass(frozen=True)
class Diagnosis:
    """`text` is the run that stands for the lower rungs, where the data has none."""

    result: Result
    traced: Sequence[Traced]
    text: Result | None = None

    @cached_property
    def causes(self) -> dict[str, Cause]:
        """Those that its rungs can show."""
        known = losses([self.traced[0].question])
        return {name: c for name, c in (TEXT_CAUSES if self.text else RUNG_CAUSES).items() if name in known}

    @cached_property
    def estimates(self) -> dict[str, Estimate]:
        return self.lost_on(self.traced)

    @cached_property
    def markups(self) -> list[str]:
        found = {markup for one in self.traced for markup in one.question.markups}
        return [name for name in dict.fromkeys([*ALL_MARKUPS, *sorted(found)]) if name in found]

    def lost_on(self, traced: Sequence[Traced]) -> dict[str, Estimate]:
        found = losses([one.question for one in traced])
        return {
            name: Estimate(
                mean(found[name]), len(traced), partial(cause_interval, name, found[name]), {}, CONFIDENCE
            )
            for name in self.causes
        }

    def depending_on(self, markup: str) -> list[Traced]:
        return [one for one in self.traced if markup in one.question.markups]


def diagnose(result: Result, results: Sequence[Result]) -> Diagnosis | None:
    if result.condition != "image" or result.is_counterfactual:
        return None
    if result.is_diagnostic and (traced := _by_rung(result)):
        return Diagnosis(result, traced)
    if text := _text_partner(result, results):
        return Diagnosis(result, [_against_text(*pair) for pair in paired(result, text)], text)
    return None


def findings(diagnosis: Diagnosis) -> Iterator[Finding]:
    for name in diagnosis.causes:
        yield _cause(diagnosis, name)
    if diagnosis.text:
        return
    for markup in diagnosis.markups:
        # A question on several markups could blame one for another's fault.
        if alone := [one for one in diagnosis.traced if one.question.markups == {markup}]:
            yield _unseen(diagnosis, markup, alone)
            rest = [one for one in diagnosis.traced if markup not in one.question.markups]
            yield from _unused(diagnosis, markup, alone, rest)
            yield from _unanswered(diagnosis, markup, alone, rest)


def exhibits(diagnosis: Diagnosis) -> list[Exhibit]:
    result, causes = diagnosis.result, diagnosis.causes
    stem = f"{'perception' if diagnosis.text else 'causes'}-{result.number + 1}"
    by_markup = {heading(name): diagnosis.lost_on(diagnosis.depending_on(name)) for name in diagnosis.markups}
    by_family = {
        family_label(name): diagnosis.lost_on(traced)
        for name in names_in([result], "family", FAMILIES)
        if (traced := [one for one in diagnosis.traced if one.cases[0].family == name])
    }
    first = causes["seeing"]
    return [
        Exhibit(
            stem,
            "losses",
            "Points lost to each cause",
            f"{result.name} on {len(diagnosis.traced):,} questions of {result.data}. {_method(diagnosis)}",
            ("Cause",),
            [Column("Points lost")],
            [
                Line((heading(cause.label),), [replace(found, link=result.link(cause=cause.label))])
                for cause, found in zip(causes.values(), diagnosis.estimates.values(), strict=True)
            ],
            [cause.color for cause in causes.values()],
        ),
        Exhibit(
            f"{stem}-markups",
            "losses",
            f"Points lost to {first.label}, by markup",
            f"{result.name}, among the questions that depend on each markup. A question on several counts "
            "under each. Intervals are at 99%.",
            ("Markup",),
            [Column("Points lost")],
            [Line((label,), [found["seeing"]]) for label, found in by_markup.items()],
            [first.color] * len(by_markup),
        ),
        *([] if diagnosis.text else [_rungs(diagnosis, f"{stem}-rungs")]),
        _split(diagnosis, f"{stem}-split", by_markup | by_family),
    ]


def _by_rung(result: Result) -> list[Traced]:
    replies = Counter[Reply]()
    cases: dict[tuple[str, str], dict[str, Case]] = defaultdict(dict)
    for case in result.all_cases:
        key = case.row["table_id"], str(case.row["plan"])
        replies[Reply(*key, case.markup, case.variant, case.verdict.reason)] += 1
        cases[key][case.variant] = case
    return [
        Traced(q, tuple(cases[q.table, q.plan][rung] for rung in RUNGS[: len(q.outcomes)]))
        for q in join_rungs(replies)
    ]


def _text_partner(result: Result, results: Sequence[Result]) -> Result | None:
    """The same model's run on the same data as text: of several, the one whose settings are most alike."""
    partners = [
        other
        for other in results
        if other.condition == "text"
        and (other.run.info["model"], other.fingerprint) == (result.run.info["model"], result.fingerprint)
        and paired(result, other)
    ]
    return min(
        partners,
        key=lambda other: (len(changed_settings(result.run, other.run)), -len(other.cases)),
        default=None,
    )


def _against_text(seen: Case, read: Case) -> Traced:
    markups = markups_of(seen.markup, str(seen.row.get("plan") or "null"))
    outcomes = outcome(seen.verdict.reason) + outcome(read.verdict.reason) * (len(RUNGS) - 1)
    return Traced(Question(seen.row["table_id"], seen.row["id"], markups, outcomes), (seen, read))


def _behind(traced: Sequence[Traced], cause: str) -> list[Case]:
    """The first failed reply of each question that counts towards a cause, or against it."""
    return [failed(one.cases)[0] for one in traced if one.share(cause)]


def _counts(traced: Sequence[Traced], name: str, cause: Cause) -> str:
    signs = Counter(one.share(name) > 0 for one in traced if one.share(name))
    against = f", and {signs[False]:,} went the other way" if signs[False] else ""
    return f"{signs[True]:,} of {len(traced):,} questions are {cause.mended}{against}."


def _cause(diagnosis: Diagnosis, name: str) -> Finding:
    cause, lost, traced = diagnosis.causes[name], diagnosis.estimates[name], diagnosis.traced
    evidence = f"{heading(cause.label)} costs {points(lost.value)} points ({span(lost)}). "
    evidence += _counts(traced, name, cause)
    if name == "format":
        evidence += format_faults(diagnosis.result, [c for one in traced for c in one.cases])
    floor = NOTABLE_RATE if name in ("reasoning", "format") else 0
    run = diagnosis.result.number
    claim = format_claim(diagnosis.result) if name == "format" else cause.claim
    return Finding(run, cause.label, claim, evidence, lost, lost.value, _behind(traced, name), floor)


def _unseen(diagnosis: Diagnosis, markup: str, alone: Sequence[Traced]) -> Finding:
    lost = diagnosis.lost_on(alone)["seeing"]
    return Finding(
        diagnosis.result.number,
        f"seeing/{markup}",
        f"It fails to see {markup}.",
        f"Where only {markup} matters, seeing costs {points(lost.value)} points ({span(lost)}). "
        + _counts(alone, "seeing", RUNG_CAUSES["seeing"]),
        lost,
        lost.value * len(alone) / len(diagnosis.traced),
        _behind(alone, "seeing"),
    )


def _unused(
    diagnosis: Diagnosis, markup: str, alone: Sequence[Traced], rest: Sequence[Traced]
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


def _unanswered(
    diagnosis: Diagnosis, markup: str, alone: Sequence[Traced], rest: Sequence[Traced]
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


def _method(diagnosis: Diagnosis) -> str:
    if not diagnosis.text:
        return f"Each is a net, paired difference, so luck cancels and it can be below zero. {_INTERVALS}"
    return (
        "Perception is the net gain when the table and its markup are given as text, as in "
        f"{diagnosis.text.name}. It takes in seeing, lure and reading, which the diagnostic config tells "
        "apart. Reasoning is what is wrong from text too. Intervals are at 99%."
    )


def _rungs(diagnosis: Diagnosis, name: str) -> Exhibit:
    rungs = list(zip(*(one.cases for one in diagnosis.traced), strict=True))
    return Exhibit(
        name,
        "table",
        "Accuracy at each rung",
        "Exact match (%) on the same questions with more and more help, with 95% intervals.",
        HEADERS,
        [Column(rung, about=RUNGS_EXPLAINED[rung]) for rung in RUNGS[: len(rungs)]],
        [Line((diagnosis.result.name, diagnosis.result.data), [share(cases, is_correct) for cases in rungs])],
    )


def _split(diagnosis: Diagnosis, name: str, parts: Mapping[str, Mapping[str, Estimate]]) -> Exhibit:
    return Exhibit(
        name,
        "differences",
        "Each cause by markup and task family",
        f"Points that {diagnosis.result.name} loses among the questions of each line, with 99% intervals.",
        ("Questions", "Number"),
        [Column(heading(cause.label)) for cause in diagnosis.causes.values()],
        [
            Line((label, f"{found['seeing'].n:,} questions"), list(found.values()))
            for label, found in parts.items()
        ],
    )
