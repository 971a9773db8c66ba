"""The parser's net: LSTMs read the words both ways, and others attend to them and write the shorthand."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

from highlightbench.pipeline.route.parser import MOST_FEATURES

from .wordings import SLOT

_EMBEDDING, _ENCODER, _DECODER, _ATTENTION, _HEADS, _WORD = 96, 112, 160, 128, 4, 96
_DROPOUT = 0.15
_KINDS = "RCNHM"
# Weights are stored as whole steps of this part of their matrix's spread, which takes about five bits each.
_STEP = 0.2


class Encoder(nn.Module):
    def __init__(self, features: list[str], shorthand: list[str]) -> None:
        super().__init__()
        # A slot is both a feature and a word of the shorthand, where it stands for its place in the sentence.
        self.slots: Tensor
        self.is_slot: Tensor
        slots = {word: n for n, word in enumerate(shorthand) if SLOT.fullmatch(word)}
        self.register_buffer("is_slot", torch.tensor([word in slots for word in shorthand]).float())
        self.register_buffer("slots", torch.tensor([slots.get(name, len(shorthand)) for name in features]))
        self.own_vectors = nn.Parameter(0.1 * torch.randn(len(shorthand), _WORD))
        # One token may fill two slots, as a number and as a label, so each kind of slot has a vector too.
        self.kinds: Tensor
        kinds = [[word in slots and word[0] == kind for kind in _KINDS] for word in shorthand]
        self.register_buffer("kinds", torch.tensor(kinds).float())
        self.kind_vectors = nn.Parameter(torch.zeros(len(_KINDS), _WORD))
        self.slot_vectors = nn.Linear(2 * _ENCODER, _WORD)
        self.embedding = nn.Embedding(len(features), _EMBEDDING, padding_idx=0)
        self.embedding.weight.data *= 0.2
        self.norm, self.dropout = nn.LayerNorm(_EMBEDDING), nn.Dropout(_DROPOUT)
        self.lstm = nn.LSTM(_EMBEDDING, _ENCODER, 2, batch_first=True, bidirectional=True, dropout=_DROPOUT)
        self.memory = nn.Linear(2 * _ENCODER + _EMBEDDING, 2 * _ATTENTION)
        self.start = nn.Linear(2 * _ENCODER, _DECODER)

    def forward(self, features: Tensor) -> tuple[Tensor, ...]:
        """What the decoder attends to, a vector and a bias for each word of the shorthand, and its state."""
        if self.training:
            bags = nn.functional.embedding_bag(
                features.flatten(0, 1), self.embedding.weight, mode="sum", padding_idx=0
            )
            words = bags.unflatten(0, features.shape[:2])
        else:
            words = self.embedding(features).sum(2)
        words = self.dropout(self.norm(words))
        context = self.dropout(self.lstm(words)[0])
        memory = self.memory(torch.cat([context, words], 2))
        keys, values = (_heads(half) for half in memory.chunk(2, 2))
        start = self.start(context.max(1).values)
        places = torch.zeros(*features.shape[:2], len(self.is_slot) + 1).scatter(2, self.slots[features], 1.0)
        places = places[:, :, :-1].transpose(1, 2)
        uses = places.sum(2, keepdim=True)
        vectors = places / uses.clamp(min=1) @ self.slot_vectors(context)
        vectors = vectors + self.own_vectors * (1 - self.is_slot[:, None]) + self.kinds @ self.kind_vectors
        biases = -30 * self.is_slot * (1 - uses.clamp(max=1)).transpose(1, 2)
        return keys, values, vectors, biases, torch.stack([start.tanh(), start, start.tanh(), start])


class Decoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm, self.dropout = nn.LayerNorm(_WORD), nn.Dropout(_DROPOUT)
        self.first = nn.LSTM(_WORD, _DECODER, batch_first=True)
        self.second = nn.LSTM(_DECODER + _ATTENTION, _DECODER, batch_first=True)
        self.queries = nn.ModuleList(nn.Linear(_DECODER, _ATTENTION) for _ in range(2))
        self.out = nn.Sequential(
            nn.Linear(_DECODER + 2 * _ATTENTION, 192), nn.GELU(), nn.LayerNorm(192), nn.Linear(192, _WORD)
        )

    def forward(
        self, word: Tensor, keys: Tensor, values: Tensor, vectors: Tensor, biases: Tensor, state: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Each next word's logits, or outside training its probabilities, and the state after the last."""

        def attend(query: Tensor) -> Tensor:
            weights = (_heads(query) @ keys.transpose(2, 3) * (_HEADS / _ATTENTION) ** 0.5).softmax(3)
            return (weights @ values).transpose(1, 2).flatten(2)

        last = self.norm(vectors.gather(1, word[:, :, None].expand(-1, -1, _WORD)))
        lower, first_state = self.first(last, (state[0:1], state[1:2]))
        seen = attend(self.queries[0](lower))
        upper, second_state = self.second(self.dropout(torch.cat([lower, seen], 2)), (state[2:3], state[3:4]))
        wanted = self.out(self.dropout(torch.cat([upper, seen, attend(self.queries[1](upper))], 2)))
        logits = wanted @ vectors.transpose(1, 2) + biases
        return logits if self.training else logits.softmax(2), torch.cat([*first_state, *second_state])


def _heads(vectors: Tensor) -> Tensor:
    return vectors.reshape(vectors.shape[0], -1, _HEADS, _ATTENTION // _HEADS).transpose(1, 2)


class Net(nn.Module):
    def __init__(self, features: list[str], shorthand: list[str]) -> None:
        super().__init__()
        self.encoder, self.decoder = Encoder(features, shorthand), Decoder()

    def forward(self, features: Tensor, written: Tensor) -> Tensor:
        return self.decoder(written, *self.encoder(features))[0]


def export(net: Net, features: list[str], shorthand: list[str], path: Path) -> None:
    """Writes what `parser.Parser` loads."""
    net.eval()
    sentence = torch.ones(1, 5, MOST_FEATURES, dtype=torch.long)
    step = (torch.zeros(1, 1, dtype=torch.long), *net.encoder(sentence))
    with zipfile.ZipFile(path, "w", zipfile.ZIP_LZMA) as files:
        files.writestr("encoder.onnx", _graph(net.encoder, (sentence,), {"features": {1: "words"}}))
        inputs = {
            "word": {},
            "keys": {2: "words"},
            "values": {2: "words"},
            "vectors": {},
            "biases": {},
            "state": {},
        }
        files.writestr("decoder.onnx", _graph(net.decoder, step, inputs))
        files.writestr("vocabulary.json", json.dumps({"features": features, "shorthand": shorthand}))


def _graph(module: nn.Module, example: tuple[Tensor, ...], inputs: dict[str, dict[int, str]]) -> bytes:
    written = io.BytesIO()
    torch.onnx.export(module, example, written, input_names=list(inputs), dynamic_axes=inputs, dynamo=False)  # type: ignore[arg-type]
    model = onnx.load_from_string(written.getvalue())
    for tensor in list(model.graph.initializer):
        name, weights = tensor.name, numpy_helper.to_array(tensor)
        if weights.size > 4096 and weights.dtype == np.float32:
            step = np.maximum(_STEP * weights.std(), np.abs(weights).max() / 127).astype(np.float32)
            tensor.CopyFrom(numpy_helper.from_array(np.rint(weights / step).astype(np.int8), f"{name}.steps"))
            model.graph.initializer.append(numpy_helper.from_array(np.array(step), f"{name}.step"))
            model.graph.node.insert(0, helper.make_node("Mul", [f"{name}.whole", f"{name}.step"], [name]))
            cast = helper.make_node("Cast", [f"{name}.steps"], [f"{name}.whole"], to=onnx.TensorProto.FLOAT)
            model.graph.node.insert(0, cast)
    return model.SerializeToString()
