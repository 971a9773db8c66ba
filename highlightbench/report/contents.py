"""Chooses what a report holds, by what its runs and their data can support."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..run.folder import Run
from ..run.questions import Row
from ..scoring import VARIANTS
from . import accuracy, comparison, counterfactual
from .exhibit import Estimate, Exhibit
from .findings import Finding, findings
from .results import Result, judge_runs


class Summary(NamedTuple):
    """What the report leads with for one run. `cautions` say in what way it is less than a whole run."""

    result: Result
    headlines: dict[str, Estimate]
    cautions: list[str]
    findings: list[Finding]
    lacks_text_run: bool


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
    summaries: list[Summary]
    sections: list[Section]

    @property
    def results(self) -> list[Result]:
        return [summary.result for summary in self.summaries]

    @property
    def exhibits(self) -> list[Exhibit]:
        return [
            exhibit for section in self.sections for panel in section.panels for exhibit in panel.exhibits
        ]


_VARIANTS_EXPLAINED = (
    f"Each table is drawn {len(VARIANTS)} times, with the same questions. Variant n has no markup. "
    "Hc, Uc and Bc highlight, underline or bold the target, which is a column's maximum. Hi, Ui and Bi "
    "do the same to a distractor in that column. Whiskers are 95% intervals."
)


def build_report(runs: Sequence[Run], rows: Sequence[Row] | None = None) -> Report:
    """`rows` saves loading them again, where the caller has those of the only run."""
    results = judge_runs(runs, rows)
    # "No" is nearly always right in the counterfactual config, so it stays out of every total.
    plain = [result for result in results if not result.is_counterfactual]
    controlled = [result for result in results if result.is_counterfactual]
    with_text = [(result, text) for result in plain if (text := comparison.text_partner(result, results))]
    causes = [comparison.perception_or_reasoning(*pair) for pair in with_text]
    variants = [_panel(counterfactual.exhibits(r), f"{r.name} on {r.subset}") for r in controlled]
    scores = [accuracy.by_family(plain), accuracy.by_subtask(plain), accuracy.by_markup(plain)]
    sections = [
        Section("Scores", [_panel(scores)]),
        Section("Perception or reasoning", [_panel([*causes, comparison.pipeline_stages(results)])]),
        Section("Counterfactuals", variants, _VARIANTS_EXPLAINED),
        Section("Differences", [_panel(comparison.differences(results))]),
        Section("Format errors", [_panel([accuracy.format_errors(results)])]),
    ]
    return Report(
        [
            Summary(r, _headlines(r), _cautions(r), findings(r, results), _lacks_text_run(r, results))
            for r in results
        ],
        [section for section in sections if any(panel.exhibits for panel in section.panels)],
    )


def _panel(exhibits: Sequence[Exhibit], title: str = "") -> Panel:
    """Leaves out the exhibits that these runs give no number for."""
    return Panel(list(filter(None, exhibits)), title)


def _lacks_text_run(result: Result, results: Sequence[Result]) -> bool:
    """Whether a run in the text condition could tell this one's perception from its reasoning."""
    is_model = result.condition == "image" and not result.is_pipeline
    has_text = not result.is_counterfactual and all(case.row.get("docgraph") for case in result.cases)
    return is_model and has_text and bool(result.failures) and not comparison.text_partner(result, results)


def _headlines(result: Result) -> dict[str, Estimate]:
    scores = {"exact match": result.accuracy()}
    if result.is_counterfactual:
        scores = {
            name.lower(): counterfactual.accuracy_on(result, counterfactual.is_extremum(v))
            for name, v in counterfactual.PLACEMENTS.items()
        }
    return {label: score for label, score in scores.items() if score}


def _cautions(result: Result) -> list[str]:
    cautions, total = [], len(result.cases)
    if result.is_limited:
        cautions.append(f"Partial: only the first {total:,} questions of the split were asked for.")
    if result.missing:
        cautions.append(
            f"Incomplete: {result.missing:,} of {total:,} questions had no prediction and count as wrong."
        )
    if (stored := result.run.scores.get("exact_match")) != (total - len(result.failures)) / total:
        cautions.append(
            f"Scored again for this page: the run's scores.json has an exact match of {stored}, "
            "so its predictions or the scorer have changed."
        )
    return cautions
