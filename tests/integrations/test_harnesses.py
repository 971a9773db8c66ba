import asyncio
import base64
import json
import math
import subprocess
from http.server import BaseHTTPRequestHandler
from io import BytesIO
from pathlib import Path
from statistics import fmean
from types import SimpleNamespace

import pandas as pd
import pytest
import yaml
from inspect_ai.model import ModelOutput
from inspect_ai.scorer import SampleScore, Score, Target
from PIL import ExifTags, Image

import highlightbench as hb
from highlightbench.cli import main
from highlightbench.integrations import inspect_task, lmms_hooks

ROWS = 42
# The ladder's rows reach every rung, so that each dial has a reach.
SPLITS = [
    ("synthetic", "validation", ROWS),
    ("counterfactual", "test", 70),
    ("ladder", "test", 240),
    ("diagnostic", "test", 120),
]
# Each is a way to lose a right answer, or to gain a wrong one, between a server and the scorer.
SHAPES = [
    "GOLD",
    "First the column.\n\nThen:\n\n```json\nGOLD\n```",
    '<think>{"value": 0}</think>GOLD',
    "<think>GOLD",
    "GOLD</think>on second thoughts, no",
    "<analysis>GOLD</analysis>",
    '{"present": false, "value": 1, "row": "x"}',
    "N/A",
    "",
    "007\u2028GOLD",
    "None",
]


def rows_and_outputs(config, split, count=ROWS):
    rows = hb.load_questions(config, split, count).rows
    # Two rungs may put the same question on the same image, and then get the same output.
    numbers = {(row["question"], row["image"]): n for n, row in enumerate(rows)}
    shapes = (SHAPES[numbers[row["question"], row["image"]] % len(SHAPES)] for row in rows)
    return rows, [shape.replace("GOLD", row["answer"]) for shape, row in zip(shapes, rows, strict=True)]


def pixels(file):
    return Image.open(BytesIO(file)).convert("RGB").tobytes()


def scripted_endpoint(rows, outputs):
    """Gives a row's output only for its own question, word for word, and its own pixels."""
    script = {(row["question"], pixels(row["image"])): text for row, text in zip(rows, outputs, strict=True)}

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            [message] = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"]
            image, text = message["content"]
            output = script[text["text"], pixels(base64.b64decode(image["image_url"]["url"].split(",")[1]))]
            choice = {
                "index": 0,
                "finish_reason": "stop",
                "message": {"role": "assistant", "content": output},
            }
            reply = {"id": "0", "object": "chat.completion", "created": 0, "model": "m", "choices": [choice]}
            reply["usage"] = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

        def log_message(self, *_):
            pass

    return Handler


def export(capsys, *arguments):
    assert main(["export", *map(str, arguments), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def without_n(scores):
    return {name: value for name, value in scores.items() if name != "n"}


def test_lmms_eval_gives_our_scores(peer, serving, fresh_environment, tmp_path, capsys):
    command = [peer("lmms-eval"), "eval", "--model", "openai", "--output_path", "out", "--log_samples"]
    expected, all_rows, all_outputs = {}, [], []
    for config, split, count in SPLITS:
        data = ["--config", config, "--split", split, "--limit", count]
        name = export(capsys, "lmms-eval", *data, "--out", tmp_path / "task")["name"]
        rows, outputs = rows_and_outputs(config, split, count)
        expected[name] = without_n(hb.score(outputs, rows)) | {"failed_request_rate": 0}
        all_rows, all_outputs = all_rows + rows, all_outputs + outputs
    command += [
        "--include_path",
        (tmp_path / "task").rename(tmp_path / "moved"),
        "--tasks",
        ",".join(expected),
    ]
    with serving(scripted_endpoint(all_rows, all_outputs)) as address:
        command += ["--model_args", f"model=m,base_url={address}/v1,api_key=none,timeout=300"]
        subprocess.run(command, cwd=tmp_path, env=fresh_environment, check=True, timeout=900)
    [file] = (tmp_path / "out").rglob("*results.json")
    results = json.loads(file.read_text())["results"]
    for name, scores in expected.items():
        assert 0 < scores["exact_match"] < 1
        assert {key: results[name][f"{key},none"] for key in scores} == pytest.approx(scores)


def test_inspect_finds_the_task_and_gives_our_scores(peer, serving, fresh_environment, tmp_path):
    command = [peer("inspect"), "eval", "highlightbench/highlightbench", "-T", "split=validation"]
    command += [
        "--limit",
        str(ROWS),
        "--epochs",
        "2",
        "--log-format",
        "json",
        "--no-log-images",
        "--max-retries",
        "0",
    ]
    rows, outputs = rows_and_outputs("synthetic", "validation")
    with serving(scripted_endpoint(rows, outputs)) as address:
        command += [
            "--model",
            "openai-api/local/m",
            "--model-base-url",
            f"{address}/v1",
            "--display",
            "plain",
        ]
        environment = fresh_environment | {"LOCAL_API_KEY": "none", "XDG_DATA_HOME": str(tmp_path)}
        subprocess.run(command, cwd=tmp_path, env=environment, check=True, timeout=900)
    [file] = (tmp_path / "logs").glob("2*.json")
    [result] = json.loads(file.read_text())["results"]["scores"]
    scores = {name: metric["value"] for name, metric in result["metrics"].items()}
    assert scores == pytest.approx(hb.score(outputs * 2, rows * 2))


@pytest.mark.parametrize(("config", "prefix"), [("ladder", "reach/"), ("diagnostic", "cause/seeing/")])
def test_inspect_and_vlmevalkit_give_reaches_and_causes(config, prefix, tmp_path, capsys):
    count = {name: count for name, _, count in SPLITS}[config]
    rows, outputs = rows_and_outputs(config, "test", count)
    expected = hb.score(outputs, rows)
    assert any(name.startswith(prefix) for name in expected)

    samples = {sample.id: sample for sample in inspect_task.highlightbench(config).dataset}
    scored = [
        SampleScore(score=Score(value=0, answer=text), sample_metadata=samples[row["id"]].metadata)
        for row, text in zip(rows, outputs, strict=True)
    ]
    assert inspect_task.scores()(scored) == expected

    data = ["--config", config, "--limit", str(count)]
    table = pd.read_csv(export(capsys, "vlmevalkit", *data, "--out", tmp_path)["files"][0], sep="\t")
    assert vlmevalkit_images(table) == [row["image"] for row in rows]
    table.drop(columns="image").assign(prediction=outputs).to_json(tmp_path / "m.json", orient="records")
    assert main(["score", str(tmp_path / "m.json"), *data, "--out", str(tmp_path / "run"), "--json"]) == 0
    assert json.loads(capsys.readouterr().out).items() >= expected.items()


@pytest.mark.parametrize(("stop_reason", "expected"), [("stop", 1), ("max_tokens", 0)])
def test_inspect_applies_the_rule_for_a_reply_cut_off_at_the_cap(stop_reason, expected):
    gold = '{"count": 2}'
    state = SimpleNamespace(output=ModelOutput.from_content("m", f"Perhaps {gold}, but", stop_reason))
    judged = asyncio.run(inspect_task.exact_match()(state, Target(gold)))
    scores = inspect_task.scores()([SampleScore(score=judged, sample_metadata={"answer": gold})])
    assert judged.as_str() == "IC"[expected] and scores["exact_match"] == expected


def test_the_lmms_eval_task_honours_a_pre_and_post_prompt(tmp_path, capsys):
    files = export(capsys, "lmms-eval", "--split", "validation", "--markup", "bold", "--out", tmp_path)[
        "files"
    ]
    task = yaml.load(Path(files[-1]).read_bytes(), yaml.BaseLoader)
    assert task["task"] == "highlightbench_synthetic_validation_bold"
    doc, default = {"question": "Which?"}, task["lmms_eval_specific_kwargs"]["default"]
    assert lmms_hooks.doc_to_text(doc) == lmms_hooks.doc_to_text(doc, default) == "Which?"
    assert (
        lmms_hooks.doc_to_text(doc, {"pre_prompt": "Look. ", "post_prompt": " Be brief."})
        == "Look. Which? Be brief."
    )


@pytest.mark.parametrize(("config", "split", "count"), SPLITS)
def test_the_lmms_eval_hooks_add_up_to_our_scores(config, split, count):
    rows, outputs = rows_and_outputs(config, split, count)

    def totals(outputs):
        parts = [lmms_hooks.process_results(row, [text]) for row, text in zip(rows, outputs, strict=True)]
        return {
            name: (lmms_hooks.combined if lmms_hooks.is_combined(name) else fmean)(
                [part[name] for part in parts if name in part]
            )
            for name in lmms_hooks.metric_names(rows)
        }

    assert totals(outputs) == pytest.approx(without_n(hb.score(outputs, rows)) | {"failed_request_rate": 0})
    failed = totals(["[LMMS_EVAL_REQUEST_FAILED after 5 retries] 500", *outputs[1:]])
    assert math.isnan(failed["exact_match"]) and math.isnan(failed["ci_low"])
    assert failed["failed_request_rate"] == 1 / len(rows)


def vlmevalkit_images(table):
    """A short value is the index of the row that holds the image."""
    files = dict(zip(map(str, table["index"]), map(str, table["image"]), strict=True))
    return [base64.b64decode(file if len(file) > 64 else files[file]) for file in files.values()]


@pytest.mark.parametrize("suffix", ["xlsx", "json"])
def test_a_vlmevalkit_table_holds_the_rows_and_its_output_is_scored(suffix, tmp_path, capsys):
    data = ["--split", "validation", "--limit", str(ROWS)]
    [file] = export(capsys, "vlmevalkit", *data, "--out", tmp_path)["files"]
    rows, outputs = rows_and_outputs("synthetic", "validation")
    table = pd.read_csv(file, sep="\t")
    assert list(table["question"]) == [row["question"] for row in rows]
    assert list(map(pixels, vlmevalkit_images(table))) == [pixels(row["image"]) for row in rows]
    assert table["image_path"].nunique() == len({row["image_id"] for row in rows})

    table = table.drop(columns="image").assign(prediction=outputs)
    output = tmp_path / f"model.{suffix}"
    if suffix == "xlsx":
        table.to_excel(output, index=False)
    else:
        table.to_json(output, orient="records")
    assert main(["score", str(output), *data, "--out", str(tmp_path / "run"), "--json"]) == 0
    assert json.loads(capsys.readouterr().out).items() >= hb.score(outputs, rows).items()


def test_a_users_own_set_is_exported_on_white_and_never_over_an_earlier_export(tmp_path, capsys):
    own = tmp_path / "own"
    own.mkdir()
    Image.new("RGBA", (40, 20)).save(own / "clear.png")
    row = {
        "file_name": "clear.png",
        "question": 'A "tab"\there,\r\nand a line?',
        "answer": '{"value": "N/A"}',
    }
    (own / "metadata.jsonl").write_text(json.dumps(row))
    where = ["--config", str(own), "--out", str(tmp_path / "out")]
    table = pd.read_csv(export(capsys, "vlmevalkit", *where)["files"][0], sep="\t")
    assert table["question"][0] == row["question"] and set(pixels(vlmevalkit_images(table)[0])) == {255}
    stored = pd.read_parquet(export(capsys, "lmms-eval", *where)["files"][0])
    assert stored["question"][0] == row["question"] and set(pixels(stored["image"][0]["bytes"])) == {255}

    (own / "metadata.jsonl").write_text(json.dumps(row | {"question": "Another?"}))
    assert main(["export", "lmms-eval", *where]) == 2
    assert "highlightbench_own_test.yaml" in capsys.readouterr().err


def test_only_a_plain_png_is_exported_as_it_is(tmp_path, capsys):
    image, sideways = Image.linear_gradient("L").resize((40, 20)).convert("RGB"), Image.Exif()
    sideways[ExifTags.Base.Orientation] = 6
    image.save(tmp_path / "plain.png", compress_level=0)
    image.rotate(90, expand=True).save(tmp_path / "sideways.png", exif=sideways)
    image.save(tmp_path / "other.tiff")
    names = ("plain.png", "sideways.png", "other.tiff")
    rows = ({"file_name": name, "question": "How many?", "answer": {"count": 1}} for name in names)
    (tmp_path / "metadata.jsonl").write_text("\n".join(map(json.dumps, rows)))
    written = export(capsys, "lmms-eval", "--config", str(tmp_path), "--out", str(tmp_path / "out"))
    files = [stored["bytes"] for stored in pd.read_parquet(written["files"][0])["image"]]
    assert files[0] == (tmp_path / "plain.png").read_bytes()
    assert all(file.startswith(b"\x89PNG") and pixels(file) == pixels(files[0]) for file in files)
