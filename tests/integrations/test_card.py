import json
import re
from pathlib import Path

import pytest
from huggingface_hub import DatasetCard

from highlightbench.errors import InputError
from highlightbench.run.backend import Answer
from highlightbench.run.questions import load_questions
from highlightbench.run.runner import write_run
from highlightbench.subtasks import PAPER_SUBTASKS, SUBTASKS

ROOT = Path(__file__).parents[2]
CARD = (ROOT / "highlightbench/README.md").read_text(encoding="utf-8")
SUMMARY = json.loads((ROOT / "cards/summary.json").read_bytes())


@pytest.fixture
def make_card(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "dataset_script")
    import make_card

    return make_card


@pytest.fixture(scope="module")
def validation():
    return load_questions("synthetic", "validation").rows


def test_the_card_is_what_its_script_writes(make_card, validation):
    assert make_card.card_content(SUMMARY, validation) == CARD, "run dataset_script/make_card.py"


def test_the_baselines_were_measured_on_todays_data():
    measured = {(run["config"], run["split"], run["fingerprint"]) for run in SUMMARY["baselines"]}
    assert measured
    for config, split, fingerprint in measured:
        assert config == "real" or load_questions(config, split, 1).fingerprint == fingerprint


def test_each_subtask_is_shown_on_its_own_validation_image(validation):
    rows = {row["id"]: row for row in validation}
    shown = re.findall(
        r'<img src="(pictures/(\w+).png)" alt="The table of (\S+)".*?\n`(.*?)`\n', CARD, re.DOTALL
    )
    assert [subtask for _, subtask, _, _ in shown] == list(PAPER_SUBTASKS)
    assert all(f"`{name}`" in CARD for name in SUBTASKS)
    for path, subtask, id, answer in shown:
        assert (rows[id]["subtask"], rows[id]["answer"]) == (subtask, answer)
        assert (ROOT / "highlightbench" / path).read_bytes() == rows[id]["image"]
    assert sum(path.stat().st_size for path in ROOT.glob("highlightbench/pictures/*")) < 1_000_000


def test_the_card_opens_with_what_a_visitor_needs():
    wanted = [
        "(pictures/ladder.png)",
        "load_dataset(",
        "evaluate.load(",
        "| `diagnostic` |",
        "## Baselines",
        "pip install",
    ]
    places = [CARD.index(part) for part in wanted]
    assert places == sorted(places) and places[-1] < CARD.index("## Dataset Structure")


def test_the_card_claims_no_hub_address():
    assert DatasetCard(CARD).data.license == "cc-by-4.0"
    assert not re.search(r'huggingface\.co|hf\.co|"\S+/highlightbench', CARD)


def test_a_baseline_is_its_runs_scores(make_card, validation, tmp_path):
    questions = load_questions("synthetic", "validation", 8)
    answers = [Answer(row["id"], row["answer"] if n < 3 else "") for n, row in enumerate(questions.rows)]
    write_run("/models/my|model", questions, answers, tmp_path)
    content = make_card.card_content(SUMMARY | {"baselines": [make_card.baseline(tmp_path)]}, validation)
    assert re.search(
        r"\| my\\\|model \| `synthetic` validation \| 8† \| \*\*37.5\*\* .* \| 62.5 \|\n", content
    )

    (tmp_path / "scores.json").unlink()
    with pytest.raises(InputError, match="incomplete"):
        make_card.baseline(tmp_path)
