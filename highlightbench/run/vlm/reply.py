"""One reply as it grows: when it ends, and how it will probably go on."""

from collections.abc import Collection
from dataclasses import dataclass

import torch
from transformers import TopPLogitsWarper

from ...scoring.thinking import has_thinking
from .prompter import Prompter

# A reply this long that repeats its last few tokens is probably looping.
_LOOP_START, _LOOP_EVIDENCE, _LOOP_LOOKBACK, _LOOP_GUESS = 32, 3, 512, 8


@dataclass(frozen=True)
class Rules:
    """What all the replies of a run obey. One that holds a thought may go on to `thinking_cap`."""

    prompter: Prompter
    ends: Collection[int]
    cap: int
    thinking_cap: int
    temperature: float = 0.0
    top_p: float = 1.0

    def choose(self, logits: torch.Tensor) -> list[int]:
        """A token for each row of logits."""
        if not self.temperature:
            return logits.argmax(-1).tolist()
        scores = logits.float() / self.temperature
        if self.top_p < 1:
            scores = TopPLogitsWarper(self.top_p)(None, scores)
        return torch.multinomial(scores.softmax(-1), 1)[:, 0].tolist()


class GrowingReply:
    """Free text, which ends with one of the model's end tokens or at the cap."""

    def __init__(self, id: str, rules: Rules) -> None:
        self.id, self.rules = id, rules
        self.tokens: list[int] = []
        self.finish_reason: str | None = None
        self.details: dict[str, object] = {}
        self._cap = rules.cap
        self._has_end_token = False
        # The tokens as a string, one character each, so that looking for a loop is one `rfind`.
        self._letters = ""

    @classmethod
    def not_run(cls, id: str, rules: Rules) -> "GrowingReply":
        """The empty reply to a prompt that fills the model's context."""
        reply = cls(id, rules)
        reply.finish_reason, reply.details = "length", {"prompt_too_long": True}
        return reply

    @property
    def text(self) -> str:
        return self.rules.prompter.decode(self.tokens[:-1] if self._has_end_token else self.tokens)

    def add(self, choice: int, logits: torch.Tensor) -> int:
        """Takes the token that was chosen from these logits, or another in its place, and returns it."""
        self._has_end_token = choice in self.rules.ends
        self._append(choice, is_last=self._has_end_token)
        return choice

    def guess(self) -> list[int]:
        """How a loop would go on. The model checks a whole guess in one step, so loops end quickly."""
        if len(self.tokens) < _LOOP_START:
            return []
        earlier = self._letters.rfind(self._letters[-_LOOP_EVIDENCE:], -_LOOP_LOOKBACK, -1)
        cycle = self.tokens[earlier + _LOOP_EVIDENCE :] if earlier >= 0 else []
        return (cycle * _LOOP_GUESS)[: min(_LOOP_GUESS, self._cap - len(self.tokens) - 1)]

    def _append(self, token: int, is_last: bool) -> None:
        self.tokens.append(token)
        self._letters += chr(token)
        if len(self.tokens) == self._cap and has_thinking(self.text):
            self._cap = self.rules.thinking_cap
        if is_last or len(self.tokens) == self._cap:
            self.finish_reason = "stop" if is_last else "length"
