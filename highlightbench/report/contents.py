"""Chooses what a report holds, by what its runs and their data can support."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..run.folder import Run
from ..run.questions import Row
from . import (
    accuracy,
    cause_exhibits,
    cause_findings,
    checkpoints,
    comparison,
    counterfactual,
    findings,
    ladder,
    stages,
)
from .claims import Finding, confidence_for
from .diagnosis import Diagnosis, diagnose
from .exhibit import Estimate, Exhibit
from .results import JudgedRun, judge_runs

# The subtasks' table shows the others.
_MAX_SUBTASKS_NAMED = 3


class Summary(NamedTuple):
    """What the report leads with for one run. `cautions` say in what way it is less than a whole run."""

    result: JudgedRun
    diagnosis: Diagnosis | None
    # Those that passed the test, the costliest first.
    findings: list[Finding]

    @property
    def headlines(self) -> dict[str, Estimate]:
        result = self.result
        scores = (
            counterfactual.headlines(result)
            if result.is_counterfactual
            else {"exact match": result.accuracy()}
        )
        return {label: score for label, score in scores.items() if score}

    @property
    def reaches(self) -> list[ladder.Reach]:
        return ladder.reaches(self.result) if self.result.is_ladder else []

    @property
    def verdict(self) -> str:
        """What is said of a run with no findings."""
        cases, failures = self.result.cases, self.result.failures
        if self.findings or self.result.is_ladder:
            return ""
        if not failures:
            return f"No failures: all {len(cases):,} answers are right."
        unusable = len(findings.unusable(cases))
        return (
            f"It fails {len(failures):,} of {len(cases):,} questions"
            + (f", {unusable:,} of them with no usable answer" if unusable else "")
            + ". The failures are on too few tables, or too evenly spread, to establish a pattern."
        )

    @property
    def cautions(self) -> list[str]:
        result, cautions = self.result, []
        total = len(result.all_cases)
        if result.run.is_limited:
            rungs = f", in {total:,} rows" if len(result.cases) < total else ""
            cautions.append(f"Partial: this run has only {result.selection}{rungs}.")
        if result.missing:
            cautions.append(
                f"Incomplete: {result.missing:,} of {total:,} questions had no prediction and count as wrong."
            )
        stored = result.run.scores.get("exact_match")
        if stored != sum(case.verdict.correct for case in result.all_cases) / total:
            cautions.append(
                f"Scored again for this page: the run's scores.json has an exact match of {stored}, "
                "so its predictions or the scorer have changed."
            )
        if absent := sum(not case.row["image"] for case in result.all_cases):
            cautions.append(f"Its data has moved or changed, so {absent:,} questions lack their image here.")
        return cautions


class Panel(NamedTuple):
    """Exhibits that stand together, under the name of their run if they are about just one."""

    exhibits: list[Exhibit]
    title: str = ""


class Section(NamedTuple):
    title: str
    panels: list[Panel]
    introduction: str = ""


@dataclass(frozen=True)
class Report:
    """`claims` is the number that were tested, and `ranking` is there if there are several models."""

    summaries: list[Summary]
    sections: list[Section]
    ranking: Exhibit
    claims: int

    @property
    def results(self) -> list[JudgedRun]:
        return [summary.result for summary in self.summaries]

    @property
    def exhibits(self) -> list[Exhibit]:
        panels = [_panel([self.ranking]), *(panel for section in self.sections for panel in section.panels)]
        return [exhibit for panel in panels for exhibit in panel.exhibits]

    @property
    def advises_diagnosis(self) -> bool:
        """Whether a model fails, and nothing on the page says why."""
        fails = any(r.failures and r.condition == "image" and not r.is_pipeline for r in self.results)
        return fails and not any(summary.diagnosis for summary in self.summaries)


_DIAGNOSIS_EXPLAINED = (
    "Each question is asked again with more and more help, and a cause is what one step of help gains. "
    "Seeing: from being told which cells are marked. Lure: from then not drawing the marks. Reading: from "
    "also getting the table as text. Reasoning: what is still wrong. Format: replies with no usable answer."
)
_LADDER_EXPLAINED = (
    "One dial turns at a time, from level 1 to level 6. A curve is exact match (%), with 95% intervals. The "
    "reach is the level at which it falls through one half: it says how far a model gets, not why it stops. "
    "Choose a table to see it at full size."
)


def build_report(runs: Sequence[Run], rows: Sequence[Sequence[Row]] | None = None) -> Report:
    """`rows`, a list for each run, saves loading them again."""
    results = judge_runs(runs, rows)
    differences = comparison.differences(results)
    compared = sum(bool(cell) for exhibit in differences for line in exhibit.lines for cell in line.cells)
    summaries, claims = summarise(results, compared)
    differences = [replace(exhibit, tested_at=confidence_for(claims)) for exhibit in differences]
    # "No" is nearly always right in the counterfactual config, so it stays out of every total.
    plain = [result for result in results if not result.is_counterfactual]
    diagnoses = [summary.diagnosis for summary in summaries if summary.diagnosis]

    def causes(against_text: bool) -> list[Panel]:
        chosen = [found for found in diagnoses if bool(found.text) == against_text]
        return [
            _panel(cause_exhibits.exhibits(found), f"{found.result.name} on {found.result.data}")
            for found in chosen
        ]

    variants = [
        _panel(counterfactual.exhibits(r), f"{r.name} on {r.subset}") for r in results if r.is_counterfactual
    ]
    scores = [accuracy.by_family(plain), accuracy.by_markup(plain), accuracy.by_subtask(plain)]
    sections = [
        Section("Training", [_panel(checkpoints.exhibits(results))]),
        Section("Diagnosis", causes(against_text=False), _DIAGNOSIS_EXPLAINED),
        Section("Ladder", [_panel(ladder.exhibits([r for r in results if r.is_ladder]))], _LADDER_EXPLAINED),
        Section("Perception or reasoning", [*causes(against_text=True), _panel([stages.exhibit(results)])]),
        Section("Counterfactuals", variants, counterfactual.EXPLAINED),
        Section("Scores", [_panel(scores)]),
        Section("Differences", [_panel(differences)]),
        Section("Format errors", [_panel([accuracy.format_errors(results)])]),
    ]
    sections = [section for section in sections if any(panel.exhibits for panel in section.panels)]
    return Report(summaries, sections, comparison.ranking(results), claims)


def summarise(results: Sequence[JudgedRun], other_claims: int = 0) -> tuple[list[Summary], int]:
    """Each run's findings that pass the page's test, and the number of claims that the test allowed for."""
    diagnoses = [diagnose(result, results) for result in results]
    drafts = [list(_candidates(*pair)) for pair in zip(results, diagnoses, strict=True)]
    claims = sum(map(len, drafts)) + other_claims
    summaries = []
    for result, found, candidates in zip(results, diagnoses, drafts, strict=True):
        passed = [finding for finding in candidates if finding.passes(confidence_for(claims))]
        passed.sort(key=lambda finding: -finding.lost)
        spare = [finding.topic for finding in passed if finding.topic.startswith("subtask/")][
            _MAX_SUBTASKS_NAMED:
        ]
        summaries.append(
            Summary(result, found, [finding for finding in passed if finding.topic not in spare])
        )
    return summaries, claims


def _candidates(result: JudgedRun, found: Diagnosis | None) -> Iterator[Finding]:
    yield from cause_findings.findings(found) if found else findings.bad_format(result)
    if found and not found.text:
        return
    yield from stages.findings(result)
    if result.is_counterfactual:
        yield from counterfactual.findings(result)
    elif not result.is_ladder:  # There, a subtask's score follows the levels that it is asked at.
        yield from findings.weak_places(result)


def _panel(exhibits: Sequence[Exhibit], title: str = "") -> Panel:
    """Leaves out the exhibits that these runs give no number for."""
    return Panel(list(filter(None, exhibits)), title)
