"""The diagnostic's hints: where the marks are, and the table as text. Written here, and read back here."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from typing import Any

from .docgraph import Cell, Docgraph
from .markups import GRADE_KINDS, MARKUP_KINDS
from .plan import BY_HEADER_ARROW, Filter, Plan, Select, walk
from .text import table_from_lines, table_lines

_TOLD = "The table's markup is as follows. Rely on this list, even where you cannot see the marks."
_TYPED = (
    "Here is the table as text, without its markup: one row a line, with | between cells. A merged cell is "
    "written once, and {merged} stands for its other positions. Columns of row labels, on the left: "
)
_CAPTION = "Caption: "
_NOUNS = {"data": "Data cells", "header": "Headers", "label": "Row labels"}
_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*"')
_PLACE = re.compile(rf"(row|columns?) ((?:{_QUOTED.pattern}(?:, )?)+)")
_MOST_STEPS = 32


def told(question: str, plan: Plan, graph: Docgraph, also: Iterable[str] = ()) -> str:
    """The question, after a list of the cells with the markups that it depends on, and with `also` those.

    The list covers the whole table and gives no value, so it does the seeing and nothing else.
    """
    if not plan.markups:
        return question
    steps = list(walk(plan.steps))
    by_value = {step.test for step in steps if isinstance(step, Filter) and step.argument}
    words = {getattr(step, field, None) for step in steps for field in ("test", "order", "by")}
    regions = {"data", *(step.region for step in steps if isinstance(step, Select))}
    lines = [_TOLD]
    for name in (*MARKUP_KINDS, *GRADE_KINDS):
        if name in words or name in also:
            for region in (region for region in _NOUNS if region in regions):
                lines += _lines(graph, region, name, by_value=name in by_value or name in GRADE_KINDS)
    if words & BY_HEADER_ARROW:
        lines += _lines(graph, "header", "arrow", by_value=True)
    return "\n".join([*lines, "", question])


def typed(question: str, graph: Docgraph) -> str:
    """The question, after the table as text with no markup."""
    caption = [_CAPTION + graph.caption] if graph.caption else []
    return "\n".join(
        [f"{_TYPED}{graph.label_columns}.", *table_lines(graph.unmarked()), *caption, "", question]
    )


def take_hints(prompt: str, graph: Docgraph) -> tuple[str, Docgraph]:
    """The bare question, and the table that was read from pixels with all that the prompt says about it."""
    if prompt.startswith(_TYPED):
        hint, _, prompt = prompt.partition("\n\n")
        lead, *lines = hint.split("\n")
        caption = lines.pop().removeprefix(_CAPTION) if lines and lines[-1].startswith(_CAPTION) else ""
        graph = table_from_lines(lines, int(re.sub(r"\D", "", lead[len(_TYPED) :])[:3] or 0), caption)
    if prompt.startswith(_TOLD):
        hint, _, prompt = prompt.partition("\n\n")
        graph = _as_told(hint.split("\n")[1:], graph)
    return prompt, graph


def _subject(region: str, name: str, value: Any) -> str:
    if name in GRADE_KINDS:
        return f"{_NOUNS[region]} with {GRADE_KINDS[name].noun} {value} (1 is the lightest)"
    kind = MARKUP_KINDS[name]
    words = kind.wordings[0] if value is True else kind.wordings_with_value[0].format(value)
    return f"{_NOUNS[region]} that are {words}"


_SUBJECTS = {
    _subject(region, name, value): (region, name, value)
    for region in _NOUNS
    for name in (*MARKUP_KINDS, *GRADE_KINDS)
    for value in (range(1, _MOST_STEPS + 1) if name in GRADE_KINDS else (True, *MARKUP_KINDS[name].values))
}


def _cells(graph: Docgraph, region: str) -> dict[tuple[str, str], Cell]:
    """A region's cells by their row's and column's labels. A header has no row, and a label no column."""
    rows, columns = graph.row_labels, graph.column_labels
    if region == "header":
        return {("", label): cells[-1] for n, label in columns.items() if (cells := graph.header_cells(n))}
    if region == "label":
        return {(label, ""): cells[-1] for n, label in rows.items() if (cells := graph.label_cells(n))}
    return {(rows[row], columns[column]): graph.at(row, column) for row in rows for column in columns}


def _lines(graph: Docgraph, region: str, name: str, by_value: bool) -> Iterator[str]:
    places: dict[Any, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for (row, column), cell in _cells(graph, region).items():
        if value := getattr(cell, name):
            places[value if by_value else True][row] += [column] if column else []
    for value, rows in sorted(places.items()) or [(True, {})]:
        listed = "; ".join(_place(row, columns) for row, columns in rows.items())
        yield f"{_subject(region, name, value)}: {listed or 'none'}."


def _place(row: str, columns: list[str]) -> str:
    row, *columns = (json.dumps(label, ensure_ascii=False) for label in (row, *columns))
    parts = [f"row {row}"] if row != '""' else []
    parts += [f"column{'s' * (len(columns) > 1)} {', '.join(columns)}"] if columns else []
    return " in ".join(parts)


def _as_told(lines: list[str], graph: Docgraph) -> Docgraph:
    marks: dict[Cell, dict[str, Any]] = defaultdict(dict)
    for subject, _, listed in (line.partition(": ") for line in lines):
        if subject not in _SUBJECTS:
            continue
        region, name, value = _SUBJECTS[subject]
        cells, kind = _cells(graph, region), MARKUP_KINDS.get(name)
        for cell in cells.values():
            marks[cell].setdefault(name, kind.absent if kind else 0)
        for place in _places(listed, graph):
            if place in cells:
                unnamed = value is True and kind and kind.values
                marks[cells[place]][name] = (getattr(cells[place], name) or unnamed[0]) if unnamed else value
    return graph.with_marks(marks)


def _places(listed: str, graph: Docgraph) -> Iterator[tuple[str, str]]:
    row = ""
    for noun, quoted in _PLACE.findall(listed):
        labels = [json.loads(label) for label in _QUOTED.findall(quoted)]
        if noun == "row":
            row = _nearest(labels[0], graph.row_labels)
            yield row, ""
        else:
            yield from ((row, _nearest(label, graph.column_labels)) for label in labels)


def _nearest(label: str, labels: Mapping[int, str]) -> str:
    """The table's spelling of a label, which a reader may have got a little wrong."""
    known = list(labels.values())
    return label if label in known else next(iter(get_close_matches(label, known, n=1)), label)
