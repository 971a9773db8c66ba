"""Times every command and public function that needs no VLM, each in a new process, with its peak memory.

Usage: python benchmarks/interfaces.py [WORD...]    (only the cases whose line holds one of the words)

It prints a Markdown table. Linux only; `build real` needs TeX.
"""

import io
import json
import multiprocessing
import os
import random
import re
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

QUESTION = "Which method has the highest Recall?"
COLUMNS = ("Method", "Acc", "Recall", "Speed", "Size", "Cost")
TENFOLD = "--config tenfold --split test"

# The command, its input, and its arguments. `report` reads the folders that `score` writes.
COMMANDS = [
    ("--help", "", "--help"),
    ("run", "100 questions", "run --limit 100 --out run-small"),
    ("run", "1,000 questions", "run --limit 1000 --out run-large"),
    ("diagnose", "20 questions a config", "diagnose --limit 20 --out why-small"),
    ("diagnose", "200 questions a config", "diagnose --limit 200 --out why-large"),
    ("score", "100 questions", "score small.jsonl --limit 100 --out small"),
    ("score", "33,600 questions", f"score tenfold.jsonl {TENFOLD} --out large"),
    ("score", "a run folder of 33,600 questions", "score large"),
    ("report", "100 questions", "report small --out small.html"),
    ("report", "33,600 questions", "report large --out large.html"),
    ("read", "60 cells", "read 10.png"),
    ("read", "600 cells", "read 100.png"),
    ("read", "60 cells, 10 times the pixels", "read enlarged.png"),
    ("read", "a PDF of 1 page", "read 1.pdf"),
    ("read", "table 10 of a PDF of 10 pages", "read 10.pdf --table 10"),
    ("ask", "60 cells", f"ask 10.png '{QUESTION}'"),
    ("ask", "600 cells", f"ask 100.png '{QUESTION}'"),
    ("build synthetic", "10 tables a split", "build synthetic --tables 10 --out synthetic-10"),
    ("build synthetic", "100 tables", "build synthetic --tables 100 --out synthetic-all"),
    ("build counterfactual", "10 tables", "build counterfactual --tables 10 --out counterfactual-10"),
    ("build counterfactual", "the release: 100 tables", "build counterfactual --out counterfactual-all"),
    ("build ladder", "10 tables", "build ladder --tables 10 --out ladder-10"),
    ("build ladder", "100 tables", "build ladder --tables 100 --out ladder-100"),
    ("build diagnostic", "3 tables", "build diagnostic --tables 3 --out diagnostic-3"),
    ("build diagnostic", "30 tables", "build diagnostic --tables 30 --out diagnostic-30"),
    ("build real", "a paper of 3 tables", "build real --from 3.tex --out real-3"),
    ("build real", "a paper of 30 tables", "build real --from 30.tex --out real-30"),
    ("export lmms-eval", "100 questions", "export lmms-eval --limit 100 --out lmms-small"),
    ("export lmms-eval", "33,600 questions", f"export lmms-eval {TENFOLD} --out lmms-large"),
    ("export vlmevalkit", "100 questions", "export vlmevalkit --limit 100 --out kit-small"),
    ("export vlmevalkit", "33,600 questions", f"export vlmevalkit {TENFOLD} --out kit-large"),
    ("export sft", "10 tables", "export sft --tables 10 --out sft-10"),
    ("export sft", "100 tables", "export sft --tables 100 --out sft-100"),
    ("init", "", "init project"),
    ("publish --dry-run", "", "publish someone --dry-run"),
]
REFUSALS = {
    "truncated.png": "a truncated file",
    "huge.png": "400 million pixels",
    "blank.png": "a blank page, 48 million pixels",
    "noise.png": "noise, 12 million pixels",
    "clouds.jpg": "a texture like a photograph's, 12 million pixels",
    "prose.png": "an A4 page of prose at 300 dpi",
}


def rows(count):
    return f"rows = json.load(open('rows.json'))[:{count}]; outputs = [row['answer'] for row in rows]"


# The function, its input, what prepares the call, and the call.
FUNCTIONS = [
    ("import highlightbench", "", "", "pass"),
    *(
        (name, f"{count:,} outputs", rows(count), call)
        for name, call in {
            "judge": "[hb.judge(output, output) for output in outputs]",
            "score": "hb.score(outputs, rows)",
            "load_metric().compute": "hb.load_metric().compute(predictions=outputs, references=rows)",
            "exact_match_reward": "hb.exact_match_reward(outputs, outputs)",
        }.items()
        for count in (100, 33_600)
    ),
    *(
        (
            "score",
            f"the whole of `{config}`",
            f"rows = hb.load_dataset('{config}', 'test'); gold = rows['answer'][:]",
            "hb.score(gold, rows)",
        )
        for config in ("ladder", "diagnostic")
    ),
    ("load_dataset", "the first time", "", "hb.load_dataset(split='test')[0]"),
    (
        "load_dataset",
        "again, and decode all 3,360 rows",
        "",
        "for row in hb.load_dataset(split='test'): pass",
    ),
    *(("generate", f"{n} tables", "hb.generate", f"for row in hb.generate({n}): pass") for n in (10, 100)),
    *(
        case
        for n in (10, 100)
        for case in (
            ("read_table", f"{6 * n} cells", "hb.read_table('10.png')", f"hb.read_table('{n}.png')"),
            (
                "ask",
                f"a docgraph of {6 * n} cells",
                f"graph = hb.read_table('{n}.png'); hb.ask(graph, 'Which method has the lowest Cost?')",
                f"assert hb.ask(graph, '{QUESTION}').answer",
            ),
        )
    ),
]
FUNCTION_SCRIPT = """import json, time, highlightbench as hb
{setup}
started = time.process_time()
{call}
print(time.process_time() - started)"""


def table_texts(row_count, seed=0):
    rng = random.Random(seed)
    columns = [rng.sample(range(100, 999), row_count) for _ in COLUMNS[1:]]
    body = [[f"Model {row + 1}", *(str(column[row] / 10) for column in columns)] for row in range(row_count)]
    return [list(COLUMNS), *body]


def write_tenfold_set():
    """The test split ten times, with images that differ in their bytes, and answers of which half fail."""
    import pyarrow
    import pyarrow.parquet

    from highlightbench.loading import config_folder

    files = sorted(config_folder("synthetic").glob("data/synthetic-test-*.parquet"))
    split = pyarrow.parquet.read_table(files).to_pylist()
    copies = [
        row
        | {name: f"{row[name]}-{copy}" for name in ("id", "image_id", "table_id")}
        | {"image": {"bytes": row["image"]["bytes"] + bytes(copy), "path": None}}
        for copy in range(10)
        for row in split
    ]
    Path("tenfold").mkdir()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(copies), "tenfold/test.parquet", row_group_size=100)
    for name, answered in (("small", split[:100]), ("tenfold", copies)):
        lines = ({"id": row["id"], "prediction": n % 2 * row["answer"]} for n, row in enumerate(answered))
        Path(f"{name}.jsonl").write_text("\n".join(map(json.dumps, lines)))
    kept = ("answer", "family", "subtask", "markup", "table_id")
    Path("rows.json").write_text(json.dumps([{name: row[name] for name in kept} for row in copies]))


def write_tables():
    import numpy as np
    import typst
    from PIL import Image

    def typeset(source, dpi):
        return Image.open(io.BytesIO(typst.compile(source.encode(), format="png", ppi=dpi))).convert("RGB")

    for name, count, dpi in (("10", 10, 150), ("100", 100, 150), ("enlarged", 10, 475)):
        cells = ", ".join(f"[{text}]" for line in table_texts(count) for text in line)
        page = "#set page(width: auto, height: auto, margin: 8pt)"
        typeset(f"{page}\n#table(columns: {len(COLUMNS)}, {cells})", dpi).save(f"{name}.png")
    for pages in (1, 10):
        cells = ", ".join(f"[{text}]" for line in table_texts(10) for text in line)
        page = (
            f"#lorem(150)\n#figure(table(columns: {len(COLUMNS)}, {cells}), caption: [Results.])\n#lorem(150)"
        )
        Path(f"{pages}.pdf").write_bytes(typst.compile("\n#pagebreak()\n".join([page] * pages).encode()))
    for count in (3, 30):
        bodies = (r" \\ ".join(map(" & ".join, table_texts(10, seed))) for seed in range(count))
        tables = "\n\n".join(rf"\begin{{tabular}}{{lccccc}}{body}\end{{tabular}}" for body in bodies)
        Path(f"{count}.tex").write_text(
            rf"\documentclass{{article}}\begin{{document}}{tables}\end{{document}}"
        )

    noise = np.random.default_rng(0).integers(0, 256, (3000, 4000, 3), np.uint8)
    octaves = (Image.fromarray(noise[: 3 * n, : 4 * n]).resize((4000, 3000)) for n in (2, 16, 128))
    Image.fromarray(sum(np.asarray(octave) // 3 for octave in octaves)).save("clouds.jpg")
    Image.fromarray(noise).save("noise.png", compress_level=0)
    Path("truncated.png").write_bytes(Path("10.png").read_bytes()[:5000])
    Image.new("1", (20_000, 20_000)).save("huge.png", compress_level=1)
    Image.new("L", (8000, 6000), "white").save("blank.png", compress_level=1)
    typeset("#set par(justify: true)\n#lorem(650)", 300).save("prose.png", compress_level=1)


def write_inputs():
    write_tenfold_set()
    write_tables()


def measure(arguments, status=0):
    """Wall seconds, CPU seconds, the largest process's MB, and whether PyTorch was imported."""
    with Path("out").open("w+") as out, Path("err").open("w+") as err:
        started = time.perf_counter()
        process = subprocess.Popen([sys.executable, "-X", "importtime", *arguments], stdout=out, stderr=err)
        _, ended, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - started
    log = Path("err").read_text()
    if os.waitstatus_to_exitcode(ended) != status:
        sys.exit(f"{arguments} did not exit with {status}:\n" + re.sub(r"import time:.*\n", "", log))
    torch = "yes" if re.search(r"\| +torch$", log, re.MULTILINE) else "no"
    return f"{wall:.2f} | {usage.ru_utime + usage.ru_stime:.2f} | {usage.ru_maxrss / 1024:.0f} | {torch}"


def main(words):
    def wanted(cases):
        return [case for case in cases if not words or any(word in f"{case[0]} {case[1]}" for word in words)]

    def command(arguments, status=0):
        return measure(["-m", "highlightbench", *shlex.split(arguments)], status)

    def start_table(first, *more):
        names = [first, "Input", "Wall s", "CPU s", "Peak MB", "PyTorch", *more]
        print(f"\n| {' | '.join(names)} |\n|{' --- |' * len(names)}")

    # A child's peak memory starts at its parent's, so this process must stay small.
    writer = multiprocessing.get_context("spawn").Process(target=write_inputs)
    writer.start()
    writer.join()
    start_table("Command")
    for name, size, arguments in wanted(COMMANDS):
        if name != "build real" or shutil.which("pdflatex"):
            print(f"| `{name}` | {size} | {command(arguments)} |", flush=True)
    start_table("Function", "CPU s of the call")
    for name, size, setup, call in wanted(FUNCTIONS):
        figures = measure(["-c", FUNCTION_SCRIPT.format(setup=setup, call=call)])
        print(f"| `{name}` | {size} | {figures} | {float(Path('out').read_text()):.3f} |", flush=True)
    start_table("Refusal")
    for _, size, file in wanted([("refusal", size, file) for file, size in REFUSALS.items()]):
        print(f"| `read` | {size} | {command(f'read {file}', status=2)} |", flush=True)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ |= {"HF_HOME": f"{scratch}/hub", "HIGHLIGHTBENCH_HOME": f"{scratch}/cache"}
        main(sys.argv[1:])
