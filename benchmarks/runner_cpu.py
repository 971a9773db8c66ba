"""`highlightbench run` beside a script that calls plain `generate`, each timed as a whole command.

    python benchmarks/runner_cpu.py [--rows 100] [--batch-sizes 1 4 8 16] [--search-rows 16]

Both get the same rows, dtype, image size and token cap. The script's batch size is the best on the first
`--search-rows` rows, where loading is left out.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def plain_generate(job: dict) -> None:
    """What a user would write from the transformers docs. Prints the replies and seconds of each size."""
    from transformers import AutoModelForImageTextToText, AutoProcessor

    import highlightbench as hb

    rows = list(hb.load_dataset("synthetic", split="test").select(range(job["rows"])))
    processor = AutoProcessor.from_pretrained(job["model"], padding_side="left")
    model = AutoModelForImageTextToText.from_pretrained(job["model"], dtype=job["dtype"])
    results = []
    for size in job["batch_sizes"]:
        replies, start = [], time.perf_counter()
        for first in range(0, len(rows), size):
            contents = [
                [{"type": "image", "image": row["image"]}, {"type": "text", "text": row["question"]}]
                for row in rows[first : first + size]
            ]
            inputs = processor.apply_chat_template(
                [[{"role": "user", "content": content}] for content in contents],
                add_generation_prompt=True,
                tokenize=True,
                return_dict=True,
                return_tensors="pt",
                processor_kwargs={"padding": True},
            ).to(model.dtype)
            output = model.generate(**inputs, max_new_tokens=job["cap"], do_sample=False)
            replies += processor.batch_decode(
                output[:, inputs["input_ids"].shape[1] :], skip_special_tokens=True
            )
        results.append({"batch_size": size, "seconds": time.perf_counter() - start, "replies": replies})
    print(json.dumps(results))


def timed(*arguments: object) -> tuple[float, str]:
    start = time.perf_counter()
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return time.perf_counter() - start, done.stdout


def report(name: str, rows: int, seconds: float) -> None:
    print(f"{name:<44}{rows:>5} rows{seconds:>8.1f} s{rows / seconds:>8.3f} questions/s", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--model", default="HuggingFaceTB/SmolVLM-256M-Instruct")
    parser.add_argument("--rows", type=int, default=100)
    parser.add_argument("--batch-sizes", type=int, nargs="+", default=[1, 4, 8, 16])
    parser.add_argument("--search-rows", type=int, default=16)
    parser.add_argument("--plain-job", type=json.loads, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.plain_job:
        plain_generate(arguments.plain_job)
        return
    from highlightbench.run.folder import open_run

    with tempfile.TemporaryDirectory() as folder:
        command = ["run", arguments.model, "--limit", arguments.rows, "--out", Path(folder)]
        our_seconds, _ = timed("-m", "highlightbench", *command)
        run = open_run(folder)
    settings = run.info["settings"]
    job = {"model": arguments.model, "dtype": settings["dtype"], "cap": settings["max_new_tokens"]}
    print(job, run.info["notes"], f"token_cap_rate {run.scores['token_cap_rate']:.2f}")
    report("highlightbench run, whole command", arguments.rows, our_seconds)

    def plain(rows: int, sizes: list[int]) -> tuple[float, list[dict]]:
        seconds, printed = timed(
            __file__, "--plain-job", json.dumps(job | {"rows": rows, "batch_sizes": sizes})
        )
        return seconds, json.loads(printed)

    best = arguments.batch_sizes[0]
    if len(arguments.batch_sizes) > 1:
        _, trials = plain(arguments.search_rows, arguments.batch_sizes)
        for trial in trials:
            name = f"generate at batch {trial['batch_size']}, without loading"
            report(name, arguments.search_rows, trial["seconds"])
        best = min(trials, key=lambda trial: trial["seconds"])["batch_size"]
    seconds, [result] = plain(arguments.rows, [best])
    report(f"generate at batch {best}, whole command", arguments.rows, seconds)
    same = sum(a.prediction == b.strip() for a, b in zip(run.answers, result["replies"], strict=True))
    print(f"{seconds / our_seconds:.1f} times as fast; {same} of {arguments.rows} replies are identical")


if __name__ == "__main__":
    main()
