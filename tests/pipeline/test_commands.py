import json
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest
from PIL import Image

import highlightbench as hb
from highlightbench.cli import main
from highlightbench.run.backend import Group
from highlightbench.run.pipeline_backend import PipelineBackend
from highlightbench.table import Docgraph


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    rows = hb.load_dataset("synthetic", split="validation")
    row = rows[list(rows["subtask"]).index("cell_retrieval")]
    path = tmp_path_factory.mktemp("ask") / "table.png"
    row["image"].save(path)
    return str(path), row


def test_ask_prints_the_answer_the_trace_and_a_picture(example, tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("HIGHLIGHTBENCH_HOME", str(tmp_path))
    image, row = example
    assert main(["ask", image, row["question"], "--trace", "--picture", str(tmp_path / "used.png")]) == 0
    out, err = capsys.readouterr()
    answer, *trace = out.splitlines()
    assert err.startswith("Taken to mean: take the cells in row ")
    assert hb.judge(answer, row["answer"]).correct
    assert [line.split()[0] for line in trace] == ["table", "gate", "step"]
    with Image.open(tmp_path / "used.png") as picture:
        assert picture.size == row["image"].size
        assert picture.tobytes() != row["image"].tobytes()


def test_ask_says_why_it_has_no_answer(example, capsys):
    assert main(["ask", example[0], "What is the variance?", "--json"]) == 1
    out, err = capsys.readouterr()
    assert json.loads(out)["answer"] is None
    assert json.loads(out)["reason"] in err


def test_ask_never_writes_over_a_file_of_the_users(example, tmp_path, capsys):
    photo = tmp_path / "photo.png"
    photo.write_bytes(b"mine")
    assert main(["ask", example[0], example[1]["question"], "--picture", str(photo)]) == 2
    assert str(photo) in capsys.readouterr().err
    assert photo.read_bytes() == b"mine"


def test_a_server_plans_for_ask(example, capsys):
    plan = {"steps": [{"op": "select"}, {"op": "aggregate", "function": "count"}], "answer": {"n": "result"}}

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            choice = {"message": {"role": "assistant", "content": json.dumps(plan)}, "finish_reason": "stop"}
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [choice]}).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.handle_request, daemon=True).start()
        options = ["--planner", "any", "--planner-endpoint", f"http://127.0.0.1:{server.server_port}/v1"]
        assert main(["ask", example[0], "how bulky is this thing", *options]) == 0
    assert json.loads(capsys.readouterr().out) == {
        "n": len(Docgraph.from_json(example[1]["docgraph"]).data_cells)
    }


def test_a_script_with_no_main_guard_evaluates_the_pipeline_without_pytorch(tmp_path_factory):
    tmp_path, script = tmp_path_factory.mktemp("run"), tmp_path_factory.mktemp("script") / "script.py"
    script.write_text(
        "import sys; from highlightbench.cli import main; main(); assert 'torch' not in sys.modules"
    )
    options = ["run", "--split", "validation", "--limit", "90", "--out", str(tmp_path), "--json"]
    done = subprocess.run([sys.executable, script, *options], capture_output=True, text=True, check=True)
    scores = json.loads(done.stdout)
    shares = [scores[f"attribution/{stage}"] for stage in ("perception", "routing", "execution")]
    assert scores["exact_match"] > 0.9
    assert shares == [scores["exact_match"] < 1, 0, 0]
    lines = (tmp_path / "predictions.jsonl").read_text(encoding="utf-8").splitlines()
    traces = {answer["id"]: answer["trace"] for answer in map(json.loads, lines)}
    holders = {trace["docgraph"].get("same_as", id) for id, trace in traces.items()}
    assert all(Docgraph.from_dict(traces[id]["docgraph"]).data_cells for id in holders)
    assert len(holders) < 15


def test_an_image_without_a_table_fails_its_questions_and_not_the_run():
    blank = Group({"a": "bold cells", "b": "how many"}, lambda: Image.new("RGB", (200, 100), "white"))
    answers = list(PipelineBackend().answer([blank]))
    assert [answer.id for answer in answers] == ["a", "b"]
    assert all("table" in answer.details["trace"]["reason"] for answer in answers)
