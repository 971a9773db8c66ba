"""A run's scores as the commands print them."""

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING

from ..scoring import VARIANTS

if TYPE_CHECKING:
    from ..run.folder import Run

_MANY_TRUNCATED = 0.05
_TOTALS = {
    "markup_dependent": "markup-dependent",
    "exact_match_lenient": "lenient match",
    "format_error_rate": "format errors",
    "token_cap_rate": "cut off at the token cap",
}


def print_run(run: "Run", as_json: bool) -> None:
    """Prints the scores by family, or with `as_json` exactly what scores.json holds."""
    if as_json:
        print(json.dumps(run.scores, indent=2))
        return
    data = run.info["data"]
    part = f"the first {data['rows']:,}" if run.is_limited else f"all {data['rows']:,}"
    print(f"{run.info['model']} on {data['config']}/{data['split']}, {part} questions", end="")
    print(f", {run.info['condition']} condition\n\n{format_scores(run.scores)}\n\nRun folder: {run.path}")


def format_scores(scores: Mapping[str, float]) -> str:
    headline = _line("exact match", scores["exact_match"])
    if "ci_low" in scores:
        headline += f"  (95% interval {scores['ci_low']:.1%} to {scores['ci_high']:.1%})"
    if scores.get("token_cap_rate", 0) >= _MANY_TRUNCATED:
        headline += (
            f"\n  {scores['token_cap_rate']:.0%} of answers were cut off at the token cap: "
            "unless the model is looping, raise --max-new-tokens"
        )
    blocks = [
        _by_variant(scores) or _section(scores, "family"),
        headline,
        "\n".join(_line(label, scores[name]) for name, label in _TOTALS.items() if name in scores),
        _section(scores, "failure"),
        _section(scores, "attribution"),
    ]
    return "\n\n".join(filter(None, blocks))


def _line(label: str, share: float) -> str:
    return f"{label:<28}{share:>7.1%}"


def _section(scores: Mapping[str, float], heading: str) -> str:
    lines = [
        _line("  " + name.removeprefix(f"{heading}/"), share)
        for name, share in scores.items()
        if name.startswith(f"{heading}/")
    ]
    return "\n".join([f"By {heading}", *lines]) if lines else ""


def _by_variant(scores: Mapping[str, float]) -> str:
    """The counterfactual config is read by subtask and variant: "no" is nearly always right in it."""
    parts = (name.rpartition("/") for name in scores)
    found = {name for name, _, variant in parts if name and variant in VARIANTS}
    names = sorted(found, key=lambda name: (not name.startswith("subtask/"), name))  # The probes come last.
    lines = [
        f"  {name.removeprefix('subtask/'):<26}"
        + "".join(
            f"{scores[key]:>7.1%}" if (key := f"{name}/{variant}") in scores else f"{'-':>7}"
            for variant in VARIANTS
        )
        for name in names
    ]
    heading = f"{'By variant':<28}" + "".join(f"{variant:>7}" for variant in VARIANTS)
    return "\n".join([heading, *lines]) if lines else ""
