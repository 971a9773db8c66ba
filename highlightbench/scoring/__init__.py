"""The one scorer. It is flat and needs only the standard library, because `evaluate` copies its files."""

from .causes import CAUSES, RUNGS
from .intervals import clustered_interval, paired_difference
from .normalise import normalise
from .probes import FAILURE_KINDS, VARIANTS, Probe, probe
from .replies import NotAReply, Reply, read_reply
from .tally import score
from .thinking import THOUGHT_MARKS, has_thinking
from .verdict import FORMAT_ERRORS, REASONS, SCORING_VERSION, Verdict, judge

__all__ = [
    "CAUSES",
    "FAILURE_KINDS",
    "FORMAT_ERRORS",
    "REASONS",
    "RUNGS",
    "SCORING_VERSION",
    "THOUGHT_MARKS",
    "VARIANTS",
    "NotAReply",
    "Probe",
    "Reply",
    "Verdict",
    "clustered_interval",
    "has_thinking",
    "judge",
    "normalise",
    "paired_difference",
    "probe",
    "read_reply",
    "score",
]
