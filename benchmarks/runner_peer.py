"""`highlightbench run` beside an OpenAI-compatible server that has the same model, such as llama.cpp's.

    llama-server -m SmolVLM-256M.gguf --mmproj mmproj-SmolVLM-256M.gguf -np 1 --port 8080 &
    python benchmarks/runner_peer.py http://127.0.0.1:8080/v1 [--config counterfactual] [--rows 200]

Ours is timed as a whole command, with its imports, loading and scoring. The server is timed once it is up and
warm, and gets an image's questions one after another, so that it reuses the image's prefix.
"""

import argparse
import base64
import subprocess
import sys
import tempfile
import time

import requests

import highlightbench as hb


def ask(address: str, row: dict, cap: int) -> dict:
    url = f"data:image/png;base64,{base64.b64encode(row['image']).decode()}"
    content = [{"type": "image_url", "image_url": {"url": url}}, {"type": "text", "text": row["question"]}]
    body = {"messages": [{"role": "user", "content": content}], "temperature": 0, "max_tokens": cap}
    response = requests.post(f"{address.rstrip('/')}/chat/completions", json=body, timeout=600)
    response.raise_for_status()
    return response.json()["usage"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("address")
    parser.add_argument("--model", default="HuggingFaceTB/SmolVLM-256M-Instruct")
    parser.add_argument("--config", default="synthetic")
    parser.add_argument("--rows", type=int, default=200)
    parser.add_argument("--max-new-tokens", type=int, default=32)
    parser.add_argument("--dtype", default="auto")
    given = parser.parse_args()
    rows = hb.load_questions(given.config, "test").rows
    ask(given.address, rows[-1], 1)
    rows = sorted(rows[: given.rows], key=lambda row: (row["table_id"], row["image_id"]))

    with tempfile.TemporaryDirectory() as folder:
        command = ["run", given.model, "--config", given.config, "--limit", len(rows), "--out", folder]
        command += ["--max-new-tokens", given.max_new_tokens, "--dtype", given.dtype]
        start = time.perf_counter()
        subprocess.run([sys.executable, "-m", "highlightbench", *map(str, command)], check=True)
        ours = time.perf_counter() - start
        run = hb.open_run(folder)
    tokens = sum(answer.details["tokens"] for answer in run.answers)
    print(f"ours, {run.info['settings']['dtype']}: {ours:.1f} s, {tokens} new tokens", flush=True)

    start = time.perf_counter()
    usages = [ask(given.address, row, given.max_new_tokens) for row in rows]
    theirs = time.perf_counter() - start
    print(f"the server: {theirs:.1f} s, {sum(usage['completion_tokens'] for usage in usages)} new tokens")
    print(f"{given.config}, {len(rows)} rows: {theirs / ours:.2f} times as fast")


if __name__ == "__main__":
    main()
