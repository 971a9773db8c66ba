"""The diagnosis of solvers whose faults are known. benchmarks/planted_faults.py does this with 200 seeds."""

import pytest

from benchmarks.planted import Fault, Solver, costing
from benchmarks.planted_faults import accused_by_text, check, rows_of

SEEDS = 5


@pytest.mark.parametrize(
    "fault",
    [
        Fault("blind", markup="underline"),
        Fault("misreads"),
        Fault("follows"),
        Fault("ignores", markup="bold"),
        Fault("slips"),
        Fault("garbles"),
    ],
    ids=lambda fault: fault.kind,
)
def test_a_fault_is_named_and_nothing_else_is(fault):
    found = check(Solver((costing(10, fault, rows_of("diagnostic")), Fault("slips", 0.05))), SEEDS)
    assert (found.named, found.accused) == (1, 0)
    assert min(found.covered.values()) >= 1 - 1 / SEEDS


@pytest.mark.parametrize("faults", [(), (Fault("slips", 0.25), Fault("garbles", 0.25))])
def test_noise_is_never_put_down_to_sight(faults):
    assert check(Solver(faults), SEEDS).accusations == {}


def test_noise_is_not_put_down_to_sight_by_a_text_run_either():
    assert accused_by_text(SEEDS) == 0
