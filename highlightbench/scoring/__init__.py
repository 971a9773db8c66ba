"""The one scorer. It is flat and needs only the standard library, because `evaluate` copies its files."""

from .causes import CAUSES, RUNGS
from .intervals import clustered_interval, paired_difference
from .normalise import normalise
from .probes import FAILURE_KINDS, VARIANTS, Probe, probe
from .tally import score
from .verdict import FORMAT_ERRORS, REASONS, Verdict, judge

__all__ = [
    "CAUSES",
    "FAILURE_KINDS",
    "FORMAT_ERRORS",
    "REASONS",
    "RUNGS",
    "VARIANTS",
    "Probe",
    "Verdict",
    "clustered_interval",
    "judge",
    "normalise",
    "paired_difference",
    "probe",
    "score",
]
