import csv
import io
import json
import subprocess
import sys

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from highlightbench.cli import main
from highlightbench.errors import InputError
from highlightbench.run.folder import open_run
from highlightbench.run.prediction_files import read_predictions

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
FILES = {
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
        ("p.csv", delimited([*TABLE[:4], ("d", "Failed to obtain answer via API.")]), "is lost"),
        ("p.xlsx", workbook([*TABLE[:4], ("d", "x" * 40_000)]), "limit): d (row 5)"),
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
        ("p.pkl", "", "ends in one of"),
    ],
    ids=lambda value: value if len(value) < 40 and isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(score, capsys, name, content, message):
    assert score(name, content) is None
    assert message in capsys.readouterr().err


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
    assert [(record.id, record.prediction) for record in read_predictions(file)] == rows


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
