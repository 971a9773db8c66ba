"""Scores a model that is in memory, as between two epochs of your own loop.

python examples/evaluate_in_memory.py
torchrun --nproc-per-node 2 examples/evaluate_in_memory.py
"""

import argparse

import torch
from accelerate import Accelerator
from transformers import AutoModelForImageTextToText, AutoProcessor

import highlightbench as hb

parser = argparse.ArgumentParser()
parser.add_argument("--model", default="HuggingFaceTB/SmolVLM-256M-Instruct")
parser.add_argument("--limit", type=int, default=21)
arguments = parser.parse_args()

accelerator = Accelerator(cpu=not torch.accelerator.is_available())
model = accelerator.prepare(AutoModelForImageTextToText.from_pretrained(arguments.model))
# One tile an image is quick on a CPU. Leave this option out to let the model see the table sharply.
processor = AutoProcessor.from_pretrained(arguments.model, do_image_splitting=False)

# Every process makes this call. They share out the images, and each gets the whole score.
scores = hb.evaluate_model(model, processor, "validation", limit=arguments.limit, accelerator=accelerator)
accelerator.print(f"exact match {scores['exact_match']:.3f} on {scores['n']} questions")
