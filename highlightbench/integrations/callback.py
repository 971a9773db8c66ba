"""Scores a model while a `transformers` Trainer trains it."""

from inspect import signature
from pathlib import Path
from typing import Any

from ..errors import InputError

try:
    from transformers import Trainer, TrainerCallback

    from ..run.vlm.in_memory import evaluate_model, prepare_evaluation
    from ..run.vlm.prompter import Prompter
except ImportError as error:
    raise InputError('the callback needs transformers and torch: pip install ".[vlm]" in a clone') from error

_USUAL = {"config": "synthetic", "split": "validation", "condition": "image"}


class HighlightBenchCallback(TrainerCallback):
    """Logs `eval_highlightbench/<score>` with each of the Trainer's evaluations, `every` so many steps,
    and after the last step.

    A callback is given no way to log, so it takes the trainer:
    `trainer.add_callback(HighlightBenchCallback(trainer))`. The other options are `evaluate_model`'s.
    With `config="diagnostic"` it logs the causes of errors, and with `config="ladder"` the reaches.
    `name` replaces `highlightbench` in the log.
    """

    def __init__(
        self,
        trainer: Any,
        every: int | None = None,
        processor: Any = None,
        *,
        name: str | None = None,
        **options: Any,
    ) -> None:
        if not isinstance(trainer, Trainer):
            raise InputError(
                "the callback takes the trainer first: trainer.add_callback(HighlightBenchCallback(trainer))"
            )
        if every is not None and not (isinstance(every, int) and every > 0):
            raise InputError(f"every must be a whole number of steps, 1 or more, not {every!r}")
        self._trainer, self._every, self._options = trainer, every, options
        self._processor = processor or trainer.processing_class
        default_name = _name_after_checks(trainer, self._processor, options)
        self._name = name or default_name
        self._latest: tuple[int, dict[str, float]] | None = None

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._latest = None

    def _prefix(self) -> str:
        """Of several callbacks with one name, the later ones are numbered, so that no two curves mix."""
        same_name = [
            other
            for other in self._trainer.callback_handler.callbacks
            if isinstance(other, HighlightBenchCallback) and other._name == self._name
        ]
        number = same_name.index(self) + 1 if self in same_name else 1
        return f"eval_{self._name}/" if number == 1 else f"eval_{self._name}_{number}/"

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
        prefix = self._prefix()
        scores = {prefix + name: value for name, value in scores.items()}
        self._latest = state.global_step, scores
        # Logging clears this flag, which would cost the step its own line with the loss.
        should_log = control.should_log
        trainer.log(dict(scores))
        control.should_log = should_log
        return scores


def _name_after_checks(trainer: Any, processor: Any, options: dict[str, Any]) -> str:
    """An evaluation's name in the log. Bad options raise here, and not after hours of training."""
    call = signature(evaluate_model).bind(trainer.model, processor, **options)
    call.apply_defaults()
    try:
        Prompter(processor)
    except InputError as error:
        raise InputError(f"{error} (the callback uses `processor=`, or else the trainer's)") from None
    prepare_evaluation(call.arguments)
    unusual = [
        Path(value).name
        for name, usual in _USUAL.items()
        if (value := call.arguments[name] or usual) != usual
    ]
    return "_".join(["highlightbench", *unusual])
