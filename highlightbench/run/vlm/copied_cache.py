"""Questions that each go on from a copy of their image's prefix, in the cache that transformers made for it.

This suits sliding windows and linear attention, where padding between a prefix and a question would change
the answer. Each question is read alone, and the replies then grow in one batch that is padded on the left.
"""

import copy
import inspect
from collections.abc import Sequence
from typing import Any

import torch
from torch.nn.functional import pad
from torch.utils._pytree import tree_map

from .branch import Branch
from .plain import core_of


class CopiedCache:
    name = "copied"

    def __init__(self, model: Any, prefix_lengths: Sequence[int], branches: Sequence[Branch]) -> None:
        self._model, self._core, self._branches = model, core_of(model), branches
        # transformers 5.27 renamed this argument.
        takes = inspect.signature(self._core.forward).parameters
        self._keyword = "cache" if "cache" in takes else "past_key_values"
        self._own_caches: list[Any] = []
        self._cache: Any = None
        self.lengths = [prefix_lengths[branch.image] + len(branch.unread) - 1 for branch in branches]
        self._row_of = {branch.number: row for row, branch in enumerate(branches)}

    def store_prefixes(self, first_image: int, cache: Any) -> None:
        """Takes one image's prefix, and reads each of its questions up to the last token."""
        for branch in self._branches:
            if branch.image == first_image:
                self._own_caches.append(copy.deepcopy(cache))
                if tokens := branch.unread[:-1]:
                    positions = range(branch.position, branch.position + len(tokens))
                    self._forward([tokens], [positions], self._own_caches[-1])
                branch.position, branch.unread = branch.position + len(tokens), branch.unread[-1:]

    def read(self, branches: Sequence[Branch]) -> torch.Tensor:
        """The logits after each branch's one unread token."""
        if self._cache is None:
            self._cache, self._own_caches = _merged(self._own_caches, self.lengths), []
            width = max(self.lengths)
            self._mask = torch.arange(width) >= width - torch.tensor(self.lengths)[:, None]
        if len(branches) < len(self._row_of):
            rows = torch.tensor([self._row_of[branch.number] for branch in branches])
            self._cache.reorder_cache(rows)
            self._mask = self._mask[rows]
            self._row_of = {branch.number: row for row, branch in enumerate(branches)}
        self._mask = pad(self._mask, (0, 1), value=True)
        tokens, positions = [b.unread for b in branches], [[b.position] for b in branches]
        mask = self._mask.to(self._core.device, torch.long)
        return self._forward(tokens, positions, self._cache, attention_mask=mask)[:, -1]

    def _forward(self, tokens: Sequence[Any], positions: Sequence[Any], cache: Any, **options: Any) -> Any:
        return self._model(
            input_ids=torch.tensor(tokens, device=self._core.device),
            position_ids=torch.tensor(positions, device=self._core.device),
            use_cache=True,
            logits_to_keep=1,
            **{self._keyword: cache},
            **options,
        ).logits


def _merged(caches: list[Any], lengths: list[int]) -> Any:
    """One cache with a row for each. It is the longest of them, whose counts of tokens hold for the batch."""
    merged = caches[lengths.index(max(lengths))]
    for number, layer in enumerate(merged.layers):
        for name in ("keys", "values", "conv_states", "recurrent_states"):
            if getattr(layer, name, None) is not None:
                parts = [vars(cache.layers[number]).pop(name) for cache in caches]
                setattr(layer, name, tree_map(_stacked, *parts))
    return merged


def _stacked(*parts: Any) -> torch.Tensor | None:
    if parts[0] is None:
        return None
    width = max(part.shape[-2] for part in parts)
    return torch.cat([pad(part, (0, 0, width - part.shape[-2], 0)) for part in parts])
