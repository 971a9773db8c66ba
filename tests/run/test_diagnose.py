"""`highlightbench diagnose`, on served models whose faults are planted."""

import json
from collections import Counter
from functools import cache

import pytest

from highlightbench.cli import main
from highlightbench.run.folder import open_run
from highlightbench.run.questions import load_questions
from tests.run.server import completion, prompt_in, refusal_of, serving

CONFIGS = ("diagnostic", "counterfactual", "ladder")
whole = cache(load_questions)


@pytest.fixture(autouse=True)
def quick_loading(monkeypatch, tmp_path):
    monkeypatch.setattr("highlightbench.run.questions.load_questions", whole)
    monkeypatch.chdir(tmp_path)


def skip_the_page(monkeypatch):
    """Drawing the page takes most of a small diagnosis's time."""
    monkeypatch.setattr("highlightbench.cli.report.write_own_page", lambda *arguments: None)
    monkeypatch.setattr("highlightbench.report.diagnosis_in_words", lambda report: [])


@pytest.fixture
def no_page(monkeypatch):
    skip_the_page(monkeypatch)


@pytest.fixture
def diagnose(capsys):
    def call(*arguments):
        status = main(["diagnose", *map(str, arguments)])
        out, err = capsys.readouterr()
        assert status == 0, err
        return out, err

    return call


def test_a_model_that_is_blind_to_markup_is_found_so_and_no_prompt_is_paid_twice(diagnose):
    sample = whole("diagnostic").select(48, spread=True).rows
    gold = {row["question"]: row["answer"] for row in sample if row["variant"] != "image"}
    asked = Counter()

    def respond(body, headers):
        asked[json.dumps([body["messages"], "response_format" in body])] += 1
        shape = body.get("response_format", {"json_schema": {"schema": {"required": []}}})
        wrong = dict.fromkeys(shape["json_schema"]["schema"]["required"], "unseen")
        return completion(gold.get(prompt_in(body), json.dumps(wrong)))

    with serving(respond) as server:
        model = ["model", "--endpoint", server.url, "--max-pixels", 20_000]
        with pytest.MonkeyPatch.context() as patch:
            skip_the_page(patch)
            _, err = diagnose(*model, "--limit", 8)
        first = asked.total()
        assert err.startswith(f"Asking {first - 1} questions") and "--decode schema" in err
        out, err = diagnose(*model, "--limit", 48, "--json")
        assert err.startswith(f"Asking {asked.total() - first} questions")
    assert max(asked.values()) == 1
    result = json.loads(out)
    scores = result["diagnostic"]
    assert scores["cause/seeing"] == pytest.approx(1 - scores["rung/image"]) and scores["cause/seeing"] > 0.3
    assert any("seeing" in line.lower() for line in result["findings"])
    assert len([name for name in result["ladder"] if name.startswith("reach/")]) == 8
    assert result["page"] == "runs/model-diagnosis-schema-sample48/report.html"


@pytest.mark.parametrize(
    ("respond", "reason"),
    [
        (lambda body: completion("{}", reasoning_content="Hm."), "thinks"),
        (lambda body: completion("{}" if "response_format" in body else "<think>Hm.</think>{}"), "thinks"),
        (
            lambda body: refusal_of("no response_format") if "response_format" in body else completion("{}"),
            "refuses",
        ),
        (lambda body: completion("```json\n{}\n```"), "ignores"),
    ],
)
@pytest.mark.usefixtures("no_page")
def test_free_decoding_is_kept_for_a_thinker_or_a_server_with_no_schemas(diagnose, respond, reason):
    requests = []
    with serving(lambda body, headers: requests.append(body) or respond(body)) as server:
        command = ["model", "--endpoint", server.url, "--limit", 1, "--max-pixels", 20_000, "--out", "out"]
        _, err = diagnose(*command)
        assert "Using --decode free" in err and reason in err
        assert all("decode" not in open_run(f"out/{config}").info["settings"] for config in CONFIGS)
        requests.clear()
        assert diagnose(*command)[1].startswith("Asking 0 questions") and not requests


@pytest.mark.usefixtures("no_page")
def test_a_local_model_is_loaded_once_and_held_to_the_schema(diagnose, checkpoint, monkeypatch):
    from transformers import AutoModelForImageTextToText

    folder, loads, load = checkpoint(), [], AutoModelForImageTextToText.from_pretrained
    monkeypatch.setattr(
        AutoModelForImageTextToText, "from_pretrained", lambda *a, **k: loads.append(1) or load(*a, **k)
    )
    _, err = diagnose(folder, "--limit", 1, "--max-new-tokens", 2, "--out", "out")
    assert len(loads) == 1 and "Using --decode schema, as the model does not think" in err
    assert all(open_run(f"out/{config}").info["settings"]["decode"] == "schema" for config in CONFIGS)
