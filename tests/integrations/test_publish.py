import json
import re
import subprocess
import sys
from http.server import BaseHTTPRequestHandler

import pytest
import yaml
from huggingface_hub import DatasetCard, SpaceCard

import highlightbench as hb
from highlightbench.build.store import png_bytes, write_config
from highlightbench.cli import main
from highlightbench.dials import DIALS
from highlightbench.loading import CONFIGS
from tests.integrations.hub_stand_in import TOKEN, Repository, handler_for

DATASET, SPACE = "datasets/lab/highlightbench", "spaces/lab/highlightbench_em"
CREDIT = "A | <b>Paper</b>, https://example.org/1, CC BY 4.0"

AS_A_USER = """
import json, sys
sys.modules["highlightbench"] = None  # Importing it now fails.
import datasets
datasets.config.USE_PARQUET_EXPORT = False  # That service has an address of its own.
exec(sys.argv[1])

stream = datasets.load_dataset("lab/highlightbench", "counterfactual", split="test", streaming=True)
streamed = next(iter(stream))
print(json.dumps({
    "scores": metric.compute(predictions=[*rows["answer"][:840], *[""] * (len(rows) - 840)], references=rows),
    "train": datasets.load_dataset("lab/highlightbench", "ladder", split="train")["id"][:],
    "streamed": [streamed["id"], streamed["image"].mode],
    "real": datasets.load_dataset("lab/highlightbench", "real", split="test")[0]["source"],
}))
"""


@pytest.fixture
def hub(serving, fresh_environment, tmp_path):
    """The stand-in's repositories, and `run`, which starts Python with it as the Hub."""

    class Hub(dict):
        def run(self, *arguments, **variables):
            online = {
                "HF_ENDPOINT": address,
                "HF_TOKEN": TOKEN,
                "HF_HUB_OFFLINE": "0",
                "HF_EVALUATE_OFFLINE": "0",
            }
            return subprocess.run(
                [sys.executable, *arguments],
                env=fresh_environment | online | variables,
                cwd=tmp_path,
                capture_output=True,
                text=True,
                timeout=600,
            )

        def publish(self, *options, **variables):
            return self.run("-m", "highlightbench", "publish", "lab", *options, **variables)

    repositories = Hub()
    with serving(handler_for(repositories)) as address:
        yield repositories


@pytest.fixture
def real(fresh_environment, tmp_path):
    """An invented table stands in for a published one."""
    rows = [row | {"image": png_bytes(row["image"]), "source": CREDIT} for row in hb.generate(tables=1)]
    write_config(tmp_path / "hb-home/real", "real", {"test": rows})


def files_in(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


def test_what_is_published_loads_streams_and_scores_without_the_package(hub, real, tmp_path):
    published = hub.publish("--include-real", "--train", "2", "--json")
    assert published.returncode == 0, published.stderr
    assert [entry["id"] for entry in json.loads(published.stdout)["repositories"]] == [
        "lab/highlightbench",
        "lab/highlightbench_em",
    ]
    card = DatasetCard(hub[DATASET].files["README.md"].decode())
    first_example = re.search(r"```python\n(.*?)```", card.text, re.DOTALL)[1]
    used = hub.run("-c", AS_A_USER, first_example)
    assert used.returncode == 0, used.stderr
    rows = hb.load_dataset("ladder", "test")
    assert json.loads(used.stdout) == {
        "scores": hb.score([*rows["answer"][:840], *[""] * (len(rows) - 840)], rows),
        "train": [row["id"] for row in hb.generate(2, dial=list(DIALS))],
        "streamed": [hb.load_dataset("counterfactual", "test")[0]["id"], "RGB"],
        "real": CREDIT,
    }

    assert card.data.license == ["cc-by-4.0", "other"] and "(LICENSE-real.md)" in card.text
    assert r"| A \| \<b\>Paper\</b\>, https://example.org/1, CC BY 4.0 | 1 |" in (
        hub[DATASET].files["LICENSE-real.md"].decode()
    )
    links = re.findall(r'(?:\]\(|src=")(?!https:|#)([^)"]+)', card.text)
    assert len(links) > 5 and set(links) <= set(hub[DATASET].files)
    space_card = SpaceCard(hub[SPACE].files["README.md"].decode())
    assert hub[SPACE].sdk == space_card.data.sdk == "static" and "index.html" in hub[SPACE].files
    assert 'evaluate.load("lab/highlightbench_em")' in space_card.text

    tasks = yaml.safe_load(hub[DATASET].files["eval.yaml"])["tasks"]
    assert {task["config"] for task in tasks} == set(CONFIGS) and "train" not in {
        task["split"] for task in tasks
    }
    assert "`train` split of 2 generated tables" in card.text and "<!-- /" not in card.text

    # The card's line installs the package, which then publishes the same files.
    requirement = re.search(r'pip install "(.*)"', card.text)[1]
    options = ["--no-deps", "--no-index", "--no-compile", "--no-cache-dir", "--target", "site"]
    installed = hub.run("-m", "pip", "install", *options, requirement)
    assert installed.returncode == 0, installed.stderr
    site = {"PYTHONPATH": str(tmp_path / "site")}
    assert hub.run("-c", "import highlightbench as hb; print(hb.__file__)", **site).stdout.startswith(
        site["PYTHONPATH"]
    )
    assert hub.publish("--include-real", "--train", "2", "--dry-run", HF_TOKEN="", **site).returncode == 0
    assert files_in(tmp_path / "highlightbench-hub/highlightbench") == hub[DATASET].files
    assert files_in(tmp_path / "highlightbench-hub/highlightbench_em") == hub[SPACE].files


def test_real_stays_off_unless_asked_for_and_only_our_stale_files_go(hub, real):
    stale = [
        "data/real-test-0123456789ab.parquet",
        "data/synthetic-test-0123456789ab.parquet",
        "data/ladder-train-0000-0123456789ab.parquet",
        "LICENSE-real.md",
        "highlightbench-0.0.1-py3-none-any.whl",
    ]
    hub[DATASET] = Repository(dict.fromkeys([*stale, "data/mine.parquet"], b"old"), private=True)
    assert hub.publish("--private").returncode == 0
    files = hub[DATASET].files
    assert "data/mine.parquet" in files and not [name for name in files if "real" in name or name in stale]
    card = DatasetCard(files["README.md"].decode())
    assert {config["config_name"] for config in card.data.configs} == set(CONFIGS) - {"real"}
    assert card.data.license == "cc-by-4.0" and hub[SPACE].private


@pytest.mark.parametrize(
    ("options", "variables", "existing", "message"),
    [
        ([], {"HF_TOKEN": ""}, {}, "hf auth login"),
        ([], {"HF_TOKEN": "hf_wrong"}, {}, "401"),
        (["--include-real"], {}, {}, "highlightbench build real"),
        (["--train", "20001"], {}, {}, "20,000"),
        (["--out", "here"], {}, {}, "--dry-run"),
        (["--private"], {}, {SPACE: {}}, "is public already"),
        ([], {}, {DATASET: {"README.md": b"# Ours\n"}}, "holds another dataset"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_nothing(hub, options, variables, existing, message):
    hub.update({name: Repository(dict(files)) for name, files in existing.items()})
    refused = hub.publish(*options, **variables)
    assert refused.returncode == 2 and message in refused.stderr and "Traceback" not in refused.stderr
    assert {name: repository.files for name, repository in hub.items()} == existing


def test_a_dropped_connection_is_one_message(hub, serving):
    class HangingUp(BaseHTTPRequestHandler):
        def do_GET(self):
            pass

    with serving(HangingUp) as address:
        failed = hub.publish(HF_ENDPOINT=address)
    assert failed.returncode == 2 and address in failed.stderr and "Traceback" not in failed.stderr


@pytest.mark.parametrize("namespace", ["lab/highlightbench", "", "my lab", "<b>", ".."])
def test_a_namespace_is_one_name(namespace, tmp_path, capsys):
    assert main(["publish", namespace, "--dry-run", "--out", str(tmp_path)]) == 2
    assert "NAMESPACE" in capsys.readouterr().err and not list(tmp_path.iterdir())
