"""Runs with a verdict for each question. Every verdict and interval is the scorer's."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PureWindowsPath
from typing import NamedTuple

from ..errors import InputError
from ..run.backend import Answer
from ..run.folder import Run
from ..run.imported import MISSING
from ..run.questions import Row
from ..scoring import (
    FORMAT_ERRORS,
    VARIANTS,
    Probe,
    Verdict,
    clustered_interval,
    judge,
    paired_difference,
    probe,
)
from ..scoring.probes import PROBED_SUBTASK
from .exhibit import Estimate

FACETS = ("family", "subtask", "markup", "variant")


class Case(NamedTuple):
    """One question and its reply. A facet that the data lacks is the empty string."""

    row: Row
    answer: Answer
    verdict: Verdict
    probe: Probe | None
    family: str
    subtask: str
    markup: str
    variant: str


Test = Callable[[Case], bool]


def is_correct(case: Case) -> bool:
    return case.verdict.correct


def is_usable(case: Case) -> bool:
    return case.verdict.reason not in FORMAT_ERRORS


@dataclass(frozen=True, eq=False)
class Result:
    """A judged run. `number` is its place in the report, and `name` tells it from others on the same data."""

    number: int
    name: str
    run: Run
    cases: list[Case]

    @property
    def model(self) -> str:
        return "the pipeline" if self.is_pipeline else _last_part(self.run.info["model"])

    @property
    def data(self) -> str:
        return _data_name(self.run)

    @property
    def fingerprint(self) -> str:
        return self.run.info["data"]["fingerprint"]

    @property
    def condition(self) -> str:
        return self.run.info["condition"]

    @property
    def is_pipeline(self) -> bool:
        return self.run.info["backend"] == "pipeline"

    @property
    def is_limited(self) -> bool:
        return self.run.is_limited

    @cached_property
    def missing(self) -> int:
        return sum(case.answer.finish_reason == MISSING for case in self.cases)

    @cached_property
    def subset(self) -> str:
        """The data, and whatever makes this run less than all of it."""
        parts = [self.data, f"first {len(self.cases):,}" if self.is_limited else ""]
        return ", ".join(filter(None, [*parts, f"{self.missing:,} unanswered" if self.missing else ""]))

    @property
    def labels(self) -> tuple[str, str]:
        return self.name, self.subset

    @cached_property
    def is_counterfactual(self) -> bool:
        return all(case.variant in VARIANTS and case.subtask for case in self.cases)

    @cached_property
    def failures(self) -> list[Case]:
        return [case for case in self.cases if not case.verdict.correct]

    def link(self, **filters: str) -> dict[str, str]:
        return {"run": str(self.number), **filters}

    def where(self, **facets: str) -> list[Case]:
        cases = self.cases
        for facet, name in facets.items():
            cases = [case for case in cases if getattr(case, facet) == name]
        return cases

    def accuracy(self, **facets: str) -> Estimate | None:
        return share(self.where(**facets), is_correct, self.link(**facets))


def share(cases: Sequence[Case], test: Test, link: dict[str, str] | None = None) -> Estimate | None:
    if not cases:
        return None
    hits = [test(case) for case in cases]
    interval = clustered_interval(hits, [case.row["table_id"] for case in cases])
    return Estimate(sum(hits) / len(hits), interval, len(hits), link or {})


def difference(pairs: Sequence[tuple[Case, Case]]) -> Estimate | None:
    """The accuracy of each pair's first case less that of its second."""
    if not pairs:
        return None
    first, second = ([case.verdict.correct for case in side] for side in zip(*pairs, strict=True))
    value, low, high = paired_difference(first, second, [case.row["table_id"] for case, _ in pairs])
    return Estimate(value, (low, high), len(pairs))


def judge_runs(runs: Sequence[Run], rows: Sequence[Row] | None = None) -> list[Result]:
    """`rows` saves loading them again, where the caller has those of the only run."""
    loaded = {runs[0].info["data"]["fingerprint"]: rows} if rows else {}
    # Runs on the same data answer prefixes of it, so the longest one's rows serve them all.
    for run in sorted(runs, key=lambda run: -len(run.answers)):
        if run.info["data"]["fingerprint"] not in loaded:
            loaded[run.info["data"]["fingerprint"]] = run.load_rows()
    return [
        Result(number, name, run, _cases(run, loaded[run.info["data"]["fingerprint"]]))
        for number, (run, name) in enumerate(zip(runs, _names(runs), strict=True))
    ]


def _cases(run: Run, rows: Sequence[Row]) -> list[Case]:
    answers = {answer.id: answer for answer in run.answers}
    cases = []
    for row in rows[: len(answers)]:
        if row["id"] not in answers:
            raise InputError(f"{run.path} is damaged: it has no answer to {row['id']}")
        answer = answers[row["id"]]
        verdict = judge(answer.prediction, row["answer"])
        family, subtask, markup, variant = ("" if row.get(f) is None else str(row[f]) for f in FACETS)
        probed = None
        if variant in VARIANTS and subtask == PROBED_SUBTASK:
            probed = probe(verdict, row["answer"], [] if variant == "n" else row.get("marked_values") or [])
        cases.append(Case(row, answer, verdict, probed, family, subtask, markup, variant))
    return cases


def _last_part(name: str) -> str:
    """A page is passed around, so it names no folder of its maker's. This splits at either kind of slash."""
    return PureWindowsPath(name).name or name


def _data_name(run: Run) -> str:
    data = run.info["data"]
    return _last_part(data["config"]) + ("" if data["split"] == "test" else f" {data['split']}")


def _names(runs: Sequence[Run]) -> list[str]:
    names = [
        _last_part(run.info["model"])
        + ("" if run.info["condition"] == "image" else f" ({run.info['condition']})")
        for run in runs
    ]
    folders = [run.path.resolve().name for run in runs]
    for suffixes in (folders, range(1, len(runs) + 1)):
        keys = [(name, _data_name(run)) for name, run in zip(names, runs, strict=True)]
        counts = Counter(keys)
        names = [
            f"{name} [{suffix}]" if counts[key] > 1 else name
            for name, key, suffix in zip(names, keys, suffixes, strict=True)
        ]
    return names
