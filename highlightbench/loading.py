"""Finds and loads the dataset's configs, from any folder and offline."""

import os
import re
from pathlib import Path
from typing import Any

from .errors import InputError

CONFIGS = ("synthetic", "counterfactual", "real", "ladder", "diagnostic")
DEFAULT_CONFIG = "synthetic"
# What a model is shown of a row's table: the image, the gold table as text, or nothing.
CONDITIONS = ("image", "text", "blind")
# A built folder's card states its format under this key.
FORMAT_KEY, FORMAT_VERSION = "highlightbench_format", 1


def cache_folder() -> Path:
    """Where what is built or downloaded on this machine is kept."""
    default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "highlightbench")
    return Path(os.environ.get("HIGHLIGHTBENCH_HOME") or default)


def config_folder(config: str) -> Path:
    """The dataset folder that holds a config, or will once it is built."""
    if config not in CONFIGS:
        raise InputError(f"there is no config {config!r}; the configs are {', '.join(CONFIGS)}")
    return cache_folder() / "real" if config == "real" else Path(__file__).parent


def refuse_train(split: object) -> None:
    if re.match(r"train\b", str(split)):
        raise InputError(
            "there is no stored train split: hb.generate(tables, seed) makes any number of fresh rows, "
            "and `highlightbench export sft` writes them as chats"
        )


def load_dataset(config: str = DEFAULT_CONFIG, split: str | None = None, **options: Any) -> Any:
    """A config as `datasets.load_dataset` returns it. Options such as `streaming` are passed on."""
    refuse_train(split)
    import datasets

    folder = config_folder(config)
    if not (folder / "README.md").exists():
        raise InputError(f"the {config} config is not built yet: run `highlightbench build {config}`")
    return datasets.load_dataset(str(folder), config, split=split, **options)
