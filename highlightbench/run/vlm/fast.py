"""The fast path: each image is preprocessed, encoded and read as a prefix once, for all its questions."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from transformers import DynamicCache, DynamicLayer

from ...errors import InputError
from ..backend import Group
from .branch import Branch
from .copied_cache import CopiedCache
from .plain import PlainPath, without_cudnn_attention
from .reply import GrowingReply
from .tree_cache import TreeCache

# How far the first logits may be from the plain path's, as a share of their spread. On SmolVLM-256M,
# bfloat16 rounding gave up to 0.06, and wrong positions 0.22 or more.
_TOLERANCES = {torch.float32: 0.003, torch.float16: 0.02, torch.bfloat16: 0.12}


class NotShareableError(Exception):
    """The fast path cannot give this model's own answers. The message says why."""


@dataclass
class _Batch:
    groups: Sequence[Group]
    # The inputs of each image's first question, a few images at a time, padded on the right.
    passes: list[Any] = field(default_factory=list)
    prefix_lengths: list[int] = field(default_factory=list)
    branches: list[Branch] = field(default_factory=list)


def fast_paths(plain: PlainPath) -> list["FastPath"]:
    """Those that may suit the model, fastest first. Each is checked on its first batch."""
    if plain.core.config.is_encoder_decoder:
        return []
    is_full = all(type(layer) is DynamicLayer for layer in DynamicCache(config=plain.core.config).layers)
    return [FastPath(plain, TreeCache)] * is_full + [FastPath(plain, CopiedCache)]


class FastPath:
    name = "fast"

    def __init__(self, plain: PlainPath, cache_class: type[TreeCache | CopiedCache]) -> None:
        self.plain, self.model, self.core, self.prompter = plain, plain.model, plain.core, plain.prompter
        self.cache_class = cache_class
        self._on_cpu = self.core.device.type == "cpu"
        # Only the tree can ignore what a shorter prefix reads past its end.
        self._images_a_pass = 8 if cache_class is TreeCache and not self._on_cpu else 1
        self.check_error: float | None = None

    def default_batch_size(self, cap: int) -> int:
        if self.cache_class is CopiedCache:
            return 32 if self._on_cpu else 64
        # Long replies run out of memory late, when restarting the batch costs most, so theirs is smaller.
        return 64 if self._on_cpu else 512 if cap <= 2048 else 128

    def prepare(self, groups: Sequence[Group]) -> _Batch:
        batch = _Batch(groups)
        for first in range(0, len(groups), self._images_a_pass):
            some = groups[first : first + self._images_a_pass]
            texts = [
                [self.prompter.render(text, bool(g.load_image)) for text in g.prompts.values()] for g in some
            ]
            images = [group.load_image() for group in some if group.load_image]
            inputs = self.prompter.encode([own[0] for own in texts], images, padding_side="right")
            batch.passes.append(inputs.to(dtype=self.core.dtype))  # In bfloat16, pixels take half the room.
            for row, group in enumerate(some):
                suffixes = _own_endings(self.prompter.tokenize(texts[row]))
                whole = inputs["input_ids"][row][inputs["attention_mask"][row].bool()].tolist()
                if len(whole) <= len(suffixes[0]) or whole[-len(suffixes[0]) :] != suffixes[0]:
                    raise NotShareableError("its prompt is not the image followed by the question")
                batch.prefix_lengths.append(len(whole) - len(suffixes[0]))
                for id, suffix in zip(group.prompts, suffixes, strict=True):
                    batch.branches.append(Branch(id, first + row, len(batch.branches), suffix))
        self.plain.check_lengths(
            {b.id: batch.prefix_lengths[b.image] + len(b.unread) for b in batch.branches}
        )
        return batch

    @torch.no_grad()
    def generate(self, batch: _Batch, replies: Mapping[str, GrowingReply]) -> Iterator[GrowingReply]:
        """Fills in the replies, and gives each as soon as it ends."""
        cache, logits = self._start(batch) if self.check_error is not None else self._checked_start(batch)
        branches = batch.branches
        rules = replies[branches[0].id].rules
        while True:
            choices = rules.choose(logits)
            going, stop = [], 0
            for branch in branches:
                reply, start, stop = replies[branch.id], stop, stop + 1 + len(branch.guess)
                branch.position += len(branch.unread)
                # A choice stands if all guesses before it were right.
                for row, guessed in enumerate([*branch.guess, None], start):
                    branch.unread = [reply.add(choices[row], logits[row])]
                    if reply.finish_reason or branch.unread != [guessed]:
                        break
                    branch.position += 1
                if reply.finish_reason:
                    yield reply
                    continue
                if isinstance(cache, TreeCache):
                    if row + 1 < stop:
                        cache.forget(row + 1, stop)
                    branch.guess = reply.guess()
                going.append(branch)
            if not (branches := going):
                return
            with without_cudnn_attention():
                logits = cache.read(branches)

    def _start(self, batch: _Batch) -> tuple[TreeCache | CopiedCache, torch.Tensor]:
        """Reads the prefixes with the model's own attention, then the questions: their first logits."""
        cache = self.cache_class(self.model, batch.prefix_lengths, batch.branches)
        with self.plain.reading_images():
            for first in range(0, len(batch.groups), self._images_a_pass):
                inputs = batch.passes.pop(0).to(device=self.core.device)
                prefixes, positions = self._read_prefixes(inputs, batch.prefix_lengths[first:])
                for branch in batch.branches:
                    if 0 <= branch.image - first < len(positions):
                        branch.position = positions[branch.image - first]
                self._dtype = _coarsest_dtype(prefixes)
                cache.store_prefixes(first, prefixes)
            return cache, cache.read(batch.branches)

    def _read_prefixes(self, inputs: Any, prefix_lengths: list[int]) -> tuple[Any, list[int]]:
        """The model's own cache of these prefixes, and the position that follows each."""
        shape = inputs["input_ids"].shape
        lengths = prefix_lengths[: shape[0]]
        # A row's tokens past its prefix are read but never seen again, so nothing needs masking.
        inputs["attention_mask"] = torch.ones_like(inputs["input_ids"])
        positions = self.core._prepare_position_ids_for_generation(inputs["input_ids"], dict(inputs))
        prefix = {
            name: value[:, : max(lengths)] if getattr(value, "shape", None) == shape else value
            for name, value in inputs.items()
        }
        output = self.model(
            **prefix, position_ids=positions[..., : max(lengths)], use_cache=True, logits_to_keep=1
        )
        # After an image, Qwen's positions are no longer the count of tokens. Their last axis says where.
        following = positions.reshape(-1, *shape)[-1, range(shape[0]), lengths].tolist()
        return output.get("cache") or output["past_key_values"], following

    def _checked_start(self, batch: _Batch) -> tuple[TreeCache | CopiedCache, torch.Tensor]:
        try:
            cache, logits = self._start(batch)
        except Exception as error:
            if is_out_of_memory(error):
                raise
            raise NotShareableError(f"trying it raised {type(error).__name__}: {error}") from error
        # Check the smallest image, which is cheapest, by its last question, whose mask hides the most.
        branch = min(reversed(batch.branches), key=lambda branch: batch.prefix_lengths[branch.image])
        if isinstance(cache, CopiedCache):  # There the shortest prompt is masked most, being padded.
            branch = min(batch.branches, key=lambda branch: cache.lengths[branch.number])
        group = batch.groups[branch.image]
        _, inputs = self.plain.prepare([Group({branch.id: group.prompts[branch.id]}, group.load_image)])
        expected = self.plain.first_logits(inputs)
        if expected.isnan().any():
            raise InputError(f"the model's logits are NaN in {self.core.dtype}: try --dtype float32")
        usable = expected.isfinite()
        difference = logits[branch.number].to(expected) - expected
        distance = float(difference[usable].std() / expected[usable].std().clamp(min=1e-9))
        if not distance <= _TOLERANCES.get(self._dtype, _TOLERANCES[torch.float32]):
            raise NotShareableError(f"its first logits differ from the plain path's by {distance:.1%}")
        self.check_error = distance
        return cache, logits


def is_out_of_memory(error: Exception) -> bool:
    said = str(error).lower() if isinstance(error, RuntimeError) else ""
    typed = isinstance(error, torch.OutOfMemoryError | MemoryError)
    return typed or any(words in said for words in ("out of memory", "can't allocate memory", "alloc_failed"))


def _coarsest_dtype(cache: Any) -> torch.dtype:
    """What the model computes in. Under autocast, that is not the type of its weights, or even its cache."""
    values = [own for layer in cache.layers if (own := getattr(layer, "values", None)) is not None]
    dtypes, device = [own.dtype for own in values], values[0].device.type
    dtypes += [torch.get_autocast_dtype(device)] if torch.is_autocast_enabled(device) else []
    return min(dtypes, key=lambda dtype: dtype.itemsize)


def _own_endings(prompts: list[list[int]]) -> list[list[int]]:
    """What follows the tokens that all the prompts start with: at least one token each."""
    shared = len(os.path.commonprefix([tokens[:-1] for tokens in prompts]))  # noqa: RUF071
    return [tokens[shared:] for tokens in prompts]
