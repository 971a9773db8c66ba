"""The `evaluate` module, from a checkout or an installed wheel, with no network."""

from pathlib import Path
from typing import Any

METRIC_NAME = "highlightbench_em"


def metric_folder() -> Path:
    """The folder that `evaluate.load` takes. Its `*.py` files and README.md are the whole metric."""
    package = Path(__file__).resolve().parent
    in_wheel = package / METRIC_NAME
    return in_wheel if in_wheel.is_dir() else package.parent / "metrics" / METRIC_NAME


def load_metric(**options: Any) -> Any:
    """What `evaluate.load("highlightbench_em")` gives, with its options such as `num_process`."""
    import evaluate  # It takes seconds, which callers of metric_folder() need not wait.

    return evaluate.load(str(metric_folder()), **options)
