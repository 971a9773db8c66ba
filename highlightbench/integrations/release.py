"""The files of the dataset and of the metric, as they go into a user's project or onto the Hub."""

from pathlib import Path

import yaml

from ..errors import InputError
from ..loading import DEFAULT_CONFIG, config_folder
from ..metric import METRIC_NAME, standalone_sources
from .files import Files, under, write_new

DATASET_NAME = "highlightbench"


def cards_folder() -> Path:
    package = Path(__file__).resolve().parents[1]
    return package / "cards" if (package / "cards").is_dir() else package.parent / "cards"


def dataset_files() -> Files:
    """The bundled configs, with their card and its pictures."""
    folder = config_folder(DEFAULT_CONFIG)
    pictures = {f"pictures/{path.name}": path.read_bytes() for path in sorted(folder.glob("pictures/*.png"))}
    return {**data_files(folder), **pictures, "README.md": _card(folder / "README.md")}


def data_files(folder: Path, only: str | None = None) -> Files:
    """The Parquet files that a dataset folder's card names, for all of its configs or `only` one."""
    metadata = next(yaml.safe_load_all((folder / "README.md").read_bytes()))
    configs = [config for config in metadata["configs"] if only in (None, config["config_name"])]
    names = [entry["path"] for config in configs for entry in config["data_files"]]
    return {name: (folder / name).read_bytes() for name in names}


def metric_files() -> Files:
    return standalone_sources() | {"README.md": _card(cards_folder() / "metric.md")}


def _card(file: Path) -> bytes:
    """With plain line ends, whichever git checked out, since `publish` looks for its headings."""
    return file.read_text(encoding="utf-8").encode()


def init_project(folder: Path) -> list[str]:
    """Makes the two bare names load in a folder. Returns the files that it had to add."""
    script = folder / DATASET_NAME / f"{DATASET_NAME}.py"
    if script.exists():
        raise InputError(f"`datasets` would take {script} for a loading script and refuse it: rename it")
    if (folder / "metrics" / METRIC_NAME).is_dir() and (folder / DATASET_NAME / "__init__.py").is_file():
        return []  # A clone, where both names load as it is.
    return write_new(folder, under(DATASET_NAME, dataset_files()) | under(METRIC_NAME, metric_files()))
