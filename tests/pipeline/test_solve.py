import json
from dataclasses import replace

import pytest

import highlightbench as hb
from highlightbench.pipeline.attribution import error_shares, failed_stage
from highlightbench.pipeline.read import Reading
from highlightbench.table import MARKUPS, Docgraph, Plan, Rank, Select

VAGUE = "who is the sluggard, latency-wise"
SLOWEST = Plan((Select(columns=("Latency (ms)",)), Rank("largest")), {"row": "row"})


def reading_of(graph, **doubtful):
    """The graph as a reader gives it that is sure of all but `doubtful`: markup={position: score}."""
    evidence, likeliest = {}, {}
    for cell in graph.cells:
        at = cell.row, cell.column
        evidence[at] = {m: doubtful.get(m, {}).get(at, float(bool(getattr(cell, m)))) for m in MARKUPS}
        likeliest[at] = {"bold": True, "underline": True, "arrow": cell.arrow or "down"}
    return Reading(graph, evidence, likeliest)


def changed(graph, position, **changes):
    cells = (replace(c, **changes) if (c.row, c.column) == position else c for c in graph.cells)
    return replace(graph, cells=tuple(cells))


def test_the_trace_holds_every_stage(tables):
    result = hb.ask(tables["detection"], "sum of the yellow cells")
    trace = result.trace
    assert Docgraph.from_dict(trace["docgraph"]) == tables["detection"]
    assert trace["meaning"] == "take all cells; keep those that are highlighted in yellow; take their sum"
    assert [(step["step"]["op"], len(step["cells"])) for step in trace["steps"]] == [
        ("select", 35),
        ("filter", 3),
        ("aggregate", 3),
    ]
    assert trace["steps"][-1]["result"] == result.answer["value"] == "184.4"
    assert [cell.text for cell in result.cells] == ["42.0", "57.4", "85.0"]


@pytest.mark.parametrize(
    ("position", "is_bold", "score", "answer"),
    [
        ((4, 5), False, 0.3, {"value": "41"}),
        ((4, 5), False, 0.01, None),
        ((2, 5), True, 0.6, {"value": "41"}),
        ((2, 5), True, 0.99, None),
    ],
    ids=["nearly seen", "surely absent", "barely seen", "surely a second"],
)
def test_stage_two_overrules_weak_evidence_only(tables, position, is_bold, score, answer):
    reading = reading_of(changed(tables["detection"], position, bold=is_bold), bold={position: score})
    result = hb.ask(reading, "what is above the bold cell in latency")
    assert result.answer == answer
    assert any("weak evidence" in caveat for caveat in result.caveats) == bool(answer)


def test_a_ranking_recovers_from_too_few_numbers(tables):
    result = hb.ask(tables["detection"], "7 highest latencies")
    assert len(result.answer["ranking"]) == 6
    assert "only 6 cells hold a number" in result.caveats


def test_the_planner_answers_only_what_the_router_does_not_understand(tables):
    prompts = []

    def planner(prompt):
        prompts.append(prompt)
        return f"<think>{{hm}}</think>```json\n{SLOWEST.to_json()}\n```"

    assert hb.ask(tables["detection"], "lowest latency", planner).answer["row"] == "YOLOv5-s"
    assert not prompts
    assert hb.ask(tables["detection"], VAGUE).answer is None
    result = hb.ask(tables["detection"], VAGUE, planner)
    assert (result.answer, result.trace["planned_by"]) == ({"row": "DETR"}, "llm")
    assert VAGUE in prompts[0]
    assert "VOC / AP50" in prompts[0]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("null", "no plan"),
        ('{"row": "DETR"}', "invalid plan"),
        ('{"steps": [{"op": "select"}, {"op": "exec"}], "answer": {"row": "row"}}', "invalid plan"),
        ('{"steps": [{"op": "select"}], "answer": {"row": "rows"}}', "does nothing"),
        (SLOWEST.to_json().replace("Latency (ms)", "Speed"), "'Speed'"),
        (replace(SLOWEST, answer={"who": "row"}).to_json(), "keys"),
    ],
)
def test_a_bad_plan_gives_no_answer(tables, reply, cause):
    result = hb.ask(tables["detection"], VAGUE + '\n{"row": <label>}', lambda prompt: reply)
    assert result.answer is None
    assert cause in result.reason


def test_each_error_goes_to_the_first_swap_that_mends_it(tables):
    def row(question, winner):
        gold = {"docgraph": tables["detection"].to_json(), "plan": SLOWEST.to_json()}
        return {"question": question, "answer": json.dumps({"row": winner}), **gold}

    rows = [row("highest latency", "DETR"), row(VAGUE, "DETR"), row(VAGUE, "DETR"), row(VAGUE, "Ours")]
    assert [failed_stage(row) for row in rows] == ["perception", "routing", "routing", "execution"]
    assert list(error_shares(map(failed_stage, rows)).values()) == [0.25, 0.5, 0.25]
    assert list(error_shares([]).values()) == [0, 0, 0]


def test_bold_beside_regular_is_the_heaviest_weight():
    row = next(iter(hb.generate(1, 3, dial="weights", level=1)))
    graph = Docgraph.from_json(row["docgraph"])
    only_bold = graph.with_marks({cell: {"weight": 0} for cell in graph.cells})
    assert hb.ask(only_bold, row["question"]).answer == json.loads(row["answer"])
    assert hb.ask(graph.unmarked(), row["question"]).answer is None
