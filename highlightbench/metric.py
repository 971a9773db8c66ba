"""The `evaluate` module, from a checkout or an installed wheel, with no network."""

from pathlib import Path
from typing import Any

METRIC_NAME = "highlightbench_em"


def metric_folder() -> Path:
    """The folder that `evaluate.load` takes. Its script imports the scorer from this package."""
    package = Path(__file__).resolve().parent
    in_wheel = package / METRIC_NAME
    return in_wheel if in_wheel.is_dir() else package.parent / "metrics" / METRIC_NAME


def load_metric(**options: Any) -> Any:
    """What `evaluate.load("highlightbench_em")` gives, with its options such as `num_process`."""
    import evaluate  # It takes seconds, which callers of metric_folder() need not wait.

    return evaluate.load(str(metric_folder()), **options)


def standalone_sources() -> dict[str, bytes]:
    """The script with a copy of the scorer beside it, by file name. They load without this package."""
    scorer = sorted(Path(__file__).with_name("scoring").glob("[a-z]*.py"))
    script = metric_folder() / f"{METRIC_NAME}.py"
    sources = {path.name: path.read_text(encoding="utf-8") for path in [*scorer, script]}
    siblings = "".join(f"from .{path.stem} import __name__ as _\n" for path in scorer)
    sources[script.name] = sources[script.name].replace(
        "from highlightbench.scoring.",
        f"# `evaluate` copies only the files that this one names.\n{siblings}from .",
    )
    return {name: source.encode() for name, source in sources.items()}
