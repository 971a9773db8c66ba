import json
import multiprocessing
import os
import pickle
import random
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import evaluate
import pytest
from hatchling.builders.wheel import WheelBuilder

import highlightbench as hb

ROOT = Path(__file__).parents[2]
ONE, TWO = '{"count": 1}', '{"count": 2}'
ROWS = [{"answer": ONE, "family": family, "table_id": table} for family, table in ("ft", "ft", "gu", "gv")]
SAID = [ONE, TWO, None, {"count": 1, "note": "\ud800"}]


def test_every_way_of_adding_gives_the_scorers_result():
    metric, expected = hb.load_metric(), hb.score(SAID, ROWS)
    assert metric.compute(predictions=SAID, references=ROWS) == expected
    for module in (metric, evaluate.combine([metric])):
        module.add(prediction=SAID[2], reference=ROWS[2])
        module.add_batch(predictions=SAID[:2], references=ROWS[:2])
        assert len(metric) == 3
        assert module.compute(predictions=SAID[3:], references=ROWS[3:]) == expected
    with pytest.raises(ValueError, match="no predictions"):
        metric.compute()


@pytest.mark.parametrize("form", [None, "torch"])
def test_batches_from_pytorchs_data_loader(form):
    from torch.utils.data import DataLoader

    rows = hb.load_dataset("counterfactual", "test").remove_columns("image").select(range(70))
    marked = [{"value": (row["marked_values"] or ["0"])[0], "row": "?"} for row in rows]
    metric = hb.load_metric()
    for start, batch in zip(range(0, 70, 5), DataLoader(rows.with_format(form), batch_size=5), strict=True):
        metric.add_batch(predictions=marked[start : start + 5], references=batch)
    scores = metric.compute()
    assert scores == hb.score(marked, rows) and scores["marker_hit/Hi"] == 1


def test_a_square_batch_from_the_data_loader_is_turned_round_too():
    from torch.utils.data import default_collate

    probed = {"answer": '{"value": 0}', "subtask": "extremum_reasoning", "variant": "Hi", "table_id": 7}
    rows = [probed | {"marked_values": values} for values in (["1", "2"], ["3", "4"])]
    said = ['{"value": 2}', '{"value": 3}']
    assert hb.score(said, default_collate(rows)) == hb.score(said, rows)


def test_diagnostic_rows_may_come_in_any_order_on_any_process(tmp_path):
    rows = [
        {"answer": ONE, "table_id": f"t{table}", "plan": f"p{plan}", "markup": "bold", "variant": variant}
        for table in range(4)
        for plan in range(2)
        for variant in ("image", "told", "clean", "typed", "fill-1", "fill-2")
    ]
    pairs = [(random.Random(index).choice([ONE, ONE, TWO, ""]), row) for index, row in enumerate(rows)]
    expected = hb.score(*zip(*pairs, strict=True))
    random.Random(0).shuffle(pairs)

    def job(rank):
        metric = hb.load_metric(num_process=2, process_id=rank, cache_dir=str(tmp_path), timeout=20)
        for said, row in pairs[rank::2]:
            metric.add(prediction=said, reference=row)
        return metric.compute()

    assert {"cause/seeing/bold", "ladder/fill/2"} <= expected.keys()
    assert run_together(lambda: job(0), lambda: job(1)) == [pytest.approx(expected), None]


def test_a_refused_batch_loses_and_leaves_nothing():
    metric = hb.load_metric()
    metric.add(prediction=ONE, reference=ONE)
    with pytest.raises(ValueError, match="reference 1"):
        metric.compute(predictions=[TWO, TWO], references=[ONE, "oops"])
    assert pickle.loads(pickle.dumps(metric)).compute() == hb.score([ONE], [ONE])


def run_together(*jobs):
    """Each job's result or error, from a process of its own."""
    context = multiprocessing.get_context("fork")
    results = context.SimpleQueue()

    def run(index, job):
        try:
            results.put((index, job()))
        except ValueError as error:
            results.put((index, str(error)))

    processes = [context.Process(target=run, args=item) for item in enumerate(jobs)]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    assert [process.exitcode for process in processes] == [0] * len(jobs)
    return [result for _, result in sorted(results.get() for _ in jobs)]


def test_concurrent_jobs_keep_their_own_scores(tmp_path):
    def job(right):
        metric = hb.load_metric(cache_dir=str(tmp_path))
        said = [ONE] * right + [TWO] * (4 - right)
        return {metric.compute(predictions=said, references=ROWS)["exact_match"] for _ in range(50)}

    jobs = [lambda right=right: job(right) for right in range(4)]
    assert run_together(*jobs) == [{0}, {0.25}, {0.5}, {0.75}]


def batch(rank, step, salt):
    """Sizes differ, and some are empty."""
    size = (rank + step) % 3
    return [ONE if (rank + step * salt + index) % 4 else TWO for index in range(size)], ROWS[:size]


def rank_job(cache, rank, ranks, salt=1, port="1", steps=12, timeout=20):
    def job():
        os.environ["MASTER_PORT"] = port
        options = {"num_process": ranks, "process_id": rank, "cache_dir": str(cache), "timeout": timeout}
        metrics = [hb.load_metric(**options), hb.load_metric(**options)]
        results = []
        for step in range(steps):
            time.sleep(0.05 * (step % 4 == rank))
            predictions, references = batch(rank, step, salt)
            results.append(metrics[step % 2].compute(predictions=predictions, references=references))
        return results

    return job


def expected_rounds(ranks, salt):
    rounds = [[batch(rank, step, salt) for rank in range(ranks)] for step in range(12)]
    return [
        hb.score([said for part, _ in parts for said in part], [row for _, part in parts for row in part])
        for parts in rounds
    ]


def test_distributed_rounds_and_jobs_do_not_mix(tmp_path):
    jobs = [rank_job(tmp_path, rank, 3, salt, port=str(salt)) for salt in (1, 2) for rank in range(3)]
    silent = [[None] * 12] * 2
    assert run_together(*jobs) == [expected_rounds(3, 1), *silent, expected_rounds(3, 2), *silent]


def test_a_dead_jobs_files_do_not_reach_the_next(tmp_path):
    [message] = run_together(rank_job(tmp_path, 0, 2, timeout=0.1))
    assert "waited 0.1 s" in message
    next(tmp_path.rglob("0.lock")).with_name("round").write_text("stale")
    run_together(rank_job(tmp_path, 1, 2, salt=2, timeout=0.1))
    assert run_together(rank_job(tmp_path, 0, 2), rank_job(tmp_path, 1, 2))[0] == expected_rounds(2, 1)


def test_jobs_that_cannot_be_told_apart_are_refused(tmp_path):
    all_loaded = multiprocessing.get_context("fork").Barrier(3)

    def job(rank):
        try:
            metric = hb.load_metric(num_process=2, process_id=rank, cache_dir=str(tmp_path), timeout=20)
        finally:
            all_loaded.wait()
        return metric.compute(predictions=[ONE], references=[ONE])

    messages = run_together(lambda: job(0), lambda: job(0), lambda: job(1))
    assert all("its own experiment_id" in message for message in messages)


@pytest.fixture(scope="module")
def windows_clone(tmp_path_factory):
    """The tree as git checks it out on Windows: no symbolic links, and CRLF."""
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    clone = tmp_path_factory.mktemp("clone")
    windows = ["-c", "core.symlinks=false", "-c", "core.autocrlf=true"]
    subprocess.run(["git", *windows, "checkout-index", "--all", f"--prefix={clone}/"], cwd=ROOT, check=True)
    assert "120000 " not in {line[:7] for line in git_files()}
    return clone


def git_files():
    return subprocess.check_output(["git", "ls-files", "--stage"], cwd=ROOT, text=True).splitlines()


def test_it_loads_from_such_a_clone_its_wheel_and_its_space_offline(windows_clone, tmp_path):
    [wheel] = WheelBuilder(str(windows_clone)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
    script = """
import json, os, sys
sys.modules["transformers"] = None  # evaluate imports it if it can, which takes seconds
import evaluate
# As for a script elsewhere, with the package not installed.
sys.path[:] = [path for path in sys.path if not os.path.isdir(os.path.join(path, "highlightbench"))]
scratch, said, rows = json.loads(sys.argv[1])
scores, homes = [], []

def use(metric):
    scores.append(metric.compute(predictions=said, references=rows))

def use_the_package(space):
    import highlightbench as hb, highlightbench.cli
    homes.append(os.path.dirname(os.path.dirname(hb.__file__)))
    use(hb.load_metric())
    assert highlightbench.cli.main(["publish", "lab", "--dry-run", "--out", f"{scratch}/{space}"]) == 0
    for name in [name for name in sys.modules if name.startswith(("highlightbench", "evaluate_modules."))]:
        del sys.modules[name]

use(evaluate.load("highlightbench_em"))
use_the_package("from-clone")
os.chdir(scratch)
sys.path.insert(0, f"{scratch}/site")
use_the_package("from-wheel")
sys.modules["highlightbench"] = None
use(evaluate.load("from-wheel/highlightbench_em"))
print(json.dumps([homes, scores]))
"""
    offline = {"HF_HOME": str(tmp_path / "hf"), "HF_HUB_OFFLINE": "1", "HF_EVALUATE_OFFLINE": "1"}
    command = [sys.executable, "-c", script, json.dumps([str(tmp_path), SAID, ROWS])]
    output = subprocess.check_output(command, cwd=windows_clone, env=os.environ | offline)
    homes, scores = json.loads(output.splitlines()[-1])
    assert list(map(Path, homes)) == [windows_clone, tmp_path / "site"]
    assert scores == [hb.score(SAID, ROWS)] * 4
    from_clone, from_wheel = (
        {path.name: path.read_bytes() for path in (tmp_path / space / "highlightbench_em").iterdir()}
        for space in ("from-clone", "from-wheel")
    )
    assert from_clone == from_wheel
    assert b'evaluate.load("lab/highlightbench_em")' in from_clone["README.md"]
