"""The one test that every finding on a page must pass."""

from collections.abc import Sequence
from typing import NamedTuple

from .exhibit import Estimate, Link
from .results import Case

# A rate is above zero as soon as it is seen once, so it must be clearly above this to be worth a sentence.
NOTABLE_RATE = 0.005


class Finding(NamedTuple):
    """A claim that `estimate` is above `floor`, with the failed replies that it was computed from.

    Findings are drawn up for every claim that could be made, whatever the replies say, and then tested.
    `topic` is unique within a run: a cause, such as "seeing" or "seeing/underline", or a place, such as
    "subtask/rank_selection". `lost` is the share of all the run's questions that it costs.
    """

    run: int
    topic: str
    claim: str
    evidence: str
    estimate: Estimate
    lost: float
    cases: Sequence[Case]
    floor: float = 0

    @property
    def name(self) -> str:
        return f"{self.run}/{self.topic}"

    @property
    def link(self) -> Link:
        return {"finding": self.name}

    def passes(self, confidence: float) -> bool:
        return self.estimate.exceeds(self.floor, confidence)


def confidence_for(claims: int) -> float:
    """Bonferroni's correction: at this confidence, all of a page's intervals hold together at 95%."""
    return 1 - 0.05 / max(claims, 1)
