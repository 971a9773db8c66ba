"""Question to plan: the paper's P(c | z, Q).

`prompt` sets the question apart. `words`, `linking` and `legend` find what its words can mean, and `lattice` lays
those senses out. `chart` parses them by grammar.txt, whose rules build a `meaning` with the functions of `compose`
and `frames`. `planning` and `answers` turn a meaning into a plan, and `stages` holds the gate.
"""

from .prompt import Prompt, parse_prompt
from .stages import Router, Routing

__all__ = ["Prompt", "Router", "Routing", "parse_prompt"]
