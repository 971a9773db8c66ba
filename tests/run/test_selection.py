"""Filters, limits, and several configs in one command."""

import json
from collections import Counter
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import highlightbench as hb
from highlightbench.cli import main
from highlightbench.cli.scores import format_scores
from highlightbench.errors import InputError
from highlightbench.run.folder import open_run
from highlightbench.run.questions import load_questions
from highlightbench.run.several import select_each
from tests.run.parts import write_set
from tests.run.server import completion, prompt_in, serving

whole = cache(load_questions)


def test_filters_combine_and_the_limit_counts_what_they_keep():
    filters = {"markup": ["underline", "bold", "bold"], "family": "markup_grounding"}
    kept = whole("synthetic").select(20, filters)
    expected = [
        row
        for row in whole("synthetic").rows
        if row["markup"] in ("bold", "underline") and row["family"] == "markup_grounding"
    ]
    assert kept.rows == expected[:20]
    assert kept.filters == {"family": ["markup_grounding"], "markup": ["bold", "underline"]}


@pytest.mark.parametrize(
    ("filters", "message"),
    [
        ({"markup": ["bold", "blod"]}, "no markup 'blod': it has arrow, bold"),
        ({"markup": ["bold"], "subtask": ["underline_presence"]}, "no row .* has subtask .* and markup bold"),
        ({"colour": ["red"]}, "not by 'colour'"),
    ],
)
def test_a_filter_that_keeps_nothing_is_named(filters, message):
    with pytest.raises(InputError, match=message):
        whole("synthetic").select(None, filters)


def test_a_value_need_be_in_only_one_of_several_configs(capsys):
    splits = [whole("synthetic"), whole("counterfactual")]
    both = select_each(splits, 500, {"markup": ["arrow", "bold"]})
    assert [{row["markup"] for row in part.rows} for part in both] == [{"arrow", "bold"}, {"bold"}]
    assert [part.config for part in select_each(splits, 5, {"variant": ["Hi"]})] == ["counterfactual"]
    assert "Leaving out synthetic" in capsys.readouterr().err


@settings(derandomize=True, deadline=None, max_examples=15)
@given(st.integers(1, 400), st.integers(0, 100), st.booleans())
def test_a_limit_keeps_rungs_together_and_a_higher_one_only_adds_rows(limit, more, spread):
    rows, larger = (whole("diagnostic").select(n, spread=spread).rows for n in (limit, limit + more))
    assert len(rows) == max(4, limit // 4 * 4)
    assert set(Counter((row["table_id"], row["plan"]) for row in rows).values()) == {4}
    assert {row["id"] for row in rows} <= {row["id"] for row in larger}


def test_a_sample_spreads_over_tables_and_levels_and_keeps_counterfactual_tables_whole():
    diagnostic, counterfactual, ladder = (
        whole(config).select(96, spread=True).rows for config in ("diagnostic", "counterfactual", "ladder")
    )
    assert len({row["table_id"] for row in diagnostic}) == 24
    assert list(Counter(row["table_id"] for row in counterfactual).values()) == [35, 35]
    assert list(Counter(row["variant"] for row in ladder).values()) == [2] * 48
    assert len({row["table_id"] for row in ladder}) == 96


@pytest.mark.parametrize(
    ("config", "shown"),
    [
        ("counterfactual", "By variant"),
        ("ladder", "6.0  "),
        ("diagnostic", "seeing                       0.0%"),
    ],
)
def test_a_config_with_no_meaningful_total_prints_its_own_scores(config, shown):
    rows = whole(config).select(96, spread=True).rows
    printed = format_scores(hb.score([row["answer"] for row in rows], rows))
    assert shown in printed and "exact match" not in printed and "lenient" not in printed


def test_several_configs_give_one_page_and_each_the_run_that_it_gets_alone(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sets = [write_set(tmp_path / "a", 4), write_set(tmp_path / "b", 6)]
    asked, failing = [], {"Say 3"}

    def respond(body, headers):
        asked.append(prompt_in(body))
        return (400, {}) if asked[-1] in failing else completion('{"value": 0}')

    with serving(respond) as server:
        model = ["model", "--endpoint", server.url]
        status, _, err = cli(*model, "--config", "a,b")
        assert status == 2 and "a: 1 request" in err and "b: 1 request" in err and len(asked) == 10
        failing.clear()
        status, out, _ = cli(*model, "--config", "a, b,a", "--json")
        assert {name: scores["n"] for name, scores in json.loads(out).items()} == {"a": 4, "b": 6}
        assert len(list(tmp_path.rglob("report.html"))) == 1
        assert cli(*model, "--config", sets[1])[0] == 0 and len(asked) == 12
        assert cli(*model, "--config", "a,b", "--out", "both")[0] == 0
        assert open_run("both/b").scores["n"] == 6 and (tmp_path / "both" / "report.html").exists()
        assert "folder of one run" in cli(*model, "--config", "a,b", "--out", "both/a")[2]


def test_a_second_build_never_deletes_the_first(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    build = ["build", "counterfactual", "--tables", "1"]
    assert main([*build, "--seed", "1"]) == 0
    first = load_questions("highlightbench-counterfactual").fingerprint
    for config in ("counterfactual", "synthetic"):
        assert main(["build", config, "--out", "highlightbench-counterfactual"]) == 2
        assert "already holds a set" in capsys.readouterr().err
    assert main([*build, "--seed", "2"]) == 0
    assert load_questions("highlightbench-counterfactual").fingerprint == first
    assert load_questions("highlightbench-counterfactual-2").fingerprint != first
