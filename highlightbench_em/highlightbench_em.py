"""Makes `evaluate.load("highlightbench_em")` work in a clone's root, where it looks for this very file.

The metric itself is in metrics/highlightbench_em.
"""

from highlightbench.metric import load_metric

HighlightbenchEM = type(load_metric())
