"""What three features of the local runner cost or save, side by side, in CPU seconds on one thread.

python benchmarks/runner_costs.py schema     # a token under a schema, beside the same token without
python benchmarks/runner_costs.py again      # a second evaluation, after the language model has changed
python benchmarks/runner_costs.py shared     # the fast path on sliding-window and linear attention
"""

import argparse
import time
from collections.abc import Callable
from typing import Any
from unittest.mock import patch

import torch
import transformers as tf
from runner_gpu import NEW_TOKENS, TEMPLATE, learn_tokenizer, qwen_token_ids

import highlightbench as hb
from highlightbench.run.backend import Decoding
from highlightbench.run.conditions import make_groups
from highlightbench.run.vlm.backend import TransformersBackend
from highlightbench.run.vlm.checkpoint import default_dtype
from highlightbench.run.vlm.fast import FastPath
from highlightbench.run.vlm.reply import GrowingReply

SMOLVLM = "HuggingFaceTB/SmolVLM-256M-Instruct"
# Far narrower and shallower than the real models, but with their numbers of patches and image tokens.
TEXT = {"hidden_size": 512, "intermediate_size": 2048, "vocab_size": 4096, "pad_token_id": 0}
TEXT |= {"num_attention_heads": 4, "num_key_value_heads": 2, "head_dim": 128}
VISION = {"hidden_size": 256, "intermediate_size": 1024}


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def smolvlm() -> tuple[Any, Any]:
    model = tf.AutoModelForImageTextToText.from_pretrained(SMOLVLM, dtype=default_dtype())
    return model, tf.AutoProcessor.from_pretrained(SMOLVLM)


def schema(rows: list[dict]) -> None:
    """Times only the steps that write tokens: no image is shown, and the prompts' reading is taken off."""
    model, processor = smolvlm()
    groups, start = make_groups(rows, "blind", None), FastPath._start

    def write(backend: TransformersBackend) -> tuple[float, dict[str, list[int]]]:
        reading = []

        def timed_start(*arguments: Any) -> Any:
            reading.append(timed(lambda: start(*arguments)))
            return reading[-1][1]

        with patch.object(FastPath, "_start", timed_start):
            seconds, replies = timed(lambda: {reply.id: reply.tokens for reply in backend.generate(groups)})
        return seconds - sum(own for own, _ in reading), replies

    def replay(reply: GrowingReply, *_: Any) -> int:
        wanted = written[reply.id]
        reply._append(wanted[len(reply.tokens)], is_last=len(reply.tokens) + 1 == len(wanted))
        return reply.tokens[-1]

    constrained, free = (
        TransformersBackend("", lambda: model, processor, Decoding(64, decode=decode))
        for decode in ("schema", "free")
    )
    for _ in range(2):  # The first round compiles kernels and the grammars.
        with_schema, written = write(constrained)
        with patch.object(GrowingReply, "add", replay):
            without, _ = write(free)
    count = sum(map(len, written.values()))
    print(f"{count} tokens: {with_schema / count * 1e3:.2f} ms each under a schema", end=", ")
    print(f"{without / count * 1e3:.2f} ms free ({with_schema / without - 1:+.0%})")


def again(rows: list[dict]) -> None:
    model, processor = smolvlm()
    options = {"limit": len(rows), "decode": "schema", "max_new_tokens": 32}
    first, _ = timed(lambda: hb.evaluate_model(model, processor, **options))
    model.lm_head.weight.data *= 1.01
    second, _ = timed(lambda: hb.evaluate_model(model, processor, **options))
    print(f"{len(rows)} rows: {first:.1f} s, then {second:.1f} s: {first / second:.1f} times as fast")


def gemma3(rows: list[dict]) -> tuple[Any, Any]:
    tokenizer = learn_tokenizer(rows, boi_token="<boi>", eoi_token="<eoi>", image_token="<image>")
    config = tf.Gemma3Config(
        text_config=TEXT | {"num_hidden_layers": 6, "sliding_window": 1024},
        vision_config=VISION
        | {"num_hidden_layers": 2, "num_attention_heads": 4, "image_size": 896, "patch_size": 14},
        **{f"{name}_token_index": getattr(tokenizer, f"{name}_token_id") for name in ("boi", "eoi", "image")},
    )
    template = TEMPLATE.replace("<|vision_start|><|image_pad|><|vision_end|>", "<boi>")
    images = tf.Gemma3ImageProcessor(size={"height": 896, "width": 896})
    return config, tf.Gemma3Processor(images, tokenizer, chat_template=template)


def qwen3_5(rows: list[dict]) -> tuple[Any, Any]:
    tokenizer = learn_tokenizer(rows)
    rope = {
        "rope_type": "default",
        "rope_theta": 1e7,
        "mrope_section": [6, 5, 5],
        "partial_rotary_factor": 0.25,
    }
    linear = {"num_hidden_layers": 4, "linear_num_key_heads": 2, "linear_num_value_heads": 4}
    config = tf.Qwen3_5Config(
        text_config=TEXT | linear | {"rope_parameters": rope},
        vision_config=VISION | {"depth": 2, "num_heads": 4, "out_hidden_size": TEXT["hidden_size"]},
        **qwen_token_ids(tokenizer),
    )
    images = tf.Qwen2VLImageProcessor(patch_size=16, size={"shortest_edge": 65_536, "longest_edge": 1 << 24})
    return config, tf.Qwen3VLProcessor(images, tokenizer, tf.Qwen3VLVideoProcessor(), chat_template=TEMPLATE)


def shared(rows: list[dict]) -> None:
    groups = make_groups(rows, "image", None)
    for architecture in (gemma3, qwen3_5):
        config, processor = architecture(hb.load_questions("synthetic", "validation").rows)
        torch.manual_seed(0)
        model = tf.AutoModelForImageTextToText.from_config(config).eval()
        # No token ends a reply, so that each has the same length.
        model.generation_config = tf.GenerationConfig(eos_token_id=TEXT["vocab_size"])
        (fast, ours), (plain, theirs) = (
            timed(lambda backend=backend: {reply.id: reply.tokens for reply in backend.generate(groups)})
            for plain in (False, True)
            for backend in [
                TransformersBackend("", lambda m=model: m, processor, Decoding(NEW_TOKENS), plain=plain)
            ]
        )
        same = sum(ours[id] == theirs[id] for id in ours)
        print(f"{architecture.__name__}: {fast:.1f} s, plain batching {plain:.1f} s", end=": ")
        print(f"{plain / fast:.1f} times as fast; {same} of {len(rows)} replies are identical", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    features = {feature.__name__: feature for feature in (schema, again, shared)}
    parser.add_argument("feature", choices=features)
    parser.add_argument("--rows", type=int, default=42)
    given = parser.parse_args()
    torch.set_num_threads(1)
    features[given.feature](hb.load_questions("synthetic", "validation", given.rows).rows)


if __name__ == "__main__":
    main()
