"""Matches predictions that were made elsewhere to a split's questions, one for each."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..errors import InputError
from .backend import Answer
from .prediction_files import Record, read_predictions
from .questions import Questions

# The finish reason of a question that the file did not answer, and that counts as wrong.
MISSING = "missing"
# VLMEvalKit stores this in place of a reply.
_FAILED_REQUEST = "Failed to obtain answer via API"
_NAMED = 5


def import_answers(
    file: Path, split: Questions, limit: int | None = None, missing_as_wrong: bool = False
) -> tuple[Questions, list[Answer]]:
    """The questions to score, which are the whole split or its first `limit` rows, and their answers."""
    by_id: dict[str, list[Record]] = defaultdict(list)
    for record in read_predictions(file):
        by_id[record.id].append(record)
    questions = replace(split, limit=limit, rows=split.rows[:limit])
    known = {row["id"].strip() for row in split.rows}
    if len(known) < len(split.rows):
        raise InputError(f"some ids of {split.config} differ only in the spaces around them")
    asked = [row["id"].strip() for row in questions.rows]

    problems = []
    if unknown := [f"{id[:80]!r} ({found[0].place})" for id, found in by_id.items() if id not in known]:
        advice = "" if known & by_id.keys() else " If they belong to other data, give --config and --split."
        problems.append(f"Unknown ids: {_some(unknown)}.{advice}")
    repeated = [
        f"{id} ({found[0].place} and {found[1].place})"
        for id, found in by_id.items()
        if id in known and len(found) > 1
    ]
    if repeated:
        problems.append(f"Repeated ids: {_some(repeated)}.")
    if not missing_as_wrong and known & by_id.keys():
        problems += _unanswered(asked, by_id)
    if problems:
        heading = f"{file} does not match the {len(asked):,} questions of {split.config}/{split.split}"
        raise InputError("\n  ".join([heading, *problems]))
    return questions, [
        _answer(row["id"], by_id.get(id)) for row, id in zip(questions.rows, asked, strict=True)
    ]


def _is_lost(record: Record) -> bool:
    text = record.prediction
    return text is None or text.startswith(_FAILED_REQUEST) or record.finish_reason == MISSING


def _answer(id: str, found: list[Record] | None) -> Answer:
    if not found or _is_lost(found[0]):
        return Answer(id, "", MISSING)
    return Answer(id, found[0].prediction or "", found[0].finish_reason or "unknown")


def _unanswered(asked: Sequence[str], by_id: dict[str, list[Record]]) -> list[str]:
    problems = []
    if absent := [id for id in asked if id not in by_id]:
        problems.append(f"Missing ids: {_some(absent)}.")
    if lost := [f"{id} ({by_id[id][0].place})" for id in asked if id in by_id and _is_lost(by_id[id][0])]:
        causes = "a failed request, a line cut short, or text cut at a spreadsheet cell's limit"
        problems.append(f"Ids whose prediction is lost ({causes}): {_some(lost)}.")
    if problems:
        problems.append("--missing-as-wrong counts those questions as wrong answers.")
    if absent and (answered := asked.index(absent[0])) == len(asked) - len(absent) > 0:
        problems.append(f"The file has the first {answered:,} rows: --limit {answered} scores only those.")
    return problems


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
    return ", ".join(names[:_NAMED]) + more
