import json
import multiprocessing
import os
import pickle
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import evaluate
import pytest
from hatchling.builders.wheel import WheelBuilder

import highlightbench as hb
from highlightbench.metric import metric_folder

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


def test_the_folder_links_to_every_file_of_the_scorer():
    scorer = {path.resolve() for path in (ROOT / "highlightbench" / "scoring").glob("[a-z]*.py")}
    assert {path.resolve() for path in metric_folder().glob("*.py") if path.is_symlink()} == scorer


def test_it_loads_as_typed_and_from_a_wheel_offline_with_an_empty_cache(tmp_path):
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    site = tmp_path / "site"
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site)
    script = f"""
import json, os, sys
sys.modules["transformers"] = None  # evaluate imports it if it can, which takes seconds
import evaluate
typed = evaluate.load("highlightbench_em")
os.chdir({str(tmp_path)!r})
sys.path.insert(0, {str(site)!r})
import highlightbench as hb, highlightbench.metric
scores = [metric.compute(predictions=[{ONE!r}], references=[{ONE!r}]) for metric in (typed, hb.load_metric())]
print(json.dumps([str(highlightbench.metric.metric_folder()), scores]))
"""
    offline = {"HF_HOME": str(tmp_path / "hf"), "HF_HUB_OFFLINE": "1", "HF_EVALUATE_OFFLINE": "1"}
    before = set(metric_folder().iterdir())
    output = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, env=os.environ | offline)
    folder, scores = json.loads(output)
    assert scores == [hb.score([ONE], [ONE])] * 2
    assert Path(folder).is_relative_to(site)
    assert (Path(folder) / "README.md").read_bytes() == (ROOT / "cards" / "metric.md").read_bytes()
    assert set(metric_folder().iterdir()) == before
