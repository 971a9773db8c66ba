"""What every subtask consists of."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from ..table import Plan, Step
from .draw import Draw
from .slots import Slots


@dataclass(frozen=True)
class Subtask:
    """A kind of question: its answer keys, its plan, how to draw one from a table, and its wordings."""

    name: str
    family: str
    asks: str
    # Each key of the answer, and the plan's reading that gives it.
    keys: Mapping[str, str]
    # The slots without which the plan means nothing.
    needs: tuple[str, ...]
    steps: Callable[[Slots], tuple[Step, ...]]
    propose: Callable[[Draw], Slots]
    # Format strings over the fields of `phrasing.Phrases`.
    wordings: tuple[str, ...]
    test_only_wordings: tuple[str, ...]
    # A sentence that follows every wording.
    note: str = ""

    def missing_slots(self, slots: Slots) -> list[str]:
        return [name for name in self.needs if getattr(slots, name) in (None, ())]

    def plan(self, slots: Slots) -> Plan:
        return Plan(self.steps(slots), self.keys)
