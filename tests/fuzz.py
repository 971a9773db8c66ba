"""Coverage-guided fuzzing of our three parsers. What it finds belongs in the ordinary tests.

Usage: pip install atheris; python tests/fuzz.py answers|plans|latex [-max_total_time=150] [libFuzzer options]

Each byte picks a piece of the language, so the search is over structure and not over spelling.
"""

import contextlib
import json
import re
import sys
from typing import get_args

import atheris

with atheris.instrument_imports(include=["highlightbench"]):
    from highlightbench.build.real.cross_check import source_rows
    from highlightbench.build.real.document import document
    from highlightbench.build.real.latex import typeset_text
    from highlightbench.build.real.left_out import UnusableTable
    from highlightbench.build.real.manuscript import Manuscript
    from highlightbench.build.real.tables import find_tables
    from highlightbench.errors import InputError
    from highlightbench.scoring import REASONS, Reply, has_thinking, judge
    from highlightbench.scoring.extract import extract
    from highlightbench.table import MARKUPS, Cell, Docgraph, Plan, Rank, Unanswerable, execute
    from highlightbench.table import plan as dsl
    from highlightbench.table.markups import GRADES

ANSWER = [
    *"{}[]():,'\"\\ \n\t.-+e03ax%±é٣\ud800",
    *('{"values":', '"row":', '"a"', "'b'", '{"a":1}', "null", "True", "NaN", "1e999999999", "1,000"),
    *("\\u00e9", "\\ud83d", "\\ude00", "\\x4", "\\U0010ffff", '\\"', "```", "**", "<think>", "</think>"),
    *(
        '{"a":',
        "a:",
        "<",
        ">",
        "<label>",
        "...",
        "“",
        "”",
        "//",
        "/*",
        "*/",
        "# ",
        " or ",
        "\\text{",
        "²",
        "$",
    ),
    *("[THINK]", "[/THINK]", "\\boxed{", "Answer:", '"role":"assistant"', '"content":', '"choices":'),
]
LATEX = [
    *"{}[]()&%*|\n 1x\\",
    *("#1", "[1]", "[2]", "{2}", "{lc}", "1.5", r"\\", r"\a", r"\b", r"\a\a\a\a", r"\b\b\b\b", r"\def\a"),
    *(r"\def\b", r"\let", r"\newcommand", r"\newcolumntype", r"\definecolor", r"\useunder", r"\setlength"),
    *(
        r"\iffalse",
        r"\else",
        r"\fi",
        r"\verb",
        r"\url{",
        r"\cite",
        r"\caption",
        r"\multicolumn",
        r"\multirow",
    ),
    *(r"\cmidrule", r"\rowcolors", r"\tabcolsep", r"\small", r"\endhead", r"\begin", r"\end", " to "),
    *(
        rf"\{edge}{{{name}}}"
        for edge in ("begin", "end")
        for name in ("tabular", "longtable", "tabu", "table")
    ),
]
TEXTS = ["", "A", "B", "–", "1.5", "1.50", "-2", "0", "7M", "1e-999", "1,234 ± 2%", "9" * 40, "n/a"]
JUNK = [None, True, -1, 1.0, 10**30, "", "\ud800", [], [[]], {}]
REFS = [*TEXTS[:3], 0, 1, 2]
# Each stands for some steps that are drawn in turn.
SUB_PLAN, CONDITIONS = object(), object()
NUMBERS = ["0", "1.5", "-2", "7M", SUB_PLAN, SUB_PLAN]
LINES = [[1], ["A", 2], ["B"], SUB_PLAN]
# An operator's required arguments, and its optional ones.
ARGUMENTS = {
    "select": ({}, {"region": dsl.REGIONS, "rows": LINES, "columns": LINES, "group": TEXTS}),
    "filter": (
        {
            "test": [
                *(*MARKUPS, "marked", "missing", "equals", "inverted"),
                *(*dsl.COMPARISONS, *dsl.MEMBERSHIPS, *dsl.ORDERS),
            ]
        },
        {"argument": [*NUMBERS, "A", "up"], "negate": [True], "column": REFS, "by": GRADES},
    ),
    "any_of": ({"conditions": [CONDITIONS]}, {"negate": [True]}),
    "all_of": ({"conditions": [CONDITIONS]}, {"negate": [True]}),
    "move": ({}, {"direction": dsl.DIRECTIONS, "steps": [2], "column": REFS}),
    "along": ({"line": dsl.LINES}, {"to": LINES}),
    "rank": ({"order": dsl.ORDERS}, {"top": [2, 3, None], "by": GRADES, "ties": [True], "start": [2]}),
    "each": ({"line": dsl.LINES, "steps": [SUB_PLAN]}, {}),
    "aggregate": ({"function": dsl.FUNCTIONS}, {"decimals": [0, 12], "by": GRADES}),
    "calculate": ({"function": dsl.CALCULATIONS, "operand": NUMBERS}, {"decimals": [0, 12]}),
    "compare": ({"test": ["equals", *dsl.COMPARISONS], "operand": NUMBERS}, {"negate": [True]}),
    "check": ({"test": ["any", *dsl.ORDERS]}, {"negate": [True]}),
}


def spell(data, pieces):
    return "".join(pieces[byte % len(pieces)] for byte in data)


def answers(data):
    text = spell(data, ANSWER)
    for gold in ('{"values": ["3", {"a": 1}]}', '{"a": "3"}', '{"a": 1, "row": "x"}'):
        verdict = judge(text, gold)
        assert verdict.reason in REASONS and json.dumps(verdict.answer)
        # The cap takes credit away, and never gives any.
        assert judge(Reply(text), gold) or not judge(Reply(text, "length"), gold)
    if has_thinking(text) or "\ud800" in text or not text.strip():
        return
    # Braces in the prose turn the standard library's reader off, and ours must agree with it.
    assert repr(extract(text, {"a"})) == repr(extract("{x} " + text, {"a"}))
    assert not judge(f"[THINK]{text.replace('[/THINK]', '')}", '{"a": 1}')
    with contextlib.suppress(json.JSONDecodeError, RepeatedKey):
        gold = json.loads(text, object_pairs_hook=without_repeats)
        if isinstance(gold, dict) and gold and not re.search(r"<|\.\.\.", text):
            assert judge(Reply(f"{{x}} So: {text}."), text).correct


class RepeatedKey(Exception):
    pass


def without_repeats(pairs):
    if len({key.casefold() for key, _ in pairs}) < len(pairs):
        raise RepeatedKey
    return dict(pairs)


def plans(data):
    draw = atheris.FuzzedDataProvider(data)

    def pick(options):
        return options[draw.ConsumeIntInRange(0, len(options) - 1)]

    def value(options, depth):
        chosen = pick(pick([options] * 15 + [JUNK]))
        if chosen is not SUB_PLAN and chosen is not CONDITIONS:
            return chosen
        ops = list(ARGUMENTS) if chosen is SUB_PLAN else ["filter", "any_of", "all_of"]
        return [step(pick(ops), depth - 1) for _ in range(pick([1, 2, 3]) if depth else 0)]

    def step(op, depth=2):
        required, optional = ARGUMENTS[op]
        given = required | {name: options for name, options in optional.items() if pick([0, 0, 1])}
        return {"op": op} | {name: value(options, depth) for name, options in given.items()}

    steps = [step("select"), *(step(pick(list(ARGUMENTS))) for _ in range(pick(range(4))))]
    reading = pick(dsl.READINGS)
    cells, covered = [], set()
    for row, column in ((row, column) for row in range(4) for column in range(3)):
        looks = {"text": pick(TEXTS), "bold": pick([False, True]), "arrow": pick([None, "up", "down"])}
        looks |= {grade: pick(range(3)) for grade in GRADES}
        cell = Cell(row, column, pick([1, 1, 2]), pick([1, 1, 3]), **looks)
        if covered.isdisjoint(positions := {(r, c) for r in cell.rows for c in cell.columns}):
            cells.append(cell)
            covered |= positions
    graph = Docgraph((0, 0), pick([1, 0, 2]), pick([1, 0, 2]), tuple(cells))
    with contextlib.suppress(InputError, Unanswerable):
        plan = Plan.from_json(json.dumps({"steps": steps, "answer": {"key": reading}}))
        assert Plan.from_json(plan.to_json()) == plan
        execution = execute(plan, graph)
        json.dumps([execution.answer, *(result.to_dict() for result in execution.trace)])
        selected = execution.trace[-1].cells
        assert len(set(selected)) == len(selected), plan
        if any(isinstance(step, dsl.Each) for step in plan.steps):  # It may make cells of its own.
            return
        assert set(selected) <= set(execution.evidence), plan
        if reading == "row" and not any(isinstance(step, Rank) for step in plan.steps):
            assert len({row for cell in selected for row in cell.rows} & set(graph.data_rows)) == 1, plan


def latex(data):
    with contextlib.suppress(UnusableTable):
        for table in find_tables(Manuscript(typeset_text(spell(data, LATEX)))):
            with contextlib.suppress(UnusableTable):
                assert r"\HBbegin" in document(table)
                assert all(cell.column_span > 0 for row in source_rows(table)[0] for cell in row)


if __name__ == "__main__":
    assert set(ARGUMENTS) == {operator.op for operator in get_args(get_args(dsl.Step)[0])}
    target = {"answers": answers, "plans": plans, "latex": latex}[sys.argv.pop(1)]
    length = 192 if target is plans else 96  # Its table alone takes about 90 bytes.
    defaults = ["-max_total_time=150", f"-max_len={length}", "-len_control=0", "-timeout=3"]
    atheris.Setup([sys.argv[0], *defaults, *sys.argv[1:]], target)
    atheris.Fuzz()
