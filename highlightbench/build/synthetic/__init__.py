"""Invented tables: the `synthetic` and `counterfactual` configs, and fresh rows for training."""
