import gzip
import json
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from highlightbench.cli import main
from highlightbench.errors import InputError
from highlightbench.report import build_report
from highlightbench.run import conditions
from highlightbench.run.backend import Answer
from highlightbench.run.folder import open_run
from highlightbench.run.questions import load_questions
from highlightbench.run.rescoring import rescore
from highlightbench.run.runner import run, write_run
from tests.run.parts import Scripted, contents, picture, predictions, write_set

WORKER = Path(__file__).with_name("worker.py")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def interrupt_at(stop):
    def before(count):
        if count == stop:
            raise KeyboardInterrupt

    return before


def assert_whole(out, rows):
    assert [line["id"] for line in predictions(out)] == [str(n) for n in range(rows)]
    assert open_run(out).scores["exact_match"] == len(range(0, rows, 2)) / rows
    assert set(contents(out)) == {"run.json", "predictions.jsonl", "rows.json.gz", "scores.json"}


def assert_incomplete(out, answers):
    assert not (out / "scores.json").exists()
    with pytest.raises(InputError, match=f"incomplete, with {answers} of 10"):
        open_run(out)


def test_ctrl_c_loses_nothing(own_set, out):
    with pytest.raises(KeyboardInterrupt):
        run(Scripted(interrupt_at(6)), load_questions(str(own_set)), out)
    assert_incomplete(out, 6)
    again = Scripted()
    run(again, load_questions(str(own_set)), out)
    assert len(again.asked) == 4
    assert_whole(out, 10)


def test_a_kill_in_mid_line_resumes_with_another_process_count(own_set, out, python):
    python(WORKER, own_set, out, "kill", status=-9)
    assert_incomplete(out, 6)
    asked = [int(printed.split()[-2]) for printed in python(WORKER, own_set, out, processes=2)]
    assert sum(asked) == 4 and min(asked) > 0
    assert_whole(out, 10)


def test_a_full_disk_loses_nothing(own_set, out, python):
    python(WORKER, own_set, out, "full", status=1)
    assert_incomplete(out, 6)
    assert python(WORKER, own_set, out) == ["4 False\n"]
    assert_whole(out, 10)


@pytest.mark.parametrize("rows", [7, 1])
def test_two_processes_give_each_row_once(rows, tmp_path, out, python):
    printed = python(WORKER, write_set(tmp_path / "set", rows), out, processes=2)
    assert [int(text.split()[-2]) for text in printed] == {7: [5, 2], 1: [1, 0]}[rows]
    assert_whole(out, rows)


@pytest.mark.parametrize("slow", ["slow0", "slow1"])
def test_a_slow_process_delays_no_answer_and_times_nothing_out(slow, tmp_path, out, python):
    python(WORKER, write_set(tmp_path / "set", 10, images=2), out, slow, processes=2)
    assert_whole(out, 10)


def test_accelerate_launch_gives_the_answers_of_one_process(
    checkpoint, own_set, cli, python, free_port, tmp_path
):
    command = [checkpoint("qwen3_vl"), "--config", own_set, "--dtype", "float32", "--max-new-tokens", 8]
    launch = ["-m", "accelerate.commands.launch", "--multi_gpu", "--num_processes", 2]
    launch += ["--main_process_ip", "127.0.0.1", "--main_process_port", free_port]
    [printed] = python(*launch, "-m", "highlightbench", "run", *command, "--out", tmp_path / "two", "--json")
    assert json.loads(printed)["n"] == 10
    assert cli(*command, "--out", tmp_path / "one")[0] == 0
    assert predictions(tmp_path / "two") == predictions(tmp_path / "one")


def test_a_second_run_on_a_folder_is_refused(own_set, out):
    questions = load_questions(str(own_set))

    def start_another(count):
        with pytest.raises(InputError, match="another run is writing"):
            run(Scripted(), questions, out)

    run(Scripted(start_another), questions, out)
    assert_whole(out, 10)


def test_a_higher_limit_adds_rows_and_a_lower_one_is_refused(own_set, out):
    run(Scripted(), load_questions(str(own_set), limit=4), out)
    with pytest.raises(KeyboardInterrupt):
        run(Scripted(interrupt_at(2)), load_questions(str(own_set)), out)
    smaller = open_run(out)
    assert (smaller.scores["n"], len(smaller.load_rows())) == (4, 4)
    run(Scripted(interrupt_at(0)), load_questions(str(own_set), limit=4), out)
    rest = Scripted()
    run(rest, load_questions(str(own_set)), out)
    assert len(rest.asked) == 4
    with pytest.raises(InputError, match=r"data\.limit was null and is now 4"):
        run(Scripted(), load_questions(str(own_set), limit=4), out)
    assert_whole(out, 10)


def test_a_changed_question_or_prompt_is_refused(own_set, out, monkeypatch):
    questions = load_questions(split="validation", limit=3)
    answers = [Answer(row["id"], "{}") for row in questions.rows]
    write_run("model", questions, answers, out / "text", "text")
    monkeypatch.setattr(conditions, "_as_text", lambda docgraph: "A table")
    with pytest.raises(InputError, match=r"settings\.prompt"):
        write_run("model", questions, answers, out / "text", "text")
    finished = run(Scripted(), load_questions(str(own_set)), out)
    metadata = own_set / "metadata.jsonl"
    metadata.write_text(metadata.read_text().replace("Say 9", "Now say 9"))
    with pytest.raises(InputError, match=r"data\.fingerprint"):
        run(Scripted(), load_questions(str(own_set)), out)
    assert finished.load_rows()[9]["question"] == "Say 9"


def test_without_a_folder_named_each_setting_gets_its_own(own_set, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    paths = [run(Scripted(size=size), load_questions(str(own_set))).path.name for size in (1, 2, 1, 2)]
    assert paths == ["scripted-set-test", "scripted-set-test-2"] * 2
    assert "settings.size was 1 and is now 2" in capsys.readouterr().err


def test_a_run_with_no_answers_does_not_hold_its_folder(own_set, out):
    with pytest.raises(KeyboardInterrupt):
        run(Scripted(interrupt_at(0), size=1), load_questions(str(own_set)), out)
    run(Scripted(size=2), load_questions(str(own_set)), out)
    assert_whole(out, 10)


@pytest.mark.parametrize(
    ("name", "content"),
    [("scores.json", "{}"), ("predictions.jsonl", "a\n"), ("run.json", "{}"), ("run.json", '{"format": 2}')],
)
def test_files_that_are_not_ours_are_left_alone(name, content, own_set, out):
    out.mkdir()
    (out / name).write_text(content)
    with pytest.raises(InputError, match="untouched"):
        run(Scripted(), load_questions(str(own_set)), out)
    assert contents(out) == {name: content.encode()}


def test_only_part_of_a_split_is_called_limited(own_set, out):
    runs = [run(Scripted(), load_questions(str(own_set), limit=limit), out) for limit in (9, 10, 11, None)]
    assert [finished.is_limited for finished in runs] == [True, False, False, False]


def test_a_folder_of_format_1_still_opens(monkeypatch):
    """Never write this folder again: it stands for those on users' disks."""
    monkeypatch.chdir(Path(__file__).with_name("format_1"))
    stored = open_run("run")
    assert (stored.info["format"], stored.scores["exact_match"], stored.is_limited) == (1, 0.5, True)
    assert stored.answers[1] == Answer("1", '{"val', "length", {"tokens": 3})
    assert [row["question"] for row in stored.load_rows()] == ["Say 0", "Say 1"]
    assert build_report([stored]).exhibits


def test_awkward_predictions_are_stored_unchanged(own_set, out):
    texts = ["N/A", "None", "-", "007", "a\u2028" * 20_000, "", "\ud83d", "a\r\nb", "\x00", " é "]
    answers = [Answer(str(n), text, details={"trace": [n]}) for n, text in enumerate(texts)]
    questions = load_questions(str(own_set))
    with pytest.raises(InputError, match="1 of 10 rows have no answer"):
        write_run("model", questions, answers[1:], out)
    write_run("model", questions, answers[::-1], out)
    assert open_run(out).answers == answers
    assert open_run(out).load_rows() == questions.rows


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.floats(0, 1))
def test_predictions_cut_anywhere_resume_to_the_same_run(tmp_path_factory, share):
    folder = tmp_path_factory.mktemp("cut")
    questions = load_questions(str(write_set(folder / "set")))
    run(Scripted(), questions, folder / "out")
    whole = contents(folder / "out")
    kept = whole["predictions.jsonl"][: int(share * len(whole["predictions.jsonl"]))]
    (folder / "out" / "predictions.jsonl").write_bytes(kept)
    again = Scripted()
    run(again, questions, folder / "out")
    assert contents(folder / "out") == whole and len(again.asked) == 10 - kept.count(b'"stop"}')


def test_a_stray_file_of_predictions_is_neither_read_nor_touched(own_set, out):
    finished = run(Scripted(), load_questions(str(own_set)), out)
    stray = '{"id": "0", "prediction": "other", "finish_reason": "stop"}\n'
    (out / "predictions_other.jsonl").write_text(stray)
    assert run(Scripted(), load_questions(str(own_set)), out).answers == finished.answers
    assert open_run(out).answers == finished.answers
    assert (out / "predictions_other.jsonl").read_text() == stray


def test_details_cannot_take_the_place_of_an_answers_own_keys(own_set, out):
    details = {"id": "request", "prediction": "draft", "finish_reason": "eos", "cost": 1}
    answers = [Answer(str(n), f"reply {n}", details=details) for n in range(10)]
    write_run("model", load_questions(str(own_set)), answers, out)
    assert open_run(out).answers == answers and predictions(out)[3]["id"] == "3"


def test_default_folders_share_answers_and_the_smaller_run_stays(own_set, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    smaller = run(Scripted(), load_questions(str(own_set), limit=4))
    before = contents(smaller.path)
    with pytest.raises(KeyboardInterrupt):
        run(Scripted(interrupt_at(2)), load_questions(str(own_set), limit=8))
    for limit, changed, asked in ((None, {}, 4), (5, {}, 0), (5, {"size": 2}, 5)):
        backend = Scripted(**changed)
        assert run(backend, load_questions(str(own_set), limit=limit)).scores["n"] == (limit or 10)
        assert len(backend.asked) == asked
    assert contents(smaller.path) == before


def test_a_run_outlives_its_data(own_set, out, tmp_path):
    questions = load_questions(str(own_set))
    scores = run(Scripted(), questions, out).scores
    picture(9, 9).save(own_set / "1.png")
    rows = open_run(out).load_rows()
    assert rows == [row | {"image": None} if n % 3 == 1 else row for n, row in enumerate(questions.rows)]
    own_set.rename(tmp_path / "moved")
    assert open_run(out).load_rows() == [row | {"image": None} for row in questions.rows]
    assert rescore(open_run(out))[0].scores == scores
    assert build_report([open_run(out)]).exhibits


def test_a_run_with_no_rows_gets_them_from_its_moved_data(own_set, out, tmp_path):
    run(Scripted(), load_questions(str(own_set)), out)
    (out / "rows.json.gz").unlink()
    moved, other = own_set.rename(tmp_path / "moved"), write_set(tmp_path / "other", 9)
    assert [main(["score", str(out), "--config", str(data)]) for data in (other, moved)] == [2, 0]
    assert len(open_run(out).load_rows()) == 10


def test_a_run_resumes_on_data_that_has_moved(own_set, out, tmp_path):
    run(Scripted(), load_questions(str(own_set), limit=7), out)
    again = Scripted()
    run(again, load_questions(str(own_set.rename(tmp_path / "moved"))), out)
    assert len(again.asked) == 3 and all(row["image"] for row in open_run(out).load_rows())


@pytest.mark.parametrize("content", [b"", b"text", gzip.compress(b"[]"), gzip.compress(b"{}" * 99)[:-9]])
def test_damaged_rows_are_named(own_set, out, content):
    run(Scripted(), load_questions(str(own_set)), out)
    (out / "rows.json.gz").write_bytes(content)
    with pytest.raises(InputError, match=r"rows\.json\.gz is damaged"):
        open_run(out).load_rows()


def test_scoring_a_format_1_folder_again_keeps_its_old_scores_and_gives_it_rows(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).with_name("format_1"), tmp_path / "copy"))
    before = contents(Path("run"))
    assert rescore(open_run("run"))[0].scores["exact_match"] == 0.5
    after = contents(Path("run"))
    assert after["scores.v1.json"] == before.pop("scores.json") and before.items() <= after.items()
    shutil.rmtree("set")
    assert [row["question"] for row in open_run("run").load_rows()] == ["Say 0", "Say 1"]


def test_a_part_of_a_run_is_scored_into_a_folder_of_its_own(out):
    questions = load_questions(split="validation", limit=60)
    whole = write_run(
        "model", questions, [Answer(r["id"], r["answer"]) for r in questions.rows], out, "blind"
    )
    part, _ = rescore(whole, filters={"markup": ["bold"]}, out=out / "bold")
    assert part.load_rows() == [row for row in questions.rows if row["markup"] == "bold"]
    assert part.selection == f"the first {len(part.answers)} questions with markup bold"
    assert part.info["condition"] == "blind" and open_run(out).scores == whole.scores
    with pytest.raises(InputError, match="untouched"):
        rescore(whole, limit=5, out=out)


def test_identical_prompts_on_one_image_are_asked_once(own_set, out):
    metadata = own_set / "metadata.jsonl"
    lines = metadata.read_text().splitlines(keepends=True)
    metadata.write_text("".join([*lines[:2], *lines[:2], lines[0].replace("0.png", "2.png"), lines[0]]))
    backend = Scripted()
    run(backend, load_questions(str(own_set), limit=5), out)
    answers = run(backend, load_questions(str(own_set)), out).answers
    assert backend.asked == ["0", "1", "4"]
    assert [answer.details.get("copy_of") for answer in answers] == [None, None, "0", "1", None, "0"]
    imported = [Answer(str(n), f"reply {n}") for n in range(6)]
    assert write_run("model", load_questions(str(own_set)), imported, out / "imported").answers == imported


def test_predictions_that_an_editor_saved_again_are_read_or_left_alone(own_set, out):
    answers = run(Scripted(), load_questions(str(own_set)), out).answers
    file = out / "predictions.jsonl"
    file.write_bytes(b"\xef\xbb\xbf" + b"\r\n".join(file.read_bytes().splitlines()[::-1]))
    stored = open_run(out)
    assert stored.answers == answers[::-1] and stored.load_rows()[0]["question"] == "Say 9"
    file.write_bytes(b"id,prediction\n0,1\n")
    with pytest.raises(InputError, match=r"line 1 of .* untouched"):
        run(Scripted(), load_questions(str(own_set)), out)


def test_a_format_1_run_on_a_set_with_columns_that_were_not_yet_read_still_opens(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).with_name("format_1"), tmp_path / "copy"))
    metadata = Path("set/metadata.jsonl")
    rows = [json.loads(line) for line in metadata.read_text().splitlines()]
    more = [row | {"question_id": f"q{n}", "split": "train"} for n, row in enumerate(rows)]
    metadata.write_text("".join(json.dumps(row) + "\n" for row in more))
    assert [row["id"] for row in open_run("run").load_rows()] == ["0", "1"]
