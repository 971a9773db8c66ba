"""Accuracy by family, subtask and markup, and format errors by reason."""

from collections.abc import Iterable, Sequence

from ..scoring import FORMAT_ERRORS
from ..subtasks import FAMILIES, SUBTASKS
from ..table.markups import GRADES, MARKUPS
from .exhibit import Column, Estimate, Exhibit, Line, heading
from .results import JudgedRun, is_correct, share

REASON_LABELS = {
    "wrong": "Wrong answer",
    "empty": "Empty reply",
    "no_json": "No JSON",
    "truncated": "Unfinished",
    "wrong_keys": "Wrong keys",
}
HEADERS = ("Model", "Subset")
MAX_FACET_VALUES = 100
ALL_MARKUPS = (*MARKUPS, *GRADES)
_PAIRED_FAMILIES = {
    "aggregation_comparison": "aggregation and comparison",
    "consistency_missingness": "consistency and missingness",
}


def family_label(family: str) -> str:
    name = heading(_PAIRED_FAMILIES.get(family, family))
    return f"T{FAMILIES.index(family) + 1} {name}" if family in FAMILIES else name


def asks(subtask: str) -> str:
    """What a subtask asks for. A user's own has no such words."""
    return SUBTASKS[subtask].asks if subtask in SUBTASKS else ""


def names_in(results: Sequence[JudgedRun], facet: str, order: Iterable[str] = ()) -> list[str]:
    """The values that a facet takes: the benchmark's in its own order, then any that a user's set adds."""
    found = {getattr(case, facet) for result in results for case in result.cases} - {""}
    if len(found) > MAX_FACET_VALUES:  # The column holds something other than categories.
        return []
    return [name for name in dict.fromkeys([*order, *sorted(found)]) if name in found]


def by_family(results: Sequence[JudgedRun]) -> Exhibit:
    families = names_in(results, "family", FAMILIES)
    return Exhibit(
        "families",
        "table",
        "Accuracy by task family" if families else "Accuracy",
        "Exact match (%), with 95% intervals clustered by table.",
        HEADERS,
        [*(Column(family_label(family)) for family in families), Column("All")],
        [
            Line(r.labels, [*(r.accuracy(family=family) for family in families), r.accuracy()])
            for r in results
        ],
    )


def by_subtask(results: Sequence[JudgedRun]) -> Exhibit:
    codes = {name: f"T{FAMILIES.index(subtask.family) + 1}" for name, subtask in SUBTASKS.items()}
    subtasks = names_in(results, "subtask", sorted(codes, key=codes.__getitem__))
    return Exhibit(
        "subtasks",
        "heatmap",
        "Accuracy by subtask",
        "Exact match (%). Guessing gets about half of the yes-or-no questions right.",
        HEADERS,
        [Column(heading(name), codes.get(name, ""), asks(name)) for name in subtasks],
        [Line(r.labels, [r.accuracy(subtask=name) for name in subtasks]) for r in results],
    )


def markup_dependent(result: JudgedRun) -> Estimate | None:
    return share([case for case in result.cases if case.markup not in ("", "none")], is_correct)


def by_markup(results: Sequence[JudgedRun]) -> Exhibit:
    markups = [name for name in names_in(results, "markup", (*ALL_MARKUPS, "several")) if name != "none"]
    return Exhibit(
        "markups",
        "table",
        "Accuracy by markup",
        "Exact match (%) by the markup that the answer depends on. Columns differ in their subtasks.",
        HEADERS,
        [*(Column(heading(name)) for name in markups), Column("Any markup"), Column("No markup")],
        [
            Line(
                r.labels,
                [*(r.accuracy(markup=m) for m in markups), markup_dependent(r), r.accuracy(markup="none")],
            )
            for r in results
        ],
    )


def with_reason(result: JudgedRun, *reasons: str) -> Estimate:
    link = result.link(reason=reasons[0] if len(reasons) == 1 else "format")
    estimate = share(result.cases, lambda case: case.verdict.reason in reasons, link)
    assert estimate
    return estimate


def format_errors(results: Sequence[JudgedRun]) -> Exhibit:
    return Exhibit(
        "format-errors",
        "table",
        "Format errors by reason",
        "Replies with no usable answer, as a share of all replies (%). They count as wrong. "
        "An unfinished reply stops inside its JSON or its thinking.",
        HEADERS,
        [*(Column(REASON_LABELS[reason]) for reason in FORMAT_ERRORS), Column("All")],
        [
            Line(
                r.labels,
                [*(with_reason(r, reason) for reason in FORMAT_ERRORS), with_reason(r, *FORMAT_ERRORS)],
            )
            for r in results
        ],
    )
