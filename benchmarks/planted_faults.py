"""Checks the diagnosis on solvers whose faults are known, and prints the table of docs/diagnosis.md.

python -m benchmarks.planted_faults [--seeds 200] [--by-markup]
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from highlightbench.report.contents import Summary, summarise
from highlightbench.report.results import Case, JudgedRun, judge_case
from highlightbench.run.backend import Answer
from highlightbench.run.folder import Run
from highlightbench.run.questions import Row, load_questions
from highlightbench.scoring import CAUSES, score
from highlightbench.scoring.causes import markups_of

from .planted import Fault, Solver, costing

POINTS = 10


class Outcome(NamedTuple):
    """Shares of the seeds. `named` is that of the fault named least often, and None if none was planted."""

    truth: dict[str, float]
    covered: dict[str, float]
    named: float | None
    accused: float
    accusations: Counter[str]


@cache
def rows_of(config: str) -> list[Row]:
    return load_questions(config).rows


def solvers(diagnostic: Sequence[Row]) -> dict[str, Solver]:
    """Each fault costs `POINTS` if it can, but for those with a percentage in their name."""

    def fault(kind: str, markup: str = "") -> Fault:
        return costing(POINTS, Fault(kind, markup=markup), diagnostic)

    blind, misreads, follows = fault("blind", "underline"), fault("misreads"), fault("follows")
    ignores, garbles, noise = fault("ignores", "bold"), fault("garbles"), Fault("slips", 0.25)

    def amid(background: Fault, planted: Fault) -> tuple[Fault, ...]:
        """Stronger, so that it costs as much among the replies that the background spares."""
        return planted._replace(chance=min(1, planted.chance / (1 - background.chance))), background

    faults = {
        "No fault": (),
        "Blind to underline": (blind,),
        "Blind to highlight": (fault("blind", "highlight"),),
        "Misreads digits": (misreads,),
        "Follows the marker": (follows,),
        "Ignores bold, though it sees it": (ignores,),
        "Slips": (fault("slips"),),
        "Breaks the format": (garbles,),
        "Slips 25%": (noise,),
        "Blind to underline, and slips 25%": amid(noise, blind),
        "Blind to highlight, and slips 25%": amid(noise, fault("blind", "highlight")),
        "Misreads, and slips 25%": amid(noise, misreads),
        "Follows the marker, and slips 25%": amid(noise, follows),
        "Ignores bold, and slips 25%": amid(noise, ignores),
        "Blind to underline, and breaks the format 25%": amid(Fault("garbles", 0.25), blind),
        "Slips 25%, and breaks the format 25%": (noise, Fault("garbles", 0.25)),
        "Blind, misreads, follows and breaks the format": tuple(
            one._replace(chance=min(1, one.chance * 1.3)) for one in (blind, misreads, follows, garbles)
        ),
    }
    return {name: Solver(planted) for name, planted in faults.items()}


def pages(solver: Solver, runs: Sequence[tuple[str, str]], seeds: int) -> Iterator[list[Summary]]:
    """For each seed, the findings of a page with a run for each config and condition."""

    @cache
    def case(run: int, index: int, reply: str) -> Case:
        row = rows_of(runs[run][0])[index]
        return judge_case(run, row, Answer(row["id"], reply))

    for seed in range(seeds):
        results = []
        for number, (config, condition) in enumerate(runs):
            replies = solver.replies(rows_of(config), seed * len(runs) + number)
            info = {"backend": "scripted", "model": "solver", "condition": condition, "settings": {}}
            run = Run(Path(), info | {"data": {"fingerprint": config}}, [], {})
            results.append(
                JudgedRun(number, "solver", run, [case(number, *reply) for reply in enumerate(replies)])
            )
        yield summarise(results)[0]


def check(solver: Solver, seeds: int, configs: Sequence[str] = ("diagnostic", "counterfactual")) -> Outcome:
    truth = solver.true_losses(rows_of(configs[0]))
    planted = [topic for fault in solver.faults for topic in fault.topics]
    true = {*planted, *(topic for fault in solver.faults for topic in fault.symptoms)}
    covered, named, accusations, accused = Counter[str](), Counter[str](), Counter[str](), 0
    for page in pages(solver, [(config, "image") for config in configs], seeds):
        assert page[0].diagnosis
        for cause, found in page[0].diagnosis.estimates.items():
            assert found.interval
            covered[cause] += found.interval[0] - 1e-9 <= truth[cause] <= found.interval[1] + 1e-9
        named.update(finding.topic for finding in page[0].findings)
        false = {finding.topic for summary in page for finding in summary.findings} - true
        accusations.update(false)
        accused += bool(false)
    least = min((named[fault.topics[-1]] / seeds for fault in solver.faults), default=None)
    return Outcome(
        truth, {cause: covered[cause] / seeds for cause in CAUSES}, least, accused / seeds, accusations
    )


def coverage_by_markup(solver: Solver, seeds: int, config: str = "diagnostic") -> dict[str, float]:
    """By markup, the share of seeds in which the interval of `cause/seeing/<markup>` holds the truth."""
    rows, depending = rows_of(config), defaultdict(list)
    for row in rows:
        for markup in markups_of(row["markup"], row["plan"]):
            depending[markup].append(row)
    truth = {markup: solver.true_losses(its_rows)["seeing"] for markup, its_rows in depending.items()}
    covered = Counter[str]()
    for seed in range(seeds):
        scores = score(list(solver.replies(rows, seed)), rows)
        for markup, lost in truth.items():
            low, high = (scores[f"cause/seeing/{markup}/ci_{end}"] for end in ("low", "high"))
            covered[markup] += low - 1e-9 <= lost <= high + 1e-9
    return {markup: covered[markup] / seeds for markup in truth}


def accused_by_text(seeds: int) -> float:
    """How often a page of `image` and `text` runs finds more than reasoning in a solver that only slips."""
    found = pages(Solver((Fault("slips", 0.25),)), [("synthetic", "image"), ("synthetic", "text")], seeds)
    return (
        sum(any(f.topic != "reasoning" for summary in page for f in summary.findings) for page in found)
        / seeds
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=200)
    parser.add_argument("--diagnostic", default="diagnostic", help="the config, or a folder built like it")
    parser.add_argument("--by-markup", action="store_true", help="check `cause/seeing/<markup>` instead")
    arguments = parser.parse_args()
    if arguments.by_markup:
        for name, solver in solvers(rows_of(arguments.diagnostic)).items():
            covered = coverage_by_markup(solver, arguments.seeds, arguments.diagnostic)
            print(
                f"{name}: {', '.join(f'{markup} {share:.1%}' for markup, share in covered.items())}",
                flush=True,
            )
        return
    print(
        "| Solver | True loss, in points | Lowest coverage | Named | Falsely accused |\n" + "| --- " * 5 + "|"
    )
    for name, solver in solvers(rows_of(arguments.diagnostic)).items():
        found = check(solver, arguments.seeds, (arguments.diagnostic, "counterfactual"))
        truth = ", ".join(
            f"{cause} {100 * lost:.1f}" for cause, lost in found.truth.items() if abs(lost) > 5e-4
        )
        named = "" if found.named is None else f"{found.named:.1%}"
        of = f" ({', '.join(found.accusations)})" if found.accused else ""
        print(
            f"| {name} | {truth} | {min(found.covered.values()):.1%} | {named} | {found.accused:.1%}{of} |",
            flush=True,
        )
    print(f"\nSlips 25%, in image and text runs: falsely accused {accused_by_text(arguments.seeds):.1%}")


if __name__ == "__main__":
    main()
