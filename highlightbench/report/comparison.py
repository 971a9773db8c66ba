"""Runs set against each other: a ranking, and paired differences on the same questions."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

from ..subtasks import FAMILIES
from . import counterfactual
from .accuracy import family_label, names_in
from .counterfactual import CONTROL, PLACEMENTS, is_extremum, is_presence
from .exhibit import Column, Estimate, Exhibit, Line, heading
from .names import SHOWN_SETTINGS, changed_settings
from .results import CaseTest, JudgedRun, difference, paired

# With more runs on one dataset, each is compared with the first, and with those one setting away.
_MAX_RUNS_FOR_ALL_PAIRS = 5


def ranking(results: Sequence[JudgedRun]) -> Exhibit:
    """A column for each set of questions, so that only comparable scores share one."""
    columns: dict[tuple[str, Column], dict[str, Estimate]] = defaultdict(dict)
    for result in results:
        scores = counterfactual.headlines(result) if result.is_counterfactual else {"": result.accuracy()}
        subset = result.subset.removesuffix(f", {result.missing:,} unanswered")
        for about, score in scores.items():
            if score:
                label = f"{subset}: maximum, {about}" if about else subset
                columns[result.fingerprint, Column(label)][result.name] = score
    ordered = sorted(columns.items(), key=lambda column: (-len(column[1]), ": maximum" in column[0][1].label))
    names = list(dict.fromkeys(name for _, scores in ordered for name in scores))
    names.sort(key=lambda name: [-scores[name].value if name in scores else 1 for _, scores in ordered])
    return Exhibit(
        "ranking",
        "table",
        "The models, ranked",
        "Exact match (%) with 95% intervals, in order of the first column. Whether two models really differ "
        "is tested under Differences.",
        ("Model",),
        [column for (_, column), _ in ordered],
        [Line((name,), [scores.get(name) for _, scores in ordered]) for name in names if len(names) > 1],
    )


def differences(results: Sequence[JudgedRun]) -> list[Exhibit]:
    """For each dataset that several runs answered: the runs that are one setting apart, then other pairs."""
    by_data: dict[str, list[JudgedRun]] = defaultdict(list)
    for result in results:
        by_data[result.fingerprint].append(result)
    exhibits = []
    for number, same in enumerate(by_data.values(), 1):
        near = [pair for pair in combinations(same, 2) if _are_one_setting_apart(*pair)]
        few = len(same) <= _MAX_RUNS_FOR_ALL_PAIRS
        others = [pair for pair in combinations(same, 2) if pair not in near and (few or pair[0] is same[0])]
        exhibits += [
            _differences(f"settings-{number}", "The effect of one setting", same, near),
            _differences(f"differences-{number}", "Paired differences", same, others),
        ]
    return exhibits


def _are_one_setting_apart(first: JudgedRun, second: JudgedRun) -> bool:
    changed = changed_settings(first.run, second.run)
    is_same = all(first.run.info[name] == second.run.info[name] for name in ("model", "condition"))
    return is_same and len(changed) == 1 and changed[0] in SHOWN_SETTINGS


def _differences(
    name: str, title: str, results: Sequence[JudgedRun], runs: Sequence[tuple[JudgedRun, JudgedRun]]
) -> Exhibit:
    parts = _counterfactual_parts() if results[0].is_counterfactual else _family_parts(results)
    lines = []
    for base, other in runs:
        if pairs := paired(other, base):
            cells = [difference([pair for pair in pairs if test(pair[0])]) for test in parts.values()]
            asked = f"{'' if base.run.is_limited or other.run.is_limited else 'all '}{len(pairs):,} questions"
            gaps = ", some unanswered" if base.missing or other.missing else ""
            lines.append(Line((f"{other.name} minus {base.name}", asked + gaps), cells))
    return Exhibit(
        name,
        "differences",
        f"{title} on {results[0].data}",
        "Points of exact match on the questions that both runs answered, with 95% intervals clustered by "
        "table. Bold: it differs from zero after correction for all the comparisons in the report.",
        ("Runs", "Paired on"),
        list(parts),
        lines,
    )


def _family_parts(results: Sequence[JudgedRun]) -> dict[Column, CaseTest]:
    def is_in(family: str) -> CaseTest:
        return lambda case: case.family == family

    families = names_in(results, "family", FAMILIES)
    return {Column(family_label(name)): is_in(name) for name in families} | {Column("All"): lambda case: True}


def _counterfactual_parts() -> dict[Column, CaseTest]:
    return {
        **{
            Column(name, "Extremum reasoning"): is_extremum(variants) for name, variants in PLACEMENTS.items()
        },
        Column("Markup there", "Presence"): is_presence(True),
        Column("Markup absent", "Presence"): is_presence(False),
        Column(heading(CONTROL), "Control"): lambda case: case.subtask == CONTROL,
    }
