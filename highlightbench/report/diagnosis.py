"""Why a run fails: from the rungs of the `diagnostic` config, or more coarsely from a run given text."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

from ..scoring import CAUSES, RUNGS
from ..scoring.causes import (
    CONFIDENCE,
    QuestionOutcomes,
    RungReply,
    cause_interval,
    join_rungs,
    losses,
    markups_of,
    outcome,
    own_share,
)
from ..scoring.intervals import mean
from .accuracy import ALL_MARKUPS
from .exhibit import (
    BLUE,
    GRAY,
    GREEN,
    ORANGE,
    PINK,
    Estimate,
)
from .names import changed_settings
from .results import Case, JudgedRun, paired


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
# A text run removes seeing, lure and reading in one step. That step is stored under `seeing`.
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


class TracedQuestion(NamedTuple):
    """A question and its reply at each rung."""

    question: QuestionOutcomes
    cases: tuple[Case, ...]

    def share(self, cause: str) -> float:
        return own_share(self.question.outcomes)[CAUSES.index(cause)]


@dataclass(frozen=True)
class Diagnosis:
    """`text` is the run that stands for the lower rungs, where the data has none."""

    result: JudgedRun
    traced: Sequence[TracedQuestion]
    text: JudgedRun | None = None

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

    def lost_on(self, traced: Sequence[TracedQuestion]) -> dict[str, Estimate]:
        found = losses([one.question for one in traced])
        return {
            name: Estimate(
                mean(found[name]), len(traced), partial(cause_interval, name, found[name]), {}, CONFIDENCE
            )
            for name in self.causes
        }

    def depending_on(self, markup: str) -> list[TracedQuestion]:
        return [one for one in self.traced if markup in one.question.markups]


def diagnose(result: JudgedRun, results: Sequence[JudgedRun]) -> Diagnosis | None:
    if result.condition != "image" or result.is_counterfactual:
        return None
    if result.is_diagnostic and (traced := _by_rung(result)):
        return Diagnosis(result, traced)
    if text := _text_partner(result, results):
        return Diagnosis(result, [_against_text(*pair) for pair in paired(result, text)], text)
    return None


def _by_rung(result: JudgedRun) -> list[TracedQuestion]:
    replies = Counter[RungReply]()
    cases: dict[tuple[str, str], dict[str, Case]] = defaultdict(dict)
    for case in result.all_cases:
        key = case.row["table_id"], str(case.row["plan"])
        replies[RungReply(*key, case.markup, case.variant, case.verdict.reason)] += 1
        cases[key][case.variant] = case
    return [
        TracedQuestion(q, tuple(cases[q.table, q.plan][rung] for rung in RUNGS[: len(q.outcomes)]))
        for q in join_rungs(replies)
    ]


def _text_partner(result: JudgedRun, results: Sequence[JudgedRun]) -> JudgedRun | None:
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


def _against_text(seen: Case, read: Case) -> TracedQuestion:
    markups = markups_of(seen.markup, str(seen.row.get("plan") or "null"))
    outcomes = outcome(seen.verdict.reason) + outcome(read.verdict.reason) * (len(RUNGS) - 1)
    return TracedQuestion(
        QuestionOutcomes(seen.row["table_id"], seen.row["id"], markups, outcomes), (seen, read)
    )
