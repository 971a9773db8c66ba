"""The pipeline's accuracy from pixels: in all, by family, by counterfactual variant, and its errors by stage.

    python benchmarks/pipeline_accuracy.py [CONFIG...] [--split SPLIT]

It prints totals only, so that a test split can be measured without showing its questions.
"""

import argparse
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import mean

import highlightbench as hb
from highlightbench.run.pipeline_backend import PipelineBackend
from highlightbench.run.questions import load_questions
from highlightbench.run.runner import run


def measure(config: str, split: str) -> None:
    questions = load_questions(config, split, None)
    started = time.perf_counter()
    with tempfile.TemporaryDirectory() as folder:
        finished = run(PipelineBackend(), questions, Path(folder))
        assert finished
        scores, answers = finished.scores, finished.answers
    seconds = time.perf_counter() - started
    print(f"{config} {split}: {scores['exact_match']:.2%} of {len(answers)} questions, in {seconds:.0f} s")
    by_variant = defaultdict(list)
    for row, answer in zip(questions.rows, answers, strict=True):
        by_variant[f"variant/{row['variant']}"].append(hb.judge(answer.prediction, row["answer"]).correct)
    shown = {name: rate for name, rate in scores.items() if name.startswith(("family/", "attribution/"))}
    if len(by_variant) > 1:
        shown |= {name: mean(verdicts) for name, verdicts in by_variant.items()}
    for name, rate in shown.items():
        print(f"    {name:36}{rate:8.2%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("configs", nargs="*", default=["synthetic", "counterfactual"])
    parser.add_argument("--split", default="test")
    arguments = parser.parse_args()
    for config in arguments.configs:
        measure(config, arguments.split)


if __name__ == "__main__":
    main()
