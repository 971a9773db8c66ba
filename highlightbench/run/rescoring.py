"""Scores a finished run again, whole or in part, with no model."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from .folder import Run, replace_scores
from .placement import claim_run_folder
from .questions import Questions, Row
from .runner import score_answers
from .selection import Filters


def rescore(
    finished: Run, limit: int | None = None, filters: Filters | None = None, out: Path | None = None
) -> tuple[Run, list[Row]]:
    """Scores a run by today's rules: in place, or in a new folder given `out`, a limit or filters.

    It also gives the rows that it scored, which are slow to load again.
    """
    rows, data = finished.load_rows(), finished.info["data"]
    whole = Questions(data["config"], data["split"], None, rows, len(rows), data["fingerprint"], 0, rows[0])
    part = whole.select(limit, filters)
    by_id = {answer.id: answer for answer in finished.answers}
    answers = [by_id[row["id"]] for row in part.rows]
    scores = score_answers(part.rows, answers)
    if len(part.rows) == len(rows):
        # Only the back end can compute these. 0.1 did not list them, and only its pipeline had any.
        own = ("attribution/", *finished.info.get("notes", {}).get("backend_scores", ()))
        scores |= {name: value for name, value in finished.scores.items() if name.startswith(own)}
        if out is None or out.resolve() == finished.path.resolve():
            return replace_scores(finished, scores, rows), rows
    else:
        was_cut = data["limit"] and data["rows"] < data.get("filtered_rows", data["split_rows"])
        merged = replace(
            part,
            limit=limit or data["limit"],
            split_rows=data["split_rows"],
            filters={**data.get("filters", {}), **part.filters},
            filtered_rows=None if was_cut else part.filtered_rows or data.get("filtered_rows"),
            spread=data.get("spread", False),
        )
        data = merged.describe()
    with ExitStack() as claims:
        folder = claim_run_folder(out, finished.info | {"data": data}, part.rows, claims)
        folder.answers |= {answer.id: answer for answer in answers}
        return folder.finish(scores, {}), part.rows
