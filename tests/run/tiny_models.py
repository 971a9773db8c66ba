"""Each architecture at toy size, with random weights and its real processor class."""

import torch
import transformers as tf
from PIL import ImageOps
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors

FAST = ["qwen3_vl", "qwen2_5_vl", "internvl", "llava", "smolvlm"]
# These have sliding windows or linear attention.
COPIED = ["gemma3", "gemma4", "qwen3_5"]

# Large weights make every token matter to what follows it.
_TEXT = {
    "hidden_size": 64,
    "intermediate_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "head_dim": 16,
    "initializer_range": 0.2,
    "max_position_embeddings": 4096,
    "pad_token_id": 0,
    "bos_token_id": 1,
    "eos_token_id": 2,
}
_VISION = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
_VISION |= {"image_size": 32, "patch_size": 8, "initializer_range": 0.2}


def build(architecture, seed=0):
    """A model and its processor."""
    config, processor = _BUILDERS[architecture]()
    config.initializer_range = 0.2
    config.tie_word_embeddings = config.text_config.tie_word_embeddings = False
    torch.manual_seed(seed)
    model = tf.AutoModelForImageTextToText.from_config(config).eval()
    if architecture == "gemma3":  # Its projector starts at zero, which hides the image.
        torch.nn.init.normal_(model.model.multi_modal_projector.mm_input_projection_weight)
    # With many ways to stop, replies end at different lengths.
    model.generation_config = tf.GenerationConfig(eos_token_id=[2, *range(200, 215)], pad_token_id=0)
    return model, processor


def solo_tokens(model, processor, image, question, cap):
    """What plain `generate` replies to one question, with no code of ours involved."""
    if image and getattr(processor.image_processor, "do_center_crop", False):
        image = ImageOps.pad(image, [max(image.size)] * 2, color="white")
    content = [{"type": "image", "image": image}] * bool(image) + [{"type": "text", "text": question}]
    inputs = processor.apply_chat_template(
        [{"role": "user", "content": content}],
        add_generation_prompt=True,
        tokenize=True,
        return_dict=True,
        return_tensors="pt",
    )
    output = model.generate(**inputs.to(model.device), max_new_tokens=cap, do_sample=False)
    return output[0, inputs["input_ids"].shape[1] :].tolist()


def script(model, processor, text):
    """Makes the model want to say `text` to one question, at one token a step, and then `x` for ever."""
    wishes = processor.tokenizer.encode(text, add_special_tokens=False)
    filler = processor.tokenizer.convert_tokens_to_ids("x")

    def wish(module, inputs, logits):
        logits[..., wishes.pop(0) if wishes else filler] += 1000

    model.generation_config.eos_token_id = processor.tokenizer.eos_token_id
    model.lm_head.register_forward_hook(wish)


def tokens_of(backend, groups):
    return {reply.id: reply.tokens for reply in backend.generate(groups)}


def template(image, start=""):
    return (
        start + "{% for message in messages %}<turn>{{ message.role }}\n{% for part in message.content %}"
        "{% if part.type == 'image' %}" + image + "{% else %}{{ part.text }}{% endif %}{% endfor %}</s>"
        "{% endfor %}{% if add_generation_prompt %}<turn>assistant:{% endif %}"
    )


def _tokenizer(*special, adds_bos=False, **named):
    """A token for each byte."""
    words = ["<pad>", "<s>", "</s>", *sorted(pre_tokenizers.ByteLevel.alphabet())]
    backend = Tokenizer(models.BPE({word: id for id, word in enumerate(words)}, []))
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    backend.decoder = decoders.ByteLevel()
    backend.add_special_tokens(["<turn>", *special, *named.values()])
    if adds_bos:
        backend.post_processor = processors.TemplateProcessing(single="<s> $A", special_tokens=[("<s>", 1)])
    return tf.PreTrainedTokenizerFast(
        tokenizer_object=backend,
        pad_token="<pad>",
        bos_token="<s>",
        eos_token="</s>",
        extra_special_tokens=named,
    )


def _qwen(config_class, processor_class, video_processor, patch, vision, **text):
    names = {
        "image": "image_pad",
        "video": "video_pad",
        "vision_start": "vision_start",
        "vision_end": "vision_end",
    }
    tokenizer = _tokenizer(*(f"<|{name}|>" for name in names.values()))
    rope = {
        "rope_type": "default",
        "rope_theta": 100.0,
        "mrope_section": [2, 3, 3],
        "partial_rotary_factor": 1.0,
    }
    config = config_class(
        text_config=_TEXT | {"vocab_size": len(tokenizer), "rope_parameters": rope, **text},
        vision_config={"depth": 2, "hidden_size": 32, "intermediate_size": 32, "num_heads": 2}
        | {"out_hidden_size": 64, "patch_size": patch, "initializer_range": 0.2, **vision},
        **{
            f"{role}_token_id": tokenizer.convert_tokens_to_ids(f"<|{name}|>") for role, name in names.items()
        },
    )
    images = tf.Qwen2VLImageProcessor(patch_size=patch, size={"shortest_edge": 1024, "longest_edge": 40_000})
    chat = template("<|vision_start|><|image_pad|><|vision_end|>")
    return config, processor_class(images, tokenizer, video_processor(), chat_template=chat)


def _qwen3_vl():
    vision = {"deepstack_visual_indexes": [0], "num_position_embeddings": 16}
    return _qwen(tf.Qwen3VLConfig, tf.Qwen3VLProcessor, tf.Qwen3VLVideoProcessor, 16, vision)


def _qwen2_5_vl():
    vision = {"fullatt_block_indexes": [1]}
    return _qwen(tf.Qwen2_5_VLConfig, tf.Qwen2_5_VLProcessor, tf.Qwen2VLVideoProcessor, 14, vision)


def _qwen3_5():
    linear = {"layer_types": ["linear_attention", "full_attention"]}
    linear |= {"linear_key_head_dim": 8, "linear_value_head_dim": 8}
    linear |= {"linear_num_key_heads": 2, "linear_num_value_heads": 2}
    vision = {"num_position_embeddings": 16}
    return _qwen(tf.Qwen3_5Config, tf.Qwen3VLProcessor, tf.Qwen3VLVideoProcessor, 16, vision, **linear)


def _internvl():
    tokenizer = _tokenizer(
        start_image_token="<img>",
        end_image_token="</img>",
        context_image_token="<IMG>",
        video_token="<video>",
    )
    config = tf.InternVLConfig(
        text_config=_TEXT | {"model_type": "qwen3", "vocab_size": len(tokenizer)},
        vision_config=_VISION,
        image_token_id=tokenizer.context_image_token_id,
    )
    images = tf.GotOcr2ImageProcessor(size={"height": 32, "width": 32})
    return config, tf.InternVLProcessor(
        images, tokenizer, tf.InternVLVideoProcessor(), image_seq_length=4, chat_template=template("<IMG>\n")
    )


def _llava():
    tokenizer = _tokenizer(image_token="<image>", adds_bos=True)
    config = tf.LlavaConfig(
        text_config=_TEXT | {"model_type": "llama", "vocab_size": len(tokenizer), "num_key_value_heads": 4},
        vision_config=_VISION | {"model_type": "clip_vision_model"},
        image_token_id=tokenizer.image_token_id,
    )
    return config, tf.LlavaProcessor(
        tf.CLIPImageProcessor(size={"shortest_edge": 32}, crop_size=32),
        tokenizer,
        patch_size=8,
        vision_feature_select_strategy="default",
        num_additional_image_tokens=1,
        chat_template=template("<image>\n"),
    )


def _smolvlm():
    tokenizer = _tokenizer("<fake_token_around_image>", "<image>", "<end_of_utterance>", "<global-img>")
    config = tf.SmolVLMConfig(
        text_config=_TEXT | {"model_type": "llama", "vocab_size": len(tokenizer)},
        vision_config=_VISION | {"model_type": "smolvlm"},  # The real checkpoints say so too.
        image_token_id=tokenizer.convert_tokens_to_ids("<image>"),
        pad_token_id=0,
    )
    images = tf.SmolVLMImageProcessor(size={"longest_edge": 64}, max_image_size={"longest_edge": 32})
    return config, tf.SmolVLMProcessor(
        images, tokenizer, tf.SmolVLMVideoProcessor(), image_seq_len=4, chat_template=template("<image>")
    )


def _gemma3():
    tokenizer = _tokenizer(boi_token="<boi>", eoi_token="<eoi>", image_token="<image>", adds_bos=True)
    windows = {"sliding_window": 48, "layer_types": ["sliding_attention", "full_attention"]}
    config = tf.Gemma3Config(
        text_config=_TEXT | {"vocab_size": len(tokenizer), **windows},
        vision_config=_VISION,
        mm_tokens_per_image=4,
        boi_token_index=tokenizer.boi_token_id,
        eoi_token_index=tokenizer.eoi_token_id,
        image_token_index=tokenizer.image_token_id,
    )
    images = tf.Gemma3ImageProcessor(size={"height": 32, "width": 32})
    chat = template("<boi>", start="{{ bos_token }}")
    return config, tf.Gemma3Processor(images, tokenizer, chat_template=chat, image_seq_length=4)


def _gemma4():
    marks = {"boi_token": "<boi>", "eoi_token": "<eoi>", "image_token": "<image>"}
    audio = {"boa_token": "<boa>", "eoa_token": "<eoa>", "audio_token": "<audio>"}
    tokenizer = _tokenizer("<|video|>", "<|channel>", "<channel|>", adds_bos=True, **marks, **audio)
    layers = {"num_hidden_layers": 4, "layer_types": ["sliding_attention", "full_attention"] * 2}
    layers |= {"sliding_window": 48, "num_kv_shared_layers": 2, "global_head_dim": 32}
    layers |= {"vocab_size_per_layer_input": len(tokenizer), "hidden_size_per_layer_input": 8}
    vision = {name: value for name, value in _VISION.items() if name != "image_size"}
    config = tf.Gemma4Config(
        text_config=_TEXT | {"vocab_size": len(tokenizer), "use_bidirectional_attention": "vision", **layers},
        vision_config=vision | {"num_key_value_heads": 2, "head_dim": 16, "position_embedding_size": 128},
        **{f"{name}_id": tokenizer.convert_tokens_to_ids(mark) for name, mark in marks.items()},
    )
    images = tf.Gemma4ImageProcessor(patch_size=8, max_soft_tokens=70)
    return config, tf.Gemma4Processor(
        tf.Gemma4AudioFeatureExtractor(),
        images,
        tokenizer,
        tf.Gemma4VideoProcessor(),
        chat_template=template("<image>", start="{{ bos_token }}"),
    )


_BUILDERS = {
    "qwen3_vl": _qwen3_vl,
    "qwen2_5_vl": _qwen2_5_vl,
    "qwen3_5": _qwen3_5,
    "internvl": _internvl,
    "llava": _llava,
    "smolvlm": _smolvlm,
    "gemma3": _gemma3,
    "gemma4": _gemma4,
}
