"""Reinforcement learning with TRL's GRPO on fresh tables, rewarding answers that the benchmark accepts.

pip install trl
python examples/grpo.py
"""

import argparse

import torch
from transformers import AutoProcessor
from trl import GRPOConfig, GRPOTrainer

import highlightbench as hb

parser = argparse.ArgumentParser()
parser.add_argument("--model", default="HuggingFaceTB/SmolVLM-256M-Instruct")
parser.add_argument("--steps", type=int, default=4)
parser.add_argument("--out", default="runs/grpo")
arguments = parser.parse_args()

# TRL puts `image` into the prompt, and hands the other columns, `answer` among them, to the reward.
rows = hb.generate(tables=100_000, seed=7).map(
    lambda row: {"prompt": [{"role": "user", "content": row["question"]}]}
)
on_cpu = not torch.accelerator.is_available()
trainer = GRPOTrainer(
    arguments.model,
    reward_funcs=hb.exact_match_reward,
    args=GRPOConfig(
        arguments.out,
        max_steps=arguments.steps,
        per_device_train_batch_size=4,
        num_generations=4,
        max_completion_length=48,
        logging_steps=1,
        use_cpu=on_cpu,
        bf16=not on_cpu,
    ),
    train_dataset=rows,
    # One tile an image is quick on a CPU. Leave this option out to let the model see the table sharply.
    processing_class=AutoProcessor.from_pretrained(
        arguments.model, do_image_splitting=False, padding_side="left"
    ),
)
trainer.add_callback(hb.HighlightBenchCallback(trainer, limit=10, max_new_tokens=48))
trainer.train()
