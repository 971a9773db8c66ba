"""What an exported lmms-eval task calls. Like the scorer, it needs only the standard library."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from ..scoring import CAUSES, RUNGS, read_reply, score
from ..scoring.causes import markups_of
from ..scoring.reach import dial_and_level
from ..scoring.references import FIELDS
from ..scoring.tally import Tally

Doc = Mapping[str, Any]

# The scores that are not a mean over rows.
_COMBINED = ("ci_low", "ci_high", "balanced", "reach", "rung", "cause", "n_diagnosed")


def doc_to_visual(doc: Doc) -> list[Any]:
    return [doc["image"]]


def doc_to_text(doc: Doc, lmms_eval_specific_kwargs: Mapping[str, Any] | None = None) -> str:
    settings = lmms_eval_specific_kwargs or {}
    return f"{settings.get('pre_prompt') or ''}{doc['question']}{settings.get('post_prompt') or ''}"


def doc_to_target(doc: Doc) -> str:
    return doc["answer"]


def process_results(doc: Doc, results: Sequence[str]) -> dict[str, Any]:
    """This row's part in each score: a number to average, or what `combined` needs.

    A failed request is not a wrong answer. It makes the scores NaN, and the other outputs are still saved.
    """
    reply = read_reply({"role": "assistant", "content": results[0]})
    failed = reply.failure is not None
    tally = Tally()
    tally.add(["" if failed else reply], [{field: doc.get(field) for field in FIELDS}])
    scores, counts = tally.scores(), tally.counts()
    parts: dict[str, Any] = {}
    for name in [*scores, *_scores_of_several_rows(doc)]:
        if is_combined(name):
            parts[name] = None if failed else {"name": name, "counts": counts}
        # The kinds of failure are shares of the failed rows.
        elif name != "n" and not (name.startswith("failure/") and scores["exact_match"]):
            parts[name] = math.nan if failed else scores[name]
    return parts | {"failed_request_rate": float(failed)}


def _scores_of_several_rows(doc: Doc) -> list[str]:
    """The scores that this row is a part of, but that no row has on its own."""
    if rung := dial_and_level(doc.get("variant")):
        return [f"reach/{rung[0]}"]
    if doc.get("variant") not in RUNGS:
        return []
    causes = [*CAUSES, *(f"seeing/{markup}" for markup in sorted(markups_of(doc["markup"], doc["plan"])))]
    names = [f"cause/{cause}{end}" for cause in causes for end in ("", "/ci_low", "/ci_high")]
    return ["n_diagnosed", *(f"rung/{rung}" for rung in RUNGS), *names]


def metric_names(rows: Sequence[Doc]) -> list[str]:
    return [*(name for name in score([""] * len(rows), rows) if name != "n"), "failed_request_rate"]


def is_combined(metric: str) -> bool:
    return metric.partition("/")[0] in _COMBINED


def combined(parts: Sequence[Any]) -> float:
    """The score that the parts name. It is NaN if they are too few to give it, as under `--limit`."""
    if None in parts:
        return math.nan
    tally = Tally()
    for part in parts:
        tally.merge(part["counts"])
    return tally.scores().get(parts[0]["name"], math.nan)


# The names by which tasks that 0.1 exported call it.
balanced = ci_high = ci_low = combined
