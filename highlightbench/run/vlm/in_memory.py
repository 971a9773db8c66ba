"""Evaluating a model in the middle of someone else's training loop."""

import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch
from accelerate.utils import extract_model_from_parallel
from transformers.integrations import is_deepspeed_zero3_enabled, is_fsdp_managed_module

from ...loading import CONFIGS, load_dataset
from ..backend import Answer, Decoding, Group
from ..conditions import make_groups
from ..processes import Processes, running_processes
from ..questions import Questions, load_questions
from ..runner import get_answers, score_answers
from ..selection import FILTER_COLUMNS
from .backend import TransformersBackend


def evaluate_model(
    model: Any,
    processor: Any,
    split: str | None = None,
    *,
    config: str | Path = "synthetic",
    limit: int | None = None,
    family: str | Sequence[str] | None = None,
    subtask: str | Sequence[str] | None = None,
    markup: str | Sequence[str] | None = None,
    variant: str | Sequence[str] | None = None,
    condition: str = "image",
    decode: Literal["free", "schema"] = "free",
    system: str | None = None,
    prompt: str | None = None,
    thinking: Literal["on", "off"] | bool | None = None,
    max_new_tokens: int | None = None,
    max_pixels: int | None = None,
    image_options: Mapping[str, Any] | None = None,
    batch_size: int | None = None,
    accelerator: Any = None,
) -> dict[str, float]:
    """The scores of a model in memory, by greedy decoding. It writes nothing, and changes nothing.

    The options are those of `highlightbench run`. `split` is `validation` where the config has one, and
    otherwise `test`. While the vision tower stays the same, a later call reuses its outputs.

    Given an `accelerator` (an Accelerator or a PartialState), every process must call it: they share the
    images out, and each gets the whole score. Given none, the calling process does all the work alone.
    """
    arguments = dict(locals())
    with _undisturbed(model), getattr(accelerator, "autocast", nullcontext)():
        questions, groups, backend = prepare_evaluation(arguments)
        answers: dict[str, Answer] = {}
        with running_processes() if accelerator else nullcontext(Processes()) as processes:
            # Each step of a sharded model gathers weights from every process, so all take the same steps.
            sharing = Processes() if _is_sharded(model) else processes
            get_answers(backend, groups, lambda answer: answers.update({answer.id: answer}), sharing)
            answers = processes.from_main(answers)
        return score_answers(questions.rows, [answers[row["id"]] for row in questions.rows])


def prepare_evaluation(given: Mapping[str, Any]) -> tuple[Questions, list[Group], TransformersBackend]:
    """What all of `evaluate_model`'s arguments stand for. Bad ones raise here, before the model is run."""
    config = str(given["config"])
    has_validation = config not in CONFIGS or "validation" in load_dataset(config)
    split = given["split"] or ("validation" if has_validation else "test")
    filters = {column: given[column] for column in FILTER_COLUMNS}
    questions = load_questions(config, split, given["limit"], filters)
    groups = make_groups(questions.rows, given["condition"], given["max_pixels"])
    decoding = Decoding(
        given["max_new_tokens"],
        longest_answer=questions.longest_answer,
        thinking={True: "on", False: "off"}.get(given["thinking"], given["thinking"]),
        **{name: given[name] for name in ("decode", "system", "prompt")},
    )
    backend = TransformersBackend(
        type(given["model"]).__name__,
        lambda: extract_model_from_parallel(given["model"], keep_torch_compile=False),
        given["processor"],
        decoding,
        image_options=given["image_options"],
        batch_size=given["batch_size"],
        remember="never" if _is_sharded(given["model"]) else "model",
    )
    backend.check(groups)
    return questions, groups, backend


def _is_sharded(model: Any) -> bool:
    return is_deepspeed_zero3_enabled() or any(map(is_fsdp_managed_module, model.modules()))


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
