"""`highlightbench publish`: put the dataset and the metric on the Hugging Face Hub."""

import argparse
import json
from pathlib import Path

from ..errors import InputError
from . import Commands, positive_int

_DEFAULT_OUT = Path("highlightbench-hub")
_DEFAULT_TRAIN_TABLES = 1000


def add_command(commands: Commands) -> None:
    parser = commands.add_parser(
        "publish",
        help="upload the dataset and the metric to the Hub",
        description="Upload the dataset NAMESPACE/highlightbench, and the metric as the Space "
        "NAMESPACE/highlightbench_em. Both load without this package.",
    )
    parser.set_defaults(handler=_publish)
    add = parser.add_argument
    add("namespace", metavar="NAMESPACE", help="your user or organisation on the Hub")
    add("--include-real", action="store_true", help="also the real config, which is other people's tables")
    add(
        "--train",
        type=positive_int,
        nargs="?",
        const=_DEFAULT_TRAIN_TABLES,
        default=0,
        metavar="TABLES",
        help="add a train split of so many new tables to synthetic and to ladder (default: %(const)s)",
    )
    add("--private", action="store_true", help="create the two repositories as private")
    add("--dry-run", action="store_true", help="write the same files to a folder, and send nothing")
    add("--out", type=Path, metavar="DIR", help=f"that folder (default: {_DEFAULT_OUT})")
    add("--json", action="store_true", help="print the result as JSON")


def _publish(arguments: argparse.Namespace) -> None:
    from ..integrations.hub import repositories, require_token, upload_repositories, write_repositories

    if arguments.out and not arguments.dry_run:
        raise InputError("--out goes with --dry-run; without both, the files are uploaded")
    if not arguments.dry_run:  # Before minutes go into a train split.
        require_token()
    planned = repositories(arguments.namespace, arguments.include_real, arguments.train)
    if arguments.dry_run:
        places = write_repositories(planned, arguments.out or _DEFAULT_OUT)
    else:
        places = upload_repositories(planned, arguments.private)
    results = [
        {"id": repository.id, "kind": repository.kind, "location": place, "files": sorted(repository.files)}
        for repository, place in zip(planned, places, strict=True)
    ]
    if arguments.json:
        print(json.dumps({"dry_run": arguments.dry_run, "repositories": results}, indent=2))
        return
    for result in results:
        print(f"{result['kind']} {result['id']}: {len(result['files'])} files at {result['location']}")
    if arguments.dry_run:
        print("Nothing was uploaded.")
