"""Small sets of questions and a scripted model, for tests and the processes that they start."""

import io
import json

import numpy as np
from PIL import Image

from highlightbench.run.backend import Answer, Backend, Group

SHORT = "What is the top value?"
LONG = " ".join(["Which row of the table has it"] * 8) + " at the very end?"


def picture(width, height, seed=0):
    return Image.fromarray(np.random.default_rng(seed).integers(0, 255, (height, width, 3), dtype="uint8"))


def groups_of(*asked):
    return [
        Group({f"{i}.{j}": text for j, text in enumerate(texts)}, image and (lambda image=image: image))
        for i, (image, texts) in enumerate(asked)
    ]


def png(image):
    file = io.BytesIO()
    image.save(file, "PNG")
    return file.getvalue()


def write_set(folder, questions=10, images=3):
    """An imagefolder in which question n has the answer n, and no two rows of an image are adjacent."""
    folder.mkdir(exist_ok=True)
    for number in range(images):
        picture(60 + 50 * number, 150 - 40 * (number % 3), number).save(folder / f"{number}.png")
    rows = (
        {"file_name": f"{n % images}.png", "question": f"Say {n}", "answer": json.dumps({"value": n})}
        for n in range(questions)
    )
    (folder / "metadata.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return folder


def predictions(folder):
    return [json.loads(line) for line in (folder / "predictions.jsonl").read_bytes().splitlines()]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name != ".lock"}


class Scripted(Backend):
    """Right on even questions. `before` is called with the number of answers given so far."""

    def __init__(self, before=lambda count: None, **settings):
        super().__init__("scripted", "scripted", settings)
        self.before, self.asked = before, []

    def answer(self, groups):
        for group in groups:
            for id, prompt in group.prompts.items():
                self.before(len(self.asked))
                self.asked.append(id)
                number = int(prompt.split()[-1])
                yield Answer(id, json.dumps({"value": -1 if number % 2 else number}))
