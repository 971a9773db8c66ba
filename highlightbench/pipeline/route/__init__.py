"""Question to plan: the paper's P(c | z, Q).

1. `prompt` sets the question apart from its notes and keys.
2. `words`, `linking`, `names` and `legend` find what its words can mean, and `lattice` lays those senses out.
3. `chart` parses them by the grammar in `rules`, which builds a `meaning` from the meanings of the parts.
4. `planning` turns a meaning into a plan, and `stages` holds the gate.
"""

from .prompt import Prompt, parse_prompt
from .stages import Router, Routing

__all__ = ["Prompt", "Router", "Routing", "parse_prompt"]
