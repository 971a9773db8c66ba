"""Where a run fails, in plain sentences. A difference is claimed only where intervals bear it out."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..run.imported import MISSING
from ..scoring import VARIANTS
from ..scoring.probes import PROBED_SUBTASK
from ..subtasks import SUBTASKS
from . import counterfactual as cf
from .accuracy import markup_dependent, names_in
from .comparison import cause_shares, paired, stage_shares, text_partner
from .exhibit import Estimate, Link, points, whole, words
from .results import Result, Test, difference, is_correct, is_usable, share

# Fewer questions than this say nothing about a subtask.
_ENOUGH = 5
_NAMED = 3
_READS_WELL = 0.9
_NOTABLE_SHARE_OF_FAILURES = 0.1
_FORMAT_FAULTS = {
    "empty": "an empty reply",
    "no_json": "a reply with no JSON object",
    "truncated": "an unfinished reply",
    "wrong_keys": "JSON that lacks a key that was asked for",
}
_STAGE_FAULTS = {
    "perception": "reading the table",
    "routing": "understanding the question",
    "execution": "running the plan",
}
_KIND_FAULTS = {
    "format": "the reply holds no usable answer",
    "coordinate": "it gives the right value with the wrong row",
    "marker_hijacked": "it gives the marked distractor's value",
    "logical": "it gives a value that is neither the maximum nor marked",
}


class Finding(NamedTuple):
    claim: str
    evidence: str
    link: Link | None = None


def findings(result: Result, results: Sequence[Result]) -> list[Finding]:
    if not result.failures:
        return [Finding("No failures.", f"Every one of its {len(result.cases):,} answers is right.")]
    if result.is_counterfactual:
        found = [*_steering(result), *_failure_kind(result), *_reporting(result), *_control(result)]
    else:
        found = [*_weakest_subtasks(result), *_presence(result), *_markup(result)]
    found = [*_stages(result), *_format(result), *_image_against_text(result, results), *found]
    failed = f"It fails {len(result.failures):,} of {len(result.cases):,} questions."
    return found or [
        Finding(failed, "They are too few, or too little labelled, to show a pattern.", result.link())
    ]


def _percent(estimate: Estimate) -> str:
    return f"{whole(estimate.value)}%"


def _of(estimate: Estimate) -> str:
    return f"{estimate.count:,} of {estimate.n:,}"


def _points(estimate: Estimate) -> str:
    low, high = estimate.interval or (0, 0)
    return f"{points(estimate.value)} points (95% interval {points(low)} to {points(high)})"


def _listed(names: Sequence[str]) -> str:
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"


def _clearly_below(lower: Estimate, higher: Estimate) -> bool:
    return bool(lower.interval and higher.interval and lower.interval[1] < higher.interval[0])


def _usable_accuracy(result: Result, test: Test) -> Estimate | None:
    """A reply with no usable answer says nothing of what the model saw."""
    return share([case for case in result.cases if test(case) and is_usable(case)], is_correct)


def _format(result: Result) -> Iterator[Finding]:
    failed = [case for case in result.failures if case.answer.finish_reason != MISSING]
    reasons = Counter(case.verdict.reason for case in failed if not is_usable(case))
    if reasons.total() <= _NOTABLE_SHARE_OF_FAILURES * len(failed):
        return
    amount, link = "most" if 2 * reasons.total() > len(failed) else "some", result.link(reason="format")
    if result.is_pipeline:
        evidence = f"It declines {reasons.total():,} of {len(result.cases):,} questions. Its traces say why."
        yield Finding(f"In {amount} failures it gives no answer.", evidence, link)
        return
    evidence = (
        f"{reasons.total():,} of {len(result.cases) - result.missing:,} replies hold no usable answer, "
        f"most often {_FORMAT_FAULTS[reasons.most_common()[0][0]]}."
    )
    if bare := sum(case.verdict.lenient for case in failed):
        evidence += f" The right value is in {bare:,} of them, bare or under another key."
    if capped := sum(case.answer.finish_reason == "length" for case in failed):
        evidence += f" The token cap cut off {capped:,} of the failed replies."
    yield Finding(f"{amount.title()} failures are in the reply's format.", evidence, link)


def _image_against_text(result: Result, results: Sequence[Result]) -> Iterator[Finding]:
    if not (text := text_partner(result, results)):
        return
    seeing, reasoning, unclear = cause_shares(result, text).values()
    gain = difference(paired(text, result))
    if not (seeing and reasoning and unclear and gain):
        return
    if unclear.value > 0.5:
        claim, link = "Unusable replies hide whether it fails to see or to reason.", unclear.link
    # Guessing alone mends some answers from the text, so perception is blamed only with a real gain.
    elif _clearly_below(reasoning, seeing) and gain.value > 0 and gain.excludes(0):
        claim, link = "It fails to see more often than it fails to reason.", seeing.link
    elif _clearly_below(seeing, reasoning):
        claim, link = "It fails to reason more often than it fails to see.", reasoning.link
    else:
        claim, link = "Neither seeing nor reasoning stands out as the cause.", result.link()
    evidence = (
        f"Given the table as text, it mends {_of(seeing)} failures and still gets {reasoning.count:,} wrong"
        + (f"; for {unclear.count:,}, a reply is unusable" if unclear.count else "")
        + f". Accuracy moves by {_points(gain)}."
    )
    yield Finding(claim, evidence, link)


def _stages(result: Result) -> Iterator[Finding]:
    if shares := stage_shares(result):
        worst = max(shares, key=lambda stage: shares[stage].value)
        counts = _listed([f"{found.count:,} in {stage}" for stage, found in shares.items()])
        evidence = f"By its traces, its failures are {counts}."
        yield Finding(f"It fails most often at {_STAGE_FAULTS[worst]}.", evidence, result.link())


def _weakest_subtasks(result: Result) -> Iterator[Finding]:
    names = names_in([result], "subtask", SUBTASKS)
    scores = ((words(name), result.accuracy(subtask=name)) for name in names)
    ranked = sorted(((n, s) for n, s in scores if s and s.n >= _ENOUGH), key=lambda pair: pair[1].value)
    # A short run leaves too few subtasks to call one the lowest.
    if len(ranked) < max(2, len(names) // 2) or ranked[0][1].value == 1:
        return
    best_name, best = ranked[-1]
    hopeless = [name for name, score in ranked if not score.value]
    if len(hopeless) > _NAMED:
        evidence = f"Among them are {_listed(hopeless[:_NAMED])}."
        evidence += f" It does best at {best_name} ({_of(best)})." if best.value else ""
        yield Finding(f"It gets nothing right in {len(hopeless)} subtasks.", evidence, result.link())
        return
    (name, worst), *others = [pair for pair in ranked[:_NAMED] if pair[1].value < best.value] or ranked[:1]
    evidence = f"It gets {_of(worst)} right there."
    if others:
        evidence += f" Next lowest: {_listed([f'{other} ({_of(score)})' for other, score in others])}."
    if len(ranked) < len(names):
        evidence += f" Subtasks with fewer than {_ENOUGH} questions are not ranked."
    yield Finding(f"Its lowest score is in {name}.", evidence, worst.link)


def _presence(result: Result) -> Iterator[Finding]:
    """The plainest test of seeing, for a run that has no text condition beside it too."""
    asked = [case for case in result.cases if case.subtask in cf.PRESENCE and is_usable(case)]
    score = share(asked, is_correct)
    if not score or score.n < 4 * _ENOUGH or result.condition == "blind":
        return
    guess = max(Counter(case.row["answer"] for case in asked).values()) / len(asked)
    if score.value <= guess or not score.excludes(guess):
        evidence = (
            f"Asked only whether a cell is highlighted, underlined or bold, it gets {_of(score)} usable "
            f"replies right ({_percent(score)}). Always giving the same answer would get {guess:.0%}."
        )
        yield Finding("It shows no sign of telling marked cells from plain ones.", evidence)


def _markup(result: Result) -> Iterator[Finding]:
    marked, plain = markup_dependent(result), result.accuracy(markup="none")
    if not (marked and plain and _clearly_below(marked, plain)):
        return
    evidence = f"It gets {_percent(marked)} of them right, and {_percent(plain)} of the others."
    scores = {name: result.accuracy(markup=name) for name in names_in([result], "markup") if name != "none"}
    known = {name: score for name, score in scores.items() if score and score.n >= _ENOUGH}
    link = None
    if len(known) > 1:
        worst = min(known, key=lambda name: known[name].value)
        named = "several markups at once" if worst == "several" else worst
        evidence += f" It scores lowest with {named} ({_of(known[worst])})."
        link = known[worst].link
    yield Finding("It does worse on questions that depend on markup.", evidence, link)


def _steering(result: Result) -> Iterator[Finding]:
    helped, misled = (
        cf.shift(result, cf.PLACEMENTS[name]) for name in ("Target marked", "Distractor marked")
    )
    if not (helped and misled):
        return
    if misled.value < 0 and misled.excludes(0):
        claim = "A marker on the wrong cell pulls its answer away."
    elif helped.value > 0 and helped.excludes(0):
        claim = "It leans on a marker to find the maximum."
    else:
        claim = "These tables do not show that a marker steers it."
    evidence = (
        f"Against no marker, accuracy on a column's maximum moves by {_points(misled)} with a distractor "
        f"marked, and by {_points(helped)} with the maximum marked."
    )
    yield Finding(claim, evidence, result.link(subtask=PROBED_SUBTASK))


def _failure_kind(result: Result) -> Iterator[Finding]:
    if kinds := {kind: found for kind, found in cf.failure_kinds(result).items() if found}:
        kind = max(kinds, key=lambda kind: kinds[kind].value)
        evidence = f"In {_of(kinds[kind])} failed extremum answers, {_KIND_FAULTS[kind]}."
        yield Finding(f"Its commonest failure is {cf.KIND_LABELS[kind]}.", evidence, kinds[kind].link)


def _reporting(result: Result) -> Iterator[Finding]:
    there, absent = (_usable_accuracy(result, cf.is_presence(marked)) for marked in (True, False))
    if not (there and absent):
        return
    evidence = (
        f"Of its usable replies, {_percent(there)} are right when the markup is there, "
        f"and {_percent(absent)} when it is not."
    )
    if _clearly_below(there, absent):
        yield Finding("Asked about a markup, it leans to no.", evidence)
    elif _clearly_below(absent, there):
        yield Finding("Asked about a markup, it leans to yes.", evidence)


def _control(result: Result) -> Iterator[Finding]:
    scores = [
        score for variant in VARIANTS if (score := result.accuracy(subtask=cf.CONTROL, variant=variant))
    ]
    if len(scores) < 2 or scores[0].n < _ENOUGH:
        return
    low, high = min(scores, key=lambda score: score.value), max(scores, key=lambda score: score.value)
    span = _percent(low) if _percent(low) == _percent(high) else f"{_percent(low)} to {_percent(high)}"
    evidence = f"The control, which only reads one cell, scores {span} across the variants."
    if low.value >= _READS_WELL:
        yield Finding("Plain reading is not the problem.", evidence)
    elif (
        usable := _usable_accuracy(result, lambda case: case.subtask == cf.CONTROL)
    ) and usable.value < _READS_WELL:
        yield Finding("It fails at plain reading of a cell.", evidence, result.link(subtask=cf.CONTROL))
