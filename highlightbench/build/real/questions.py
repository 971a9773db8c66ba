"""One table's rows: its gold, the questions that are fair on it, and what kept others from being asked."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

from ...scoring import normalise
from ...subtasks import PAPER_SUBTASKS
from ..fairness import Scene
from ..pose import pose_freely
from ..rows import Row, table_rows
from ..store import png_bytes
from .credits import Credit
from .gold import Gold, derive_gold
from .left_out import LeftOut, UnusableTable
from .tables import SourceTable
from .typeset import Typesetter

QUESTIONS_A_TABLE = 11
FEWEST_QUESTIONS = 3
# The subtasks that the fewest published tables allow are tried several times.
_RAREST = ("color_anchor_retrieval", "best_selection", "highlight_presence")


@dataclass(frozen=True)
class Job:
    paper: str
    credit: Credit
    split: str
    table: SourceTable

    @property
    def table_id(self) -> str:
        return f"real-{self.paper}-{self.table.checksum}"


@dataclass(frozen=True)
class BuiltTable:
    """`unasked` lists the cells that questions had to avoid."""

    job: Job
    rows: list[Row]
    unasked: list[LeftOut]

    @property
    def questions_hash(self) -> str:
        pairs = [[row["question"], row["answer"]] for row in self.rows]
        return hashlib.sha256(json.dumps(pairs).encode()).hexdigest()[:16]


def build_table(job: Job, typesetter: Typesetter) -> BuiltTable | LeftOut:
    """The same table gives the same questions wherever its source came from."""
    try:
        gold = derive_gold(job.table, typesetter.typeset(job.table))
    except UnusableTable as unusable:
        return LeftOut(job.paper, job.table.place, str(unusable))
    rng = Random(f"questions {job.table.checksum}")
    scene = Scene(
        gold.graph, gold.striped, {place: frozenset(doubts) for place, doubts in gold.doubts.items()}
    )
    order = sorted(
        [*PAPER_SUBTASKS, *_RAREST, *_RAREST[:1] * 3],
        key=lambda name: rng.expovariate(PAPER_SUBTASKS[name].priority),
    )
    if gold.has_decimal_commas:  # A reply that copied `0,85` from the image would be scored as wrong.
        posed = pose_freely(scene, rng, job.split == "test", order, len(order))
        questions = [found for found in posed if not re.search(r"\d\.\d", str(found.answer))][
            :QUESTIONS_A_TABLE
        ]
    else:
        questions = pose_freely(scene, rng, job.split == "test", order, QUESTIONS_A_TABLE)
    obstacles = _obstacles(gold)
    if len(questions) < FEWEST_QUESTIONS:
        causes = "; ".join(sorted(obstacles, key=lambda reason: -len(obstacles[reason]))[:3])
        reason = f"fewer than {FEWEST_QUESTIONS} questions on it have one clear answer"
        return LeftOut(job.paper, job.table.place, f"{reason}: {causes}" if causes else reason)
    rng.shuffle(questions)
    rows = list(table_rows(png_bytes(gold.image), gold.graph, questions, job.table_id, str(job.credit)))
    unasked = [
        LeftOut(job.paper, f"{job.table.place}, cells {' '.join(cells)}", reason)
        for reason, cells in obstacles.items()
    ]
    return BuiltTable(job, rows, unasked)


def _obstacles(gold: Gold) -> dict[str, list[str]]:
    """For each reason why a question may be ambiguous, the cells that give it, as `row,column`."""
    found: dict[str, list[str]] = {}
    for (row, column), reason in dict.fromkeys(_cell_obstacles(gold)):
        found.setdefault(reason, []).append(f"{row},{column}")
    return found


def _cell_obstacles(gold: Gold) -> Iterator[tuple[tuple[int, int], str]]:
    graph = gold.graph
    for place, doubts in gold.doubts.items():
        yield from ((place, reason) for reason in doubts.values())
    for cell in graph.data_cells:
        if cell.merged:
            yield (cell.row, cell.column), "a data cell is merged"
        elif cell.number is None and not cell.missing:
            yield (cell.row, cell.column), "a data cell is not one plain number"
    for noun, labels in (("row", graph.row_labels), ("column", graph.column_labels)):
        counts = Counter(map(normalise, labels.values()))
        for index, label in labels.items():
            if not label or counts[normalise(label)] > 1:
                yield ((index, 0) if noun == "row" else (0, index)), f"a {noun}'s label is empty or repeated"
