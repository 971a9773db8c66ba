import json

import pytest

from highlightbench.report import build_report
from highlightbench.run.backend import Answer
from highlightbench.run.imported import MISSING
from highlightbench.scoring import VARIANTS, judge, paired_difference
from highlightbench.subtasks import FAMILIES, SUBTASKS
from highlightbench.table import Docgraph


def grid(report, name):
    [exhibit] = (exhibit for exhibit in report.exhibits if exhibit.name == name)
    labels = [column.label for column in exhibit.columns]
    return {line.labels[0]: dict(zip(labels, line.cells, strict=True)) for line in exhibit.lines}


def values(line):
    return [cell.value for cell in line.values()]


def claims(report):
    return [finding.claim for finding in report.summaries[0].findings]


def picks_the_marked_cell(row):
    graph = Docgraph.from_json(row["docgraph"])
    marked = [cell for cell in graph.data_cells if cell.marked]
    if row["subtask"] != "extremum_reasoning" or not marked:
        return row["answer"]
    return json.dumps({"row": graph.row_labels[marked[0].row], "value": marked[0].value})


def test_a_solver_that_picks_the_marked_cell_is_marker_hijacked(solve):
    run = solve(picks_the_marked_cell, "counterfactual", 700)
    report = build_report([run])
    kinds = grid(report, "counterfactual-1-failures")
    assert list(kinds) == ["All variants", "Hi", "Ui", "Bi"]
    hijacked = kinds["All variants"]["Marker Hijacked"]
    assert (hijacked.value, hijacked.n) == (1, 60)
    extremum, control = map(values, grid(report, "counterfactual-1-extremum").values())
    assert (extremum, control) == ([1, 1, 1, 1, 0, 0, 0], [1] * 7)
    hits = values(grid(report, "counterfactual-1-probes")["Marker hit"])
    assert hits == [run.scores[f"marker_hit/{variant}"] for variant in VARIANTS] == [0, 1, 1, 1, 1, 1, 1]
    assert claims(report) == [
        "A marker on the wrong cell pulls its answer away.",
        "Its commonest failure is Marker Hijacked.",
        "Plain reading is not the problem.",
    ]


def test_always_saying_no_gets_no_flattering_total(solve):
    run = solve(
        lambda row: '{"present": false}' if "present" in row["answer"] else row["answer"],
        "counterfactual",
        700,
    )
    report = build_report([run])
    assert values(grid(report, "counterfactual-1-presence")["Bold presence"]) == [1, 1, 1, 0, 1, 1, 1]
    assert "Asked about a markup, it leans to no." in claims(report)
    assert "These tables do not show that a marker steers it." in claims(report)
    assert "families" not in [exhibit.name for exhibit in report.exhibits]
    assert "exact match" not in report.summaries[0].headlines


def test_the_numbers_are_those_of_the_scorer(solve, fails_if):
    run = solve(fails_if(lambda row: len(row["question"]) % 3 == 0))
    report, scores = build_report([run]), run.scores
    families = grid(report, "families")["scripted"]
    assert values(families) == [*(scores[f"family/{name}"] for name in FAMILIES), scores["exact_match"]]
    assert families["All"].interval == pytest.approx((scores["ci_low"], scores["ci_high"]))
    assert values(grid(report, "subtasks")["scripted"]) == [scores[f"subtask/{name}"] for name in SUBTASKS]
    markups = grid(report, "markups")["scripted"]
    assert (markups["Bold"].value, markups["Any markup"].value) == (
        scores["markup/bold"],
        scores["markup_dependent"],
    )
    assert report.summaries[0].cautions == []


def test_the_weakest_subtask_is_named(solve, fails_if):
    report = build_report([solve(fails_if(lambda row: row["subtask"] == "rank_selection"))])
    [finding] = report.summaries[0].findings
    assert finding == (
        "Its lowest score is in rank selection.",
        "It gets 0 of 24 right there.",
        {"run": "0", "subtask": "rank_selection"},
    )


@pytest.mark.parametrize(
    ("text_fails_too", "cause", "claim"),
    [(False, "Perception", "It fails to see more"), (True, "Reasoning", "It fails to reason more")],
)
def test_perception_is_told_from_reasoning(solve, fails_if, text_fails_too, cause, claim):
    blind_to_markup = fails_if(lambda row: row["markup"] != "none")
    text = solve(blind_to_markup if text_fails_too else lambda row: row["answer"], condition="text")
    report = build_report([solve(blind_to_markup), text])
    assert grid(report, "perception-1")["All failures"][cause].value == 1
    assert claims(report)[0].startswith(claim)
    assert "It does worse on questions that depend on markup." in claims(report)


def test_another_models_text_run_explains_nothing(solve, fails_if):
    solver = fails_if(lambda row: True)
    report = build_report([solve(solver, limit=20), solve(solver, limit=20, model="other", condition="text")])
    assert "Perception or reasoning" not in [section.title for section in report.sections]


def test_format_errors_are_not_blamed_on_sight(solve):
    replies = ["", "I cannot tell.", '{"a": [1,', '{"a": 1}']
    run = solve(lambda row: replies[len(row["question"]) % 4])
    report = build_report([run, solve(lambda row: row["answer"], condition="text")])
    *reasons, total = values(grid(report, "format-errors")["scripted"])
    assert total == 1 == pytest.approx(sum(reasons)) and min(reasons) > 0.15
    assert claims(report) == [
        "Most failures are in the reply's format.",
        "Unusable replies hide whether it fails to see or to reason.",
        "It gets nothing right in 21 subtasks.",
    ]


def test_differences_are_paired_on_the_shared_questions(solve, fails_if):
    whole = solve(fails_if(lambda row: len(row["question"]) % 2), model="a")
    part = solve(fails_if(lambda row: len(row["question"]) % 5 == 0), limit=100, model="b")
    elsewhere = solve(lambda row: "", "counterfactual", 5, model="c")
    [line] = grid(build_report([whole, part, elsewhere]), "differences-1").items()
    rows = part.load_rows()
    a, b = (
        [judge(run.answers[i].prediction, rows[i]["answer"]).correct for i in range(100)]
        for run in (whole, part)
    )
    found = line[1]["All"]
    assert (line[0], found.n) == ("b minus a", 100)
    assert (found.value, *found.interval) == paired_difference(b, a, [row["table_id"] for row in rows])


def test_less_than_a_whole_run_is_labelled_in_every_exhibit(solve):
    def solver(row):
        return Answer(row["id"], "", MISSING) if row["id"].endswith("0000-00") else row["answer"]

    report = build_report([solve(solver, limit=30)])
    assert [caution.split(":")[0] for caution in report.summaries[0].cautions] == ["Partial", "Incomplete"]
    subsets = {line.labels[1] for exhibit in report.exhibits for line in exhibit.lines}
    assert subsets == {"synthetic validation, first 30, 1 unanswered"}
    assert not any("format" in claim for claim in claims(report))


def test_runs_of_one_model_get_different_names(solve):
    runs = [solve(lambda row: "", limit=1, model=f"/home/me/{name}/last") for name in "ab"]
    assert [result.name for result in build_report(runs).results] == [
        f"last [{run.path.name}]" for run in runs
    ]
