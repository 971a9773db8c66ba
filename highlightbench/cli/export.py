"""`highlightbench export`: hand a split to another harness."""

import argparse
import json
import shlex
from pathlib import Path

from . import Commands, positive_int


def add_command(commands: Commands) -> None:
    parser = commands.add_parser(
        "export",
        help="write a task for lmms-eval or VLMEvalKit",
        description="Write a split as an lmms-eval task folder or a VLMEvalKit TSV. It overwrites nothing. "
        "Inspect needs no export: inspect eval highlightbench/highlightbench",
    )
    parser.set_defaults(handler=_export)
    add = parser.add_argument
    add("format", type=str.lower, choices=["lmms-eval", "vlmevalkit"], metavar="FORMAT", help="%(choices)s")
    add("--config", default="synthetic", metavar="NAME|FOLDER", help="as for `run` (default: synthetic)")
    add("--split", default="test", help="test (default) or validation")
    add("--limit", type=positive_int, metavar="N", help="only the first N rows")
    add("--out", type=Path, metavar="DIR", help="default: highlightbench-FORMAT")
    add("--json", action="store_true", help="print the result as JSON")


def _export(arguments: argparse.Namespace) -> None:
    from ..integrations.exports import lmms_eval_task, vlmevalkit_table
    from ..integrations.files import write_new
    from ..run.questions import load_questions

    questions = load_questions(arguments.config, arguments.split, arguments.limit)
    out = arguments.out or Path(f"highlightbench-{arguments.format}")
    folder = shlex.quote(str(out.resolve()))
    if arguments.format == "lmms-eval":
        name, files = lmms_eval_task(questions)
        command = f"lmms-eval eval --include_path {folder} --tasks {name} --model MODEL"
    else:
        name, files = vlmevalkit_table(questions)
        command = f"LMUData={folder} PRED_FORMAT=json python run.py --data {name} --model MODEL --mode infer"
    write_new(out, files)
    if arguments.json:
        paths = [str(out / file) for file in files]
        print(json.dumps({"name": name, "rows": len(questions.rows), "files": paths, "command": command}))
        return
    print(f"Wrote {len(questions.rows):,} questions to {out}. Run them with:\n\n  {command}")
    if arguments.format == "vlmevalkit":
        data = ["--config", questions.config, "--split", questions.split]
        data += ["--limit", str(questions.limit)] if questions.limit else []
        print(f"\nThen score its file of predictions:\n\n  highlightbench score FILE {shlex.join(data)}")
