"""`highlightbench run`: evaluate a model."""

import argparse
import json
from pathlib import Path

from ..errors import InputError
from ..loading import CONDITIONS, CONFIGS, DEFAULT_CONFIG
from . import Commands, positive_int
from .filters import add_filter_options, given_filters
from .model import add_model_options, open_backend

_CONFIG_HELP = f"{', '.join(CONFIGS)}, or a folder with your own questions (default: {DEFAULT_CONFIG})"
_CONDITION_HELP = "show the image (default), the gold table as text, or neither"
_OUT_HELP = "the run folder, or for several configs the folder that holds them (default: under runs/)"


def add_command(commands: Commands) -> None:
    parser = commands.add_parser(
        "run",
        help="evaluate a model",
        description="Evaluate a model and print its scores. The same command resumes a run that stopped.",
    )
    parser.set_defaults(handler=_run)
    add = parser.add_argument
    add("--config", default=DEFAULT_CONFIG, metavar="NAME|FOLDER,...", help=_CONFIG_HELP)
    add("--split", default="test", help="test (default) or validation")
    add("--limit", type=positive_int, metavar="N", help="only the first N rows of each config")
    add("--condition", choices=CONDITIONS, default="image", help=_CONDITION_HELP)
    add("--out", type=Path, metavar="DIR", help=_OUT_HELP)
    add("--json", action="store_true", help="print the scores as JSON")
    add_filter_options(parser)
    add_model_options(parser, default_decode="free")


def _run(arguments: argparse.Namespace) -> None:
    from ..run.placement import RUNS, folder_name
    from ..run.processes import launched_processes
    from ..run.questions import load_questions
    from ..run.several import part_folders, part_names, run_each, select_each
    from .report import write_own_page
    from .scores import print_run

    splits = [load_questions(config, arguments.split) for config in _configs(arguments.config)]
    splits = list({split.config: split for split in splits}.values())
    parts = select_each(splits, arguments.limit, given_filters(arguments))
    is_one = len(splits) == 1
    folders = [arguments.out] if is_one else part_folders(parts, arguments.out)
    with launched_processes() as processes:
        backend = open_backend(arguments, "free", arguments.condition)
        runs = run_each(backend, parts, folders, arguments.condition, arguments.max_pixels, processes)
    if not runs:
        return
    names = part_names(parts)
    if arguments.json and not is_one:
        print(json.dumps({name: run.scores for name, run in zip(names, runs, strict=True)}, indent=2))
    else:
        for run in runs:
            print_run(run, arguments.json)
            print(end="" if run is runs[-1] else "\n")
    # Named after the runs' own folders, so that other settings get another page.
    holder = arguments.out or RUNS / folder_name(runs[0].path.name, "and", *names[1:])
    write_own_page(runs, [part.rows for part in parts], None if is_one else holder / "report.html")


def _configs(text: str) -> list[str]:
    names = [text] if Path(text).is_dir() else [name.strip() for name in text.split(",")]
    if not all(names):
        raise InputError(f"--config takes names or folders with a comma between each two, not {text!r}")
    return names
