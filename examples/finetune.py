"""Fine-tunes a model with LoRA on the ladder's lowest rungs, and scores it on held-out tables as it trains.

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
parser.add_argument("--dtype", default="float32", help="bfloat16 is faster where the hardware has it")
parser.add_argument("--dials", nargs="+", default=["fill", "underline"])
parser.add_argument("--levels", type=int, nargs="+", default=[1])
parser.add_argument("--tables", type=int, default=100)
parser.add_argument("--steps", type=int, default=60)
parser.add_argument("--batch-size", type=int, default=4)
parser.add_argument("--evaluate-every", type=int, default=20)
parser.add_argument("--limit", type=int, help="questions an evaluation; all of those rungs' by default")
parser.add_argument("--out", default="runs/finetuned")
arguments = parser.parse_args()

# One tile an image is quick on a CPU, and enough for the small tables of the lowest rungs.
processor = AutoProcessor.from_pretrained(arguments.model, do_image_splitting=False)
model = AutoModelForImageTextToText.from_pretrained(arguments.model, dtype=arguments.dtype)
torch.manual_seed(0)
model = get_peft_model(model, LoraConfig(r=16, lora_alpha=32, target_modules=r".*text_model.*_proj"))
# The vision tower is frozen, so each table needs to pass through it only once.
features: dict[str, torch.Tensor] = {}


def encode(conversations: list, **options: object) -> dict:
    return processor.apply_chat_template(
        conversations,
        tokenize=True,
        return_dict=True,
        return_tensors="pt",
        processor_kwargs={"padding": True, "padding_side": "right", "pad_to_multiple_of": 16},
        **options,
    ).to(model.device)


@torch.no_grad()
def collate(rows: list[dict]) -> dict:
    """The model's inputs, with labels on the answers only."""
    asked, answered = [], []
    for row in rows:
        content = [{"type": "image", "image": row["image"]}, {"type": "text", "text": row["question"]}]
        reply = [{"type": "text", "text": hb.as_chat(row)["completion"][0]["content"]}]
        asked.append([{"role": "user", "content": content}])
        answered.append([*asked[-1], {"role": "assistant", "content": reply}])
    batch = encode(answered)
    tokens, mask = batch["input_ids"], batch["attention_mask"]
    embeddings = model.get_input_embeddings()(tokens)
    for number, row in enumerate(rows):
        if row["image_id"] not in features:
            output = model.get_image_features(batch["pixel_values"][[number]], return_dict=True)
            features[row["image_id"]] = output.pooler_output[0]
        embeddings[number, tokens[number] == model.config.image_token_id] = features[row["image_id"]]
    prompt_lengths = encode(asked, add_generation_prompt=True)["attention_mask"].sum(1, keepdim=True)
    is_answer = (mask.cumsum(1) > prompt_lengths) & mask.bool()
    return {"inputs_embeds": embeddings, "attention_mask": mask, "labels": tokens.where(is_answer, -100)}


rows = hb.generate(arguments.tables, seed=7, dial=arguments.dials, level=arguments.levels)
trainer = Trainer(
    model,
    TrainingArguments(
        arguments.out,
        max_steps=arguments.steps,  # A stream has no length. It starts again when it ends.
        per_device_train_batch_size=arguments.batch_size,
        learning_rate=5e-4,
        logging_steps=1,
        remove_unused_columns=False,
        dataloader_pin_memory=False,
        accelerator_config={"dispatch_batches": False},  # Each process makes its own share of the tables.
        use_cpu=not torch.accelerator.is_available(),
    ),
    train_dataset=rows.shuffle(seed=0, buffer_size=100),
    data_collator=collate,
    processing_class=processor,
)
# With a schema even the untrained model keeps to the format, so a gain is not just the format's.
evaluation = {
    "config": "ladder",
    "variant": [f"{dial}-{level}" for dial in arguments.dials for level in arguments.levels],
    "limit": arguments.limit,
    "decode": "schema",
    "max_new_tokens": 64,
}
print("Before training:", hb.evaluate_model(model, processor, accelerator=trainer.accelerator, **evaluation))
trainer.add_callback(hb.HighlightBenchCallback(trainer, every=arguments.evaluate_every, **evaluation))
trainer.train()
