"""`highlightbench build`: builds a config into a dataset folder."""

import argparse
import json
from pathlib import Path

from ..build.recipe import SEED, TABLES
from . import Commands, build_real, counts_in_words, positive_int

_ABOUT = {
    "synthetic": "invented tables, with questions of all 21 subtasks",
    "counterfactual": "small invented tables, each under seven placements of a markup",
    "ladder": "invented tables that grow harder in one way at a time",
    "diagnostic": "questions asked four times, with more help each time",
}


def add_command(commands: Commands) -> None:
    parser = commands.add_parser("build", help="build a config of the dataset", description=__doc__)
    configs = parser.add_subparsers(title="configs", metavar="CONFIG", required=True)
    for config in TABLES:
        about = _ABOUT[config]
        sub = configs.add_parser(config, help=about, description=f"Builds {about}.")
        sub.add_argument("--out", type=Path, metavar="DIR", help=f"default: a new highlightbench-{config}")
        sub.add_argument("--replace", action="store_true", help="write over the folder's set")
        sub.add_argument("--seed", type=int, default=SEED, help="the default rebuilds the released rows")
        sub.add_argument(
            "--tables",
            type=positive_int,
            default=TABLES[config]["test"],
            metavar="N",
            help="tables in the test split, and at most in any other (default: %(default)s)",
        )
        sub.add_argument("--json", action="store_true", help="print the result as JSON")
        sub.set_defaults(handler=_build, config=config)
    build_real.add_config(configs)


def _build(arguments: argparse.Namespace) -> None:
    from ..build.configs import build_config
    from ..build.store import claim_folder

    config = arguments.config
    folder = claim_folder(arguments.out, Path(f"highlightbench-{config}"), arguments.replace)
    tables = {split: min(count, arguments.tables) for split, count in TABLES[config].items()}
    splits = build_config(config, folder, arguments.seed, tables | {"test": arguments.tables})
    if arguments.json:
        print(json.dumps({"config": config, "folder": str(folder), "splits": splits}))
        return
    for split, counts in splits.items():
        print(f"{split}: {counts_in_words(counts)}")
    print(f"Written to {folder}")
