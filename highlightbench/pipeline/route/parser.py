"""Runs the parser, a small net that writes a question's shorthand. training/router trains it."""

import heapq
import json
import zipfile
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime

MODEL = Path(__file__).with_name("parser.zip")
END = "<end>"
MOST_FEATURES = 16

_LEAST_PROBABILITY = 0.01
_MOST_WORDS = 96


class Parser:
    def __init__(self, model: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        with zipfile.ZipFile(model) as files:
            self._encoder, self._decoder = (
                onnxruntime.InferenceSession(files.read(name), options, providers=["CPUExecutionProvider"])
                for name in ("encoder.onnx", "decoder.onnx")
            )
            vocabulary = json.loads(files.read("vocabulary.json"))
        self.features: dict[str, int] = {name: n for n, name in enumerate(vocabulary["features"])}
        self.words: list[str] = vocabulary["shorthand"]

    def parses(self, sentence: Sequence[Sequence[str]]) -> Iterator[tuple[tuple[str, ...], float]]:
        """Each shorthand that has any real chance, with its probability, the likeliest first."""
        features = feature_indices(sentence, self.features)[None]
        *outputs, state = self._encoder.run(None, {"features": features})
        encoded = dict(zip(("keys", "values", "vectors", "biases"), outputs, strict=True))
        queue: list[tuple[float, tuple[int, ...], np.ndarray]] = [(-1.0, (self.words.index(END),), state)]
        while queue:
            negated, written, state = heapq.heappop(queue)
            if written[1:] and self.words[written[-1]] == END:
                yield tuple(self.words[word] for word in written[1:-1]), -negated
            elif len(written) < _MOST_WORDS:
                inputs = {"word": np.array([written[-1:]]), "state": state}
                chances, state = self._decoder.run(None, encoded | inputs)
                for word in np.flatnonzero(-negated * chances[0, 0] > _LEAST_PROBABILITY):
                    heapq.heappush(
                        queue, (negated * float(chances[0, 0, word]), (*written, int(word)), state)
                    )


def feature_indices(sentence: Sequence[Sequence[str]], indices: dict[str, int]) -> np.ndarray:
    """A row for each word, padded with zeros."""
    rows = [[indices[f] for f in dict.fromkeys(word) if f in indices][:MOST_FEATURES] for word in sentence]
    return np.array([row + [0] * (MOST_FEATURES - len(row)) for row in rows], dtype=np.int64)


@cache
def load_parser() -> Parser:
    return Parser(MODEL)
