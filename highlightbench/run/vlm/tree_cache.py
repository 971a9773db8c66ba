"""Attention for many questions that branch off their image's prefix, which is stored only once.

The model sees all new tokens of all questions as one unpadded sequence. This cache has a row for each image:
its prefix, then its questions' tokens in the order in which they came. Each slot records its owner, and a
token attends to the prefix and to its own question's earlier slots.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate
from typing import Any

import torch
from torch.nn.functional import pad, scaled_dot_product_attention
from transformers import AttentionInterface

from .branch import Branch
from .plain import core_of

_PREFIX, _NOBODY = -1, -2
_ALIGNMENT = 64  # Kernels want round widths, and on a CPU are compiled anew for each.
_USUAL_REPLY = 32
_COMPACT_BELOW = 0.8
_IMPLEMENTATION = "highlightbench_tree"


class TreeCache:
    """It suits models whose every layer attends to all earlier tokens."""

    name = "tree"

    def __init__(self, model: Any, prefix_lengths: Sequence[int], branches: Sequence[Branch]) -> None:
        self._model, self._core = model, core_of(model)
        self._filled = list(prefix_lengths)
        # A guess at the slots that each row will need after its prefix.
        needed = [0] * len(prefix_lengths)
        for branch in branches:
            needed[branch.image] += len(branch.unread) + _USUAL_REPLY
        slots = torch.arange(_aligned(max(prefix_lengths) + max(needed)))
        self._owners = torch.where(slots < torch.tensor(prefix_lengths)[:, None], _PREFIX, _NOBODY)
        self._row_of = {image: image for image in range(len(prefix_lengths))}
        # For each layer, keys and values of the shape (image, head, slot, channel).
        self._layers: list[list[torch.Tensor]] = []

    def store_prefixes(self, first_image: int, cache: Any) -> None:
        (rows, slots), layers = self._owners.shape, cache.layers
        self._layers = self._layers or [
            [new.new_zeros(rows, new.shape[1], slots, new.shape[3]) for new in (layer.keys, layer.values)]
            for layer in layers
        ]
        for stores, layer in zip(self._layers, layers, strict=True):
            for store, new in zip(stores, (layer.keys, layer.values), strict=True):
                store[first_image : first_image + len(new), :, : new.shape[2]] = new

    def read(self, branches: Sequence[Branch]) -> torch.Tensor:
        """The logits after each branch's last unread token, and after each token of its guess."""
        runs = [branch.unread + branch.guess for branch in branches]
        self._begin_step([(b.image, b.number, len(run)) for b, run in zip(branches, runs, strict=True)])
        positions = [b.position + i for b, run in zip(branches, runs, strict=True) for i in range(len(run))]
        stops = accumulate(map(len, runs))
        wanted = [
            i for stop, b in zip(stops, branches, strict=True) for i in range(stop - 1 - len(b.guess), stop)
        ]
        with _tree_attention(self._core.get_decoder()):
            return self._model(
                input_ids=torch.tensor([[token for run in runs for token in run]], device=self._core.device),
                position_ids=torch.tensor([positions], device=self._core.device),
                # A list, because accelerate would move a tensor to the first GPU, away from the last layer.
                logits_to_keep=wanted,
                use_cache=False,
                tree_cache=self,
            ).logits[0]

    def _begin_step(self, runs: Sequence[tuple[int, int, int]]) -> None:
        """Gives slots to the model's next input, which is runs of (image, question, length), by image."""
        self._drop_finished(runs)
        starts = list(self._filled)
        places = []
        for image, question, length in runs:
            row = self._row_of[image]
            places += [(row, self._filled[row] + i, question) for i in range(length)]
            self._filled[row] += length
        width = _aligned(max(self._filled))
        if width > self._owners.shape[1]:
            self._widen(_aligned(width // 4) + width - self._owners.shape[1])
        rows, slots, questions = torch.tensor(places).T
        self._owners[rows, slots] = questions
        self._places = torch.stack([rows, slots, slots - torch.tensor(starts)[rows], questions])
        self._counts = [filled - start for filled, start in zip(self._filled, starts, strict=True)]
        self._on_device: dict[Any, tuple[torch.Tensor, ...]] = {}

    def forget(self, start: int, stop: int) -> None:
        """Takes back these tokens of the last input."""
        self._owners[self._places[0, start:stop], self._places[1, start:stop]] = _NOBODY

    def attend(
        self, layer: int, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, scale: float | None
    ) -> torch.Tensor:
        """Stores the keys and values. Takes (1, head, token, channel), gives (1, token, head, channel)."""
        keys, values = self._layers[layer]
        rows, slots, turns, mask = self._layout(query)
        keys[rows, :, slots] = key[0].transpose(0, 1).to(keys.dtype)
        values[rows, :, slots] = value[0].transpose(0, 1).to(values.dtype)
        # Query heads that share a key head become further queries of it, so no key is ever repeated.
        grouped = query[0].unflatten(0, (keys.shape[1], -1))
        scale = scale or query.shape[3] ** -0.5
        if query.is_cpu:
            attended = self._attend_row_by_row(grouped * scale, keys, values, mask)
            return attended.flatten(0, 1).transpose(0, 1).contiguous()[None]
        (images, height, width), (key_heads, sharing, _, channels) = mask.shape, grouped.shape
        queries = query.new_zeros(images, key_heads, sharing, height, channels)
        queries[rows, :, :, turns] = grouped.permute(2, 0, 1, 3)
        attended = scaled_dot_product_attention(
            queries.flatten(2, 3),
            keys[:, :, :width],
            values[:, :, :width],
            attn_mask=mask.repeat(1, sharing, 1)[:, None],
            scale=scale,
        )
        return attended.unflatten(2, (sharing, height))[rows, :, :, turns].flatten(1, 2)[None]

    def _attend_row_by_row(
        self, grouped: torch.Tensor, keys: torch.Tensor, values: torch.Tensor, mask: torch.Tensor
    ) -> torch.Tensor:
        """On a CPU, padding costs more than calls do, and the fused kernel is slow on few queries."""
        parts = []
        for row, queries in enumerate(grouped.split(self._counts, dim=2)):
            if count := self._counts[row]:
                width = _aligned(self._filled[row])
                scores = queries.flatten(1, 2) @ keys[row, :, :width].contiguous().mT
                scores.view(-1, count, width).add_(mask[row, :count, :width])
                parts.append((scores.softmax(-1) @ values[row, :, :width]).unflatten(1, (-1, count)))
        return torch.cat(parts, dim=2)

    def _layout(self, query: torch.Tensor) -> tuple[torch.Tensor, ...]:
        """Each token's row, slot and turn among its row's queries, and the mask: made once a device."""
        if query.device not in self._on_device:
            rows, slots, turns, questions = self._places.to(query.device)
            width = _aligned(max(self._filled))
            owners = self._owners[:, None, :width].to(query.device)
            askers = owners.new_full((len(owners), max(self._counts), 1), _PREFIX)
            own_slots = torch.zeros_like(askers)
            askers[rows, turns, 0], own_slots[rows, turns, 0] = questions, slots
            earlier = torch.arange(width, device=query.device) <= own_slots
            visible = (owners == _PREFIX) | ((owners == askers) & earlier)
            mask = query.new_zeros(visible.shape).masked_fill_(~visible, -torch.inf)
            self._on_device[query.device] = rows, slots, turns, mask
        return self._on_device[query.device]

    def _drop_finished(self, runs: Sequence[tuple[int, int, int]]) -> None:
        """Removes the rows and slots of finished questions, once that frees a fifth of the cache."""
        images = sorted({image for image, _, _ in runs})
        rows = torch.tensor([self._row_of[image] for image in images])
        live = torch.isin(self._owners[rows], torch.tensor([_PREFIX, *(question for _, question, _ in runs)]))
        filled = live.sum(1).tolist()
        if len(rows) * max(filled) > _COMPACT_BELOW * len(self._filled) * max(self._filled):
            return
        slots = live.argsort(dim=1, descending=True, stable=True)[:, : _aligned(max(filled) * 5 // 4)]
        self._row_of, self._filled = {image: row for row, image in enumerate(images)}, filled
        self._owners = self._owners[rows].masked_fill(~live, _NOBODY).gather(1, slots)
        for stores in self._layers:
            stores[:] = [store[rows[:, None], :, slots].transpose(1, 2).contiguous() for store in stores]

    def _widen(self, slots: int) -> None:
        self._owners = pad(self._owners, (0, slots), value=_NOBODY)
        for stores in self._layers:
            stores[:] = [pad(store, (0, 0, 0, slots)) for store in stores]


@contextmanager
def _tree_attention(decoder: Any) -> Iterator[None]:
    """While it lasts, the decoder attends through the `tree_cache` that the model is called with."""
    own, decoder.config._attn_implementation = decoder.config._attn_implementation, _IMPLEMENTATION
    try:
        yield
    finally:
        decoder.config._attn_implementation = own


def _attention(
    module: Any,
    query: Any,
    key: Any,
    value: Any,
    attention_mask: Any,
    *,
    tree_cache: TreeCache,
    **options: Any,
) -> tuple[torch.Tensor, None]:
    for name in ("sliding_window", "softcap", "s_aux", "position_bias"):
        if options.get(name) is not None:
            raise NotImplementedError(f"its attention uses {name}")
    return tree_cache.attend(module.layer_idx, query, key, value, options.get("scaling")), None


def _aligned(slots: int) -> int:
    return -(-slots // _ALIGNMENT) * _ALIGNMENT


AttentionInterface.register(_IMPLEMENTATION, _attention)
