"""The pipeline's own account of its failures, which its run has stored."""

from collections.abc import Iterator, Mapping, Sequence

from .accuracy import HEADERS
from .claims import NOTABLE_RATE, Finding
from .exhibit import BLUE, ORANGE, PINK, Column, Estimate, Exhibit, Line, heading, interval_points, points
from .results import JudgedRun, share

STAGES = {
    "perception": "reading the table",
    "routing": "understanding the question",
    "execution": "running the plan",
}


def stage_by_id(result: JudgedRun) -> Mapping[str, str]:
    """A run of format 1 stored only each stage's share, and has none of these."""
    return result.run.info.get("notes", {}).get("stages", {})


def findings(result: JudgedRun) -> Iterator[Finding]:
    if stages := stage_by_id(result):
        for stage, task in STAGES.items():
            cases = [case for case in result.failures if stages.get(case.row["id"]) == stage]
            ids = {case.row["id"] for case in cases}
            if rate := share(result.cases, lambda case: case.row["id"] in ids):  # noqa: B023
                evidence = f"Its {stage} stage costs {points(rate.value)} points ({interval_points(rate)})."
                claim = f"It fails at {task}."
                yield Finding(
                    result.number, f"stage/{stage}", claim, evidence, rate, rate.value, cases, NOTABLE_RATE
                )


def exhibit(results: Sequence[JudgedRun]) -> Exhibit:
    return Exhibit(
        "pipeline-stages",
        "stack",
        "The pipeline's failures by stage",
        "Share (%) of its failures. Perception: the gold docgraph mends the answer. Routing: it takes the "
        "gold plan as well. Execution: even both do not.",
        HEADERS,
        [Column(heading(stage)) for stage in STAGES],
        [Line(r.labels, _shares(r)) for r in results if r.failures and "attribution/routing" in r.run.scores],
        (BLUE, ORANGE, PINK),
    )


def _shares(result: JudgedRun) -> list[Estimate]:
    failures = len(result.failures)
    if not (stages := stage_by_id(result)):
        return [Estimate(result.run.scores[f"attribution/{stage}"], failures) for stage in STAGES]
    found = [stages.get(case.row["id"]) for case in result.failures]
    return [
        Estimate(found.count(stage) / failures, failures, link=result.link(stage=stage)) for stage in STAGES
    ]
