"""A user's own set, the conditions, and how scores are printed."""

import csv
import json

import datasets
import pyarrow as pa
import pytest
from PIL import Image

import highlightbench as hb
from highlightbench.cli import main
from highlightbench.cli.scores import format_scores
from highlightbench.errors import InputError
from highlightbench.run.arrow_rows import shared_rows
from highlightbench.run.conditions import make_groups, table_as_text
from highlightbench.run.questions import load_questions
from highlightbench.table.docgraph import Cell, Docgraph
from tests.run.parts import write_set


def records(folder):
    return [json.loads(line) for line in (folder / "metadata.jsonl").read_text().splitlines()]


def rewrite(folder, rows):
    (folder / "metadata.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))


def test_rows_of_one_image_are_grouped_wherever_they_stand(own_set):
    groups = make_groups(load_questions(str(own_set)).rows, "image", None)
    assert [list(group.prompts) for group in groups] == [list("0369"), list("147"), list("258")]
    assert groups[1].load_image().tobytes() == Image.open(own_set / "1.png").tobytes()


def test_images_that_share_an_image_id_are_kept_apart(own_set):
    rewrite(own_set, [row | {"image_id": "same"} for row in records(own_set)])
    assert len(make_groups(load_questions(str(own_set)).rows, "image", None)) == 3


def test_parquet_csv_and_jsonl_give_the_same_rows(own_set, tmp_path):
    expected, rows = load_questions(str(own_set)), records(own_set)
    table = datasets.Dataset.from_list(
        [{"image": {"bytes": (own_set / row["file_name"]).read_bytes(), "path": None}, **row} for row in rows]
    )
    table = table.cast_column("image", datasets.Image()).remove_columns("file_name")
    table.select(range(4)).to_parquet(tmp_path / "parquet" / "part-0.parquet")
    table.select(range(4, 10)).to_parquet(tmp_path / "parquet" / "part-1.parquet")
    assert load_questions(str(tmp_path / "parquet")).fingerprint == expected.fingerprint
    (own_set / "metadata.jsonl").unlink()
    with (own_set / "metadata.csv").open("w", encoding="utf-16", newline="") as file:
        writer = csv.writer(file, delimiter=";")
        writer.writerows(
            [["My set"], ["File name", "Question ", "ANSWER"], *(row.values() for row in rows), [""] * 3]
        )
    assert load_questions(str(own_set)).rows == expected.rows


def test_answers_written_as_objects_keep_their_keys_and_ids_their_zeros(own_set):
    answers = [{"value": "12.50"}, {"rows": ["N/A"]}]
    rewrite(own_set, [{**records(own_set)[n], "answer": a, "id": f"00{n}"} for n, a in enumerate(answers)])
    rows = load_questions(str(own_set)).rows
    assert [(row["id"], json.loads(row["answer"])) for row in rows] == [
        ("000", answers[0]),
        ("001", answers[1]),
    ]


def test_a_changed_docgraph_is_changed_data_and_a_bad_one_is_named(own_set):
    before = load_questions(str(own_set)).fingerprint
    rewrite(own_set, [row | {"docgraph": {"cells": 1}} for row in records(own_set)])
    questions = load_questions(str(own_set))
    assert questions.fingerprint != before
    with pytest.raises(InputError, match="docgraph of row 0"):
        make_groups(questions.rows, "text", None)


def test_a_long_field_of_a_csv_is_unchanged(own_set):
    question = 'a "b",\u2028\n' * 20_000
    (own_set / "metadata.jsonl").unlink()
    with (own_set / "metadata.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["file_name", "question", "answer"], ["0.png", question, '{"a": 1}']])
    assert load_questions(str(own_set)).rows[0]["question"] == question


def test_splits_are_found_by_name(tmp_path):
    write_set(tmp_path / "train", 5)
    write_set(tmp_path / "val", 4)
    assert len(load_questions(str(tmp_path), "validation").rows) == 4
    with pytest.raises(InputError, match="no test split: give --split train or validation"):
        load_questions(str(tmp_path))


@pytest.mark.parametrize(
    ("asked", "given"),
    [("test", "tset"), ("test", "Tests"), ("test", "testng"), ("validation", "valdiaton"), ("hard", "hrad")],
)
def test_a_misspelt_split_is_refused_by_its_line(own_set, asked, given):
    rewrite(own_set, [row | {"split": given if n == 2 else asked} for n, row in enumerate(records(own_set))])
    with pytest.raises(InputError, match=f"line 3: its split, '{given.lower()}', may be '{asked}' misspelt"):
        load_questions(str(own_set), asked)


@pytest.mark.parametrize(("asked", "given"), [("test", "test2"), ("test", "ood"), ("testa", "testb")])
def test_rows_of_an_unusual_split_are_never_left_out_in_silence(own_set, capsys, asked, given):
    rewrite(own_set, [row | {"split": given if n < 3 else asked} for n, row in enumerate(records(own_set))])
    assert len(load_questions(str(own_set), asked).rows) == 7
    assert f"3 row(s) of {own_set} in the split '{given}'" in capsys.readouterr().err


def test_a_misspelt_folder_or_column_of_splits_is_refused(own_set, tmp_path):
    rewrite(own_set, [row | {"spilt": "train"} for row in records(own_set)])
    with pytest.raises(InputError, match="column 'spilt' names a split"):
        load_questions(str(own_set))
    (parts := tmp_path / "parts").mkdir()
    for name in ("test", "tets"):
        write_set(parts / name)
    with pytest.raises(InputError, match=r"tets.metadata\.jsonl .* misspelt"):
        load_questions(str(parts))


def test_a_damaged_image_stops_a_run_and_an_export_but_not_scoring(own_set, tmp_path, capsys):
    (own_set / "1.png").write_bytes((own_set / "1.png").read_bytes()[:2000])
    (file := tmp_path / "p.json").write_text(json.dumps({n: {"value": n} for n in range(10)}))
    options = ["--config", str(own_set), "--out", str(tmp_path / "out")]
    for command, place in ((["run"], "line 2"), (["export", "vlmevalkit"], "row 1")):
        assert main([*command, *options]) == 2 and place in capsys.readouterr().err
    assert main(["score", str(file), *options]) == 0


def test_arrow_batches_give_their_own_rows():
    rows = [{"a": text, "b": {"c": text and b"1", "d": None}, "e": [1]} for text in ("x", None, "y", "x")]
    table = pa.Table.from_pylist([*rows, dict.fromkeys("abe")])
    for part in (table, table.slice(1, 3), pa.concat_tables([table.slice(0, 2)] * 2)):
        assert list(shared_rows(part)) == part.to_pylist()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"answer": "42"}, "line 2"),
        ({"question": None}, "line 2: it needs a text in the column 'question'"),
        ({"file_name": "absent.png"}, "line 2: .*absent.png"),
        ({"file_name": "metadata.jsonl"}, "line 2: the image is not an image"),
        ({"file_name": None}, "line 2: it needs an 'image'"),
        ({"id": "0"}, "two rows .* have the id '0'"),
    ],
)
def test_a_bad_row_is_named(own_set, change, message):
    rows = records(own_set)
    rewrite(own_set, [rows[0], rows[1] | change])
    with pytest.raises(InputError, match=message):
        load_questions(str(own_set))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no rows"),
        (b"[1]\n", "not a JSON object"),
        (b"{\n", "not JSON"),
        (b'{"question": "caf\xe9"}', "not UTF-8"),
    ],
)
def test_a_bad_file_is_named(own_set, content, message):
    (own_set / "metadata.jsonl").write_bytes(content)
    with pytest.raises(InputError, match=message):
        load_questions(str(own_set))


def test_an_unknown_config_or_split_is_an_error():
    with pytest.raises(InputError, match="neither a folder"):
        load_questions("synthetik")
    with pytest.raises(InputError, match="validation"):
        load_questions("counterfactual", "validation")


def test_a_transparent_image_is_shown_on_white_and_within_the_pixel_limit(own_set):
    Image.new("RGBA", (400, 100)).save(own_set / "0.png")
    image = make_groups(load_questions(str(own_set)).rows, "image", 10_000)[0].load_image()
    assert image.size == (200, 50) and image.getcolors() == [(10_000, (255, 255, 255))]


def test_the_text_condition_names_every_markup():
    cells = [Cell(0, 0, text="Model"), Cell(0, 1, column_span=2, text="AP", arrow="up")]
    cells += [Cell(1, 0, text="a|b"), Cell(1, 1, text="1.0", bold=True, highlight="gray")]
    cells += [Cell(1, 2, text="2.0", underline=True, color="red")]
    assert table_as_text(Docgraph((9, 9), 1, 1, tuple(cells))).splitlines()[2:] == [
        "| Model | AP {up arrow, spans 2 columns} | {merged} |",
        "| --- | --- | --- |",
        "| a\\|b | 1.0 {gray highlight, bold} | 2.0 {underline, red text} |",
    ]


def test_text_and_blind_show_no_image(own_set):
    rows = load_questions("counterfactual", limit=35).rows
    text, blind = (make_groups(rows, condition, None) for condition in ("text", "blind"))
    assert not any(group.load_image for group in text + blind)
    assert {id: p for g in blind for id, p in g.prompts.items()} == {
        row["id"]: row["question"] for row in rows
    }
    assert len({prompt for group in text for prompt in group.prompts.values()}) == 35
    with pytest.raises(InputError, match="needs a docgraph"):
        make_groups(load_questions(str(own_set)).rows, "text", None)


@pytest.mark.parametrize(("config", "shown"), [("synthetic", "local_relations"), ("counterfactual", "Hi")])
def test_scores_are_printed_by_family_or_by_variant(config, shown):
    rows = load_questions(config, limit=70).rows
    printed = format_scores(hb.score([row["answer"] for row in rows], rows))
    assert shown in printed and ("By family" in printed) != ("By variant" in printed)
