"""`highlightbench score`: score predictions that were made elsewhere."""

import argparse
import sys
from pathlib import Path

from . import Commands, positive_int


def add_command(commands: Commands) -> None:
    parser = commands.add_parser(
        "score",
        help="score predictions made elsewhere",
        description="Score a file with an id and a prediction for each question, and write a run folder.",
    )
    parser.set_defaults(handler=_score)
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="JSON Lines, JSON, CSV, TSV or xlsx")
    add("--model", metavar="NAME", help="the model's name in reports (default: the file's name)")
    add("--missing-as-wrong", action="store_true", help="count questions with no prediction as wrong")
    add("--config", default="synthetic", metavar="NAME|FOLDER", help="what was answered (default: synthetic)")
    add("--split", default="test", help="test (default) or validation")
    add("--limit", type=positive_int, metavar="N", help="score only the split's first N rows")
    add("--condition", choices=["image", "text", "blind"], default="image", help="what the model was shown")
    add("--out", type=Path, metavar="DIR", help="the run folder (default: one under runs/)")
    add("--json", action="store_true", help="print the scores as JSON")


def _score(arguments: argparse.Namespace) -> None:
    from ..run.imported import MISSING, import_answers
    from ..run.questions import load_questions
    from ..run.runner import write_run
    from .report import write_own_page
    from .scores import print_run

    split = load_questions(arguments.config, arguments.split)
    questions, answers = import_answers(arguments.file, split, arguments.limit, arguments.missing_as_wrong)
    if missing := sum(answer.finish_reason == MISSING for answer in answers):
        print(
            f"{missing:,} of {len(answers):,} questions have no prediction and count as wrong",
            file=sys.stderr,
        )
    model = arguments.model or arguments.file.stem
    finished = write_run(model, questions, answers, arguments.out, arguments.condition)
    print_run(finished, arguments.json)
    write_own_page(finished, questions.rows)
