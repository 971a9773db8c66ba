"""Fine-tunes a model with LoRA on fresh tables, and scores it on `validation` as it trains.

python examples/finetune.py
torchrun --nproc-per-node 2 examples/finetune.py
"""

import argparse

import torch
from peft import LoraConfig, get_peft_model
from transformers import AutoModelForImageTextToText, AutoProcessor, Trainer, TrainingArguments

import highlightbench as hb

parser = argparse.ArgumentParser()
parser.add_argument("--model", default="HuggingFaceTB/SmolVLM-256M-Instruct")
parser.add_argument("--steps", type=int, default=40)
parser.add_argument("--batch-size", type=int, default=2)
parser.add_argument("--evaluate-every", type=int, default=20)
parser.add_argument("--limit", type=int, default=42, help="validation questions an evaluation")
parser.add_argument("--out", default="runs/finetuned")
arguments = parser.parse_args()

# One tile an image is quick on a CPU. Leave this option out to let the model see the table sharply.
processor = AutoProcessor.from_pretrained(arguments.model, do_image_splitting=False)
model = AutoModelForImageTextToText.from_pretrained(arguments.model, dtype=torch.float32)
torch.manual_seed(0)
model = get_peft_model(model, LoraConfig(r=16, lora_alpha=32, target_modules=r".*text_model.*\.[qkvo]_proj"))


def encode(conversations: list, **options: object) -> dict:
    return processor.apply_chat_template(
        conversations,
        tokenize=True,
        return_dict=True,
        return_tensors="pt",
        processor_kwargs={"padding": True, "padding_side": "right"},
        **options,
    )


def collate(rows: list[dict]) -> dict:
    """The model's inputs, with labels on the answers only."""
    asked, answered = [], []
    for row in rows:
        content = [{"type": "image", "image": row["image"]}, {"type": "text", "text": row["question"]}]
        asked.append([{"role": "user", "content": content}])
        answered.append(
            [*asked[-1], {"role": "assistant", "content": [{"type": "text", "text": row["answer"]}]}]
        )
    batch = encode(answered)
    prompt_lengths = encode(asked, add_generation_prompt=True)["attention_mask"].sum(1, keepdim=True)
    in_prompt = torch.arange(batch["input_ids"].shape[1]) < prompt_lengths
    batch["labels"] = batch["input_ids"].masked_fill(in_prompt | (batch["attention_mask"] == 0), -100)
    return batch


trainer = Trainer(
    model,
    TrainingArguments(
        arguments.out,
        max_steps=arguments.steps,  # A stream has no length.
        per_device_train_batch_size=arguments.batch_size,
        learning_rate=5e-4,
        logging_steps=1,
        remove_unused_columns=False,
        accelerator_config={"dispatch_batches": False},  # Each process makes its own share of the tables.
        use_cpu=not torch.accelerator.is_available(),
    ),
    train_dataset=hb.generate(tables=100_000, seed=7).shuffle(seed=0, buffer_size=200),
    data_collator=collate,
    processing_class=processor,
)
trainer.add_callback(
    hb.HighlightBenchCallback(
        trainer, every=arguments.evaluate_every, limit=arguments.limit, max_new_tokens=48
    )
)
trainer.train()
