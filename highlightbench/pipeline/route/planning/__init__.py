"""From what a question means to a plan, on one table."""

from .answers import plans
from .keys import are_telling, wants_verdict
from .terms import Senseless, Terms

__all__ = ["Senseless", "Terms", "are_telling", "plans", "wants_verdict"]
