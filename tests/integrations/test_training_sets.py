import json
import math
import re
from decimal import Decimal
from string import Formatter

import datasets
import jsonschema
import pytest
import torch
from trl import SFTConfig, SFTTrainer

import highlightbench as hb
from highlightbench.cli import main
from highlightbench.integrations import training_sets
from highlightbench.integrations.chats import target
from highlightbench.integrations.rationale import worked_steps
from highlightbench.run.schema import answer_schema
from highlightbench.subtasks import SUBTASKS
from highlightbench.table import Calculate, Cell, Check, Docgraph, Filter, Move, Plan, Rank, Select


def export(out, *options):
    assert main(["export", "sft", "--out", str(out), *options]) == 0
    return datasets.load_dataset(str(out), split="train", cache_dir=str(out.parent / "cache"))


@pytest.fixture(scope="module")
def fresh():
    return [*hb.generate(6, seed=5), *hb.generate(16, seed=5, level=[2, 4])]


@pytest.mark.parametrize(
    ("shape", "answer", "expected"),
    [
        ('{"value": <number>}', '{"value": "84.20"}', '{"value": 84.20}'),
        ('{"value": <number>}', '{"value": "-0.00000001"}', '{"value": -0.00000001}'),
        ('{"value": <number>}', '{"value": "86M"}', None),
        ('{"values": [<number>, ...]}', '{"values": ["7", "0.50"]}', '{"values": [7, 0.50]}'),
        ('{"rows": [<label>, ...]}', '{"rows": ["2019", "β \\"x\\""]}', None),
        ('{"row": <label>, "value": <number>}', '{"row": "12", "value": "12"}', '{"row": "12", "value": 12}'),
        (
            '{"up": <number or null>, "down": <number or null>}',
            '{"up": null, "down": "3"}',
            '{"up": null, "down": 3}',
        ),
        ('{"present": <true or false>}', '{"present": false}', None),
    ],
)
def test_a_target_has_the_shape_that_its_question_shows(shape, answer, expected):
    assert target(f"Which?\nReply with JSON only: {shape}", answer) == (expected or answer)


def test_every_reply_is_right_and_fits_its_schema_with_or_without_a_rationale(fresh):
    for row in fresh:
        plain, worked = (
            hb.as_chat(row, rationale)["completion"][0]["content"] for rationale in (False, True)
        )
        jsonschema.validate(json.loads(plain), answer_schema(row["question"]))
        assert worked.startswith("<think>\n") and worked.endswith(f"</think>\n\n{plain}")
        assert hb.judge(plain, row["answer"]).correct and hb.judge(worked, row["answer"]).correct
        printed = {cell.number for cell in Docgraph.from_json(row["docgraph"]).cells}
        assert {Decimal(value) for value in re.findall(r"[:,] (-?[\d.]+) \(", worked)} <= printed


def test_a_rationale_says_what_each_step_finds():
    texts = [["Model", "Loss", "Size"], ["A", "0.30", "7"], ["B", "0.10", "9"], ["C", "0.20", "8"]]
    marks = {(0, 1): {"arrow": "down"}, (1, 1): {"bold": True}, (3, 1): {"bold": True}}
    cells = (
        Cell(r, c, text=text, **marks.get((r, c), {}))
        for r, row in enumerate(texts)
        for c, text in enumerate(row)
    )
    graph = Docgraph((10, 10), 1, 1, tuple(cells), caption="Bold values are ours.")
    best_bold = (Select(columns=("Loss",)), Filter("bold"), Rank("best"))
    gap = Calculate("minus", (Select(rows=("B",), columns=("Size",)),))

    def outcomes(*steps):
        lines = worked_steps(Plan((*best_bold, *steps), {"value": "result"}), graph).splitlines()
        return [line.rpartition(": ")[2] for line in lines[2:]], lines[0]

    start = ["0.30 (A), 0.20 (C).", "The header's arrow points down, so lower is better.", "0.20 (C, Loss)."]
    assert outcomes(Move(column="Size"), gap) == (
        [*start, "8 (C, Size).", "Look up 9 (B, Size).", "-1."],
        "The caption says: Bold values are ours.",
    )
    assert outcomes(Check("largest"))[0] == [*start, "The largest of the column is 0.30 (A, Loss).", "no."]


def test_no_test_table_or_test_only_wording_is_trained_on(fresh):
    def pattern(wording):
        return "".join(re.escape(text) + ".*" * bool(field) for text, field, *_ in Formatter().parse(wording))

    def has_held_out_wording(row):
        subtask, asked = SUBTASKS[row["subtask"]], row["question"].splitlines()[0]
        return any(re.match(pattern(wording), asked) for wording in subtask.test_only_wordings)

    def numbers(docgraph):
        return tuple(cell["text"] for cell in json.loads(docgraph)["cells"])

    tests = [hb.load_dataset(config, "test").remove_columns("image") for config in ("synthetic", "ladder")]
    assert all(any(map(has_held_out_wording, rows)) for rows in tests)
    assert not any(map(has_held_out_wording, fresh))
    # Seed 0 is the released data's own.
    trained = {numbers(row["docgraph"]) for row in [*hb.generate(4, 0), *hb.generate(8, 0, level=1)]}
    assert trained.isdisjoint(numbers(docgraph) for rows in tests for docgraph in rows.unique("docgraph"))


def test_the_files_hold_the_streams_rows_however_they_are_parted(tmp_path, monkeypatch):
    monkeypatch.setattr(training_sets, "_TABLES_A_FILE", 3)
    rows = export(
        tmp_path / "my chats", "--tables", "5", "--seed", "3", "--dial", "fill,ink", "--level", "1,2"
    )
    expected = list(hb.generate(5, 3, dial=["fill", "ink"], level=[1, 2]))
    assert len(list(tmp_path.glob("my*/data/*"))) == 2
    assert set(rows["variant"]) == {"fill-1", "fill-2", "ink-1", "ink-2"}
    for row, made in zip(rows, expected, strict=True):
        assert row["image"].tobytes() == made["image"].tobytes()
        assert row.items() >= hb.as_chat(made).items() and not {"docgraph", "plan"} & row.keys()


@pytest.mark.parametrize("source", ["export", "stream"])
def test_trl_trains_on_the_replies_with_no_collator_of_ours(source, tiny_model, tmp_path):
    if source == "export":
        rows = export(tmp_path / "chats", "--tables", "4", "--level", "1", "--rationale")
    else:
        rows = hb.generate(4, level=1).map(hb.as_chat)
    arguments = SFTConfig(
        str(tmp_path / "model"),
        max_length=None,
        max_steps=2,
        per_device_train_batch_size=2,
        use_cpu=True,
        bf16=False,
        save_strategy="no",
    )
    trainer = SFTTrainer(tiny_model, arguments, train_dataset=rows)
    before = [parameter.clone() for parameter in trainer.model.parameters()]
    assert math.isfinite(trainer.train().training_loss)
    assert not all(map(torch.equal, before, trainer.model.parameters()))

    row = next(iter(rows))
    reply = row["completion"][0]["content"]
    batch = trainer.data_collator([row])
    learned = trainer.processing_class.decode(batch["labels"][batch["labels"] != -100])
    assert learned.strip().startswith(reply) and "pixel_values" in batch


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--dial", "shade"], "shades"),
        (["--level", "7"], "level is"),
        (["--tables", "100001"], "100,000"),
        (["--config", "synthetic", "--level", "1"], "ladder"),
    ],
)
def test_bad_options_are_refused_before_anything_is_written(options, message, tmp_path, capsys):
    assert main(["export", "sft", "--out", str(tmp_path / "out"), *options]) == 2
    assert message in capsys.readouterr().err and not list(tmp_path.iterdir())


def test_a_folder_in_use_is_left_alone_and_an_interrupted_export_can_be_repeated(tmp_path, monkeypatch):
    (tmp_path / "mine.txt").write_text("mine")
    assert main(["export", "sft", "--tables", "1", "--out", str(tmp_path)]) == 2
    assert [path.name for path in tmp_path.iterdir()] == ["mine.txt"]

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(training_sets, "parquet_bytes", interrupt)
        assert main(["export", "sft", "--tables", "1", "--out", str(tmp_path / "out")]) == 130
    assert set(export(tmp_path / "out", "--tables", "1", "--config", "ladder")["variant"]) == {"size-1"}
