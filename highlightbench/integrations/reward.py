"""The benchmark's verdict as a reward, in the form that TRL's GRPO and RLOO trainers call."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..errors import InputError
from ..scoring import judge

Completion = str | Sequence[Mapping[str, Any]]


def exact_match_reward(
    completions: Sequence[Completion],
    answer: Sequence[str | None] | None = None,
    prompts: Sequence[Any] | None = None,
    **_: Any,
) -> list[float | None]:
    """1.0 for each completion that is right, and 0.0 for any other. `answer` is the dataset's column.

    A row whose `answer` is None belongs to another task, and gets None, which TRL leaves out.
    """
    if answer is None:
        raise InputError("the reward needs the dataset's `answer` column: keep it when you map the rows")
    if isinstance(answer, str) or isinstance(completions, str) or len(answer) != len(completions):
        raise InputError("completions and answer must be two lists of the same length")
    return [
        None if gold is None else float(judge(_opening(prompt) + _reply(completion), gold).correct)
        for prompt, completion, gold in zip(prompts or [""] * len(answer), completions, answer, strict=True)
    ]


def _opening(prompt: Any) -> str:
    """Some templates open the model's thoughts for it. Thoughts that it never closes are no answer."""
    return "<think>" if isinstance(prompt, str) and prompt.rstrip().endswith("<think>") else ""


def _reply(completion: Completion) -> str:
    """The text of the model's last turn. Tool results and parsed-out reasoning are not its answer."""
    if isinstance(completion, str):
        return completion
    turns = [turn for turn in completion if turn.get("role", "assistant") == "assistant"]
    content = (turns[-1].get("content") if turns else None) or ""
    if isinstance(content, str):
        return content
    return "".join(part["text"] for part in content if part["type"] == "text")
