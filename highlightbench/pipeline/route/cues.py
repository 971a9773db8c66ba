"""Stage 2's last resort, for a prompt whose keys say what is wanted and whose sentences have no parse.

Word order is given up, so only the plainest questions are allowed: each word must be a cue of one of the
forms below, or say no more than the keys do. A `not`, a second column or a second markup fits no form.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from functools import reduce
from math import inf
from typing import Any, NamedTuple

from .lattice import Lattice, Reading
from .meaning import MISSING, Comparison, Frame, Mark, Pick, With
from .rules.conditions import as_text, blend, pointing

# A word is passed over only in about its likeliest sense, and all senses together may cost this much more.
_SLACK, _MOST_STRAIN = 0.15, 1.0

_ANY_ARROW = Mark(frozenset({"arrow"}))

Cue = tuple[str, Any]


class _Form(NamedTuple):
    """The cues that a kind of question needs, those that it may have, and the terminals that add nothing."""

    keys: str
    needed: str
    optional: str = ""
    idle: str = ""


_IDLE = """Noun: Noun:cell Noun:value Which Where Own:it Own:row Someone And Text Really Directly Reported
    Exactly Quantity:any Quantity:own Line Grade Number:1 Step Both Whichever"""
_LINES = "Noun:row Noun:column Quantity Direction:down Direction:up Ordinal:1"
_ASKING = f"{_LINES} YesNo Correct"
_FORMS = (
    _Form("values", "mark", "row column region", "Quantity"),
    _Form("count", "mark", "row column region", "Function:count Function:sum Quantity:all"),
    _Form("columns", "mark", "region", "Noun:column Noun:label Noun:header"),
    _Form("present", "mark row column", "", _ASKING),
    _Form("missing", "missing row column", "", _ASKING),
    _Form("consistent", "mark column order", "", f"{_ASKING} Sort Versus Rest Relation:equals Audit"),
    _Form("rows", "threshold column", "mark", f"{_LINES} Noun:label"),
    _Form("rows", "missing column", "", f"{_LINES} Noun:label"),
    _Form("value", "row column", "", "Noun:row Noun:column"),
    _Form("value", "mark column its_row", "", "Noun:column"),
    _Form("value", "number direction", "steps"),
    _Form("value", "mark direction", "steps row column"),
    _Form("value", "function decimals", "mark row column", "Quantity:all Direction:down"),
    _Form("down left right up", "row column", "", f"{_LINES} Direction Side Around Number:4 Or Near"),
    _Form("row value", "order column", "mark", f"{_LINES} Sort Place"),
    _Form("row", "order column", "mark", f"{_LINES} Noun:label"),
    _Form("column row", "order mark", "", f"{_LINES} Sort Noun:label"),
    _Form("ranking", "order number column", "", f"{_LINES} Sort Place Starting"),
    _Form(
        "difference row",
        "row other_row column",
        "",
        f"{_LINES} Or Versus Difference Lead HowMuch:distance Relation:above Pick:largest YesNo Own:other",
    ),
)


def frames_from_cues(lattice: Lattice, keys: Set[str]) -> dict[Frame, float]:
    """What the question can mean in the forms that have these keys, with the cost of each."""
    frames: dict[Frame, float] = {}
    limit = lattice.least_cost() + _MOST_STRAIN
    has_way = any("Direction" in dict(reading.terminals) for reading in lattice.readings)
    for form in (form for form in _FORMS if set(form.keys.split()) == keys):
        for cues, cost in _gathered(lattice, form).items():
            if (
                cost <= limit
                and (frame := _frame(cues, form))
                and not (has_way and _ANY_ARROW in (*frame.tests, frame.verdict))
            ):
                frames[frame] = min(cost, frames.get(frame, inf))
    return frames


def _gathered(lattice: Lattice, form: _Form) -> dict[frozenset[Cue], float]:
    """The sets of cues that account for every word."""
    allowed, idle = {*form.needed.split(), *form.optional.split()}, {*_IDLE.split(), *form.idle.split()}
    reached: dict[int, dict[frozenset[Cue], float]] = defaultdict(dict, {0: {frozenset(): 0.0}})
    for reading, cue in sorted(_takes(lattice.readings, idle), key=lambda take: take[0].start):
        if cue is None or cue[0] in allowed:
            for cues, cost in reached[reading.start].items():
                more = cues | {cue} if cue else cues
                kinds = [kind for kind, _ in more if kind not in ("mark", "row")]
                if len(kinds) == len(set(kinds)) and len(more) <= len(allowed) + 2:
                    after = reached[reading.end]
                    after[more] = min(cost + reading.cost, after.get(more, inf))
    return reached[len(lattice.tokens)]


def _takes(readings: Sequence[Reading], idle: Set[str]) -> Iterator[tuple[Reading, Cue | None]]:
    """Each way to take a word, or two words in a row: as a cue, or as nothing."""
    starting: dict[int, list[Reading]] = defaultdict(list)
    for reading in readings:
        starting[reading.start].append(reading)
    for reading in readings:
        least = min(other.cost for other in starting[reading.start] if other.end == reading.end)
        is_restricting = "only" in reading.links and "Noun:label" in idle and "Quantity" not in idle
        is_idle = all(idle & {category, f"{category}:{_sense(m)}"} for category, m in reading.terminals)
        if is_idle and reading.cost <= least + _SLACK and not is_restricting:
            yield reading, None
        # In `what is the red cell under?`, the step goes the other way.
        is_stranded = "Side" in dict(reading.terminals) and all(
            "stop" in r.links for r in starting[reading.end]
        )
        if (cue := _cue(*reading.terminals)) and not is_stranded:
            yield reading, cue
        beside = starting[reading.end] if reading.terminals else []
        for _ in range(2):  # `greater than 40`, `an arrow that points up`
            beside = beside + [r for link in beside if _joins(link) for r in starting[link.end]]
        for second in (second for second in beside if second.terminals):
            if cue := _cue(*reading.terminals, *second.terminals):
                yield reading._replace(end=second.end, cost=reading.cost + second.cost - 0.3), cue


def _joins(reading: Reading) -> bool:
    return not reading.terminals and reading.cost < 0.1 and reading.links <= {"than", "rel"}


def _sense(meaning: Any) -> str:
    if isinstance(meaning, Frame):
        return meaning.kind
    return str(meaning[0] if isinstance(meaning, Comparison | Pick) else meaning)


def _cue(*terminals: tuple[str, Any]) -> Cue | None:
    match terminals:
        case [("Name", Frame(rows=rows, columns=columns))]:
            return ("row", rows[0]) if rows else ("column", columns[0])
        case [("Mark", mark)]:
            return "mark", mark
        case [("Mark", mark), ("Text", _)] if as_text(mark):
            return "mark", as_text(mark)
        case [("Direction", way), ("Mark", mark)] | [("Mark", mark), ("Direction", way)] if pointing(
            mark, way
        ):
            return "mark", pointing(mark, way)
        case (
            [("Missing", _)]
            | [("No", _), ("Noun", Frame(kind="value"))]
            | [("No" | "Not", _), ("Reported", _)]
        ):
            return "missing", MISSING
        case [("Pick", Pick(by="value", order="largest" | "smallest" | "best" | "worst" as order))]:
            return "order", order
        case [("Relation" | "Preposition", Comparison(by="value") as comparison), ("Number", number)]:
            return "threshold", Comparison(comparison.relation, operand=number)
        case [("Number", count), ("Decimals", _)] if count.isdecimal() and len(count) < 2:
            return "decimals", int(count)
        case [("Number", count), ("Noun" | "Step", _)] if count.isdecimal() and int(count):
            return "steps", int(count)
        case [("Number", number)]:
            return "number", number
        case [("Direction" | "Side", way)]:
            return "direction", way
        case [("Function", "sum" | "mean" | "average" as function)]:
            return "function", "sum" if function == "sum" else "mean"
        case [("Noun", Frame(kind="header" | "label" as region))]:
            return "region", region
        case [("Noun", Frame(kind="row", plural=False))] | [("Own", "row")] | [("InRowOf", _)]:
            return "its_row", True
        case [("Quantity", "own"), ("Noun", Frame(kind="row"))]:
            return "its_row", True
    return None


def _frame(cues: frozenset[Cue], form: _Form) -> Frame | None:
    said = dict(cues)
    rows = tuple(sorted((row for kind, row in cues if kind == "row"), key=sorted))
    marks = sorted((mark for kind, mark in cues if kind == "mark"), key=lambda mark: len(mark.kinds))
    mark = reduce(lambda first, second: first and blend(first, second), marks) if marks else None
    is_pair = "other_row" in form.needed
    if not {*said, "other_row"} >= set(form.needed.split()) or (marks and not mark):
        return None
    if len(rows) != 2 if is_pair else len(rows) > 1:
        return None
    frame = Frame(
        rows,
        (said["column"],) if "column" in said else (),
        tuple(filter(None, (mark, said.get("threshold"), said.get("missing")))),
        Pick(said["order"]) if "order" in said else None,
        (((said["direction"],), said.get("steps")),) if "direction" in said else (),
        function=said.get("function"),
        decimals=said.get("decimals"),
        kind=said.get("region", "cell"),
    )
    return _asked(frame, form.keys, said)


def _asked(frame: Frame, keys: str, said: dict[str, Any]) -> Frame | None:
    """The cells that the cues describe, with what the keys ask of them."""
    match keys:
        case "present" | "missing":
            return frame.but(tests=(), verdict=frame.tests[0])
        case "consistent":
            return frame.but(pick=None, verdict=frame.pick, kind="value")
        case "values" | "rows":
            return frame.but(plural=True)
        case "count":
            return frame.but(plural=True, function="count")
        case "columns":
            return frame.but(plural=True, also=frozenset({"column"}))
        case "ranking":
            is_count = said["number"].isdecimal() and int(said["number"]) > 1
            return frame.but(pick=Pick(said["order"], top=int(said["number"]))) if is_count else None
        case "down left right up":
            return frame.but(moves=((("up", "down", "left", "right"), None),), kind="")
        case "value" if "its_row" in said:
            return frame.but(
                tests=(With(Frame(tests=(With(Frame(tests=frame.tests, kind="cell")),), kind="row")),)
            )
        case "value" if "number" in said:
            return frame.but(tests=(Comparison("equals", operand=said["number"]),))
    return frame.but(kind="", plural=bool(frame.function))
