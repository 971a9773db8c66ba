"""`highlightbench build`: builds a config into a dataset folder."""

import argparse
import json
from pathlib import Path

from ..build.recipe import SEED, TABLES
from . import Commands, build_real, positive_int


def add_command(commands: Commands) -> None:
    parser = commands.add_parser("build", help="build a config of the dataset", description=__doc__)
    configs = parser.add_subparsers(title="configs", metavar="CONFIG", required=True)
    for config, about in (
        ("synthetic", "invented tables, with questions of all 21 subtasks"),
        ("counterfactual", "small invented tables, each under seven placements of a markup"),
    ):
        sub = configs.add_parser(config, help=about, description=f"Builds {about}.")
        sub.add_argument(
            "--out", type=Path, default=f"highlightbench-{config}", metavar="DIR", help="default: %(default)s"
        )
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

    tables = {split: min(count, arguments.tables) for split, count in TABLES[arguments.config].items()}
    splits = build_config(
        arguments.config, arguments.out, arguments.seed, tables | {"test": arguments.tables}
    )
    if arguments.json:
        print(json.dumps({"config": arguments.config, "folder": str(arguments.out), "splits": splits}))
        return
    for split, counts in splits.items():
        print(f"{split}: {counts['images']:,} images, {counts['questions']:,} questions")
    print(f"Written to {arguments.out}")
