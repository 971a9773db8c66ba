"""Scores a model while a `transformers` Trainer trains it."""

from inspect import signature
from pathlib import Path
from typing import Any

from ..errors import InputError

try:
    from transformers import Trainer, TrainerCallback

    from ..run.vlm.in_memory import evaluate_model
    from ..run.vlm.prompter import Prompter
except ImportError as error:
    raise InputError('the callback needs transformers and torch: pip install ".[vlm]" in a clone') from error

from ..run.backend import Decoding
from ..run.conditions import make_groups
from ..run.questions import load_questions


class HighlightBenchCallback(TrainerCallback):
    """Logs `eval_highlightbench/<score>` with each of the Trainer's evaluations, `every` so many steps,
    and after the last step.

    A callback is given no way to log, so it takes the trainer:
    `trainer.add_callback(HighlightBenchCallback(trainer))`. The other options are `evaluate_model`'s.
    """

    def __init__(self, trainer: Any, every: int | None = None, processor: Any = None, **options: Any) -> None:
        if not isinstance(trainer, Trainer):
            raise InputError(
                "the callback takes the trainer first: trainer.add_callback(HighlightBenchCallback(trainer))"
            )
        if every is not None and not (isinstance(every, int) and every > 0):
            raise InputError(f"every must be a whole number of steps, 1 or more, not {every!r}")
        self._trainer, self._every, self._options = trainer, every, options
        self._processor = processor or trainer.processing_class
        self._prefix = f"eval_{_name_after_checks(self._processor, options)}/"
        self._latest: tuple[int, dict[str, float]] | None = None

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._latest = None

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        is_due = self._every and state.global_step % self._every == 0
        if is_due or state.global_step >= state.max_steps:
            self._scores(state, control)

    def on_evaluate(self, args: Any, state: Any, control: Any, metrics: dict[str, float], **_: Any) -> None:
        # The Trainer picks its best checkpoint from this dict, and `evaluate()` returns it.
        metrics.update(self._scores(state, control))

    def _scores(self, state: Any, control: Any) -> dict[str, float]:
        trainer = self._trainer
        # Outside training the weights can change within a step, as when the best checkpoint is loaded.
        if trainer.is_in_train and self._latest and self._latest[0] == state.global_step:
            return self._latest[1]
        options = {"accelerator": trainer.accelerator} | self._options
        scores = evaluate_model(trainer.model, self._processor, **options)
        scores = {self._prefix + name: value for name, value in scores.items()}
        self._latest = state.global_step, scores
        # Logging clears this flag, which would cost the step its own line with the loss.
        should_log = control.should_log
        trainer.log(dict(scores))
        control.should_log = should_log
        return scores


def _name_after_checks(processor: Any, options: dict[str, Any]) -> str:
    """A name that tells two callbacks apart. Bad options raise here, and not after hours of training."""
    parameters = signature(evaluate_model)
    call = parameters.bind(None, processor, **options)
    call.apply_defaults()
    given = call.arguments
    try:
        Prompter(processor, given["image_options"])
    except InputError as error:
        raise InputError(f"{error} (the callback uses `processor=`, or else the trainer's)") from None
    Decoding(given["max_new_tokens"])
    questions = load_questions(str(given["config"]), given["split"], given["limit"])
    make_groups(questions.rows, given["condition"], given["max_pixels"])
    unusual = [
        Path(given[name]).name
        for name in ("config", "split", "condition")
        if given[name] != parameters.parameters[name].default
    ]
    return "_".join(["highlightbench", *unusual])
