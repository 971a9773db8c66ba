"""The data of the case browser. Each question, text and image is stored once, however many runs fail it."""

import base64
import io
import json
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from ..dials import DIALS, LEVELS
from ..errors import InputError
from ..images import open_image
from ..run.questions import Row
from ..scoring.replies import MISSING
from ..subtasks import FAMILIES, SUBTASKS
from ..table import Docgraph, Plan, Unanswerable, execute
from .accuracy import ALL_MARKUPS, REASON_LABELS, asks, family_label, names_in
from .contents import Report, Summary
from .counterfactual import KIND_LABELS, VARIANTS_EXPLAINED, failure_kind
from .diagnosis import RUNG_CAUSES, RUNGS_EXPLAINED, TEXT_CAUSES
from .exhibit import heading
from .results import FACETS, Case, JudgedRun, failed
from .stages import STAGES, stage_by_id

MAX_IMAGE_BYTES = 60 * 2**20
MAX_OUTPUT_CHARACTERS = 4000
# A larger file, or one that a browser might not show as the model saw it, is embedded as a copy.
_MAX_UNCHANGED_BYTES = 2**20
_MAX_SIDE = 2400
_NOTES = {
    "length": "Cut off at the token cap.",
    "refusal": "The model or its server refused.",
    MISSING: "The scored file had no prediction for it.",
}
_VARIANTS = {
    **VARIANTS_EXPLAINED,
    **RUNGS_EXPLAINED,
    **{
        f"{name}-{level}": about
        for name, dial in DIALS.items()
        for level, about in zip(LEVELS, dial.levels, strict=True)
    },
}


class _Entry(NamedTuple):
    """A question in the list: its reply, then the replies that it is compared with, each under a label."""

    replies: dict[str, Case]
    causes: list[str]


class Browser:
    """`data` is JSON for the page's script. It refers to images by their place in `image_urls`.

    An image that is left out has an empty URL.
    """

    def __init__(self, report: Report) -> None:
        self._results = report.results
        self._images: dict[bytes, int] = {}
        self.image_urls: list[str] = []
        self._room = MAX_IMAGE_BYTES
        self._texts: dict[str, int] = {}
        self._numbers: dict[tuple[str, str], int] = {}
        self._questions: list[dict[str, Any]] = []
        # The exhibits' images come first, so that the limit on size never drops them.
        for exhibit in report.exhibits:
            for column in exhibit.columns:
                self.image_number(column.image)
        cases = [case for summary in report.summaries for case in self._cases(summary)]
        self.data = {
            "labels": _labels(report),
            "asks": {name: asks(name) for name in names_in(self._results, "subtask")},
            "questions": self._questions,
            "cases": cases,
            "texts": list(self._texts),
        }

    def image_number(self, image: bytes | None) -> int | None:
        if not image:
            return None
        if image not in self._images:
            self._images[image] = len(self._images)
            self.image_urls.append(_data_url(image) if self._room > 0 else "")
            self._room -= len(self.image_urls[-1])
        return self._images[image]

    def _cases(self, summary: Summary) -> Iterator[dict[str, Any]]:
        result, stages = summary.result, stage_by_id(summary.result)
        behind = {
            found.name: {(case.run, case.row["id"]) for case in found.cases} for found in summary.findings
        }
        for replies, causes in _entries(summary):
            first, *_ = replies.values()
            # A counterfactual's reply with no marker is shown beside others, but is a case of its own.
            own = {
                (case.run, case.row["id"]) for case in (replies.values() if summary.diagnosis else [first])
            }
            yield {
                "run": str(result.number),
                "question": self._question(result, first),
                "reason": first.verdict.reason,
                "cause": causes,
                "isTraced": summary.diagnosis is not None,
                "stage": stages.get(first.row["id"], ""),
                "finding": [name for name, cases in behind.items() if not own.isdisjoint(cases)],
                "replies": [self._reply(label, case) for label, case in replies.items()],
            }

    def _question(self, result: JudgedRun, case: Case) -> int:
        row, key = case.row, (result.fingerprint, case.row["id"])
        if key not in self._numbers:
            self._numbers[key] = len(self._questions)
            image = self.image_number(row["image"])
            self._questions.append(
                {
                    "id": row["id"],
                    "text": self._text(row["question"]),
                    "gold": row["answer"],
                    "source": "" if row.get("source") in (None, "synthetic") else str(row["source"]),
                    "image": image,
                    "evidence": _evidence(row) if image is not None and self.image_urls[image] else [],
                    **{facet: getattr(case, facet) for facet in FACETS},
                }
            )
        return self._numbers[key]

    def _reply(self, label: str, case: Case) -> dict[str, Any]:
        result, output = self._results[case.run], str(case.answer.prediction)
        if (extra := len(output) - MAX_OUTPUT_CHARACTERS) > 0:
            half = MAX_OUTPUT_CHARACTERS // 2
            gap = f"[{extra:,} characters left out: see predictions.jsonl]"
            output = f"{output[:half]}\n\n{gap}\n\n{output[-half:]}"
        reply = {
            "label": label,
            "id": case.row["id"],
            "reason": case.verdict.reason,
            "output": output,
            "note": _NOTES.get(case.answer.reply.finish_reason),
            "trace": _trace(case.answer.details.get("trace")),
            "system": self._text(system) if (system := result.run.info["settings"].get("system")) else None,
            "prompt": self._text(result.run.prompt_for(case.row)),
            "imageless": result.condition != "image",
        }
        image = self.image_number(case.row["image"])
        return {name: value for name, value in reply.items() if value} | {"image": image}

    def _text(self, text: str) -> list[int]:
        """A text as the numbers of its paragraphs, since a table's prompts share the longest of them."""
        return [self._texts.setdefault(part, len(self._texts)) for part in text.split("\n\n")]


def _entries(summary: Summary) -> Iterator[_Entry]:
    result, diagnosis = summary.result, summary.diagnosis
    traced = {one.cases[0].row["id"]: one for one in diagnosis.traced} if diagnosis else {}
    unmarked = {case.row["table_id"]: case for case in result.where(variant="n") if case.probe}
    for case in result.cases:
        if diagnosis and (one := traced.get(case.row["id"])):
            if failed(one.cases):
                labels = ("image", "text") if diagnosis.text else RUNGS_EXPLAINED
                causes = [cause.label for name, cause in diagnosis.causes.items() if one.share(name) > 0]
                yield _Entry(dict(zip(labels, one.cases, strict=False)), causes)
        elif not case.verdict.correct:
            plain = unmarked.get(case.row["table_id"], case) if case.probe else case
            replies = {"": case} if plain is case else {case.variant: case, "no marker": plain}
            yield _Entry(replies, [kind] if (kind := failure_kind(case)) else [])


def _labels(report: Report) -> dict[str, list[tuple[str, str]]]:
    """Each filter's values in order, and what to call them."""
    results = report.results
    variants = [name for name in names_in(results, "variant", _VARIANTS) if name != "original"]
    labels = {
        "run": {str(result.number): f"{result.name} · {result.subset}" for result in results},
        "finding": {found.name: found.claim for summary in report.summaries for found in summary.findings},
        "cause": {
            cause.label: heading(cause.label) for cause in (*RUNG_CAUSES.values(), *TEXT_CAUSES.values())
        }
        | {kind: label for kind, label in KIND_LABELS.items() if kind != "format"},
        "stage": {stage: heading(stage) for stage in STAGES},
        "family": {name: family_label(name) for name in names_in(results, "family", FAMILIES)},
        "subtask": {name: heading(name) for name in names_in(results, "subtask", SUBTASKS)},
        "markup": {name: heading(name) for name in names_in(results, "markup", ALL_MARKUPS)},
        "variant": {name: f"{name}: {_VARIANTS[name]}" if name in _VARIANTS else name for name in variants},
        "reason": REASON_LABELS | {"format": "Any format error"},
    }
    return {name: list(values.items()) for name, values in labels.items()}


def _trace(trace: Mapping[str, Any] | None) -> str:
    """What the pipeline took the question to mean, its plan a step a line, and why it gave no answer."""
    if not trace:
        return ""
    steps = (json.dumps(step, ensure_ascii=False) for step in (trace.get("plan") or {}).get("steps", ()))
    return "\n".join(filter(None, [trace.get("meaning") or trace.get("route"), *steps, trace.get("reason")]))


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
