"""The seed and sizes of the released data."""

SEED = 0
# Two synthetic tables hold one question of each subtask, and four balance the yes/no answers.
TABLES = {
    "synthetic": {"test": 320, "validation": 48},
    "counterfactual": {"test": 100},
}
