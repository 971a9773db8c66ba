"""The data of the failure browser. Each question and each image is stored once, however many runs fail it."""

import base64
import io
import json
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from ..errors import InputError
from ..images import open_image
from ..run.imported import MISSING
from ..run.questions import Row
from ..scoring import VARIANTS
from ..subtasks import FAMILIES, SUBTASKS
from ..table import MARKUPS, Docgraph, Plan, Unanswerable, execute
from .accuracy import REASON_LABELS, family_label, names_in
from .comparison import CAUSE_LABELS, causes, text_partner
from .counterfactual import KIND_LABELS, failure_kind
from .exhibit import heading
from .results import FACETS, Case, Result

MAX_IMAGE_BYTES = 60 * 2**20
MAX_OUTPUT_CHARACTERS = 4000
# A larger file, or one that a browser might not show as the model saw it, is embedded as a copy.
_MAX_UNCHANGED_BYTES = 2**20
_MAX_SIDE = 2400
_NOTES = {"length": "Cut off at the token cap.", MISSING: "The scored file had no prediction for it."}


def browser_data(results: Sequence[Result]) -> tuple[dict[str, Any], list[str]]:
    """JSON for the page's script, and the data URL of each image, which is empty if it is left out."""
    images: dict[bytes, int] = {}
    numbers: dict[tuple[str, str], int] = {}
    questions: list[dict[str, Any]] = []
    failures = []
    for result in results:
        text = text_partner(result, results)
        cause_of = causes(result, text) if text and not result.is_counterfactual else {}
        for case in result.failures:
            key = result.fingerprint, case.row["id"]
            if key not in numbers:
                numbers[key] = len(questions)
                questions.append(_question(case, images.setdefault(case.row["image"], len(images))))
            cause = failure_kind(case) or cause_of.get(case.row["id"], "")
            failures.append(
                _failure(case) | {"run": str(result.number), "question": numbers[key], "cause": cause}
            )
    data = {"labels": _labels(results), "questions": questions, "failures": failures}
    return data, _data_urls(list(images))


def _labels(results: Sequence[Result]) -> dict[str, list[tuple[str, str]]]:
    """Each filter's values in order, and what to call them."""
    labels = {
        "run": {str(result.number): f"{result.name} · {result.subset}" for result in results},
        "family": {name: family_label(name) for name in names_in(results, "family", FAMILIES)},
        "subtask": {name: heading(name) for name in names_in(results, "subtask", SUBTASKS)},
        "markup": {name: heading(name) for name in names_in(results, "markup", MARKUPS)},
        "variant": {name: name for name in names_in(results, "variant", VARIANTS) if name != "original"},
        "reason": REASON_LABELS | {"format": "Any format error"},
        "cause": CAUSE_LABELS | KIND_LABELS,
    }
    return {name: list(values.items()) for name, values in labels.items()}


def _question(case: Case, image: int) -> dict[str, Any]:
    row = case.row
    return {
        "id": row["id"],
        "text": row["question"],
        "gold": row["answer"],
        "source": "" if row.get("source") in (None, "synthetic") else str(row["source"]),
        "image": image,
        "evidence": _evidence(row),
        **{facet: getattr(case, facet) for facet in FACETS},
    }


def _failure(case: Case) -> dict[str, Any]:
    output = str(case.answer.prediction)
    if (extra := len(output) - MAX_OUTPUT_CHARACTERS) > 0:
        half = MAX_OUTPUT_CHARACTERS // 2
        output = (
            f"{output[:half]}\n\n[{extra:,} characters left out: see predictions.jsonl]\n\n{output[-half:]}"
        )
    return {
        "reason": case.verdict.reason,
        "output": output,
        "note": _NOTES.get(case.answer.finish_reason, ""),
        "trace": _trace(case.answer.details.get("trace")),
    }


def _trace(trace: Mapping[str, Any] | None) -> str:
    """The pipeline's route, its plan a step a line, and why it gave no answer."""
    if not trace:
        return ""
    steps = (json.dumps(step, ensure_ascii=False) for step in (trace.get("plan") or {}).get("steps", ()))
    return "\n".join(filter(None, [trace.get("route"), *steps, trace.get("reason")]))


def _evidence(row: Row) -> list[list[float]]:
    """The box of each cell that the gold answer rests on, in percent of the image's width and height."""
    try:
        graph = _graph(row["docgraph"])
        cells = execute(Plan.from_json(row["plan"]), graph).evidence
        sides = [max(side, 1) for side in graph.size] * 2
        return [[round(100 * edge / side, 2) for edge, side in zip(c.box, sides, strict=True)] for c in cells]
    except (KeyError, TypeError, ValueError, Unanswerable):  # A user's set needs neither column.
        return []


@lru_cache(maxsize=1)
def _graph(docgraph: str) -> Docgraph:
    return Docgraph.from_json(docgraph)


def _data_urls(files: Sequence[bytes]) -> list[str]:
    urls, room = [], MAX_IMAGE_BYTES
    for file in files:
        urls.append(_data_url(file) if room > 0 else "")
        room -= len(urls[-1])
    return urls


def _data_url(file: bytes) -> str:
    kind = "png"
    if not file.startswith(b"\x89PNG") or len(file) > _MAX_UNCHANGED_BYTES or b"eXIf" in file:
        try:
            image = open_image(file)
        except InputError:  # Only a run in the image condition has had to open it.
            return ""
        image.thumbnail((_MAX_SIDE, _MAX_SIDE))
        kind = "jpeg" if file.startswith(b"\xff\xd8") else "png"  # What was lossless stays so.
        image.save(copy := io.BytesIO(), kind, quality=90, subsampling=0, compress_level=3)
        file = copy.getvalue()
    return f"data:image/{kind};base64,{base64.b64encode(file).decode()}"
