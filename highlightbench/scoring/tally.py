"""Counts verdicts, batch by batch, and turns the counts into the flat dict of scores."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import repeat
from statistics import fmean
from typing import Any, NamedTuple

from .causes import RUNGS, RungReply, diagnosis_scores
from .intervals import Cluster, rate_interval
from .normalise import normalise
from .probes import FAILURE_KINDS, PROBED_SUBTASK, VARIANTS, marked_in, probe
from .reach import dial_and_level, reach_scores
from .references import as_columns, as_list
from .replies import NotAReply
from .verdict import FORMAT_ERRORS, REASONS, SCORING_VERSION, judge, read_gold

_PRESENCE_SUBTASKS = ("highlight_presence", "underline_presence", "bold_presence")
_PROBED_VARIANTS, _RUNGS = frozenset(VARIANTS), frozenset(RUNGS)
_FACETS = ("family", "subtask", "markup", "variant")
# One tuple for each reason and lenient match, so that a large batch makes no new ones.
_JUDGED = {reason: ((reason, False), (reason, True)) for reason in REASONS}
_IS_CORRECT = {pair: pair[0] == "correct" for pairs in _JUDGED.values() for pair in pairs}


class _Outcome(NamedTuple):
    """All that the scores need to know of a row, but for its table."""

    from_row: bool
    reason: str
    lenient: bool
    family: str | None
    subtask: str | None
    markup: str | None
    variant: str | None
    gold_present: bool | None = None
    value_correct: bool | None = None
    marker_hit: bool | None = None
    failure: str | None = None


class Tally:
    """Counts that add up across batches and processes.

    They grow with the tables and the diagnostic questions, not with the predictions.
    """

    def __init__(self) -> None:
        # Plain tuples in the order of _Outcome, which are much cheaper to make.
        self._outcomes = Counter[tuple[Any, ...]]()
        self._by_table = Counter[tuple[str | None, bool]]()
        # Plain tuples in the order of RungReply.
        self._by_rung = Counter[tuple[Any, ...]]()

    def __len__(self) -> int:
        return self._outcomes.total()

    def add(self, predictions: Iterable[object], references: Any) -> None:
        """Judge a batch. If it is refused, none of it is counted."""
        predictions = as_list(predictions, "predictions")
        columns, from_rows = as_columns(references)
        if len(predictions) != len(columns["answer"]):
            raise ValueError(
                f"Mismatch in the number of predictions ({len(predictions)}) "
                f"and references ({len(columns['answer'])})"
            )
        judged = _judge_each(predictions, columns["answer"])
        facets = [columns[field] for field in _FACETS]
        # Counting whole columns is several times faster than a loop over the rows.
        try:
            variants = set(columns["variant"])
            probes = _probe_each(predictions, columns) if variants & _PROBED_VARIANTS else repeat(())
            outcomes = Counter(zip(judged, *facets, probes, strict=False))
        except TypeError as error:
            raise ValueError(f"a reference's {', '.join(_FACETS)} must be plain values: {error}") from None
        tables = columns["table_id"]
        if None in tables:
            tables = [
                image if own is None else own for own, image in zip(tables, columns["image_id"], strict=True)
            ]
        for (verdict, *names, probed), count in outcomes.items():
            self._outcomes[from_rows, *verdict, *names, *probed] += count
        self._by_table.update(zip(_as_texts(tables), map(_IS_CORRECT.__getitem__, judged), strict=True))
        if variants & _RUNGS:
            questions = (_as_texts(columns[field]) for field in ("table_id", "plan"))
            reasons = (reason for reason, _ in judged)
            replies = zip(*questions, columns["markup"], columns["variant"], reasons, strict=True)
            self._by_rung.update(reply for reply in replies if reply[3] in _RUNGS)

    def counts(self) -> list[Any]:
        """The counts in a form that survives JSON, for `merge` in another process."""
        return [list(counter.items()) for counter in (self._outcomes, self._by_table, self._by_rung)]

    def merge(self, counts: list[Any]) -> None:
        for counter, items in zip((self._outcomes, self._by_table, self._by_rung), counts, strict=True):
            counter.update({tuple(key): count for key, count in items})

    def scores(self) -> dict[str, float]:
        if not self._outcomes:
            raise ValueError("there are no predictions to score")
        outcomes = [(_Outcome(*outcome), count) for outcome, count in self._outcomes.items()]
        hits, rows = Counter[str](), Counter[str]()
        for outcome, count in outcomes:
            for name, hit in _shares(outcome):
                hits[name] += hit * count
                rows[name] += count
        rates = {name: hits[name] / rows[name] for name in sorted(rows)}
        scores = {
            name: rates.pop(name) for name in ("exact_match", "exact_match_lenient", "format_error_rate")
        }
        scores |= {"n": len(self), "scoring_version": SCORING_VERSION}
        if any(outcome.from_row for outcome, _ in outcomes):
            scores["ci_low"], scores["ci_high"] = rate_interval(self._clusters())
        diagnosis = diagnosis_scores({RungReply(*reply): count for reply, count in self._by_rung.items()})
        return scores | rates | _balanced(outcomes) | _failures(outcomes) | reach_scores(rates) | diagnosis

    def _clusters(self) -> list[Cluster]:
        counts = self._by_table
        tables = {table for table, _ in counts} - {None}
        clusters: list[Cluster] = [
            (counts[table, True], counts[table, True] + counts[table, False]) for table in tables
        ]
        # A question that names no table is a cluster of its own.
        return clusters + [(1, 1)] * counts[None, True] + [(0, 1)] * counts[None, False]


def score(predictions: Iterable[object], references: Any) -> dict[str, float]:
    """Score raw model outputs against `answer` strings, dataset rows, a batch of them, or a dataset."""
    tally = Tally()
    tally.add(predictions, references)
    return tally.scores()


def _judge_each(predictions: list[Any], answers: list[Any]) -> list[tuple[str, bool]]:
    """Each verdict's reason, and whether it is a lenient match."""
    judged: list[Any] = []
    try:
        for verdict in map(judge, predictions, answers):
            judged.append(_JUDGED[verdict.reason][verdict.lenient])
    except NotAReply as error:
        raise NotAReply(f"prediction {len(judged)}: {error}") from None
    except (TypeError, ValueError) as error:
        raise ValueError(f"reference {len(judged)}: {error}") from None
    return judged


def _probe_each(predictions: list[Any], columns: dict[str, list[Any]]) -> Iterator[tuple[Any, ...]]:
    """For each row, the fields of `_Outcome` that only counterfactual rows have."""
    fields = (columns[field] for field in ("answer", "subtask", "variant", "marked_values"))
    for index, (answer, subtask, variant, marked) in enumerate(zip(*fields, strict=True)):
        try:
            if variant in _PROBED_VARIANTS and subtask == PROBED_SUBTASK:
                yield None, *probe(judge(predictions[index], answer), answer, marked_in(variant, marked))
            elif variant in _PROBED_VARIANTS and subtask in _PRESENCE_SUBTASKS:
                yield (normalise(read_gold(answer).get("present")) == "true",)
            else:
                yield ()
        except (TypeError, ValueError) as error:
            raise ValueError(f"reference {index}: {error}") from None


def _as_texts(values: list[Any]) -> list[str | None]:
    if set(map(type, values)) <= {str, type(None)}:
        return values
    return [None if value is None else str(value) for value in values]


def _shares(outcome: _Outcome) -> Iterator[tuple[str, bool]]:
    """Each rate that this row is a part of, and whether it counts towards it."""
    correct = outcome.reason == "correct"
    yield "exact_match", correct
    yield "exact_match_lenient", outcome.lenient
    yield "format_error_rate", outcome.reason in FORMAT_ERRORS
    for field in ("family", "subtask", "markup"):
        if (name := getattr(outcome, field)) is not None:
            yield f"{field}/{name}", correct
    if outcome.markup not in (None, "none"):
        yield "markup_dependent", correct
    if outcome.variant in VARIANTS and outcome.subtask is not None:
        yield f"subtask/{outcome.subtask}/{outcome.variant}", correct
    if rung := dial_and_level(outcome.variant):
        yield f"ladder/{rung[0]}/{rung[1]}", correct
    if outcome.value_correct is not None:
        yield f"value_correct/{outcome.variant}", outcome.value_correct
        yield f"marker_hit/{outcome.variant}", bool(outcome.marker_hit)


def _balanced(outcomes: list[tuple[_Outcome, int]]) -> dict[str, float]:
    """The mean of the accuracies on the questions whose answer is yes and on those whose answer is no."""
    hits, rows = Counter[tuple[Any, bool]](), Counter[tuple[Any, bool]]()
    for outcome, count in outcomes:
        if outcome.gold_present is not None:
            hits[outcome.subtask, outcome.gold_present] += count * (outcome.reason == "correct")
            rows[outcome.subtask, outcome.gold_present] += count
    accuracies = defaultdict(list)
    for side in sorted(rows):
        accuracies[f"balanced/{side[0]}"].append(hits[side] / rows[side])
    return {name: fmean(sides) for name, sides in accuracies.items()}


def _failures(outcomes: list[tuple[_Outcome, int]]) -> dict[str, float]:
    kinds = Counter[str | None]()
    for outcome, count in outcomes:
        if outcome.value_correct is not None:
            kinds[outcome.failure] += count
    if not kinds:
        return {}
    failed = kinds.total() - kinds[None]
    return {f"failure/{kind}": kinds[kind] / failed if failed else 0.0 for kind in FAILURE_KINDS}
