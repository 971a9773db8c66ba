"""The runner beside plain `generate` on Qwen3-VL-8B's architecture, with random weights and 32 new tokens.

    python benchmarks/runner_gpu.py           # one GPU of 40 GB or more; downloads nothing
    python benchmarks/runner_gpu.py --tiny    # the same steps at toy size, on any machine

Times run from PNG bytes to text, after a warm-up. The runner's include its check, run folder and scoring.
"""

import argparse
import tempfile
import time
from pathlib import Path
from typing import Any

import torch
import transformers as tf
from tokenizers import ByteLevelBPETokenizer

from highlightbench.images import open_image
from highlightbench.run.backend import Decoding
from highlightbench.run.questions import Row, load_questions
from highlightbench.run.runner import run
from highlightbench.run.vlm.backend import TransformersBackend
from highlightbench.run.vlm.plain import without_cudnn_attention

NEW_TOKENS = 32
MARKS = {
    "image": "image_pad",
    "video": "video_pad",
    "vision_start": "vision_start",
    "vision_end": "vision_end",
}
TEMPLATE = (
    "<|im_start|>user\n<|vision_start|><|image_pad|><|vision_end|>{{ messages[0].content[-1].text }}"
    "<|im_end|>\n<|im_start|>assistant\n"
)
TEXT = {"vocab_size": 151_936, "hidden_size": 4096, "intermediate_size": 12_288, "num_hidden_layers": 36}
TEXT |= {"num_attention_heads": 32, "num_key_value_heads": 8, "head_dim": 128}
VISION = {"depth": 27, "hidden_size": 1152, "intermediate_size": 4304, "num_heads": 16, "patch_size": 16}
VISION |= {"out_hidden_size": 4096, "num_position_embeddings": 2304, "deepstack_visual_indexes": [8, 16, 24]}
TINY_TEXT = {"vocab_size": 4096, "hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 2}
TINY_TEXT |= {"num_attention_heads": 2, "num_key_value_heads": 1}
TINY_VISION = {"depth": 1, "hidden_size": 32, "intermediate_size": 32, "num_heads": 2}
TINY_VISION |= {"out_hidden_size": 64, "deepstack_visual_indexes": [0]}


def learn_tokenizer(rows: list[Row], **named: str) -> Any:
    """A small vocabulary learnt from the questions cuts them into about as many tokens as a real one does."""
    words = ByteLevelBPETokenizer()
    special = [f"<|{name}|>" for name in ("endoftext", "im_start", "im_end", *MARKS.values())]
    words.train_from_iterator(
        (row["question"] for row in rows), 1000, show_progress=False, special_tokens=special
    )
    return tf.PreTrainedTokenizerFast(
        tokenizer_object=words, pad_token=special[0], padding_side="left", extra_special_tokens=named
    )


def qwen_token_ids(tokenizer: Any) -> dict[str, int]:
    return {
        f"{role}_token_id": tokenizer.convert_tokens_to_ids(f"<|{name}|>") for role, name in MARKS.items()
    }


def build(rows: list[Row], tiny: bool) -> tuple[Any, Any]:
    tokenizer = learn_tokenizer(rows)
    size = {"shortest_edge": 65_536, "longest_edge": 65_536 if tiny else 16_777_216}
    images = tf.Qwen2VLImageProcessor(patch_size=16, size=size)
    processor = tf.Qwen3VLProcessor(images, tokenizer, tf.Qwen3VLVideoProcessor(), chat_template=TEMPLATE)
    rope = {"rope_type": "default", "rope_theta": 5e6, "mrope_section": [24, 20, 20]}
    config = tf.Qwen3VLConfig(
        text_config=TEXT | {"rope_parameters": rope} | (TINY_TEXT if tiny else {}),
        vision_config=VISION | (TINY_VISION if tiny else {}),
        **qwen_token_ids(tokenizer),
    )
    torch.manual_seed(0)
    with torch.device("cuda" if torch.cuda.is_available() else "cpu"):
        model = tf.AutoModelForImageTextToText.from_config(config, dtype=torch.bfloat16).eval()
    # No token ends a reply, so that each has the same length.
    model.generation_config = tf.GenerationConfig(eos_token_id=config.text_config.vocab_size, pad_token_id=0)
    return model, processor


def plain_rate(model: Any, processor: Any, rows: list[Row], size: int) -> float:
    start = time.perf_counter()
    for first in range(0, len(rows), size):
        batch = rows[first : first + size]
        chats = [[{"role": "user", "content": [{"type": "text", "text": row["question"]}]}] for row in batch]
        texts, images = processor.apply_chat_template(chats), [open_image(row["image"]) for row in batch]
        inputs = processor(text=texts, images=images, padding=True, return_tensors="pt").to(model.device)
        with without_cudnn_attention():  # The runner avoids that cost, so the baseline must too.
            processor.batch_decode(model.generate(**inputs, max_new_tokens=NEW_TOKENS)[:, -NEW_TOKENS:])
    return len(rows) / (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tiny", action="store_true")
    tiny = parser.parse_args().tiny
    if not (tiny or torch.cuda.is_available()):
        parser.error("this needs a GPU, or --tiny")
    questions = load_questions(limit=32 if tiny else None)
    rows = questions.rows
    model, processor = build(rows, tiny)
    lengths = [len(ids) for ids in processor.tokenizer([row["question"] for row in rows])["input_ids"]]
    print(f"{model.num_parameters() / 1e9:.2f}B parameters, {sum(lengths) / len(rows):.0f} tokens a question")
    plain_rate(model, processor, rows[:2], 2)

    backend = TransformersBackend("random", lambda: model, processor, Decoding(NEW_TOKENS))
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        run(backend, questions, Path(folder))
        ours = len(rows) / (time.perf_counter() - start)
    print(f"runner, {len(rows)} questions: {ours:.1f} questions/s", backend.notes)

    rates = {}
    for size in (1, 8) if tiny else (1, 32, 64, 128, 256):
        try:
            rates[size] = plain_rate(model, processor, rows[: max(16, 4 * size)], size)
        except torch.OutOfMemoryError:
            break
        print(f"generate at batch {size}: {rates[size]:.2f} questions/s")
    print(f"{ours / rates[1]:.1f} times batch 1, {ours / max(rates.values()):.1f} times the best batch size")


if __name__ == "__main__":
    main()
