"""HighlightBench: did a model fail to see a table's markup, or fail to reason with it?"""

from importlib import import_module
from typing import Any

# Each public name is imported on first use, so that `import highlightbench` costs nothing.
_HOMES = {
    "HighlightBenchCallback": "integrations.callback",
    "InputError": "errors",
    "ask": "pipeline.solve",
    "evaluate_model": "run.vlm.in_memory",
    "exact_match_reward": "integrations.reward",
    "judge": "scoring",
    "score": "scoring",
    "generate": "build.stream",
    "load_dataset": "loading",
    "load_metric": "metric",
    "read_table": "pipeline.read",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f".{_HOMES[name]}", __name__), name)
    return value


def __dir__() -> list[str]:
    return __all__
