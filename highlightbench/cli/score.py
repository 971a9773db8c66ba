"""`highlightbench score`: score predictions that were made elsewhere, or a run folder again."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import InputError
from ..files import read_json_object
from ..loading import CONDITIONS, DEFAULT_CONFIG
from . import Commands, positive_int
from .filters import add_filter_options, given_filters

if TYPE_CHECKING:
    from ..run.folder import Run


def add_command(commands: Commands) -> None:
    parser = commands.add_parser(
        "score",
        help="score predictions made elsewhere, or a run again",
        description="Score a file with an id and a prediction for each question, and write a run folder. "
        "Given a run folder, score its answers again by today's rules.",
    )
    parser.set_defaults(handler=_score)
    add = parser.add_argument
    add(
        "source",
        type=Path,
        metavar="FILE|RUN_FOLDER",
        help="JSON Lines, JSON, CSV, TSV, xlsx, Parquet or an Inspect log, perhaps gzipped; or a run folder",
    )
    add("--model", metavar="NAME", help="the model's name in reports (default: the file's name)")
    add("--missing-as-wrong", action="store_true", help="count questions with no prediction as wrong")
    add("--config", metavar="NAME|FOLDER", help="what was answered (default: synthetic)")
    add("--split", help="test (default) or validation")
    add("--limit", type=positive_int, metavar="N", help="score only the first N rows")
    add("--condition", choices=CONDITIONS, help="what the model was shown (default: image)")
    add("--out", type=Path, metavar="DIR", help="the run folder (default: one under runs/)")
    add("--json", action="store_true", help="print the scores as JSON")
    add_filter_options(parser)


def _score(arguments: argparse.Namespace) -> None:
    from .report import write_own_page
    from .scores import print_run

    finished, rows = _score_run(arguments) if arguments.source.is_dir() else _score_file(arguments)
    print_run(finished, arguments.json)
    write_own_page([finished], [rows])


def _score_run(arguments: argparse.Namespace) -> tuple["Run", list[dict[str, Any]]]:
    from ..run.folder import keep_rows_from, open_run
    from ..run.rescoring import rescore

    earlier = open_run(arguments.source)
    for name, recorded in _recorded_options(earlier.info).items():
        given = getattr(arguments, name)
        if given in (None, recorded) or (name == "config" and Path(given).resolve() == Path(recorded)):
            continue
        if name == "config" and Path(given).is_dir() and not earlier.keeps_rows:
            keep_rows_from(earlier, Path(given))
        else:
            raise InputError(
                f"{earlier.path} was run with the {name} {recorded}, which it keeps: drop --{name}"
            )
    return rescore(earlier, arguments.limit, given_filters(arguments), arguments.out)


def _score_file(arguments: argparse.Namespace) -> tuple["Run", list[dict[str, Any]]]:
    from ..run.imported import import_answers
    from ..run.questions import load_questions
    from ..run.runner import write_run
    from ..scoring.replies import MISSING

    file = arguments.source
    options = {"model": file.name.removesuffix(".gz").rpartition(".")[0], "config": DEFAULT_CONFIG}
    options |= {"split": "test", "condition": "image"}
    data: dict[str, Any] = {}
    if info := _run_that_wrote(file):
        options, data = _recorded_options(info), info["data"]
    options |= {name: given for name in options if (given := getattr(arguments, name))}

    split = load_questions(options["config"], options["split"], check_images=False)
    filters = data.get("filters", {}) | given_filters(arguments)
    questions = split.select(arguments.limit or data.get("limit"), filters, data.get("spread", False))
    answers = import_answers(file, split, questions, arguments.missing_as_wrong)
    if missing := sum(answer.finish_reason == MISSING for answer in answers):
        print(
            f"{missing:,} of {len(answers):,} questions have no prediction and count as wrong",
            file=sys.stderr,
        )
    finished = write_run(options["model"], questions, answers, arguments.out, options["condition"])
    return finished, questions.rows


def _run_that_wrote(file: Path) -> dict[str, Any] | None:
    """The run.json of the folder, if this is a run's own file of predictions."""
    info_file = file.with_name("run.json")
    if file.name not in ("predictions.jsonl", "predictions.partial.jsonl") or not info_file.is_file():
        return None
    try:
        info = read_json_object(info_file)
        _recorded_options(info)
    except (ValueError, KeyError, TypeError):
        return None  # Another program's.
    return info


def _recorded_options(info: dict[str, Any]) -> dict[str, str]:
    data = info["data"]
    return {
        "model": info["model"],
        "config": data["config"],
        "split": data["split"],
        "condition": info["condition"],
    }
