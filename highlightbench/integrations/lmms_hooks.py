"""What an exported lmms-eval task calls. Like the scorer, it needs only the standard library."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from ..scoring import read_reply, score
from ..scoring.references import FIELDS

__all__ = [
    "balanced",
    "ci_high",
    "ci_low",
    "doc_to_target",
    "doc_to_text",
    "doc_to_visual",
    "process_results",
]

Doc = Mapping[str, Any]


def doc_to_visual(doc: Doc) -> list[Any]:
    return [doc["image"]]


def doc_to_text(doc: Doc, lmms_eval_specific_kwargs: Any = None) -> str:
    return doc["question"]


def doc_to_target(doc: Doc) -> str:
    return doc["answer"]


def process_results(doc: Doc, results: Sequence[str]) -> dict[str, Any]:
    """This row's part in each score: a number to average, or what an aggregation below needs.

    A failed request is not a wrong answer. It makes the scores NaN, and the other outputs are still saved.
    """
    reference = {field: doc.get(field) for field in FIELDS}
    failed = read_reply(results[0]).failure is not None
    scores = score(["" if failed else results[0]], [reference])
    parts: dict[str, Any] = {}
    for name, value in scores.items():
        if aggregation_of(name):
            parts[name] = None if failed else {"prediction": results[0], "reference": reference}
        # The kinds of failure are shares of the failed rows.
        elif name != "n" and not (name.startswith("failure/") and scores["exact_match"]):
            parts[name] = math.nan if failed else value
    return parts | {"failed_request_rate": float(failed)}


def metric_names(rows: Sequence[Doc]) -> list[str]:
    return [*(name for name in score([""] * len(rows), rows) if name != "n"), "failed_request_rate"]


def aggregation_of(metric: str) -> str | None:
    """The function below that gives a score, or None where the score is a mean over rows."""
    kind = metric.partition("/")[0]
    return kind if kind in ("ci_low", "ci_high", "balanced") else None


def ci_low(items: Sequence[Any]) -> float:
    return _score_of(items, "ci_low")


def ci_high(items: Sequence[Any]) -> float:
    return _score_of(items, "ci_high")


def balanced(items: Sequence[Any]) -> float:
    """The items are the rows of one presence subtask."""
    return _score_of(items, "balanced/")


def _score_of(items: Sequence[Any], prefix: str) -> float:
    if None in items:
        return math.nan
    scores = score([item["prediction"] for item in items], [item["reference"] for item in items])
    return next(value for name, value in scores.items() if name.startswith(prefix))
