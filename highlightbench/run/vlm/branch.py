"""A question as the fast path holds it: a branch off its image's prefix."""

from dataclasses import dataclass, field


@dataclass
class Branch:
    id: str
    # The places of its image and of itself in the batch.
    image: int
    number: int
    # The tokens that the model has yet to read, and the position of the first.
    unread: list[int]
    position: int = 0
    # Tokens that will probably follow. The model reads them too, and those that prove wrong are forgotten.
    guess: list[int] = field(default_factory=list)
