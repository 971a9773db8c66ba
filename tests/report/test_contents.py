import json
import random

import pytest

from benchmarks.planted import Fault, Solver
from highlightbench.dials import DIALS, reach_in_words
from highlightbench.report import build_report, diagnosis_in_words
from highlightbench.run.backend import Answer
from highlightbench.run.imported import MISSING
from highlightbench.scoring import CAUSES, VARIANTS, judge, paired_difference
from highlightbench.subtasks import FAMILIES, PAPER_SUBTASKS
from highlightbench.table import Docgraph


def grid(report, name):
    [exhibit] = (exhibit for exhibit in report.exhibits if exhibit.name == name)
    labels = [column.label for column in exhibit.columns]
    return {line.labels[0]: dict(zip(labels, line.cells, strict=True)) for line in exhibit.lines}


def values(line):
    return [cell.value for cell in line.values()]


def topics(report):
    return [finding.topic for finding in report.summaries[0].findings]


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
    assert topics(report) == ["lure/distractor"]


def test_always_saying_no_gets_no_flattering_total(solve):
    run = solve(
        lambda row: '{"present": false}' if "present" in row["answer"] else row["answer"],
        "counterfactual",
        700,
    )
    report = build_report([run])
    assert values(grid(report, "counterfactual-1-presence")["Bold presence"]) == [1, 1, 1, 0, 1, 1, 1]
    assert sorted(topics(report)) == ["leans-no/bold", "leans-no/highlight", "leans-no/underline"]
    assert "exact match" not in "".join(diagnosis_in_words(report))
    assert "families" not in [exhibit.name for exhibit in report.exhibits]
    assert "exact match" not in report.summaries[0].headlines


def test_the_numbers_are_those_of_the_scorer(solve, fails_if):
    run = solve(fails_if(lambda row: len(row["question"]) % 3 == 0))
    report, scores = build_report([run]), run.scores
    families = grid(report, "families")["scripted"]
    assert values(families) == [*(scores[f"family/{name}"] for name in FAMILIES), scores["exact_match"]]
    assert families["All"].interval == pytest.approx((scores["ci_low"], scores["ci_high"]))
    subtasks = [scores[f"subtask/{name}"] for name in PAPER_SUBTASKS]
    assert values(grid(report, "subtasks")["scripted"]) == subtasks
    markups = grid(report, "markups")["scripted"]
    assert (markups["Bold"].value, markups["Any markup"].value) == (
        scores["markup/bold"],
        scores["markup_dependent"],
    )
    assert report.summaries[0].cautions == []


def test_findings_come_in_order_of_points_lost(solve, fails_if):
    wrong = fails_if(lambda row: row["markup"] == "underline" or row["subtask"] == "rank_selection")
    report = build_report([solve(lambda row: "" if row["id"].endswith("0-03") else wrong(row))])
    findings = report.summaries[0].findings
    assert findings[0].topic == "markup/underline" and "format" not in topics(report)
    assert [found.lost for found in findings] == sorted((found.lost for found in findings), reverse=True)
    [ranks] = (found for found in findings if found.topic == "subtask/rank_selection")
    assert ranks.evidence.startswith("It gets 0 of 24 right") and len(ranks.cases) == 24


@pytest.mark.parametrize(("text_fails_too", "cause"), [(False, "perception"), (True, "reasoning")])
def test_perception_is_told_from_reasoning(solve, fails_if, text_fails_too, cause):
    blind_to_markup = fails_if(lambda row: row["markup"] != "none")
    image = solve(blind_to_markup)
    text = solve(blind_to_markup if text_fails_too else lambda row: row["answer"], condition="text")
    report = build_report([image, text])
    lost = grid(report, "perception-1")[cause.title()]["Points lost"]
    assert lost.value == pytest.approx(1 - image.scores["exact_match"])
    assert {"perception", "reasoning", "markup"} & set(topics(report)) == {cause, "markup"}


def test_random_slips_are_not_charted_as_perception(solve, fails_if):
    rng = random.Random(0)
    slips = fails_if(lambda row: rng.random() < 0.25)
    report = build_report([solve(slips), solve(slips, condition="text")])
    assert grid(report, "perception-1")["Perception"]["Points lost"].value == pytest.approx(0, abs=0.05)
    assert topics(report) == ["reasoning"]


def test_the_diagnosis_is_the_scorers_and_names_only_what_is_planted(solve):
    solver = Solver((Fault("blind", 1, "underline"), Fault("slips", 0.15)))
    run = solve(solver, "diagnostic")
    report = build_report([run])
    for cause in CAUSES:
        found = grid(report, "causes-1")[cause.title()]["Points lost"]
        stored = [run.scores[f"cause/{cause}{end}"] for end in ("", "/ci_low", "/ci_high")]
        assert [found.value, *found.interval] == stored
    assert grid(report, "causes-1-markups")["Bold"]["Points lost"].value == run.scores["cause/seeing/bold"]
    assert report.summaries[0].headlines["exact match"].value == run.scores["rung/image"]
    assert sorted(topics(report)) == ["reasoning", "seeing", "seeing/underline"]
    lines = diagnosis_in_words(report)
    assert {line.split()[0] for line in lines if line.endswith("not established")} == {
        "lure",
        "reading",
        "format",
    }
    assert lines[-1].startswith("  Weakest markup: underline.")


@pytest.mark.parametrize(
    ("rungs", "causes"),
    [(["image", "told"], ["Seeing", "Format"]), (["image"], []), (["clean", "typed"], [])],
)
def test_a_diagnosis_with_fewer_rungs_claims_less(solve, rungs, causes):
    report = build_report([solve(Solver((Fault("slips", 0.5),)), "diagnostic", 200, only={"variant": rungs})])
    charts = [exhibit for exhibit in report.exhibits if exhibit.name == "causes-1"]
    assert [line.labels[0] for chart in charts for line in chart.lines] == causes
    assert "reasoning" not in topics(report)


def test_each_dial_has_a_curve_and_a_reach(solve, fails_if):
    run = solve(fails_if(lambda row: row["variant"] in ("shades-3", "shades-4", "size-1")), "ladder")
    report = build_report([run])
    assert values(grid(report, "ladder-shades")["scripted"]) == [1, 1, 0, 0, 1, 1]
    reaches = {found.dial: found for found in report.summaries[0].reaches}
    assert {dial: found.level for dial, found in reaches.items()} == {
        d: run.scores[f"reach/{d}"] for d in DIALS
    }
    assert reaches["shades"].interval[0] < reaches["shades"].level == 2.5 < reaches["shades"].interval[1]
    assert any(line.endswith(reach_in_words("shades", 2.5)) for line in diagnosis_in_words(report))


def test_a_reach_is_not_guessed_from_missing_levels(solve):
    run = solve(lambda row: row["answer"], "ladder", only={"variant": ["fill-1", "fill-2"]})
    [found] = build_report([run]).summaries[0].reaches
    assert found.level is None and 2 <= found.interval[0] < 3 and found.interval[1] == 6


def test_runs_one_setting_apart_are_paired_and_named_by_it(solve, fails_if):
    others = [solve(lambda row: "", limit=80, model=name) for name in "abcd"]
    free, schema = (
        solve(lambda row: "", limit=80),
        solve(lambda row: row["answer"], limit=80, decode="schema"),
    )
    both = solve(lambda row: "", limit=80, system="Be brief.", thinking="on")
    report = build_report([*others, free, schema])
    [(name, line)] = grid(report, "settings-1").items()
    assert (name, line["All"].value) == ("scripted [decode: schema] minus scripted [decode: free]", 1)
    assert next(iter(grid(report, "ranking"))) == "scripted [decode: schema]"
    assert "settings-1" not in [exhibit.name for exhibit in build_report([free, both]).exhibits]


def test_checkpoints_are_drawn_against_steps(solve):
    def checkpoint(name, right):
        return solve(lambda row: row["answer"] if right else "", limit=20, model=f"/home/me/{name}")

    runs = [
        checkpoint("a/checkpoint-1000", True),
        checkpoint("b/checkpoint-5", True),
        checkpoint("a/checkpoint-200", False),
    ]
    lines = grid(build_report(runs), "steps-1")
    assert {step: cell.value for step, cell in lines["Exact match"].items()} == {"200": 0, "1000": 1}
    assert values(lines["Format errors"]) == [1, 0]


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
    assert topics(report) == ["format"]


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
    assert subsets == {"synthetic validation, the first 30 questions, 1 unanswered"}
    assert "format" not in topics(report)


def test_runs_of_one_model_get_different_names(solve):
    runs = [solve(lambda row: "", limit=1, model=f"/home/me/{name}/last") for name in "ab"]
    assert [result.name for result in build_report(runs).results] == [
        f"last [{run.path.name}]" for run in runs
    ]


def test_saying_that_there_is_no_such_markup_is_format_and_names_the_markup(solve):
    def solver(row):
        return "No cell is bold." if (row["markup"], row["variant"]) == ("bold", "image") else row["answer"]

    assert sorted(topics(build_report([solve(solver, "diagnostic")]))) == ["format", "format/bold"]


def test_a_small_sample_of_a_model_that_fails_everything_claims_no_more_than_it_shows(solve, fails_if):
    runs = [solve(fails_if(lambda row: True), config, 100) for config in ("diagnostic", "ladder")]
    printed = "\n".join(diagnosis_in_words(build_report(runs)))
    assert "on diagnostic, the first 25 questions" in printed and "in 100 rows" in printed
    assert "a failure to see or read may be hidden" in printed
    assert "6.0)  not established" in printed
