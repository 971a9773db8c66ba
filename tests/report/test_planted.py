"""The diagnosis of solvers whose faults are known. benchmarks/planted_faults.py does this with 200 seeds."""

from dataclasses import replace
from statistics import fmean

import pytest

from benchmarks.planted import Fault, Solver, costing
from benchmarks.planted_faults import accused_by_text, check, coverage_by_markup, rows_of
from benchmarks.planted_pixels import diagnose_pipeline
from highlightbench.run.questions import load_questions
from highlightbench.scoring import CAUSES

SEEDS = 5
FAULTS = [
    Fault("blind", markup="underline"),
    Fault("misreads"),
    Fault("follows"),
    Fault("ignores", markup="bold"),
    Fault("slips"),
    Fault("garbles"),
]


@pytest.fixture(scope="module")
def outcomes():
    """Each fault amid a little noise, then noise alone, and no fault at all."""
    planted = {f.kind: (costing(10, f, rows_of("diagnostic")), Fault("slips", 0.05)) for f in FAULTS[:4]}
    planted |= {fault.kind: (fault._replace(chance=0.1),) for fault in FAULTS[4:]}
    planted |= {"noise": (Fault("slips", 0.25), Fault("garbles", 0.25)), "nothing": ()}
    return {name: check(Solver(faults), SEEDS) for name, faults in planted.items()}


@pytest.mark.parametrize("kind", [fault.kind for fault in FAULTS])
def test_a_fault_is_named_with_its_markup(outcomes, kind):
    assert outcomes[kind].named == 1


def test_intervals_cover_the_truth(outcomes):
    for cause in CAUSES:
        assert fmean(found.covered[cause] for found in outcomes.values()) >= 0.93


def test_each_markups_interval_covers_the_truth():
    solver = Solver((Fault("blind", markup="underline"), Fault("slips", 0.25)))
    assert fmean(coverage_by_markup(solver, SEEDS).values()) >= 0.93


def test_what_was_not_planted_is_seldom_named(outcomes):
    assert fmean(found.accused for found in outcomes.values()) <= 0.05
    assert outcomes["nothing"].accused == 0


def test_a_text_run_does_not_put_noise_down_to_sight():
    assert accused_by_text(SEEDS) == 0


def test_the_pipeline_with_underline_detection_off_is_found_blind_to_underlines(tmp_path):
    only = {"markup": ["underline"], "variant": ["image", "told"], "subtask": ["underline_presence"]}
    questions = load_questions("diagnostic", filters=only)
    # Reading is slow, so this takes a few small tables where the answer is yes.
    questions = replace(questions, rows=[row for row in questions.rows if "true" in row["answer"]][:24])
    [summary] = diagnose_pipeline(questions, tmp_path, sees_underlines=False).summaries
    assert summary.findings[0].topic.startswith("seeing")
    assert "seeing/underline" in [finding.topic for finding in summary.findings]
