"""A run's scores as the commands print them."""

import json
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ..dials import DIALS, LEVELS, reach_in_words
from ..scoring import CAUSES, RUNGS, VARIANTS

if TYPE_CHECKING:
    from ..run.folder import Run

_MANY_TRUNCATED = 0.05
_TOTALS = {"markup_dependent": "markup-dependent", "exact_match_lenient": "lenient match"}
_UNUSABLE = {"format_error_rate": "format errors", "token_cap_rate": "cut off at the token cap"}


def print_run(run: "Run", as_json: bool) -> None:
    """Prints the scores that suit the run's config, or with `as_json` exactly what scores.json holds."""
    if as_json:
        print(json.dumps(run.scores, indent=2))
    else:
        data = run.info["data"]
        print(f"{run.info['model']} on {data['config']}/{data['split']}, {run.selection}", end="")
        print(f", {run.info['condition']} condition\n\n{format_scores(run.scores)}\n\nRun folder: {run.path}")
    print_notes([run])


def print_notes(runs: Sequence["Run"]) -> None:
    """Says what a server charged for, and where it did not do as the settings say."""
    usage: Counter[str] = Counter()
    for run in runs:
        usage.update(run.info.get("notes", {}).get("usage", {}))
    lines = [line for run in runs for line in _departures(run.info["settings"], run.info.get("notes", {}))]
    if usage:
        lines.append(f"Tokens: {usage['prompt_tokens']:,} in, {usage['completion_tokens']:,} out")
    for line in dict.fromkeys(lines):
        print(line, file=sys.stderr)


def _departures(settings: Mapping[str, Any], notes: Mapping[str, Any]) -> Iterator[str]:
    given = settings.get("extra_body", {})
    for sent in notes.get("sent", ()):
        if "temperature" not in sent and "temperature" not in given:
            yield "The server refused temperature 0, so it sampled at its own default."
        for name in ("max_tokens", "max_completion_tokens"):
            if name in sent and name not in given and sent[name] < settings["max_new_tokens"]:
                yield f"The server refused the token cap, so {sent[name]:,} was sent for some or all rows."
    if len(models := notes.get("served_models", ())) > 1:
        yield f"The answers come from more than one model: {', '.join(map(str, models))}."
    if settings.get("thinking") == "off" and notes.get("replies_with_thinking"):
        yield "The model thought in spite of --thinking off: its server may need --extra-body for that."
    if notes.get("replies_outside_schema"):
        yield "Some replies are not plain JSON, so the server did not keep to --decode schema."


def format_scores(scores: Mapping[str, float]) -> str:
    """A total over variants, rungs or levels would only reflect how many rows each has, so it is left out."""
    if own := _by_variant(scores) or _by_rung(scores) or _by_level(scores):
        blocks, shown = [own], _UNUSABLE
    else:
        headline = _line("exact match", scores["exact_match"]) + _interval(scores, "")
        blocks, shown = [_section(scores, "family"), headline], _TOTALS | _UNUSABLE
    lines = [_line(label, scores[name]) for name, label in shown.items() if name in scores]
    if scores.get("token_cap_rate", 0) >= _MANY_TRUNCATED:
        lines.append("  Unless the model is looping, raise --max-new-tokens.")
    if scores.get("refusal_rate"):
        lines.append(_line("refusals", scores["refusal_rate"]))
    blocks += ["\n".join(lines), _section(scores, "failure"), _section(scores, "attribution")]
    return "\n\n".join(filter(None, blocks))


def _interval(scores: Mapping[str, float], prefix: str) -> str:
    if f"{prefix}ci_low" not in scores:
        return ""
    label = "" if prefix else "95% interval "
    return f"  ({label}{scores[f'{prefix}ci_low']:.1%} to {scores[f'{prefix}ci_high']:.1%})"


def _by_rung(scores: Mapping[str, float]) -> str:
    rungs = [_line(f"  {rung}", scores[f"rung/{rung}"]) for rung in RUNGS if f"rung/{rung}" in scores]
    causes = [
        _line(f"  {cause}", scores[f"cause/{cause}"]) + _interval(scores, f"cause/{cause}/")
        for cause in CAUSES
        if f"cause/{cause}" in scores
    ]
    sections = {"Exact match by rung": rungs, "Lost to each cause (95% intervals, for all together)": causes}
    return "\n\n".join("\n".join([heading, *lines]) for heading, lines in sections.items() if lines)


def _by_level(scores: Mapping[str, float]) -> str:
    lines = []
    for dial in dict.fromkeys(name.split("/")[1] for name in scores if name.startswith("ladder/")):
        shares = [scores.get(f"ladder/{dial}/{level}") for level in LEVELS]
        line = f"  {dial:<10}" + "".join(f"{'-':>6}" if it is None else f"{it:>6.0%}" for it in shares)
        if (reach := scores.get(f"reach/{dial}")) is not None:
            line += f"{reach:>7.1f}" + (f"  {reach_in_words(dial, reach)}" if dial in DIALS else "")
        lines.append(line)
    heading = f"{'By level':<12}" + "".join(f"{level:>6}" for level in LEVELS) + f"{'reach':>7}"
    return "\n".join([heading, *lines]) if lines else ""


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
