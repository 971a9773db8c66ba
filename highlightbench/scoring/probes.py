"""The counterfactual probes of one `extremum_reasoning` row (section 4.2 of the paper)."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from .compare import same
from .references import as_list
from .verdict import FORMAT_ERRORS, Verdict, read_gold

VARIANTS = ("n", "Hc", "Uc", "Bc", "Hi", "Ui", "Bi")
FAILURE_KINDS = ("format", "coordinate", "marker_hijacked", "logical")
PROBED_SUBTASK = "extremum_reasoning"


class Probe(NamedTuple):
    value_correct: bool
    marker_hit: bool
    failure: str | None
    """The first of `FAILURE_KINDS` that fits; None for a correct answer."""


def marked_in(variant: str, marked_values: Any) -> list[Any]:
    """The values that a prediction can hit. Variant `n` has none, whatever its row says."""
    return [] if marked_values is None or variant == "n" else as_list(marked_values, "marked_values")


def probe(verdict: Verdict, answer: str | Mapping[str, Any], marked_values: Iterable[str]) -> Probe:
    """Where the predicted value landed, given the row's `answer` and `marked_values`."""
    gold = read_gold(answer)
    if "value" not in gold:
        raise ValueError(f'the gold answer of an {PROBED_SUBTASK} row needs the key "value"')
    value_correct = marker_hit = False
    if verdict.answer and "value" in verdict.answer:
        value = verdict.answer["value"]
        value_correct = verdict.correct or same(value, gold["value"], "value")
        marker_hit = any(same(value, str(marked), "value") for marked in marked_values)
    if verdict.correct:
        failure = None
    elif verdict.reason in FORMAT_ERRORS:
        failure = "format"
    elif value_correct:
        failure = "coordinate"
    else:
        failure = "marker_hijacked" if marker_hit else "logical"
    return Probe(value_correct, marker_hit, failure)
