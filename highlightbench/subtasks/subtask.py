"""What every subtask consists of."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from ..table import MARKUPS, Plan, Step
from .draw import Draw
from .slots import Slots
from .staging import Needs, PlannedQuestion, Staging

# What any wording with "appears {marked}" gives for coloured text.
_DOUBLED_VERBS = ("appear printed", "appears printed", "appear written", "appears written")


@dataclass(frozen=True)
class Marking:
    """Which markups a subtask's questions name in `synthetic`, and how a table is marked up for them."""

    # Marks a column for the question alone. Without it, the question takes the table's marks as they fall.
    stage: Callable[[Staging, PlannedQuestion], Slots] | None = None
    # The share of its questions that name a markup.
    share: float = 1.0
    kinds: tuple[str, ...] = MARKUPS
    # Where a few of its questions look, in place of the data cells.
    regions: tuple[str, ...] = ()
    names_two_markups: bool = False
    # An anchor must stand out: by a markup that little else in the table has, or by a colour of its own.
    own_markup: bool = False
    own_color: bool = False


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
    # Words that mark a wording as unclear. The released rows keep it, and the ladder does not ask it.
    unclear_words: tuple[str, ...] = ()
    # A sentence that follows every wording.
    note: str = ""
    # Whether `synthetic` and `real` ask it, as one of the paper's 21. The others are the ladder's.
    in_paper: bool = True
    marking: Marking | None = None
    # What its invented table must have, and must have besides when the question names no markup.
    table: Needs = field(default_factory=Needs)
    table_if_unmarked: Needs = field(default_factory=Needs)
    # Few published tables allow some subtasks, so `real` tries those with a higher priority first.
    priority: float = 1

    def __post_init__(self) -> None:
        if self.in_paper and "marks" in self.needs and not (self.marking and self.marking.share == 1):
            raise ValueError(f"{self.name} needs marks, so it must have a Marking with a share of 1")

    def reads_clearly(self, question: str) -> bool:
        return not any(words in question for words in (*self.unclear_words, *_DOUBLED_VERBS))

    def missing_slots(self, slots: Slots) -> list[str]:
        return [name for name in self.needs if getattr(slots, name) in (None, ())]

    def plan(self, slots: Slots) -> Plan:
        return Plan(self.steps(slots), self.keys)
