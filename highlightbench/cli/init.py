"""`highlightbench init`: put the dataset and the metric in a project."""

import argparse
import json
from pathlib import Path

from . import Commands


def add_command(commands: Commands) -> None:
    parser = commands.add_parser(
        "init",
        help="put the dataset and the metric in your project",
        description='Make load_dataset("highlightbench") and evaluate.load("highlightbench_em") work in a '
        "folder, by copying the two there. It overwrites nothing.",
    )
    parser.set_defaults(handler=_init)
    parser.add_argument("folder", nargs="?", type=Path, default=Path(), metavar="DIR", help="default: here")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def _init(arguments: argparse.Namespace) -> None:
    from ..integrations.release import init_project

    written = init_project(arguments.folder)
    folder = arguments.folder.resolve()
    if arguments.json:
        print(json.dumps({"folder": str(folder), "written": written}))
        return
    print(f"Wrote {len(written)} files." if written else "All the files were there already.", end=" ")
    print(f"With {folder} as the working directory, these work:\n")
    print('  datasets.load_dataset("highlightbench")\n  evaluate.load("highlightbench_em")')
