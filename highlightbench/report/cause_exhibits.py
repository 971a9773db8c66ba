"""A diagnosis as figures and tables."""

from collections.abc import Mapping
from dataclasses import replace

from ..scoring import RUNGS
from ..subtasks import FAMILIES
from .accuracy import HEADERS, family_label, names_in
from .diagnosis import RUNGS_EXPLAINED, Diagnosis
from .exhibit import Column, Estimate, Exhibit, Line, heading
from .results import is_correct, share

_INTERVALS = "Intervals are at 99% each, so that a run's causes hold together at 95%."


def exhibits(diagnosis: Diagnosis) -> list[Exhibit]:
    result, causes = diagnosis.result, diagnosis.causes
    stem = f"{'perception' if diagnosis.text else 'causes'}-{result.number + 1}"
    by_markup = {heading(name): diagnosis.lost_on(diagnosis.depending_on(name)) for name in diagnosis.markups}
    by_family = {
        family_label(name): diagnosis.lost_on(traced)
        for name in names_in([result], "family", FAMILIES)
        if (traced := [one for one in diagnosis.traced if one.cases[0].family == name])
    }
    first = causes["seeing"]
    return [
        Exhibit(
            stem,
            "losses",
            "Points lost to each cause",
            f"{result.name} on {len(diagnosis.traced):,} questions of {result.data}. {_method(diagnosis)}",
            ("Cause",),
            [Column("Points lost")],
            [
                Line((heading(cause.label),), [replace(found, link=result.link(cause=cause.label))])
                for cause, found in zip(causes.values(), diagnosis.estimates.values(), strict=True)
            ],
            [cause.color for cause in causes.values()],
        ),
        Exhibit(
            f"{stem}-markups",
            "losses",
            f"Points lost to {first.label}, by markup",
            f"{result.name}, among the questions that depend on each markup. A question on several counts "
            "under each. Intervals are at 99%.",
            ("Markup",),
            [Column("Points lost")],
            [Line((label,), [found["seeing"]]) for label, found in by_markup.items()],
            [first.color] * len(by_markup),
        ),
        *([] if diagnosis.text else [_rungs(diagnosis, f"{stem}-rungs")]),
        _split(diagnosis, f"{stem}-split", by_markup | by_family),
    ]


def _method(diagnosis: Diagnosis) -> str:
    if not diagnosis.text:
        return f"Each is a net, paired difference, so luck cancels and it can be below zero. {_INTERVALS}"
    return (
        "Perception is the net gain when the table and its markup are given as text, as in "
        f"{diagnosis.text.name}. It takes in seeing, lure and reading, which the diagnostic config tells "
        "apart. Reasoning is what is wrong from text too. Intervals are at 99%."
    )


def _rungs(diagnosis: Diagnosis, name: str) -> Exhibit:
    rungs = list(zip(*(one.cases for one in diagnosis.traced), strict=True))
    return Exhibit(
        name,
        "table",
        "Accuracy at each rung",
        "Exact match (%) on the same questions with more and more help, with 95% intervals.",
        HEADERS,
        [Column(rung, about=RUNGS_EXPLAINED[rung]) for rung in RUNGS[: len(rungs)]],
        [Line((diagnosis.result.name, diagnosis.result.data), [share(cases, is_correct) for cases in rungs])],
    )


def _split(diagnosis: Diagnosis, name: str, parts: Mapping[str, Mapping[str, Estimate]]) -> Exhibit:
    return Exhibit(
        name,
        "differences",
        "Each cause by markup and task family",
        f"Points that {diagnosis.result.name} loses among the questions of each line, with 99% intervals.",
        ("Questions", "Number"),
        [Column(heading(cause.label)) for cause in diagnosis.causes.values()],
        [
            Line((label, f"{found['seeing'].n:,} questions"), list(found.values()))
            for label, found in parts.items()
        ],
    )
