"""The `diagnostic` config: each question asked four times, with more of the work done for the model."""

from collections.abc import Iterator, Set
from dataclasses import replace
from typing import Any

from ..dials import DIALS
from ..table.told import told, typed
from .ladder.rungs import RUNGS
from .ladder.tables import ladder_table
from .pose import Question
from .synthetic.tables import Table, synthetic_table
from .synthetic.typeset import typeset

# Strong models err mostly on graded marks, so those rungs come three times.
_UPPER_RUNGS = [
    (dial, level)
    for dials in (DIALS, ("shades", "weights"), ("shades", "weights"))
    for level in (6, 4, 5)
    for dial in dials
]
# Questions that name no markup show whether a model follows marks that it should pass over.
_UNMARKED_QUESTIONS = ("extremum_reasoning", "cell_retrieval", "rank_selection|pairwise_comparison")


def diagnostic_tables(seed: int, index: int, asked: Set[str] = frozenset()) -> Iterator[Table]:
    """The four variants of the table at an index. Every third is from the ladder's upper levels."""
    turn, place = divmod(index, 3)
    legend: tuple[str, ...] = ()
    if place < 2:
        table = synthetic_table("diagnostic", seed, 2 * turn + place, asked, exact_colors=True)
    else:
        dial, level = _UPPER_RUNGS[turn % len(_UPPER_RUNGS)]
        table = ladder_table("diagnostic", seed, dial, level, turn, _UNMARKED_QUESTIONS)
        # To list only the markup that a question means would read the caption for the model.
        legend = RUNGS[dial, level].kinds if RUNGS[dial, level].legend else ()
    assert table.style
    name, graph = f"diagnostic-{seed}-{index:04d}", table.graph
    # A table's plans tell its questions apart.
    questions = list({question.plan.to_json(): question for question in table.questions}.values())
    with_marks = [replace(q, text=told(q.text, q.plan, graph, legend)) for q in questions]
    with_text = [replace(q, text=typed(q.text, graph)) for q in with_marks]
    marked = {"image": table.image, "image_id": name}
    clean = {"image": typeset(graph, table.style, marked=False)[0], "image_id": f"{name}-clean"}
    variants: dict[str, tuple[dict[str, Any], list[Question]]] = {
        "image": (marked, questions),
        "told": (marked, with_marks),
        "clean": (clean, with_marks),
        "typed": (clean, with_text),
    }
    for variant, (picture, posed) in variants.items():
        yield replace(
            table, id=name, questions=posed, variant=variant, id_prefix=f"{name}-{variant}", **picture
        )
