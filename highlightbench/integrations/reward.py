"""The benchmark's verdict as a reward, in the form that TRL's GRPO and RLOO trainers call."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ..errors import InputError
from ..scoring import Reply, has_thinking, judge, read_reply
from ..scoring.extract import ends_with_answer, opens_with_answer
from ..scoring.replies import LENGTH
from ..scoring.thinking import open_thought
from ..scoring.verdict import read_gold

Conversation = Sequence[Mapping[str, Any]]
# Where TRL's parsers put a thought that they took out of the text.
_THOUGHT_FIELDS = ("reasoning_content", "thinking", "reasoning")


def exact_match_reward(
    completions: Sequence[str | Conversation],
    answer: Sequence[str | None] | None = None,
    prompts: Sequence[str | Conversation] | None = None,
    completion_ids: Sequence[Sequence[int]] | None = None,
    log_extra: Callable[..., None] | None = None,
    **_: Any,
) -> list[float | None]:
    """1.0 for each completion that is right, and 0.0 for any other. `answer` is the dataset's column.

    A row whose `answer` is None belongs to another task, and gets None, which TRL leaves out.
    So does a completion whose request failed.
    """
    if answer is None:
        raise InputError("the reward needs the dataset's `answer` column: keep it when you map the rows")
    if isinstance(answer, str) or isinstance(completions, str) or len(answer) != len(completions):
        raise InputError("completions and answer must be two lists of the same length")
    # TRL passes neither the rendered prompt nor the tokenizer, but `log_extra` is a method of its trainer.
    trainer = getattr(log_extra, "__self__", None)
    knows_template = hasattr(trainer, "processing_class") and completion_ids is not None
    rewards: list[float | None] = []
    for index, (completion, gold) in enumerate(zip(completions, answer, strict=True)):
        prompt = prompts[index] if prompts else ""
        if gold is None or (reply := _reply(completion, gold)).failure:
            rewards.append(None)
        elif not judge(reply, gold):
            rewards.append(0.0)
        elif knows_template and completion_ids:
            rewards.append(float(judge(_as_generated(trainer, prompt, completion_ids[index]), gold).correct))
        elif isinstance(prompt, str):
            rewards.append(float(judge(Reply(open_thought(prompt) + reply.text), gold).correct))
        else:
            rewards.append(float(_is_out_of_thought(completion, reply.text, gold)))
    return rewards


def _reply(completion: Any, gold: str) -> Reply:
    """The model's last turn. Tool calls and their results are not its answer."""
    if isinstance(completion, str):
        return Reply(completion)
    if isinstance(completion, list) and all(
        isinstance(turn, Mapping) and "role" in turn for turn in completion
    ):
        turns = [{**turn, "tool_calls": None} for turn in completion if turn["role"] == "assistant"]
        completion = turns[-1:]
    return read_reply(completion, read_gold(gold).keys())


def _as_generated(trainer: Any, prompt: str | Conversation, ids: Sequence[int]) -> Reply:
    """The completion with the marks that TRL's text lacks: special tokens, and the template's opening one."""
    processor = trainer.processing_class
    if not isinstance(prompt, str):
        prompt = processor.apply_chat_template(
            prompt, add_generation_prompt=True, tokenize=False, **trainer.chat_template_kwargs
        )
    assert isinstance(prompt, str)
    text = open_thought(prompt) + processor.decode(ids, skip_special_tokens=False)
    last_is_special = not processor.decode(ids[-1:], skip_special_tokens=True)
    is_at_cap = len(ids) == trainer.max_completion_length and not last_is_special
    return Reply(text, LENGTH) if is_at_cap else Reply(text)


def _is_out_of_thought(completion: Any, text: str, gold: str) -> bool:
    """With the template unknown, an answer amid prose may be a draft in a thought that it opened."""
    turns = completion if isinstance(completion, list) else []
    if has_thinking(text) or any(
        turn.get(field) for turn in turns[-1:] if isinstance(turn, Mapping) for field in _THOUGHT_FIELDS
    ):
        return True
    keys = read_gold(gold).keys()
    return opens_with_answer(text, keys) or ends_with_answer(text, keys)
