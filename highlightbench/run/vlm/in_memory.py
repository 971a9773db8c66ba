"""Evaluating a model in the middle of someone else's training loop."""

import random
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from typing import Any

import numpy as np
import torch
from accelerate.utils import extract_model_from_parallel
from transformers.integrations import is_deepspeed_zero3_enabled, is_fsdp_managed_module

from ..backend import Answer, Decoding
from ..conditions import make_groups
from ..processes import Processes, running_processes
from ..questions import load_questions
from ..runner import get_answers, score_answers
from .backend import TransformersBackend


def evaluate_model(
    model: Any,
    processor: Any,
    split: str = "validation",
    *,
    config: str = "synthetic",
    limit: int | None = None,
    condition: str = "image",
    max_new_tokens: int | None = None,
    max_pixels: int | None = None,
    image_options: Mapping[str, Any] | None = None,
    batch_size: int | None = None,
    accelerator: Any = None,
) -> dict[str, float]:
    """The scores of a model in memory, by greedy decoding. It writes nothing, and changes nothing.

    Given an `accelerator` (an Accelerator or a PartialState), every process must call it: they share the
    images out, and each gets the whole score. Given none, the calling process does all the work alone.
    """
    with _undisturbed(model), getattr(accelerator, "autocast", nullcontext)():
        questions = load_questions(str(config), split, limit)
        groups = make_groups(questions.rows, condition, max_pixels)
        unwrapped = extract_model_from_parallel(model, keep_torch_compile=False)
        backend = TransformersBackend(
            type(unwrapped).__name__,
            lambda: unwrapped,
            processor,
            Decoding(max_new_tokens, longest_answer=questions.longest_answer),
            image_options=image_options,
            batch_size=batch_size,
        )
        answers: dict[str, Answer] = {}
        with running_processes() if accelerator else nullcontext(Processes()) as processes:
            if is_fsdp_managed_module(unwrapped) or is_deepspeed_zero3_enabled():
                # Each step gathers weights from every process, so all must take the same steps.
                answers = {answer.id: answer for answer in backend.answer(groups)}
            else:
                get_answers(backend, groups, lambda answer: answers.update({answer.id: answer}), processes)
            answers = processes.from_main(answers)
        return score_answers(questions.rows, [answers[row["id"]] for row in questions.rows])


@contextmanager
def _undisturbed(model: Any) -> Iterator[None]:
    """Evaluation mode for a while. Each module gets its own mode back, as frozen parts often differ."""
    modes = [(module, module.training) for module in model.modules()]
    python_state, numpy_state = random.getstate(), np.random.get_state()
    gpus = {parameter.device.index for parameter in model.parameters() if parameter.is_cuda}
    try:
        with torch.random.fork_rng(gpus):
            model.eval()
            yield
    finally:
        for module, training in modes:
            module.training = training
        random.setstate(python_state)
        np.random.set_state(numpy_state)
