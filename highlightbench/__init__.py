"""HighlightBench: did a model fail to see a table's markup, or fail to reason with it?

    rows = hb.load_dataset("ladder", "test")
    scores = hb.score([my_model(row["image"], row["question"]) for row in rows], rows)

`evaluate_model` and `HighlightBenchCallback` need PyTorch, which the `vlm` extra installs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .build.stream import generate as generate
    from .errors import InputError as InputError
    from .integrations.callback import HighlightBenchCallback as HighlightBenchCallback
    from .integrations.chats import as_chat as as_chat
    from .integrations.reward import exact_match_reward as exact_match_reward
    from .loading import load_dataset as load_dataset
    from .metric import load_metric as load_metric
    from .pipeline.read import read_table as read_table
    from .pipeline.read import read_tables as read_tables
    from .pipeline.solve import Result as Result
    from .pipeline.solve import ask as ask
    from .run.backend import Answer as Answer
    from .run.backend import Backend as Backend
    from .run.backend import Group as Group
    from .run.folder import Run as Run
    from .run.folder import open_run as open_run
    from .run.questions import load_questions as load_questions
    from .run.runner import run as _run
    from .run.vlm.in_memory import evaluate_model as evaluate_model
    from .scoring import Verdict as Verdict
    from .scoring import judge as judge
    from .scoring import score as score
    from .table import Cell as Cell
    from .table import Docgraph as Docgraph
    from .table import Plan as Plan
    from .table import Unanswerable as Unanswerable
    from .table import execute as execute

    run_backend = _run  # `hb.run` is the package.
else:
    # Each name is imported on first use, so that `import highlightbench` costs nothing. Type checkers see
    # only the branch above, so they catch a misspelt name. A test holds the two branches equal.
    _HOMES = {
        "generate": "build.stream",
        "InputError": "errors",
        "as_chat": "integrations.chats",
        "exact_match_reward": "integrations.reward",
        "load_dataset": "loading",
        "load_metric": "metric",
        "read_table": "pipeline.read",
        "read_tables": "pipeline.read",
        **dict.fromkeys(["Result", "ask"], "pipeline.solve"),
        **dict.fromkeys(["Answer", "Backend", "Group"], "run.backend"),
        **dict.fromkeys(["Run", "open_run"], "run.folder"),
        "load_questions": "run.questions",
        "run_backend": "run.runner",
        **dict.fromkeys(["Verdict", "judge", "score"], "scoring"),
        **dict.fromkeys(["Cell", "Docgraph", "Plan", "Unanswerable", "execute"], "table"),
    }
    _NEED_PYTORCH = {"HighlightBenchCallback": "integrations.callback", "evaluate_model": "run.vlm.in_memory"}

    def __getattr__(name):
        if name == "__all__":
            return __dir__()
        if not (home := _HOMES.get(name) or _NEED_PYTORCH.get(name)):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module = import_module(f".{home}", __name__)
        value = globals()[name] = module.run if name == "run_backend" else getattr(module, name)
        return value

    def __dir__():
        """The names that can be imported here, since `help` and `import *` fetch them all."""
        from .errors import InputError

        try:
            import_module(".run.vlm", __name__)  # It looks for PyTorch, and does not load it.
        except (InputError, ImportError):
            return sorted(_HOMES)
        return sorted(_HOMES | _NEED_PYTORCH)
