"""What a build could not use, and why."""

from dataclasses import dataclass


class UnusableTable(Exception):
    """A table has no gold that we can be sure of. The message is the reason."""


@dataclass(frozen=True)
class LeftOut:
    paper: str
    place: str
    reason: str

    def __str__(self) -> str:
        return f"{self.paper}, {self.place}: {self.reason}"
