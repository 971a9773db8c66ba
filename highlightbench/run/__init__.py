"""Putting the benchmark's questions to a model, and keeping its answers in a run folder."""
