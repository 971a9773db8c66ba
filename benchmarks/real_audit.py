"""Audits the gold of the `real` config against what a reader sees in the images.

    python benchmarks/real_audit.py draw FOLDER --seed 1
    python benchmarks/real_audit.py score FOLDER --seed 1

`draw` writes the overlays of 40 random tables, and 100 random questions with their images and without
their answers. The auditor compares each overlay with its image, and writes FOLDER/answers.txt from the
images alone: a line for each question, with its number and a JSON object. `score` then shows the gold.
"""

import argparse
from pathlib import Path
from random import Random

from datasets import concatenate_datasets

import highlightbench as hb
from highlightbench.table import Docgraph
from highlightbench.table.overlay import draw_docgraph

TABLES, QUESTIONS = 40, 100


def draw(rows, questions, folder, rng):
    folder.mkdir(parents=True, exist_ok=True)
    first_rows = {table_id: index for index, table_id in reversed(list(enumerate(rows["table_id"])))}
    for number, table_id in enumerate(rng.sample(sorted(first_rows), TABLES), 1):
        row = rows[first_rows[table_id]]
        row["image"].save(folder / f"table-{number:02d}.png")
        overlay = draw_docgraph(row["image"], Docgraph.from_json(row["docgraph"]))
        overlay.save(folder / f"table-{number:02d}-overlay.png")
        (folder / f"table-{number:02d}.json").write_text(row["docgraph"], encoding="utf-8")
    for number, row in enumerate(questions, 1):
        row["image"].save(folder / f"question-{number:03d}.png")
    asked = "".join(f"{number}. {row['question']}\n\n" for number, row in enumerate(questions, 1))
    (folder / "questions.txt").write_text(asked, encoding="utf-8")


def score(questions, folder):
    lines = (folder / "answers.txt").read_text(encoding="utf-8").splitlines()
    answers = dict(line.split(" ", 1) for line in lines if line)
    agreed = 0
    for number, row in enumerate(questions, 1):
        answer = answers.get(str(number), "")
        if hb.judge(answer, row["answer"]).correct:
            agreed += 1
        else:
            print(f"{number}. {row['id']}\n   auditor: {answer}\n   gold:    {row['answer']}")
    print(f"{agreed} of {len(questions)} agree")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("step", choices=["draw", "score"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, required=True)
    arguments = parser.parse_args()
    rows, rng = concatenate_datasets(list(hb.load_dataset("real").values())), Random(arguments.seed)
    questions = rows.select(rng.sample(range(len(rows)), QUESTIONS))
    if arguments.step == "draw":
        draw(rows, questions, arguments.folder, rng)
    else:
        score(questions, arguments.folder)


if __name__ == "__main__":
    main()
