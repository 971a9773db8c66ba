"""Scores against training steps, for runs of one model's checkpoints."""

import re
from collections import defaultdict
from collections.abc import Sequence

from ..scoring import FORMAT_ERRORS
from . import counterfactual
from .accuracy import markup_dependent, with_reason
from .diagnosis import diagnose
from .exhibit import LINE_COLORS, Column, Estimate, Exhibit, Line, heading
from .names import SHOWN_SETTINGS, changed_settings
from .results import JudgedRun

# As in the Trainer's "checkpoint-500", verl's "global_step_500", or a Hub revision "step500".
_STEP = re.compile(r"(.*(?<![a-z])(?:checkpoint|ckpt|step|iter)[-_=]?)(\d+)(.*)", re.IGNORECASE)


def series(results: Sequence[JudgedRun]) -> list[dict[int, JudgedRun]]:
    """By step, the runs whose models' names differ only in a step, and that were asked in the same way."""
    found: dict[tuple[str, ...], list[dict[int, JudgedRun]]] = defaultdict(list)
    for result in results:
        if named := _STEP.fullmatch(result.run.info["model"].rstrip("/\\")):
            others = found[named[1], named[3], result.fingerprint, result.subset, result.condition]
            step = int(named[2])
            alike = (runs for runs in others if step not in runs and _asked_alike(result, *runs.values()))
            if (runs := next(alike, None)) is None:
                others.append(runs := {})
            runs[step] = result
    return [dict(sorted(runs.items())) for group in found.values() for runs in group if len(runs) > 1]


def exhibits(results: Sequence[JudgedRun]) -> list[Exhibit]:
    found = []
    for number, runs in enumerate(series(results), 1):
        found.append(_curves(f"steps-{number}", "Scores", runs, [_scores(r) for r in runs.values()]))
        found.append(
            _curves(f"steps-{number}-causes", "Points lost", runs, [_causes(r) for r in runs.values()])
        )
    return found


def _asked_alike(result: JudgedRun, other: JudgedRun, *_: JudgedRun) -> bool:
    return set(changed_settings(result.run, other.run)).isdisjoint(SHOWN_SETTINGS)


def _scores(result: JudgedRun) -> dict[str, Estimate | None]:
    if result.is_counterfactual:
        scores = dict(counterfactual.headlines(result))
    else:
        scores = {"exact match": result.accuracy(), "markup-dependent": markup_dependent(result)}
    return scores | {"format errors": with_reason(result, *FORMAT_ERRORS)}


def _causes(result: JudgedRun) -> dict[str, Estimate | None]:
    return dict(diagnosis.estimates) if (diagnosis := diagnose(result, [])) else {}


def _curves(
    name: str, title: str, runs: dict[int, JudgedRun], scores: Sequence[dict[str, Estimate | None]]
) -> Exhibit:
    labels = [label for label, score in scores[0].items() if score]
    first, *_, last = runs.values()
    return Exhibit(
        name,
        "steps",
        f"{title} against training steps",
        f"In % of {first.subset}, from {first.name} to {last.name}, with intervals clustered by table.",
        ("Score",),
        [Column(str(step), "Step") for step in runs],
        [Line((heading(label),), [found.get(label) for found in scores]) for label in labels],
        LINE_COLORS[: len(labels)],
    )
