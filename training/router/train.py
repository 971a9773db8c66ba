"""Trains the router's parser, and writes it where the package loads it. It needs `torch` and `onnx`.

python -m training.router.train
"""

import argparse
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple, TypedDict

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import tqdm

from highlightbench.pipeline.route.parser import END, MODEL, feature_indices
from highlightbench.pipeline.route.shorthand import REFUSE
from highlightbench.pipeline.route.words import FUNCTION_WORDS, senses_of

from .examples import draw_example
from .generated import generated_wordings
from .muon import Muon
from .net import Net, export
from .wordings import FOLDER, Wording, read_wordings

_BATCH, _LONGEST = 192, 24
_LEARNING_RATE = 3e-3
# How often a word is shown by its senses alone, so that the lexicon's other words work as well as it does.
_WORD_DROPOUT = 0.12
_PADDING = -100


class Data(NamedTuple):
    features: list[str]
    shorthand: list[str]
    sentences: list[np.ndarray]
    targets: list[list[int]]


class Checkpoint(TypedDict):
    features: list[str]
    shorthand: list[str]
    weights: dict[str, Tensor]


class _Everything:
    def __contains__(self, feature: object) -> bool:
        return True


def draw_data(wordings: Sequence[Wording], start: Checkpoint, rng: Random) -> Data:
    """The parser gets to know only the words of answerable questions. Any other word stops an answer."""
    features, shorthand = (
        {word: n for n, word in enumerate(words)} for words in (start["features"], start["shorthand"])
    )
    drawn = sorted(wordings, key=lambda wording: wording.shorthand == REFUSE)
    data = Data([], [], [], [])
    for wording in tqdm(drawn, "examples", mininterval=30):
        if example := draw_example(wording, rng, features if wording.shorthand == REFUSE else _Everything()):
            if example.shorthand != [REFUSE]:
                for feature in (feature for word in example.features for feature in word):
                    features.setdefault(feature, len(features))
            data.sentences.append(feature_indices(example.features, features).astype(np.int16))
            data.targets.append(
                [0, *(shorthand.setdefault(word, len(shorthand)) for word in example.shorthand), 0]
            )
    return data._replace(features=list(features), shorthand=list(shorthand))


def batches(data: Data, rng: Random) -> Iterator[list[int]]:
    """One epoch. The sentences of a batch are of one length, so they need no padding."""
    by_length = defaultdict(list)
    for index in rng.sample(range(len(data.sentences)), len(data.sentences)):
        by_length[len(data.sentences[index])].append(index)
    chunks = [same[n : n + _BATCH] for same in by_length.values() for n in range(0, len(same), _BATCH)]
    return iter(rng.sample(chunks, len(chunks)))


def summed_loss(net: Net, data: Data, examples: list[int], word_dropout: Tensor) -> Tensor:
    features = torch.from_numpy(np.stack([data.sentences[n] for n in examples])).long()
    features *= torch.rand(features.shape) >= word_dropout[features]
    targets = nn.utils.rnn.pad_sequence([torch.tensor(data.targets[n]) for n in examples], True, _PADDING)
    logits = net(features, targets[:, :-1].clamp(min=0))
    return nn.functional.cross_entropy(logits.flatten(0, 1), targets[:, 1:].flatten(), reduction="sum")


def train(net: Net, data: Data, epochs: int, rng: Random, rate: float = _LEARNING_RATE) -> None:
    is_matrix = {
        p: p.dim() == 2 and not re.search("embedding|(own|kind)_vectors", name)
        for name, p in net.named_parameters()
    }
    matrices, others = ([p for p in is_matrix if is_matrix[p] == wanted] for wanted in (True, False))
    optimizers = (
        Muon(matrices, rate, weight_decay=0.1),
        torch.optim.AdamW(others, rate, (0.9, 0.98), weight_decay=0.05, fused=True),
    )
    steps = epochs * sum(-(-n // _BATCH) for n in Counter(map(len, data.sentences)).values())
    has_senses = [
        f[:1] == "=" and f[1:] not in FUNCTION_WORDS and bool(senses_of(f[1:])) for f in data.features
    ]
    dropout, recent = _WORD_DROPOUT * torch.tensor(has_senses), 1.0
    progress = tqdm(
        (batch for _ in range(epochs) for batch in batches(data, rng)), "steps", steps, mininterval=30
    )
    for step, batch in enumerate(progress):
        # A few shorthands are long, and would pad the rest to twice their length.
        batch.sort(key=lambda n: len(data.targets[n]))
        parts = (
            batch[: len(batch) // 2],
            batch[len(batch) // 2 : -_LONGEST],
            batch[len(batch) // 2 :][-_LONGEST:],
        )
        loss = sum(summed_loss(net, data, part, dropout) for part in parts if part) / _BATCH
        loss.backward()
        nn.utils.clip_grad_norm_(net.parameters(), 3.0)
        for optimizer in optimizers:
            optimizer.param_groups[0]["lr"] = rate * min(30 * (step + 1) / steps, 1 - step / steps)
            optimizer.step()
            optimizer.zero_grad()
        recent += 0.01 * (loss.item() - recent)
        progress.set_postfix_str(f"{recent:.3f}", refresh=False)


def weights_of(written: Sequence[Wording], generated: Sequence[Wording]) -> list[float]:
    """A wording with more choices is drawn more often. The benchmark's own make up a fourteenth."""
    weights = [min(3.0, 1 + 0.3 * (w.text.count("$") + w.text.count("{"))) for w in written]
    return weights + [sum(weights) / 13 / len(generated)] * len(generated)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--examples", type=int, default=1_000_000)
    parser.add_argument("--epochs", type=int, default=2)
    parser.add_argument("--learning-rate", type=float, default=_LEARNING_RATE)
    parser.add_argument("--start", type=Path, help="go on from a checkpoint, with any wordings added since")
    parser.add_argument("--checkpoint", type=Path, help="write one here")
    parser.add_argument("--out", type=Path, default=MODEL)
    arguments = parser.parse_args()
    start = (
        torch.load(arguments.start)
        if arguments.start
        else Checkpoint(features=[""], shorthand=[END], weights={})
    )
    rng = Random(len(start["features"]))
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    written, generated = read_wordings(FOLDER / "wordings.txt.xz"), generated_wordings(240)
    drawn = rng.choices([*written, *generated], weights_of(written, generated), k=arguments.examples)
    data = draw_data(drawn, start, rng)
    net = Net(data.features, data.shorthand)
    for name, weights in start["weights"].items():  # New words come last.
        net.get_parameter(name).data[: len(weights)] = weights
    train(net, data, arguments.epochs, rng, arguments.learning_rate)
    if arguments.checkpoint:
        weights = dict(net.named_parameters())
        torch.save(
            Checkpoint(features=data.features, shorthand=data.shorthand, weights=weights),
            arguments.checkpoint,
        )
    export(net, data.features, data.shorthand, arguments.out)


if __name__ == "__main__":
    main()
