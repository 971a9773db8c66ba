"""`highlightbench export`: a split for another harness, rows to train on, or a result for the Hub."""

import argparse
import json
import shlex
from pathlib import Path
from typing import Any

from ..dials import DIALS, LEVELS
from ..errors import InputError
from . import Commands, positive_int
from .filters import add_filter_options, comma_list, given_filters

_NO_NAMESPACE = "NAMESPACE"


def add_command(commands: Commands) -> None:
    parser = commands.add_parser(
        "export",
        help="write training rows, a result for the Hub, or a task for another harness",
        description="It overwrites nothing. Inspect needs no export: its task is built in.",
    )
    formats = parser.add_subparsers(title="formats", metavar="FORMAT", required=True)

    def add_format(name: str, handler: Any, about: str, *aliases: str) -> argparse.ArgumentParser:
        parser = formats.add_parser(name, aliases=aliases, help=about, description=f"Write {about}.")
        parser.set_defaults(handler=handler, format=name)
        out = Path(f"highlightbench-{name}")
        parser.add_argument("--out", type=Path, default=out, metavar="DIR", help=f"default: {out}")
        parser.add_argument("--json", action="store_true", help="print the result as JSON")
        return parser

    add = add_format("sft", _export_chats, "fresh rows as chats, for TRL's SFTTrainer").add_argument
    add("--tables", type=positive_int, default=500, metavar="N", help="so many new tables (default: 500)")
    add("--seed", type=int, default=0, metavar="N", help="default: 0")
    add("--rationale", action="store_true", help="each reply first works its answer out, in <think> tags")
    add("--config", choices=["synthetic", "ladder"], help="the kind of table (default: synthetic)")
    add("--dial", type=comma_list, metavar="NAME,...", help=f"of the ladder: {', '.join(DIALS)}")
    add("--level", type=_levels, metavar="N,...", help=f"of the ladder: {LEVELS[0]} to {LEVELS[-1]}")

    add = add_format("eval-results", _export_results, "a run's scores for a model's Hub page").add_argument
    add("run", type=Path, metavar="RUN", help="the folder of a finished run on a whole split")
    add(
        "--namespace", default=_NO_NAMESPACE, help="whose copy of the dataset it cites, as given to `publish`"
    )

    for harness in (
        add_format("lmms-eval", _export_split, "a split as an lmms-eval task folder"),
        add_format("vlmevalkit", _export_split, "a split as a TSV for VLMEvalKit", "VLMEvalKit"),
    ):
        add = harness.add_argument
        add("--config", default="synthetic", metavar="NAME|FOLDER", help="as for `run` (default: synthetic)")
        add("--split", default="test", help="test (default) or validation")
        add("--limit", type=positive_int, metavar="N", help="only the first N rows")
        add_filter_options(harness)


def _levels(text: str) -> list[int]:
    return [positive_int(level) for level in comma_list(text)]


def _export_chats(arguments: argparse.Namespace) -> None:
    from ..integrations.training_sets import FreshRows, write_chats

    out, dials, levels = arguments.out, arguments.dial, arguments.level
    if arguments.config == "synthetic" and (dials or levels):
        raise InputError("--dial and --level choose tables of the ladder, so drop --config synthetic")
    if arguments.config == "ladder" and not dials:
        dials = list(DIALS)
    files, rows = write_chats(
        out, FreshRows(arguments.tables, arguments.seed, dials, levels), arguments.rationale
    )
    if arguments.json:
        print(json.dumps({"tables": arguments.tables, "rows": rows, "files": [str(out / f) for f in files]}))
        return
    tables = f"{arguments.tables:,} new table{'s' * (arguments.tables > 1)}"
    print(f"Wrote {rows:,} chats about {tables} to {out}. Train on them with:\n")
    print(f'  rows = datasets.load_dataset({json.dumps(str(out), ensure_ascii=False)}, split="train")')
    print("  trl.SFTTrainer(MODEL, trl.SFTConfig(max_length=None), train_dataset=rows).train()")


def _export_results(arguments: argparse.Namespace) -> None:
    from ..integrations.files import write_new
    from ..integrations.hub import dataset_id
    from ..integrations.results import eval_results
    from ..run.folder import open_run

    out = arguments.out
    entries, files = eval_results(open_run(arguments.run), dataset_id(arguments.namespace))
    write_new(out, files)
    [path] = [str(out / name) for name in files]
    command = shlex.join(["hf", "upload", "MODEL", path, *files, "--create-pr"])
    if arguments.json:
        results = {entry.task_id: entry.value for entry in entries}
        print(json.dumps({"files": [path], "results": results, "command": command}))
        return
    for entry in entries:
        print(f"{entry.task_id}: {entry.value} ({entry.notes})")
    print(f"\nWrote {path}.")
    if arguments.namespace == _NO_NAMESPACE:
        print(
            f"In it, replace {_NO_NAMESPACE} with the owner of the dataset's copy on the Hub (--namespace)."
        )
    print(f"Offer it to the model's repository with:\n\n  {command}")


def _export_split(arguments: argparse.Namespace) -> None:
    from ..integrations.exports import lmms_eval_task, vlmevalkit_table
    from ..integrations.files import write_new
    from ..run.questions import load_questions

    # The export checks only the images that it writes.
    questions = load_questions(
        arguments.config, arguments.split, arguments.limit, given_filters(arguments), check_images=False
    )
    out = arguments.out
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
        data += [f"--{column}={','.join(values)}" for column, values in questions.filters.items()]
        print(f"\nThen score its file of predictions:\n\n  highlightbench score FILE {shlex.join(data)}")
