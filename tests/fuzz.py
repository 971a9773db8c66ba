"""Coverage-guided fuzzing of our three parsers. What it finds belongs in the ordinary tests.

Usage: pip install atheris; python tests/fuzz.py answers|plans|latex [-max_total_time=150] [libFuzzer options]

Each byte picks a piece of the language, so the search is over structure and not over spelling.
"""

import contextlib
import json
import re
import sys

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
ARGUMENTS = {
    "select": {"region": dsl.REGIONS, "rows": [[1], ["A", 2]], "columns": [[1], ["B", 2]], "group": TEXTS},
    "filter": {
        "test": [*MARKUPS, "marked", "missing", "equals", "above"],
        "argument": TEXTS,
        "negate": [True],
    },
    "move": {"direction": dsl.DIRECTIONS, "steps": [2], "column": REFS},
    "rank": {"order": dsl.ORDERS, "top": [2, 3]},
    "aggregate": {"function": dsl.FUNCTIONS, "decimals": [0, 12]},
    "check": {"test": ["any", *dsl.ORDERS]},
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

    def step(op):
        given = {name: pick([(), values, values, JUNK]) for name, values in ARGUMENTS[op].items()}
        return {"op": op} | {name: pick(values) for name, values in given.items() if values}

    steps = [step("select"), *(step(pick(list(ARGUMENTS))) for _ in range(pick(range(4))))]
    reading = pick(dsl.READINGS)
    cells, covered = [], set()
    for row, column in ((row, column) for row in range(4) for column in range(3)):
        looks = {"text": pick(TEXTS), "bold": pick([False, True]), "arrow": pick([None, "up", "down"])}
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
        assert len(set(selected)) == len(selected) and set(selected) <= set(execution.evidence)
        if reading == "row" and not any(isinstance(step, Rank) for step in plan.steps):
            assert len({row for cell in selected for row in cell.rows} & set(graph.data_rows)) == 1


def latex(data):
    with contextlib.suppress(UnusableTable):
        for table in find_tables(Manuscript(typeset_text(spell(data, LATEX)))):
            with contextlib.suppress(UnusableTable):
                assert r"\HBbegin" in document(table)
                assert all(cell.column_span > 0 for row in source_rows(table)[0] for cell in row)


if __name__ == "__main__":
    target = {"answers": answers, "plans": plans, "latex": latex}[sys.argv.pop(1)]
    defaults = ["-max_total_time=150", "-max_len=96", "-len_control=0", "-timeout=3"]
    atheris.Setup([sys.argv[0], *defaults, *sys.argv[1:]], target)
    atheris.Fuzz()
