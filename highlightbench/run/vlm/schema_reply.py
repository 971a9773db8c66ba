"""Schema decoding: after any thought, a reply can only be JSON of the shape that its question shows."""

import json
from functools import cached_property

import torch

from ...errors import InputError
from ...scoring.thinking import THOUGHT_MARKS, without_thinking
from ..schema import answer_schema
from .prompter import Prompter
from .reply import GrowingReply, Rules

try:
    from llguidance import LLMatcher, LLTokenizer
    from llguidance.hf import from_tokenizer
except ImportError as error:
    raise InputError('schema decoding needs llguidance: pip install ".[vlm]" in a clone') from error

# One line, spaced as the question shows it. Free space between values would be one more way to loop.
_LAYOUT = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}
# In this order, whichever the grammar allows leads soonest to the end of the answer.
_CLOSERS = '"]},0{'
# How the last token of a thought's closing mark can end. A part of a character decodes as U+FFFD.
_MARK_ENDS = (*{mark[-1] for mark in THOUGHT_MARKS.values()}, "\ufffd")


class Grammars:
    """What the schema replies of one model share. With `may_think`, a reply may open a thought."""

    def __init__(self, prompter: Prompter, thinks: bool, may_think: bool) -> None:
        self._prompter, self._thinks, self._may_think = prompter, thinks, may_think
        self._matchers: dict[str, LLMatcher] = {}

    @cached_property
    def vocabulary(self) -> LLTokenizer:
        try:
            return from_tokenizer(self._prompter.tokenizer)
        except ValueError as error:
            raise InputError(f"schema decoding cannot use this model's tokenizer: {error}") from error

    @cached_property
    def closers(self) -> dict[str, int]:
        return {character: self.vocabulary.greedy_tokenize(character)[0] for character in _CLOSERS}

    @cached_property
    def openers(self) -> set[int]:
        """The tokens that begin a thought.

        A mark with no token of its own counts only if the model is known to think, as `<` begins much else.
        """
        tokenizer = self._prompter.tokenizer
        spellings = [
            tokenizer.encode(space + mark, add_special_tokens=False)
            for mark in THOUGHT_MARKS
            for space in ("", " ")
        ]
        added = tokenizer.added_tokens_decoder
        firsts = {
            tokens[0] for tokens in spellings if self._may_think and (self._thinks or tokens[0] in added)
        }
        return {token for token in firsts if tokenizer.decode([token]).strip()}

    def reply(self, id: str, rules: Rules, prompt: str) -> GrowingReply:
        return SchemaReply(id, rules, prompt, self)

    def matcher(self, schema: dict[str, object]) -> LLMatcher:
        text = json.dumps(schema | {"x-guidance": _LAYOUT})
        if text not in self._matchers:
            # Many models open a reply with a space, or an answer with a blank line after their thought.
            grammar = LLMatcher.grammar_from_lark(f"start: /[ \\n]{{1,2}}/? answer\nanswer: %json {text}")
            self._matchers[text] = LLMatcher(self.vocabulary, grammar, log_level=0)
        if error := self._matchers[text].get_error():
            raise InputError(f"schema decoding cannot follow {json.dumps(schema)}: {error}")
        return self._matchers[text].deep_copy()


class SchemaReply(GrowingReply):
    """The model's own choice stands wherever the schema allows it and the answer can still end by the cap."""

    def __init__(self, id: str, rules: Rules, prompt: str, grammars: Grammars) -> None:
        super().__init__(id, rules)
        schema = answer_schema(prompt)
        self._grammars, self._matcher = grammars, grammars.matcher(schema)
        self._is_thinking = bool(rules.prompter.opening)
        self._may_open_thought = not self._is_thinking
        # A token is at least a byte, so no answer needs more than this to end, from wherever it stands.
        self._longest_ending = len(json.dumps(dict.fromkeys(schema["properties"], False))) + 12

    def add(self, choice: int, logits: torch.Tensor) -> int:
        if self._may_open_thought and choice in self._grammars.openers:
            self._is_thinking, self._may_open_thought, self._cap = True, False, self.rules.thinking_cap
            self._matcher.reset()
        if self._is_thinking:
            super().add(choice, logits)
            # Reading the whole thought at every token would cost its length squared.
            if self.rules.prompter.tokenizer.decode([choice]).rstrip().endswith(_MARK_ENDS):
                text = self.text
                self._is_thinking = without_thinking(text) in (None, text)
            return choice
        token = choice if self._allows(self._matcher, choice) else self._best(self._allowed(), logits)
        token = self._in_time(self._with_its_quote(token, logits))
        if not self._matcher.consume_token(token):
            raise InputError(f"schema decoding failed on {self.id}: {self._matcher.get_error()}")
        if self._may_open_thought:
            self._may_open_thought = self._grammars.vocabulary.decode_bytes([token]).isspace()
        self._append(token, is_last=self._matcher.is_accepting())
        return token

    def guess(self) -> list[int]:
        """The tokens that the schema dictates, such as the next key."""
        return (not self._is_thinking and self._matcher.compute_ff_tokens()) or super().guess()

    def _allows(self, matcher: LLMatcher, token: int) -> bool:
        # A model's last layer is often wider than its vocabulary.
        return token < self._grammars.vocabulary.vocab_size and matcher.validate_tokens([token]) == 1

    def _allowed(self) -> torch.Tensor:
        return torch.frombuffer(bytearray(self._matcher.compute_logit_bias()), dtype=torch.uint8).nonzero()[
            :, 0
        ]

    def _best(self, candidates: torch.Tensor, logits: torch.Tensor) -> int:
        candidates = candidates[candidates < len(logits)]
        return int(candidates[self.rules.choose(logits[candidates.to(logits.device)][None])[0]])

    def _with_its_quote(self, token: int, logits: torch.Tensor) -> int:
        """Where a text must come next, the token that also has its opening quote: ` ["` for ` [`.

        A model has never seen that quote apart from the bracket, so after ` [` it would close the list.
        """
        vocabulary = self._grammars.vocabulary
        text = vocabulary.decode_bytes([token])
        if not text.endswith((b"[", b" ")):
            return token
        possible = [
            c for c in '"]0' if self._matcher.validate_tokens([token, self._grammars.closers[c]]) == 2
        ]
        if '"' not in possible or "0" in possible:
            return token
        joined = [vocabulary.greedy_tokenize(text.decode() + character) for character in possible]
        if any(len(tokens) > 1 for tokens in joined):
            return token
        return self._best(torch.tensor(joined)[:, 0], logits)

    def _in_time(self, token: int) -> int:
        """The token, unless the answer could no longer end by the cap: this is what ends a loop."""
        left = self._cap - len(self.tokens)
        if left > self._longest_ending or len(self._shortest_ending([token])) <= left:
            return token
        ending = self._shortest_ending([])
        if len(ending) > left:
            return token
        self.details["closed_at_cap"] = True
        return ending[0]

    def _shortest_ending(self, start: list[int]) -> list[int]:
        matcher, ending = self._matcher.deep_copy(), list(start)
        matcher.consume_tokens(start)
        while not (matcher.is_accepting() or matcher.is_error()):
            closer = [token for token in self._grammars.closers.values() if self._allows(matcher, token)][:1]
            more = matcher.compute_ff_tokens() or closer or [matcher.compute_logit_bias().index(200)]
            matcher.consume_tokens(more)
            ending += more
        return ending
