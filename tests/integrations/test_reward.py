import pytest

import highlightbench as hb

GOLD = '{"count": 3}'


def turn(content, role="assistant", **more):
    return {"role": role, "content": content, **more}


@pytest.mark.parametrize(
    ("completion", "reward"),
    [
        ('Three: {"count": 3}', 1.0),
        ('{"count": 4}', 0.0),
        ("3", 0.0),
        ("", 0.0),
        ([turn(GOLD)], 1.0),
        ([turn([{"type": "text", "text": '{"count"'}, {"type": "text", "text": ": 3}"}])], 1.0),
        ([turn(GOLD), turn("7", "tool"), turn('{"count": 7}')], 0.0),
        ([turn(None, tool_calls=[]), turn(GOLD, "tool")], 0.0),
        ([turn("", reasoning_content=GOLD)], 0.0),
        ([turn(f"<think>{GOLD}")], 0.0),
        ([], 0.0),
    ],
)
def test_only_the_models_final_answer_is_rewarded(completion, reward):
    as_trl_calls = {"prompts": ["?"], "completion_ids": [[1]], "trainer_state": None, "image": [None]}
    assert hb.exact_match_reward(completions=[completion], answer=[GOLD], **as_trl_calls) == [reward]


def test_thoughts_that_the_prompt_opened_must_be_closed():
    completions = [f"maybe {GOLD}, but", f"so</think>{GOLD}"]
    assert hb.exact_match_reward(completions, [GOLD] * 2, prompts=["?<think>\n"] * 2) == [0.0, 1.0]


@pytest.mark.parametrize(
    ("content", "reward"),
    [
        (f"Perhaps {GOLD}. Let me check the last row.", 0.0),
        (f"{GOLD}? Or is there", 0.0),
        (f"Perhaps.</think>It is {GOLD}, as three are bold.", 1.0),
        (f"It is:\n```json\n{GOLD}\n```", 1.0),
        (f"{GOLD} as three are bold", 1.0),
    ],
)
def test_with_the_template_unknown_a_draft_amid_prose_earns_nothing(content, reward):
    assert hb.exact_match_reward([[turn(content)]], [GOLD], prompts=[[turn("?", "user")]]) == [reward]


def test_other_wrappers_are_read_or_refused():
    assert hb.exact_match_reward([[{"generated_text": GOLD}], {"error": "timeout"}], [GOLD] * 2) == [
        1.0,
        None,
    ]
    with pytest.raises(ValueError, match="token ids"):
        hb.exact_match_reward([[5, 6, 7]], [GOLD])


@pytest.mark.parametrize(
    ("opening", "rewards"),
    [
        ("<think>\n", [0, 0, 1, 0, 0, 0]),
        ("<think>\n\n</think>\n", [1, 1, 1, 0, 0, 1]),
    ],
)
def test_a_trainer_rewards_no_thought_that_its_template_opened(opening, rewards, tmp_path):
    import datasets
    import torch
    import transformers as tf
    import trl

    tokenizer = tf.ByT5Tokenizer(extra_ids=0, extra_special_tokens=["[THINK]", "[/THINK]"])
    tokenizer.chat_template = (
        "{{ messages[0].content }}{% if add_generation_prompt %}" + opening + "{% endif %}"
    )
    said = [
        f"So {GOLD}</s>",
        f"So {GOLD}. I am done.</s>",
        f"So</think>{GOLD}</s>",
        f"[THINK]{GOLD}[/THINK]Four.</s>",  # TRL's text lacks special tokens.
        f"So {GOLD}".ljust(40, "."),
        GOLD.ljust(40, "."),
    ]
    ids = tokenizer(said, add_special_tokens=False, padding=True, padding_side="right", return_tensors="pt")
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    model = tf.LlamaForCausalLM(
        tf.LlamaConfig(vocab_size=len(tokenizer), eos_token_id=1, pad_token_id=0, **sizes)
    )
    model.generate = lambda input_ids, **_: torch.cat([input_ids, ids.input_ids], dim=1)
    given = []

    def reward(**arguments):
        given.extend(hb.exact_match_reward(**arguments))
        return given

    options = {"per_device_train_batch_size": 6, "num_generations": 6, "max_completion_length": 40}
    config = trl.GRPOConfig(tmp_path, max_steps=1, use_cpu=True, bf16=False, save_strategy="no", **options)
    rows = datasets.Dataset.from_list([{"prompt": [turn("?", "user")], "answer": GOLD}])
    trl.GRPOTrainer(model, reward, config, train_dataset=rows, processing_class=tokenizer).train()
    assert given == rewards


def test_rows_of_another_task_get_no_reward():
    assert hb.exact_match_reward([GOLD, GOLD], answer=[None, GOLD]) == [None, 1.0]


@pytest.mark.parametrize(("answer", "message"), [(None, "`answer` column"), ([], "same length")])
def test_missing_answers_are_named(answer, message):
    with pytest.raises(hb.InputError, match=message):
        hb.exact_match_reward([GOLD], answer)
