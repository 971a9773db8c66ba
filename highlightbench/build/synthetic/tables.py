"""One synthetic table with its questions, seeded by its name alone."""

from collections.abc import Iterator, Set
from dataclasses import dataclass, replace
from itertools import count
from random import Random
from typing import Any

from PIL import Image

from ...table import Docgraph, Unanswerable
from ..fairness import Scene
from ..pose import Question, pose
from ..rows import Row, table_rows
from .invent import invent_table
from .planning import assign_subtasks, needs_of, plan_questions, stage
from .style import Style, choose_style
from .typeset import typeset

SOURCE = "synthetic"
# The streams of tables that may use the test-only wordings.
HELD_OUT_SPLITS = ("test", "diagnostic")

# Planned questions get this many tables to fit on, so that hard ones are not quietly dropped for easy ones.
_TABLES_PER_PLAN = 8
_BOLD_HEADER_SHARE = 0.4


@dataclass(frozen=True)
class Table:
    id: str
    image: Image.Image
    graph: Docgraph
    questions: list[Question]
    variant: str = "original"
    style: Style | None = None
    # Variants that share an `id` need a prefix each for their rows' ids. They may share a picture too.
    image_id: str | None = None
    id_prefix: str | None = None

    def rows(self, image: Any) -> Iterator[Row]:
        """The table's rows, with its picture in the form given."""
        return table_rows(
            image, self.graph, self.questions, self.id, SOURCE, self.variant, self.image_id, self.id_prefix
        )


def synthetic_table(
    split: str, seed: int, index: int, asked: Set[str] = frozenset(), exact_colors: bool = False
) -> Table:
    """The table at an index of a split. Its questions share no signature with those `asked`.

    `Random` hashes a string seed, so no two splits or seeds share a table.
    """
    stream = f"{split}-{seed}"
    rng = Random(f"synthetic/{stream}/{index}")
    assigned = assign_subtasks(stream, index)
    for attempt in count():
        if attempt % _TABLES_PER_PLAN == 0:
            planned, kinds = plan_questions(rng, assigned)
        try:
            graph, requests = stage(invent_table(rng, needs_of(planned)), planned, kinds, rng)
        except Unanswerable:
            continue
        if rng.random() < _BOLD_HEADER_SHARE:
            graph = graph.with_marks({c: {"bold": True} for c in graph.cells if c.row < graph.header_rows})
        style = replace(choose_style(rng, graph), exact_colors=exact_colors)
        scene = Scene(graph, style.striped)
        questions = [
            q for request in requests if (q := pose(request, scene, rng, split in HELD_OUT_SPLITS, asked))
        ]
        if len(questions) == len(requests):
            break
    return Table(f"synthetic-{stream}-{index:04d}", *typeset(graph, style), questions, style=style)
