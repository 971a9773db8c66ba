"""Runs set against each other on the same questions: paired differences, and perception against reasoning."""

from collections.abc import Sequence
from itertools import combinations

from ..subtasks import FAMILIES
from .accuracy import HEADERS, family_label, names_in
from .counterfactual import CONTROL, PLACEMENTS, is_extremum, is_presence
from .exhibit import BLUE, GRAY, ORANGE, PINK, Column, Estimate, Exhibit, Line, heading
from .results import Case, Result, Test, difference, is_usable, share

CAUSE_LABELS = {"perception": "Perception", "reasoning": "Reasoning", "unclear": "No usable reply"}
STAGES = ("perception", "routing", "execution")
# With more runs on one dataset, each is compared with the first only.
_MAX_RUNS_FOR_ALL_PAIRS = 5


def paired(first: Result, second: Result) -> list[tuple[Case, Case]]:
    """The questions that both answered. Runs on the same data answer prefixes of it."""
    return list(zip(first.cases, second.cases, strict=False))


def text_partner(result: Result, results: Sequence[Result]) -> Result | None:
    """The same model's run on the same data as text: of several, the one whose settings are most alike."""
    info = result.run.info
    partners = [
        other
        for other in results
        if (result.condition, other.condition) == ("image", "text")
        and (other.run.info["model"], other.fingerprint) == (info["model"], result.fingerprint)
    ]

    def likeness(other: Result) -> tuple[int, int]:
        same = sum(info["settings"].get(name) == value for name, value in other.run.info["settings"].items())
        return same, len(other.cases)

    return max(partners, key=likeness, default=None)


def causes(result: Result, text: Result) -> dict[str, str]:
    """By id, why each question that failed from the image did so, judged by the reply to the text."""
    found = {}
    for seen, read in paired(result, text):
        if seen.verdict.correct:
            continue
        if not (is_usable(seen) and is_usable(read)):
            found[seen.row["id"]] = "unclear"
        else:
            found[seen.row["id"]] = "perception" if read.verdict.correct else "reasoning"
    return found


def cause_shares(result: Result, text: Result, **facets: str) -> dict[str, Estimate | None]:
    found = causes(result, text)
    failed = [case for case in result.where(**facets) if case.row["id"] in found]

    def share_of(cause: str) -> Estimate | None:
        return share(failed, lambda case: found[case.row["id"]] == cause, result.link(cause=cause, **facets))

    return {cause: share_of(cause) for cause in CAUSE_LABELS}


def perception_or_reasoning(result: Result, text: Result) -> Exhibit:
    parts = {"All failures": cause_shares(result, text)} | {
        family_label(family): cause_shares(result, text, family=family)
        for family in names_in([result], "family", FAMILIES)
    }
    return Exhibit(
        f"perception-{result.number + 1}",
        "stack",
        f"{result.name} on {result.subset}: image against text",
        f"Share (%) of its failures, among the {len(paired(result, text)):,} questions that {text.name} also "
        "answered. Perception: right once the table and its markup are given as text. Reasoning: wrong "
        "then too. No usable reply: a format error in either run. A lucky guess counts as perception.",
        ("Questions",),
        [Column(label) for label in CAUSE_LABELS.values()],
        [Line((label,), list(found.values())) for label, found in parts.items() if any(found.values())],
        (BLUE, ORANGE, GRAY),
    )


def stage_shares(result: Result) -> dict[str, Estimate]:
    """The pipeline's own attribution, which its run has stored."""
    scores, failed = result.run.scores, len(result.failures)
    keys = {stage: f"attribution/{stage}" for stage in STAGES}
    return {
        stage: Estimate(scores[key], None, failed) for stage, key in keys.items() if failed and key in scores
    }


def pipeline_stages(results: Sequence[Result]) -> Exhibit:
    return Exhibit(
        "pipeline-stages",
        "stack",
        "The pipeline's failures by stage",
        "Share (%) of its failures. Perception: the gold docgraph mends the answer. Routing: it takes the "
        "gold plan as well. Execution: even both do not.",
        HEADERS,
        [Column(heading(stage)) for stage in STAGES],
        [
            Line(r.labels, [found.get(stage) for stage in STAGES])
            for r in results
            if (found := stage_shares(r))
        ],
        (BLUE, ORANGE, PINK),
    )


def differences(results: Sequence[Result]) -> list[Exhibit]:
    """An exhibit for each dataset that several runs answered."""
    by_data: dict[str, list[Result]] = {}
    for result in results:
        by_data.setdefault(result.fingerprint, []).append(result)
    return [_differences(same, number) for number, same in enumerate(by_data.values(), 1) if len(same) > 1]


def _differences(results: Sequence[Result], number: int) -> Exhibit:
    parts = _counterfactual_parts() if results[0].is_counterfactual else _family_parts(results)
    few = len(results) <= _MAX_RUNS_FOR_ALL_PAIRS
    lines = []
    for base, other in combinations(results, 2) if few else ((results[0], other) for other in results[1:]):
        pairs = paired(other, base)
        cells = [difference([pair for pair in pairs if test(pair[0])]) for test in parts.values()]
        asked = f"{'first' if base.is_limited or other.is_limited else 'all'} {len(pairs):,} questions"
        gaps = ", some unanswered" if base.missing or other.missing else ""
        lines.append(Line((f"{other.name} minus {base.name}", asked + gaps), cells))
    return Exhibit(
        f"differences-{number}",
        "differences",
        f"Paired differences on {results[0].data}",
        "Points of exact match on the questions that both runs answered, with 95% intervals clustered by "
        "table. Bold: the interval excludes zero. No correction is made for the number of comparisons.",
        ("Runs", "Paired on"),
        list(parts),
        lines,
    )


def _family_parts(results: Sequence[Result]) -> dict[Column, Test]:
    def is_in(family: str) -> Test:
        return lambda case: case.family == family

    families = names_in(results, "family", FAMILIES)
    return {Column(family_label(name)): is_in(name) for name in families} | {Column("All"): lambda case: True}


def _counterfactual_parts() -> dict[Column, Test]:
    return {
        **{
            Column(name, "Extremum reasoning"): is_extremum(variants) for name, variants in PLACEMENTS.items()
        },
        Column("Markup there", "Presence"): is_presence(True),
        Column("Markup absent", "Presence"): is_presence(False),
        Column(heading(CONTROL), "Control"): lambda case: case.subtask == CONTROL,
    }
