"""Matches predictions that were made elsewhere to a split's questions, one for each."""

import re
from collections import defaultdict
from collections.abc import Container, Sequence
from pathlib import Path

from ..errors import InputError
from ..scoring.replies import MISSING, NotAReply, Reply
from ..scoring.verdict import read_gold
from .backend import Answer
from .delimited import id_text
from .prediction_files import read_predictions
from .questions import Questions, Row
from .records import ROW_NUMBER, Record

_NAMED = 5
# Anthropic takes no longer `custom_id`, so a row's id may be sent as its last characters.
_LONGEST_CUSTOM_ID = 64
# JSON with JSON in a string of it, or a list of token ids. A file that is mostly so holds no replies.
_DUMP = re.compile(r"""[\[{].*?(?:\{\\"|'\{")|\[+\s*\d+(?:,?\s+(?:\d+|\.\.\.)){3,}\s*\]+\Z""", re.DOTALL)


def import_answers(
    file: Path, split: Questions, questions: Questions, missing_as_wrong: bool = False
) -> list[Answer]:
    """An answer for each of `questions`, which are selected from `split`. The file may answer more."""
    records = _by_question_id(read_predictions(file), split, questions)
    rows_by_id = {name: _rows_by_id(name, records, split, questions) for name in {r.id_name for r in records}}
    found: dict[str, list[tuple[str, Reply]]] = defaultdict(list)
    unknown = []
    for record in records:
        row = rows_by_id[record.id_name].get(record.id)
        if row is None or not _has_the_rows_gold(record, row):
            unknown.append(f"{record.id[:80]!r} ({record.place})")
            continue
        try:
            found[row["id"]].append((record.place, record.reply(read_gold(row["answer"]).keys())))
        except NotAReply as error:
            raise InputError(f"{file}, {record.place}: {error}") from error
    _refuse_dumps(file, [reply for replies in found.values() for _, reply in replies])
    # A request that failed and was then sent again stands in the file twice.
    answered = {
        id: kept for id, replies in found.items() if (kept := [r for r in replies if not r[1].failure])
    }

    asked = [row["id"] for row in questions.rows]
    problems = []
    if unknown:
        problems.append(f"Unknown ids: {_some(unknown)}.")
        if len(unknown) > len(found):
            problems[-1] += " If they belong to other data, give --config and --split."
    if repeated := [
        f"{id} ({kept[0][0]} and {kept[1][0]})" for id, kept in answered.items() if len(kept) > 1
    ]:
        problems.append(f"Repeated ids: {_some(repeated)}.")
    if found and not missing_as_wrong:
        problems += _unanswered(asked, found, answered)
    if problems:
        heading = f"{file} does not match the {len(asked):,} questions of {split.config}/{split.split}"
        raise InputError("\n  ".join([heading, *problems]))
    replies = (answered[id][0][1] if id in answered else Reply("", MISSING) for id in asked)
    return [Answer(id, reply.text, reply.finish_reason) for id, reply in zip(asked, replies, strict=True)]


def _by_question_id(records: list[Record], split: Questions, questions: Questions) -> list[Record]:
    """Beside a `question_id` that names our rows, `id` may be a row number or a provider's own."""
    if not all(record.id_name == "id" and "question_id" in record.fields for record in records):
        return records
    renamed = [r._replace(id_name="question_id", id=id_text(r.fields["question_id"])) for r in records]

    def are_known(records: list[Record]) -> bool:
        rows = _rows_by_id(records[0].id_name, records, split, questions)
        return all(record.id in rows for record in records)

    ours = {id_text(row.get("question_id")) for row in split.rows} - {""}
    is_better = len(ours) == len(split.rows) or not are_known(records)
    return renamed if is_better and are_known(renamed) else records


def _rows_by_id(
    name: str, records: Sequence[Record], split: Questions, questions: Questions
) -> dict[str, Row]:
    """The rows by what the file's column `name` holds: their column of that name, or else their id."""
    if name == ROW_NUMBER:
        # The export held either the selected rows or all of them.
        selected = {str(number): row for number, row in enumerate(questions.rows)}
        if all(r.id in selected and _has_the_rows_gold(r, selected[r.id]) for r in records):
            return selected
        return {str(number): row for number, row in enumerate(split.rows)}
    if all(name in row for row in split.rows):
        by_column = {id_text(row[name]): row for row in split.rows}
        if len(by_column) == len(split.rows):
            return by_column
    rows = {row["id"].strip(): row for row in split.rows}
    if len(rows) < len(split.rows):
        raise InputError(f"some ids of {split.config} differ only in the spaces around them")
    if name == "custom_id":
        shortened = {id[-_LONGEST_CUSTOM_ID:]: row for id, row in rows.items()}
        return shortened | rows if len(shortened) == len(rows) else rows
    numbers = list(map(str, range(len(rows))))
    if name == "index" and list(rows) != numbers and rows.keys() == set(numbers):
        raise InputError("the column `index` could hold the rows' ids or their numbers: call the ids `id`")
    return rows


def _has_the_rows_gold(record: Record, row: Row) -> bool:
    """A harness saves the gold as `target`, which shows whether the record is about this row."""
    if "target" not in record.fields or not record.fields.keys() & {ROW_NUMBER, "epoch"}:
        return True
    try:
        return read_gold(record.fields["target"]) == read_gold(row["answer"])
    except (TypeError, ValueError):
        return record.id_name != ROW_NUMBER


def _refuse_dumps(file: Path, replies: Sequence[Reply]) -> None:
    dumps = [reply.text for reply in replies if _DUMP.match(reply.text)]
    if 2 * len(dumps) > len(replies):
        kind = "a wrapper that we do not know" if "{" in dumps[0] else "token ids"
        raise InputError(f"{file} holds {kind}, such as {dumps[0][:120]!r}: save each reply's text instead")


def _unanswered(
    asked: Sequence[str], found: dict[str, list[tuple[str, Reply]]], answered: Container[str]
) -> list[str]:
    problems = []
    if absent := [id for id in asked if id not in found]:
        problems.append(f"Missing ids: {_some(absent)}.")
    if lost := [id for id in asked if id in found and id not in answered]:
        places = [f"{id} ({found[id][0][0]})" for id in lost]
        problems.append(f"Missing, because the request failed or the reply is lost: {_some(places)}.")
        problems.append(f"The first of those: {found[lost[0]][0][1].failure}")
    if problems:
        problems.append("--missing-as-wrong counts those questions as wrong answers.")
    if absent and (count := asked.index(absent[0])) == len(asked) - len(absent) > 0:
        problems.append(f"The file has the first {count:,} rows: --limit {count} scores only those.")
    return problems


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
    return ", ".join(names[:_NAMED]) + more
