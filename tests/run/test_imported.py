import csv
import gzip
import io
import json
import subprocess
import sys
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import highlightbench as hb
from highlightbench.cli import main
from highlightbench.errors import InputError
from highlightbench.run.folder import open_run
from highlightbench.run.prediction_files import read_predictions
from highlightbench.run.questions import load_questions

GOLD = {"007": {"row": "Café"}, "1": {"value": "12.50"}, "c": {"value": None}, "d": {"count": 3}}
REPLIES = {"007": '{"row": "Café"}', "1": 'So, "it"; is\n{"value": 12.5}', "c": "N/A", "d": ""}
RECORDS = [{"id": id, "prediction": reply} for id, reply in REPLIES.items()]


def delimited(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


def workbook(*sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


def lines(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def save(file, content):
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return file


TABLE = [("id", "prediction"), *REPLIES.items()]
UNTIDY = [
    ("Results, May",),
    (),
    ("", " Prediction ", "ID"),
    (),
    *(("", p, i) for i, p in TABLE[:0:-1]),
    ("", ""),
]
FRAME = pd.DataFrame(RECORDS)
ORIENTS = ("records", "columns", "index", "split", "table", "values")


def completion(text, finish_reason="stop", **message):
    said = {"role": "assistant", "content": text, **message}
    return {"object": "chat.completion", "choices": [{"finish_reason": finish_reason, "message": said}]}


def batch_line(id, body, status_code=200):
    response = {"status_code": status_code, "body": body}
    return {"id": f"request-{id}", "custom_id": id, "response": response, "error": None}


COMPLETIONS = pd.DataFrame({"id": id, "response": completion(reply)} for id, reply in REPLIES.items())
BATCH = [batch_line(id, completion(reply)) for id, reply in REPLIES.items()]
SAMPLES = [
    {"doc_id": number, "target": json.dumps(GOLD[id]), "filtered_resps": reply, "input": "?"}
    for number, (id, reply) in enumerate(REPLIES.items())
]
FILES = {
    **{f"{orient}.json": FRAME.to_json(orient=orient) for orient in ORIENTS},
    **{f"labelled_{o}.json": FRAME.set_index("id").to_json(orient=o) for o in ORIENTS[1:5]},
    "series.json": FRAME.set_index("id")["prediction"].to_json(orient="split"),
    "clean.parquet": FRAME.to_parquet(),
    "labelled.parquet": FRAME.set_index("id").rename_axis(None).to_parquet(),
    "completions.parquet": COMPLETIONS.to_parquet(),
    "completions.csv": COMPLETIONS.to_csv(),
    "clean.jsonl.gz": gzip.compress(lines(RECORDS[:2]).encode()) + gzip.compress(lines(RECORDS[2:]).encode()),
    "clean.CSV.GZ": gzip.compress(delimited(TABLE).encode()),
    "batch.jsonl": lines(BATCH),
    "batch_by_label.json": pd.DataFrame(BATCH).to_json(orient="index"),
    "labelled.csv": FRAME.set_index("id").rename_axis(None).to_csv(),
    "clean.parquet.gzip": FRAME.to_parquet(compression="gzip"),
    "messages.jsonl": lines({"id": id, "role": "assistant", "content": text} for id, text in REPLIES.items()),
    "numbered.jsonl": lines(
        {"id": number, "question_id": id, "prediction": REPLIES[id]} for number, id in enumerate(REPLIES)
    ),
    "batch.csv": pd.DataFrame(BATCH).to_csv(),
    "retried.jsonl": lines([batch_line("1", {"error": {"message": "Overloaded"}}, 529), *BATCH]),
    "pipeline.jsonl": lines({"id": id, "generated_text": reply} for id, reply in REPLIES.items()),
    "lmms_samples.jsonl": lines(SAMPLES[::-1]),
    "clean.jsonl": lines(RECORDS),
    "windows.jsonl": lines(RECORDS[::-1]).replace("\n", "\r\n\r\n").encode("utf-8-sig"),
    "lines.json": lines(RECORDS),
    "list.json": json.dumps(RECORDS, indent=2),
    "wrapped.json": json.dumps({"model": "m", "results": RECORDS}),
    "by_id.json": json.dumps(REPLIES),
    "records_by_id.json": json.dumps({id: {"Output": reply} for id, reply in REPLIES.items()}),
    "columns.json": json.dumps({"id": list(REPLIES), "prediction": list(REPLIES.values())}),
    "pandas.json": json.dumps({"id": dict(enumerate(REPLIES)), "pred": dict(enumerate(REPLIES.values()))}),
    "clean.csv": delimited(TABLE),
    "joined.csv": delimited(TABLE[:3]) + delimited(TABLE[:1] + TABLE[3:]),
    "untidy.CSV": ("sep=;\r\n" + delimited(UNTIDY, ";")).encode("utf-8-sig"),
    "unicode.tsv": delimited(TABLE, "\t").encode("utf-16"),
    "untidy.xlsx": workbook([("notes",)], UNTIDY),
    "numbers.xlsx": workbook([("index", "prediction"), *((1 if i == "1" else i, p) for i, p in TABLE[1:])]),
    "vlmevalkit.xlsx": workbook(
        [("index", "answer", "id", "prediction"), *((n, "{}", *row) for n, row in enumerate(TABLE[1:]))]
    ),
}


@pytest.fixture
def score(tmp_path):
    own = tmp_path / "own"
    own.mkdir()
    Image.new("RGB", (9, 9)).save(own / "a.png")
    rows = ({"id": id, "file_name": "a.png", "question": "?", "answer": gold} for id, gold in GOLD.items())
    save(own / "metadata.jsonl", lines(rows))

    def score(name, content, *options):
        file = save(tmp_path / name, content)
        status = main(["score", str(file), "--config", str(own), "--out", str(tmp_path / "run"), *options])
        assert (tmp_path / "run").exists() == (status == 0)
        return open_run(tmp_path / "run") if status == 0 else None

    return score


@pytest.mark.parametrize("name", FILES)
def test_every_way_of_saving_gives_the_same_run(score, name):
    run = score(name, FILES[name])
    assert [(answer.id, answer.prediction) for answer in run.answers] == list(REPLIES.items())
    assert (run.scores["exact_match"], run.scores["n"]) == (0.5, 4)


def test_a_prediction_may_be_an_object_or_a_chat_message(score):
    message = {"role": "assistant", "content": [{"type": "text", "text": '{"count": 3}'}]}
    replies = [{"row": "Café"}, ['{"value": 12.5}'], {"value": None}, [message]]
    run = score("p.jsonl", lines({"id": i, "prediction": r} for i, r in zip(GOLD, replies, strict=True)))
    assert run.scores["exact_match"] == 1


def test_a_finished_reply_that_looks_like_an_error_is_the_models(score):
    said = {"id": "d", "prediction": '{"error": {"message": "No table"}}', "finish_reason": "stop"}
    assert score("p.jsonl", lines([*RECORDS[:3], said])).scores["exact_match"] == 0.5


def test_finish_reasons_are_kept(score):
    run = score("p.jsonl", lines([RECORDS[0] | {"finish_reason": "length"}, *RECORDS[1:]]))
    assert run.scores["token_cap_rate"] == 0.25


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("p.jsonl", lines(RECORDS[1:]), "Missing ids: 007."),
        ("p.jsonl", lines(RECORDS[:3]), "--limit 3 scores only those"),
        ("p.jsonl", lines([*RECORDS, RECORDS[2]]), "Repeated ids: c (line 3 and line 5)"),
        ("p.json", json.dumps(REPLIES)[:-1] + ', "c": "x"}', "Repeated ids: c (key 3 and key 5)"),
        ("p.csv", delimited([*TABLE, ("7", "x")]), "Unknown ids: '7' (line 7)"),
        ("p.csv", delimited([TABLE[0], ("x", "y")]), "give --config and --split"),
        (
            "p.csv",
            delimited([*TABLE[:4], ("d", "Failed to obtain answer via API.")]),
            "the request failed or the reply is lost: d",
        ),
        ("p.xlsx", workbook([*TABLE[:4], ("d", "x" * 40_000)]), "lost: d (row 5)"),
        ("p.csv", delimited([("id", "answer"), *TABLE[1:]]), "needs a header"),
        ("p.csv", "id,output,response\n1,a,b\n", "output and response could each be"),
        ("p.csv", 'id,prediction\n1,{"a": 1, "b": 2}\n', "line 2 has more fields"),
        ("p.csv", 'id,prediction\n1,x\nc,"cut\nd,y\n', "quotes from line 3"),
        ("p.csv", delimited(TABLE).encode("cp1252"), "line 2 is not UTF-8"),
        ("p.jsonl", lines(RECORDS)[:-9], "line 4"),
        ("p.jsonl", lines([{"id": "1", "prediction": ["{}", "{}"]}]), "list of 2 replies"),
        ("p.json", "[" * 100_000, "nested too deeply"),
        ("p.json", "", "holds no predictions"),
        ("p.xlsx", workbook(TABLE, TABLE), "but 2 do"),
        ("p.xlsx", "id,prediction", "not a readable workbook"),
        ("p.jsonl", lines([*RECORDS[:3], {"id": "d", "output": [4, 8, 1]}]), "line 4: it holds token ids"),
        ("p.jsonl", lines([{"id": "d", "output": {"body": "{}"}}]), "keys ['body']"),
        ("p.csv", delimited([TABLE[0], *((id, [4, 8, 1, 9]) for id in GOLD)]), "holds token ids"),
        ("p.csv", delimited([TABLE[0], *((i, {"x": json.dumps(g)}) for i, g in GOLD.items())]), "wrapper"),
        ("p.jsonl", lines(sample | {"doc_id": 3 - sample["doc_id"]} for sample in SAMPLES), "other data"),
        ("p.jsonl.gz", gzip.compress(lines(RECORDS).encode())[:-20], "p.jsonl.gz: "),
        ("p.parquet", FRAME[["id"]].to_parquet(), "and has ['id']"),
        ("p.parquet", "id,prediction", "p.parquet: "),
        ("p.eval", "id,prediction", "not a readable Inspect log"),
        ("p.pkl", "", "ends in one of"),
    ],
    ids=lambda value: value if len(value) < 40 and isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(score, capsys, name, content, message):
    assert score(name, content) is None
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    "failure",
    [
        {"id": "d", "prediction": "", "finish_reason": "error"},
        {"id": "d", "prediction": None, "finish_reason": None},
        {"id": "d", "prediction": "", "finish_reason": "insufficient_system_resource"},
        {"id": "d", "prediction": "Rate limit reached", "error": "RateLimitError"},
        {"id": "d", "prediction": '{"cou', "exception": "The stream broke"},
        {"id": "d", "prediction": "Error code: 429 - {'error': {'message': 'Slow down'}}"},
        {"id": "d", "response": str({"error": {"message": "Overloaded"}})},
        {"id": "d", "prediction": None, "status": 503},
        {"id": "d", "prediction": "", "success": False},
        {"id": "d", "error": {"message": "Timed out"}},
        {"id": "d", "response": "Bad gateway", "status_code": 502},
        {"id": "d", "response": completion(None, "abort")},
        batch_line("d", {"error": {"message": "Invalid image"}}, 400),
        {"id": "x", "custom_id": "d", "response": None, "error": {"code": "batch_expired"}},
    ],
)
def test_a_failed_request_is_missing_and_never_wrong(score, capsys, failure):
    content = lines([*RECORDS[:3], failure])
    assert score("p.jsonl", content) is None
    assert "the request failed or the reply is lost: d (line 4)" in capsys.readouterr().err
    assert score("p.jsonl", content, "--missing-as-wrong").answers[3].finish_reason == "missing"


def test_refusals_are_kept_and_the_cap_rule_holds(score):
    bodies = [
        completion(None, refusal="I cannot help."),
        completion('Maybe {"value": 12.5}, but', "length"),
        completion('{"value": null} as the', "length"),
        completion('{"count": 3}'),
    ]
    run = score("p.jsonl", lines(map(batch_line, GOLD, bodies)))
    assert (run.answers[0].prediction, run.answers[0].finish_reason) == ("I cannot help.", "refusal")
    assert [run.scores[name] for name in ("exact_match", "refusal_rate", "token_cap_rate")] == [
        0.5,
        0.25,
        0.5,
    ]


@pytest.mark.parametrize("kind", ["eval", "json"])
def test_an_inspect_log_gives_its_replies(score, tmp_path, kind):
    import inspect_ai
    from inspect_ai.dataset import Sample
    from inspect_ai.model import ModelOutput, get_model

    replies = REPLIES | {"c": "A long reply. " * 200}
    outputs = [ModelOutput.from_content("mockllm/model", reply) for reply in replies.values()]
    for output in outputs:
        output.usage = inspect_ai.model.ModelUsage()  # Else it downloads a tokenizer to count with.
    task = inspect_ai.Task([Sample("?", target=json.dumps(gold), id=id) for id, gold in GOLD.items()])
    model = get_model("mockllm/model", custom_outputs=outputs, memoize=False)
    [log] = inspect_ai.eval(
        task, model, log_dir=str(tmp_path), log_format=kind, max_samples=1, display="none"
    )
    run = score(f"log.{kind}", Path(log.location).read_bytes())
    assert {answer.id: answer.prediction for answer in run.answers} == replies
    assert hb.score(log.samples, [sample.target for sample in log.samples])["exact_match"] == 0.5


def test_a_run_is_scored_again_with_its_condition(score, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = score("p.jsonl", lines(RECORDS), "--condition", "blind", "--model", "mine")
    save(run.path / "scores.json", json.dumps({"exact_match": 0.25, "n": 4}))
    assert main(["score", str(run.path)]) == 0
    assert (open_run(run.path).scores, open_run(run.path).info) == (run.scores, run.info)
    assert main(["score", str(run.path), "--condition", "image"]) == 2
    assert "condition blind" in capsys.readouterr().err
    for source in (run.path, run.path / "predictions.jsonl"):
        assert main(["score", str(source), "--limit", "2", "--out", f"part-{source.name}"]) == 0
        part = open_run(f"part-{source.name}")
        assert (part.info["condition"], part.info["model"], part.scores["exact_match"]) == (
            "blind",
            "mine",
            1,
        )


def own_set(folder, rows):
    Image.new("RGB", (9, 9)).save(folder / "a.png")
    save(folder / "metadata.jsonl", lines({"file_name": "a.png", "question": "?"} | row for row in rows))
    return str(folder)


@pytest.mark.parametrize(
    ("theirs", "mine", "more"),
    [("question_id", "id", {}), ("question_id", "question_id", {"id": "r{}"}), ("index", "index", {})],
)
def test_an_own_sets_ids_and_splits_are_honoured(tmp_path, capsys, theirs, mine, more):
    splits = {2: "test", 9: "train", 0: "Test", 1: "test", 5: "dev"}
    rows = [
        {theirs: id, "split": split, "answer": {"count": id}} | {n: v.format(id) for n, v in more.items()}
        for id, split in splits.items()
    ]
    file = save(tmp_path / "p.json", lines({mine: id, "prediction": {"count": id}} for id in range(3)))
    folder = own_set(tmp_path, rows)
    assert main(["score", str(file), "--config", folder, "--out", str(tmp_path / "run"), "--json"]) == 0
    scores = json.loads(capsys.readouterr().out)
    assert (scores["exact_match"], scores["n"]) == (1, 3)
    assert [row["answer"] for row in load_questions(folder, "validation").rows] == ['{"count": 5}']


@pytest.mark.parametrize(
    ("splits", "message"), [(["train"], "give --split train"), (["test", ""], "have none")]
)
def test_an_own_set_with_no_clear_split_is_refused(tmp_path, splits, message):
    with pytest.raises(InputError, match=message):
        load_questions(own_set(tmp_path, [{"split": split, "answer": {"a": 1}} for split in splits]))


def test_a_batch_may_know_a_long_id_by_its_end(tmp_path):
    rows = [{"id": f"{'long-' * 20}{n}", "answer": {"count": n}} for n in range(2)]
    batch = (batch_line(row["id"][-64:], completion(json.dumps(row["answer"]))) for row in rows)
    file, out = save(tmp_path / "p.jsonl", lines(batch)), tmp_path / "run"
    assert main(["score", str(file), "--config", own_set(tmp_path, rows), "--out", str(out)]) == 0
    assert open_run(out).scores["exact_match"] == 1


def test_a_split_column_overrules_the_files_name(tmp_path):
    (folder := tmp_path / "train").mkdir()
    own_set(folder, [{"split": split, "answer": {"a": 1}} for split in ("Test.", "train", "test", "")])
    (folder / "metadata.jsonl").rename(folder / "Metadata.JSONL")
    assert len(load_questions(str(tmp_path)).rows) == 2


def test_a_row_number_beside_a_question_id_is_not_taken_for_it(tmp_path):
    rows = [{"question_id": id, "answer": {"count": id}} for id in (2, 0, 1)]
    saved = ({"id": number, "prediction": row["answer"], **row} for number, row in enumerate(rows))
    file, out = save(tmp_path / "p.jsonl", lines(saved)), tmp_path / "run"
    assert main(["score", str(file), "--config", own_set(tmp_path, rows), "--out", str(out)]) == 0
    assert open_run(out).scores["exact_match"] == 1


def test_filters_choose_what_a_file_must_answer(tmp_path, capsys):
    rows = [
        {"id": id, "markup": markup, "answer": {"count": 1}} for id, markup in enumerate(["bold", "none"] * 2)
    ]
    file = save(tmp_path / "p.json", json.dumps({"0": {"count": 1}, "2": "", "3": ""}))
    command = ["score", str(file), "--config", own_set(tmp_path, rows), "--out", str(tmp_path / "run")]
    assert main([*command, "--markup", "bold", "--json"]) == 0
    scores = json.loads(capsys.readouterr().out)
    assert (scores["exact_match"], scores["n"]) == (0.5, 2)


def test_a_stray_cell_far_out_is_refused(score, capsys):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.active["Z1000000"] = "x"
    book.save(content)
    assert score("p.xlsx", content.getvalue()) is None
    assert "stray" in capsys.readouterr().err


def test_missing_as_wrong_keeps_the_denominator(score, capsys):
    run = score("p.jsonl", lines(RECORDS[1:]), "--missing-as-wrong")
    assert (run.scores["exact_match"], run.scores["n"]) == (0.25, 4)
    assert "1 of 4 questions have no prediction" in capsys.readouterr().err


@pytest.mark.parametrize("records", [RECORDS, RECORDS[:2]])
def test_only_a_limit_changes_the_denominator(score, records):
    run = score("p.jsonl", lines(records), "--limit", "2")
    assert (run.scores["exact_match"], run.scores["n"], run.info["data"]["limit"]) == (1, 2, 2)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.text() | st.sampled_from(["None", "-", "007", " a", "x\u2028" * 70_000]), min_size=1),
    st.sampled_from(["jsonl", "csv", "tsv"]),
)
def test_text_comes_back_unchanged(tmp_path_factory, replies, kind):
    rows = [(f"q{number}", reply) for number, reply in enumerate(replies)]
    content = (
        lines({"id": id, "prediction": reply} for id, reply in rows)
        if kind == "jsonl"
        else delimited([TABLE[0], *rows], "," if kind == "csv" else "\t")
    )
    file = save(tmp_path_factory.getbasetemp() / f"p.{kind}", content)
    assert [(record.id, record.reply({"count"}).text) for record in read_predictions(file)] == rows


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.lists(st.sampled_from([*'{}[],:;"\n\r\t\0 1', '"id"', '"prediction"', "id,prediction\n", "null"])),
    st.sampled_from(["json", "csv"]),
)
def test_any_text_is_read_or_refused(tmp_path_factory, pieces, kind):
    try:
        records = read_predictions(save(tmp_path_factory.getbasetemp() / f"p.{kind}", "".join(pieces)))
    except InputError as error:
        assert f"p.{kind}" in str(error)
    else:
        assert all(isinstance(record.id, str) for record in records)


def test_the_benchmark_is_scored_without_pytorch(tmp_path):
    script = """
import json, sys
import highlightbench as hb
from highlightbench.cli import main
from highlightbench.run.questions import load_questions

rows = load_questions(split="validation").rows
json.dump({row["id"]: row["answer"] for row in rows}, open("gold.json", "w"))
assert main(["score", "gold.json", "--split", "validation", "--json"]) == 0
assert not {"torch", "transformers", "matplotlib"} & sys.modules.keys()
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, check=True)
    scores = json.loads(done.stdout)
    assert (scores["exact_match"], scores["n"]) == (1, 504)
