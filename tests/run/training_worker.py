"""Evaluates between training steps, under DDP and then FSDP: training_worker.py SET."""

import json
import sys

import torch
from accelerate import Accelerator
from torch.distributed.fsdp import fully_shard

import highlightbench as hb
from tests.run.tiny_models import build

accelerator = Accelerator(cpu=True)
model, processor = build("llava")
wrapped = accelerator.prepare(model)
options = {"config": sys.argv[1], "max_new_tokens": 8}
scores = [hb.evaluate_model(wrapped, processor, accelerator=accelerator, **options)]
tokens = torch.tensor([[5, 6, 7]])
wrapped(input_ids=tokens, labels=tokens).loss.backward()
scores.append(hb.evaluate_model(wrapped, processor, limit=1, accelerator=accelerator.state, **options))
if accelerator.is_main_process:
    assert hb.evaluate_model(wrapped, processor, **options) == scores[0]

model, _ = build("llava")
for module in (*model.model.language_model.layers, model):
    fully_shard(module)
scores.append(hb.evaluate_model(model, processor, accelerator=accelerator, **options))
model(input_ids=tokens, labels=tokens).loss.backward()
print(json.dumps(scores))
accelerator.end_training()
