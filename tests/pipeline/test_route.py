import json
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import highlightbench as hb
from benchmarks.pipeline_free_questions import outcome
from highlightbench.pipeline.route import parse_prompt
from highlightbench.pipeline.route.words import SENSES, is_operation
from highlightbench.pipeline.solve import Solver
from highlightbench.table import Cell, Docgraph, Plan


def written_questions(file):
    """One case for each answer in the file, with all its wordings."""
    cases = []
    for line in Path(__file__).with_name(file).read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            table = line.strip("[]")
        elif line.startswith(" "):
            cases[-1][2].append(line.strip())
        elif not line.startswith("#"):
            cases.append((table, json.loads(line), []))
    return [pytest.param(*case, id=case[2][0]) for case in cases]


def is_right(answer, gold):
    if gold is None or answer is None:
        return answer is gold
    return hb.judge(json.dumps(answer), json.dumps(gold)).correct


@pytest.fixture(scope="module")
def solvers(tables):
    return {name: Solver(graph) for name, graph in tables.items()}


def failures(solver, gold, wordings, keys=""):
    results = {question: solver.ask(question.removeprefix("~ ") + keys) for question in wordings}
    assert all((result.answer is None) == bool(result.reason) for result in results.values())
    return {
        question: result.answer or result.reason
        for question, result in results.items()
        if not (is_right(result.answer, gold) or (question.startswith("~") and result.answer is None))
    }


@pytest.mark.parametrize(("table", "gold", "wordings"), written_questions("questions.txt"))
def test_every_wording_gets_the_answer(solvers, table, gold, wordings):
    assert not failures(solvers[table], gold, wordings)


@pytest.mark.parametrize(
    ("table", "gold", "wordings"),
    written_questions("questions.txt") + written_questions("questions_with_keys.txt"),
)
def test_every_wording_gets_the_answer_under_its_keys(solvers, table, gold, wordings):
    keys = "\nReply with JSON only: " + json.dumps(dict.fromkeys(gold or ["answer"], "..."))
    assert not failures(solvers[table], gold, wordings, keys)


@pytest.mark.parametrize(
    "line", Path(__file__).with_name("composed.txt").read_text(encoding="utf-8").splitlines()[1:]
)
def test_a_composed_question_is_answered_by_the_plan_in_its_trace(solvers, line):
    question, gold = line.rsplit("|", 1)
    result = solvers["models"].ask(question.removeprefix("~ "))
    if question.startswith("~") and result.answer is None:
        return
    assert outcome(result.answer, {"answer": json.loads(gold)}, has_keys=False).startswith("right"), (
        result.reason
    )
    if result.answer:
        plan, graph = Plan.from_dict(result.trace["plan"]), Docgraph.from_dict(result.trace["docgraph"])
        assert hb.execute(plan, graph).answer == result.answer


@pytest.mark.parametrize("dial", ["depth", "shades", "weights", "size"])
def test_the_ladders_questions_are_routed_right(dial):
    for row in hb.generate(1, 7, dial=dial, level=5 if dial == "depth" else 2):
        result = hb.ask(Docgraph.from_json(row["docgraph"]), row["question"])
        assert is_right(result.answer, json.loads(row["answer"])), (row["question"], result.reason)


@pytest.mark.parametrize(
    "caption",
    [
        "Table 2: Results. Bold marks results that use extra data.",
        "Bold: uses extra data. Underlined values are the second best.",
        "Bold: uses extra data. The second-best Recall is underlined.",
    ],
)
def test_a_mark_goes_by_the_meaning_that_the_caption_gives_it(tables, caption):
    graph = replace(tables["models"], caption=caption)
    assert hb.ask(graph, "Which models use extra data?").answer == {"rows": ["Beech", "Larch"]}
    assert hb.ask(graph, "Which Recall values do not use extra data?").answer == {
        "values": ["71.5", "68.2", "77.3"]
    }
    assert hb.ask(graph, "Who is second best on Recall?").answer == {"row": "Larch"}
    assert "'extra'" in hb.ask(tables["models"], "Which models use extra data?").reason


@pytest.mark.parametrize("label", ["Reviewer 2", "State of the art", "w/o filter", "Gold medal", "Top 3"])
def test_a_label_is_never_taken_for_an_idiom(tables, label):
    graph = tables["models"]
    graph = replace(graph, cells=tuple(replace(c, text=label) if c.text == "Elm" else c for c in graph.cells))
    assert hb.ask(graph, f"What is the Cost of {label}?").answer == {"value": "380"}


@pytest.mark.parametrize("casual", [False, True], ids=["whole prompt", "lower case, unquoted, no keys"])
def test_the_validation_split_is_routed_right(casual):
    rows = (
        hb.load_dataset("synthetic", split="validation").remove_columns("image").shard(3, 0, contiguous=False)
    )
    solvers = {graph: Solver(Docgraph.from_json(graph)) for graph in set(rows["docgraph"])}
    wrong = []
    for row in rows:
        question = row["question"].splitlines()[0].lower().replace('"', "") if casual else row["question"]
        if not is_right(solvers[row["docgraph"]].ask(question).answer, json.loads(row["answer"])):
            wrong.append(question)
    assert not wrong


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ('highest latency\nReply with JSON only: {"value": <number>}', {"value": "62"}),
        ('highest latency, as {"Method": ..., "best_score": ...}', {"Method": "DETR", "best_score": "62"}),
        ("How many rows have a bold value? Answer as {'n': 0}", {"n": 4}),
        ('is detr latency bold {"answer": bool}', {"answer": False}),
        pytest.param(
            'below 42.0 in coco ap\n{"value": <number>}',
            {"value": "43.6"},
            marks=pytest.mark.xfail(reason="it takes 42.0 for a threshold, and gives no answer"),
        ),
        ('the cell below 42.0 in coco ap\n{"value": <number>}', {"value": "43.6"}),
        ('below 36 in coco ap\n{"rows": [...]}', {"rows": ["YOLOv5-s"]}),
        ('detr latency\n{"author": ..., "year": ...}', None),
    ],
)
def test_a_template_gives_its_keys(tables, question, answer):
    assert hb.ask(tables["detection"], question).answer == answer


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Value in Cost, same row as the cell highlighted in yellow.", {"value": "380"}),
        (
            "After rounding to 1 decimal place, the sum of the values that are bold equals what?",
            {"value": "105.1"},
        ),
        ("Value in Cost, not the same row as the cell highlighted in yellow.", None),
        ("Value in Cost, same row as the cell highlighted in yellow, Score.", None),
    ],
)
def test_keys_do_not_make_an_unclear_question_clear(tables, question, answer):
    assert hb.ask(tables["models"], question + '\n{"value": <number>}').answer == answer


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        ("latency of CenterNet", "'CenterNet'"),
        ("DETR's AP", "'COCO / AP', 'VOC / AP'"),
        ("variance of latency", "'variance'"),
        ("which latencies are odd", "'odd'"),
        ("who is not bold and underlined or red and yellow in latency", "two things|cannot"),
        ("what is left of the bold cell", "found 5"),
    ],
)
def test_a_refusal_names_its_cause(tables, question, cause):
    result = hb.ask(tables["detection"], question)
    assert result.answer is None
    assert any(part in result.reason for part in cause.split("|"))


@pytest.mark.parametrize(
    "keys", ["", pytest.param('\n{"answer": ...}', marks=pytest.mark.xfail(reason="it gives an empty list"))]
)
def test_arithmetic_that_names_nothing_of_the_table_gets_no_answer(tables, keys):
    assert hb.ask(tables["detection"], "what is 2+2" + keys).answer is None


@pytest.mark.xfail(reason="it gives the median of all the columns together")
def test_a_median_of_nothing_named_gets_no_answer(tables):
    assert hb.ask(tables["detection"], "What is the median?").answer is None


def test_a_level_that_was_misread_once_still_matches(tables):
    graph = tables["detection"]
    slips = {(0, 3): "V0C", (1, 4): "APS0", (3, 0): "RetlnaNct"}
    cells = tuple(replace(cell, text=slips.get((cell.row, cell.column), cell.text)) for cell in graph.cells)
    assert hb.ask(replace(graph, cells=cells), "RetinaNet VOC / AP50").answer == {"value": "78.8"}


def test_signs_tell_labels_apart():
    texts = [["", "ANLS", "△ANLS"], ["Ours", "1", "2"], ["Ours+", "3", "4"], ["Ours−", "5", "6"]]
    cells = tuple(Cell(r, c, text=text) for r, row in enumerate(texts) for c, text in enumerate(row))
    solver = Solver(Docgraph((90, 90), 1, 1, cells))
    answers = [
        solver.ask(f"{row[0]} {column}").answer["value"] for row in texts[1:] for column in texts[0][1:]
    ]
    assert answers == list("123456")


def test_the_gate_sends_only_unsettled_questions_to_stage_two(tables):
    clear = hb.ask(tables["detection"], "highest latency")
    unsettled = hb.ask(tables["detection"], "what's under the red number")
    assert (clear.trace["stage"], unsettled.trace["stage"]) == (1, 2)
    assert {"op": "filter", "test": "color", "argument": "red"} in unsettled.trace["plan"]["steps"]


def test_an_assumption_is_told(tables):
    result = hb.ask(tables["tricky"], "who has the best error rate")
    assert "lower is taken to be better" in result.caveats[0]


def test_remarks_on_conventions_are_no_part_of_the_question():
    prompt = parse_prompt(
        'Who wins?\nAn arrow says which way is better. Join levels with " / ". The first 2 columns hold row'
        ' labels. Lower is better.\nReply with JSON only: {"row": <label>}'
    )
    assert (prompt.question.split(), list(prompt.keys)) == (
        ["Who", "wins?", "Lower", "is", "better."],
        ["row"],
    )
    assert prompt.label_columns == 2


@pytest.mark.parametrize("question", [None, "why " * 1001])
def test_what_is_no_question_is_refused(tables, question):
    with pytest.raises(hb.InputError):
        hb.ask(tables["detection"], question)


OF_THE_TABLES = [
    "DETR",
    "ours",
    "coco",
    "ap",
    "latency",
    "Mean",
    "top-1",
    "supervised",
    "44.8",
    "0",
    "3",
    "25M",
]
WORDS = st.sampled_from(
    sorted(" ".join(words) for words in SENSES if is_operation(words[0]))
) | st.sampled_from([*OF_THE_TABLES, *'?.,()"-<>=↑\n{}'])


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.lists(WORDS, max_size=12).map(" ".join) | st.text(max_size=40),
    st.sampled_from(["detection", "tricky"]),
)
def test_any_text_gets_a_plan_that_reruns_or_a_reason(tables, question, table):
    result = hb.ask(tables[table], question)
    trace = json.loads(json.dumps(result.trace))
    if result.answer is None:
        assert result.reason
    else:
        assert hb.execute(Plan.from_dict(trace["plan"]), tables[table]).answer == result.answer
        assert len(trace["steps"]) == len(trace["plan"]["steps"])


def test_a_sentence_that_is_set_aside_is_a_caveat(tables):
    result = hb.ask(tables["detection"], "My parrot ate the notes. What is DETR's latency?")
    assert result.answer == {"value": "62"}
    assert result.caveats == ('the question is taken to be only "What is DETR\'s latency?"',)
