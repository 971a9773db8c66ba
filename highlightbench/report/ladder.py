"""The `ladder` config: a curve for each dial, and each run's reach."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import cycle, islice
from typing import NamedTuple

from ..dials import DIALS, LEVELS, reach_in_words
from ..scoring.reach import reach
from ..table import Docgraph
from .accuracy import HEADERS
from .exhibit import LINE_COLORS, Column, Estimate, Exhibit, Line, heading
from .results import Case, JudgedRun, is_correct, share

# A whole table, made small, would not show how these dials' levels differ.
_SEEN_CLOSE_UP = ("fill", "weight", "underline", "ink")
# In levels. A short run gives a wider interval than this, and then its reach is not put in words.
_SETTLED_WITHIN = 3


class Reach(NamedTuple):
    """`level` is None where the run lacks a level that would settle it."""

    dial: str
    level: float | None
    interval: tuple[float, float]

    @property
    def number(self) -> str:
        low, high = self.interval
        return f"{'unknown' if self.level is None else format(self.level, '.1f')} ({low:.1f} to {high:.1f})"

    @property
    def words(self) -> str:
        if self.level is None:
            return "the run lacks the level at which it falls"
        low, high = self.interval
        return "not established" if high - low > _SETTLED_WITHIN else reach_in_words(self.dial, self.level)


def curves(result: JudgedRun) -> dict[str, dict[int, Estimate]]:
    """The accuracy at each level of each dial that the run has."""
    by_variant: dict[str, list[Case]] = defaultdict(list)
    for case in result.cases:
        by_variant[case.variant].append(case)
    found = {
        dial: {
            level: score
            for level in LEVELS
            if (score := share(by_variant[rung := f"{dial}-{level}"], is_correct, result.link(variant=rung)))
        }
        for dial in DIALS
    }
    return {dial: curve for dial, curve in found.items() if curve}


def reaches(result: JudgedRun) -> list[Reach]:
    """An interval runs from the reach of the levels' lower bounds to that of their upper bounds."""
    found = []
    for dial, curve in curves(result).items():
        bounds = [(level in curve and curve[level].interval) or (0, 1) for level in LEVELS]
        low, high = (reach(dict(zip(LEVELS, side, strict=True))) or 0 for side in zip(*bounds, strict=True))
        found.append(Reach(dial, reach({level: score.value for level, score in curve.items()}), (low, high)))
    return found


def exhibits(results: Sequence[JudgedRun]) -> list[Exhibit]:
    scores = [curves(result) for result in results]
    reached = [{found.dial: found for found in reaches(result)} for result in results]
    cases = [case for result in results for case in result.cases if case.row["image"]]
    # A level is pictured by one of its fuller tables.
    asked = Counter(case.row["table_id"] for case in cases)
    cases.sort(key=lambda case: -asked[case.row["table_id"]])
    samples = {case.variant: case for case in reversed(cases)}
    return [
        Exhibit(
            f"ladder-{name}",
            "levels",
            f"{heading(name)}: {dial.about}",
            " ".join(
                f"{result.name} reaches {found[name].number}: {found[name].words}."
                for result, found in zip(results, reached, strict=True)
                if name in found
            ),
            HEADERS,
            [_column(name, level, samples.get(f"{name}-{level}")) for level in LEVELS],
            [
                Line(result.labels, [found[name].get(level) for level in LEVELS])
                for result, found in zip(results, scores, strict=True)
                if name in found
            ],
            [
                color
                for color, found in zip(islice(cycle(LINE_COLORS), len(scores)), scores, strict=True)
                if name in found
            ],
        )
        for name, dial in DIALS.items()
    ]


def _column(dial: str, level: int, sample: Case | None) -> Column:
    column = Column(
        f"Level {level}", about=DIALS[dial].levels[level - 1], image=sample.row["image"] if sample else None
    )
    if not (sample and dial in _SEEN_CLOSE_UP and sample.row.get("docgraph")):
        return column
    graph = Docgraph.from_json(sample.row["docgraph"])
    left, top, right, bottom = max(graph.data_cells, key=lambda cell: cell.marked).box
    return column._replace(
        close_up=((left + right - graph.size[0]) // 2, (top + bottom - graph.size[1]) // 2)
    )
