"""The fast path: each image is preprocessed, encoded and read as a prefix once, for all its questions."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

import torch
from transformers import DynamicCache, DynamicLayer, TopPLogitsWarper

from ...errors import InputError
from ..backend import Group
from .plain import PlainPath, core_of
from .tree_cache import TreeCache, tree_attention

# How far the first logits may be from the plain path's, as a share of their spread. On SmolVLM-256M,
# bfloat16 rounding gave up to 0.06, and wrong positions 0.22 or more.
_TOLERANCES = {torch.float32: 0.003, torch.float16: 0.02, torch.bfloat16: 0.12}
# A reply this long that repeats its last few tokens is probably looping.
_LOOP_START, _LOOP_EVIDENCE, _LOOP_LOOKBACK, _LOOP_GUESS = 32, 3, 512, 8


class NotShareableError(Exception):
    """The fast path cannot give this model's own answers. The message says why."""


@dataclass
class _Question:
    id: str
    image: int
    number: int
    # The tokens that the model has yet to read, and the position of the first.
    unread: list[int]
    position: int = 0
    # A character a token, so that looking for a loop is one `rfind`.
    reply: str = ""

    def guess(self, cap: int) -> list[int]:
        """How a loop would go on. The model checks a whole guess in one step, so loops end quickly."""
        if len(self.reply) < _LOOP_START:
            return []
        earlier = self.reply.rfind(self.reply[-_LOOP_EVIDENCE:], -_LOOP_LOOKBACK, -1)
        cycle = self.reply[earlier + _LOOP_EVIDENCE :] if earlier >= 0 else ""
        return list(map(ord, (cycle * _LOOP_GUESS)[: min(_LOOP_GUESS, cap - len(self.reply) - 1)]))


@dataclass
class _Batch:
    groups: Sequence[Group]
    # The inputs of each image's first question, a few images at a time, padded on the right.
    passes: list[Any] = field(default_factory=list)
    prefix_lengths: list[int] = field(default_factory=list)
    questions: list[_Question] = field(default_factory=list)


class FastPath:
    name = "fast"

    def __init__(self, plain: PlainPath) -> None:
        self.plain, self.model, self.prompter, self.config = plain, plain.model, plain.prompter, plain.config
        self.core = core_of(self.model)
        if self.core.config.is_encoder_decoder:
            raise NotShareableError("it is an encoder-decoder")
        if any(type(layer) is not DynamicLayer for layer in DynamicCache(config=self.core.config).layers):
            raise NotShareableError("it has sliding-window or linear attention")
        on_cpu = self.core.device.type == "cpu"
        # Long replies run out of memory late, when a new start costs most, so they begin with less.
        on_gpu = 512 if self.config.max_new_tokens <= 2048 else 128
        self.default_batch_size, self._images_a_pass = (64, 1) if on_cpu else (on_gpu, 8)
        self.check_error: float | None = None

    def prepare(self, groups: Sequence[Group]) -> _Batch:
        batch = _Batch(groups)
        for first in range(0, len(groups), self._images_a_pass):
            some = groups[first : first + self._images_a_pass]
            texts = [
                [self.prompter.render(text, bool(g.load_image)) for text in g.prompts.values()] for g in some
            ]
            images = [group.load_image() for group in some if group.load_image]
            inputs = self.prompter.encode([own[0] for own in texts], images, padding_side="right")
            batch.passes.append(inputs)
            for row, group in enumerate(some):
                suffixes = _own_endings(self.prompter.tokenize(texts[row]))
                whole = inputs["input_ids"][row][inputs["attention_mask"][row].bool()].tolist()
                if len(whole) <= len(suffixes[0]) or whole[-len(suffixes[0]) :] != suffixes[0]:
                    raise NotShareableError("its prompt is not the image followed by the question")
                batch.prefix_lengths.append(len(whole) - len(suffixes[0]))
                for id, suffix in zip(group.prompts, suffixes, strict=True):
                    batch.questions.append(_Question(id, first + row, len(batch.questions), suffix))
        return batch

    @torch.no_grad()
    def generate(self, batch: _Batch) -> Iterator[tuple[str, list[int]]]:
        """Each question's id and new tokens, as soon as its reply ends."""
        cache, logits = self._start(batch) if self.check_error is not None else self._checked_start(batch)
        cap, ends = self.config.max_new_tokens, set(self.config.eos_token_id)
        questions = batch.questions
        guesses: list[list[int]] = [[] for _ in questions]
        while True:
            choices = self._choose(logits)
            going, start = [], 0
            for question, guess in zip(questions, guesses, strict=True):
                stop = start + 1 + len(guess)
                # A choice stands if all guesses before it were right.
                right = len(os.path.commonprefix([guess, choices[start:stop]]))  # noqa: RUF071
                if right < len(guess):
                    cache.forget(start + 1 + right, stop)
                question.reply += "".join(map(chr, choices[start : start + 1 + right]))
                question.position += len(question.unread) + right
                question.unread = [choices[start + right]]
                if question.unread[0] in ends or len(question.reply) == cap:
                    yield question.id, list(map(ord, question.reply))
                else:
                    going.append(question)
                start = stop
            if not going:
                return
            questions, guesses = going, [question.guess(cap) for question in going]
            logits = self._step(cache, questions, guesses)

    def _start(self, batch: _Batch) -> tuple[TreeCache, torch.Tensor]:
        """Reads the prefixes with the model's own attention, then the questions: their first logits."""
        room = [0] * len(batch.groups)
        for question in batch.questions:
            room[question.image] += len(question.unread) + min(self.config.max_new_tokens, 32)
        cache = TreeCache(batch.prefix_lengths, max(room))
        next_positions: list[int] = []
        while batch.passes:
            inputs = batch.passes.pop(0).to(device=self.core.device, dtype=self.core.dtype)
            shape, first = inputs["input_ids"].shape, len(next_positions)
            lengths = batch.prefix_lengths[first : first + shape[0]]
            # A row's tokens past its prefix are read but never seen again, so nothing needs masking.
            inputs["attention_mask"] = torch.ones_like(inputs["input_ids"])
            positions = self.core._prepare_position_ids_for_generation(inputs["input_ids"], dict(inputs))
            # After an image, Qwen's positions are no longer the count of tokens. Their last axis says where.
            next_positions += positions.reshape(-1, *shape)[-1, range(shape[0]), lengths].tolist()
            prefix = {
                name: value[:, : max(lengths)] if getattr(value, "shape", None) == shape else value
                for name, value in inputs.items()
            }
            output = self.model(
                **prefix, position_ids=positions[..., : max(lengths)], use_cache=True, logits_to_keep=1
            )
            cache.store_prefixes(first, (output.get("cache") or output["past_key_values"]).layers)
        for question in batch.questions:
            question.position = next_positions[question.image]
        return cache, self._step(cache, batch.questions, [[] for _ in batch.questions])

    def _checked_start(self, batch: _Batch) -> tuple[TreeCache, torch.Tensor]:
        try:
            cache, logits = self._start(batch)
        except Exception as error:
            if is_out_of_memory(error):
                raise
            raise NotShareableError(f"trying it raised {type(error).__name__}: {error}") from error
        # The smallest image is the cheapest to repeat, and its last question has the most to ignore.
        question = min(reversed(batch.questions), key=lambda question: batch.prefix_lengths[question.image])
        group = batch.groups[question.image]
        _, inputs = self.plain.prepare([Group({question.id: group.prompts[question.id]}, group.load_image)])
        expected = self.plain.first_logits(inputs)
        if expected.isnan().any():
            raise InputError(f"the model's logits are NaN in {cache.dtype}: try --dtype float32")
        usable = expected.isfinite()
        difference = logits[question.number].to(expected) - expected
        distance = float(difference[usable].std() / expected[usable].std().clamp(min=1e-9))
        if not distance <= _TOLERANCES.get(cache.dtype, _TOLERANCES[torch.float32]):
            raise NotShareableError(f"its first logits differ from the plain path's by {distance:.1%}")
        self.check_error = distance
        return cache, logits

    def _step(self, cache: TreeCache, questions: list[_Question], guesses: list[list[int]]) -> torch.Tensor:
        """The logits after each question's last unread token, and after each token of its guess."""
        runs = [question.unread + guess for question, guess in zip(questions, guesses, strict=True)]
        cache.begin_step([(q.image, q.number, len(run)) for q, run in zip(questions, runs, strict=True)])
        positions = [q.position + i for q, run in zip(questions, runs, strict=True) for i in range(len(run))]
        stops = accumulate(map(len, runs))
        wanted = [
            i for stop, guess in zip(stops, guesses, strict=True) for i in range(stop - 1 - len(guess), stop)
        ]
        with tree_attention(self.core.get_decoder()):
            return self.model(
                input_ids=torch.tensor([[token for run in runs for token in run]], device=self.core.device),
                position_ids=torch.tensor([positions], device=self.core.device),
                logits_to_keep=torch.tensor(wanted),
                use_cache=False,
                tree_cache=cache,
            ).logits[0]

    def _choose(self, logits: torch.Tensor) -> list[int]:
        if not self.config.do_sample:
            return logits.argmax(-1).tolist()
        scores = logits.float() / self.config.temperature
        if self.config.top_p < 1:
            scores = TopPLogitsWarper(self.config.top_p)(None, scores)
        return torch.multinomial(scores.softmax(-1), 1)[:, 0].tolist()


def is_out_of_memory(error: Exception) -> bool:
    said = str(error).lower() if isinstance(error, RuntimeError) else ""
    typed = isinstance(error, torch.OutOfMemoryError | MemoryError)
    return typed or any(words in said for words in ("out of memory", "can't allocate memory", "alloc_failed"))


def _own_endings(prompts: list[list[int]]) -> list[list[int]]:
    """What follows the tokens that all the prompts start with: at least one token each."""
    shared = len(os.path.commonprefix([tokens[:-1] for tokens in prompts]))  # noqa: RUF071
    return [tokens[shared:] for tokens in prompts]
