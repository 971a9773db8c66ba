"""The dataset's rows: made from a table and its questions, and checked before they are stored."""

import json
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

from datasets import Features, Image, List, Value

from ..errors import InputError
from ..scoring import judge
from ..subtasks import SUBTASKS
from ..subtasks.phrasing import REPLY_LEAD
from ..table import Docgraph, Plan, Unanswerable
from .fairness import Scene, fair_answer
from .pose import Question

Row = dict[str, Any]

FEATURES = Features(
    {
        "id": Value("string"),
        "image": Image(mode="RGB"),
        **{
            name: Value("string")
            for name in (
                "question",
                "answer",
                "family",
                "subtask",
                "variant",
                "image_id",
                "table_id",
                "markup",
            )
        },
        "marked_values": List(Value("string")),
        **{name: Value("string") for name in ("docgraph", "plan", "source")},
    }
)


def table_rows(
    image: Any,
    graph: Docgraph,
    questions: Iterable[Question],
    table_id: str,
    source: str,
    variant: str = "original",
    image_id: str | None = None,
    id_prefix: str | None = None,
) -> Iterator[Row]:
    """One image's rows. The image, a PIL image or PNG bytes, is passed through as it is.

    A row's id is `id_prefix`, by default the table's id, and its number.
    """
    prefix = id_prefix or table_id
    docgraph = graph.to_json()
    marked_values = _marked_values(graph)
    for number, question in enumerate(questions):
        yield {
            "id": f"{prefix}-{number:02d}",
            "image": image,
            "question": question.text,
            "answer": json.dumps(question.answer, ensure_ascii=False),
            "family": question.subtask.family,
            "subtask": question.subtask.name,
            "variant": variant,
            "image_id": image_id or prefix,
            "table_id": table_id,
            "markup": _markup(question.plan),
            "marked_values": list(marked_values),
            "docgraph": docgraph,
            "plan": question.plan.to_json(),
            "source": source,
        }


def validate_row(row: Mapping[str, Any]) -> None:
    """Raise `InputError` unless the row, read back from its own strings, is fair and its gold is right."""
    scene, plan, subtask = _scene(row["docgraph"]), Plan.from_json(row["plan"]), SUBTASKS[row["subtask"]]
    try:
        answer = fair_answer(plan, scene).answer
    except Unanswerable as error:
        raise InputError(f"row {row['id']} has no single answer: {error}") from error
    reply = row["question"].splitlines()[-1]
    checks = {
        "answer": json.dumps(answer, ensure_ascii=False) == row["answer"]
        and judge(row["answer"], row["answer"]).correct,
        "question": reply.startswith(REPLY_LEAD) and all(f'"{key}"' in reply for key in answer),
        "subtask": list(answer) == list(subtask.keys) and row["family"] == subtask.family,
        "markup": row["markup"] == _markup(plan),
        "marked_values": row["marked_values"] == _marked_values(scene.graph),
    }
    if wrong := [name for name, holds in checks.items() if not holds]:
        raise InputError(f"row {row['id']} disagrees with its docgraph and plan in: {', '.join(wrong)}")


@lru_cache(maxsize=1)
def _scene(docgraph: str) -> Scene:
    return Scene(Docgraph.from_json(docgraph))


def _markup(plan: Plan) -> str:
    return "several" if len(plan.markups) > 1 else next(iter(plan.markups), "none")


def _marked_values(graph: Docgraph) -> list[str]:
    return [cell.value for cell in graph.data_cells if cell.marked and cell.value is not None]
