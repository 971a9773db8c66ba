"""Remembers what a vision tower made of some pixels, since that is most of what a question costs."""

from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from random import Random
from typing import Any
from weakref import WeakKeyDictionary

import torch
import xxhash
from torch.utils._pytree import tree_leaves, tree_map, tree_map_only

RUN_BYTES, TRAINING_BYTES = 512 << 20, 2 << 30
# These towers take a batch of tiles, and give each a row of its own. Any other call is remembered whole.
_TILED = {
    "clip_vision_model",
    "idefics2_vision",
    "idefics3_vision",
    "internvl_vision",
    "siglip_vision_model",
    "smolvlm_vision",
}

# A call's positional and keyword arguments.
_Call = tuple[tuple[Any, ...], dict[str, Any]]


class _Store:
    """Outputs by the digest of their input, in main memory, with the most recently used last."""

    def __init__(self, most_bytes: int) -> None:
        self.most_bytes, self.bytes = most_bytes, 0
        self._outputs: OrderedDict[str, Any] = OrderedDict()
        self._random = Random(0)
        # For a store that outlives one evaluation: a sample call, and the state of the tower that filled it.
        self.sample: _Call = (), {}
        self.tower_state = ""

    def get(self, key: str) -> Any:
        if key in self._outputs:
            self._outputs.move_to_end(key)
        return self._outputs.get(key)

    def put(self, key: str, output: Any) -> None:
        self._outputs[key] = output
        self.bytes += _size(output)
        while self.bytes > self.most_bytes:
            # Always dropping the oldest would miss every time on a second pass over slightly too many images.
            older = list(self._outputs)[: len(self._outputs) // 2 + 1]
            self.bytes -= _size(self._outputs.pop(self._random.choice(older)))

    def clear(self) -> None:
        self._outputs.clear()
        self.bytes = 0


_KEPT: WeakKeyDictionary[Any, _Store] = WeakKeyDictionary()


class VisionCache:
    """Serves one run or evaluation, during which the tower's weights stay the same."""

    def __init__(self, tower: Any, store: _Store, is_kept: bool) -> None:
        self._tower, self._store, self._is_checked = tower, store, not is_kept
        self._is_tiled = _is_tiled(tower)

    @classmethod
    def of(cls, model: Any, keep: bool) -> "VisionCache | None":
        """With `keep`, the outputs serve later evaluations too, for as long as the tower stays the same."""
        tower = model.get_encoder(modality="image")
        if tower is model:
            return None
        # Sharded, offloaded or packed weights cannot be compared with those of the last evaluation.
        if keep and all(type(own.data) is torch.Tensor and not own.is_meta for own in tower.parameters()):
            return cls(tower, _KEPT.setdefault(tower, _Store(TRAINING_BYTES)), is_kept=True)
        # Within a run only tiles repeat: an image's questions are asked together.
        return cls(tower, _Store(RUN_BYTES), is_kept=False) if _is_tiled(tower) else None

    @contextmanager
    def serving(self) -> Iterator[None]:
        """While it lasts, the tower computes only what the cache lacks."""
        tower = self._tower
        # accelerate puts a `forward` of its own on a module that it has dispatched.
        own = vars(tower).get("forward")
        tower.forward = partial(self._forward, tower.forward)
        try:
            yield
        finally:
            del tower.forward
            if own:
                tower.forward = own

    def _forward(self, compute: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        options.pop("use_cache", None)  # It is meant for the decoder, and only one path passes it on.
        whole = arguments, options
        tensors = _tensors(whole)
        device, count = tensors[0].device, len(tensors[0])
        by_tile = self._is_tiled and all(tensor.shape[:1] == (count,) for tensor in tensors)
        calls = _rows(whole, count) if by_tile else [whole]
        if not self._is_checked:
            self._forget_if_changed(compute, calls[0], device)
        keys = [_digest(tree_leaves(call) + list(options)) for call in calls]
        outputs = {key: self._store.get(key) for key in keys}
        missing = {key: call for key, call in zip(keys, calls, strict=True) if outputs[key] is None}
        # On a CPU one tile at a time is fastest, and its rounding cannot depend on what was remembered.
        batches = [[key] for key in missing] if tensors[0].is_cpu else [list(missing)] * bool(missing)
        for batch in batches:
            arguments, options = _joined([missing[key] for key in batch])
            output = compute(*arguments, **options)
            for key, part in zip(batch, _rows(output, len(batch)) if by_tile else [output], strict=True):
                outputs[key] = _copied(part, "cpu")
                self._store.put(key, outputs[key])
        return _copied(_joined([outputs[key] for key in keys]), device)

    def _forget_if_changed(self, compute: Callable[..., Any], call: _Call, device: torch.device) -> None:
        """Compares every weight, and the output for a sample: autocast and adapters change only that."""
        store = self._store
        weights = _digest(chain(self._tower.parameters(), self._tower.buffers()))
        if not store.tower_state.startswith(weights):
            store.sample = _copied(call, "cpu")
        arguments, options = _copied(store.sample, device)
        state = weights + _digest(tree_leaves(compute(*arguments, **options)))
        if state != store.tower_state:
            store.clear()
        store.tower_state, self._is_checked = state, True


def _is_tiled(tower: Any) -> bool:
    # Checkpoints often save the whole model's type in their tower's config, so the class is asked.
    return getattr(type(getattr(tower, "config", None)), "model_type", None) in _TILED


def _tensors(nested: Any) -> list[torch.Tensor]:
    return [leaf for leaf in tree_leaves(nested) if isinstance(leaf, torch.Tensor)]


def _size(nested: Any) -> int:
    return sum(tensor.nbytes for tensor in _tensors(nested))


def _rows(nested: Any, count: int) -> list[Any]:
    return [
        tree_map_only(torch.Tensor, partial(torch.narrow, dim=0, start=row, length=1), nested)
        for row in range(count)
    ]


def _joined(parts: list[Any]) -> Any:
    return tree_map(
        lambda *same: torch.cat(same) if len(same) > 1 and torch.is_tensor(same[0]) else same[0], *parts
    )


def _copied(nested: Any, device: Any) -> Any:
    """Models change their tower's output in place, so the store never shares a tensor with them."""
    return tree_map_only(torch.Tensor, lambda tensor: tensor.detach().to(device, copy=True), nested)


def _digest(values: Iterable[Any]) -> str:
    digest = xxhash.xxh3_128()
    for value in values:
        if isinstance(value, torch.Tensor):
            digest.update(f"{value.dtype}{value.shape}".encode())
            digest.update(value.detach().contiguous().reshape(-1).view(torch.uint8).cpu().numpy().data)
        else:
            digest.update(repr(value).encode())
    return digest.hexdigest()
