"""The `evaluate` module, from a checkout or an installed wheel, with no network and no copying."""

import sys
from importlib.util import module_from_spec, spec_from_file_location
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
    # evaluate.load would write lock files beside the sources, which an installed package may forbid.
    # Under this name, the wrapper's relative imports find the package's own scorer.
    name = f"{__package__}.scoring.{METRIC_NAME}"
    if name not in sys.modules:
        spec = spec_from_file_location(name, metric_folder() / f"{METRIC_NAME}.py")
        assert spec and spec.loader
        module = module_from_spec(spec)
        spec.loader.exec_module(module)
        sys.modules[name] = module
    return sys.modules[name].HighlightbenchEM(**options)
