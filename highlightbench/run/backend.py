"""What the runner asks of a model: answers to groups of questions that share an image."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from PIL import Image

from ..errors import InputError
from ..scoring.replies import REFUSAL, Reply, read_reply

REASONING_TOKEN_CAP = 8192
QUESTION_SLOT = "{question}"


class UnansweredError(InputError):
    """Some requests failed. With `gave_up`, the fault is not that of a few images."""

    def __init__(self, message: str, gave_up: bool = False) -> None:
        super().__init__(message)
        self.gave_up = gave_up


@dataclass(frozen=True, eq=False)
class Group:
    """Prompts by id, and the image that they share, which is opened only when needed. No gold is here."""

    prompts: Mapping[str, str]
    load_image: Callable[[], Image.Image] | None = None


@dataclass(frozen=True)
class Answer:
    """`finish_reason` is `stop`, `length` at the token cap, or `refusal`. `details` is JSON to store."""

    id: str
    prediction: str
    finish_reason: str = "stop"
    details: Mapping[str, Any] = field(default_factory=dict)

    @property
    def reply(self) -> Reply:
        """What the scorer takes, as a verdict depends on how the text ended."""
        if not isinstance(self.prediction, str):
            return read_reply(self.prediction)
        # 0.1 stored each server's own word for a refusal.
        refused = self.finish_reason == "content_filter"
        return Reply(self.prediction, REFUSAL if refused else self.finish_reason)


@dataclass(frozen=True)
class Decoding:
    """How a model is prompted and decoded. The defaults are the paper's protocol: greedy, free text.

    With no `max_new_tokens`, the cap follows from the model and the data. `decode` is `free`, `schema`, or
    `auto` for a schema unless the model thinks. `thinking` is `on`, `off`, or None for the model's default.
    `prompt` is a template, which the runner fills before a back end sees a question.
    """

    max_new_tokens: int | None = None
    temperature: float = 0.0
    top_p: float = 1.0
    seed: int = 0
    longest_answer: int = 0
    decode: str = "free"
    system: str | None = None
    prompt: str | None = None
    thinking: str | None = None
    extra_body: Mapping[str, Any] | None = None

    def __post_init__(self) -> None:
        if not (0 <= self.temperature <= 100 and 0 < self.top_p <= 1):
            raise InputError("the temperature runs from 0 to 100, and top-p from above 0 to 1")
        if self.max_new_tokens is not None and self.max_new_tokens < 1:
            raise InputError(f"max_new_tokens must be 1 or more, not {self.max_new_tokens}")
        if self.decode not in ("free", "schema", "auto"):
            raise InputError(f"decode is free, schema or auto, not {self.decode!r}")
        if self.thinking not in (None, "on", "off"):
            raise InputError(f"thinking is 'on' or 'off', not {self.thinking!r}")
        if self.prompt is not None and QUESTION_SLOT not in self.prompt:
            raise InputError(f"the prompt template needs {QUESTION_SLOT} where the question goes")

    def settings(self, may_reason: bool) -> dict[str, Any]:
        """What a run records. An option at its default is left out, so that adding one strands no run."""
        # A token is at least a byte, and the factor leaves room for indentation and a fence.
        for_gold = self.longest_answer * 3 // 2
        cap = self.max_new_tokens or max(REASONING_TOKEN_CAP if may_reason else 256, for_gold)
        settings: dict[str, Any] = {"max_new_tokens": cap, "decoding": "greedy"}
        if self.temperature:
            sampling = {"temperature": self.temperature, "top_p": self.top_p, "seed": self.seed}
            settings |= {"decoding": "sampling", **sampling}
        has_schema = self.decode == "schema" or (self.decode == "auto" and not may_reason)
        options = {
            "decode": has_schema and "schema",
            "system": self.system,
            "prompt_template": self.prompt != QUESTION_SLOT and self.prompt,
            "thinking": self.thinking,
            "extra_body": dict(self.extra_body or {}),
        }
        return settings | {name: value for name, value in options.items() if value}


class Backend(ABC):
    """A model. Making one is cheap, so that a refused or finished run loads no weights."""

    def __init__(self, kind: str, model: str, settings: Mapping[str, Any]) -> None:
        self.kind = kind
        self.model = model
        # JSON for all else that can change an answer. A run resumes only while it stays the same.
        self.settings = dict(settings)
        # JSON for how the answers were computed. It is recorded, and may differ when a run resumes.
        self.notes: dict[str, Any] = {}

    @abstractmethod
    def answer(self, groups: Sequence[Group]) -> Iterator[Answer]:
        """Each answer as soon as it is known, in any order. A failure raises, and is never an answer."""

    def fit_token_cap(self, longest_answer: int) -> None:  # noqa: B027
        """Sets the default cap for other data, whose longest gold answer has this many bytes.

        One load of a model can then serve several configs, each with the settings of a run on its own.
        """

    def extra_scores(self, rows: Sequence[Mapping[str, Any]], answers: Sequence[Answer]) -> dict[str, float]:
        """Scores of this back end's own, from the gold rows and their answers, once all are in."""
        return {}

    def extra_notes(self, answers: Sequence[Answer]) -> dict[str, Any]:
        """Notes that sum up all the answers, those of earlier attempts too."""
        return {}


def unanswered(groups: Iterable[Group], answered: Container[str]) -> list[Group]:
    left = (
        replace(group, prompts={id: prompt for id, prompt in group.prompts.items() if id not in answered})
        for group in groups
    )
    return [group for group in left if group.prompts]
