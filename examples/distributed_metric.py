"""The `evaluate` module in a distributed loop: each process adds batches, and the first gets the scores.

python examples/distributed_metric.py
torchrun --nproc-per-node 2 examples/distributed_metric.py
"""

import torch
from accelerate import PartialState

import highlightbench as hb


def predict(batch: dict) -> list[str]:
    """Your model goes here, reading `image` and `question`. This one always says no."""
    return ['{"present": false}'] * len(batch["question"])


state = PartialState(cpu=not torch.accelerator.is_available())
metric = hb.load_metric(num_process=state.num_processes, process_id=state.process_index)
# A shard has no repeats, whereas a distributed sampler pads the last batch with them.
rows = hb.load_dataset(split="validation").shard(state.num_processes, state.process_index)

for batch in rows.remove_columns("image").iter(batch_size=32):
    metric.add_batch(predictions=predict(batch), references=batch)
scores = metric.compute()
if state.is_main_process:
    print(f"exact match {scores['exact_match']:.3f} on {scores['n']} questions")
