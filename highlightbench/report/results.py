"""Runs with a verdict for each question. Every verdict and interval is the scorer's."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

from ..dials import DIALS
from ..errors import InputError
from ..run.backend import Answer
from ..run.folder import Run
from ..run.questions import Row
from ..run.selection import FILTER_COLUMNS
from ..scoring import FORMAT_ERRORS, RUNGS, VARIANTS, Probe, Verdict, judge, probe
from ..scoring.intervals import (
    Cluster,
    clusters_of,
    contrast_interval,
    difference_interval,
    mean,
    rate_interval,
)
from ..scoring.probes import PROBED_SUBTASK, marked_in
from ..scoring.reach import dial_and_level
from ..scoring.replies import MISSING
from .exhibit import Estimate, Link
from .names import data_name, last_part, run_names

FACETS = FILTER_COLUMNS


class Case(NamedTuple):
    """One row and its reply in the run numbered `run`. A facet that the data lacks is the empty string."""

    run: int
    row: Row
    answer: Answer
    verdict: Verdict
    probe: Probe | None
    family: str
    subtask: str
    markup: str
    variant: str


CaseTest = Callable[[Case], bool]


def is_correct(case: Case) -> bool:
    return case.verdict.correct


def is_usable(case: Case) -> bool:
    return case.verdict.reason not in FORMAT_ERRORS


def failed(cases: Iterable[Case]) -> list[Case]:
    return [case for case in cases if not case.verdict.correct]


@dataclass(frozen=True, eq=False)
class JudgedRun:
    """A judged run. `number` is its place in the report, and `name` tells it from others on the same data."""

    number: int
    name: str
    run: Run
    all_cases: list[Case]

    @cached_property
    def cases(self) -> list[Case]:
        """What the run is scored by. The lower rungs of a diagnostic run only explain its `image` rung."""
        top = [case for case in self.all_cases if case.variant == RUNGS[0]] if self.is_diagnostic else []
        return top or self.all_cases

    @property
    def model(self) -> str:
        return "the pipeline" if self.is_pipeline else last_part(self.run.info["model"])

    @property
    def data(self) -> str:
        return data_name(self.run)

    @property
    def fingerprint(self) -> str:
        return self.run.info["data"]["fingerprint"]

    @property
    def condition(self) -> str:
        return self.run.info["condition"]

    @property
    def is_pipeline(self) -> bool:
        return self.run.info["backend"] == "pipeline"

    @cached_property
    def missing(self) -> int:
        return sum(case.answer.finish_reason == MISSING for case in self.all_cases)

    @property
    def selection(self) -> str:
        return self.run.selection_of(len(self.cases))

    @cached_property
    def subset(self) -> str:
        """The data, and whatever makes this run less than all of it."""
        parts = [
            self.data,
            self.selection if self.run.is_limited else "",
            f"{RUNGS[0]} rung" if len(self.cases) < len(self.all_cases) else "",
            f"{self.missing:,} unanswered" if self.missing else "",
        ]
        return ", ".join(filter(None, parts))

    @property
    def labels(self) -> tuple[str, str]:
        return self.name, self.subset

    @cached_property
    def is_counterfactual(self) -> bool:
        return all(case.variant in VARIANTS and case.subtask for case in self.all_cases)

    @cached_property
    def is_diagnostic(self) -> bool:
        return all(case.variant in RUNGS and case.row.get("plan") for case in self.all_cases)

    @cached_property
    def is_ladder(self) -> bool:
        return all((rung := dial_and_level(case.variant)) and rung[0] in DIALS for case in self.all_cases)

    @cached_property
    def failures(self) -> list[Case]:
        return failed(self.cases)

    def link(self, **filters: str) -> dict[str, str]:
        return {"run": str(self.number), **filters}

    def where(self, **facets: str) -> list[Case]:
        cases = self.cases
        for facet, name in facets.items():
            cases = [case for case in cases if getattr(case, facet) == name]
        return cases

    def accuracy(self, **facets: str) -> Estimate | None:
        return share(self.where(**facets), is_correct, self.link(**facets))


def share(cases: Sequence[Case], test: CaseTest, link: Link | None = None) -> Estimate | None:
    if not cases:
        return None
    clusters = _clusters(cases, map(test, cases))
    return Estimate(mean(clusters), len(cases), partial(rate_interval, clusters), link or {})


def difference(pairs: Sequence[tuple[Case, Case]]) -> Estimate | None:
    """The accuracy of each pair's first case less that of its second."""
    if not pairs:
        return None
    clusters = _clusters([a for a, _ in pairs], (a.verdict.correct - b.verdict.correct for a, b in pairs))
    return Estimate(mean(clusters), len(pairs), partial(difference_interval, clusters))


def shortfall(cases: Sequence[Case], others: Sequence[Case], test: CaseTest = is_correct) -> Estimate | None:
    """How much less often `cases` pass the test than other questions do."""
    if not (cases and others):
        return None
    lower, higher = (_clusters(side, map(test, side)) for side in (cases, others))
    return Estimate(mean(higher) - mean(lower), len(cases), partial(contrast_interval, higher, lower))


def paired(first: JudgedRun, second: JudgedRun) -> list[tuple[Case, Case]]:
    """The questions that both answered."""
    by_id = {case.row["id"]: case for case in second.cases}
    return [(case, by_id[case.row["id"]]) for case in first.cases if case.row["id"] in by_id]


def judge_runs(runs: Sequence[Run], rows: Sequence[Sequence[Row]] | None = None) -> list[JudgedRun]:
    """`rows`, a list for each run, saves loading them again."""
    rows = rows or _load_rows(runs)
    return [
        JudgedRun(number, name, run, _cases(number, run, its_rows))
        for number, (run, its_rows, name) in enumerate(zip(runs, rows, run_names(runs), strict=True))
    ]


def judge_case(run: int, row: Row, answer: Answer) -> Case:
    verdict = judge(answer.reply, row["answer"])
    family, subtask, markup, variant = ("" if row.get(f) is None else str(row[f]) for f in FACETS)
    probed = None
    if variant in VARIANTS and subtask == PROBED_SUBTASK:
        probed = probe(verdict, row["answer"], marked_in(variant, row.get("marked_values")))
    return Case(run, row, answer, verdict, probed, family, subtask, markup, variant)


def _load_rows(runs: Sequence[Run]) -> list[list[Row]]:
    """Runs that answered the same rows share one copy."""
    keys = [(run.info["data"]["fingerprint"], *(answer.id for answer in run.answers)) for run in runs]
    loaded: dict[tuple[str, ...], list[Row]] = {}
    for key, run in zip(keys, runs, strict=True):
        if key not in loaded or not all(row["image"] for row in loaded[key]):
            loaded[key] = run.load_rows()
    return [loaded[key] for key in keys]


def _clusters(cases: Sequence[Case], outcomes: Iterable[int]) -> list[Cluster]:
    return clusters_of(outcomes, [case.row["table_id"] for case in cases])


def _cases(number: int, run: Run, rows: Sequence[Row]) -> list[Case]:
    answers = {answer.id: answer for answer in run.answers}
    if absent := [row["id"] for row in rows if row["id"] not in answers]:
        raise InputError(f"{run.path} is damaged: it has no answer to {absent[0]}")
    return [judge_case(number, row, answers[row["id"]]) for row in rows]
